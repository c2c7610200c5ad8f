#include "harness/judge/paired.h"

#include <math.h>
#include <sys/param.h>

#include "core/base/text.h"
#include "core/run/custom_metric.h"
#include "core/run/harness_table.h"
#include "harness/judge/sameness_rule.h"
#include "harness/judge/slow_rounds.h"
#include "stats/distribution.h"
#include "stats/early_look.h"
#include "stats/shift.h"

static const enum looks looks[STOP_COUNT] = {
    [STOP_EARLY] = LOOK_INTERIM, [STOP_BUDGET] = LOOK_LAST, [STOP_FIXED] = LOOK_ONLY};

struct pairing {
    const struct benchmark *base;
    const struct benchmark *head;
    enum looks look;
    double stated_alpha;
    double sure_alpha;
    bool early;    /* the stated interval is an early look's */
    bool of_sleep; /* which can be had from fewer rounds */
};

static struct effect effect_of_differences(const struct pairing *pairing, enum round_mode mode,
                                           const double *differences, size_t count)
{
    size_t layouts = MAX(pairing->base->layouts.count, pairing->head->layouts.count);
    struct blocking blocking = {pairing->head->block_rounds[mode], layouts,
                                layouts ? LAYOUT_STRATA : 1};
    enum looks look = pairing->look;
    struct effect effect = {
        .estimate = shift_estimate(differences, count, blocking, look),
        .stated = look == LOOK_LAST
                      ? shift_leaning_interval(differences, count, blocking, pairing->stated_alpha)
                      : shift_interval(differences, count, blocking, look, pairing->stated_alpha),
        .sure = shift_interval(differences, count, blocking, look, pairing->sure_alpha),
        .evidence = count,
        .last_word = look != LOOK_INTERIM,
    };
    struct early_look early = early_look_at(differences, pairing->early ? count : 0, blocking,
                                            pairing->of_sleep, pairing->stated_alpha);
    if (early.interval.high - early.interval.low < effect.stated.high - effect.stated.low) {
        effect.estimate = early.estimate;
        effect.stated = early.interval;
    }
    return effect;
}

static void convert(struct effect *effect, double (*function)(double))
{
    double *numbers[] = {&effect->estimate, &effect->stated.low, &effect->stated.high,
                         &effect->sure.low, &effect->sure.high};
    FOR_EACH (number, numbers, COUNT_OF(numbers))
        **number = isinf(**number) ? **number : function(**number);
}

/* Noise multiplies, so ratios are the thing to average, where all the values allow it. */
static struct effect effect_of_samples(const struct pairing *pairing, enum round_mode mode,
                                       const double *base, const double *head, size_t count)
{
    double typical = median_of(base, count);
    bool positive = true;
    for (size_t i = 0; i < count; i++)
        positive &= base[i] > 0 && head[i] > 0;
    AUTO_FREE double *differences = alloc_zeroed(count, sizeof *differences);
    for (size_t i = 0; i < count; i++)
        differences[i] = positive ? log(head[i] / base[i])
                                  : (head[i] - base[i]) / (typical == 0 ? 1 : fabs(typical));
    struct effect effect = effect_of_differences(pairing, mode, differences, count);
    if (positive)
        convert(&effect, expm1);
    effect.base = typical;
    effect.head = median_of(head, count);
    return effect;
}

static bool never_varies(const struct metric *metric)
{
    for (size_t i = 1; i < metric->sample_count; i++)
        if (metric->samples[i] != metric->samples[0])
            return false;
    return true;
}

/* Such a value owes nothing to chance or to layout. */
static bool always_the_same(const struct metric *base, const struct metric *head)
{
    return head->sample_count > 1 && never_varies(base) && never_varies(head);
}

/* The kernel's counts are whole, so a few small ones often tie, which looks like no noise at all.
 * Rounding alone gives each side a variance of a twelfth. */
