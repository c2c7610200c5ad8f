#include "harness/judge/sameness_rule.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/meter_table.h"
#include "stats/shift.h"

/* The change in time that layout commonly explains, and the most that one layout was seen to. */
static const double LAYOUT_REACH = 0.10;
static const double LONE_LAYOUT_REACH = 0.15;
/* An estimate this far past its threshold is a suspicion, however wide its interval. */
static const double LARGE_EXCESS = 0.05;

/* What a program reports of itself may be in any unit, so this goes by what is surely no time. */
static bool follows_layout(const struct metric *metric)
{
    return !string_equal(metric->unit, UNIT_BYTES) && !string_starts_with(metric->unit, "B/") &&
           !strstr(metric->name, "alloc") && !metric_name_is(metric->name, METRIC_PAGE_FAULTS) &&
           !metric_name_is(metric->name, METRIC_INSTRUCTIONS) &&
           !metric_name_is(metric->name, "branches");
}

static bool is_change(enum verdict verdict)
{
    return verdict == VERDICT_REGRESSION || verdict == VERDICT_IMPROVEMENT;
}

/* With the same files, timing is only a check on the trace, and a round that agrees will do. */
static bool has_fewest_rounds(const struct benchmark *head, const struct effect *effect,
                              double threshold)
{
    const struct metric *leading = benchmark_leading_metric(head, gate_primary_metric(head));
    return effect->last_word || effect->evidence >= SHIFT_FIRST_LOOK ||
           (leading && leading->sample_count >= SHIFT_FIRST_LOOK) ||
           (head->sameness.finding == SAMENESS_FILES && fabs(effect->estimate) <= 2 * threshold);
}

static void set_verdict(struct comparison *comparison, enum verdict verdict)
{
    comparison->verdict = verdict;
    comparison->decides = comparison->gated;
    comparison->detectable = comparison->settling_budget = NAN;
}

/* One traced run may miss a path, so a change that is surely beyond `reach` stands. */
static void settle(const struct benchmark *head, const struct effect *effect, double reach,
                   struct comparison *comparison)
{
    double size = fabs(effect->estimate);
    bool apart = effect->stated.low > 0 || effect->stated.high < 0;
    bool beyond = effect->stated.low > reach || effect->stated.high < -reach;
    bool suspect = size > reach && (apart || size > comparison->threshold + LARGE_EXCESS);
    bool files = head->sameness.finding == SAMENESS_FILES;
    if (is_change(comparison->verdict) && beyond)
        return;
    if (suspect && is_change(comparison->verdict)) {
        set_verdict(comparison, VERDICT_INCONCLUSIVE);
        comparison->term.margin = NAN;
        alloc_replace(&comparison->note,
                      alloc_format("the same %s, so this may be chance; more rounds would tell",
                                   files ? "files ran" : "code ran"));
    }
    if (suspect || (comparison->verdict == VERDICT_INCONCLUSIVE &&
                    !has_fewest_rounds(head, effect, comparison->threshold)))
        return;
    if (comparison->primary || (comparison->gated && size > comparison->threshold))
        alloc_replace(&comparison->note,
                      alloc_string(files
                                       ? "all that it runs and reads is the same on both sides"
                                       : "the code that ran is the same apart from its addresses"));
    set_verdict(comparison, VERDICT_UNCHANGED);
    comparison->same = head->sameness.finding;
}

static void doubt(const struct benchmark *head, const struct effect *effect,
                  struct comparison *comparison)
{
    if (comparison->verdict == VERDICT_UNCHANGED || fabs(effect->estimate) >= LAYOUT_REACH)
        return;
    comparison->term.margin = NAN;
    if (!is_change(comparison->verdict))
        return;
    set_verdict(comparison, VERDICT_INCONCLUSIVE);
    comparison->futile = effect->stated.low > -LAYOUT_REACH && effect->stated.high < LAYOUT_REACH;
    alloc_replace(&comparison->note,
                  alloc_format("code layout alone could explain this, and whether other code ran "
                               "is unknown (%s); make the build one that can be relinked, or judge "
                               "it as built with `layouts: off`",
                               string_or_empty(head->sameness.reason)));
}

void sameness_rule_apply(const struct benchmark *head, const struct metric *metric,
                         const struct effect *effect, struct comparison *comparison)
{
    if (metric->exact || metric_is_self_counted(metric) || effect->base == 0 ||
        caveats_has(&head->caveats, CAVEAT_THROTTLED))
        return;
    enum sameness_finding finding = head->sameness.finding;
    bool moves = head->sameness.code_moved && follows_layout(metric);
    double reach = !moves ? 0 : head->layouts.count > 1 ? LAYOUT_REACH : LONE_LAYOUT_REACH;
    if (finding == SAMENESS_FILES || finding == SAMENESS_CODE)
        settle(head, effect, fmax(reach, comparison->threshold), comparison);
    else if (finding == SAMENESS_UNKNOWN && moves && head->layouts.count < 2 &&
             caveats_has(&head->caveats, CAVEAT_ONE_LAYOUT))
        doubt(head, effect, comparison);
}
