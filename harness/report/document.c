#include "harness/report/document.h"

#include <jansson.h>
#include <math.h>

#include "harness/report/explanation_page.h"
#include "harness/report/json.h"
#include "harness/report/timeline_page.h"
#include "stats/summary.h"

static void set_text(json_t *object, const char *key, const char *string)
{
    json_object_set_new(object, key, json_from_text(string));
}

static void set_text_if_any(json_t *object, const char *key, const char *string)
{
    if (string && *string)
        set_text(object, key, string);
}

static void set_number(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, json_from_number(number));
}

static void set_boolean(json_t *object, const char *key, bool truth)
{
    json_object_set_new(object, key, json_boolean(truth));
}

static void set_interval(json_t *object, double low, double high)
{
    json_object_set_new(object, "interval",
                        isfinite(low) && isfinite(high)
                            ? json_pack("[oo]", json_from_number(low), json_from_number(high))
                            : json_null());
}

static json_t *add_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    json_object_set_new(object, key, array);
    return array;
}

static json_t *metric_json(const struct metric *metric, bool with_samples)
{
    json_t *object = json_object();
    set_text(object, "status", metric_status_names[metric->status]);
    set_text_if_any(object, "reason", metric->reason);
    set_text(object, "unit", metric->unit);
    set_text(object, "meter", metric->meter);
    set_text_if_any(object, "scope", metric->scope);
    set_text(object, "mode", round_mode_names[metric->mode]);
    if (!metric_has_samples(metric))
        return object;
    set_text(object, "better", metric->higher_is_better ? "higher" : "lower");
    set_boolean(object, "exact", metric->exact);
    if (metric->uncounted_share > 0)
        set_number(object, "counted_share", 1 - metric->uncounted_share);
    struct summary summary = summary_of(metric->samples, metric->sample_count);
    struct interval interval = summary_interval(&summary, 0.05);
    set_number(object, "count", (double)summary.count);
    set_number(object, "mean", summary.mean);
    set_number(object, "stddev", summary.stddev);
    set_number(object, "median", summary.median);
    set_number(object, "min", summary.min);
    set_number(object, "max", summary.max);
    set_interval(object, interval.low, interval.high);
    if (with_samples) {
        json_t *samples = add_array(object, "samples");
        FOR_EACH (sample, metric->samples, metric->sample_count)
            json_array_append_new(samples, json_from_number(*sample));
    }
    return object;
}

static json_t *metrics_json(const struct benchmark *benchmark, bool with_samples)
{
    json_t *metrics = json_object();
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        if (metric != benchmark_leading_metric(benchmark, metric->name))
            continue;
        json_t *object = metric_json(metric, with_samples);
        const struct metric *solo = benchmark_metric(benchmark, metric->name, ROUND_SOLO);
        if (solo && solo != metric)
            json_object_set_new(object, "solo", metric_json(solo, with_samples));
        json_auto_t *key = json_from_text(metric->name);
        json_object_set_new(metrics, json_string_value(key), object);
    }
    return metrics;
}

static json_t *benchmark_json(const struct benchmark *benchmark, bool with_samples)
{
    json_t *object = json_object();
    set_text(object, "name", benchmark->name);
    set_text(object, "status", benchmark_status_names[benchmark->status]);
    set_text_if_any(object, "reason", benchmark->failure);
    set_text(object, "command", benchmark->command);
    set_text(object, "definition", benchmark->definition);
    set_text(object, "sink", benchmark->sink);
    set_text_if_any(object, "method", benchmark->method);
    set_text(object, "stop", benchmark_stop_names[benchmark->stop]);
    set_number(object, "seconds", benchmark->seconds);
    json_object_set_new(object, "caveats", json_from_caveats(&benchmark->caveats));
    json_object_set_new(object, "metrics", metrics_json(benchmark, with_samples));
    return object;
}

static json_t *run_json(const struct run *run, bool with_samples)
{
    json_t *object = json_object();
    set_text(object, "id", run->id);
    set_text(object, "sitting", run->sitting);
    set_text(object, "suite", run->suite);
    set_text(object, "commit", run->commit);
    json_t *parents = add_array(object, "parents");
    FOR_EACH (parent, run->parents.items, run->parents.count)
        json_array_append_new(parents, json_from_text(*parent));
    set_text(object, "subject", run->subject);
    set_boolean(object, "dirty", run->dirty);
    set_boolean(object, "partial", run->partial);
    if (run->off_branch)
        set_boolean(object, "off_branch", true);
    set_text(object, "started", run->started);
    json_t *machine = json_object();
    set_text(machine, "name", run->machine.name);
    set_text(machine, "fingerprint", run->machine.fingerprint);
    set_text(machine, "cpu", run->machine.cpu);
    set_text(machine, "system", run->machine.system);
    json_object_set_new(object, "machine", machine);
    json_t *benchmarks = add_array(object, "benchmarks");
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
        json_array_append_new(benchmarks, benchmark_json(benchmark, with_samples));
    return object;
}

static json_t *comparison_json(const struct comparison *comparison, const struct result *result)
{
    const struct run *head = result_head(result);
    json_t *object = json_object();
    set_text(object, "suite", head->suite);
    set_text(object, "machine", head->machine.name);
    set_text(object, "benchmark", comparison->benchmark);
    set_text(object, "metric", comparison->metric);
    set_boolean(object, "gated", comparison->gated);
    set_text(object, "mode", basis_names[comparison->basis]);
    set_text(object, "verdict", verdict_names[comparison->verdict]);
    set_number(object, "change", comparison->change);
    set_number(object, "delta", comparison->delta);
    set_interval(object, comparison->low, comparison->high);
    set_text(object, "unit", comparison->unit);
    set_number(object, "base", comparison->base);
    set_number(object, "head", comparison->head);
    set_number(object, "threshold", comparison->threshold);
    set_number(object, "evidence", (double)comparison->evidence);
    if (comparison->verdict == VERDICT_INCONCLUSIVE) {
        set_number(object, "detectable", comparison->detectable);
        set_number(object, "settling_budget", comparison->settling_budget);
    }
    set_text_if_any(object, "note", comparison->note);
    const struct explanation *explanation = result_explanation(result, comparison);
    if (explanation)
        explanation_add_json(object, explanation);
    return object;
}

void document_write(const struct result *result, bool with_samples, struct text *out)
{
    json_t *document = json_object();
    set_number(document, "schema", DOCUMENT_SCHEMA);
    set_text(document, "verdict", verdict_names[result_verdict(result)]);
    json_t *runs = add_array(document, "runs");
    FOR_EACH (run, result->runs.items, result->runs.count)
        json_array_append_new(runs, run_json(run, with_samples));
    json_t *comparisons = add_array(document, "comparisons");
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count)
        json_array_append_new(comparisons, comparison_json(comparison, result));
    if (result->timeline)
        json_object_set_new(document, "intervals", timeline_json(result->timeline));
    json_write(document, with_samples, out);
}
