#include "harness/measure/layout_probe.h"

#include <math.h>
#include <sys/param.h>

#include "harness/judge/paired.h"
#include "stats/summary.h"

enum { MOST_REPEATS = 9 };
/* Brief runs are noisy, and are repeated for so long in each layout. */
static const double LAYOUT_S = 0.1;

/* Each head's rounds against the base's, as logs of ratios; NaN where a run went wrong. */
struct probes {
    enum round_mode mode;
    size_t repeats;
    double ratios[MOST_SIDES][1 + LAYOUT_STRATA]; /* the base as built, and then in each layout */
};

static double median_ratio(const struct metric *base, const struct metric *head, size_t first,
                           size_t repeats)
{
    if (!base || !head || base->sample_count != first + repeats ||
        head->sample_count != first + repeats)
        return NAN;
    double ratios[MOST_REPEATS];
    for (size_t i = 0; i < repeats; i++)
        ratios[i] = log(head->samples[first + i] / base->samples[first + i]);
    return median_of(ratios, repeats);
}

static bool probe(struct executor *executor, size_t layout, struct probes *probes,
                  struct error *err)
{
    struct benchmark *base = executor->sides[0].record;
    const char *name = gate_primary_metric(base);
    size_t kept = benchmark_sample_count(base, name, probes->mode);
    size_t walls = benchmark_sample_count(base, METRIC_WALL_TIME, probes->mode);
    size_t others = benchmark_sample_count(base, METRIC_CPU_TIME, probes->mode);
    bool ok = executor_place_layout(executor, layout, true, err);
    for (size_t i = 0; ok && kept && i < probes->repeats; i++)
        ok = executor_round(executor, probes->mode, err);
    for (size_t side = 1; side < executor->side_count; side++)
        probes->ratios[side][layout] =
            median_ratio(benchmark_metric(base, name, probes->mode),
                         benchmark_metric(executor->sides[side].record, name, probes->mode), kept,
                         probes->repeats);
    FOR_EACH (side, executor->sides, kept ? executor->side_count : 0)
        benchmark_keep_rounds(side->record, probes->mode, walls, others ? others : kept);
    return ok;
}

bool layout_probe(struct executor *executor, enum round_mode mode, double round_s,
                  double allowance_s, struct error *err)
{
    size_t count = MIN(executor->layouts->made, (size_t)LAYOUT_STRATA);
    const struct benchmark *base = executor->sides[0].record;
    if (count < 2 || executor->layouts->most < 2 ||
        (double)(count + 1) * (round_s + executor->restart_s) > allowance_s)
        return true;
    struct probes probes = {mode,
                            .repeats = (size_t)fmax(1, fmin(LAYOUT_S / round_s, MOST_REPEATS))};
    for (size_t layout = 0; layout <= count; layout++)
        if (!probe(executor, layout, &probes, err))
            return false;
    for (size_t side = 1; side < executor->side_count; side++) {
        struct benchmark *head = executor->sides[side].record;
        AUTO(comparisons) change = {0};
        judge_paired_size(base, head, gate_primary_metric(head), &change);
        struct summary summary = summary_of(&probes.ratios[side][1], count);
        double luck = change.count ? expm1(summary.mean - log1p(change.items->change)) : NAN;
        double as_built = expm1(probes.ratios[side][0]);
        if (isfinite(luck + as_built))
            head->layouts =
                (struct layout_summary){head->layouts.count, true, summary.stddev, luck, as_built};
    }
    return true;
}
