/* A sitting whose entries with `harness` are replaced by their inner benchmarks, ready to run. */
#pragma once

#include "harness/config/inner.h"
#include "harness/measure/harness_suite.h"
#include "harness/measure/sitting.h"

/* It must not be moved. Zeroed, it is empty. */
struct inner_sitting {
    struct sitting sitting; /* each inner benchmark's config has a `plan` */
    struct inner_view views[MOST_SIDES];
    struct temporary payloads;
    struct entry_plans *entries; /* by position in the given config */
    size_t entry_count;
    bool *chosen;
    struct {
        struct config config;
        struct benchmark_config benchmark;
    } narrowed[MOST_SIDES]; /* what the views are of, where it is of one benchmark */
};

/* Lists and calibrates those of the chosen entries, on every side. It is the caller's turn at the
 * machine. Release it whatever the outcome. */
bool inner_sitting_init(struct inner_sitting *inner, const struct measure_context *context,
                        const struct sitting *given, struct error *err);
/* The same for one benchmark alone: the record of that name, which the config's benchmark at
 * `index` owns. It is then the first of each side's config. */
bool inner_sitting_of_one(struct inner_sitting *inner, const struct measure_context *context,
                          const struct sitting *given, size_t index, char *name, struct error *err);
void inner_sitting_release(struct inner_sitting *inner);

/* Around measuring one benchmark. A side that lacks it is passed over, and left with no record; if
 * all heads do, the base is measured alone, which shows that it was removed. */
void inner_sides_begin(const struct benchmark_side *sides, size_t *count);
void inner_sides_end(const struct benchmark_side *sides, size_t count);
/* Why a side cannot run it, or NULL. */
const char *inner_unrunnable(const struct benchmark_config *benchmark);
/* Why the sides cannot be profiled with equal work, or NULL. */
const char *inner_unequal_work(const struct benchmark_config *benchmark);
