#include "harness/isolation/write_guard.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "adapters/os/temporary.h"
#include "harness/isolation/output_folders.h"
#include "harness/isolation/path_kinds.h"

enum { MOST_SAVED_BYTES = 256 << 20 };

struct saved_file {
    char *path;
    struct stat status;
    bool must_stay; /* it may only be written again as it was */
};

struct write_guard {
    struct trace_guard rules;
    struct guarded_step step;
    struct string_list env;
    pthread_mutex_t lock;
    struct name_index names; /* of the tree */
    void *made;              /* a tsearch() tree of what was not there before */
    void *replaced;          /* likewise, of what was */
    struct string_list written;
    struct outside_writes writes;
    struct temporary copies; /* each is named by its place in `saved` */
    struct saved_file *saved;
    size_t saved_count;
    size_t saved_bytes;
    struct timespec began;
    bool reported;
};

static int by_bytes(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool is_own(const struct write_guard *guard, const char *path)
{
    return path_within(path, guard->step.tree) || path_within(path, guard->step.scratch);
}

static bool was_made(const struct write_guard *guard, const char *path)
{
    AUTO_FREE char *folder = alloc_string(path);
    for (char *end = folder + strlen(folder); end; end = strrchr(folder, '/')) {
        *end = '\0';
        if (tfind(folder, &guard->made, by_bytes))
            return true;
    }
    return false;
}

/* A build may install its compiler. Cutting a package manager short would leave it half done. */
static bool is_package_manager(pid_t process)
{
    static const char *const names[] = {"apt*", "dpkg*",  "rpm",    "dnf*", "microdnf",
                                        "yum",  "zypper", "pacman", "apk",  NULL};
    while (process > 1) {
        AUTO_FREE char *status = file_read_value("/proc/%d/stat", process);
        char *name = status ? strchr(status, '(') : NULL;
        char *end = name ? strrchr(name, ')') : NULL;
        if (!end)
            return false;
        *end = '\0';
        if (path_has_part(name + 1, names))
            return true;
        process = (pid_t)strtol(end + strlen(") S "), NULL, 10);
    }
    return false;
}

static bool is_cache(const struct write_guard *guard, const char *path)
{
    return path_is_cache(path, guard->step.checkout, &guard->env);
}

static bool is_tool_state(const struct write_guard *guard, const char *path)
{
    return path_is_tool_state(path, guard->step.checkout, &guard->env);
}

/* A program in a cache or a tool's folder may be what a benchmark runs. The rest there is not. */
static bool is_negligible(const struct write_guard *guard, const char *path)
{
    return path_is_log(path) || strstr(path, "/__pycache__/") ||
           (!path_is_code(path) && (is_cache(guard, path) || is_tool_state(guard, path)));
}

enum replacement {
    MAY_CHANGE,
    MUST_STAY, /* as when each side unpacks the same tool or data */
    IS_BLOCKED,
};

/* For a path that is there, and may hold what a build of this project, or of another, put there. */
static enum replacement judge_replacement(struct write_guard *guard, const char *path)
{
    if (is_negligible(guard, path) || is_cache(guard, path))
        return MAY_CHANGE;
    bool is_code = path_is_code(path);
    AUTO(string_list) namesakes = {0};
    name_index_find(&guard->names, path, &namesakes);
    FOR_EACH (namesake, namesakes.items, namesakes.count) {
        AUTO_FREE char *own = path_join(guard->step.tree, *namesake);
        if (!path_is_link(path) && files_equal(own, path))
            return MAY_CHANGE;
    }
    if (is_code && namesakes.count)
        return IS_BLOCKED;
    if (is_tool_state(guard, path))
        return MAY_CHANGE;
    AUTO(string_list) inside = {0};
    folder_list(path, &inside);
    if (inside.count ||
        (is_code && (path_within(path, "/usr") || path_is_on_search_path(path, &guard->env))))
        return IS_BLOCKED;
    bool is_installed = is_code || path_is_installed(path) ||
                        (namesakes.count && guard->step.kind == GUARDED_BUILD);
    if (!is_installed || folder_exists(path))
        return MAY_CHANGE;
    /* Blocking it teaches the side to use its own tree. */
    return path_within(path, guard->step.checkout) ? IS_BLOCKED : MUST_STAY;
}

/* What a file holds, or where a link leads. */
static bool read_entry(const char *path, struct text *content)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    struct error ignored;
    if (length <= 0)
        return file_read(path, MOST_SAVED_BYTES, content, &ignored);
    text_append_bytes(content, target, (size_t)length);
    return true;
}

static char *copy_path(const struct write_guard *guard, size_t index)
{
    return alloc_format("%s/%zu", guard->copies.path, index);
}

