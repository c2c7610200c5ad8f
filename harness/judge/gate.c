#include "harness/judge/gate.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/custom_metric.h"
#include "core/run/harness_table.h"
#include "core/run/meter_table.h"
#include "harness/judge/limit.h"
#include "harness/judge/service_gate.h"
#include "stats/shift.h"

/* The chance that a whole suite with no change reports a regression, at worst. */
static const double SUITE_FALSE_ALARMS = 0.01;
/* The part of it for the means over a suite of several benchmarks or inner results. */
static const double MEANS_SHARE = 0.05;
static const double PRIMARY_SHARE = 0.8;
/* A lesser metric that is open decides nothing while its interval is within so many thresholds. */
static const double NEAR_THRESHOLDS = 3;
static const double MIB = 1024 * 1024;

const char *gate_primary_metric(const struct benchmark *benchmark)
{
    const struct metric *size = benchmark_leading_metric(benchmark, METRIC_SIZE);
    if (size ? string_equal(size->meter, METER_SIZE)
             : string_starts_with(string_or_empty(benchmark->command), SIZE_OF))
        return METRIC_SIZE;
    for (const char *const *meter = meter_names; *meter; meter++) {
        const char *primary = meter_primary_metric(*meter);
        const struct metric *counted =
            primary ? benchmark_leading_metric(benchmark, primary) : NULL;
        if (counted && string_equal(counted->meter, *meter))
            return primary;
    }
    return benchmark_service_cpu_time(benchmark) ? METRIC_SERVICE_CPU_TIME : METRIC_CPU_TIME;
}

bool gate_compares(const struct metric *metric)
{
    return !string_equal(metric->name, METRIC_QUEUE_TIME);
}

static struct gate default_gate(const struct metric *metric)
{
    if (string_equal(metric->meter, METER_FILE_SIZE) || string_equal(metric->meter, METER_SIZE) ||
        string_equal(metric->meter, METER_REGEX) || meter_is_results(metric->meter))
        return (struct gate){.on = !string_equal(metric->meter, METER_RESULTS_UNDIRECTED),
                             .fraction = 0.02};
    if (string_equal(metric->meter, METER_HARNESS) &&
        string_equal(metric->name, METRIC_GO_ALLOCATIONS))
        return (struct gate){.on = true, .fraction = 0.02};
    if (string_equal(metric->name, METRIC_CPU_TIME))
        return (struct gate){.on = true, .fraction = 0.01};
    if (string_equal(metric->name, METRIC_WALL_TIME))
        return (struct gate){.on = true, .fraction = 0.05};
    if (string_equal(metric->name, METRIC_MAX_RSS))
        return (struct gate){.on = true, .fraction = 0.05, .least_delta = MIB};
    /* It moves with the order in which threads allocate, as the totals do not. */
    if (string_equal(metric->meter, METER_HEAP) && string_equal(metric->name, METRIC_PEAK_HEAP))
        return (struct gate){.on = true, .fraction = 0.02};
    if (metric_name_is(metric->name, METRIC_INSTRUCTIONS) ||
        (metric_is_self_counted(metric) && !string_equal(metric->name, METRIC_UNREACHED)))
        return (struct gate){.on = true, .fraction = 0.005};
    /* Another tool's numbers are custom metrics, but for the counts that perf prints unasked. */
    if (string_equal(metric->meter, METER_IMPORTED) && !metric_is_builtin(metric->name) &&
        !string_equal(metric->unit, UNIT_COUNT))
        return (struct gate){.on = true, .fraction = 0.02};
    return (struct gate){.fraction = 0.05};
}

/* How closely a threshold names the result "INNER METRIC": by INNER or a glob, by METRIC, or not.
 */
static int closeness(const char *typed, const char *name)
{
    size_t length = strlen(typed);
    if ((string_starts_with(name, typed) && name[length] == ' ') || fnmatch(typed, name, 0) == 0)
        return 2;
    return length < strlen(name) && string_ends_with(name, typed) &&
           name[strlen(name) - length - 1] == ' ';
}

bool gate_threshold_may_name(const char *typed, const char *metric)
{
    return metric_name_is(metric, typed) || closeness(typed, metric);
}

