/* Finds the header of a table of results, and so its delimiter and its columns. */
#pragma once

#include <stdint.h>

#include "adapters/formats/results/csv_rows.h"
#include "core/base/error.h"

enum csv_column {
    COLUMN_BENCHMARK,
    COLUMN_METRIC,
    COLUMN_VALUE,
    COLUMN_COMMIT,
    /* Optional: */
    COLUMN_UNIT,
    COLUMN_MACHINE,
    COLUMN_SUITE,
    COLUMN_BETTER,
    COLUMN_DIRTY,
    COLUMN_EXACT,
    /* Only in benchreg's own export, where they all stand together: */
    COLUMN_RUN,
    COLUMN_METER,
    COLUMN_DEFINITION,
    COLUMN_STATUS,
    COLUMN_REASON,
    COLUMN_CAVEATS,
    COLUMN_SCOPE,
    COLUMN_MODE,
    COLUMN_FINGERPRINT,
    COLUMN_SITTING,
    COLUMN_STARTED,
    COLUMN_ORDER,
    COLUMN_ROLE,
    COLUMN_SIDE,
    COLUMN_COUNT
};

#define NO_POSITION SIZE_MAX

extern const char *const csv_column_names[COLUMN_COUNT];

struct csv_header {
    char delimiter;
    size_t line;
    const char *text; /* from its own line on */
    const char *body; /* the text after it */
    size_t positions[COLUMN_COUNT];
    size_t width;         /* to its last named column */
    const char *repeated; /* a column that it has twice, or NULL */
};

/* The line near the top that names most of the required columns; false unless it names two. */
bool csv_header_find(const struct text *content, struct csv_header *header);
/* Refuses a header that lacks or repeats a column. */
bool csv_header_check(const struct csv_header *header, bool needs_commit, struct error *err);
