#include "harness/report/result/wording.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "harness/report/result/sharded_view.h"

enum { MOST_NAMED = 3, SUBJECT_BYTES = 50, MOST_PRACTICAL_BUDGET_S = 3600 };

bool comparison_has_moved(const struct comparison *comparison)
{
    return comparison->verdict == VERDICT_REGRESSION || comparison->verdict == VERDICT_IMPROVEMENT;
}

enum tone verdict_tone(enum verdict verdict)
{
    static const enum tone tones[VERDICT_COUNT] = {[VERDICT_FAILED] = TONE_BAD,
                                                   [VERDICT_REGRESSION] = TONE_BAD,
                                                   [VERDICT_INCONCLUSIVE] = TONE_DOUBTFUL,
                                                   [VERDICT_IMPROVEMENT] = TONE_GOOD};
    return tones[verdict];
}

enum tone comparison_tone(const struct comparison *comparison)
{
    return comparison->decides ? verdict_tone(comparison->verdict) : TONE_FAINT;
}

struct figure wording_size(double change, double delta, const char *unit, bool real)
{
    bool hidden = real && fabs(delta) > 0 && fabs(change) < NUMBER_LEAST_CHANGE;
    return hidden || !isfinite(change) ? number_delta(delta, unit) : number_change(change);
}

struct figure wording_change(const struct comparison *comparison)
{
    return wording_size(comparison->change, comparison->delta, comparison->unit,
                        comparison_has_moved(comparison));
}

struct figure wording_interval(double low, double high)
{
    if (!isfinite(low))
        return figure_format("-");
    return low == high
               ? figure_format("no spread")
               : figure_format("%s to %s", number_change(low).text, number_change(high).text);
}

struct figure wording_revision(const struct run *run)
{
    return figure_format("%s%s", run->commit ? wording_commit(run->commit).text : "no commit",
                         run->dirty ? "+dirty" : "");
}

static void name_causes(struct text *line, const struct result *result, enum verdict verdict,
                        bool accepted)
{
    size_t causes = 0;
    AUTO(findings) findings = result_findings(result);
    FOR_EACH (comparison, findings.items, findings.count) {
        if (!(accepted ? comparison->accepted != NULL : comparison->decides) ||
            comparison->verdict != verdict || ++causes > MOST_NAMED)
            continue;
        text_printf(line, "%s%s", causes > 1 ? ", " : ": ", comparison->benchmark);
        if (!comparison_fails_benchmark(comparison))
            text_printf(line, " %s", comparison->metric);
        if (isfinite(comparison->delta))
            text_printf(line, " %s", wording_change(comparison).text);
    }
    if (causes > MOST_NAMED)
        text_printf(line, " and %zu more", causes - MOST_NAMED);
}

char *wording_headline(const struct result *result)
{
    AUTO(sharded_view) view = {0};
    result = sharded_view_of(&view, result);
    const struct run *head = result_head(result);
    bool accepted = false;
    AUTO(findings) findings = result_findings(result);
    FOR_EACH (comparison, findings.items, findings.count)
        accepted |= comparison->accepted && comparison->verdict == VERDICT_REGRESSION;
    enum verdict verdict = result_verdict(result);
    AUTO(text) line = {0};
    text_append(&line, verdict_names[verdict]);
    if (verdict == VERDICT_UNCHANGED)
        text_append(&line, accepted ? "" : ": no gated metric moved past its threshold");
    else if (verdict == VERDICT_NEW && head && head->shard.count && !head->benchmark_count)
        text_append(&line, ": this shard has no benchmarks");
    else if (verdict == VERDICT_NEW)
        text_append(&line, ": there is no baseline to judge against");
    else
        name_causes(&line, result, verdict, false);
    if (accepted) {
        text_append(&line,
                    verdict == VERDICT_UNCHANGED ? ", but for what is accepted" : "; accepted");
        name_causes(&line, result, VERDICT_REGRESSION, true);
    }
    if (head && head->partial)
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
    bool knows_stop = !isnan(comparison->term.margin);
    if (history)
        text_append(&line, "; `benchreg compare` sees finer ones");
    else if (knows_stop && comparison->term.stop == STOP_FIXED)
        text_append(&line, "; raise -r or `runs`, or leave the number of runs to benchreg");
    else if (knows_stop && comparison->term.stop == STOP_EARLY)
        text_append(&line, "; measuring stopped before the budget did, with the verdict known");
    else if (comparison->settling_budget > MOST_PRACTICAL_BUDGET_S)
        text_append(&line, "; no practical budget would settle it here, so widen --threshold, or "
                           "count instructions with --meter cachegrind");
    else if (isfinite(comparison->settling_budget))
        text_printf(&line, "; about --budget %s would settle it",
                    number_duration(comparison->settling_budget).text);
    return text_take(&line);
}