static const struct threshold *closest_threshold(const struct thresholds *thresholds,
                                                 const char *name)
{
    const struct threshold *closest = NULL;
    int best = 1;
    FOR_EACH (threshold, thresholds->items, thresholds->count) {
        int its = closeness(threshold->metric, name);
        closest = its >= best ? threshold : closest;
        best = its > best ? its : best;
    }
    return closest;
}

static const struct threshold *chosen_threshold(const struct thresholds *thresholds,
                                                const struct metric *metric,
                                                const struct gate *usual)
{
    const struct threshold *named = thresholds_find(thresholds, metric->name);
    if (!named && meter_is_results(metric->meter))
        named = closest_threshold(thresholds, metric->name);
    FOR_EACH (threshold, thresholds->items, thresholds->count)
        if (!named && metric_name_is(metric->name, threshold->metric))
            named = threshold;
    /* What another tool measured has no primary metric, so each that is gated stands for it. */
    bool stands_in = !named && usual->on && string_equal(metric->meter, METER_IMPORTED);
    const struct threshold *unnamed =
        usual->primary || stands_in ? thresholds_find(thresholds, THRESHOLD_PRIMARY) : NULL;
    /* The later of the two was set by the benchmark or by a flag. */
    return !unnamed || (named && named > unnamed) ? named : unnamed;
}

static struct gate configured_gate(const struct thresholds *thresholds, const char *primary,
                                   const struct metric *metric)
{
    struct gate gate = default_gate(metric);
    /* Each result that a benchmark reports stands for a benchmark of its own. */
    gate.primary = meter_is_results(metric->meter) ? gate.on : string_equal(metric->name, primary);
    service_gate_adjust(metric, &gate);
    const struct threshold *chosen = chosen_threshold(thresholds, metric, &gate);
    if (chosen)
        gate.on = gate.named = !chosen->off;
    if (chosen && !chosen->off)
        gate.fraction = chosen->fraction;
    if (metric->uncounted_share > 0 && !gate.named)
        gate.on = false; /* a scaled count is a guess */
    return gate;
}

struct gate gate_of(const struct judge_rules *rules, const struct benchmark *benchmark,
                    const struct metric *metric)
{
    const char *primary = gate_primary_metric(benchmark);
    struct gate gate = configured_gate(rules->thresholds, primary, metric);
    double share = PRIMARY_SHARE;
    if (meter_is_results(metric->meter)) {
        share /= fmax((double)benchmark->metric_count, 1);
    } else if (!gate.primary) {
        double sharers = 0;
        FOR_EACH (other, benchmark->metrics, benchmark->metric_count) {
            struct gate its = configured_gate(rules->thresholds, primary, other);
            sharers += its.on && !its.primary && other->mode == ROUND_SOLO && other->sample_count;
        }
        share = (1 - PRIMARY_SHARE) / fmax(sharers, 1);
    }
    if (rules->suite_size > 1 || meter_is_results(metric->meter))
        share *= 1 - MEANS_SHARE;
    gate.sure_alpha = 2 * SUITE_FALSE_ALARMS * share / fmax((double)rules->suite_size, 1) /
                      fmax((double)rules->head_count, 1);
    return gate;
}

double gate_mean_alpha(bool primary, size_t sharers)
{
    double share = MEANS_SHARE * (primary ? PRIMARY_SHARE : 1 - PRIMARY_SHARE);
    return 2 * SUITE_FALSE_ALARMS * share / fmax((double)sharers, 1);
}

size_t gate_fewest_rounds(double sure_alpha)
{
    return shift_fewest(sure_alpha / 2); /* wall time spends half on each of its parts */
}

/* For when no verdict can follow from the numbers, however narrow their interval. */
static void leave_open(struct comparison *comparison)
{
    comparison->verdict = VERDICT_INCONCLUSIVE;
    comparison->decides = comparison->gated;
    comparison->low = comparison->high = comparison->detectable = comparison->settling_budget = NAN;
    comparison->term.margin = NAN;
}

