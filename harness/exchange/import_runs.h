/* Makes whole runs of another tool's results: their commits as git knows them, and ids that follow
 * from their content, so that a second import is known for what it is. */
#pragma once

#include "adapters/formats/results/import_table.h"
#include "adapters/git/git.h"

#define IMPORTED_ID_PREFIX "import-"

struct import_place {
    const char *repository;          /* NULL: there is none */
    const struct revision *fallback; /* for rows that name no commit; its own may be NULL */
};

/* It may move the run's contents away. */
typedef bool run_taker(void *context, struct run *run, struct error *err);

/* Hands over each run, oldest commit first, and adds to the table's notes what was assumed. */
bool import_runs(struct import_table *table, const struct import_place *place, run_taker *take,
                 void *context, struct error *err);