static void allow_for_ties(const struct metric *metric, double alpha, struct effect *effect)
{
    bool of_kernel =
        string_equal(metric->meter, METER_RUSAGE) || string_equal(metric->meter, METER_PERF);
    if (!of_kernel || !string_equal(metric->unit, UNIT_COUNT) ||
        string_equal(metric->scope, SCOPE_ITERATION) || !effect->evidence)
        return;
    double radius = student_critical(alpha, effect->evidence - 1) *
                    sqrt(2.0 / 12 / (double)effect->evidence) / fmax(effect->base, 1);
    effect->sure.low = fmin(effect->sure.low, effect->estimate - radius);
    effect->sure.high = fmax(effect->sure.high, effect->estimate + radius);
}

static struct effect effect_of_metrics(const struct pairing *pairing, const struct metric *base,
                                       const struct metric *head)
{
    size_t count = MIN(base->sample_count, head->sample_count);
    struct effect effect =
        effect_of_samples(pairing, head->mode, base->samples, head->samples, count);
    allow_for_ties(head, pairing->sure_alpha, &effect);
    if (head->exact && never_varies(base) && never_varies(head))
        effect.stated = effect.sure = (struct interval){effect.estimate, effect.estimate};
    return effect;
}

/* A side's solo runs: wall time is CPU time, time in a run queue, and time asleep. */
struct parts {
    const double *wall;
    const double *cpu;
    const double *queue; /* NULL where the kernel does not say */
    size_t count;
};

static struct parts parts_of(const struct benchmark *benchmark)
{
    const struct metric *wall = benchmark_metric(benchmark, METRIC_WALL_TIME, ROUND_SOLO);
    const struct metric *cpu = benchmark_metric(benchmark, METRIC_CPU_TIME, ROUND_SOLO);
    const struct metric *queue = benchmark_metric(benchmark, METRIC_QUEUE_TIME, ROUND_SOLO);
    if (!wall || !cpu)
        return (struct parts){0};
    size_t count = MIN(wall->sample_count, cpu->sample_count);
    return (struct parts){wall->samples, cpu->samples,
                          queue && queue->sample_count >= count ? queue->samples : NULL, count};
}

static double queued(const struct parts *parts, size_t round)
{
    return parts->queue ? parts->queue[round] : 0;
}

double judge_parallelism(const struct benchmark *benchmark)
{
    struct parts parts = parts_of(benchmark);
    AUTO_FREE double *ratios = alloc_zeroed(parts.count, sizeof *ratios);
    /* Starting and ending a process overlap with its parent's work, for a moment. */
    const struct metric *wall = benchmark_metric(benchmark, METRIC_WALL_TIME, ROUND_SOLO);
    double overlap_s = wall && string_equal(wall->scope, SCOPE_ITERATION) ? 0 : 0.002;
    for (size_t i = 0; i < parts.count; i++)
        ratios[i] = (parts.cpu[i] + queued(&parts, i)) / (parts.wall[i] + overlap_s);
    return median_of(ratios, parts.count);
}

/* Time in the queue is other programs' doing. The caller frees the result. */
static double *unqueued_wall(const struct parts *parts, size_t count)
{
    double *times = alloc_zeroed(count, sizeof *times);
    for (size_t i = 0; i < count; i++)
        times[i] = fmax(parts->wall[i] - queued(parts, i), fmin(parts->cpu[i], parts->wall[i]));
    return times;
}

static void add_weighted(struct effect *sum, const struct effect *part, double weight)
{
    sum->estimate += weight * part->estimate;
    sum->stated.low += weight * part->stated.low;
    sum->stated.high += weight * part->stated.high;
    sum->sure.low += weight * part->sure.low;
    sum->sure.high += weight * part->sure.high;
}

/* A program may behave otherwise beside its twin, so solo rounds have the last word. */
static struct effect unless_belied(struct effect shared, struct effect solo)
{
    return solo.sure.low > shared.estimate || solo.sure.high < shared.estimate ? solo : shared;
}

/* Only time slices give a tandem round a wall time. */
static struct effect effect_of_slices(const struct pairing *pairing, struct effect sliced)
{
    struct parts base = parts_of(pairing->base);
    struct parts head = parts_of(pairing->head);
    size_t count = MIN(base.count, head.count);
    return count ? unless_belied(
                       sliced, effect_of_samples(pairing, ROUND_SOLO, base.wall, head.wall, count))
                 : sliced;
}

/* A serial program's wall time swings with the machine's speed and load, but its time asleep does
 * not, and tandem rounds know the change in CPU time well. So the two parts are judged apart. */
