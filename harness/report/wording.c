#include "harness/report/wording.h"

#include <math.h>
#include <stdio.h>

#include "core/text.h"

enum { MOST_NAMED = 3, MOST_PRACTICAL_BUDGET_S = 3600 };

struct figure wording_change(const struct comparison *comparison)
{
    return isfinite(comparison->change) ? number_change(comparison->change)
                                        : number_delta(comparison->delta, comparison->unit);
}

struct figure wording_revision(const struct run *run)
{
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.10s%s", run->commit ? run->commit : "no commit",
             run->dirty ? "+dirty" : "");
    return figure;
}

static void name_causes(struct text *line, const struct result *result, enum verdict verdict)
{
    size_t causes = 0;
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count) {
        if (!comparison->decides || comparison->verdict != verdict || ++causes > MOST_NAMED)
            continue;
        text_printf(line, "%s%s", causes > 1 ? ", " : ": ", comparison->benchmark);
        if (verdict != VERDICT_FAILED)
            text_printf(line, " %s", comparison->metric);
        if (isfinite(comparison->delta))
            text_printf(line, " %s", wording_change(comparison).text);
    }
    if (causes > MOST_NAMED)
        text_printf(line, " and %zu more", causes - MOST_NAMED);
}

char *wording_headline(const struct result *result)
{
    enum verdict verdict = result_verdict(result);
    AUTO(text) line = {0};
    text_append(&line, verdict_names[verdict]);
    if (verdict == VERDICT_UNCHANGED)
        text_append(&line, ": no gated metric moved past its threshold");
    else if (verdict == VERDICT_NEW)
        text_append(&line, ": there is no baseline to judge against");
    else
        name_causes(&line, result, verdict);
    if (result_head(result) && result_head(result)->partial)
        text_append(&line, " (measuring was cut short)");
    return text_take(&line);
}

char *wording_explanation(const struct comparison *comparison)
{
    if (comparison->note || comparison->verdict != VERDICT_INCONCLUSIVE || !comparison->decides)
        return alloc_string(comparison->note);
    bool history = comparison->basis == BASIS_HISTORY;
    if (!isfinite(comparison->detectable))
        return alloc_string(history ? "there is too little history to tell; use `benchreg compare`"
                                    : "too few rounds to tell; raise -r or --budget");
    AUTO(text) line = {0};
    text_printf(&line, "the smallest change that could have been seen is %s",
                number_percent(comparison->detectable).text);
    if (history)
        text_append(&line, "; `benchreg compare` sees finer ones");
    else if (comparison->settling_budget > MOST_PRACTICAL_BUDGET_S)
        text_append(&line, "; no practical budget would settle it here, so widen --threshold, or "
                           "count instructions with --meter cachegrind");
    else if (isfinite(comparison->settling_budget))
        text_printf(&line, "; about --budget %s would settle it",
                    number_duration(comparison->settling_budget).text);
    return text_take(&line);
}
