/* One of other tools' result formats. Each is listed in results.c. No reader does any I/O. */
#pragma once

#include "adapters/formats/results/import_table.h"

struct json_t;

/* It has either the two functions for text, which is UTF-8 or near it and holds no NUL, or those
 * for JSON. It recognises by little, so that a damaged file gets its own reader's message. */
struct results_reader {
    enum results_format format;
    const char *title;
    bool (*recognises_text)(const struct text *content);
    bool (*read_text)(const struct text *content, struct sheet *sheet, struct error *err);
    bool (*recognises_json)(struct json_t *root);
    bool (*read_json)(struct json_t *root, struct sheet *sheet, struct error *err);
};

extern const struct results_reader csv_reader, go_reader, perf_text_reader, perf_separated_reader,
    perf_json_reader, hyperfine_reader, google_benchmark_reader, bencher_reader,
    action_benchmark_reader, action_history_reader;
