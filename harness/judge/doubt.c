#include "harness/judge/doubt.h"

#include <math.h>

#include "harness/judge/paired.h"

static const double MOST_BUDGETS = 3;
/* A forecast has this much margin in it. */
static const double FORECAST_MARGIN = 1.5;

/* The least budget that would settle some head's verdict. NaN if none is open. */
static double settling_s(const struct stopping_rule *stopping)
{
    double least_s = NAN;
    FOR_EACH (head, stopping->heads, stopping->base ? stopping->head_count : 0) {
        AUTO(comparisons) comparisons = {0};
        judge_paired_gates(stopping->rules, stopping->base, *head, &comparisons);
        bool regression = false;
        double its_s = NAN;
        FOR_EACH (row, comparisons.items, comparisons.count) {
            regression |= row->decides && row->verdict == VERDICT_REGRESSION;
            if (row->decides && row->verdict == VERDICT_INCONCLUSIVE && !row->futile)
                its_s = fmax(its_s, row->settling_budget);
        }
        least_s = regression ? least_s : fmin(least_s, its_s);
    }
    return least_s;
}

bool doubt_remains(const struct stopping_rule *stopping)
{
    return !isnan(settling_s(stopping));
}

double doubt_budget_s(const struct stopping_rule *stopping, double spare_s)
{
    double most_s = fmin(fmax(MOST_BUDGETS * stopping->budget_s, stopping->shared_budget_s),
                         stopping->spent_s + spare_s);
    return most_s > stopping->budget_s && settling_s(stopping) <= FORECAST_MARGIN * most_s
               ? most_s
               : stopping->budget_s;
}
