#include "harness/judge/suite_mean.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "core/base/text.h"
#include "core/verdict/sharded_result.h"
#include "harness/judge/gate.h"
#include "stats/combination.h"

/* Stopping when an estimate looks settled biases it, and in like benchmarks the same way, so that
 * no number of them averages it out. This part of its margin is set aside for that. */
static const double EARLY_STOP_BIAS = 0.5;
/* Measuring on past the budget only while an estimate looks large biases it toward zero. This part
 * is set aside for that after the fewest rounds, and less in proportion to more. */
static const double OVERRUN_BIAS = 0.4;
enum { FEWEST_ROUNDS = 5 };

struct member {
    struct comparison *row;
    const char *machine; /* NULL unless several machines each measured the whole suite */
    size_t side;         /* the position of its run */
    const char *metric;
};

/* The members of one mean, in which those of one benchmark are adjacent. */
struct group {
    struct member *members;
    size_t count;
};

static int by_mean(const struct member *a, const struct member *b)
{
    int order = strcmp(string_or_empty(a->machine), string_or_empty(b->machine));
    order = order ? order : ORDER(a->side, b->side);
    order = order ? order : strcmp(string_or_empty(a->row->side), string_or_empty(b->row->side));
    order = order ? order : strcmp(a->metric, b->metric);
    return order ? order : a->row->term.higher_is_better - b->row->term.higher_is_better;
}

static int by_mean_then_benchmark(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    int order = by_mean(a, b);
    order = order ? order : b->row->gated - a->row->gated;
    order = order ? order : strcmp(a->row->benchmark, b->row->benchmark);
    return order ? order : strcmp(a->row->metric, b->row->metric);
}

static size_t position_of_side(const struct result *result, const char *side)
{
    for (size_t i = 0; side && i < result->runs.count; i++)
        if (string_equal(result->runs.items[i].side, side))
            return i;
    return 0;
}

static struct group list_members(struct result *result)
{
    bool by_machine = sharded_shard_count(result) > 1 && sharded_repeats_shards(result);
    struct group all = {0};
    FOR_EACH (row, result->comparisons.items, result->comparisons.count) {
        row->term.mean = 0;
        if (row->term.margin >= 0 && row->base > 0 && row->change > -1)
            *ARRAY_PUSH(all.members, all.count) = (struct member){
                row, by_machine ? row->machine : NULL,
                result->kind == RESULT_COMPARE ? position_of_side(result, row->side) : 0,
                row->term.inner_metric ? row->term.inner_metric : row->metric};
    }
    SORT(all.members, all.count, by_mean_then_benchmark);
    return all;
}

/* What ran the same code counts as exactly no change, whatever luck its timing had. */
static double margin_of(const struct comparison *row)
{
    return row->same ? 0 : row->term.margin;
}

static struct error_term error_of(const struct comparison *row)
{
    /* Trimming leaves about half of the rounds as degrees of freedom. With few, the margin has been
     * widened in other ways, which a low count here would undo. */
    size_t freedom = row->basis == BASIS_HISTORY ? MAX(row->evidence, 1) - 1 : row->evidence / 2;
    return error_term_of(margin_of(row), STATED_ALPHA, MAX(freedom, FEWEST_ROUNDS - 1));
}

/* Of the sum of the members' logarithms. */
struct errors {
    struct independent_errors paired;
    struct error_term sitting; /* all that history judged met the same machine on the same day */
    double bias;
    double bias_toward_zero;
};

static struct errors errors_of(struct group group)
{
    struct errors errors = {0};
    struct error_term benchmark = {0}; /* its inner results come from the same runs */
    FOR_EACH (member, group.members, group.count) {
        const struct comparison *row = member->row;
        error_term_add_shared(row->basis == BASIS_HISTORY ? &errors.sitting : &benchmark,
                              error_of(row));
        if (row->basis != BASIS_HISTORY && row->term.stop == STOP_EARLY)
            errors.bias += EARLY_STOP_BIAS * margin_of(row);
        if (row->basis != BASIS_HISTORY && row->term.stop == STOP_BUDGET)
            errors.bias_toward_zero += OVERRUN_BIAS * margin_of(row) * FEWEST_ROUNDS /
                                       fmax((double)row->evidence, FEWEST_ROUNDS);
        if (member + 1 < group.members + group.count &&
            string_equal(member[1].row->benchmark, row->benchmark))
            continue;
        independent_errors_add(&errors.paired, benchmark);
        benchmark = (struct error_term){0};
    }
    return errors;
}

static struct interval interval_of(const struct errors *errors, double sum, size_t count,
                                   double alpha)
{
    double radius = independent_errors_radius(&errors->paired, alpha) +
                    error_term_radius(errors->sitting, alpha) + errors->bias;
    if (!isfinite(radius))
        return (struct interval){-INFINITY, INFINITY};
    double low = sum - radius - (sum < 0 ? errors->bias_toward_zero : 0);
    double high = sum + radius + (sum < 0 ? 0 : errors->bias_toward_zero);
    return (struct interval){expm1(low / (double)count), expm1(high / (double)count)};
}

