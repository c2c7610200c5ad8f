/* A sitting: a suite measured on one side, or on several against the first, and stored as it goes.
 */
#pragma once

#include "adapters/git/git.h"
#include "core/verdict/result.h"
#include "harness/build/build.h"
#include "harness/measure/context.h"

/* If the history cannot take the runs, they are set aside and *unstored is set. The command goes on
 * to its verdict. */
void measure_store(const struct measure_context *context, struct run *runs, size_t count);

struct sitting_side {
    const struct config *config; /* the sides' configs list the same benchmarks */
    const struct revision *revision;
    const struct build *build;
    const char *name;      /* NULL: it is called after its role */
    const char *toolchain; /* or NULL */
    bool built_as_base;    /* byte for byte */
};

struct sitting {
    struct sitting_side sides[MOST_SIDES]; /* of several, the first is the base */
    size_t side_count;
    const bool *chosen; /* by position in the config; NULL: all */
    /* Or NULL. It is called with the head's run before each time that it is stored. */
    void (*inspect)(void *inspector, struct run *run);
    void *inspector;
};

/* Waits for its turn at the machine. From then on it adds a run for each side, also when it fails
 * or is interrupted: they hold what was finished. */
bool sitting_measure(struct measure_context *context, const struct sitting *sitting,
                     struct runs *runs, struct error *err);
/* The same, but it stores nothing. */
bool sitting_measure_unstored(struct measure_context *context, const struct sitting *sitting,
                              struct runs *runs, struct error *err);
/* A hash of what changes the work, but not of how often or by which meter it is measured. */
char *sitting_definition(const struct config *config, const struct benchmark_config *benchmark);
/* The same, less `build` and `env`: those may be each commit's own. */
char *sitting_workload(const struct config *config, const struct benchmark_config *benchmark);
/* Judges each benchmark of `head` that the config lists, against the same sitting's `base`. That
 * had `head_count` heads, which share the allowance of false alarms. */
void sitting_judge(const struct config *config, const struct run *base, struct run *head,
                   size_t head_count, struct comparisons *comparisons);