void gate_check_scaled(const struct gate *gate, const struct metric *metric,
                       struct comparison *comparison)
{
    if (!(metric->uncounted_share > 0))
        return;
    comparison->gated = comparison->decides = gate->named;
    comparison->term.margin = NAN;
    if (gate->named) {
        leave_open(comparison);
        comparison->evidence = 0;
        comparison->base = comparison->head = comparison->change = comparison->delta = NAN;
    }
    alloc_replace(&comparison->note,
                  alloc_format("scaled from %.0f%% of the run, and so %s",
                               100 * (1 - metric->uncounted_share),
                               gate->named ? "not judged; turn `multiplex` off" : "not gated"));
}

void gate_check_cut_off(const struct benchmark *base, const struct benchmark *head,
                        struct comparison *comparison)
{
    if (comparison->verdict == VERDICT_REGRESSION || !comparison->gated ||
        !caveats_has(&head->caveats, CAVEAT_SURVIVORS) ||
        caveats_has(&base->caveats, CAVEAT_SURVIVORS))
        return;
    leave_open(comparison);
    alloc_replace(&comparison->note, alloc_string("only the head leaves work in the background"));
}

/* Adds a comparison with no numbers, whose verdict is the caller's. */
static struct comparison *gate_declare(const struct gate *gate, const struct benchmark *benchmark,
                                       const struct metric *metric, enum verdict verdict,
                                       struct comparisons *comparisons)
{
    struct comparison *comparison =
        comparisons_add(comparisons, benchmark->name, metric->name, metric->unit);
    comparison->verdict = verdict;
    comparison->basis = metric->mode == ROUND_TANDEM ? BASIS_TANDEM : BASIS_INTERLEAVED;
    comparison->gated = comparison->decides = gate->on;
    comparison->primary = gate->primary;
    comparison->exact = metric->exact;
    comparison->threshold = gate->fraction;
    comparison->head = median_of(metric->samples, metric->sample_count);
    return comparison;
}

void gate_declare_new(const struct gate *gate, const struct benchmark *benchmark,
                      const struct metric *metric, bool measured_otherwise,
                      struct comparisons *comparisons)
{
    struct comparison *comparison = gate_declare(gate, benchmark, metric, VERDICT_NEW, comparisons);
    if (measured_otherwise)
        comparison->note = alloc_string("measured in another way than before, so it starts afresh");
    gate_check_scaled(gate, metric, comparison);
}

static struct comparison *declare_gone(const struct gate *gate, const struct benchmark *now,
                                       const struct metric *before, enum verdict verdict,
                                       struct comparisons *comparisons)
{
    struct comparison *gone = gate_declare(gate, now, before, verdict, comparisons);
    gone->base = gone->head;
    gone->head = NAN;
    return gone;
}

static bool reports_results(const struct benchmark *benchmark)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        if (meter_is_results(metric->meter))
            return true;
    return false;
}

void gate_list_removed(const struct judge_rules *rules, const struct benchmark *before,
                       const struct benchmark *now, struct comparisons *comparisons)
{
    FOR_EACH (metric, before->metrics, before->metric_count) {
        if (metric->mode != ROUND_SOLO || !metric_has_samples(metric) ||
            benchmark_leading_metric(now, metric->name))
            continue;
        struct gate gate = gate_of(rules, before, metric);
        if (!gate.on)
            continue;
        /* A harness that skips a result looks the same whether or not that was meant. */
        if (meter_is_results(metric->meter) && reports_results(now))
            declare_gone(&gate, now, metric, VERDICT_FAILED, comparisons)->note = alloc_string(
                "reported before, but gone now; if that is meant, set its threshold to `off`");
        else
            declare_gone(&gate, now, metric, VERDICT_REMOVED, comparisons);
    }
}

enum verdict gate_verdict(const struct effect *effect, double threshold, bool higher_is_better)
{
    threshold *= 1 + 1e-9; /* so that rounding cannot push a change of exactly that past it */
    double least = effect->last_word ? effect->estimate : effect->stated.low;
    double most = effect->last_word ? effect->estimate : effect->stated.high;
    if (effect->sure.low > 0 && least > threshold)
        return higher_is_better ? VERDICT_IMPROVEMENT : VERDICT_REGRESSION;
    if (effect->sure.high < 0 && most < -threshold)
        return higher_is_better ? VERDICT_REGRESSION : VERDICT_IMPROVEMENT;
    if (effect->stated.low >= -threshold && effect->stated.high <= threshold)
        return VERDICT_UNCHANGED;
    return VERDICT_INCONCLUSIVE;
}

