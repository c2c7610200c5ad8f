#include "harness/measure/counter_plans.h"

#include <stdlib.h>

#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "harness/measure/meters.h"

static char *request_of(const struct benchmark_config *benchmark)
{
    AUTO_FREE char *events = string_list_join(&benchmark->events, ",");
    return alloc_format("%d %d %s", benchmark->topdown, benchmark->multiplex, events);
}

static const struct counter_plan *find(const struct counter_plans *plans,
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
    /* A harness picks its own numbers of iterations, so its process's cost says nothing. */
    return meter_kind_of(benchmark)->with_counters && !benchmark->results.declared &&
           !benchmark->harness;
}

const struct counter_plan *counter_plans_find(const struct counter_plans *plans,
                                              const struct benchmark_config *benchmark)
{
    return has_counters(benchmark) ? find(plans, benchmark) : NULL;
}

static bool add_plan(struct counter_plans *plans, const struct benchmark_config *benchmark,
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

bool counter_plans_init(struct counter_plans *plans, const struct config *config, struct error *err)
{
    AUTO(string_list) known = {0};
    bool all_known = true; /* the names of reported results come only with a run */
    for (const char *const *name = metric_builtin_names; *name; name++)
        string_list_add(&known, *name);
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count + config->filtered_count) {
        bool runs = benchmark < config->benchmarks + config->benchmark_count;
        if ((runs && !meters_check(benchmark, err)) || !add_plan(plans, benchmark, err))
            return false;
        if (!meters_list_metrics(benchmark, &known, err))
            return false;
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
            string_list_add(&known, metric->name);
        string_list_extend(&known, &benchmark->events);
        all_known &= !benchmark->results.declared && !benchmark->harness;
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

void counter_plans_release(struct counter_plans *plans)
{
    FOR_EACH (shared, plans->items, plans->count) {
        free(shared->request);
        counter_plan_free(shared->plan);
    }
    free(plans->items);
    *plans = (struct counter_plans){0};
}
