/* An entry with `harness` stands for its inner benchmarks, NAME/INNER, which are known only once a
 * revision is built. A view is a config that lists them in its place. */
#pragma once

#include "core/run/run.h"
#include "harness/config/config.h"

/* In the order of HARNESS_TABLE, after "off", and then NULL. */
extern const char *const harness_names[];

/* Refuses what cannot go with `harness`. */
bool inner_check_entry(const struct config *config, const struct benchmark_config *entry,
                       struct error *err);
/* Whether a record of that name is the benchmark's, or that of one of its inner benchmarks. */
bool benchmark_owns(const struct benchmark_config *benchmark, const char *name);
/* Whether the glob may match an inner benchmark of the entry. */
bool inner_may_match(const struct benchmark_config *entry, const char *glob);
/* Whether --filter and --shard leave the entry an inner benchmark of that name. */
bool inner_is_wanted(const struct config *config, const struct benchmark_config *entry,
                     const char *name);
/* The benchmark that owns the name, even if it is filtered out; or NULL. */
const struct benchmark_config *config_owner(const struct config *config, const char *name);
/* Whether that is an inner benchmark which the config's `run` lacks, and would hold if it existed.
 */
bool config_has_lost_inner(const struct config *config, const struct run *run, const char *name);
/* Adds the thresholds of a record that the benchmark owns. Those that name an inner benchmark, as
 * "INNER" or "INNER METRIC", become that one's own. */
void benchmark_thresholds(const struct benchmark_config *benchmark, const char *name,
                          struct thresholds *thresholds);
/* NAME, of an entry or of its inner benchmark. The caller frees it. */
char *benchmark_entry_name(const struct benchmark_config *benchmark);
/* Makes a shallow copy of an entry stand for one inner benchmark. It borrows the name. */
void benchmark_narrow(struct benchmark_config *copy, char *name);

/* It borrows from the config that it is a view of. */
struct inner_view {
    struct config config;
};

/* `names` has a list for each benchmark of `given`, by which an entry is replaced. */
void inner_view_init(struct inner_view *view, const struct config *given,
                     const struct string_list *names);
/* With the inner benchmarks that the run holds. An entry that has none there stays as it is. */
void inner_view_of_run(struct inner_view *view, const struct config *given, const struct run *run);
void inner_view_release(struct inner_view *view);
