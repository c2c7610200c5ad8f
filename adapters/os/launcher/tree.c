#include "adapters/os/launcher/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void walk(pid_t process, visit_thread *visit, void *context);

static void walk_children(pid_t process, pid_t thread, visit_thread *visit, void *context)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", process, thread);
    FILE *children = fopen(path, "re");
    if (!children)
        return;
    char *word = NULL;
    size_t capacity = 0;
    while (getdelim(&word, &capacity, ' ', children) > 0)
        walk((pid_t)strtol(word, NULL, 10), visit, context);
    free(word);
    fclose(children);
}

static void walk(pid_t process, visit_thread *visit, void *context)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    DIR *threads = opendir(path);
    if (!threads)
        return;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread > 0) {
            walk_children(process, thread, visit, context);
            visit(process, thread, context);
        }
    }
    closedir(threads);
}

void tree_visit_below(pid_t launcher, visit_thread *visit, void *context)
{
    walk_children(launcher, launcher, visit, context);
}

static void signal_process(pid_t process, pid_t thread, void *signal_number)
{
    if (thread == process)
        kill(process, *(int *)signal_number);
}

void tree_signal_all(int signal_number)
{
    walk_children(getpid(), getpid(), signal_process, &signal_number);
}

static bool is_runnable(pid_t thread)
{
    char path[64];
    char line[128] = {0}; /* pid (name) state ... */
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", thread, thread);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const char *name_end = read(fd, line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
    close(fd);
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

struct busy_search {
    bool saw_any;
    pid_t found;
};

static void look_for_runnable(pid_t process, pid_t thread, void *context)
{
    (void)process;
    struct busy_search *search = context;
    search->saw_any = true;
    if (!search->found && is_runnable(thread))
        search->found = thread;
}

bool tree_is_busy(pid_t launcher, pid_t *likely)
{
    if (is_runnable(*likely))
        return true;
    struct busy_search search = {0};
    tree_visit_below(launcher, look_for_runnable, &search);
    *likely = search.found ? search.found : *likely;
    return search.found || !search.saw_any;
}

int tree_open_schedstat(pid_t thread)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/schedstat", thread);
    return open(path, O_RDONLY | O_CLOEXEC);
}

int64_t tree_read_queue_ns(int schedstat)
{
    char line[96] = {0}; /* time on a CPU, time on a run queue, time slices */
    if (schedstat < 0 || pread(schedstat, line, sizeof line - 1, 0) <= 0)
        return -1;
    const char *second = strchr(line, ' ');
    return second && strcmp(line, "0 0 0\n") != 0 ? strtoll(second, NULL, 10) : -1;
}

struct queue_entry {
    pid_t thread;
    int64_t queue_ns;
};

static int by_thread(const void *a, const void *b)
{
    return ((const struct queue_entry *)a)->thread - ((const struct queue_entry *)b)->thread;
}

bool queue_times_note(struct queue_times *times, pid_t thread)
{
    int schedstat = tree_open_schedstat(thread);
    int64_t queue_ns = tree_read_queue_ns(schedstat);
    if (schedstat >= 0)
        close(schedstat);
    if (queue_ns < 0)
        return false;
    struct queue_entry *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return false;
    *fresh = (struct queue_entry){thread, 0};
    struct queue_entry **entry = tsearch(fresh, &times->threads, by_thread);
    if (!entry || *entry != fresh)
        free(fresh);
    if (!entry)
        return false;
    times->total_ns += queue_ns - (*entry)->queue_ns;
    (*entry)->queue_ns = queue_ns;
    return true;
}

static void note_thread(pid_t process, pid_t thread, void *context)
{
    struct queue_times *times = context;
    pid_t group = thread == process ? getpgid(process) : -1;
    times->left_group |= group > 0 && group != times->group;
    queue_times_note(times, thread);
}

void queue_times_poll(struct queue_times *times)
{
    walk_children(getpid(), getpid(), note_thread, times);
}

void queue_times_release(struct queue_times *times)
{
    tdestroy(times->threads, free);
    *times = (struct queue_times){0};
}
