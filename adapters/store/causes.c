#include "adapters/store/causes.h"

#include <math.h>

#include "adapters/store/database.h"

#define COLUMNS                                                                                    \
    "metric, against, function, caller, event, unit, delta, change, file, line, touched,"          \
    " touched_caller"

bool database_save_causes(struct store *store, int64_t benchmark, const struct causes *causes,
                          struct error *err)
{
    FOR_EACH (cause, causes->items, causes->count)
        if (!database_write(
                store,
                "REPLACE INTO causes (benchmark, position, " COLUMNS ")"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                BIND(INTEGER(benchmark), INTEGER(cause - causes->items), TEXT(cause->metric),
                     TEXT(cause->against), TEXT(cause->function), TEXT(cause->caller),
                     TEXT_OR_EMPTY(cause->event), TEXT_OR_EMPTY(cause->unit), REAL(cause->delta),
                     REAL(cause->change), TEXT(cause->file), INTEGER(cause->line),
                     REAL(cause->touched ? (double)(cause->touched == IN_DIFF_YES) : NAN),
                     TEXT(cause->touched_caller)),
                err))
            return false;
    return true;
}

static void read_cause(struct query *rows, struct cause *cause)
{
    cause->metric = query_copy(rows);
    cause->against = query_copy(rows);
    cause->function = query_copy(rows);
    cause->caller = alloc_string(query_text(rows));
    cause->event = query_copy(rows);
    cause->unit = query_copy(rows);
    cause->delta = query_real(rows);
    cause->change = query_real_or_nan(rows);
    cause->file = alloc_string(query_text(rows));
    cause->line = (unsigned)query_integer(rows);
    double touched = query_real_or_nan(rows);
    cause->touched = isnan(touched) ? IN_DIFF_UNKNOWN : touched > 0 ? IN_DIFF_YES : IN_DIFF_NO;
    cause->touched_caller = alloc_string(query_text(rows));
}

bool database_load_causes(struct store *store, int64_t benchmark, struct causes *causes,
                          struct error *err)
{
    AUTO(query) rows =
        query_prepare(store, "SELECT " COLUMNS " FROM causes WHERE benchmark = ? ORDER BY position",
                      BIND(INTEGER(benchmark)));
    while (query_step(&rows))
        read_cause(&rows, ARRAY_PUSH(causes->items, causes->count));
    return query_ok(&rows, err);
}

static bool save_if_stored(struct store *store, const struct run *run,
                           const struct benchmark *benchmark, struct error *err)
{
    AUTO(query) row = query_prepare(
        store,
        "SELECT id FROM benchmarks WHERE run = (SELECT id FROM runs WHERE uid = ?) AND name = ?",
        BIND(TEXT(run->id), TEXT(benchmark->name)));
    return query_step(&row)
               ? database_save_causes(store, query_integer(&row), &benchmark->causes, err)
               : query_ok(&row, err);
}

bool store_save_causes(struct store *store, const struct run *runs, size_t count, struct error *err)
{
    bool ok = true;
    FOR_EACH (run, runs, count)
        FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
            if (ok && benchmark->causes.count)
                ok = store_end(
                    store, store_begin(store, err) && save_if_stored(store, run, benchmark, err),
                    err);
    return ok;
}

bool store_list_answers(struct store *store, struct stored_answers *answers, struct error *err)
{
    /* CROSS keeps SQLite from starting with the far larger tables. */
    AUTO(query) rows = query_prepare(
        store,
        "SELECT " COLUMNS ", benchmark, suite, machine, name, commit_hash FROM causes"
        " CROSS JOIN benchmarks ON benchmarks.id = benchmark CROSS JOIN runs ON runs.id = run"
        " WHERE commit_hash NOT NULL AND NOT dirty"
        " ORDER BY name, ordinal DESC, uid, causes.position",
        NULL);
    struct stored_answer *answer = NULL;
    for (int64_t previous = 0; query_step(&rows);) {
        struct cause cause = {0};
        read_cause(&rows, &cause);
        int64_t benchmark = query_integer(&rows);
        if (!answer || benchmark != previous ||
            !string_equal(answer->causes.items->metric, cause.metric)) {
            answer = ARRAY_PUSH(answers->items, answers->count);
            answer->suite = query_copy(&rows);
            answer->machine = query_copy(&rows);
            answer->benchmark = query_copy(&rows);
            answer->commit = query_copy(&rows);
        }
        *ARRAY_PUSH(answer->causes.items, answer->causes.count) = cause;
        previous = benchmark;
    }
    return query_ok(&rows, err);
}

void stored_answers_release(struct stored_answers *answers)
{
    FOR_EACH (answer, answers->items, answers->count) {
        FREE_EACH(answer->suite, answer->machine, answer->benchmark, answer->commit);
        causes_release(&answer->causes);
    }
    free(answers->items);
    *answers = (struct stored_answers){0};
}
