/* The levels of top-down analysis that we have no formulas for. perf has the vendors', and each
 * level is one more run of the command, under `perf stat`. */
#pragma once

#include "adapters/perf/counter_host.h"
#include "core/run/metric.h"

struct perf_node {
    char *name;   /* ours */
    char *metric; /* perf's */
    int level;
    bool refused;
};

/* Zeroed, it has no levels. */
struct topdown_perf {
    struct string_list command; /* perf stat, and the flags that every run has */
    bool user_only;
    struct perf_node *nodes; /* level by level */
    size_t node_count;
    int first_level;
    size_t level_count;
};

/* Tries the levels from `first` to `last`. False, with the reason, if it does not get all. */
bool topdown_perf_init(struct topdown_perf *perf, const struct counter_host *host, int first,
                       int last, struct string_list *advice, struct error *err);
/* Adds the words that go before a command, to count one level into the file. */
void topdown_perf_command(const struct topdown_perf *perf, int level, const char *path,
                          struct string_list *argv);
/* Adds a reading for each node of the level, from that file. */
void topdown_perf_read(const struct topdown_perf *perf, int level, const char *output,
                       struct readings *readings);
void topdown_perf_release(struct topdown_perf *perf);
