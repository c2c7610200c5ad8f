#include "core/run/results_source.h"

#include <stddef.h>
#include <strings.h>

const char *const results_format_names[] = {
    "auto",      "csv", "hyperfine", "google-benchmark", "go", "bencher", "github-action-benchmark",
    "perf-stat", NULL,
};
const char *const direction_names[] = {"auto", "lower", "higher", NULL};

enum direction direction_named(const char *word)
{
    if (!strcasecmp(word, "lower") || !strcasecmp(word, "smaller"))
        return DIRECTION_LOWER;
    if (!strcasecmp(word, "higher") || !strcasecmp(word, "bigger"))
        return DIRECTION_HIGHER;
    return DIRECTION_UNKNOWN;
}
