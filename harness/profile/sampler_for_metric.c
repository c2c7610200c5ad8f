#include "harness/profile/sampler_for_metric.h"

#include <math.h>

#include "adapters/sampler/choice.h"
#include "stats/summary.h"

/* As a row's event: the metric's own name. */
#define OWN_EVENT "="
#define FIRST_TOUCH "page faults show where memory is first touched, and not where it is allocated"

static bool is_a_time(const struct changed_metric *changed)
{
    return string_equal(changed->metric->unit, UNIT_SECONDS) ||
           string_equal(changed->metric->unit, UNIT_NANOSECONDS);
}

static bool is_not_failures(const struct changed_metric *changed)
{
    return !string_equal(changed->metric->name, METRIC_FAILED_REQUESTS);
}

/* Of the head's solo runs, less their time in a run queue. NaN where that is not known. */
static double cpu_share_of_wall(const struct benchmark *benchmark)
{
    const struct metric *wall = benchmark_metric(benchmark, METRIC_WALL_TIME, ROUND_SOLO);
    const struct metric *cpu = benchmark_metric(benchmark, METRIC_CPU_TIME, ROUND_SOLO);
    const struct metric *queue = benchmark_metric(benchmark, METRIC_QUEUE_TIME, ROUND_SOLO);
    if (!metric_has_samples(wall) || !cpu || !queue || cpu->sample_count != wall->sample_count ||
        queue->sample_count != wall->sample_count)
        return NAN;
    AUTO_FREE double *shares = alloc_zeroed(wall->sample_count, sizeof *shares);
    for (size_t i = 0; i < wall->sample_count; i++) {
        double own =
            fmax(wall->samples[i] - queue->samples[i], fmin(cpu->samples[i], wall->samples[i]));
        shares[i] = own > 0 ? cpu->samples[i] / own : 0;
    }
    return median_of(shares, wall->sample_count);
}

/* How much of the change in wall time is CPU time. On a busy machine the two deltas would mislead,
 * as that of wall time grows with the load. */
static double cpu_share_of_change(const struct changed_metric *changed)
{
    const struct comparison *wall = changed->comparison;
    const struct comparison *cpu = changed->cpu_time;
    double share = cpu_share_of_wall(changed->benchmark) * (cpu->change / (1 + cpu->change)) /
                   (wall->change / (1 + wall->change));
    return isfinite(share) ? share : cpu->delta / wall->delta;
}

/* CPU time that moved has an explanation of its own, so a smaller rest is then worth one too. */
static bool is_waiting(const struct changed_metric *changed)
{
    const struct comparison *wall = changed->comparison;
    const struct comparison *cpu = changed->cpu_time;
    if (!cpu || (wall->verdict != VERDICT_REGRESSION && wall->verdict != VERDICT_IMPROVEMENT))
        return false;
    return cpu_share_of_change(changed) <
           (cpu->gated && cpu->verdict == wall->verdict ? 0.75 : 0.5);
}

static bool is_slower_at_no_cost(const struct changed_metric *changed)
{
    return is_not_failures(changed) && changed->cpu_time &&
           changed->cpu_time->verdict == VERDICT_UNCHANGED;
}

/* Of the rows that fit a metric, the first that works here is used, and the report says why any
 * before it did not. A metric that no row fits gets no profile. */
static const struct row {
    const char *metric; /* NULL: any of its meter's */
    const char *meter;  /* NULL: any but those of custom metrics, whose names mean nothing to us */
    bool (*applies)(const struct changed_metric *changed); /* optional */
    const char *sampler;                                   /* NULL: the best sampler of the CPU */
    const char *event;                                     /* NULL: the sampler's choice */
    const char *shortcoming; /* what the report says if it comes to this row */
    bool is_partial; /* it sees only a part of the metric, so the next row may have to be tried */
} rows[] = {
    /* Time */
    {.metric = METRIC_CPU_TIME},
    {.metric = METRIC_USER_TIME},
    {.metric = METRIC_SYS_TIME},
    {.metric = METRIC_SERVICE_CPU_TIME},
    {METRIC_WALL_TIME, .applies = is_waiting, .sampler = "wait"},
    {.meter = METER_LOAD, .applies = is_slower_at_no_cost, .sampler = "wait"},
    {.metric = METRIC_WALL_TIME},
    {.meter = METER_LOAD, .applies = is_not_failures},
    {.meter = METER_RESULTS, .applies = is_a_time},

    /* Memory */
    {.meter = METER_HEAP, .sampler = METER_HEAP, .event = OWN_EVENT},
    {METRIC_MAX_RSS, .sampler = METER_HEAP, .event = METRIC_PEAK_HEAP, .is_partial = true},
    {METRIC_SERVICE_MAX_RSS, .sampler = METER_HEAP, .event = METRIC_PEAK_HEAP, .is_partial = true},
    {METRIC_MAX_RSS, .sampler = METER_PERF, .event = "page-faults", .shortcoming = FIRST_TOUCH},
    {METRIC_SERVICE_MAX_RSS, .sampler = METER_PERF, .event = "page-faults",
     .shortcoming = FIRST_TOUCH},
    {METRIC_PAGE_FAULTS, .sampler = METER_PERF, .event = "page-faults"},

    /* Sizes */
    {.meter = METER_SIZE, .sampler = METER_SIZE, .event = OWN_EVENT},
    {.meter = METER_FILE_SIZE, .sampler = METER_SIZE, .event = OWN_EVENT},

    /* Counts, by what counted them */
    {METRIC_CONTEXT_SWITCHES, .sampler = METER_PERF, .event = "context-switches"},
    {.meter = METER_PERF, .sampler = METER_PERF, .event = OWN_EVENT},
    {METRIC_INSTRUCTIONS, METER_PERF, .shortcoming = "time was sampled in place of instructions"},
    {"cycles", METER_PERF, .shortcoming = "time was sampled in place of cycles"},
    {METRIC_INSTRUCTIONS, METER_CACHEGRIND, .sampler = METER_CACHEGRIND},
    {METRIC_BLOCKS, METER_LLVM, .sampler = METER_LLVM, .event = METRIC_BLOCKS},
    {METRIC_ALLOCATED, METER_GHC, .sampler = METER_GHC, .event = METRIC_ALLOCATED},
    {.meter = METER_CALLS, .sampler = METER_CALLS, .event = METRIC_CALLS},
    {.meter = METER_LLVM, .sampler = METER_LLVM, .event = METRIC_CALLS},
    {.meter = METER_GHC, .sampler = METER_GHC, .event = METRIC_CALLS},
};

