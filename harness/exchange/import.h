/* Brings one file of results into a history: another tool's, or benchreg's own. */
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

struct import_tally {
    const char *format;
    size_t runs;
    size_t samples;
    size_t failures;   /* benchmarks */
    size_t redirected; /* stored runs whose directions were corrected */
    struct merge_tally merged;
};

/* Reads a pipe to its end, which must come before the history is locked. Leaves a plain file alone.
 * "-" is standard input. */
bool import_read_pipe(const char *path, struct input *piped, struct error *err);
/* Call it in a long write. `piped` is what import_read_pipe() gave. */
bool import_add_file(const struct import_request *request, const char *path, struct input *piped,
                     struct import_tally *tally, struct error *err);
