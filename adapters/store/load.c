#include <stdlib.h>
#include <string.h>

#include "adapters/store/database.h"
#include "adapters/store/store.h"

bool store_list_runs(struct store *store, struct runs *runs, struct error *err)
{
    AUTO(query) rows = query_prepare(
        store, "SELECT uid, sitting, suite, commit_hash, parents, subject, dirty, partial, started,"
               " machine, fingerprint, cpu, system FROM runs ORDER BY id");
    while (query_step(&rows)) {
        struct run *run = ARRAY_PUSH(runs->items, runs->count);
        run->id = alloc_string(query_text(&rows));
        run->sitting = alloc_string(query_text(&rows));
        run->suite = alloc_string(query_text(&rows));
        run->commit = alloc_string(query_text(&rows));
        const char *parents = query_text(&rows);
        string_list_split(&run->parents, parents, strlen(parents), ' ');
        run->subject = alloc_string(query_text(&rows));
        run->dirty = query_integer(&rows);
        run->partial = query_integer(&rows);
        run->started = alloc_string(query_text(&rows));
        run->machine.name = alloc_string(query_text(&rows));
        run->machine.fingerprint = alloc_string(query_text(&rows));
        run->machine.cpu = alloc_string(query_text(&rows));
        run->machine.system = alloc_string(query_text(&rows));
    }
    return query_ok(&rows, err);
}

/* A word that is not among the names counts as `otherwise`. */
static int read_word(struct query *rows, const char *const *names, size_t count, int otherwise)
{
    int index = name_index(names, count, query_text(rows));
    return index < 0 ? otherwise : index;
}

static void read_samples(const char *json, struct metric *metric)
{
    while (*json) {
        char *end;
        double sample = strtod(json + 1, &end); /* past the bracket or the comma */
        if (end == json + 1)
            return;
        *ARRAY_PUSH(metric->samples, metric->sample_count) = sample;
        json = end + strspn(end, " ");
    }
}

static void read_metric(struct query *rows, struct metric *metric)
{
    metric->name = alloc_string(query_text(rows));
    metric->unit = alloc_string(query_text(rows));
    metric->meter = alloc_string(query_text(rows));
    metric->scope = alloc_string(query_text(rows));
    metric->mode = (enum round_mode)read_word(rows, round_mode_names, ROUND_MODE_COUNT, ROUND_SOLO);
    metric->higher_is_better = query_integer(rows);
    metric->exact = query_integer(rows);
    metric->status = (enum metric_status)read_word(rows, metric_status_names, METRIC_STATUS_COUNT,
                                                   METRIC_MISSING);
    metric->reason = alloc_string(query_text(rows));
    metric->uncounted_share = query_real(rows);
    read_samples(query_text(rows), metric);
}

static bool load_details(struct store *store, int64_t id, struct benchmark *benchmark,
                         struct error *err)
{
    AUTO(query) metrics = query_prepare(
        store, "SELECT name, unit, meter, scope, mode, higher_is_better, exact, status, reason,"
               " uncounted_share, samples FROM metrics WHERE benchmark = ? ORDER BY position");
    query_bind_integer(&metrics, id);
    while (query_step(&metrics))
        read_metric(&metrics, ARRAY_PUSH(benchmark->metrics, benchmark->metric_count));
    if (!query_ok(&metrics, err))
        return false;

    AUTO(query) caveats = query_prepare(
        store, "SELECT kind, message FROM caveats WHERE benchmark = ? ORDER BY position");
    query_bind_integer(&caveats, id);
    while (query_step(&caveats)) {
        const char *kind = query_text(&caveats);
        caveats_add(&benchmark->caveats, kind, "%s", query_text(&caveats));
    }
    return query_ok(&caveats, err);
}

#define OF_THE_RUN " FROM benchmarks WHERE run = (SELECT id FROM runs WHERE uid = ?)"
#define SELECT_BENCHMARKS                                                                          \
    "SELECT id, name, command, definition, sink, method, status, failure, stop, "                  \
    "seconds" OF_THE_RUN

bool store_load_benchmarks(struct store *store, struct run *run, const char *name,
                           struct error *err)
{
    AUTO(query) rows = query_prepare(store, name ? SELECT_BENCHMARKS " AND name = ?"
                                                 : SELECT_BENCHMARKS " ORDER BY id");
    query_bind_text(&rows, run->id);
    if (name)
        query_bind_text(&rows, name);
    while (query_step(&rows)) {
        struct benchmark *benchmark = ARRAY_PUSH(run->benchmarks, run->benchmark_count);
        int64_t id = query_integer(&rows);
        benchmark->name = alloc_string(query_text(&rows));
        benchmark->command = alloc_string(query_text(&rows));
        benchmark->definition = alloc_string(query_text(&rows));
        benchmark->sink = alloc_string(query_text(&rows));
        benchmark->method = alloc_string(query_text(&rows));
        benchmark->status = (enum benchmark_status)read_word(
            &rows, benchmark_status_names, BENCHMARK_STATUS_COUNT, BENCHMARK_FAILED);
        benchmark->failure = alloc_string(query_text(&rows));
        benchmark->stop =
            (enum benchmark_stop)read_word(&rows, benchmark_stop_names, STOP_COUNT, STOP_EARLY);
        benchmark->seconds = query_real(&rows);
        if (!load_details(store, id, benchmark, err))
            return false;
    }
    return query_ok(&rows, err);
}

bool store_list_benchmarks(struct store *store, const struct run *run, struct string_list *names,
                           struct error *err)
{
    AUTO(query) rows = query_prepare(store, "SELECT name" OF_THE_RUN " ORDER BY id");
    query_bind_text(&rows, run->id);
    while (query_step(&rows))
        string_list_add(names, query_text(&rows));
    return query_ok(&rows, err);
}

bool store_get_setting(struct store *store, const char *name, char **value, struct error *err)
{
    AUTO(query) row = query_prepare(store, "SELECT value FROM settings WHERE name = ?");
    query_bind_text(&row, name);
    *value = query_step(&row) ? alloc_string(query_text(&row)) : NULL;
    return query_ok(&row, err);
}
