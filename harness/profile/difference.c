#include "harness/profile/difference.h"

#include <math.h>

#include "core/base/text.h"
#include "core/profile/function_totals.h"
#include "core/profile/profile_rewrite.h"
#include "harness/judge/profile_caveats.h"

enum { MOST_LIKELY_SAMPLES = 1000000 };

/* Folded stacks count either samples or their periods. Periods are in the thousands at least, so
 * the other side's total tells which. */
static const char *scale_bare(struct profile *bare, const struct profile *other)
{
    AUTO(function_totals) own = function_totals_of(bare, ALL_THREADS);
    AUTO(function_totals) others = function_totals_of(other, ALL_THREADS);
    double unit = profile_least_unit(other);
    double quantum = profile_quantum(other);
    bool periods = own.cost * sqrt(unit * quantum) > others.cost;
    profile_scale(bare, periods ? unit : quantum);
    if (!periods)
        return "samples";
    FOR_EACH (node, bare->nodes, bare->node_count)
        node->samples = (uint64_t)ceil(node->self / quantum);
    return unit < 1 ? "nanoseconds" : "counts";
}

/* Folded stacks have lost their unit, and are taken to have the other side's. */
static bool agree_on_unit(struct profile *base, struct profile *head, struct caveats *caveats,
                          struct error *err)
{
    if (string_equal(base->event, head->event) && string_equal(base->unit, head->unit))
        return true;
    struct profile *bare = string_equal(base->event, "samples") ? base : head;
    const struct profile *other = bare == base ? head : base;
    if (string_equal(bare->event, "samples")) {
        caveats_add(caveats, CAVEAT_UNLIKE_PROFILES,
                    "the %s has bare counts, which are taken to be %s of %s, as on the other side",
                    bare == base ? "base" : "head", scale_bare(bare, other), other->event);
        alloc_replace(&bare->event, alloc_string(other->event));
        alloc_replace(&bare->unit, alloc_string(other->unit));
        return true;
    }
    caveats_add(caveats, CAVEAT_UNLIKE_PROFILES, "the base has %s, and the head has %s",
                base->event, head->event);
    return string_equal(base->unit, head->unit) ||
           error_set(err, "the base's %s cannot be held against %s; profile both in one way",
                     base->event, head->event);
}

bool difference_find(struct profile *base, struct profile *head, bool normalize,
                     struct explanation *explanation, struct error *err)
{
    if (!agree_on_unit(base, head, &explanation->caveats, err))
        return false;
    AUTO(function_totals) before = function_totals_of(base, ALL_THREADS);
    AUTO(function_totals) after = function_totals_of(head, ALL_THREADS);
    if (normalize && before.cost > 0)
        profile_scale(base, after.cost / before.cost);
    AUTO(round_costs) base_costs = {.profile = base};
    AUTO(round_costs) head_costs = {.profile = head};
    round_costs_add_round(&base_costs);
    round_costs_add_round(&head_costs);
    profile_diff(&base_costs, &head_costs, NULL, 1, explanation);
    explanation->improved = explanation_accounted(explanation) < 0;
    caveats_of_both_profiles(base, head, &explanation->caveats);
    if (string_equal(head->event, "samples") && after.cost > MOST_LIKELY_SAMPLES)
        caveats_add(&explanation->caveats, CAVEAT_UNCONFIRMED,
                    "each count is taken for a sample; if they are periods, the noise is far "
                    "greater than is shown, so compare `perf script` text");
    if (before.samples || after.samples)
        caveats_add(&explanation->caveats, CAVEAT_UNCONFIRMED,
                    "two profiles show the noise of sampling, but not the machine's; `versus "
                    "--explain` allows for both");
    return true;
}
