#include "harness/judge/pace.h"

#include <math.h>

#include "core/text.h"
#include "harness/judge/paired.h"
#include "stats/shift.h"

enum {
    FEWEST_ROUNDS = SHIFT_FIRST_LOOK,
    MOST_ROUNDS = 20000,
    /* A lone sitting is judged against others, which differ by more than further runs remove. */
    MOST_LONE_RUNS = 20,
    /* While no solo metric looks suspicious, tandem rounds get nearly all the time. */
    TANDEM_PER_SOLO = 7,
};

/* Once there is a regression, other open metrics get no more than this part of the budget. */
static const double AFTERTHOUGHT_SHARE = 0.1;

/* The gated metrics that are still open, by the kind of round that informs them. */
struct doubts {
    bool open[ROUND_MODE_COUNT];
    bool suspicious[ROUND_MODE_COUNT]; /* and estimated past the threshold */
    bool regression;
};

static struct next_step stop(enum benchmark_stop why)
{
    return (struct next_step){.stop = true, .why = why};
}

static struct next_step run(enum round_mode mode)
{
    return (struct next_step){.mode = mode};
}

static struct doubts doubts_of(const struct pace *pace)
{
    AUTO(comparisons) comparisons = {0};
    judge_paired(pace->rules, pace->base, pace->head, &comparisons);
    double cpu_change = 0;
    FOR_EACH (comparison, comparisons.items, comparisons.count)
        if (comparison->basis == BASIS_TANDEM && comparison->primary)
            cpu_change = comparison->change;

    struct doubts doubts = {0};
    FOR_EACH (comparison, comparisons.items, comparisons.count) {
        doubts.regression |= comparison->gated && comparison->verdict == VERDICT_REGRESSION;
        if (!comparison->gated || comparison->verdict != VERDICT_INCONCLUSIVE ||
            !comparison->evidence)
            continue;
        enum round_mode mode = comparison->basis == BASIS_TANDEM ? ROUND_TANDEM : ROUND_SOLO;
        /* Wall time that only follows CPU time has nothing of its own to reveal. */
        double explained = string_equal(comparison->metric, METRIC_WALL_TIME) ? cpu_change : 0;
        doubts.open[mode] = true;
        doubts.suspicious[mode] |= !(fabs(comparison->change) <= comparison->threshold) &&
                                   !(fabs(comparison->change - explained) <= comparison->threshold);
    }
    return doubts;
}

static bool lone_sitting_suffices(const struct pace *pace)
{
    if (pace->rounds[ROUND_SOLO] >= MOST_LONE_RUNS)
        return true;
    FOR_EACH (metric, pace->head->metrics, pace->head->metric_count) {
        struct gate gate = gate_of(pace->rules, pace->head, metric);
        if (!gate.on || !metric_has_samples(metric))
            continue;
        struct summary summary = summary_of(metric->samples, metric->sample_count);
        double radius = summary_interval(&summary, STATED_ALPHA).high - summary.mean;
        if (!(radius <= fmax(gate.fraction * fabs(summary.mean), gate.least_delta)))
            return false;
    }
    return pace->rounds[ROUND_SOLO] >= FEWEST_ROUNDS;
}

static bool all_exact(const struct benchmark *benchmark)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        if (!metric->exact && metric_has_samples(metric))
            return false;
    return true;
}

static bool out_of_time(const struct pace *pace)
{
    size_t rounds = pace->rounds[pace->tandem ? ROUND_TANDEM : ROUND_SOLO];
    double after_s = pace->spent_s + pace->round_s;
    return after_s > pace->limit_s || (after_s > pace->budget_s && rounds >= FEWEST_ROUNDS) ||
           pace->rounds[ROUND_SOLO] + pace->rounds[ROUND_TANDEM] >= MOST_ROUNDS;
}

static struct next_step next_paired(const struct pace *pace)
{
    size_t solo = pace->rounds[ROUND_SOLO];
    size_t tandem = pace->rounds[ROUND_TANDEM];
    struct doubts doubts = doubts_of(pace);
    if (doubts.regression && pace->spent_s > AFTERTHOUGHT_SHARE * pace->budget_s)
        for (int mode = 0; mode < ROUND_MODE_COUNT; mode++)
            doubts.open[mode] = doubts.suspicious[mode];
    if (!doubts.open[ROUND_SOLO] && !doubts.open[ROUND_TANDEM])
        return stop(STOP_EARLY);
    if (out_of_time(pace))
        return stop(STOP_BUDGET);
    if (!pace->tandem)
        return run(ROUND_SOLO);
    /* Wall time needs both kinds, so neither is ever starved. */
    if (!doubts.open[ROUND_TANDEM])
        return run(solo < FEWEST_ROUNDS * tandem && tandem >= FEWEST_ROUNDS ? ROUND_SOLO
                                                                            : ROUND_TANDEM);
    bool solo_due = solo * (doubts.suspicious[ROUND_SOLO] ? 1 : TANDEM_PER_SOLO) < tandem;
    return run(solo_due ? ROUND_SOLO : ROUND_TANDEM);
}

/* Judging takes time in proportion to the rounds so far, and an interim look is seldom due. */
static bool worth_a_look(const struct pace *pace)
{
    size_t rounds = pace->rounds[ROUND_SOLO] + pace->rounds[ROUND_TANDEM];
    return rounds % (rounds / 64 + 1) == 0 || out_of_time(pace);
}

struct next_step pace_next(const struct pace *pace)
{
    size_t solo = pace->rounds[ROUND_SOLO];
    bool tandem_behind = pace->tandem && pace->rounds[ROUND_TANDEM] < solo;
    if (pace->fixed_runs && !tandem_behind && solo >= pace->fixed_runs)
        return stop(STOP_FIXED);
    if (pace->fixed_runs || !solo || (tandem_behind && !pace->rounds[ROUND_TANDEM]))
        return run(tandem_behind ? ROUND_TANDEM : ROUND_SOLO);
    if (all_exact(pace->head))
        return stop(STOP_EARLY);
    if (pace->base)
        return worth_a_look(pace) ? next_paired(pace) : run(pace->last_mode);
    if (lone_sitting_suffices(pace))
        return stop(STOP_EARLY);
    return out_of_time(pace) ? stop(STOP_BUDGET) : run(ROUND_SOLO);
}

size_t pace_most_rounds(const struct pace *pace)
{
    if (pace->fixed_runs)
        return pace->fixed_runs * (pace->tandem ? 2 : 1);
    return pace->base ? MOST_ROUNDS : MOST_LONE_RUNS;
}
