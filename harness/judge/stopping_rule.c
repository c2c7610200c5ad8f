#include "harness/judge/stopping_rule.h"

#include <math.h>
#include <sys/param.h>

#include "core/base/text.h"
#include "core/run/meter_table.h"
#include "harness/judge/paired.h"
#include "harness/judge/service_gate.h"
#include "stats/shift.h"

enum {
    FEWEST_ROUNDS = SHIFT_FIRST_LOOK,
    MOST_ROUNDS = 20000,
    /* A lone sitting is judged against others, which differ by more than further runs remove. */
    MOST_LONE_RUNS = 20,
    REPEATS_OF_A_COUNT = 3,
    /* While the solo metrics look calm, tandem rounds get nearly all the time. */
    TANDEM_PER_CALM_SOLO = 15,
    TANDEM_PER_UNEASY_SOLO = 4,
    SOLO_PER_TANDEM = 5, /* once the tandem metrics are settled */
    SETTLING_FACTOR = 3, /* a large change may take this many times the fewest rounds */
};

/* Once there is a regression, other open metrics get no more than this part of the budget. */
static const double AFTERTHOUGHT_SHARE = 0.1;

/* An estimate this far past its threshold is large, and is settled whatever the time. */
static const double LARGE_EXCESS = 0.05;

/* The gated metrics that are still open, by the kind of round that informs them. */
struct open_metrics {
    bool open[ROUND_MODE_COUNT];
    size_t fewest[ROUND_MODE_COUNT];   /* the rounds without which a suspicion cannot be judged */
    size_t settling[ROUND_MODE_COUNT]; /* the most that a large change may take */
    double solo_reach; /* the furthest that a solo metric's estimate goes, in thresholds */
    bool cpu_is_large; /* or another tandem metric */
};

/* The rounds that so many blocks take. */
static size_t rounds_of(const struct stopping_rule *stopping, enum round_mode mode, size_t blocks)
{
    return blocks * (stopping->base ? MAX(stopping->base->block_rounds[mode], 1) : 1);
}

static struct next_round stop(enum benchmark_stop why)
{
    return (struct next_round){.stop = true, .why = why};
}

static struct next_round run(enum round_mode mode)
{
    return (struct next_round){.mode = mode};
}

static void add_open_metric(const struct stopping_rule *stopping, const struct benchmark *head,
                            const struct comparison *comparison, double cpu_change, bool regression,
                            struct open_metrics *open_metrics)
{
    enum round_mode mode = comparison->basis == BASIS_TANDEM ? ROUND_TANDEM : ROUND_SOLO;
    bool wall = string_equal(comparison->metric, METRIC_WALL_TIME);
    double size = isnan(comparison->change) ? INFINITY : fabs(comparison->change);
    /* Wall time that only follows CPU time has nothing of its own to reveal. */
    double own_size = wall ? fmin(size, fabs(comparison->change - cpu_change)) : size;
    const struct metric *metric = benchmark_leading_metric(head, comparison->metric);
    bool may_be_noise = service_gate_may_be_noise(metric, comparison);
    if (regression && (own_size <= comparison->threshold || may_be_noise) &&
        stopping->spent_s + stopping->layouts_s > AFTERTHOUGHT_SHARE * stopping->budget_s)
        return;
    open_metrics->open[mode] = true;
    if (mode == ROUND_SOLO)
        open_metrics->solo_reach =
            fmax(open_metrics->solo_reach,
                 fmin(own_size / comparison->threshold, may_be_noise ? 1 : INFINITY));
    if (size <= comparison->threshold || regression || may_be_noise)
        return;
    size_t fewest = gate_fewest_rounds(gate_of(stopping->rules, head, metric).sure_alpha);
    size_t settling = size > comparison->threshold + LARGE_EXCESS ? SETTLING_FACTOR * fewest : 0;
    for (enum round_mode kind = 0; kind < ROUND_MODE_COUNT; kind++) {
        if (kind != mode && !(wall && mode == ROUND_SOLO && stopping->tandem))
            continue;
        open_metrics->fewest[kind] =
            MAX(open_metrics->fewest[kind], rounds_of(stopping, kind, fewest));
        open_metrics->settling[kind] =
            MAX(open_metrics->settling[kind], rounds_of(stopping, kind, settling));
    }
    open_metrics->cpu_is_large |= settling && mode == ROUND_TANDEM;
}

