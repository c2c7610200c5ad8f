#include "harness/report/result/document.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "core/run/toolchain.h"
#include "harness/report/profile/explanation_page.h"
#include "harness/report/render/json.h"
#include "harness/report/result/timeline_page.h"
#include "stats/distribution.h"
#include "stats/summary.h"

static void put_text_if_any(struct json_stream *json, const char *key, const char *text)
{
    if (text && *text)
        json_stream_text(json, key, text);
}

static void put_count(struct json_stream *json, const char *key, size_t count)
{
    json_stream_exact(json, key, (double)count);
}

static void put_interval(struct json_stream *json, double low, double high)
{
    if (!isfinite(low) || !isfinite(high)) {
        json_stream_text(json, "interval", NULL);
        return;
    }
    json_stream_open(json, "interval", '[');
    json_stream_rounded(json, NULL, low);
    json_stream_rounded(json, NULL, high);
    json_stream_close(json, ']');
}

static void put_summary(struct document_writer *document, const struct metric *metric)
{
    struct json_stream *json = &document->json;
    struct summary summary = summary_of(metric->samples, metric->sample_count);
    const struct pruning *pruned = &metric->pruned;
    if (pruned->count) {
        json_stream_boolean(json, "pruned", true);
        summary.count = pruned->count;
        summary.standard_error = pruned->stddev / sqrt((double)pruned->count);
        summary.mean = pruned->mean;
        summary.stddev = pruned->stddev;
        summary.min = summary.max = NAN;
    }
    put_count(json, "count", summary.count);
    /* Once they cannot be computed again, every digit is kept. */
    (pruned->count ? json_stream_exact : json_stream_rounded)(json, "mean", summary.mean);
    (pruned->count ? json_stream_exact : json_stream_rounded)(json, "stddev", summary.stddev);
    json_stream_rounded(json, "median", summary.median);
    json_stream_exact(json, "min", summary.min);
    json_stream_exact(json, "max", summary.max);
    if (document->critical_count != summary.count) {
        document->critical_count = summary.count;
        document->critical = student_critical(0.05, summary.count - 1);
    }
    double radius = document->critical * summary.standard_error;
    put_interval(json, summary.mean - radius, summary.mean + radius);
}

static void put_metric(struct document_writer *document, const struct metric *metric)
{
    struct json_stream *json = &document->json;
    bool measured = metric_has_samples(metric);
    json_stream_text(json, "status", metric_status_names[metric->status]);
    put_text_if_any(json, "reason", metric->reason);
    json_stream_text(json, "unit", metric->unit);
    json_stream_text(json, "meter", metric->meter);
    put_text_if_any(json, "scope", metric->scope);
    json_stream_text(json, "mode", round_mode_names[metric->mode]);
    if (measured || metric->higher_is_better)
        json_stream_text(json, "better", metric->higher_is_better ? "higher" : "lower");
    if (measured || metric->exact)
        json_stream_boolean(json, "exact", metric->exact);
    if (metric->uncounted_share > 0) {
        json_stream_rounded(json, "counted_share", 1 - metric->uncounted_share);
        json_stream_exact(json, "uncounted_share", metric->uncounted_share);
    }
    if (!measured)
        return;
    put_summary(document, metric);
    if (!document->with_samples)
        return;
    json_stream_open(json, "samples", '[');
    FOR_EACH (sample, metric->samples, metric->sample_count)
        json_stream_exact(json, NULL, *sample);
    json_stream_close(json, ']');
}

static void put_metrics(struct document_writer *document, const struct benchmark *benchmark)
{
    struct json_stream *json = &document->json;
    json_stream_open(json, "metrics", '{');
    AUTO_FREE const struct metric **listed = benchmark_listed_metrics(benchmark);
    for (const struct metric **metric = listed; *metric; metric++) {
        json_stream_open(json, (*metric)->name, '{');
        put_metric(document, *metric);
        if (metric[1] && string_equal(metric[1]->name, (*metric)->name)) {
            json_stream_open(json, "solo", '{');
            put_metric(document, *++metric);
            json_stream_close(json, '}');
        }
        json_stream_close(json, '}');
    }
    json_stream_close(json, '}');
}

