#include "harness/isolation/write_guard.h"

#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "adapters/os/temporary.h"
#include "harness/isolation/output_folders.h"
#include "harness/isolation/path_kinds.h"

enum { MOST_SAVED_BYTES = 256 << 20 };

struct saved_file {
    char *path;
    struct stat status;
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

/* Whether `path`, which is there, holds what some build of this project, or of another, put there.
 * It may go if it is a copy of the side's own file. */
static bool is_installation(struct write_guard *guard, const char *path)
{
    bool is_state = path_is_tool_state(path, &guard->env);
    bool is_code = path_is_code(path);
    if (path_is_log(path) || (is_state && !is_code))
        return false;
    AUTO(string_list) namesakes = {0};
    name_index_find(&guard->names, path, &namesakes);
    FOR_EACH (namesake, namesakes.items, namesakes.count) {
        AUTO_FREE char *own = path_join(guard->step.tree, *namesake);
        if (!path_is_link(path) && files_equal(own, path))
            return false;
    }
    if (namesakes.count && (is_code || guard->step.kind == GUARDED_BUILD))
        return true;
    AUTO(string_list) inside = {0};
    folder_list(path, &inside);
    return !is_state && (is_code || inside.count || path_is_installed(path));
}

static void save_copy(struct write_guard *guard, const char *path, const struct stat *status)
{
    AUTO(text) content = {0};
    struct error ignored; /* there is then no way back, as if nobody had watched */
    if (!S_ISREG(status->st_mode) || path_is_log(path) || path_is_tool_state(path, &guard->env) ||
        (uint64_t)status->st_size > MOST_SAVED_BYTES - guard->saved_bytes ||
        (!guard->copies.path && !temporary_make(&guard->copies, &ignored)))
        return;
    AUTO_FREE char *copy = alloc_format("%s/%zu", guard->copies.path, guard->saved_count);
    if (!file_read(path, SIZE_MAX, &content, &ignored) || !file_write(copy, &content, &ignored))
        return;
    guard->saved_bytes += (size_t)status->st_size;
    *ARRAY_PUSH(guard->saved, guard->saved_count) =
        (struct saved_file){alloc_string(path), *status};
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
    bool moves = output && (output->always || !(path_is_cache(path, &guard->env) ||
                                                was_made(guard, path) || path_is_log(path)));
    if (!is_file || (!moves && (appends || path_is_cache(path, &guard->env))) ||
        tfind(path, &guard->replaced, by_bytes))
        return true;
    const char *in_checkout = path_within(path, guard->step.checkout);
    bool strays = !moves && in_checkout && guard->step.kind == GUARDED_BUILD &&
                  !path_is_tool_state(path, &guard->env) &&
                  !path_is_dependency(path, guard->step.checkout);
    bool replaces = exists && status.st_size && !was_made(guard, path);
    if (moves || strays || (replaces && is_installation(guard, path))) {
        if (is_package_manager(process))
            return true;
        if (moves && !string_list_contains(&guard->writes.moves, output->variable))
            string_list_add(&guard->writes.moves, output->variable);
        if (!moves && in_checkout)
            string_list_add(&guard->writes.strayed, in_checkout);
        if (!guard->writes.refused)
            guard->writes.refused = alloc_string(path);
        return false;
    }
    if (replaces)
        save_copy(guard, path, &status);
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
           (path_within(name, guard->step.checkout) || strstr(name, "-packages/"));
}

struct write_guard *write_guard_new(const struct guarded_step *step)
{
    struct write_guard *guard = alloc_zeroed(1, sizeof *guard);
    *guard = (struct write_guard){{step->kind < GUARDED_PREPARE, records, permits},
                                  *step,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .names.root = step->tree};
    string_list_extend(&guard->env, step->env);
    guard->step.env = &guard->env;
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

void write_guard_report(struct write_guard *guard, struct outside_writes *writes)
{
    pthread_mutex_lock(&guard->lock);
    if (!writes->refused)
        writes->refused = alloc_string(guard->writes.refused);
    string_list_extend(&writes->strayed, &guard->writes.strayed);
    string_list_extend(&writes->moves, &guard->writes.moves);
    /* What `prepare` writes is written again for each run. */
    FOR_EACH (path, guard->written.items,
              guard->step.kind < GUARDED_PREPARE ? guard->written.count : 0) {
        struct stat status;
        if (stat(*path, &status) != 0 || !S_ISREG(status.st_mode) || path_is_log(*path) ||
            (path_is_tool_state(*path, &guard->env) && !path_is_code(*path)))
            continue;
        AUTO_FREE char *digest = digest_file(*path);
        string_list_printf(&writes->files, "%s\t%s", *path, string_or_empty(digest));
    }
    pthread_mutex_unlock(&guard->lock);
}

void write_guard_undo(struct write_guard *guard, struct observer *observer)
{
    for (size_t i = 0; guard && i < guard->saved_count; i++) {
        const struct saved_file *saved = &guard->saved[i];
        struct stat now;
        if (stat(saved->path, &now) == 0 && !time_is_later(now.st_mtim, saved->status.st_mtim))
            continue;
        AUTO_FREE char *copy = alloc_format("%s/%zu", guard->copies.path, i);
        AUTO_FREE char *folder = path_parent(saved->path);
        AUTO(text) content = {0};
        struct error err;
        if (!file_read(copy, SIZE_MAX, &content, &err) || !folder_make(folder, &err) ||
            !file_write(saved->path, &content, &err))
            observer_note(observer, NOTE_WARNING, "a replaced file stays so: %s", err.message);
        chmod(saved->path, saved->status.st_mode);
        utimensat(AT_FDCWD, saved->path,
                  (struct timespec[]){saved->status.st_atim, saved->status.st_mtim}, 0);
    }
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
