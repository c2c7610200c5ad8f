#include "adapters/os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

void descriptor_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

bool file_read(const char *path, size_t limit, struct text *content, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    char chunk[16384];
    ssize_t got = -1;
    for (size_t total = 0; fd >= 0 && (got = read(fd, chunk, sizeof chunk)) > 0;) {
        total += (size_t)got;
        if (total > limit)
            return error_set(err, "%s is larger than the limit of %zu KiB", path, limit / 1024);
        text_append_bytes(content, chunk, (size_t)got);
    }
    return got == 0 || error_set_errno(err, "cannot read %s", path);
}

char *file_read_value(const char *path_format, ...)
{
    FORMATTED(path, path_format);
    AUTO(text) content = {0};
    struct error ignored;
    if (!file_read(path, 4 << 20, &content, &ignored))
        return NULL;
    text_trim_end(&content);
    return text_take(&content);
}

bool file_write(const char *path, const struct text *content, struct error *err)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return error_set_errno(err, "cannot write %s", path);
    bool whole = fwrite(text_string(content), 1, content->length, file) == content->length;
    return (fclose(file) == 0 && whole) || error_set_errno(err, "cannot write %s", path);
}

bool file_check_writable(const char *path, struct error *err)
{
    if (folder_exists(path))
        return error_set(err, "cannot write %s: it is a folder; name a file", path);
    AUTO_FREE char *parent = path_parent(path);
    if (access(path, W_OK) == 0 || (errno == ENOENT && access(parent, W_OK | X_OK) == 0))
        return true;
    return error_set_errno(err, "cannot write %s", path);
}

bool file_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool folder_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_make(const char *path, struct error *err)
{
    if (folder_exists(path))
        return true;
    AUTO_FREE char *parent = path_parent(path);
    if (!file_exists(parent) && !string_equal(parent, path) && !folder_make(parent, err))
        return false;
    return mkdir(path, 0777) == 0 || (errno == EEXIST && folder_exists(path)) ||
           error_set_errno(err, "cannot make the folder %s", path);
}

bool folder_make_private(const char *path, struct error *err)
{
    AUTO_FREE char *parent = path_parent(path);
    struct stat status;
    if (!folder_make(parent, err))
        return false;
    if ((mkdir(path, 0700) != 0 && errno != EEXIST) || stat(path, &status) != 0)
        return error_set_errno(err, "cannot make the folder %s", path);
    if (status.st_uid != geteuid())
        return error_set(err, "%s belongs to another user", path);
    /* The set-group-id bit stays, since it decides the group of what is made inside. */
    return !(status.st_mode & 077) || chmod(path, status.st_mode & 07700) == 0 ||
           error_set_errno(err, "cannot make %s private", path);
}

bool folder_make_ignored(const char *path, struct error *err)
{
    AUTO_FREE char *ignore_file = path_join(path, ".gitignore");
    AUTO(text) everything = {0};
    text_append(&everything, "*\n");
    return folder_make(path, err) &&
           (file_exists(ignore_file) || file_write(ignore_file, &everything, err));
}

void folder_list(const char *path, struct string_list *names)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!string_equal(entry->d_name, ".") && !string_equal(entry->d_name, ".."))
            string_list_add(names, entry->d_name);
    closedir(folder);
    string_list_sort_unique(names);
}

bool tree_remove(const char *path, struct error *err)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode)) {
        /* What a step mounted here, and did not live to unmount, is not ours to empty. */
        if (rmdir(path) != 0 && errno == EBUSY)
            return error_set_errno(err, "cannot remove %s", path);
        chmod(path, 0700); /* Go's module cache, for one, is read-only */
        AUTO(string_list) names = {0};
        folder_list(path, &names);
        FOR_EACH (name, names.items, names.count) {
            AUTO_FREE char *inner = path_join(path, *name);
            if (!tree_remove(inner, err))
                return false;
        }
    }
    return remove(path) == 0 || errno == ENOENT || error_set_errno(err, "cannot remove %s", path);
}

