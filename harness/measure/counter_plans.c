#include "harness/measure/counter_plans.h"

#include <stdlib.h>

#include "adapters/meter/cachegrind.h"
#include "adapters/sampler/choice.h"
#include "core/base/suggestion.h"
#include "core/base/text.h"

static char *request_of(const struct benchmark_config *benchmark)
{
    AUTO_FREE char *events = string_list_join(&benchmark->events, ",");
    return alloc_format("%d %d %s", benchmark->topdown, benchmark->multiplex, events);
}

static const struct counter_plan *find(const struct plans *plans,
                                       const struct benchmark_config *benchmark)
{
    AUTO_FREE char *request = request_of(benchmark);
    FOR_EACH (shared, plans->items, plans->count)
        if (string_equal(shared->request, request))
            return shared->plan;
    return NULL;
}

static bool has_counters(const struct benchmark_config *benchmark)
{
    return benchmark->meter == METER_CHOICE_AUTO && !benchmark_reports_results(benchmark);
}

const struct counter_plan *plans_find(const struct plans *plans,
                                      const struct benchmark_config *benchmark)
{
    return has_counters(benchmark) ? find(plans, benchmark) : NULL;
}

static bool add_plan(struct plans *plans, const struct benchmark_config *benchmark,
                     struct error *err)
{
    if (!has_counters(benchmark) || find(plans, benchmark))
        return true;
    struct counter_request request = {.events = &benchmark->events,
                                      .topdown_level = benchmark->topdown,
                                      .multiplex = benchmark->multiplex,
                                      .over_time = benchmark->over_time,
                                      .system_root = ""};
    struct counter_plan *plan = counter_plan_new(&request, err);
    if (plan)
        *ARRAY_PUSH(plans->items, plans->count) = (struct shared_plan){request_of(benchmark), plan};
    return plan != NULL;
}

/* Thresholds are shared by a suite, so a name need only mean something to one of its benchmarks. */
static bool check_threshold(const struct threshold *threshold, const struct string_list *known,
                            struct error *err)
{
    const char *metric = threshold->metric;
    if (string_equal(metric, THRESHOLD_PRIMARY) ||
        (threshold->off && string_equal(metric, METRIC_INSTRUCTIONS)) ||
        string_list_find_sorted(known, metric))
        return true;
    struct suggestion suggestion = {.typed = metric};
    FOR_EACH (name, known->items, known->count) {
        if (metric_name_is(*name, metric))
            return true;
        suggestion_offer(&suggestion, *name);
    }
    error_set(err, "there is a threshold for '%s', but nothing measures it", metric);
    if (!suggestion_explain(&suggestion, err))
        error_append(err, "; add it to `events` or `metrics`, or remove the threshold");
    return false;
}

static bool add_counted_names(const struct benchmark_config *benchmark, struct string_list *known,
                              struct error *err)
{
    const struct sampler_kind *kind = sampler_find(meter_choice_names[benchmark->meter]);
    for (size_t i = 0; kind && kind->metrics[i].name; i++) {
        const char *name = kind->metrics[i].name;
        string_list_add(known, name);
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
            if (string_equal(metric->name, name))
                return error_set(err, "the %s meter has a metric '%s'; give yours another name",
                                 kind->name, name);
    }
    return true;
}

static bool check_meter(const struct benchmark_config *benchmark, struct error *err)
{
    /* What it got done in the time that it gave itself would be counted, and that is noise. */
    if (benchmark->results.declared && benchmark_only_counts(benchmark))
        return error_set(err,
                         "the %s meter cannot count %s, which has `results` and so picks its own "
                         "numbers of iterations; use `meter: auto`, or fix those numbers (as Go's "
                         "-test.benchtime 100x does) and set `results: off`",
                         meter_choice_names[benchmark->meter], benchmark->name);
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        const struct threshold *gate = thresholds_find(&benchmark->thresholds, metric->name);
        if (metric->source == CUSTOM_CALLS && gate && !gate->off &&
            !sampler_find(meter_choice_names[benchmark->meter]))
            return error_set(err,
                             "there is a threshold for '%s', but nothing measures it; to count "
                             "calls, give %s the meter calls, llvm or ghc",
                             metric->name, benchmark->name);
    }
    return benchmark->meter != METER_CHOICE_CACHEGRIND || cachegrind_check(err);
}

bool plans_init(struct plans *plans, const struct config *config, struct error *err)
{
    AUTO(string_list) known = {0};
    bool all_known = true; /* the names of reported results come only with a run */
    for (const char *const *name = metric_builtin_names; *name; name++)
        string_list_add(&known, *name);
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count + config->filtered_count) {
        bool runs = benchmark < config->benchmarks + config->benchmark_count;
        if ((runs && !check_meter(benchmark, err)) || !add_plan(plans, benchmark, err))
            return false;
        if (!add_counted_names(benchmark, &known, err))
            return false;
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
            string_list_add(&known, metric->name);
        string_list_extend(&known, &benchmark->events);
        if (benchmark->meter == METER_CHOICE_CACHEGRIND)
            string_list_add(&known, METRIC_INSTRUCTIONS);
        all_known &= !benchmark->results.declared;
    }
    FOR_EACH (shared, plans->items, plans->count)
        counter_plan_metric_names(shared->plan, &known);
    string_list_sort_unique(&known);
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count)
        FOR_EACH (threshold, benchmark->thresholds.items, benchmark->thresholds.count)
            if (all_known && !check_threshold(threshold, &known, err))
                return false;
    return true;
}

void plans_release(struct plans *plans)
{
    FOR_EACH (shared, plans->items, plans->count) {
        free(shared->request);
        counter_plan_free(shared->plan);
    }
    free(plans->items);
    *plans = (struct plans){0};
}