/* What the mean would be if each member had moved that way by its own threshold. So members that
 * are all within theirs never add up to a change. */
static double threshold_of(struct group group, bool upward)
{
    double sum = 0;
    bool alike = true;
    FOR_EACH (member, group.members, group.count) {
        double threshold = member->row->threshold;
        sum += log1p(upward ? threshold : -fmin(threshold, 1));
        alike &= threshold == group.members->row->threshold;
    }
    return alike ? group.members->row->threshold : fabs(expm1(sum / (double)group.count));
}

/* Sets the numbers and the verdict, and nothing that needs freeing. */
static void estimate(struct group group, double sure_alpha, struct comparison *mean)
{
    const struct comparison *first = group.members->row;
    double sum = 0;
    double base_sum = 0;
    FOR_EACH (member, group.members, group.count) {
        sum += member->row->same ? 0 : log1p(member->row->change);
        base_sum += log(member->row->base);
    }
    mean->base = exp(base_sum / (double)group.count);
    mean->change = group.count == 1 ? first->change : expm1(sum / (double)group.count);
    mean->delta = mean->base * mean->change;
    mean->head = mean->base + mean->delta;
    mean->threshold = threshold_of(group, sum >= 0);
    if (group.count == 1) {
        mean->low = first->low;
        mean->high = first->high;
        mean->verdict = first->verdict;
        return;
    }
    struct errors errors = errors_of(group);
    struct effect effect = {.estimate = mean->change,
                            .stated = interval_of(&errors, sum, group.count, STATED_ALPHA),
                            .sure = interval_of(&errors, sum, group.count, sure_alpha)};
    mean->verdict = gate_verdict(&effect, mean->threshold, first->term.higher_is_better);
    bool beyond = effect.stated.low > mean->threshold || effect.stated.high < -mean->threshold;
    struct interval shown =
        beyond && mean->verdict == VERDICT_INCONCLUSIVE ? effect.sure : effect.stated;
    mean->low = isfinite(shown.high) ? shown.low : NAN;
    mean->high = isfinite(shown.high) ? shown.high : NAN;
}

/* A regression of the mean is accepted if the members that no acceptance covers have none. */
static const char *reason_to_accept(struct group group, double sure_alpha)
{
    AUTO_FREE struct member *members = alloc_zeroed(group.count, sizeof *members);
    struct group rest = {members, 0};
    const char *reason = NULL;
    FOR_EACH (member, group.members, group.count) {
        const char *its = member->row->accepted ? member->row->accepted : member->row->term.excuse;
        reason = reason ? reason : its;
        if (!its)
            members[rest.count++] = *member;
    }
    struct comparison mean = {.verdict = VERDICT_UNCHANGED};
    if (reason && rest.count)
        estimate(rest, sure_alpha, &mean);
    return mean.verdict == VERDICT_REGRESSION ? NULL : reason;
}

static bool is_primary(struct group group)
{
    FOR_EACH (member, group.members, group.count)
        if (member->row->primary)
            return true;
    return false;
}

static void add_mean(struct group group, double sure_alpha, struct result *result)
{
    const struct comparison *first = group.members->row;
    struct comparison *mean =
        comparisons_add(&result->summary, SUMMARY_NAME, group.members->metric, first->unit);
    mean->machine = alloc_string(group.members->machine);
    mean->side = alloc_string(first->side);
    mean->basis = first->basis;
    mean->gated = first->gated;
    mean->primary = is_primary(group);
    mean->evidence = group.count;
    mean->term.higher_is_better = first->term.higher_is_better;
    FOR_EACH (member, group.members, group.count) {
        member->row->term.mean = result->summary.count;
        if (member->row->basis == BASIS_HISTORY)
            mean->basis = BASIS_HISTORY;
        if (!string_equal(member->row->unit, first->unit))
            *mean->unit = '\0';
    }
    estimate(group, sure_alpha, mean);
    if (!mean->gated || mean->verdict != VERDICT_REGRESSION)
        return;
    mean->accepted = alloc_string(reason_to_accept(group, sure_alpha));
    mean->decides = !mean->accepted && group.count > 1;
}

void suite_means_judge(struct result *result)
{
    comparisons_release(&result->summary);
    const struct run *head = result_head(result);
    if (head && sharded_shard_count(result) < head->shard.count)
        return;
    struct group all = list_members(result);
    AUTO_FREE struct group *groups = NULL;
    size_t count = 0;
    FOR_EACH (member, all.members, all.count) {
        if (!count || by_mean(member - 1, member))
            *ARRAY_PUSH(groups, count) = (struct group){member, 0};
        /* Where some are gated, the others must neither cause a regression nor hide one. */
        groups[count - 1].count += member->row->gated == groups[count - 1].members->row->gated;
    }
    size_t sharers[2] = {0};
    FOR_EACH (group, groups, count)
        sharers[is_primary(*group)] += group->count > 1 && group->members->row->gated;
    FOR_EACH (group, groups, count)
        add_mean(*group, gate_mean_alpha(is_primary(*group), sharers[is_primary(*group)]), result);
    free(all.members);
}
