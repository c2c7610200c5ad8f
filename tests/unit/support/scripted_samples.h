/* Benchmarks whose samples a test writes out. */
#pragma once

#include "core/verdict/result.h"

/* Two arguments: the values, and how many. */
#define VALUES(...) (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__}))

/* Empty, with a fixed number of runs behind it. */
struct benchmark scripted_benchmark(void);
/* The unit and the meter follow from the name: "size" is an exact file size, "rate" a regex metric
 * for which higher is better, and a name that is not built in is a counter. */
struct metric *script_samples(struct benchmark *benchmark, const char *name, enum round_mode mode,
                              const double *values, size_t count);
/* `count` samples that swing evenly about `centre`, by at most `swing` of it. */
struct metric *script_swing(struct benchmark *benchmark, const char *name, enum round_mode mode,
                            size_t count, double centre, double swing);
void script_absence(struct benchmark *benchmark, const char *name, enum metric_status status,
                    const char *reason);

/* Fails the test if there is none. */
const struct comparison *comparison_for(const struct result *result, const char *metric);

#define assert_verdict(result, metric, expected)                                                   \
    assert_string_equal(verdict_names[comparison_for(result, metric)->verdict], expected)
#define assert_overall(result, expected)                                                           \
    assert_string_equal(verdict_names[result_verdict(result)], expected)