static void forecast(const struct gate *gate, const struct effect *effect, double threshold,
                     double seconds, struct comparison *comparison)
{
    double size = fabs(effect->estimate);
    double sure_radius = (effect->sure.high - effect->sure.low) / 2;
    double stated_radius = (effect->stated.high - effect->stated.low) / 2;
    if (!isfinite(sure_radius)) {
        if (comparison->decides && !comparison->note)
            comparison->note =
                alloc_format("%zu round%s too few to be sure of any change", effect->evidence,
                             effect->evidence == 1 ? " is" : "s are");
        double lacking = (double)gate_fewest_rounds(gate->sure_alpha) / (double)effect->evidence;
        if (seconds > 0)
            comparison->settling_budget = ceil(seconds * fmax(lacking, 2));
        return;
    }
    if (effect->base == 0)
        return;
    comparison->detectable = fmax(threshold, sure_radius);
    /* Intervals shrink with the root of the time. An estimate near the threshold will move, so it
     * is not taken at its word; the half as much again allows for the rest of its wandering. */
    double shrink = size > threshold ? sure_radius / size
                                     : stated_radius / fmax(threshold - size, threshold / 3);
    if (seconds > 0 && isfinite(shrink))
        comparison->settling_budget = ceil(seconds * fmax(1.5 * shrink * shrink, 2));
}

/* Each interval takes in the estimate, and what is never negative falls by 100% at the most. */
static struct effect tidied(const struct effect *effect, const struct metric *metric)
{
    struct effect tidy = *effect;
    bool floored = effect->base > 0 && summary_of(metric->samples, metric->sample_count).min >= 0;
    double least = floored ? -1 : -INFINITY;
    tidy.estimate = fmax(tidy.estimate, least);
    tidy.head = floored ? fmax(tidy.head, 0) : tidy.head;
    struct interval *intervals[] = {&tidy.stated, &tidy.sure};
    FOR_EACH (each, intervals, COUNT_OF(intervals))
        **each = (struct interval){fmax(fmin((*each)->low, tidy.estimate), least),
                                   fmax((*each)->high, tidy.estimate)};
    return tidy;
}

/* A change counts only if the wider, sure interval leaves out zero. Where the two intervals differ
 * on that, the one that gave the verdict is shown. */
static struct interval shown_interval(const struct effect *effect, double threshold,
                                      enum verdict verdict)
{
    struct interval stated = effect->stated;
    struct interval sure = effect->sure;
    bool apart = stated.low > 0 || stated.high < 0;
    if (verdict == VERDICT_INCONCLUSIVE && apart && fabs(effect->estimate) > threshold)
        return (struct interval){fmin(stated.low, sure.low), fmax(stated.high, sure.high)};
    bool moved = verdict == VERDICT_REGRESSION || verdict == VERDICT_IMPROVEMENT;
    return moved && !apart ? sure : stated;
}

/* A slow benchmark has too few solo rounds for an interval of its wall time. Most of that estimate
 * is then CPU time, which the tandem rounds judge. */
static bool is_probably_unchanged(const struct gate *gate, const struct benchmark *benchmark,
                                  const struct metric *metric, const struct effect *effect,
                                  double threshold)
{
    double reach = fmax(-effect->stated.low, effect->stated.high);
    bool follows_cpu =
        isinf(reach) &&
        (string_equal(metric->name, METRIC_WALL_TIME) || string_equal(metric->meter, METER_LOAD)) &&
        benchmark_metric(benchmark, METRIC_CPU_TIME, ROUND_TANDEM);
    return fabs(effect->estimate) <= threshold &&
           (follows_cpu || reach <= fmax(NEAR_THRESHOLDS * gate->fraction, threshold));
}