bool tree_remove_inside(const char *root, const char *path, struct error *err)
{
    AUTO_FREE char *full = path_join(root, path);
    for (char *slash = strchr(full + strlen(root) + 1, '/'); slash;
         slash = strchr(slash + 1, '/')) {
        AUTO_FREE char *step = alloc_substring(full, (size_t)(slash - full));
        if (path_is_link(step))
            return true;
    }
    return tree_remove(full, err);
}

const char *path_of_temporaries(void)
{
    const char *named = getenv("TMPDIR");
    return named && named[0] == '/' ? named : "/tmp";
}

bool file_try_lock(const char *path, int *fd, struct error *err)
{
    *fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*fd < 0)
        return error_set_errno(err, "cannot write %s", path);
    struct stat status;
    bool locked = flock(*fd, LOCK_EX | LOCK_NB) == 0;
    bool ok = locked || errno == EWOULDBLOCK || error_set_errno(err, "cannot lock %s", path);
    /* Its last holder may have removed the file since we opened it. */
    if (!locked || fstat(*fd, &status) != 0 || !status.st_nlink)
        descriptor_close(fd);
    return ok;
}

void tree_list_stamped(const char *root, const char *path, struct string_list *entries)
{
    AUTO_FREE char *full = path_join(root, path);
    struct stat status;
    if (lstat(full, &status) != 0)
        return;
    if (!S_ISDIR(status.st_mode)) {
        string_list_printf(entries, "%s\t%lld %lld.%09ld %o", path, (long long)status.st_size,
                           (long long)status.st_mtim.tv_sec, (long)status.st_mtim.tv_nsec,
                           status.st_mode);
        return;
    }
    string_list_printf(entries, "%s\t" TREE_FOLDER_STAMP, path);
    AUTO(string_list) names = {0};
    folder_list(full, &names);
    FOR_EACH (name, names.items, names.count) {
        AUTO_FREE char *inner = path_join(path, *name);
        if (!string_equal(*name, ".git"))
            tree_list_stamped(root, inner, entries);
    }
}

double tree_size(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    double bytes = (double)status.st_blocks * 512;
    AUTO(string_list) names = {0};
    if (S_ISDIR(status.st_mode))
        folder_list(path, &names);
    FOR_EACH (name, names.items, names.count) {
        AUTO_FREE char *inner = path_join(path, *name);
        bytes += tree_size(inner);
    }
    return bytes;
}

char *path_join(const char *folder, const char *path)
{
    if (path[0] == '/' || folder[0] == '\0')
        return alloc_string(path);
    if (path[0] == '\0')
        return alloc_string(folder);
    return alloc_format("%s%s%s", folder, string_ends_with(folder, "/") ? "" : "/", path);
}

char *path_of_own_cache(struct error *err)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (cache && cache[0] == '/')
        return path_join(cache, "benchreg");
    if (home && home[0] == '/')
        return path_join(home, ".cache/benchreg");
    error_set(err, "neither XDG_CACHE_HOME nor HOME is an absolute path");
    return NULL;
}

bool paths_name_one_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool path_is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

bool path_is_executable(const char *path)
{
    return access(path, X_OK) == 0 && !folder_exists(path);
}

char *path_parent(const char *path)
{
    AUTO_FREE char *scratch = alloc_string(path);
    return alloc_string(dirname(scratch));
}

char *path_find_program(const char *name, const char *search_path, const char *cwd)
{
    if (strchr(name, '/'))
        return alloc_string(name);
    if (!search_path)
        search_path = "/usr/local/bin:/usr/bin:/bin";
    AUTO(string_list) folders = {0};
    string_list_split(&folders, search_path, strlen(search_path), ':');
    FOR_EACH (folder, folders.items, folders.count) {
        AUTO_FREE char *candidate = path_join(*folder, name);
        AUTO_FREE char *full = path_join(cwd ? cwd : "", candidate);
        if (path_is_executable(full))
            return alloc_string(candidate);
    }
    return NULL;
}
