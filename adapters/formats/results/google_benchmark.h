/* Google Benchmark's rows, which github-action-benchmark's history holds too. */
#pragma once

#include "core/base/string_list.h"

struct json_t;

/* Adds, for each row of the array, the benchmark that it is a sample of, or "". A benchmark's
 * samples are its repetitions; with only aggregates, its median, else its mean. It notes the
 * rows of a benchmark that has none of those. */
void google_benchmark_name_samples(const struct json_t *rows, struct string_list *names,
                                   struct string_list *notes);
