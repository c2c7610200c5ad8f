/* The history: every run, with every raw sample, in one SQLite file. */
#pragma once

#include "core/base/error.h"
#include "core/history/acceptance.h"
#include "core/run/run.h"

struct store;

enum store_access {
    STORE_READ,  /* the file must exist */
    STORE_WRITE, /* makes it if need be, and proves that it can be written */
    STORE_PEEK,  /* the file must exist, and is never written to, whatever its format */
};

/* Whether it is a plain file that starts as any SQLite database does. */
bool store_recognise(const char *path);
/* Brings an older format up to date. Refuses a foreign file, or one of a format that is newer or
 * was never released, and leaves it untouched. */
struct store *store_open(const char *path, enum store_access access, struct error *err);
/* An empty one in a temporary file, which is gone when it is closed. */
struct store *store_open_scratch(struct error *err);
/* Waits until no writer keeps readers out of a file that is about to be opened. */
void store_await(const char *path);
void store_close(struct store *store);
const char *store_path(const struct store *store);

/* Makes all that is written between them one transaction. They nest. Call store_end() whatever
 * store_begin() gave: it commits if `ok`, else rolls back, and is true if the work is stored. */
bool store_begin(struct store *store, struct error *err);
/* The same for reads alone, which it makes consistent and quicker. Writers wait, so be brief. */
bool store_begin_reading(struct store *store, struct error *err);
bool store_end(struct store *store, bool ok, struct error *err);
bool store_in_transaction(const struct store *store);

/* Writes a consistent copy, also while others write, and puts it at `path` in one step. */
bool store_snapshot(struct store *store, const char *path, struct error *err);
/* Gives unused space back to the disk. Meanwhile it needs room for two more copies. */
bool store_compact(struct store *store, struct error *err);
/* Older releases stored what a failed command printed. Loading leaves that out; this is for a file
 * that is passed on as it is. */
bool store_erase_old_output(struct store *store, struct error *err);

/* All or nothing. A run that is stored already is replaced, so saving as one goes is safe.
 * Benchmarks that have neither failed nor been measured yet are left out. Gives each an order. */
bool store_save(struct store *store, struct run *runs, size_t count, struct error *err);

/* The same for one run, inside the caller's transaction. */
bool store_put(struct store *store, const struct run *run, struct error *err);

/* Loads the whole run with this id. If there is none, `run` stays zeroed. */
bool store_load_run(struct store *store, const char *id, struct run *run, struct error *err);
/* Adds the runs, by their `order`, without their benchmarks. */
bool store_list_runs(struct store *store, struct runs *runs, struct error *err);
/* Adds the run's benchmarks to it: all of them, or the one called `name`. No sample may be
 * recorded in a metric that was loaded. */
bool store_load_benchmarks(struct store *store, struct run *run, const char *name,
                           struct error *err);
/* Adds the names of the run's benchmarks. */
bool store_list_benchmarks(struct store *store, const struct run *run, struct string_list *names,
                           struct error *err);

/* Stores it in place of any with its identity; with no reason, that withdraws the other. Its
 * revision is not looked at. A NULL suite, metric or machine is any. */
bool store_accept(struct store *store, const struct acceptance *acceptance, struct error *err);
/* Stores it unless one with its identity is newer, or the same. */
bool store_merge_acceptance(struct store *store, const struct acceptance *acceptance, bool *gained,
                            struct error *err);
/* Adds them all, withdrawn ones too, in an order that depends only on their content. */
bool store_list_acceptances(struct store *store, struct acceptances *acceptances,
                            struct error *err);

/* *value is the caller's to free, and NULL if there is none. */
bool store_get_setting(struct store *store, const char *name, char **value, struct error *err);
bool store_set_setting(struct store *store, const char *name, const char *value, struct error *err);
