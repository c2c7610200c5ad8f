/* The columns that benchreg does not read. One such as `threads` may tell results apart that have
 * the same name, and they must not become one result's samples. */
#pragma once

#include "adapters/formats/results/csv_header.h"
#include "adapters/formats/results/import_table.h"

struct csv_extras {
    struct string_list names;
    size_t *positions;
    struct intern_table results;
    struct intern_table values;
    size_t *first_values; /* one for each result */
};

void csv_extras_init(struct csv_extras *extras, const struct csv_header *header);
/* Call it once the row is the table's last. */
bool csv_extras_check(struct csv_extras *extras, const struct csv_rows *rows,
                      const struct import_table *table, struct error *err);
void csv_extras_release(struct csv_extras *extras);