static void put_benchmark(struct document_writer *document, const struct benchmark *benchmark,
                          size_t place)
{
    struct json_stream *json = &document->json;
    json_stream_open(json, NULL, '{');
    json_stream_text(json, "name", benchmark->name);
    if (benchmark->position && benchmark->position != place)
        put_count(json, "position", benchmark->position);
    json_stream_text(json, "status", benchmark_status_names[benchmark->status]);
    put_text_if_any(json, "reason", benchmark->failure);
    json_stream_text(json, "command", benchmark->command);
    json_stream_text(json, "definition", benchmark->definition);
    put_text_if_any(json, "series", benchmark->series);
    json_stream_text(json, "sink", benchmark->sink);
    put_text_if_any(json, "method", benchmark->method);
    json_stream_text(json, "stop", benchmark_stop_names[benchmark->stop]);
    json_stream_exact(json, "seconds", benchmark->seconds);
    json_stream_value(json, "caveats", json_from_caveats(&benchmark->caveats));
    put_metrics(document, benchmark);
    json_stream_close(json, '}');
}

static void put_shard(struct json_stream *json, const struct shard *shard)
{
    json_stream_open(json, "shard", '{');
    put_count(json, "index", shard->index);
    put_count(json, "count", shard->count);
    put_count(json, "suite_size", shard->suite_size);
    json_stream_text(json, "digest", shard->digest);
    json_stream_close(json, '}');
}

static void put_toolchain(struct json_stream *json, const char *toolchain)
{
    AUTO(string_list) entries = {0};
    toolchain_entries(toolchain, &entries);
    json_stream_open(json, "toolchain", '{');
    FOR_EACH (entry, entries.items, entries.count) {
        char *value = *entry;
        const char *name = strsep(&value, "=");
        json_stream_text(json, name, string_or_empty(value));
    }
    json_stream_close(json, '}');
}

void document_add_run(struct document_writer *document, const struct run *run)
{
    struct json_stream *json = &document->json;
    json_stream_open(json, NULL, '{');
    json_stream_text(json, "id", run->id);
    json_stream_text(json, "sitting", run->sitting);
    json_stream_text(json, "suite", run->suite);
    json_stream_text(json, "commit", run->commit);
    json_stream_open(json, "parents", '[');
    FOR_EACH (parent, run->parents.items, run->parents.count)
        json_stream_text(json, NULL, *parent);
    json_stream_close(json, ']');
    json_stream_text(json, "subject", run->subject);
    json_stream_boolean(json, "dirty", run->dirty);
    put_text_if_any(json, "dirty_reason", run->dirty_reason);
    json_stream_boolean(json, "partial", run->partial);
    if (run->off_branch)
        json_stream_boolean(json, "off_branch", true);
    json_stream_text(json, "started", run->started);
    if (run->order)
        json_stream_integer(json, "order", run->order);
    if (run->shard.count)
        put_shard(json, &run->shard);
    if (run->toolchain)
        put_toolchain(json, run->toolchain);
    json_stream_open(json, "machine", '{');
    json_stream_text(json, "name", run->machine.name);
    json_stream_text(json, "fingerprint", run->machine.fingerprint);
    json_stream_text(json, "cpu", run->machine.cpu);
    json_stream_text(json, "system", run->machine.system);
    json_stream_close(json, '}');
    json_stream_open(json, "benchmarks", '[');
    for (size_t i = 0; i < run->benchmark_count; i++)
        put_benchmark(document, &run->benchmarks[i], i + 1);
    json_stream_close(json, ']');
    json_stream_close(json, '}');
}

static void put_explanation(struct json_stream *json, const struct explanation *explanation)
{
    json_auto_t *members = json_object();
    explanation_add_json(members, explanation);
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at))
        json_stream_value(json, json_object_iter_key(at), json_incref(json_object_iter_value(at)));
}

