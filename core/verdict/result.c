#include "core/verdict/result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/variant.h"

const char *const verdict_names[] = {"failed",    "regression", "inconclusive", "improvement",
                                     "unchanged", "new",        "removed"};
const char *const basis_names[] = {"tandem", "interleaved", "history"};

struct comparison *comparisons_add(struct comparisons *comparisons, const char *benchmark,
                                   const char *metric, const char *unit)
{
    struct comparison *added = ARRAY_PUSH(comparisons->items, comparisons->count);
    added->benchmark = alloc_string(benchmark);
    added->metric = alloc_string(metric);
    added->unit = alloc_string(unit);
    added->base = added->head = added->change = added->delta = added->low = added->high = NAN;
    added->threshold = added->detectable = added->settling_budget = added->term.margin = NAN;
    return added;
}

bool comparison_fails_benchmark(const struct comparison *comparison)
{
    return comparison->verdict == VERDICT_FAILED && isnan(comparison->base);
}

const struct comparison *comparisons_find(const struct comparisons *comparisons, const char *metric)
{
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (strcmp(comparison->metric, metric) == 0)
            return comparison;
    return NULL;
}

void comparisons_take(struct comparisons *comparisons, struct comparisons *more)
{
    FOR_EACH (comparison, more->items, more->count)
        *ARRAY_PUSH(comparisons->items, comparisons->count) = *comparison;
    free(more->items);
    *more = (struct comparisons){0};
}

static int rank(const struct comparison *comparison)
{
    enum verdict verdict = comparison->verdict;
    if (!comparison->decides && verdict == VERDICT_INCONCLUSIVE)
        verdict = VERDICT_UNCHANGED;
    /* An accepted regression comes between what is open and what improved. */
    if (comparison->accepted && verdict == VERDICT_REGRESSION)
        return 2 * VERDICT_INCONCLUSIVE + 1;
    return 2 * ((comparison->gated ? 0 : VERDICT_COUNT) + (int)verdict);
}

static int worse_first(const void *left, const void *right)
{
    const struct comparison *a = left;
    const struct comparison *b = right;
    if (rank(a) != rank(b))
        return rank(a) - rank(b);
    if (a->verdict == VERDICT_REGRESSION || a->verdict == VERDICT_IMPROVEMENT) {
        double a_size = isnan(a->change) ? INFINITY : fabs(a->change);
        double b_size = isnan(b->change) ? INFINITY : fabs(b->change);
        if (a_size != b_size)
            return a_size > b_size ? -1 : 1;
    }
    int order = strverscmp(a->benchmark, b->benchmark);
    if (!order)
        order = b->primary - a->primary;
    if (!order)
        order = strcmp(a->metric, b->metric);
    return order ? order : strverscmp(string_or_empty(a->side), string_or_empty(b->side));
}

void comparisons_sort_worst_first(struct comparisons *comparisons)
{
    ARRAY_SORT(comparisons->items, comparisons->count, worse_first);
}

void comparisons_release(struct comparisons *comparisons)
{
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        FREE_EACH(comparison->machine, comparison->side, comparison->benchmark, comparison->metric,
                  comparison->unit, comparison->note, comparison->accepted,
                  comparison->term.inner_metric, comparison->term.excuse);
    free(comparisons->items);
    *comparisons = (struct comparisons){0};
}

const struct run *result_head(const struct result *result)
{
    enum run_role judged = result->kind == RESULT_COMPARE ? ROLE_HEAD : ROLE_SINGLE;
    for (size_t i = result->runs.count; i-- > 0;)
        if (result->kind == RESULT_HISTORY || result->runs.items[i].role == judged)
            return &result->runs.items[i];
    return NULL;
}

const struct run *result_base_of(const struct result *result, const struct run *head)
{
    const struct run *run = head;
    while (run && run->role == ROLE_HEAD && run > result->runs.items)
        run--;
    return run != head && run->role == ROLE_BASE ? run : NULL;
}

size_t result_count_heads(const struct result *result, const struct run *base)
{
    if (!base || base->role != ROLE_BASE)
        return 0;
    size_t count = 0;
    while (base + count + 1 < result->runs.items + result->runs.count &&
           base[count + 1].role == ROLE_HEAD)
        count++;
    return count;
}

const struct run *result_base(const struct result *result)
{
    return result_base_of(result, result_head(result));
}

bool result_compares_variants(const struct result *result)
{
    const struct run *base = result_base(result);
    if (!base)
        return false;
    AUTO_FREE char *own = suite_variant(string_or_empty(base->suite));
    AUTO_FREE char *other = suite_variant(string_or_empty(result_head(result)->suite));
    return !string_equal(own, other);
}

char *result_suite(const struct result *result, const char *side)
{
    if (!result_compares_variants(result))
        return alloc_string(result_head(result)->suite);
    const struct run *base = result_base(result);
    FOR_EACH (head, base + 1, result_count_heads(result, base))
        if (side && string_equal(head->side, side))
            return alloc_string(head->suite);
    return suite_without_variant(base->suite);
}

static void rename_side(char **side, const struct string_list *before, const struct runs *runs)
{
    int index = name_index((const char *const *)before->items, before->count, *side);
    if (index >= 0)
        alloc_replace(side, alloc_string(runs->items[index].side));
}