static bool is_custom(const struct metric *metric)
{
    return string_equal(metric->meter, METER_FILE_SIZE) || meter_is_self_reported(metric->meter);
}

static bool fits(const struct row *row, const struct changed_metric *changed)
{
    const struct metric *metric = changed->metric;
    return (!row->metric || metric_name_is(metric->name, row->metric)) &&
           (row->meter ? string_equal(metric->meter, row->meter) : !is_custom(metric)) &&
           (!row->applies || row->applies(changed));
}

static bool try_row(const struct row *row, const struct sampler_wish *wish,
                    const struct metric *metric, struct sampler_choice *choice, struct error *err)
{
    struct sampling sampling = wish->sampling;
    if (!row->sampler) {
        choice->sampling = sampling;
        return sampling.kind || error_set(err, "%s", wish->error);
    }
    sampling.kind = sampler_find(row->sampler);
    sampling.request.event = string_equal(row->event, OWN_EVENT) ? metric->name : row->event;
    /* These flags were meant for the sampler of the CPU. */
    if (!sampler_interrupts(sampling.kind) && sampling.kind != wish->sampling.kind) {
        sampling.request.frequency_hz = 0;
        sampling.request.call_graph = CALL_GRAPH_AUTO;
    }
    if (!sampling.kind->check(sampling.kind, &sampling.request, err))
        return error_prefix(err, "the %s sampler cannot be used", row->sampler);
    choice->sampling = sampling;
    return true;
}

/* Among the rows of one sampler, or with NULL, among all. */
static bool choose_row(const char *only, const struct sampler_wish *wish,
                       const struct changed_metric *changed, struct sampler_choice *choice,
                       struct text *passed_over)
{
    FOR_EACH (row, rows, COUNT_OF(rows)) {
        bool is_of_sizes = string_equal(row->meter, METER_SIZE); /* nothing else could run */
        if (!fits(row, changed) || (row->is_partial && choice->follows_partial) ||
            (only && !is_of_sizes && !string_equal(row->sampler, only)))
            continue;
        struct error err;
        if (!try_row(row, wish, changed->metric, choice, &err)) {
            text_append_item(passed_over, "; ", err.message);
            continue;
        }
        if (row->shortcoming)
            text_append_item(passed_over, "; ", row->shortcoming);
        choice->is_partial = row->is_partial;
        choice->fallback = passed_over->length ? text_take(passed_over) : NULL;
        return true;
    }
    return false;
}

static bool samples_the_cpu(const struct sampler_kind *kind)
{
    return kind == &perf_sampler || kind == &timer_sampler;
}

static char *refusal_for(const struct metric *metric)
{
    return alloc_format("no sampler measures %s; --event or --sampler can name one to try",
                        is_custom(metric) ? "what a program reports of itself" : "that");
}

struct sampler_choice sampler_for_metric(const struct sampler_wish *wish,
                                         const struct changed_metric *changed)
{
    struct sampler_choice choice = {0};
    const struct sampling *asked = &wish->sampling;
    AUTO(text) ignored = {0};
    AUTO(text) passed_over = {0};
    /* No sampler has the empty name, which leaves only the rows that run nothing. */
    const char *only = wish->named && !asked->request.event ? asked->kind->name : "";
    bool is_forced = asked->request.event || (wish->named && !samples_the_cpu(asked->kind));
    if ((wish->named || is_forced) && choose_row(only, wish, changed, &choice, &ignored))
        return choice;
    if (is_forced)
        choice.sampling = *asked;
    else if (!choose_row(NULL, wish, changed, &choice, &passed_over))
        choice.refusal =
            passed_over.length ? text_take(&passed_over) : refusal_for(changed->metric);
    return choice;
}

struct sampler_choice sampler_after_partial(const struct sampler_wish *wish,
                                            const struct changed_metric *changed,
                                            const char *shortfall)
{
    struct sampler_choice choice = {.follows_partial = true};
    AUTO(text) passed_over = {0};
    text_append(&passed_over, shortfall);
    bool is_forced = wish->named && !samples_the_cpu(wish->sampling.kind);
    if (is_forced || !choose_row(NULL, wish, changed, &choice, &passed_over))
        choice.refusal = text_take(&passed_over);
    return choice;
}

bool sampler_choices_equal(const struct sampler_choice *a, const struct sampler_choice *b)
{
    return a->sampling.kind == b->sampling.kind &&
           string_equal(a->sampling.request.event, b->sampling.request.event) &&
           string_equal(a->refusal, b->refusal);
}

void sampler_choice_release(struct sampler_choice *choice)
{
    FREE_EACH(choice->fallback, choice->refusal);
    *choice = (struct sampler_choice){0};
}