/* The last word of "INNER METRIC", but for the " #2" that tells equal names apart. */
static char *inner_metric_of(const char *name)
{
    const char *end = strrchr(name, ' ');
    end = end && end[1] == '#' ? end : name + strlen(name);
    const char *start = end;
    while (start > name && start[-1] != ' ')
        start--;
    return alloc_substring(start, (size_t)(end - start));
}

static struct mean_term term_of(const struct benchmark *benchmark, const struct metric *metric,
                                struct interval stated)
{
    return (struct mean_term){
        .margin = stated.low > -1 ? (log1p(stated.high) - log1p(stated.low)) / 2 : INFINITY,
        .inner_metric = meter_is_results(metric->meter) ? inner_metric_of(metric->name) : NULL,
        .higher_is_better = metric->higher_is_better,
        .stop = benchmark->stop};
}

struct comparison *gate_judge(const struct gate *gate, const struct benchmark *benchmark,
                              const struct metric *metric, const struct effect *measured,
                              struct comparisons *comparisons)
{
    const struct effect tidy = tidied(measured, metric);
    const struct effect *effect = &tidy;
    double scale = effect->base == 0 ? 1 : fabs(effect->base);
    double threshold = fmax(effect->base == 0 ? 0 : gate->fraction, gate->least_delta / scale);
    enum verdict verdict = gate_verdict(effect, threshold, metric->higher_is_better);
    struct comparison *comparison = gate_declare(gate, benchmark, metric, verdict, comparisons);
    comparison->base = effect->base;
    comparison->head = effect->head;
    comparison->delta = effect->estimate * scale;
    comparison->evidence = effect->evidence;
    /* An open verdict's note is its cause. */
    if (string_equal(metric->scope, SCOPE_PER_REQUEST) && verdict != VERDICT_INCONCLUSIVE)
        comparison->note = alloc_string(SCOPE_PER_REQUEST);
    if (effect->base != 0) {
        comparison->threshold = threshold;
        comparison->change = effect->estimate;
        comparison->term = term_of(benchmark, metric, effect->stated);
        struct interval shown = shown_interval(effect, threshold, verdict);
        if (isfinite(shown.low) && isfinite(shown.high)) {
            comparison->low = shown.low;
            comparison->high = shown.high;
        }
    }
    if (caveats_has(&benchmark->caveats, CAVEAT_THROTTLED)) {
        leave_open(comparison);
        if (gate->primary)
            alloc_replace(&comparison->note, alloc_string("the board was throttled"));
    } else if (verdict == VERDICT_INCONCLUSIVE) {
        comparison->decides &=
            gate->primary || !is_probably_unchanged(gate, benchmark, metric, effect, threshold);
        forecast(gate, measured, threshold, benchmark->seconds, comparison);
        comparison->limit = limit_of(benchmark, comparison);
    }
    gate_check_scaled(gate, metric, comparison);
    return comparison;
}

void gate_judge_absent(const struct gate *gate, const struct benchmark *benchmark,
                       const struct metric *metric, const struct metric *before,
                       struct comparisons *comparisons)
{
    /* What this machine never could count is no news, unless it was asked for. */
    if (!gate->on || (!before && !gate->named && metric->status == METRIC_UNSUPPORTED))
        return;
    /* A counter that has gone is the machine's doing, and not the commit's. */
    struct comparison *comparison =
        before && metric->status == METRIC_MISSING
            ? declare_gone(gate, benchmark, before, VERDICT_FAILED, comparisons)
            : gate_declare(gate, benchmark, metric, VERDICT_INCONCLUSIVE, comparisons);
    comparison->note = alloc_format("%s: %s", before ? "measured before, but gone now" : "no value",
                                    metric->reason ? metric->reason : "no run gave one");
}

struct comparison *gate_declare_whole(const struct benchmark *benchmark, enum verdict verdict,
                                      struct comparisons *comparisons)
{
    struct comparison *comparison =
        comparisons_add(comparisons, benchmark->name, gate_primary_metric(benchmark), "");
    comparison->verdict = verdict;
    comparison->basis = BASIS_INTERLEAVED;
    comparison->gated = comparison->decides = comparison->primary = true;
    comparison->note = verdict == VERDICT_FAILED ? alloc_string(benchmark->failure) : NULL;
    return comparison;
}
