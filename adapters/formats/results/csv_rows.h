/* The rows of delimited text, one at a time. */
#pragma once

#include "core/base/text.h"

enum { CSV_ROWS_MOST_CELLS = 1024, CSV_ROWS_MOST_BYTES = 1 << 20 /* of one row */ };

struct csv_parser;

struct csv_rows {
    struct csv_parser *parser;
    const char *rest;
    size_t line;     /* the one that the current row ends on */
    size_t count;    /* of its cells; empty ones past the limit are left out */
    const char *bad; /* why there is no next row, unless the text has simply ended */
    struct text cells;
    size_t starts[CSV_ROWS_MOST_CELLS];
    bool complete;
};

/* `text` must outlive the rows. `lines_before` it are counted too. */
void csv_rows_init(struct csv_rows *rows, const char *text, char delimiter, size_t lines_before);
bool csv_rows_next(struct csv_rows *rows);
/* Without the space around it, or the apostrophe that keeps it from being a formula. Any position
 * past the row's end gives "". */
const char *csv_rows_cell(const struct csv_rows *rows, size_t position);
void csv_rows_release(struct csv_rows *rows);
