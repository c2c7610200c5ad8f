#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/store/causes.h"
#include "adapters/store/database.h"
#include "adapters/store/store.h"
#include "core/base/decimal.h"
#include "core/base/quotation.h"

#define SELECT_RUNS                                                                                \
    "SELECT id, uid, sitting, role, side,"                                                         \
    " suite, commit_hash, parents, subject, dirty, partial, started,"                              \
    " machine, fingerprint, cpu, system, toolchain, dirty_reason, ordinal, shard_index,"           \
    " shard_count, suite_size, shard_digest FROM runs"

static void read_run(struct query *rows, struct run *run)
{
    run->row = query_integer(rows);
    run->id = query_copy(rows);
    run->sitting = query_copy(rows);
    run->role = (enum run_role)query_word(rows, run_role_names, ROLE_COUNT, ROLE_SINGLE);
    run->side = alloc_string(query_text(rows));
    run->suite = query_copy(rows);
    run->commit = alloc_string(query_text(rows));
    const char *parents = string_or_empty(query_text(rows));
    string_list_split(&run->parents, parents, strlen(parents), ' ');
    run->subject = alloc_string(query_text(rows));
    run->dirty = query_integer(rows);
    run->partial = query_integer(rows);
    run->started = query_copy(rows);
    run->machine.name = query_copy(rows);
    run->machine.fingerprint = query_copy(rows);
    run->machine.cpu = query_copy(rows);
    run->machine.system = query_copy(rows);
    run->toolchain = alloc_string(query_text(rows));
    run->dirty_reason = alloc_string(query_text(rows));
    int64_t order = query_integer(rows);
    run->order = order < 1 ? 1 : order < RUN_ORDER_LIMIT ? order : RUN_ORDER_LIMIT;
    struct shard shard = {0};
    shard.index = (size_t)query_integer(rows);
    shard.count = (size_t)query_integer(rows);
    shard.suite_size = (size_t)query_integer(rows);
    if (shard.index && shard.index <= shard.count && shard.count <= MOST_SHARDS) {
        snprintf(shard.digest, sizeof shard.digest, "%s", string_or_empty(query_text(rows)));
        run->shard = shard;
    }
}

bool store_list_runs(struct store *store, struct runs *runs, struct error *err)
{
    AUTO(query) rows = query_prepare(store, SELECT_RUNS " ORDER BY ordinal, uid", NULL);
    while (query_step(&rows))
        read_run(&rows, ARRAY_PUSH(runs->items, runs->count));
    return query_ok(&rows, err);
}

bool store_load_run(struct store *store, const char *id, struct run *run, struct error *err)
{
    AUTO(query) row = query_prepare(store, SELECT_RUNS " WHERE uid = ?", BIND(TEXT(id)));
    if (!query_step(&row))
        return query_ok(&row, err);
    read_run(&row, run);
    return store_load_benchmarks(store, run, NULL, err);
}

static void read_samples(const char *json, struct metric *metric)
{
    size_t most = 1;
    for (const char *at = json; *at; at++)
        most += *at == ',';
    metric->samples = alloc_resize(NULL, most, sizeof *metric->samples);
    while (*json && metric->sample_count < most) {
        const char *end;
        double sample = decimal_read(json + 1, &end); /* past the bracket or the comma */
        if (end == json + 1)
            return;
        if (isfinite(sample))
            metric->samples[metric->sample_count++] = sample;
        for (json = end; *json == ' ';)
            json++;
    }
}

static void read_metric(struct query *rows, struct metric *metric)
{
    metric->name = query_copy(rows);
    metric->unit = query_copy(rows);
    metric->meter = query_copy(rows);
    metric->scope = query_copy(rows);
    metric->mode =
        (enum round_mode)query_word(rows, round_mode_names, ROUND_MODE_COUNT, ROUND_SOLO);
    metric->higher_is_better = query_integer(rows);
    metric->exact = query_integer(rows);
    metric->status = (enum metric_status)query_word(rows, metric_status_names, METRIC_STATUS_COUNT,
                                                    METRIC_MISSING);
    metric->reason = quotation_removed_from_stored(query_text(rows));
    metric->uncounted_share = query_real(rows);
    read_samples(string_or_empty(query_text(rows)), metric);
    if (metric->status == METRIC_OK && !metric->sample_count) {
        metric->status = METRIC_MISSING;
        alloc_replace(&metric->reason, alloc_string("no stored sample is a finite number"));
    }
    metric->pruned.count = (size_t)query_integer(rows);
    metric->pruned.mean = query_real(rows);
    metric->pruned.stddev = query_real(rows);
}

