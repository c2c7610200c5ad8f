/* The metrics that a config defines or lets a command report, and where their values come from. */
#pragma once

#include <stdbool.h>

#include "core/base/text.h"
#include "core/run/metric.h"
#include "core/run/service_metrics.h"

enum custom_source {
    CUSTOM_FILE_SIZE, /* `pattern` is a path from the command's folder, or from "$TMPDIR/" */
    CUSTOM_REGEX,     /* `pattern` is a PCRE2 pattern; the value is its first group */
    CUSTOM_CALLS,     /* `pattern` is a glob; the value is the calls to functions that match */
};

struct custom_metric {
    char *name;
    enum custom_source source;
    char *pattern;
    char *unit; /* NULL: bytes for a file's size, else none */
    bool higher_is_better;
};

/* With its path, what a file under `sizes` has in place of a command. */
#define SIZE_OF "the size of "

/* Follows the pattern in the scope of a number that was scaled by its printed unit. */
#define SCOPE_SCALED_SUFFIX ", with its unit"

#define METER_IMPORTED "imported" /* from another tool's file */
/* A benchmark that reports its own results has a metric "INNER METRIC" for each of them. */
#define METER_RESULTS "results"
#define METER_RESULTS_UNDIRECTED "results-undirected" /* nothing says which way is better */

static inline bool meter_is_results(const char *meter)
{
    return string_equal(meter, METER_RESULTS) || string_equal(meter, METER_RESULTS_UNDIRECTED);
}

/* Another program printed the number, so whatever its unit, it may have come from a clock. */
static inline bool meter_is_self_reported(const char *meter)
{
    return string_equal(meter, METER_REGEX) || string_equal(meter, METER_IMPORTED) ||
           string_equal(meter, METER_LOAD) || meter_is_results(meter);
}
