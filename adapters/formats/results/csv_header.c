#include "adapters/formats/results/csv_header.h"

#include <string.h>

#include "adapters/formats/lines.h"

enum { MOST_LINES_ABOVE = 100 };

const char *const csv_column_names[] = {
    "benchmark", "metric", "value",       "commit",  "unit",       "machine", "suite",  "better",
    "dirty",     "exact",  "run",         "meter",   "definition", "status",  "reason", "caveats",
    "scope",     "mode",   "fingerprint", "sitting", "started",    "order",   "role",   "side",
};

static void name_columns(const struct csv_rows *rows, struct csv_header *header)
{
    FOR_EACH (position, header->positions, COLUMN_COUNT)
        *position = NO_POSITION;
    for (size_t at = 0; at < rows->count; at++) {
        const char *name = csv_rows_cell(rows, at);
        header->width = *name ? at + 1 : header->width;
        for (size_t column = 0; column < COLUMN_COUNT; column++) {
            if (strcasecmp(name, csv_column_names[column]) != 0)
                continue;
            if (column < COLUMN_RUN && header->positions[column] != NO_POSITION)
                header->repeated = csv_column_names[column];
            header->positions[column] = at;
        }
    }
    /* In anyone else's table, `run` is a counter and `mode` is something of their own. */
    bool ours = true;
    for (size_t column = COLUMN_RUN; column <= COLUMN_DEFINITION; column++)
        ours &= header->positions[column] != NO_POSITION;
    for (size_t column = COLUMN_RUN; !ours && column < COLUMN_COUNT; column++)
        if (column != COLUMN_STATUS)
            header->positions[column] = NO_POSITION;
}

static size_t count_required(const struct csv_header *header)
{
    size_t count = 0;
    for (size_t column = 0; column <= COLUMN_COMMIT; column++)
        count += header->positions[column] != NO_POSITION;
    return count;
}

bool csv_header_find(const struct text *content, struct csv_header *header)
{
    AUTO(lines) lines = lines_of(content);
    size_t best = 1;
    for (const char *line, *start = lines.rest;
         best <= COLUMN_COMMIT && lines.number <= MOST_LINES_ABOVE && (line = lines_next(&lines));
         start = lines.rest) {
        /* NumPy writes the header as a comment. */
        line += strspn(line, "#");
        for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
            AUTO(csv_rows) rows;
            csv_rows_init(&rows, line, *delimiter, 0);
            if (!csv_rows_next(&rows))
                continue;
            struct csv_header candidate = {*delimiter, lines.number, start, .body = lines.rest};
            name_columns(&rows, &candidate);
            if (count_required(&candidate) > best) {
                best = count_required(&candidate);
                *header = candidate;
            }
        }
    }
    return best > 1;
}

bool csv_header_check(const struct csv_header *header, bool needs_commit, struct error *err)
{
    if (header->repeated)
        return error_set(err, "the header on line %zu has the column '%s' twice; rename one",
                         header->line, header->repeated);
    for (size_t column = 0; column < (size_t)COLUMN_COMMIT + needs_commit; column++)
        if (header->positions[column] == NO_POSITION)
            return error_set(err,
                             "the header on line %zu has no column '%s'; it needs commit, "
                             "benchmark, metric and value, with one sample a row%s",
                             header->line, csv_column_names[column],
                             column == COLUMN_COMMIT ? ", or name the commit with --commit" : "");
    return true;
}
