#include "harness/judge/history.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/custom_metric.h"
#include "stats/level.h"

/* The spread between sittings that is assumed until history shows the real one. */
static const double TIMING_SPREAD = 0.10;
static const double OTHER_SPREAD = 0.01;

struct sittings {
    const struct metric *nearest;
    double medians[HISTORY_WINDOW];
    size_t count;
    size_t since;                   /* those after the last known step, or 0 */
    const struct metric *otherwise; /* one from another meter or scope */
};

bool history_comparable(const struct benchmark *earlier, const struct benchmark *now)
{
    return earlier->status == BENCHMARK_OK && earlier->metric_count &&
           string_equal(earlier->definition, now->definition) &&
           !caveats_has(&earlier->caveats, CAVEAT_THROTTLED);
}

static struct sittings gather(const struct benchmark *past, size_t past_count,
                              const struct recent_medians *recent, const struct benchmark *now,
                              const struct metric *metric)
{
    struct sittings sittings = {0};
    FOR_EACH (earlier, past, past_count) {
        const struct metric *then = benchmark_metric(earlier, metric->name, metric->mode);
        if (!history_comparable(earlier, now) || !metric_has_samples(then))
            continue;
        if (!metric_same_series(then, metric) || then->uncounted_share > 0) {
            sittings.otherwise = sittings.otherwise ? sittings.otherwise : then;
            /* A number that gains or loses a suffix changes scope, and older ones are stale. */
            if (!sittings.count && string_equal(metric->meter, METER_REGEX))
                break;
        } else if (sittings.count < HISTORY_WINDOW) {
            sittings.medians[sittings.count++] = median_of(then->samples, then->sample_count);
            sittings.since += recent && earlier < past + recent->since;
            if (!sittings.nearest)
                sittings.nearest = then;
        }
    }
    if (recent && recent->count && sittings.nearest) {
        memcpy(sittings.medians, recent->medians, sizeof sittings.medians);
        sittings.count = recent->count;
        sittings.since = recent->since;
    }
    return sittings;
}

static bool is_steady(const struct metric *metric)
{
    struct summary summary = summary_of(metric->samples, metric->sample_count);
    return summary.min == summary.max &&
           (metric->exact || (summary.count > 1 && meter_is_self_reported(metric->meter)));
}

static double assumed_spread(const struct metric *metric, const struct metric *nearest)
{
    if (is_steady(metric) && is_steady(nearest))
        return 0;
    bool follows_a_clock = string_equal(metric->unit, UNIT_SECONDS) ||
                           meter_is_self_reported(metric->meter) ||
                           (string_equal(metric->meter, METER_PERF) &&
                            !metric_name_is(metric->name, METRIC_INSTRUCTIONS));
    return follows_a_clock ? TIMING_SPREAD : OTHER_SPREAD;
}

/* Holds the value against two references at once, which may be the same. */
static struct interval around(double shift, double other_shift, double radius, bool logarithmic)
{
    struct interval interval = {fmin(shift, other_shift) - radius,
                                fmax(shift, other_shift) + radius};
    return logarithmic ? (struct interval){expm1(interval.low), expm1(interval.high)} : interval;
}

/* Sittings from before a step say nothing of the level, but still show the spread. */
static struct level level_since(const double *values, size_t count, size_t since, double assumed)
{
    if (!since || since >= count)
        return level_of(values, count, assumed);
    if (count - since >= LEVEL_ENOUGH_SITTINGS)
        assumed = level_of(values + since, count - since, assumed).spread;
    return level_of(values, since, assumed);
}

