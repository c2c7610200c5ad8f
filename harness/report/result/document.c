#include "harness/report/result/document.h"

#include <math.h>
#include <string.h>

#include "core/run/toolchain.h"
#include "core/run/variant.h"
#include "harness/report/profile/cause_text.h"
#include "harness/report/profile/explanation_page.h"
#include "harness/report/result/ranking_page.h"
#include "harness/report/result/timeline_page.h"
#include "stats/distribution.h"
#include "stats/summary.h"

static void put_text_if_any(struct json_writer *json, const char *key, const char *text)
{
    if (text && *text)
        json_put_text(json, key, text);
}

static void put_summary(struct document_writer *document, const struct metric *metric)
{
    struct json_writer *json = &document->json;
    struct summary summary = summary_of(metric->samples, metric->sample_count);
    const struct pruning *pruned = &metric->pruned;
    if (pruned->count) {
        json_put_boolean(json, "pruned", true);
        summary.count = pruned->count;
        summary.standard_error = pruned->stddev / sqrt((double)pruned->count);
        summary.mean = pruned->mean;
        summary.stddev = pruned->stddev;
        summary.min = summary.max = NAN;
    }
    json_put_count(json, "count", summary.count);
    /* Once they cannot be computed again, every digit is kept. */
    (pruned->count ? json_put_exact : json_put_number)(json, "mean", summary.mean);
    (pruned->count ? json_put_exact : json_put_number)(json, "stddev", summary.stddev);
    json_put_number(json, "median", summary.median);
    json_put_exact(json, "min", summary.min);
    json_put_exact(json, "max", summary.max);
    if (document->critical_count != summary.count) {
        document->critical_count = summary.count;
        document->critical = student_critical(0.05, summary.count - 1);
    }
    double radius = document->critical * summary.standard_error;
    json_put_interval(json, summary.mean - radius, summary.mean + radius);
}

static void put_metric(struct document_writer *document, const struct metric *metric)
{
    struct json_writer *json = &document->json;
    bool measured = metric_has_samples(metric);
    json_put_text(json, "status", metric_status_names[metric->status]);
    put_text_if_any(json, "reason", metric->reason);
    json_put_text(json, "unit", metric->unit);
    json_put_text(json, "meter", metric->meter);
    put_text_if_any(json, "scope", metric->scope);
    json_put_text(json, "mode", round_mode_names[metric->mode]);
    if (measured || metric->higher_is_better)
        json_put_text(json, "better", metric->higher_is_better ? "higher" : "lower");
    if (measured || metric->exact)
        json_put_boolean(json, "exact", metric->exact);
    if (metric->uncounted_share > 0) {
        json_put_number(json, "counted_share", 1 - metric->uncounted_share);
        json_put_exact(json, "uncounted_share", metric->uncounted_share);
    }
    if (!measured)
        return;
    put_summary(document, metric);
    if (!document->with_samples)
        return;
    json_open(json, "samples", '[');
    FOR_EACH (sample, metric->samples, metric->sample_count)
        json_put_exact(json, NULL, *sample);
    json_close(json, ']');
}

