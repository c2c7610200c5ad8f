/* The keys that name metrics: `metrics` and `thresholds`. */
#pragma once

#include "core/base/string_list.h"
#include "harness/config/reader.h"

read_function read_metrics;    /* struct benchmark_config; merges by name */
read_function read_regex;      /* char *, a pattern with a group */
read_function read_thresholds; /* struct thresholds; merges by name */

/* Refuses a name in `thresholds`, which may be NULL, that is nearly one of the built-in or
 * `custom` metrics and is not in `known`, which is sorted. Any other name may be a counter's. */
bool thresholds_check_names(const struct node *thresholds, const struct string_list *custom,
                            const struct string_list *known, struct error *err);