static void add_open_metrics(const struct stopping_rule *stopping, const struct benchmark *head,
                             struct open_metrics *open_metrics)
{
    AUTO(comparisons) comparisons = {0};
    judge_paired_gates(stopping->rules, stopping->base, head, &comparisons);
    bool regression = false;
    double cpu_change = NAN;
    FOR_EACH (comparison, comparisons.items, comparisons.count) {
        regression |= comparison->gated && comparison->verdict == VERDICT_REGRESSION;
        if (comparison->basis == BASIS_TANDEM && comparison->primary)
            cpu_change = comparison->change;
    }
    FOR_EACH (comparison, comparisons.items, comparisons.count)
        if (comparison->gated && comparison->verdict == VERDICT_INCONCLUSIVE &&
            comparison->evidence && !comparison->futile)
            add_open_metric(stopping, head, comparison, cpu_change, regression, open_metrics);
}

static bool lone_sitting_suffices(const struct stopping_rule *stopping,
                                  const struct benchmark *head)
{
    if (stopping->rounds[ROUND_SOLO] >= MOST_LONE_RUNS)
        return true;
    FOR_EACH (metric, head->metrics, head->metric_count) {
        struct gate gate = gate_of(stopping->rules, head, metric);
        if (!gate.on || !metric_has_samples(metric))
            continue;
        struct summary summary = summary_of(metric->samples, metric->sample_count);
        double radius = summary_interval(&summary, STATED_ALPHA).high - summary.mean;
        if (!(radius <= fmax(gate.fraction * fabs(summary.mean), gate.least_delta)))
            return false;
    }
    return stopping->rounds[ROUND_SOLO] >= FEWEST_ROUNDS;
}

/* Threads, clocks and random seeds can move a program's own counts, so those must first repeat. */
static bool is_settled(const struct metric *metric)
{
    if (!metric_is_self_counted(metric))
        return metric->exact;
    struct summary summary = summary_of(metric->samples, metric->sample_count);
    return summary.count >= REPEATS_OF_A_COUNT && summary.min == summary.max;
}

static bool all_exact(const struct benchmark *benchmark)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        if (metric_has_samples(metric) && !is_settled(metric))
            return false;
    return true;
}

static bool counts_itself(const struct benchmark *benchmark)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        if (metric_is_self_counted(metric))
            return true;
    return false;
}

static bool at_the_limit(const struct stopping_rule *stopping)
{
    return stopping->spent_s + stopping->round_s > stopping->limit_s ||
           stopping->rounds[ROUND_SOLO] + stopping->rounds[ROUND_TANDEM] >= MOST_ROUNDS;
}

static bool out_of_time(const struct stopping_rule *stopping)
{
    enum round_mode mode = stopping->tandem ? ROUND_TANDEM : ROUND_SOLO;
    return at_the_limit(stopping) ||
           (stopping->spent_s + stopping->round_s > stopping->budget_s &&
            stopping->rounds[mode] >= rounds_of(stopping, mode, FEWEST_ROUNDS));
}

static struct next_round finish(const struct stopping_rule *stopping,
                                const struct open_metrics *open_metrics)
{
    bool due[ROUND_MODE_COUNT];
    for (int mode = 0; mode < ROUND_MODE_COUNT; mode++)
        due[mode] =
            stopping->rounds[mode] < MAX(open_metrics->settling[mode],
                                         at_the_limit(stopping) ? 0 : open_metrics->fewest[mode]);
    if (!due[ROUND_SOLO] && !due[ROUND_TANDEM])
        return stop(STOP_BUDGET);
    /* Tandem rounds settle a change soonest. Wall time needs both kinds. */
    bool tandem =
        due[ROUND_TANDEM] && (!due[ROUND_SOLO] || open_metrics->cpu_is_large ||
                              stopping->rounds[ROUND_TANDEM] < stopping->rounds[ROUND_SOLO]);
    return (struct next_round){.mode = tandem ? ROUND_TANDEM : ROUND_SOLO, .overruns = true};
}

