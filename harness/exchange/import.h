/* Brings one file of results into a history: another tool's, or benchreg's own. */
#pragma once

#include "core/base/observer.h"
#include "harness/exchange/import_runs.h"
#include "harness/exchange/merge.h"

struct importing {
    struct sheet_options options;
    struct import_place place;
    struct store *store; /* NULL: store nothing */
    struct runs *kept;   /* if not NULL, it is given the runs too */
    struct observer *observer;
};

struct import_tally {
    const char *format;
    size_t runs;
    size_t samples;
    size_t failures;   /* benchmarks */
    size_t redirected; /* stored runs whose directions were corrected */
    struct merge_tally merged;
};

/* "-" is standard input. Call it between store_begin() and store_end(). */
bool importing_add_file(const struct importing *importing, const char *path,
                        struct import_tally *tally, struct error *err);
