#include "harness/measure/split_tandem.h"

#include <math.h>

#include "harness/judge/paired.h"
#include "harness/judge/slow_rounds.h"

enum { ROUNDS_TO_TELL_NOISE = 4 };
/* On one CPU, rounds vary by about this much, and take longer by the number of CPUs given up. */
static const double ONE_CPU_SPREAD = 0.01;
/* A program that sizes its pool of threads by its CPUs runs other code on one. */
static const double LEAST_THREAD_SHARE = 0.8;
/* Shared caches cost less than this, and a spinning wait more. */
static const double MOST_WORK_RATIO = 1.45;

static const struct metric *tandem(const struct benchmark *record, const char *name)
{
    return benchmark_metric(record, name, ROUND_TANDEM);
}

static bool one_cpu_would_be_quicker(const struct stopping_rule *stopping)
{
    const struct metric *base = tandem(stopping->base, METRIC_CPU_TIME);
    double cpus = exp(judge_log_ratios(base, tandem(stopping->base, METRIC_WALL_TIME)).median);
    bool noisy = false;
    FOR_EACH (head, stopping->heads, stopping->head_count) {
        struct summary change = judge_log_ratios(tandem(*head, METRIC_CPU_TIME), base);
        /* A change that stands out even so may be contention, which one CPU would hide. */
        if (change.count < ROUNDS_TO_TELL_NOISE ||
            fabs(change.mean) > 3 * change.stddev / sqrt((double)change.count))
            return false;
        noisy |= change.stddev > ONE_CPU_SPREAD * sqrt(2 * fmax(cpus, 1));
    }
    return noisy;
}

static bool is_open(const struct stopping_rule *stopping, bool wall_time)
{
    AUTO(comparisons) comparisons = {0};
    FOR_EACH (head, stopping->heads, stopping->head_count)
        judge_paired_gates(stopping->rules, stopping->base, *head, &comparisons);
    FOR_EACH (each, comparisons.items, comparisons.count)
        if (each->verdict == VERDICT_INCONCLUSIVE && each->basis == BASIS_TANDEM &&
            string_equal(each->metric, METRIC_WALL_TIME) == wall_time)
            return true;
    return false;
}

size_t split_tandem_plan(struct split_tandem *split, const struct stopping_rule *stopping,
                         struct runner *runners, size_t count)
{
    split->wall_rounds = benchmark_sample_count(stopping->base, METRIC_WALL_TIME, ROUND_TANDEM);
    split->cpu_rounds = benchmark_sample_count(stopping->base, METRIC_CPU_TIME, ROUND_TANDEM);
    if (split->state == SPLIT_UNTRIED && stopping->spent_s < stopping->budget_s / 2 &&
        one_cpu_would_be_quicker(stopping) && is_open(stopping, false))
        split->state = SPLIT_ON_TRIAL;
    split->sliced = split->state == SPLIT_IN_USE
                        ? is_open(stopping, true) &&
                              (split->wall_rounds <= split->cpu_rounds || !is_open(stopping, false))
                        : split->state != SPLIT_ON_TRIAL;
    FOR_EACH (runner, runners, count)
        runner->options.follows_sharers = split->state == SPLIT_ON_TRIAL;
    if (split->state == SPLIT_ON_TRIAL)
        return 0;
    return split->sliced ? split->wall_rounds : split->cpu_rounds;
}

static bool behaved_as_usual(const struct runner *runner)
{
    const struct child_report *report = &runner->outcome.report;
    const struct metric *cpu = tandem(runner->record, METRIC_CPU_TIME);
    double cpu_ns = (double)(report->usage.user_ns + report->usage.sys_ns);
    double threads = (cpu_ns + (double)report->usage.queue_ns) / (double)report->usage.wall_ns;
    double ratio = cpu_ns / 1e9 / median_of(cpu->samples, cpu->sample_count);
    return !report->pin_errno && report->usage.queue_ns >= 0 &&
           threads >= LEAST_THREAD_SHARE * judge_parallelism(runner->record) &&
           fmax(ratio, 1 / ratio) <= MOST_WORK_RATIO;
}

void split_tandem_forget(const struct split_tandem *split, struct benchmark *record)
{
    benchmark_keep_rounds(record, ROUND_TANDEM, split->wall_rounds, split->cpu_rounds);
}

/* The trial's samples, which come last, start their series afresh. */
static void keep_trial_alone(struct benchmark *record)
{
    FOR_EACH (metric, record->metrics, record->metric_count)
        if (metric->mode == ROUND_TANDEM && metric->sample_count &&
            !string_equal(metric->name, METRIC_WALL_TIME))
            metric->samples[0] = metric->samples[metric->sample_count - 1];
}

bool split_tandem_review(struct split_tandem *split, const struct runner *runners, size_t count,
                         bool failed)
{
    bool trial = split->state == SPLIT_ON_TRIAL;
    if (!trial && (failed || split->state != SPLIT_IN_USE))
        return false;
    bool fit = !failed;
    FOR_EACH (runner, runners, trial && fit ? count : 0)
        if (runner->config && tandem(runner->record, METRIC_CPU_TIME))
            fit &= behaved_as_usual(runner);
    split->state = fit ? SPLIT_IN_USE : SPLIT_UNFIT;
    split->cpu_rounds = trial && fit ? 0 : split->cpu_rounds;
    FOR_EACH (runner, runners, count) {
        if (!runner->config)
            continue;
        if (trial && fit)
            keep_trial_alone(runner->record);
        benchmark_keep_rounds(runner->record, ROUND_TANDEM, split->wall_rounds + split->sliced,
                              split->cpu_rounds + (fit && !split->sliced));
    }
    return trial && fit;
}