static bool load_details(struct store *store, int64_t id, struct benchmark *benchmark,
                         struct error *err)
{
    AUTO(query) metrics = query_prepare(
        store,
        "SELECT name, unit, meter, scope, mode, higher_is_better, exact, status, reason,"
        " uncounted_share, samples, pruned_count, pruned_mean, pruned_stddev, block_rounds"
        " FROM metrics WHERE benchmark = ? ORDER BY position",
        BIND(INTEGER(id)));
    while (query_step(&metrics)) {
        struct metric *metric = ARRAY_PUSH(benchmark->metrics, benchmark->metric_count);
        read_metric(&metrics, metric);
        benchmark->block_rounds[metric->mode] = (size_t)query_integer(&metrics);
    }
    if (!query_ok(&metrics, err))
        return false;

    AUTO(query) caveats = query_prepare(
        store, "SELECT kind, message FROM caveats WHERE benchmark = ? ORDER BY position",
        BIND(INTEGER(id)));
    while (query_step(&caveats)) {
        const char *kind = string_or_empty(query_text(&caveats));
        AUTO_FREE char *message = quotation_removed_from_stored(query_text(&caveats));
        caveats_add(&benchmark->caveats, kind, "%s", string_or_empty(message));
    }
    return query_ok(&caveats, err) && database_load_causes(store, id, &benchmark->causes, err);
}

#define OF_THE_RUN " FROM benchmarks WHERE run = (SELECT id FROM runs WHERE uid = ?)"
#define IN_ORDER " ORDER BY position, name"
#define SELECT_BENCHMARKS                                                                          \
    "SELECT id, name, command, definition, sink, method, status, failure, stop, seconds,"          \
    " position, series, layouts, layout_spread, layout_luck, change_as_built, same, same_reason, " \
    "code_moved" OF_THE_RUN

static bool read_benchmark(struct query *rows, struct benchmark *benchmark, struct error *err)
{
    int64_t id = query_integer(rows);
    benchmark->name = query_copy(rows);
    benchmark->command = alloc_string(query_text(rows));
    benchmark->definition = query_copy(rows);
    benchmark->sink = alloc_string(query_text(rows));
    benchmark->method = quotation_removed_from_stored(query_text(rows));
    benchmark->status = (enum benchmark_status)query_word(rows, benchmark_status_names,
                                                          BENCHMARK_STATUS_COUNT, BENCHMARK_FAILED);
    benchmark->failure = quotation_removed_from_stored(query_text(rows));
    benchmark->stop =
        (enum benchmark_stop)query_word(rows, benchmark_stop_names, STOP_COUNT, STOP_EARLY);
    benchmark->seconds = query_real(rows);
    benchmark->position = (size_t)query_integer(rows);
    benchmark->series = alloc_string(query_text(rows));
    benchmark->layouts.count = (size_t)query_integer(rows);
    double spread = query_real_or_nan(rows);
    benchmark->layouts.probed = !isnan(spread);
    benchmark->layouts.spread = isnan(spread) ? 0 : spread;
    benchmark->layouts.luck = query_real(rows);
    benchmark->layouts.as_built = query_real(rows);
    int finding = name_index(sameness_names, SAMENESS_COUNT, string_or_empty(query_text(rows)));
    benchmark->sameness.finding = finding < 0 ? SAMENESS_UNCHECKED : (enum sameness_finding)finding;
    benchmark->sameness.reason = alloc_string(query_text(rows));
    benchmark->sameness.code_moved = query_integer(rows);
    return load_details(rows->store, id, benchmark, err);
}

bool store_load_benchmarks(struct store *store, struct run *run, const char *name,
                           struct error *err)
{
    AUTO(query) rows = name ? query_prepare(store, SELECT_BENCHMARKS " AND name = ?",
                                            BIND(TEXT(run->id), TEXT(name)))
                            : query_prepare(store, SELECT_BENCHMARKS IN_ORDER, BIND(TEXT(run->id)));
    while (query_step(&rows))
        if (!read_benchmark(&rows, ARRAY_PUSH(run->benchmarks, run->benchmark_count), err))
            return false;
    return query_ok(&rows, err);
}

bool store_list_benchmarks(struct store *store, const struct run *run, struct string_list *names,
                           struct error *err)
{
    return database_list(store, "SELECT name" OF_THE_RUN IN_ORDER, BIND(TEXT(run->id)), names, err);
}

bool store_get_setting(struct store *store, const char *name, char **value, struct error *err)
{
    AUTO(query) row =
        query_prepare(store, "SELECT value FROM settings WHERE name = ?", BIND(TEXT(name)));
    *value = query_step(&row) ? alloc_string(query_text(&row)) : NULL;
    return query_ok(&row, err);
}