static struct next_round next_paired(const struct stopping_rule *stopping)
{
    size_t solo = stopping->rounds[ROUND_SOLO];
    size_t tandem = stopping->rounds[ROUND_TANDEM];
    struct open_metrics open_metrics = {0};
    FOR_EACH (head, stopping->heads, stopping->head_count)
        add_open_metrics(stopping, *head, &open_metrics);
    if (!open_metrics.open[ROUND_SOLO] && !open_metrics.open[ROUND_TANDEM])
        return stop(STOP_EARLY);
    if (out_of_time(stopping))
        return finish(stopping, &open_metrics);
    if (!stopping->tandem)
        return run(ROUND_SOLO);
    /* Wall time needs both kinds: neither is starved, and a suspicion gets enough of each. */
    if (!open_metrics.open[ROUND_TANDEM]) {
        size_t wanted = MIN(solo, 2 * open_metrics.fewest[ROUND_TANDEM]);
        bool tandem_due = tandem < MAX(rounds_of(stopping, ROUND_TANDEM, FEWEST_ROUNDS), wanted) ||
                          tandem * SOLO_PER_TANDEM < solo;
        return run(tandem_due ? ROUND_TANDEM : ROUND_SOLO);
    }
    size_t tandem_per_solo = open_metrics.solo_reach > 1     ? 1
                             : open_metrics.solo_reach > 0.5 ? TANDEM_PER_UNEASY_SOLO
                                                             : TANDEM_PER_CALM_SOLO;
    return run(solo * tandem_per_solo < tandem ? ROUND_SOLO : ROUND_TANDEM);
}

/* Judging takes time in proportion to the rounds so far, and an interim look is seldom due. */
static bool worth_a_look(const struct stopping_rule *stopping)
{
    size_t rounds = stopping->rounds[ROUND_SOLO] + stopping->rounds[ROUND_TANDEM];
    return rounds % (rounds / 32 + 1) == 0 || out_of_time(stopping);
}

struct next_round stopping_rule_next(const struct stopping_rule *stopping)
{
    size_t solo = stopping->rounds[ROUND_SOLO];
    bool tandem_behind = stopping->tandem && stopping->rounds[ROUND_TANDEM] < solo;
    if (stopping->fixed_runs && !tandem_behind && solo >= stopping->fixed_runs)
        return stop(STOP_FIXED);
    if (stopping->fixed_runs || !solo || (tandem_behind && !stopping->rounds[ROUND_TANDEM]))
        return run(tandem_behind ? ROUND_TANDEM : ROUND_SOLO);
    enum round_mode leading = stopping->tandem ? ROUND_TANDEM : ROUND_SOLO;
    if (stopping->rounds[leading] < stopping->least_rounds && !at_the_limit(stopping))
        return run(leading);
    bool exact = !stopping->base || all_exact(stopping->base);
    bool suffices = !stopping->base;
    FOR_EACH (head, stopping->heads, stopping->head_count) {
        exact = exact && all_exact(*head);
        suffices = suffices && lone_sitting_suffices(stopping, *head);
    }
    if (exact)
        return stop(STOP_EARLY);
    if (solo < REPEATS_OF_A_COUNT && counts_itself(stopping->heads[0]))
        return run(ROUND_SOLO);
    if (stopping->base)
        return worth_a_look(stopping) ? next_paired(stopping)
                                      : run(stopping->tandem ? stopping->last_mode : ROUND_SOLO);
    if (suffices)
        return stop(STOP_EARLY);
    return out_of_time(stopping) ? stop(STOP_BUDGET) : run(ROUND_SOLO);
}

enum limit stopping_rule_limit(const struct stopping_rule *stopping, enum benchmark_stop why)
{
    if (why != STOP_BUDGET)
        return why == STOP_FIXED ? LIMIT_RUNS : LIMIT_NONE;
    if (stopping->rounds[ROUND_SOLO] + stopping->rounds[ROUND_TANDEM] >= MOST_ROUNDS)
        return LIMIT_ROUNDS;
    if (at_the_limit(stopping))
        return LIMIT_TOTAL_BUDGET;
    /* A larger budget of its own may only run into the suite's. */
    return isfinite(stopping->limit_s) ? LIMIT_EITHER_BUDGET : LIMIT_BUDGET;
}

size_t stopping_rule_most_rounds(const struct stopping_rule *stopping)
{
    if (stopping->fixed_runs)
        return stopping->fixed_runs * (stopping->tandem ? 2 : 1);
    return stopping->base ? MOST_ROUNDS : MOST_LONE_RUNS;
}
