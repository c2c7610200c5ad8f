#include <math.h>
#include <stdlib.h>

#include "adapters/store/causes.h"
#include "adapters/store/database.h"
#include "adapters/store/store.h"
#include "core/base/decimal.h"

static char *samples_as_json(const struct metric *metric)
{
    struct text json = {0};
    text_append_char(&json, '[');
    for (size_t i = 0; i < metric->sample_count; i++) {
        if (i)
            text_append_char(&json, ',');
        decimal_append_exact(&json, metric->samples[i]);
    }
    text_append_char(&json, ']');
    return text_take(&json);
}

static bool save_metric(struct store *store, int64_t benchmark, size_t position,
                        const struct metric *metric, size_t block_rounds, struct error *err)
{
    AUTO_FREE char *samples = samples_as_json(metric);
    const struct pruning *pruned = &metric->pruned;
    return database_write(
        store,
        "INSERT INTO metrics (benchmark, position, name, unit, meter, scope, mode,"
        " higher_is_better, exact, status, reason, uncounted_share, samples, pruned_count,"
        " pruned_mean, pruned_stddev, block_rounds)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
        "?, ?, ?, ?)",
        BIND(INTEGER(benchmark), INTEGER(position), TEXT(metric->name), TEXT_OR_EMPTY(metric->unit),
             TEXT_OR_EMPTY(metric->meter), TEXT_OR_EMPTY(metric->scope),
             TEXT(round_mode_names[metric->mode]), INTEGER(metric->higher_is_better),
             INTEGER(metric->exact), TEXT(metric_status_names[metric->status]),
             TEXT(metric->reason), REAL(metric->uncounted_share), TEXT(samples),
             REAL(pruned->count ? (double)pruned->count : NAN),
             REAL(pruned->count ? pruned->mean : NAN), REAL(pruned->count ? pruned->stddev : NAN),
             INTEGER(block_rounds)),
        err);
}

static bool save_benchmark(struct store *store, const struct run *run, int64_t run_row,
                           const struct benchmark *benchmark, size_t place, struct error *err)
{
    const struct layout_summary *layouts = &benchmark->layouts;
    const struct sameness *sameness = &benchmark->sameness;
    bool ok = database_write(
        store,
        "INSERT INTO benchmarks (run, name, command, definition, sink, method, status,"
        " failure, stop, seconds, position, series, layouts, layout_spread, layout_luck,"
        " change_as_built,"
        " same, same_reason, code_moved)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        BIND(INTEGER(run_row), TEXT(benchmark->name), TEXT(benchmark->command),
             TEXT_OR_EMPTY(benchmark->definition), TEXT(benchmark->sink), TEXT(benchmark->method),
             TEXT(benchmark_status_names[benchmark->status]), TEXT(benchmark->failure),
             TEXT(benchmark_stop_names[benchmark->stop]), REAL(benchmark->seconds),
             INTEGER(benchmark->position ? benchmark->position : place), TEXT(benchmark->series),
             INTEGER(layouts->count), REAL(layouts->probed ? layouts->spread : NAN),
             REAL(layouts->probed ? layouts->luck : NAN),
             REAL(layouts->probed ? layouts->as_built : NAN),
             TEXT(sameness->finding ? sameness_names[sameness->finding] : NULL),
             TEXT(sameness->reason), INTEGER(sameness->code_moved)),
        err);
    int64_t id = database_last_id(store);
    for (size_t i = 0; ok && i < benchmark->metric_count; i++)
        ok = save_metric(store, id, i, &benchmark->metrics[i],
                         benchmark->block_rounds[benchmark->metrics[i].mode], err);
    const struct caveat *caveats = benchmark->caveats.items;
    for (size_t i = 0; ok && i < benchmark->caveats.count; i++)
        ok = database_write(
            store, "INSERT INTO caveats (benchmark, position, kind, message) VALUES (?, ?, ?, ?)",
            BIND(INTEGER(id), INTEGER(i), TEXT(caveats[i].kind), TEXT(caveats[i].message)), err);
    return ok && database_save_causes(store, id, &benchmark->causes, err) &&
           database_index_benchmark(store, run, run_row, benchmark, id, err);
}

