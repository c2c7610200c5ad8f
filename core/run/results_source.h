/* Other tools' results: their formats, and how a benchmark says that it prints or writes some. */
#pragma once

#include <stdbool.h>

/* Each format's name, and its reader in adapters/formats/results/. ALSO is a further reader of a
 * format. Of those for text, and of those for JSON, the least particular comes last. */
// clang-format off
#define RESULTS_FORMATS(FORMAT, ALSO)                                                              \
    FORMAT("csv", csv_reader)                                                                      \
    FORMAT("hyperfine", hyperfine_reader)                                                          \
    FORMAT("google-benchmark", google_benchmark_reader)                                            \
    FORMAT("go", go_reader)                                                                        \
    ALSO("go", go_json_reader)                                                                     \
    FORMAT("bencher", bencher_reader)                                                              \
    FORMAT("github-action-benchmark", action_history_reader)                                       \
    ALSO("github-action-benchmark", action_benchmark_reader)                                       \
    FORMAT("perf-stat", perf_text_reader)                                                          \
    ALSO("perf-stat", perf_json_reader)                                                            \
    ALSO("perf-stat", perf_separated_reader)                                                       \
    FORMAT("criterion", criterion_messages_reader)                                                 \
    ALSO("criterion", criterion_reader)                                                            \
    ALSO("criterion", criterion_sample_reader)                                                     \
    FORMAT("pytest-benchmark", pytest_reader)                                                      \
    ALSO("pytest-benchmark", pytest_table_reader)                                                  \
    FORMAT("jmh", jmh_reader)                                                                      \
    ALSO("jmh", jmh_table_reader)                                                                  \
    FORMAT("benchmarkdotnet", benchmarkdotnet_reader)                                              \
    FORMAT("catch2", catch2_xml_reader)                                                            \
    ALSO("catch2", catch2_console_reader)                                                          \
    FORMAT("vitest", vitest_reader)                                                                \
    FORMAT("benchmarkjs", benchmarkjs_reader)                                                      \
    FORMAT("libtest", libtest_reader)                                                              \
    ALSO("libtest", libtest_json_reader)
// clang-format on
#define RESULTS_OMIT(name, reader)

/* A format is a position in results_format_names. With this one, the content tells. */
enum { RESULTS_AUTO };

enum direction { DIRECTION_UNKNOWN, DIRECTION_LOWER, DIRECTION_HIGHER, DIRECTION_COUNT };

/* Both end in NULL. */
extern const char *const results_format_names[];
extern const char *const direction_names[DIRECTION_COUNT + 1];

/* "lower" or "higher", also as "smaller" or "bigger", in any case; else unknown. */
enum direction direction_named(const char *word);

struct results_source {
    bool declared;
    int format;
    char *file;            /* from the command's folder, or from "$TMPDIR/"; NULL: its output */
    enum direction better; /* where the results do not say */
};
