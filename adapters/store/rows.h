/* What the store's files ask of each other. Private to the store. */
#pragma once

#include "adapters/store/database.h"
#include "core/run/run.h"

/* Enters a benchmark, stored as `row`, in the index of points. */
bool rows_index_benchmark(struct store *store, const struct run *run, int64_t run_row,
                          const struct benchmark *benchmark, int64_t row, struct error *err);
/* Enters every stored benchmark, for a database from before there was an index. */
bool rows_index_all(struct store *store, struct error *err);
