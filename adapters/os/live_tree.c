#include "adapters/os/live_tree.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/launcher/tree.h"

static const double LONGEST_UNREST_S = 0.05;

struct former_cpus {
    pid_t thread;
    cpu_set_t cpus;
};

static void add_thread(pid_t process, pid_t thread, void *context)
{
    struct live_tree *tree = context;
    AUTO_FREE char *status = file_read_value("/proc/%d/task/%d/stat", process, thread);
    const char *name_end = status ? strrchr(status, ')') : NULL;
    if (name_end && name_end[1])
        *ARRAY_PUSH(tree->threads, tree->count) =
            (struct live_thread){process, thread, name_end[2]};
}

void live_tree_list(struct live_tree *tree, pid_t launcher)
{
    live_tree_release(tree);
    tree_visit_below(launcher, add_thread, tree);
}

static bool has_state(const struct live_tree *tree, const char *states)
{
    FOR_EACH (thread, tree->threads, tree->count)
        if (strchr(states, thread->state))
            return true;
    return false;
}

void live_tree_list_at_rest(struct live_tree *tree, pid_t launcher)
{
    double deadline_s = clock_now_s() + LONGEST_UNREST_S;
    do /* a zombie's time is about to move to its parent, and could be missed in both */
        live_tree_list(tree, launcher);
    while (has_state(tree, "RZ") && clock_now_s() < deadline_s && clock_sleep(0.0005));
}

bool live_tree_is_alive(const struct live_tree *tree)
{
    return has_state(tree, "RSDTtI");
}

bool live_tree_may_hold_socket(const struct live_tree *tree, uint64_t inode)
{
    FOR_EACH (thread, tree->threads, tree->count) {
        if (thread != tree->threads && thread->process == thread[-1].process &&
            thread[-1].state != 'Z')
            continue;
        AUTO_FREE char *folder = alloc_format("/proc/%d/task/%d/fd", thread->process, thread->id);
        if (thread->state != 'Z' && access(folder, R_OK) != 0 && errno == EACCES)
            return true;
        AUTO(string_list) names = {0};
        folder_list(folder, &names);
        FOR_EACH (name, names.items, names.count) {
            AUTO_FREE char *path = path_join(folder, *name);
            struct stat status;
            if (stat(path, &status) == 0 ? S_ISSOCK(status.st_mode) && status.st_ino == inode
                                         : errno == EACCES)
                return true;
        }
    }
    return false;
}

void live_tree_signal(const struct live_tree *tree, int signal_number)
{
    FOR_EACH (thread, tree->threads, tree->count)
        if (thread->id == thread->process)
            kill(thread->process, signal_number);
}

void live_tree_release(struct live_tree *tree)
{
    free(tree->threads);
    *tree = (struct live_tree){0};
}

int live_tree_pin(const struct live_tree *tree, int cpu, struct pinning *pinning)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)cpu, &one);
    bool pinned_before = pinning->count;
    FOR_EACH (thread, tree->threads, tree->count) {
        struct former_cpus former = {.thread = thread->id};
        if (!pinned_before && sched_getaffinity(thread->id, sizeof one, &former.cpus) == 0)
            *ARRAY_PUSH(pinning->threads, pinning->count) = former;
        if (sched_setaffinity(thread->id, sizeof one, &one) != 0 && errno != ESRCH)
            return errno;
    }
    return 0;
}

void live_tree_unpin(const struct live_tree *tree, struct pinning *pinning)
{
    FOR_EACH (thread, tree->threads, pinning->count ? tree->count : 0) {
        const struct former_cpus *own = pinning->threads;
        FOR_EACH (former, pinning->threads, pinning->count)
            own = former->thread == thread->id ? former : own;
        sched_setaffinity(thread->id, sizeof own->cpus, &own->cpus);
    }
    free(pinning->threads);
    *pinning = (struct pinning){0};
}