static bool save_copy(struct write_guard *guard, const char *path, const struct stat *status,
                      bool must_stay)
{
    AUTO(text) content = {0};
    struct error ignored;
    if (S_ISDIR(status->st_mode) || is_negligible(guard, path) ||
        (uint64_t)status->st_size > MOST_SAVED_BYTES - guard->saved_bytes ||
        (!guard->copies.path && !temporary_make(&guard->copies, &ignored)))
        return false;
    AUTO_FREE char *copy = copy_path(guard, guard->saved_count);
    if (!read_entry(path, &content) || !file_write(copy, &content, &ignored))
        return false;
    guard->saved_bytes += (size_t)status->st_size;
    *ARRAY_PUSH(guard->saved, guard->saved_count) =
        (struct saved_file){alloc_string(path), *status, must_stay};
    return true;
}

static bool may_replace(struct write_guard *guard, const char *path, const struct stat *status)
{
    enum replacement rule = judge_replacement(guard, path);
    if (rule == IS_BLOCKED || (rule == MUST_STAY && guard->reported))
        return false;
    return save_copy(guard, path, status, rule == MUST_STAY) || rule == MAY_CHANGE;
}

static bool judge_write(struct write_guard *guard, pid_t process, const char *path, bool appends)
{
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    bool is_file =
        !exists || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) || S_ISLNK(status.st_mode);
    const struct output_folder *output = output_folder_of(path, &guard->env);
    if (guard->step.kind == GUARDED_COMMAND && !(output && output->always))
        return true;
    /* Cargo's folder is often kept in a cache. */
    bool moves = output && (output->always ||
                            !(is_cache(guard, path) || was_made(guard, path) || path_is_log(path)));
    if (!is_file || (!moves && appends) || tfind(path, &guard->replaced, by_bytes))
        return true;
    const char *in_checkout = path_within(path, guard->step.checkout);
    bool strays = !moves && in_checkout && guard->step.kind == GUARDED_BUILD &&
                  !is_cache(guard, path) && !is_tool_state(guard, path) &&
                  !path_is_dependency(path, guard->step.checkout);
    bool replaces = exists && status.st_size && !was_made(guard, path);
    /* Whatever a package manager has changed stays so. */
    if ((moves || strays || replaces) && is_package_manager(process))
        return true;
    if (moves || strays || (replaces && !may_replace(guard, path, &status))) {
        if (moves && !string_list_contains(&guard->writes.moves, output->variable))
            string_list_add(&guard->writes.moves, output->variable);
        if (!moves && in_checkout)
            string_list_add(&guard->writes.strayed, in_checkout);
        if (!guard->writes.refused)
            guard->writes.refused = alloc_string(path);
        return false;
    }
    if (!tfind(path, &guard->made, by_bytes)) {
        string_list_add(&guard->written, path);
        tsearch(guard->written.items[guard->written.count - 1],
                exists ? &guard->replaced : &guard->made, by_bytes);
    }
    return true;
}

static bool permits(struct trace_guard *rules, pid_t process, const char *path, bool appends)
{
    struct write_guard *guard = (struct write_guard *)rules;
    if (is_own(guard, path))
        return true;
    pthread_mutex_lock(&guard->lock);
    bool permitted = judge_write(guard, process, path, appends);
    pthread_mutex_unlock(&guard->lock);
    return permitted;
}

/* A build reads a great many files, and only those that lead into the checkout matter. */
static bool records(struct trace_guard *rules, enum touch touch, const char *name)
{
    const struct write_guard *guard = (struct write_guard *)rules;
    if (guard->step.kind != GUARDED_BUILD)
        return guard->step.kind != GUARDED_SETUP || touch != TOUCH_WRITE;
    return touch == TOUCH_READ && !is_own(guard, name) &&
           (path_within(name, guard->step.checkout) || strstr(name, "-packages/") ||
            path_is_build_record(name));
}

struct write_guard *write_guard_new(const struct guarded_step *step)
{
    struct write_guard *guard = alloc_zeroed(1, sizeof *guard);
    *guard = (struct write_guard){
        {step->kind < GUARDED_PREPARE ? TRACE_OPENS : TRACE_LOOKS, records, permits, NULL},
        *step,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .names.root = step->tree};
    string_list_extend(&guard->env, step->env);
    guard->step.env = &guard->env;
    clock_gettime(CLOCK_REALTIME_COARSE, &guard->began); /* the clock of files' times */
    return guard;
}

struct trace_guard *write_guard_rules(struct write_guard *guard)
{
    return &guard->rules;
}

