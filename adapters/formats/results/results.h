/* Reads the text of any other tool's results that benchreg knows. */
#pragma once

#include "adapters/formats/results/import_table.h"

/* Fills a table that is empty but for its options. A file with no result in it is an error. The
 * error does not name the file. */
bool results_read_text(const struct text *content, struct import_table *table, struct error *err);
/* The same for bytes that have not come through a struct input. */
bool results_read(const struct text *content, struct import_table *table, struct error *err);