void result_rename_sides(struct result *result, const char *const *names)
{
    AUTO(string_list) before = {0};
    FOR_EACH (run, result->runs.items, result->runs.count)
        string_list_add(&before, string_or_empty(run->side));
    run_name_sides(result->runs.items, names, result->runs.count);
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count)
        rename_side(&comparison->side, &before, &result->runs);
    FOR_EACH (explanation, result->explanations, result->explanation_count)
        rename_side(&explanation->side, &before, &result->runs);
}

bool result_has(const struct result *result, enum verdict verdict)
{
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count)
        if (comparison->decides && comparison->verdict == verdict)
            return true;
    FOR_EACH (mean, result->summary.items, result->summary.count)
        if (mean->decides && mean->verdict == verdict)
            return true;
    return false;
}

static bool repeats_a_benchmark(const struct result *result, const struct comparison *mean)
{
    if (mean->verdict != VERDICT_REGRESSION)
        return false;
    FOR_EACH (row, result->comparisons.items, result->comparisons.count)
        if (row->verdict == VERDICT_REGRESSION &&
            (row->decides || (row->accepted && mean->accepted)) &&
            string_equal(row->side, mean->side) &&
            (!mean->machine || string_equal(row->machine, mean->machine)))
            return true;
    return false;
}

struct findings result_findings(const struct result *result)
{
    struct findings rows = {0};
    FOR_EACH (row, result->comparisons.items, result->comparisons.count)
        *ARRAY_PUSH(rows.items, rows.count) = *row;
    FOR_EACH (mean, result->summary.items, result->summary.count)
        if (mean->gated && mean->evidence > 1 && !repeats_a_benchmark(result, mean))
            *ARRAY_PUSH(rows.items, rows.count) = *mean;
    return rows;
}

void findings_release(struct findings *findings)
{
    free(findings->items);
}

enum verdict result_verdict(const struct result *result)
{
    const struct run *head = result_head(result);
    if (head && result->kind == RESULT_STAT)
        FOR_EACH (benchmark, head->benchmarks, head->benchmark_count)
            if (benchmark->status != BENCHMARK_OK)
                return VERDICT_FAILED;
    enum verdict verdict = VERDICT_FAILED;
    while (verdict < VERDICT_NEW && !result_has(result, verdict))
        verdict++;
    /* A gate that is accepted, or open within its threshold, did have a baseline. */
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count)
        if (verdict == VERDICT_NEW && comparison->gated &&
            (comparison->accepted || comparison->verdict == VERDICT_INCONCLUSIVE))
            verdict = VERDICT_UNCHANGED;
    /* What was not measured cannot be called unchanged. */
    return head && head->partial && result->kind != RESULT_HISTORY && verdict > VERDICT_INCONCLUSIVE
               ? VERDICT_INCONCLUSIVE
               : verdict;
}

static bool lost_its_baseline(const struct result *result, const char *name)
{
    FOR_EACH (run, result->runs.items, result->runs.count) {
        const struct benchmark *benchmark = run_benchmark(run, name, 0);
        if (benchmark && (caveats_has(&benchmark->caveats, CAVEAT_BASE_FAILED) ||
                          caveats_has(&benchmark->caveats, CAVEAT_REDEFINED)))
            return true;
    }
    return false;
}

bool result_is_open(const struct result *result)
{
    enum verdict verdict = result_verdict(result);
    if (verdict <= VERDICT_INCONCLUSIVE)
        return verdict == VERDICT_INCONCLUSIVE;
    /* A note on what is new says why its earlier values could not serve. */
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count)
        if (comparison->gated && comparison->verdict == VERDICT_NEW &&
            (comparison->note || lost_its_baseline(result, comparison->benchmark)))
            return true;
    return false;
}

bool result_lacks_usable_gate(const struct result *result)
{
    bool gated = false;
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count) {
        if (!comparison->gated || comparison->verdict == VERDICT_REMOVED)
            continue;
        if (comparison->verdict != VERDICT_INCONCLUSIVE || !isnan(comparison->head))
            return false;
        gated = true;
    }
    return gated;
}

const struct explanation *result_explanation(const struct result *result,
                                             const struct comparison *comparison)
{
    const struct explanation *shared = NULL;
    FOR_EACH (explanation, result->explanations, result->explanation_count) {
        if (strcmp(explanation->benchmark, comparison->benchmark) != 0 ||
            !string_equal(explanation->machine, comparison->machine) ||
            !string_equal(explanation->side, comparison->side))
            continue;
        if (strcmp(explanation->metric, comparison->metric) == 0)
            return explanation;
        /* A repeated one has the metric's own figures. */
        if ((!shared || explanation->repeated) &&
            string_list_contains(&explanation->also, comparison->metric))
            shared = explanation;
    }
    return shared;
}

void result_release(struct result *result)
{
    FOR_EACH (explanation, result->explanations, result->explanation_count)
        explanation_release(explanation);
    free(result->explanations);
    runs_release(&result->runs);
    rankings_release(&result->rankings);
    comparisons_release(&result->comparisons);
    comparisons_release(&result->summary);
}