static void put_comparison(struct json_stream *json, const struct comparison *comparison,
                           const struct result *result)
{
    const struct run *head = result_head(result);
    json_stream_open(json, NULL, '{');
    json_stream_text(json, "suite", head->suite);
    json_stream_text(json, "machine",
                     comparison->machine ? comparison->machine : head->machine.name);
    json_stream_text(json, "benchmark", comparison->benchmark);
    json_stream_text(json, "metric", comparison->metric);
    json_stream_boolean(json, "gated", comparison->gated);
    json_stream_boolean(json, "decides", comparison->decides);
    json_stream_boolean(json, "primary", comparison->primary);
    json_stream_boolean(json, "exact", comparison->exact);
    json_stream_text(json, "mode", basis_names[comparison->basis]);
    json_stream_text(json, "verdict", verdict_names[comparison->verdict]);
    if (comparison->accepted)
        json_stream_text(json, "accepted", comparison->accepted);
    json_stream_rounded(json, "change", comparison->change);
    json_stream_rounded(json, "delta", comparison->delta);
    put_interval(json, comparison->low, comparison->high);
    json_stream_text(json, "unit", comparison->unit);
    json_stream_rounded(json, "base", comparison->base);
    json_stream_rounded(json, "head", comparison->head);
    json_stream_rounded(json, "threshold", comparison->threshold);
    put_count(json, "evidence", comparison->evidence);
    if (comparison->verdict == VERDICT_INCONCLUSIVE) {
        json_stream_rounded(json, "detectable", comparison->detectable);
        json_stream_rounded(json, "settling_budget", comparison->settling_budget);
    }
    put_text_if_any(json, "note", comparison->note);
    const struct explanation *explanation = result_explanation(result, comparison);
    if (explanation)
        put_explanation(json, explanation);
    json_stream_close(json, '}');
}

static void put_acceptances(struct json_stream *json, const struct acceptances *acceptances)
{
    json_stream_open(json, "acceptances", '[');
    FOR_EACH (acceptance, acceptances->items, acceptances->count) {
        json_stream_open(json, NULL, '{');
        json_stream_text(json, "suite", acceptance->suite);
        json_stream_text(json, "benchmark", acceptance->benchmark);
        json_stream_text(json, "metric", acceptance->metric);
        json_stream_text(json, "machine", acceptance->machine);
        json_stream_text(json, "commit", acceptance->commit);
        json_stream_text(json, "reason", acceptance->reason);
        json_stream_integer(json, "revision", acceptance->revision);
        json_stream_close(json, '}');
    }
    json_stream_close(json, ']');
}

struct document_writer document_begin(const struct result *result, enum document_layout layout,
                                      struct text *out)
{
    struct document_writer document = {.json = {.out = out, .lined_depth = (int)layout},
                                       .with_samples = true};
    json_stream_open(&document.json, NULL, '{');
    put_count(&document.json, "schema", DOCUMENT_SCHEMA);
    json_stream_text(&document.json, "kind", result_kind_names[result->kind]);
    json_stream_text(&document.json, "verdict", verdict_names[result_verdict(result)]);
    json_stream_open(&document.json, "runs", '[');
    return document;
}

void document_end(struct document_writer *document, const struct result *result,
                  const struct acceptances *acceptances)
{
    struct json_stream *json = &document->json;
    json_stream_close(json, ']');
    json_stream_open(json, "comparisons", '[');
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count)
        put_comparison(json, comparison, result);
    json_stream_close(json, ']');
    if (result->timeline)
        json_stream_value(json, "intervals", timeline_json(result->timeline));
    if (acceptances)
        put_acceptances(json, acceptances);
    json_stream_close(json, '}');
}

void document_write(const struct result *result, bool with_samples, struct text *out)
{
    struct document_writer document =
        document_begin(result, with_samples ? DOCUMENT_INDENTED : DOCUMENT_ONE_LINE, out);
    document.with_samples = with_samples;
    FOR_EACH (run, result->runs.items, result->runs.count)
        document_add_run(&document, run);
    document_end(&document, result, NULL);
}
