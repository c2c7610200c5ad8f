/* Where a program's cost went: the one model that every source yields and every view reads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/run/caveat.h"

/* Stands where there is no node: as the parent of a stack's outermost frame. */
#define PROFILE_ROOT SIZE_MAX
#define UNKNOWN_FUNCTION "[unknown]"

struct profile_function {
    char *name;     /* demangled */
    char *module;   /* the last part of its file's path; "" if unknown */
    char *waits_in; /* in a profile of waits, the calls in which it blocked; else NULL */
    char *binary;   /* that whole path, where its address costs were read from the file; or NULL */
};

struct profile_thread {
    char *command;
    int64_t pid;
    int64_t tid;
};

/* One call path in one thread. A parent always comes before its children. */
struct profile_node {
    size_t parent;
    size_t thread;
    size_t function;
    double self;      /* in the profile's unit */
    uint64_t samples; /* behind `self`, and so the measure of its noise; 0 where it is exact */
    uint64_t calls;   /* where the source counts them */
};

/* The self cost of one instruction. */
struct address_cost {
    size_t function;
    uint64_t address; /* in its module, as objdump shows it */
    char *file;       /* NULL without debug information */
    unsigned line;
    double self;
};

/* One sample, where the source gives times. */
struct timed_sample {
    size_t node;
    double time_s;
    double cost;
};

/* One call, on a timeline. */
struct profile_span {
    size_t node;
    uint64_t start_ns;
    uint64_t duration_ns;
};

/* What one node held of the heap at one time. An empty heap has one, whose node is PROFILE_ROOT. */
struct heap_snapshot {
    size_t node;
    double time_s;
    double bytes;
};

/* Zeroed, it is empty. Adding to it again adds up, so one profile can hold several runs. */
struct profile {
    char *source; /* the sampler or the file format */
    char *event;  /* such as cpu-clock, cycles or calls */
    char *unit;   /* UNIT_SECONDS, UNIT_COUNT or UNIT_BYTES */
    bool counts_calls;
    bool is_of_waits;
    bool lists_unreached;   /* a function that has no node was built, but never ran */
    double allocated_bytes; /* 0 where the source does not say */
    uint64_t lost_samples;
    int64_t written_unix_s; /* of the file that it was read from, or 0 */
    struct caveats caveats;

    struct profile_function *functions;
    size_t function_count;
    struct profile_thread *threads;
    size_t thread_count;
    struct profile_node *nodes;
    size_t node_count;
    struct address_cost *address_costs;
    size_t address_cost_count;
    struct timed_sample *timed_samples;
    size_t timed_sample_count;
    struct profile_span *spans;
    size_t span_count;
    uint64_t sure_span_ns;           /* a shorter call may have no span */
    struct heap_snapshot *snapshots; /* in order of time */
    size_t snapshot_count;

    void *index; /* a search tree over all of the above */
};

void profile_describe(struct profile *profile, const char *source, const char *event,
                      const char *unit);

/* Each finds the entry or adds it, and gives its position. */
size_t profile_function(struct profile *profile, const char *name, const char *module);
size_t profile_thread(struct profile *profile, const char *command, int64_t pid, int64_t tid);
size_t profile_node(struct profile *profile, size_t thread, size_t parent, size_t function);
size_t profile_address_cost(struct profile *profile, size_t function, uint64_t address);
/* Where the line is known beforehand. One address can have several, as in two code layouts. */
size_t profile_line_cost(struct profile *profile, size_t function, uint64_t address,
                         const char *file, unsigned line);

/* Adds those of a list such as "fsync, usleep", or NULL, that the function does not yet have. */
void profile_add_waits_in(struct profile *profile, size_t function, const char *calls);

/* The node at the end of a path of functions, outermost first. `depth` is at least 1. */
size_t profile_stack(struct profile *profile, size_t thread, const size_t *functions, size_t depth);
/* One sample. `time_s` is NaN if the source does not say. */
void profile_add_sample(struct profile *profile, size_t node, double cost, double time_s);

void profile_release(struct profile *profile);
