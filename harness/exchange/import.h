/* Brings files of results into a history: another tool's, or benchreg's own. */
#pragma once

#include "adapters/formats/input.h"
#include "harness/exchange/import_runs.h"
#include "harness/exchange/merge.h"

struct import_request {
    struct import_options options;
    struct import_place place;
    struct store *store;          /* NULL: store nothing */
    struct runs *kept;            /* if not NULL, it is given the runs too */
    struct string_list *warnings; /* to show once the history is free again */
};

/* All of the files or none, unless the error says otherwise. "-" is standard input. `lines` gets a
 * summary of each. */
bool import_files(const struct import_request *request, const struct string_list *paths,
                  struct string_list *lines, struct error *err);