/* Where the run is stored, or is to be: *row is then 0. */
static bool find_place(struct store *store, const struct run *run, int64_t *row, int64_t *order,
                       struct error *err)
{
    AUTO(query) place =
        query_prepare(store,
                      "SELECT runs.id, ifnull(ordinal, (SELECT max(ordinal) FROM runs))"
                      " FROM (SELECT 1) LEFT JOIN runs ON uid = ?",
                      BIND(TEXT(run->id)));
    if (!query_step(&place))
        return query_ok(&place, err);
    *row = query_integer(&place);
    int64_t stored = query_integer(&place);
    *order = run->order ? run->order : *row ? stored : run_order_after(run, stored);
    return true;
}

/* Files from before roles were recorded list a comparison's runs as single ones, in any order and
 * perhaps not all in one file. Of runs that share a sitting, the base is the earliest. */
static bool complete_roles(struct store *store, const struct run *run, struct error *err)
{
    return !run->sitting || !*run->sitting ||
           database_write(
               store,
               "UPDATE runs SET role = CASE WHEN EXISTS ("
               "  SELECT 1 FROM runs AS other WHERE other.sitting = ?1"
               "  AND (other.ordinal, other.uid) < (runs.ordinal, runs.uid))"
               " THEN 'head' ELSE 'base' END WHERE sitting = ?1 AND role = 'single' AND EXISTS ("
               "  SELECT 1 FROM runs AS other WHERE other.sitting = ?1 AND other.id != runs.id)",
               BIND(TEXT(run->sitting)), err);
}

/* A run that is replaced keeps its row, by which a reader in another process may know it. */
static bool save_run(struct store *store, const struct run *run, int64_t *order, struct error *err)
{
    int64_t row = 0;
    if (!find_place(store, run, &row, order, err) ||
        (row && !database_write(store, "DELETE FROM runs WHERE id = ?", BIND(INTEGER(row)), err)))
        return false;
    AUTO_FREE char *parents = string_list_join(&run->parents, " ");
    bool ok = database_write(
        store,
        "INSERT INTO runs (id, uid, sitting, suite, commit_hash, parents, subject, dirty,"
        " partial, started, machine, fingerprint, cpu, system, ordinal, shard_index,"
        " shard_count, suite_size, shard_digest, role, side, toolchain, dirty_reason)"
        " VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        BIND(INTEGER(row), TEXT(run->id), TEXT_OR_EMPTY(run->sitting), TEXT(run->suite),
             TEXT(run->commit), TEXT(parents), TEXT(run->subject), INTEGER(run->dirty),
             INTEGER(run->partial), TEXT_OR_EMPTY(run->started), TEXT(run->machine.name),
             TEXT_OR_EMPTY(run->machine.fingerprint), TEXT_OR_EMPTY(run->machine.cpu),
             TEXT_OR_EMPTY(run->machine.system), INTEGER(*order), INTEGER(run->shard.index),
             INTEGER(run->shard.count), INTEGER(run->shard.suite_size), TEXT(run->shard.digest),
             TEXT(run_role_names[run->role]), TEXT(run->side), TEXT(run->toolchain),
             TEXT(run->dirty_reason)),
        err);
    row = database_last_id(store);
    size_t place = 0;
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
        if (ok && !benchmark_is_blank(benchmark))
            ok = save_benchmark(store, run, row, benchmark, ++place, err);
    return ok && complete_roles(store, run, err);
}

bool store_put(struct store *store, const struct run *run, struct error *err)
{
    int64_t order = 0;
    return save_run(store, run, &order, err);
}

bool store_save(struct store *store, struct run *runs, size_t count, struct error *err)
{
    bool ok = store_begin(store, err);
    FOR_EACH (run, runs, count)
        ok = ok && save_run(store, run, &run->order, err);
    return store_end(store, ok, err);
}

bool store_set_setting(struct store *store, const char *name, const char *value, struct error *err)
{
    return database_write(store, "REPLACE INTO settings (name, value) VALUES (?, ?)",
                          BIND(TEXT(name), TEXT(value)), err);
}
