/* The processes below a launcher, while they run. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct live_tree {
    struct live_thread {
        pid_t process;
        pid_t id;
        char state; /* as ps shows it */
    } * threads;
    size_t count;
};

/* Replaces what it held. */
void live_tree_list(struct live_tree *tree, pid_t launcher);
/* The same, once no thread wants a CPU, or after a moment if one always does. */
void live_tree_list_at_rest(struct live_tree *tree, pid_t launcher);
bool live_tree_is_alive(const struct live_tree *tree);
/* False only if it surely does not: a process may hide its descriptors. */
bool live_tree_may_hold_socket(const struct live_tree *tree, uint64_t inode);
void live_tree_signal(const struct live_tree *tree, int signal_number);
void live_tree_release(struct live_tree *tree);

/* The CPUs that a tree's threads had before they were pinned. */
struct pinning {
    struct former_cpus *threads;
    size_t count;
};

/* Gives 0 or the errno. */
int live_tree_pin(const struct live_tree *tree, int cpu, struct pinning *pinning);
/* Empties the pinning. A thread that is newer gets what the first one had. */
void live_tree_unpin(const struct live_tree *tree, struct pinning *pinning);