static struct effect effect_of(const struct gate *gate, const struct metric *metric,
                               const struct sittings *sittings)
{
    struct summary now = summary_of(metric->samples, metric->sample_count);
    /* An exact count has no noise to average away, so only the nearest ancestor matters. */
    size_t count =
        metric->exact && is_steady(metric) && is_steady(sittings->nearest) ? 1 : sittings->count;
    bool logarithmic = now.median > 0 && summary_of(sittings->medians, count).min > 0;
    double values[HISTORY_WINDOW] = {0};
    for (size_t i = 0; i < count; i++)
        values[i] = logarithmic ? log(sittings->medians[i]) : sittings->medians[i];
    double value = logarithmic ? log(now.median) : now.median;

    double per_unit = logarithmic ? 1 / now.median : 1;
    double assumed = assumed_spread(metric, sittings->nearest) * fabs(now.median);
    struct level level =
        level_since(values, count, sittings->since, fmax(assumed, now.stddev) * per_unit);
    level.spread = fmax(level.spread, now.standard_error * per_unit);

    /* A nearest ancestor that stands apart from the level is a freak, or a step that has just come
     * in. A sitting that agrees with it shows a step; any other must differ from both. */
    double sure_radius = level_radius(&level, gate->sure_alpha);
    bool apart = fabs(values[0] - level.centre) > sure_radius;
    bool stepped = apart && fabs(value - values[0]) < fabs(value - level.centre);
    double reference = stepped ? values[0] : level.centre;
    double rival = stepped ? level.centre : values[0];
    if (!apart || (stepped && fabs(value - values[0]) <= sure_radius))
        rival = reference;

    double base = logarithmic ? exp(reference) : reference;
    double scale = logarithmic || base == 0 ? 1 : fabs(base);
    double shift = (value - reference) / scale;
    double other_shift = (value - rival) / scale;
    double stated_radius = level_radius(&level, STATED_ALPHA);
    return (struct effect){
        .base = reference == values[0] ? sittings->medians[0] : base,
        .head = now.median,
        .estimate = logarithmic ? expm1(shift) : shift,
        .stated = around(shift, other_shift, stated_radius / scale, logarithmic),
        .sure = around(shift, other_shift, sure_radius / scale, logarithmic),
        .evidence = apart ? 1 : level.count,
        .last_word = true,
    };
}

static void judge_metric(const struct gate *gate, const struct benchmark *now,
                         const struct metric *metric, const struct sittings *sittings,
                         struct comparisons *comparisons)
{
    if (sittings->count) {
        struct effect effect = effect_of(gate, metric, sittings);
        /* More time in this sitting would not narrow the spread between sittings. */
        gate_judge(gate, now, metric, &effect, comparisons)->settling_budget = NAN;
        return;
    }
    gate_declare_new(gate, now, metric, sittings->otherwise != NULL, comparisons);
}

void judge_history(const struct judge_rules *rules, const struct benchmark *past, size_t past_count,
                   const struct recent_medians *recent, struct benchmark *now,
                   struct comparisons *comparisons)
{
    const struct benchmark *nearest = NULL;
    bool redefined = false;
    FOR_EACH (earlier, past, past_count) {
        if (!nearest && history_comparable(earlier, now))
            nearest = earlier;
        redefined |= !string_equal(earlier->definition, now->definition);
    }
    if (redefined && !nearest)
        caveats_add(&now->caveats, CAVEAT_REDEFINED,
                    "its definition has changed, so earlier runs are no baseline");
    else if (past_count && !nearest)
        caveats_add(&now->caveats, CAVEAT_BASE_FAILED,
                    "it is new, because its earlier sittings failed or were throttled");

    size_t first = comparisons->count;
    if (now->status != BENCHMARK_OK)
        gate_declare_whole(now, VERDICT_FAILED, comparisons);
    else if (nearest)
        gate_list_removed(rules, nearest, now, comparisons);
    FOR_EACH (metric, now->metrics, now->metric_count) {
        if (!gate_compares(metric) || metric->mode != ROUND_SOLO)
            continue;
        struct gate gate = gate_of(rules, now, metric);
        struct sittings sittings =
            gather(past, past_count, recent ? &recent[metric - now->metrics] : NULL, now, metric);
        if (metric_has_samples(metric))
            judge_metric(&gate, now, metric, &sittings, comparisons);
        else
            gate_judge_absent(&gate, now, metric,
                              sittings.nearest ? sittings.nearest : sittings.otherwise,
                              comparisons);
    }
    for (size_t i = first; i < comparisons->count; i++) {
        comparisons->items[i].basis = BASIS_HISTORY;
        if (nearest && comparisons->items[i].evidence)
            gate_check_cut_off(nearest, now, &comparisons->items[i]);
    }
}

bool history_needs_confirming(const struct comparisons *comparisons)
{
    FOR_EACH (comparison, comparisons->items, comparisons->count) {
        /* A coarse clock also reads the same on every run of one sitting. */
        bool no_spread = comparison->base == 0 /* which gives no interval */
                             ? comparison->verdict != VERDICT_INCONCLUSIVE
                             : comparison->low == comparison->high;
        bool exact = comparison->exact && no_spread;
        if (!comparison->gated || !comparison->evidence || exact ||
            comparison->verdict == VERDICT_UNCHANGED)
            continue;
        if (comparison->evidence < LEVEL_ENOUGH_SITTINGS ||
            !(fabs(comparison->change) <= comparison->threshold))
            return true;
    }
    return false;
}
