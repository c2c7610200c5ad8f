#include "adapters/sampler/script_files.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/sampler/preload.h"

extern const char embedded_script_preload_so[];
extern const size_t embedded_script_preload_so_size;

enum { MOST_FILE_BYTES = 1 << 30, MOST_BYTES_AT_ONCE = 32 << 20 };

void script_files_init(struct script_files *files, const char *folder)
{
    *files = (struct script_files){.folder = alloc_string(folder), .records_fd = -1};
}

void script_files_preload(struct script_files *files, const char *cwd, struct string_list *env)
{
    alloc_replace(&files->cwd, alloc_string(cwd));
    if (!files->folder)
        return;
    AUTO_FREE char *library = path_join(files->folder, SCRIPT_LIBRARY_NAME);
    AUTO_FREE char *records = path_join(files->folder, SCRIPT_RECORDS_NAME);
    if (files->records_fd < 0)
        files->records_fd = open(records, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (files->records_fd < 0)
        error_set_errno(&files->failure, "cannot make %s", records);
    else if (preload_add(library, embedded_script_preload_so, embedded_script_preload_so_size, env,
                         &files->failure))
        string_list_assign(env, SCRIPT_FOLDER_VARIABLE, files->folder);
}

/* What lies between `offset` and the end, or NULL. The caller frees it. */
static char *read_rest(int fd, const struct stat *status, uint64_t offset, size_t *size)
{
    uint64_t end = MIN((uint64_t)status->st_size, MOST_FILE_BYTES);
    if (offset >= end)
        return NULL;
    size_t wanted = (size_t)MIN(end - offset, MOST_BYTES_AT_ONCE);
    char *bytes = alloc_resize(NULL, wanted, 1);
    ssize_t got = pread(fd, bytes, wanted, (off_t)offset);
    *size = got > 0 ? (size_t)got : 0;
    return bytes;
}

void script_files_begin_sample(struct script_files *files)
{
    files->sample++;
    struct stat status;
    if (files->records_fd < 0 || fstat(files->records_fd, &status) != 0)
        return;
    size_t size = 0;
    AUTO_FREE char *bytes = read_rest(files->records_fd, &status, files->records_read, &size);
    files->records_read += script_names_parse(&files->names, bytes, size);
}

/* Anyone can put a file in /tmp, and an earlier process with the same id may have left one. */
static bool is_of_this_run(const struct script_files *files, const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == geteuid() &&
           status->st_mtime >= files->began;
}

static void read_perf_map(const struct script_files *files, struct script_process *process)
{
    AUTO_FREE char *path = alloc_format(PERF_MAP_PATH_FORMAT, process->pid);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || !is_of_this_run(files, &status))
        return;
    if ((uint64_t)status.st_size < process->perf_map_read) /* it was begun again */
        process->perf_map_read = 0;
    size_t size = 0;
    AUTO_FREE char *bytes = read_rest(fd, &status, process->perf_map_read, &size);
    size_t used = perf_map_parse(&process->perf_map, bytes, size);
    process->perf_map_read += !used && size == MOST_BYTES_AT_ONCE ? size : used;
}

const struct perf_map_entry *script_files_find_mapped(struct script_files *files,
                                                      struct script_process *process,
                                                      uint64_t address)
{
    if (process->perf_map_sample != files->sample)
        read_perf_map(files, process);
    process->perf_map_sample = files->sample;
    return code_ranges_find(&process->perf_map, address);
}

static void append_literal(struct text *pattern, const char *path)
{
    for (const char *at = path; *at; at++)
        text_printf(pattern, "%s%c", strchr("\\*?[]{}", *at) ? "\\" : "", *at);
}

/* A Java class knows its file only from its package's root. */
static char *search_source(const char *cwd, const char *file)
{
    static const char *const roots[] = {"", "src/", "src/{main,test,jmh}/{java,kotlin,scala}/",
                                        "*/src/{main,test,jmh}/{java,kotlin,scala}/"};
    char *path = NULL;
    FOR_EACH (root, roots, path ? 0 : COUNT_OF(roots)) {
        AUTO(text) pattern = {0};
        append_literal(&pattern, cwd);
        text_printf(&pattern, "/%s", *root);
        append_literal(&pattern, file);
        glob_t found = {0};
        if (glob(pattern.data, GLOB_BRACE, NULL, &found) == 0 && found.gl_pathc == 1)
            path = alloc_string(found.gl_pathv[0]);
        globfree(&found);
    }
    return path ? path : alloc_string(file);
}

const char *script_files_find_source(struct script_files *files, const char *file)
{
    if (*file == '/' || !files->cwd)
        return file;
    struct string_list *sources = &files->sources;
    size_t at = 0;
    while (at < sources->count && !string_equal(sources->items[at], file))
        at += 2;
    if (at == sources->count) {
        string_list_add(sources, file);
        string_list_add_owned(sources, search_source(files->cwd, file));
    }
    return sources->items[at + 1];
}

void script_files_forget_run(struct script_files *files)
{
    /* A process that was never sampled may have left a map too. */
    for (uint64_t before = UINT64_MAX; before != files->records_read;) {
        before = files->records_read;
        script_files_begin_sample(files);
    }
    FOR_EACH (process, files->names.processes, files->names.process_count) {
        AUTO_FREE char *path = alloc_format(PERF_MAP_PATH_FORMAT, (*process)->pid);
        struct stat status;
        if (lstat(path, &status) == 0 && is_of_this_run(files, &status))
            unlink(path);
    }
    script_names_release(&files->names);
    if (files->records_fd >= 0 && ftruncate(files->records_fd, 0) == 0)
        files->records_read = 0;
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME_COARSE, &now); /* by which files are stamped */
    files->began = now.tv_sec;
}

void script_files_release(struct script_files *files)
{
    script_files_forget_run(files);
    descriptor_close(&files->records_fd);
    string_list_release(&files->sources);
    FREE_EACH(files->folder, files->cwd);
}