static struct effect effect_by_parts(const struct pairing *whole, size_t count)
{
    struct parts base = parts_of(whole->base);
    struct parts head = parts_of(whole->head);
    if (!base.queue || !head.queue)
        base.queue = head.queue = NULL; /* taken off one side alone, load would pass for a change */
    AUTO_FREE double *base_wall = unqueued_wall(&base, count);
    AUTO_FREE double *head_wall = unqueued_wall(&head, count);
    const struct metric *base_cpu = benchmark_metric(whole->base, METRIC_CPU_TIME, ROUND_TANDEM);
    const struct metric *head_cpu = benchmark_metric(whole->head, METRIC_CPU_TIME, ROUND_TANDEM);
    struct effect solo = effect_of_samples(whole, ROUND_SOLO, base_wall, head_wall, count);
    if (!metric_has_samples(base_cpu) || !metric_has_samples(head_cpu))
        return solo;

    struct pairing half = *whole;
    half.stated_alpha /= 2;
    half.sure_alpha /= 2;
    double typical = median_of(base_wall, count);
    AUTO_FREE double *more_sleep = alloc_zeroed(count, sizeof *more_sleep);
    for (size_t i = 0; i < count; i++)
        more_sleep[i] = ((head_wall[i] - head.cpu[i]) - (base_wall[i] - base.cpu[i])) / typical;
    struct effect cpu = effect_of_metrics(&half, base_cpu, head_cpu);
    half.of_sleep = true;
    struct effect effect = effect_of_differences(&half, ROUND_SOLO, more_sleep, count);
    add_weighted(&effect, &cpu, fmax(fmin(median_of(base.cpu, count) / typical, 1), 1e-9));
    return unless_belied(effect, solo);
}

static struct effect effect_of(const struct pairing *pairing, const struct metric *base,
                               const struct metric *head)
{
    struct effect plain = effect_of_metrics(pairing, base, head);
    if (string_equal(head->name, METRIC_WALL_TIME) && head->mode == ROUND_TANDEM)
        return effect_of_slices(pairing, plain);
    if (!string_equal(head->name, METRIC_WALL_TIME) || string_equal(head->scope, SCOPE_GENERATOR) ||
        !(judge_parallelism(pairing->base) <= MOST_SERIAL_PARALLELISM) ||
        !(judge_parallelism(pairing->head) <= MOST_SERIAL_PARALLELISM))
        return plain;
    struct effect effect =
        effect_by_parts(pairing, MIN(parts_of(pairing->base).count, parts_of(pairing->head).count));
    effect.base = plain.base;
    effect.head = plain.base * (1 + effect.estimate); /* one round's own time would belie it */
    return effect;
}

/* While measuring may still stop: the sharper effect of an early look, if that shows no change. */
static void try_early_look(struct pairing pairing, const struct gate *gate,
                           const struct metric *base, const struct metric *head,
                           struct effect *effect)
{
    double threshold = fmax(gate->fraction, gate->least_delta / fabs(effect->base));
    if (pairing.look != LOOK_INTERIM || effect->base == 0 || fabs(effect->estimate) > threshold ||
        gate_verdict(effect, threshold, false) != VERDICT_INCONCLUSIVE)
        return;
    pairing.early = true;
    struct effect early = effect_of(&pairing, base, head);
    if (gate_verdict(&early, threshold, false) == VERDICT_UNCHANGED)
        *effect = early;
}

/* On a machine with no CPU to spare, threads save no time, and wall time cannot show their loss. */
static void note_parallelism(const struct pairing *pairing, struct comparison *comparison)
{
    double base = judge_parallelism(pairing->base);
    double head = judge_parallelism(pairing->head);
    if (fmax(base, head) > MOST_SERIAL_PARALLELISM * fmax(fmin(base, head), 1))
        alloc_replace(&comparison->note,
                      alloc_format("threads running or ready to run: %.1f in the base, %.1f in the "
                                   "head",
                                   base, head));
}

