/* The order of a table's commits, and of its rows. */
#pragma once

#include "adapters/formats/results/import_table.h"

/* The numbers of the rows, run by run and oldest commit first; the caller frees them. Commits keep
 * the order that each series has them in, so one that the first benchmark lacks still finds its
 * place. *conflict says whether two series disagreed. */
uint32_t *import_table_order_rows(const struct import_table *table, bool *conflict);
