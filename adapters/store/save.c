#include <stdio.h>
#include <stdlib.h>

#include "adapters/store/database.h"
#include "adapters/store/store.h"
#include "core/text.h"

static char *samples_as_json(const struct metric *metric)
{
    struct text json = {0};
    text_append_char(&json, '[');
    for (size_t i = 0; i < metric->sample_count; i++) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.15g", metric->samples[i]);
        if (strtod(digits, NULL) != metric->samples[i])
            snprintf(digits, sizeof digits, "%.17g", metric->samples[i]);
        text_append(&json, i ? "," : "");
        text_append(&json, digits);
    }
    text_append_char(&json, ']');
    return text_take(&json);
}

static bool save_metrics(struct store *store, int64_t id, const struct benchmark *benchmark,
                         struct error *err)
{
    AUTO(query) insert = query_prepare(
        store, "INSERT INTO metrics (benchmark, position, name, unit, meter, scope, mode,"
               " higher_is_better, exact, status, reason, uncounted_share, samples)"
               " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        AUTO_FREE char *samples = samples_as_json(metric);
        query_bind_integer(&insert, id);
        query_bind_integer(&insert, metric - benchmark->metrics);
        query_bind_text(&insert, metric->name);
        query_bind_text(&insert, metric->unit);
        query_bind_text(&insert, metric->meter);
        query_bind_text(&insert, metric->scope);
        query_bind_text(&insert, round_mode_names[metric->mode]);
        query_bind_integer(&insert, metric->higher_is_better);
        query_bind_integer(&insert, metric->exact);
        query_bind_text(&insert, metric_status_names[metric->status]);
        query_bind_text(&insert, metric->reason);
        query_bind_real(&insert, metric->uncounted_share);
        query_bind_text(&insert, samples);
        query_step(&insert);
    }
    return query_ok(&insert, err);
}

static bool save_caveats(struct store *store, int64_t id, const struct caveats *caveats,
                         struct error *err)
{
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

static bool save_benchmark(struct store *store, int64_t run_id, const struct benchmark *benchmark,
                           struct error *err)
{
    AUTO(query) insert = query_prepare(
        store, "INSERT INTO benchmarks (run, name, command, definition, sink, method, status,"
               " failure, stop, seconds) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    query_bind_integer(&insert, run_id);
    query_bind_text(&insert, benchmark->name);
    query_bind_text(&insert, benchmark->command);
    query_bind_text(&insert, benchmark->definition);
    query_bind_text(&insert, benchmark->sink);
    query_bind_text(&insert, benchmark->method);
    query_bind_text(&insert, benchmark_status_names[benchmark->status]);
    query_bind_text(&insert, benchmark->failure);
    query_bind_text(&insert, benchmark_stop_names[benchmark->stop]);
    query_bind_real(&insert, benchmark->seconds);
    query_step(&insert);
    int64_t id = database_last_id(store);
    return query_ok(&insert, err) && save_metrics(store, id, benchmark, err) &&
           save_caveats(store, id, &benchmark->caveats, err);
}

static bool forget_run(struct store *store, const struct run *run, struct error *err)
{
    AUTO(query) forget = query_prepare(store, "DELETE FROM runs WHERE uid = ?");
    query_bind_text(&forget, run->id);
    query_step(&forget);
    return query_ok(&forget, err);
}

static bool save_run(struct store *store, const struct run *run, struct error *err)
{
    AUTO(query) insert = query_prepare(
        store, "INSERT INTO runs (uid, sitting, suite, commit_hash, parents, subject, dirty,"
               " partial, started, machine, fingerprint, cpu, system)"
               " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    AUTO_FREE char *parents = string_list_join(&run->parents, " ");
    query_bind_text(&insert, run->id);
    query_bind_text(&insert, run->sitting);
    query_bind_text(&insert, run->suite);
    query_bind_text(&insert, run->commit);
    query_bind_text(&insert, parents);
    query_bind_text(&insert, run->subject);
    query_bind_integer(&insert, run->dirty);
    query_bind_integer(&insert, run->partial);
    query_bind_text(&insert, run->started);
    query_bind_text(&insert, run->machine.name);
    query_bind_text(&insert, run->machine.fingerprint);
    query_bind_text(&insert, run->machine.cpu);
    query_bind_text(&insert, run->machine.system);
    query_step(&insert);
    int64_t id = database_last_id(store);
    bool ok = query_ok(&insert, err);
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
        ok = ok && (benchmark_is_blank(benchmark) || save_benchmark(store, id, benchmark, err));
    return ok;
}

bool store_save(struct store *store, struct run *runs, size_t count, struct error *err)
{
    bool ok = database_begin(store, err);
    FOR_EACH (run, runs, count)
        ok = ok && forget_run(store, run, err) && save_run(store, run, err);
    return database_end(store, ok, err);
}

bool store_set_setting(struct store *store, const char *name, const char *value, struct error *err)
{
    AUTO(query) set = query_prepare(store, "REPLACE INTO settings (name, value) VALUES (?, ?)");
    query_bind_text(&set, name);
    query_bind_text(&set, value);
    query_step(&set);
    return query_ok(&set, err);
}