static void judge_metric(const struct gate *gate, const struct benchmark *base,
                         const struct benchmark *head, const struct metric *metric,
                         struct comparisons *comparisons)
{
    const struct metric *before = base ? benchmark_metric(base, metric->name, metric->mode) : NULL;
    bool was_measured = before && metric_has_samples(before);
    /* Both sides' output is read by the same rules, so only the program can have changed a unit. */
    bool printed = was_measured && meter_is_self_reported(metric->meter) &&
                   string_equal(before->meter, metric->meter);
    if (!metric_has_samples(metric)) {
        gate_judge_absent(gate, head, metric, was_measured ? before : NULL, comparisons);
    } else if (printed && gate->on && !string_equal(before->unit, metric->unit)) {
        AUTO_FREE char *reason =
            alloc_format("its unit was '%s', and is now '%s'", before->unit, metric->unit);
        gate_judge_absent(gate, head, &(struct metric){.status = METRIC_MISSING, .reason = reason},
                          before, comparisons);
    } else if (!was_measured || !(printed ? string_equal(before->unit, metric->unit)
                                          : metric_same_series(before, metric))) {
        gate_declare_new(gate, head, metric, was_measured, comparisons);
    } else {
        struct pairing pairing = {base, head, looks[head->stop], STATED_ALPHA,
                                  .sure_alpha = gate->sure_alpha};
        struct effect effect = effect_of(&pairing, before, metric);
        try_early_look(pairing, gate, before, metric, &effect);
        slow_rounds_bound(base, head, metric, gate->sure_alpha, &effect);
        /* Two medians differ by the very noise that pairing cancels, and would belie the change. */
        if (!never_varies(before) || !never_varies(metric))
            effect.head =
                effect.base + effect.estimate * (effect.base == 0 ? 1 : fabs(effect.base));
        struct comparison *comparison = gate_judge(gate, head, metric, &effect, comparisons);
        if (!metric->exact)
            comparison->layouts = head->layouts;
        /* A base with a finding is another head, which this one's finding is not about. */
        if (!base->sameness.finding && !always_the_same(before, metric))
            sameness_rule_apply(head, metric, &effect, comparison);
        gate_check_cut_off(base, head, comparison);
        gate_check_scaled(gate, before, comparison);
        if (string_equal(metric->name, METRIC_WALL_TIME))
            note_parallelism(&pairing, comparison);
    }
}

static void judge_metrics(const struct judge_rules *rules, const struct benchmark *base,
                          const struct benchmark *head, bool ungated_too,
                          struct comparisons *comparisons)
{
    FOR_EACH (metric, head->metrics, head->metric_count) {
        if (!gate_compares(metric) || metric != benchmark_leading_metric(head, metric->name))
            continue;
        struct gate gate = gate_of(rules, head, metric);
        if (gate.on || ungated_too)
            judge_metric(&gate, base, head, metric, comparisons);
    }
}

void judge_paired_gates(const struct judge_rules *rules, const struct benchmark *base,
                        const struct benchmark *head, struct comparisons *comparisons)
{
    judge_metrics(rules, base, head, false, comparisons);
}

void judge_paired_size(const struct benchmark *base, const struct benchmark *head,
                       const char *metric, struct comparisons *comparisons)
{
    struct benchmark plain = *head;
    plain.stop = STOP_FIXED;
    const struct metric *leading = benchmark_leading_metric(head, metric);
    if (leading)
        judge_metric(&(struct gate){.sure_alpha = STATED_ALPHA}, base, &plain, leading,
                     comparisons);
}

struct effect judge_paired_any(const struct benchmark *one, const struct benchmark *other,
                               const struct metric *metric, double sure_alpha)
{
    struct pairing pairing = {one, other, looks[MIN(one->stop, other->stop)], STATED_ALPHA,
                              .sure_alpha = sure_alpha};
    return effect_of(&pairing, benchmark_metric(one, metric->name, metric->mode),
                     benchmark_metric(other, metric->name, metric->mode));
}

void judge_paired(const struct judge_rules *rules, const struct benchmark *base,
                  const struct benchmark *head, struct comparisons *comparisons)
{
    if (head->status != BENCHMARK_OK) {
        gate_declare_whole(head, VERDICT_FAILED, comparisons);
        return;
    }
    judge_metrics(rules, base, head, true, comparisons);
    if (base)
        gate_list_removed(rules, base, head, comparisons);
}