char *wording_layouts(const struct layout_summary *layouts)
{
    const double least_luck = 0.02; /* less may be the noise of the few rounds behind it */
    if (layouts->count < 2)
        return NULL;
    AUTO(text) line = {0};
    text_printf(&line, "%zu layouts", layouts->count);
    if (layouts->probed)
        text_printf(&line, ", with a spread of %.1f%%", 100 * layouts->spread);
    bool slower = layouts->luck > 0;
    if (layouts->probed && fabs(layouts->luck) > fmax(layouts->spread / 2, least_luck))
        text_printf(&line, "; as built, the head is %s one, %.1f%% %s than their average",
                    slower ? "an unlucky" : "a lucky", 100 * fabs(layouts->luck),
                    slower ? "slower" : "faster");
    return text_take(&line);
}

struct figure wording_verdict(const struct comparison *comparison)
{
    return figure_format("%s%s", verdict_names[comparison->verdict],
                         comparison->accepted ? ", accepted" : "");
}

struct figure wording_standing(const struct comparison *comparison)
{
    if (comparison->decides || comparison->accepted)
        return wording_verdict(comparison);
    if (comparison->gated)
        return figure_format("probably unchanged");
    const char *direction = comparison->delta > 0 ? "higher, " : "lower, ";
    return figure_format("%snot gated", comparison_has_moved(comparison) ? direction : "");
}

struct figure wording_grounds(const struct comparison *comparison)
{
    const double surprising = 0.02;
    if (comparison->verdict != VERDICT_UNCHANGED || !comparison->decides)
        return figure_format("%s", "");
    if (comparison->same)
        return figure_format(": same %s", comparison->same == SAMENESS_FILES ? "files" : "code");
    if (!(fabs(comparison->change) > surprising))
        return figure_format("%s", "");
    return figure_format(
        ": under %s",
        string_equal(comparison->unit, UNIT_BYTES)
            ? number_quantity(comparison->threshold * comparison->base, UNIT_BYTES).text
            : number_percent(comparison->threshold).text);
}

struct figure wording_step_verdict(const struct step *step)
{
    const char *standing = step->accepted      ? ", accepted"
                           : step->is_layout   ? ", code layout"
                           : step->refuted     ? ", refuted"
                           : step->provisional ? ", provisional"
                           : !step->gated      ? ", not gated"
                           : !step->matters    ? ", within threshold"
                           : step->confirmed   ? ", confirmed"
                                               : "";
    const char *name = verdict_names[step->verdict];
    if (step->kind == STEP_CREEP)
        name = step->verdict == VERDICT_REGRESSION ? "creep" : "gradual improvement";
    return figure_format("%s%s", name, standing);
}

struct figure wording_commit(const char *commit)
{
    size_t digits = strspn(commit, "0123456789abcdef");
    return figure_format(digits >= 40 && !commit[digits] ? "%.10s" : "%s", commit);
}

struct figure wording_subject(const char *subject)
{
    subject = string_or_empty(subject);
    size_t length = strnlen(subject, SUBJECT_BYTES);
    while (length && (subject[length] & 0xc0) == 0x80)
        length--;
    return figure_format("%.*s%s", (int)length, subject, subject[length] ? "…" : "");
}