static void put_metrics(struct document_writer *document, const struct benchmark *benchmark)
{
    struct json_writer *json = &document->json;
    json_open(json, "metrics", '{');
    AUTO_FREE const struct metric **listed = benchmark_listed_metrics(benchmark);
    for (const struct metric **metric = listed; *metric; metric++) {
        json_open(json, (*metric)->name, '{');
        put_metric(document, *metric);
        if (metric[1] && string_equal(metric[1]->name, (*metric)->name)) {
            json_open(json, "solo", '{');
            put_metric(document, *++metric);
            json_close(json, '}');
        }
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void put_layouts(struct json_writer *json, const struct layout_summary *layouts)
{
    json_put_count(json, "layouts", layouts->count ? layouts->count : 1);
    if (layouts->count < 2)
        return;
    json_put_exact(json, "layout_spread", layouts->probed ? layouts->spread : NAN);
    json_put_exact(json, "layout_luck", layouts->probed ? layouts->luck : NAN);
    json_put_exact(json, "change_as_built", layouts->probed ? layouts->as_built : NAN);
}

static void put_blocks(struct json_writer *json, const struct benchmark *benchmark)
{
    for (size_t mode = 0; mode < ROUND_MODE_COUNT; mode++) {
        AUTO_FREE char *key = alloc_format("%s_block_rounds", round_mode_names[mode]);
        if (benchmark->block_rounds[mode])
            json_put_count(json, key, benchmark->block_rounds[mode]);
    }
    if (benchmark->layouts.count)
        put_layouts(json, &benchmark->layouts);
}

static void put_sameness(struct json_writer *json, const struct sameness *sameness)
{
    if (sameness->finding == SAMENESS_UNCHECKED)
        return;
    json_put_text(json, "same", sameness_names[sameness->finding]);
    put_text_if_any(json, "same_reason", sameness->reason);
    json_put_boolean(json, "code_moved", sameness->code_moved);
}

static void put_benchmark(struct document_writer *document, const struct benchmark *benchmark,
                          size_t place)
{
    struct json_writer *json = &document->json;
    json_open(json, NULL, '{');
    json_put_text(json, "name", benchmark->name);
    if (benchmark->position && benchmark->position != place)
        json_put_count(json, "position", benchmark->position);
    json_put_text(json, "status", benchmark_status_names[benchmark->status]);
    put_text_if_any(json, "reason", benchmark->failure);
    json_put_text(json, "command", benchmark->command);
    json_put_text(json, "definition", benchmark->definition);
    put_text_if_any(json, "series", benchmark->series);
    json_put_text(json, "sink", benchmark->sink);
    put_text_if_any(json, "method", benchmark->method);
    json_put_text(json, "stop", benchmark_stop_names[benchmark->stop]);
    json_put_exact(json, "seconds", benchmark->seconds);
    put_blocks(json, benchmark);
    put_sameness(json, &benchmark->sameness);
    json_put_caveats(json, &benchmark->caveats);
    if (benchmark->causes.count)
        causes_put_json(json, &benchmark->causes);
    put_metrics(document, benchmark);
    json_close(json, '}');
}

static void put_shard(struct json_writer *json, const struct shard *shard)
{
    json_open(json, "shard", '{');
    json_put_count(json, "index", shard->index);
    json_put_count(json, "count", shard->count);
    json_put_count(json, "suite_size", shard->suite_size);
    json_put_text(json, "digest", shard->digest);
    json_close(json, '}');
}

static void put_toolchain(struct json_writer *json, const char *toolchain)
{
    AUTO(string_list) entries = {0};
    toolchain_entries(toolchain, &entries);
    json_open(json, "toolchain", '{');
    FOR_EACH (entry, entries.items, entries.count) {
        char *value = *entry;
        const char *name = strsep(&value, "=");
        json_put_text(json, name, string_or_empty(value));
    }
    json_close(json, '}');
}

void document_add_run(struct document_writer *document, const struct run *run)
{
    struct json_writer *json = &document->json;
    json_open(json, NULL, '{');
    json_put_text(json, "id", run->id);
    json_put_text(json, "sitting", run->sitting);
    json_put_text(json, "role", run_role_names[run->role]);
    json_put_text(json, "side", run->side);
    if (run->from_history)
        json_put_boolean(json, "from_history", true);
    json_put_text(json, "suite", run->suite);
    AUTO_FREE char *variant = suite_variant(string_or_empty(run->suite));
    if (!string_equal(variant, DEFAULT_VARIANT))
        json_put_text(json, "variant", variant);
    json_put_text(json, "commit", run->commit);
    json_put_texts(json, "parents", &run->parents);
    json_put_text(json, "subject", run->subject);
    json_put_boolean(json, "dirty", run->dirty);
    put_text_if_any(json, "dirty_reason", run->dirty_reason);
    json_put_boolean(json, "partial", run->partial);
    if (run->off_branch)
        json_put_boolean(json, "off_branch", true);
    json_put_text(json, "started", run->started);
    if (run->order)
        json_put_integer(json, "order", run->order);
    if (run->shard.count)
        put_shard(json, &run->shard);
    if (run->toolchain)
        put_toolchain(json, run->toolchain);
    json_open(json, "machine", '{');
    json_put_text(json, "name", run->machine.name);
    json_put_text(json, "fingerprint", run->machine.fingerprint);
    json_put_text(json, "cpu", run->machine.cpu);
    json_put_text(json, "system", run->machine.system);
    json_close(json, '}');
    json_open(json, "benchmarks", '[');
    for (size_t i = 0; i < run->benchmark_count; i++)
        put_benchmark(document, &run->benchmarks[i], i + 1);
    json_close(json, ']');
    json_close(json, '}');
}

/* What `merge` needs for the means over the whole suite. */
static void put_term(struct json_writer *json, const struct mean_term *term)
{
    json_open(json, "mean_term", '{');
    json_put_number(json, "margin", term->margin);
    json_put_text(json, "better", term->higher_is_better ? "higher" : "lower");
    json_put_text(json, "stop", benchmark_stop_names[term->stop]);
    put_text_if_any(json, "inner_metric", term->inner_metric);
    put_text_if_any(json, "excuse", term->excuse);
    json_close(json, '}');
}

static void put_mean(struct json_writer *json, const struct comparison *mean)
{
    json_open(json, NULL, '{');
    json_put_text(json, "metric", mean->metric);
    json_put_text(json, "side", mean->side);
    put_text_if_any(json, "machine", mean->machine);
    json_put_number(json, "change", mean->change);
    json_put_interval(json, mean->low, mean->high);
    json_put_count(json, "benchmarks", mean->evidence);
    json_put_text(json, "verdict", verdict_names[mean->verdict]);
    put_text_if_any(json, "accepted", mean->accepted);
    json_put_boolean(json, "gated", mean->gated);
    json_put_boolean(json, "decides", mean->decides);
    json_put_boolean(json, "primary", mean->primary);
    json_put_text(json, "better", mean->term.higher_is_better ? "higher" : "lower");
    json_put_text(json, "mode", basis_names[mean->basis]);
    json_put_number(json, "threshold", mean->threshold);
    json_put_text(json, "unit", mean->unit);
    json_put_number(json, "base", mean->base);
    json_put_number(json, "head", mean->head);
    json_close(json, '}');
}

static void put_comparison(struct json_writer *json, const struct comparison *comparison,
                           const struct result *result)
{
    const struct run *head = result_head(result);
    json_open(json, NULL, '{');
    AUTO_FREE char *suite = result_suite(result, comparison->side);
    json_put_text(json, "suite", suite);
    json_put_text(json, "machine", comparison->machine ? comparison->machine : head->machine.name);
    json_put_text(json, "side", comparison->side);
    json_put_text(json, "benchmark", comparison->benchmark);
    json_put_text(json, "metric", comparison->metric);
    json_put_boolean(json, "gated", comparison->gated);
    json_put_boolean(json, "decides", comparison->decides);
    json_put_boolean(json, "primary", comparison->primary);
    json_put_boolean(json, "exact", comparison->exact);
    json_put_text(json, "mode", basis_names[comparison->basis]);
    json_put_text(json, "verdict", verdict_names[comparison->verdict]);
    if (comparison->accepted)
        json_put_text(json, "accepted", comparison->accepted);
    json_put_number(json, "change", comparison->change);
    json_put_number(json, "delta", comparison->delta);
    json_put_interval(json, comparison->low, comparison->high);
    json_put_text(json, "unit", comparison->unit);
    json_put_number(json, "base", comparison->base);
    json_put_number(json, "head", comparison->head);
    json_put_number(json, "threshold", comparison->threshold);
    json_put_count(json, "evidence", comparison->evidence);
    put_layouts(json, &comparison->layouts);
    if (comparison->same)
        json_put_text(json, "same", sameness_names[comparison->same]);
    if (comparison->verdict == VERDICT_INCONCLUSIVE) {
        json_put_number(json, "detectable", comparison->detectable);
        json_put_number(json, "settling_budget", comparison->settling_budget);
        if (comparison->basis != BASIS_HISTORY)
            json_put_text(json, "limit", benchmark_limit_names[comparison->limit]);
    }
    put_text_if_any(json, "note", comparison->note);
    if (head->shard.count && !isnan(comparison->term.margin))
        put_term(json, &comparison->term);
    const struct explanation *explanation = result_explanation(result, comparison);
    if (explanation)
        explanation_put_json(json, explanation, comparison->metric);
    json_close(json, '}');
}

void acceptance_put_json(struct json_writer *json, const struct acceptance *acceptance)
{
    json_put_text(json, "suite", acceptance->suite);
    json_put_text(json, "benchmark", acceptance->benchmark);
    json_put_text(json, "metric", acceptance->metric);
    json_put_text(json, "machine", acceptance->machine);
    json_put_text(json, "commit", acceptance->commit);
    json_put_text(json, "reason", acceptance->reason);
}

static void put_acceptances(struct json_writer *json, const struct acceptances *acceptances)
{
    json_open(json, "acceptances", '[');
    FOR_EACH (acceptance, acceptances->items, acceptances->count) {
        json_open(json, NULL, '{');
        acceptance_put_json(json, acceptance);
        json_put_integer(json, "revision", acceptance->revision);
        json_close(json, '}');
    }
    json_close(json, ']');
}

struct document_writer document_begin(struct json_writer json, const struct result *result)
{
    json_put_text(&json, "kind", result_kind_names[result->kind]);
    json_put_text(&json, "verdict", verdict_names[result_verdict(result)]);
    json_open(&json, "runs", '[');
    return (struct document_writer){json, .with_samples = true};
}

void document_end(struct document_writer *document, const struct result *result,
                  const struct acceptances *acceptances)
{
    struct json_writer *json = &document->json;
    json_close(json, ']');
    json_open(json, "comparisons", '[');
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count)
        put_comparison(json, comparison, result);
    json_close(json, ']');
    if (result->kind == RESULT_RUN || result->kind == RESULT_COMPARE) {
        json_open(json, "summary", '[');
        FOR_EACH (mean, result->summary.items, result->summary.count)
            put_mean(json, mean);
        json_close(json, ']');
    }
    rankings_put_json(json, &result->rankings);
    if (result->timeline)
        timeline_put_json(json, result->timeline);
    if (acceptances)
        put_acceptances(json, acceptances);
    json_close(json, '}');
}

void document_put(struct json_writer *json, const char *key, const struct result *result,
                  bool with_samples)
{
    json_open(json, key, '{');
    json_put_count(json, "schema", DOCUMENT_SCHEMA);
    struct document_writer document = document_begin(*json, result);
    document.with_samples = with_samples;
    FOR_EACH (run, result->runs.items, result->runs.count)
        document_add_run(&document, run);
    document_end(&document, result, NULL);
    *json = document.json;
}
