/* Other tools' results: their formats, and how a benchmark says that it prints or writes some. */
#pragma once

#include <stdbool.h>

enum results_format {
    RESULTS_AUTO, /* the content tells */
    RESULTS_CSV,
    RESULTS_HYPERFINE,
    RESULTS_GOOGLE_BENCHMARK,
    RESULTS_GO,
    RESULTS_BENCHER,
    RESULTS_ACTION_BENCHMARK,
    RESULTS_PERF_STAT,
    RESULTS_FORMAT_COUNT
};

enum direction { DIRECTION_UNKNOWN, DIRECTION_LOWER, DIRECTION_HIGHER, DIRECTION_COUNT };

/* Both end in NULL. */
extern const char *const results_format_names[RESULTS_FORMAT_COUNT + 1];
extern const char *const direction_names[DIRECTION_COUNT + 1];

/* "lower" or "higher", also as "smaller" or "bigger", in any case; else unknown. */
enum direction direction_named(const char *word);

struct results_source {
    bool declared;
    enum results_format format;
    char *file;            /* from the command's folder, or from "$TMPDIR/"; NULL: its output */
    enum direction better; /* where the results do not say */
};
