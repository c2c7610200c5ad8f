#include "harness/judge/slow_rounds.h"

#include <math.h>
#include <sys/param.h>

#include "core/base/text.h"
#include "stats/distribution.h"
#include "stats/shift.h"

/* The standard deviation of a long tandem round's log ratio is taken to be about this, as if from
 * so many degrees of freedom. So few leave room for a program with several times as much. */
static const double USUAL_SPREAD = 0.0125;
enum { USUAL_FREEDOM = 4, LAYOUT_FREEDOM = 30 };
/* Of one side over its layouts, until that has been measured. */
static const double USUAL_LAYOUT_SPREAD = 0.04;
static const double ALPHA_SHARE = 0.25;
/* Solo rounds are noisy, but a change that they do not show this much of may be a run's luck. */
static const double LEAST_SOLO_SHARE = 1.0 / 3;
static const double MOST_FAULT_SPREAD = 0.02;
enum { SPARE_FAULTS = 200 };

struct summary judge_log_ratios(const struct metric *over, const struct metric *under)
{
    size_t count = over && under ? MIN(over->sample_count, under->sample_count) : 0;
    AUTO_FREE double *ratios = alloc_zeroed(count, sizeof *ratios);
    for (size_t i = 0; i < count; i++)
        ratios[i] = log(over->samples[i] / under->samples[i]);
    return summary_of(ratios, count);
}

static struct summary log_ratios(const struct benchmark *base, const struct benchmark *head,
                                 enum round_mode mode)
{
    return judge_log_ratios(benchmark_metric(head, METRIC_CPU_TIME, mode),
                            benchmark_metric(base, METRIC_CPU_TIME, mode));
}

/* Page faults owe nothing to the machine's speed. Where they vary, as under a garbage collector or
 * a JIT compiler, so may the work. */
static bool repeats_its_work(const struct benchmark *side)
{
    double least = INFINITY;
    double most = 0;
    for (enum round_mode mode = 0; mode < ROUND_MODE_COUNT; mode++) {
        const struct metric *faults = benchmark_metric(side, METRIC_PAGE_FAULTS, mode);
        FOR_EACH (count, faults ? faults->samples : NULL, faults ? faults->sample_count : 0) {
            least = fmin(least, *count);
            most = fmax(most, *count);
        }
    }
    return most - least <= MOST_FAULT_SPREAD * most + SPARE_FAULTS;
}

static double layout_variance(const struct benchmark *side, size_t rounds)
{
    const struct layout_summary *layouts = &side->layouts;
    double spread = layouts->probed ? layouts->spread : USUAL_LAYOUT_SPREAD;
    return layouts->count ? spread * spread / (double)MIN(rounds, layouts->count) : 0;
}

static struct interval interval_of(const struct summary *ratios, double layout_error, double alpha)
{
    size_t own_freedom = ratios->count - 1;
    double squares = USUAL_FREEDOM * USUAL_SPREAD * USUAL_SPREAD +
                     (own_freedom ? (double)own_freedom * ratios->stddev * ratios->stddev : 0);
    size_t freedom = USUAL_FREEDOM + own_freedom;
    double error = sqrt(squares / (double)freedom / (double)ratios->count);
    double radius = hypot(student_critical(ALPHA_SHARE * alpha, freedom) * error,
                          student_critical(ALPHA_SHARE * alpha, LAYOUT_FREEDOM) * layout_error);
    return (struct interval){expm1(ratios->mean - radius), expm1(ratios->mean + radius)};
}

void slow_rounds_bound(const struct benchmark *base, const struct benchmark *head,
                       const struct metric *metric, double sure_alpha, struct effect *effect)
{
    if (isfinite(effect->sure.low) || metric->mode != ROUND_TANDEM || head->stop == STOP_FIXED ||
        !string_equal(metric->name, METRIC_CPU_TIME) || effect->evidence >= SHIFT_FIRST_LOOK ||
        !(fmin(effect->base, effect->head) >= SLOW_RUN_S) || !repeats_its_work(base) ||
        !repeats_its_work(head))
        return;
    struct summary tandem = log_ratios(base, head, ROUND_TANDEM);
    struct summary solo = log_ratios(base, head, ROUND_SOLO);
    if (!(solo.mean / tandem.mean >= LEAST_SOLO_SHARE))
        return;
    double layout_error =
        sqrt(layout_variance(base, tandem.count) + layout_variance(head, tandem.count));
    struct interval sure = interval_of(&tandem, layout_error, sure_alpha);
    if (sure.low > 0 || sure.high < 0) {
        effect->sure = sure;
        effect->stated = interval_of(&tandem, layout_error, STATED_ALPHA);
    }
}
