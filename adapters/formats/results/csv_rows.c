#include "adapters/formats/results/csv_rows.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/formats/input.h"

static const char *const paddings[] = {" ", "\t", "\r", "\n", "\u00a0", "\u200b", BYTE_ORDER_MARK};

/* The length of the padding at the start of the bytes, or at their end; 0 if there is none. */
static size_t padding_length(const char *bytes, size_t length, bool at_end)
{
    if (!length || (signed char)bytes[at_end ? length - 1 : 0] > ' ')
        return 0;
    FOR_EACH (padding, paddings, COUNT_OF(paddings)) {
        size_t size = strlen(*padding);
        if (size <= length && !memcmp(bytes + (at_end ? length - size : 0), *padding, size))
            return size;
    }
    return 0;
}

static void take_cell(void *data, size_t length, void *context)
{
    struct csv_rows *rows = context;
    const char *cell = data;
    for (size_t size; (size = padding_length(cell, length, false)); length -= size)
        cell += size;
    for (size_t size; (size = padding_length(cell, length, true));)
        length -= size;
    size_t guard = length > 1 && cell[0] == '\'' && strchr("=+-@", cell[1]);
    if (rows->count == CSV_ROWS_MOST_CELLS) {
        rows->bad = length ? "it is past the limit of 1024 columns" : rows->bad;
        return;
    }
    rows->starts[rows->count++] = rows->cells.length;
    text_append_bytes(&rows->cells, guard ? cell + 1 : cell, length - guard);
    text_append_char(&rows->cells, '\0');
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((struct csv_rows *)context)->complete = true;
}

void csv_rows_init(struct csv_rows *rows, const char *text, char delimiter, size_t lines_before)
{
    *rows = (struct csv_rows){
        .parser = alloc_zeroed(1, sizeof *rows->parser), .rest = text, .line = lines_before};
    csv_init(rows->parser, 0);
    csv_set_delim(rows->parser, (unsigned char)delimiter);
    csv_set_blk_size(rows->parser, 4096);
}

static void feed_line(struct csv_rows *rows, size_t length)
{
    const char *end = rows->rest + length;
    size_t returns = strspn(end, "\r");
    /* With its own line end, so that a row that is still open after the last has an open quote. */
    if (csv_parse(rows->parser, rows->rest, length, take_cell, end_row, rows) != length ||
        csv_parse(rows->parser, "\n", 1, take_cell, end_row, rows) != 1)
        alloc_failed();
    rows->rest = end[returns] == '\n' ? end + returns + 1 : end + returns;
    rows->line += end[returns] == '\n' || !returns ? 1 : returns;
}

bool csv_rows_next(struct csv_rows *rows)
{
    text_truncate(&rows->cells, 0);
    rows->count = 0;
    rows->complete = false;
    size_t first_line = 0;
    for (size_t fed = 0; *rows->rest && !rows->complete && !rows->bad;) {
        if (!first_line && string_starts_with(rows->rest, BYTE_ORDER_MARK))
            rows->rest += strlen(BYTE_ORDER_MARK);
        size_t length = strcspn(rows->rest, "\r\n");
        if (!first_line && strspn(rows->rest, " \t") < length)
            first_line = rows->line + 1;
        if (first_line && (fed += length + 1) > CSV_ROWS_MOST_BYTES)
            rows->bad = "its row is past the limit of 1 MiB; look for a quote that is not closed";
        else
            feed_line(rows, length);
    }
    if (first_line && !rows->complete && !rows->bad)
        rows->bad = "a quote is not closed; close it, or write the file again if it is cut short";
    if (rows->bad)
        rows->line = first_line;
    return rows->complete && !rows->bad;
}

const char *csv_rows_cell(const struct csv_rows *rows, size_t position)
{
    return position < rows->count ? rows->cells.data + rows->starts[position] : "";
}

void csv_rows_release(struct csv_rows *rows)
{
    if (rows->parser)
        csv_free(rows->parser);
    free(rows->parser);
    text_release(&rows->cells);
    rows->parser = NULL;
}
