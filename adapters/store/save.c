#include <math.h>
#include <stdlib.h>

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

/* SQLite stores a NaN as NULL. */
static void bind_pruning(struct query *insert, const struct pruning *pruned)
{
    query_bind_real(insert, pruned->count ? (double)pruned->count : NAN);
    query_bind_real(insert, pruned->count ? pruned->mean : NAN);
    query_bind_real(insert, pruned->count ? pruned->stddev : NAN);
}

static bool save_metrics(struct store *store, int64_t id, const struct benchmark *benchmark,
                         struct error *err)
{
    AUTO(query) insert = query_prepare(
        store,
        "INSERT INTO metrics (benchmark, position, name, unit, meter, scope, mode,"
        " higher_is_better, exact, status, reason, uncounted_share, samples, pruned_count,"
        " pruned_mean, pruned_stddev) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        AUTO_FREE char *samples = samples_as_json(metric);
        query_bind_integer(&insert, id);
        query_bind_integer(&insert, metric - benchmark->metrics);
        query_bind_text(&insert, metric->name);
        query_bind_text(&insert, string_or_empty(metric->unit));
        query_bind_text(&insert, string_or_empty(metric->meter));
        query_bind_text(&insert, string_or_empty(metric->scope));
        query_bind_text(&insert, round_mode_names[metric->mode]);
        query_bind_integer(&insert, metric->higher_is_better);
        query_bind_integer(&insert, metric->exact);
        query_bind_text(&insert, metric_status_names[metric->status]);
        query_bind_text(&insert, metric->reason);
        query_bind_real(&insert, metric->uncounted_share);
        query_bind_text(&insert, samples);
        bind_pruning(&insert, &metric->pruned);
        query_step(&insert);
    }
    return query_ok(&insert, err);
}

static bool save_caveats(struct store *store, int64_t id, const struct caveats *caveats,
                         struct error *err)
{
    if (!caveats->count)
        return true;
    AUTO(query) insert = query_prepare(
        store, "INSERT INTO caveats (benchmark, position, kind, message) VALUES (?, ?, ?, ?)");
    FOR_EACH (caveat, caveats->items, caveats->count) {
        query_bind_integer(&insert, id);
        query_bind_integer(&insert, caveat - caveats->items);
        query_bind_text(&insert, caveat->kind);
        query_bind_text(&insert, caveat->message);
        query_step(&insert);
    }
    return query_ok(&insert, err);
}

static bool save_benchmark(struct store *store, const struct run *run, int64_t run_row,
                           const struct benchmark *benchmark, size_t place, struct error *err)
{
    AUTO(query) insert = query_prepare(
        store, "INSERT INTO benchmarks (run, name, command, definition, sink, method, status,"
               " failure, stop, seconds, position, series)"
               " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    query_bind_integer(&insert, run_row);
    query_bind_text(&insert, benchmark->name);
    query_bind_text(&insert, benchmark->command);
    query_bind_text(&insert, string_or_empty(benchmark->definition));
    query_bind_text(&insert, benchmark->sink);
    query_bind_text(&insert, benchmark->method);
    query_bind_text(&insert, benchmark_status_names[benchmark->status]);
    query_bind_text(&insert, benchmark->failure);
    query_bind_text(&insert, benchmark_stop_names[benchmark->stop]);
    query_bind_real(&insert, benchmark->seconds);
    query_bind_integer(&insert, (int64_t)(benchmark->position ? benchmark->position : place));
    query_bind_text(&insert, benchmark->series);
    query_step(&insert);
    int64_t id = database_last_id(store);
    return query_ok(&insert, err) && save_metrics(store, id, benchmark, err) &&
           save_caveats(store, id, &benchmark->caveats, err) &&
           database_index_benchmark(store, run, run_row, benchmark, id, err);
}

/* Where the run is stored, or is to be: *row is then 0. */
static bool find_place(struct store *store, const struct run *run, int64_t *row, int64_t *order,
                       struct error *err)
{
    AUTO(query) place =
        query_prepare(store, "SELECT runs.id, ifnull(ordinal, (SELECT max(ordinal) FROM runs))"
                             " FROM (SELECT 1) LEFT JOIN runs ON uid = ?");
    query_bind_text(&place, run->id);
    if (!query_step(&place))
        return query_ok(&place, err);
    *row = query_integer(&place);
    int64_t stored = query_integer(&place);
    *order = run->order ? run->order : *row ? stored : run_order_after(run, stored);
    return true;
}

static bool forget_run(struct store *store, int64_t row, struct error *err)
{
    AUTO(query) forget = query_prepare(store, "DELETE FROM runs WHERE id = ?");
    query_bind_integer(&forget, row);
    return query_finish(&forget, err);
}

/* A run that is replaced keeps its row, by which a reader in another process may know it. */
static bool save_run(struct store *store, const struct run *run, int64_t *order, struct error *err)
{
    int64_t row = 0;
    if (!find_place(store, run, &row, order, err) || (row && !forget_run(store, row, err)))
        return false;
    AUTO(query) insert = query_prepare(
        store,
        "INSERT INTO runs (id, uid, sitting, suite, commit_hash, parents, subject, dirty,"
        " partial, started, machine, fingerprint, cpu, system, ordinal, shard_index,"
        " shard_count, suite_size, shard_digest, toolchain, dirty_reason)"
        " VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    AUTO_FREE char *parents = string_list_join(&run->parents, " ");
    query_bind_integer(&insert, row);
    query_bind_text(&insert, run->id);
    query_bind_text(&insert, string_or_empty(run->sitting));
    query_bind_text(&insert, run->suite);
    query_bind_text(&insert, run->commit);
    query_bind_text(&insert, parents);
    query_bind_text(&insert, run->subject);
    query_bind_integer(&insert, run->dirty);
    query_bind_integer(&insert, run->partial);
    query_bind_text(&insert, string_or_empty(run->started));
    query_bind_text(&insert, run->machine.name);
    query_bind_text(&insert, string_or_empty(run->machine.fingerprint));
    query_bind_text(&insert, string_or_empty(run->machine.cpu));
    query_bind_text(&insert, string_or_empty(run->machine.system));
    query_bind_integer(&insert, *order);
    query_bind_integer(&insert, (int64_t)run->shard.index);
    query_bind_integer(&insert, (int64_t)run->shard.count);
    query_bind_integer(&insert, (int64_t)run->shard.suite_size);
    query_bind_text(&insert, run->shard.digest);
    query_bind_text(&insert, run->toolchain);
    query_bind_text(&insert, run->dirty_reason);
    query_step(&insert);
    row = database_last_id(store);
    bool ok = query_ok(&insert, err);
    size_t place = 0;
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
        if (ok && !benchmark_is_blank(benchmark))
            ok = save_benchmark(store, run, row, benchmark, ++place, err);
    return ok;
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
    AUTO(query) set = query_prepare(store, "REPLACE INTO settings (name, value) VALUES (?, ?)");
    query_bind_text(&set, name);
    query_bind_text(&set, value);
    return query_finish(&set, err);
}
