#include "adapters/store/watch_state.h"

#include "adapters/store/database.h"
#include "core/base/quotation.h"

#define WATCHER_COLUMNS                                                                            \
    "id, suite, machine, source, tip, backlog, broken, succeeded, measured, error, "               \
    "erred, failing"

bool watch_state_save_watcher(struct store *store, const struct watcher *watcher, struct error *err)
{
    AUTO_FREE char *error = quotation_removed(watcher->error);
    return database_write(store,
                          "REPLACE INTO watchers (" WATCHER_COLUMNS ")"
                          " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                          BIND(TEXT(watcher->id), TEXT(watcher->suite), TEXT(watcher->machine),
                               TEXT(watcher->source), TEXT(watcher->tip), INTEGER(watcher->backlog),
                               INTEGER(watcher->broken), TEXT(watcher->succeeded),
                               TEXT(watcher->measured), TEXT(error), TEXT(watcher->erred),
                               INTEGER(watcher->failing)),
                          err);
}

bool watch_state_list_watchers(struct store *store, struct watchers *watchers, struct error *err)
{
    AUTO(query) rows = query_prepare(store,
                                     "SELECT " WATCHER_COLUMNS " FROM watchers"
                                     " ORDER BY suite, machine, source, id",
                                     NULL);
    while (query_step(&rows)) {
        struct watcher *watcher = ARRAY_PUSH(watchers->items, watchers->count);
        watcher->id = alloc_string(query_text(&rows));
        watcher->suite = alloc_string(query_text(&rows));
        watcher->machine = alloc_string(query_text(&rows));
        watcher->source = alloc_string(query_text(&rows));
        watcher->tip = alloc_string(query_text(&rows));
        watcher->backlog = (size_t)query_integer(&rows);
        watcher->broken = (size_t)query_integer(&rows);
        watcher->succeeded = alloc_string(query_text(&rows));
        watcher->measured = alloc_string(query_text(&rows));
        watcher->error = quotation_removed_from_stored(query_text(&rows));
        watcher->erred = alloc_string(query_text(&rows));
        watcher->failing = query_integer(&rows);
    }
    return query_ok(&rows, err);
}

bool watch_state_get_check(struct store *store, const char *scope, const char *commit,
                           char **against, struct error *err)
{
    AUTO(query) row =
        query_prepare(store, "SELECT against FROM watch_checks WHERE scope = ? AND commit_hash = ?",
                      BIND(TEXT(scope), TEXT(commit)));
    *against = query_step(&row) ? alloc_string(query_text(&row)) : NULL;
    return query_ok(&row, err);
}

bool watch_state_set_check(struct store *store, const char *scope, const char *commit,
                           const char *against, struct error *err)
{
    return database_write(
        store, "REPLACE INTO watch_checks (scope, commit_hash, against) VALUES (?, ?, ?)",
        BIND(TEXT(scope), TEXT(commit), TEXT(against)), err);
}

bool watch_state_add_finding(struct store *store, const char *suite, const char *machine,
                             const struct watch_finding *step, struct error *err)
{
    return database_write(
        store,
        "INSERT INTO watch_findings (suite, machine, benchmark, metric, verdict, after_hash,"
        " commit_hash, subject, outcome, change, accepted)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        BIND(TEXT(suite), TEXT(machine), TEXT(step->benchmark), TEXT(step->metric),
             TEXT(verdict_names[step->verdict]), TEXT(step->after), TEXT(step->commit),
             TEXT_OR_EMPTY(step->subject), TEXT(bisect_end_names[step->outcome]),
             REAL(step->change), TEXT(step->accepted)),
        err);
}

bool watch_state_list_findings(struct store *store, const char *suite, const char *machine,
                               struct watch_findings *steps, struct error *err)
{
    AUTO(query) rows = query_prepare(
        store,
        "SELECT benchmark, metric, verdict, after_hash, commit_hash, subject, outcome,"
        " change, accepted FROM watch_findings"
        " WHERE suite = ? AND machine = ? ORDER BY id DESC",
        BIND(TEXT(suite), TEXT(machine)));
    while (query_step(&rows)) {
        struct watch_finding *step = ARRAY_PUSH(steps->items, steps->count);
        step->benchmark = alloc_string(query_text(&rows));
        step->metric = alloc_string(query_text(&rows));
        step->verdict =
            (enum verdict)query_word(&rows, verdict_names, VERDICT_COUNT, VERDICT_INCONCLUSIVE);
        step->after = alloc_string(query_text(&rows));
        step->commit = alloc_string(query_text(&rows));
        step->subject = alloc_string(query_text(&rows));
        step->outcome = (enum bisect_end)query_word(&rows, bisect_end_names, BISECT_END_COUNT,
                                                    BISECT_UNDECIDED);
        step->change = query_real_or_nan(&rows);
        step->accepted = alloc_string(query_text(&rows));
    }
    return query_ok(&rows, err);
}

bool watch_state_list_unpublished(struct store *store, const char *destination, const char *suite,
                                  const char *machine, size_t most, struct string_list *run_ids,
                                  struct error *err)
{
    return database_list(
        store,
        "SELECT uid FROM runs WHERE suite = ? AND machine = ? AND NOT dirty AND NOT partial"
        " AND commit_hash IS NOT NULL AND NOT EXISTS (SELECT 1 FROM watch_published"
        " WHERE destination = ? AND run = uid) ORDER BY ordinal, uid LIMIT ?",
        BIND(TEXT(suite), TEXT(machine), TEXT(destination), INTEGER(most)), run_ids, err);
}

bool watch_state_mark_published(struct store *store, const char *destination,
                                const struct string_list *run_ids, struct error *err)
{
    bool ok = store_begin(store, err);
    FOR_EACH (id, run_ids->items, run_ids->count)
        ok = ok &&
             database_write(store, "REPLACE INTO watch_published (destination, run) VALUES (?, ?)",
                            BIND(TEXT(destination), TEXT(*id)), err);
    return store_end(store, ok, err);
}
