/* One of other tools' result formats. Each has a row in RESULTS_FORMATS. No reader does any I/O. */
#pragma once

#include "adapters/formats/results/import_table.h"

struct json_t;

/* It has either the two functions for text, which is UTF-8 or near it and holds no NUL, or those
 * for JSON. It recognises by little, so that a damaged file gets its own reader's message. */
struct results_reader {
    const char *title;
    bool (*recognises_text)(const struct text *content);
    bool (*read_text)(const struct text *content, struct import_table *table, struct error *err);
    bool (*recognises_json)(struct json_t *root);
    bool (*read_json)(struct json_t *root, struct import_table *table, struct error *err);
};

#define RESULTS_DECLARE(name, reader) extern const struct results_reader reader;
RESULTS_FORMATS(RESULTS_DECLARE, RESULTS_DECLARE)
