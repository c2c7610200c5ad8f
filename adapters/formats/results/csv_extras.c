#include "adapters/formats/results/csv_extras.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A column with one of these words in its name may differ between repetitions. */
static const char OF_A_SAMPLE[] =
    " run rep repeat repetition replicate iter iteration sample trial round attempt index idx i id"
    " seq order row unnamed pid seed date time timestamp datetime at when started finished note"
    " comment remark reason url min max mean median stddev stdev std sd error range ";

static bool describes_a_sample(const char *name)
{
    AUTO_FREE char *letters = alloc_string(name);
    for (char *at = letters; *at; at++)
        *at = (char)(*at & 0x80 || isalpha(*at) ? tolower((unsigned char)*at) : ' ');
    AUTO(string_list) words = {0};
    string_list_split(&words, letters, strlen(letters), ' ');
    FOR_EACH (word, words.items, words.count) {
        int singular = (int)strlen(*word) - string_ends_with(*word, "s");
        AUTO_FREE char *spaced = alloc_format(" %.*s ", singular, *word);
        if (strstr(OF_A_SAMPLE, spaced))
            return true;
    }
    return !words.count;
}

void csv_extras_init(struct csv_extras *extras, const struct csv_header *header)
{
    AUTO(csv_rows) rows;
    csv_rows_init(&rows, header->text, header->delimiter, 0);
    if (header->positions[COLUMN_RUN] != NO_POSITION || !csv_rows_next(&rows))
        return;
    extras->positions = alloc_zeroed(rows.count, sizeof *extras->positions);
    for (size_t at = 0; at < rows.count; at++) {
        bool read = false;
        FOR_EACH (position, header->positions, COLUMN_COUNT)
            read |= *position == at;
        if (!read && !describes_a_sample(csv_rows_cell(&rows, at))) {
            extras->positions[extras->names.count] = at;
            string_list_add(&extras->names, csv_rows_cell(&rows, at));
        }
    }
}

bool csv_extras_check(struct csv_extras *extras, const struct csv_rows *rows,
                      const struct import_table *table, struct error *err)
{
    if (!extras->names.count)
        return true;
    AUTO_FREE const char **cells = alloc_zeroed(extras->names.count, sizeof *cells);
    for (size_t i = 0; i < extras->names.count; i++)
        cells[i] = csv_rows_cell(rows, extras->positions[i]);
    const struct import_row *row = &table->rows[table->row_count - 1];
    const struct import_kind *kind = &table->kinds[row->kind];
    char key[48];
    snprintf(key, sizeof key, "%zx %zx", (size_t)row->origin, kind->series_number);
    size_t known = extras->results.count;
    size_t result = intern_add(&extras->results, TUPLE(key));
    if (result == known)
        *ARRAY_PUSH(extras->first_values, known) =
            intern_add(&extras->values, cells, extras->names.count);
    const char *first = extras->values.items[extras->first_values[result]].bytes;
    for (size_t i = 0; i < extras->names.count; i++, first += strlen(first) + 1)
        if (!string_equal(first, cells[i]))
            return error_set(err,
                             "%.80s of %.200s has '%.40s' in the column '%.40s' here, and '%.40s' "
                             "earlier; put that in the benchmark's name, or if the rows repeat one "
                             "result, add the word 'sample' to the column's name",
                             kind->entry.metric, kind->entry.benchmark, cells[i],
                             extras->names.items[i], first);
    return true;
}

void csv_extras_release(struct csv_extras *extras)
{
    string_list_release(&extras->names);
    free(extras->positions);
    intern_table_release(&extras->results);
    intern_table_release(&extras->values);
    free(extras->first_values);
}