void write_guard_begin_command(struct write_guard *guard)
{
    pthread_mutex_lock(&guard->lock);
    guard->step.kind = GUARDED_COMMAND;
    pthread_mutex_unlock(&guard->lock);
}

static bool has_changed(const struct write_guard *guard, size_t index)
{
    AUTO_FREE char *copy = copy_path(guard, index);
    AUTO(text) before = {0};
    AUTO(text) now = {0};
    return !read_entry(copy, &before) || !read_entry(guard->saved[index].path, &now) ||
           now.length != before.length ||
           memcmp(text_string(&now), text_string(&before), now.length) != 0;
}

static void put_back(const struct write_guard *guard, size_t index, struct observer *observer)
{
    const struct saved_file *saved = &guard->saved[index];
    AUTO_FREE char *copy = copy_path(guard, index);
    AUTO_FREE char *folder = path_parent(saved->path);
    AUTO(text) content = {0};
    struct error err;
    bool ok = file_read(copy, SIZE_MAX, &content, &err);
    bool is_link = S_ISLNK(saved->status.st_mode);
    if (ok && (is_link || path_is_link(saved->path)))
        remove(saved->path);
    ok = ok && folder_make(folder, &err) &&
         (is_link ? symlink(text_string(&content), saved->path) == 0 ||
                        error_set_errno(&err, "cannot make the link %s", saved->path)
                  : file_write(saved->path, &content, &err));
    if (!ok)
        observer_note(observer, NOTE_WARNING, "a replaced file stays so: %s", err.message);
    if (!is_link)
        chmod(saved->path, saved->status.st_mode);
    utimensat(AT_FDCWD, saved->path,
              (struct timespec[]){saved->status.st_atim, saved->status.st_mtim},
              AT_SYMLINK_NOFOLLOW);
}

void write_guard_report(struct write_guard *guard, struct observer *observer,
                        struct outside_writes *writes)
{
    pthread_mutex_lock(&guard->lock);
    guard->reported = true;
    for (size_t i = 0; i < guard->saved_count; i++) {
        if (!guard->saved[i].must_stay || !has_changed(guard, i))
            continue;
        put_back(guard, i, observer);
        if (!guard->writes.refused)
            guard->writes.refused = alloc_string(guard->saved[i].path);
    }
    if (!writes->refused)
        writes->refused = alloc_string(guard->writes.refused);
    string_list_extend(&writes->strayed, &guard->writes.strayed);
    string_list_extend(&writes->moves, &guard->writes.moves);
    /* What `prepare` writes is written again for each run. */
    FOR_EACH (path, guard->written.items,
              guard->step.kind < GUARDED_PREPARE ? guard->written.count : 0) {
        struct stat status;
        /* A write that was tried may not have happened, as with `cp -n`. */
        if (stat(*path, &status) != 0 || !S_ISREG(status.st_mode) || is_negligible(guard, *path) ||
            time_is_later(guard->began, status.st_ctim))
            continue;
        AUTO_FREE char *digest = digest_file(*path);
        string_list_printf(&writes->files, "%s\t%s", *path, string_or_empty(digest));
    }
    string_list_sort_unique(&writes->files);
    pthread_mutex_unlock(&guard->lock);
}

void write_guard_undo(struct write_guard *guard, struct observer *observer)
{
    for (size_t i = 0; guard && i < guard->saved_count; i++) {
        const struct saved_file *saved = &guard->saved[i];
        struct stat now;
        if (lstat(saved->path, &now) != 0 || time_is_later(now.st_mtim, saved->status.st_mtim))
            put_back(guard, i, observer);
    }
}

void write_guard_remove_made(struct write_guard *guard, const char *path)
{
    if (!guard)
        return;
    pthread_mutex_lock(&guard->lock);
    if (was_made(guard, path))
        remove(path);
    pthread_mutex_unlock(&guard->lock);
}

static void keep_key(void *key)
{
    (void)key; /* `written` owns it */
}

void write_guard_free(struct write_guard *guard)
{
    if (!guard)
        return;
    tdestroy(guard->made, keep_key);
    tdestroy(guard->replaced, keep_key);
    FOR_EACH (saved, guard->saved, guard->saved_count)
        free(saved->path);
    free(guard->saved);
    temporary_release(&guard->copies);
    name_index_release(&guard->names);
    string_list_release(&guard->written);
    string_list_release(&guard->env);
    outside_writes_release(&guard->writes);
    free(guard);
}

void outside_writes_release(struct outside_writes *writes)
{
    alloc_replace(&writes->refused, NULL);
    string_list_release(&writes->strayed);
    string_list_release(&writes->moves);
    string_list_release(&writes->files);
}
