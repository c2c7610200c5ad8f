#include "harness/report/result/wording.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/variant.h"
#include "harness/report/render/fit.h"
#include "harness/report/result/sharded_view.h"

enum { MOST_NAMED = 3, SUBJECT_BYTES = 50, LONG_BUDGET_S = 300, MOST_PRACTICAL_BUDGET_S = 3600 };
/* An uncertainty beyond this comes of too few rounds, and its digits mean nothing. */
static const double HUGE_CHANGE = 1;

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
    if (low < 0 && high > 10 * HUGE_CHANGE)
        return figure_format("too wide");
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
                        bool accepted, size_t most)
{
    size_t causes = 0;
    AUTO(findings) findings = result_findings(result);
    FOR_EACH (comparison, findings.items, findings.count) {
        if (!(accepted ? comparison->accepted != NULL : comparison->decides) ||
            comparison->verdict != verdict || ++causes > most)
            continue;
        text_printf(line, "%s%s", causes > 1 ? ", " : ": ", comparison->benchmark);
        if (!comparison_fails_benchmark(comparison))
            text_printf(line, " %s", comparison->metric);
        /* An estimate by itself would pass for a finding. */
        if (verdict == VERDICT_INCONCLUSIVE && comparison->low < comparison->high)
            text_printf(line, " (%s)", wording_interval(comparison->low, comparison->high).text);
        else if (verdict != VERDICT_INCONCLUSIVE && isfinite(comparison->delta))
            text_printf(line, " %s", wording_change(comparison).text);
    }
    if (causes > most)
        text_printf(line, " and %zu more", causes - most);
}

static char *headline_naming(const struct result *result, size_t most)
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
        name_causes(&line, result, verdict, false, most);
    if (accepted) {
        text_append(&line,
                    verdict == VERDICT_UNCHANGED ? ", but for what is accepted" : "; accepted");
        name_causes(&line, result, VERDICT_REGRESSION, true, most);
    }
    if (head && head->partial)
        text_append(&line, " (measuring was cut short)");
    return text_take(&line);
}

char *wording_headline(const struct result *result)
{
    return headline_naming(result, MOST_NAMED);
}

char *wording_headline_within(const struct result *result, size_t columns)
{
    char *line = wording_headline(result);
    for (size_t most = MOST_NAMED - 1; most && columns && fit_width(line) > columns; most--)
        alloc_replace(&line, headline_naming(result, most));
    return line;
}

/* The seconds that would probably settle it, or NaN if too little is known to say. */
static double forecast_of(const struct comparison *comparison)
{
    bool counts_rounds = !isfinite(comparison->detectable);
    return counts_rounds || comparison->evidence >= FEWEST_ROUNDS_TO_FORECAST
               ? comparison->settling_budget
               : NAN;
}

static void advise_on_time(struct text *line, enum limit limit, double seconds)
{
    if (limit == LIMIT_BUDGET && isfinite(seconds)) {
        text_printf(line, "--budget %s would probably settle it%s", number_duration(seconds).text,
                    seconds > LONG_BUDGET_S ? "; or widen its threshold" : "");
        return;
    }
    if (isfinite(seconds))
        text_printf(line, "it needs about %s in all, so ", number_duration(seconds).text);
    text_append(line, limit == LIMIT_BUDGET          ? "raise --budget"
                      : limit == LIMIT_SHARED_BUDGET ? "raise --budget, which its harness's "
                                                       "benchmarks share"
                      : limit == LIMIT_TOTAL_BUDGET  ? "raise --total-budget, which ran out"
                                                     : "raise --budget, and any --total-budget");
    if (limit == LIMIT_TOTAL_BUDGET && isfinite(seconds))
        text_append(line, ", and --budget if that is less");
}

static void advise(struct text *line, const struct comparison *comparison)
{
    double seconds = forecast_of(comparison);
    enum limit limit = comparison->limit;
    const char *hopeless =
        limit == LIMIT_LAYOUTS              ? "its code layouts differ too much for more time "
                                              "to help"
        : seconds > MOST_PRACTICAL_BUDGET_S ? "it would take over an hour to settle here"
        : limit == LIMIT_ROUNDS             ? "it probably needs more rounds than any budget gives"
                                            : NULL;
    text_append(line, "; ");
    if (limit == LIMIT_NONE)
        text_append(line, "measuring stopped once the benchmark's verdict was known");
    else if (hopeless)
        text_printf(line, "%s, so widen its threshold%s", hopeless,
                    string_equal(comparison->metric, METRIC_CPU_TIME)
                        ? ", or count instructions with --meter cachegrind"
                        : "");
    else if (limit == LIMIT_RUNS)
        text_append(line, "raise -r or `runs`, or set neither");
    else
        advise_on_time(line, limit, seconds);
}

char *wording_explanation(const struct comparison *comparison)
{
    bool history = comparison->basis == BASIS_HISTORY;
    /* A note with no forecast tells of something that more rounds would not change. */
    if (comparison->verdict != VERDICT_INCONCLUSIVE || !comparison->decides ||
        (comparison->note && !isfinite(comparison->settling_budget)))
        return alloc_string(comparison->note);
    bool has_figure = comparison->detectable < fmax(HUGE_CHANGE, 2 * comparison->threshold);
    if (history && !has_figure)
        return alloc_string("there is too little history to tell; use `benchreg compare`");
    AUTO(text) line = {0};
    if (comparison->note)
        text_append(&line, comparison->note);
    else if (has_figure)
        text_printf(&line, "the smallest change that could have been seen is %s",
                    number_percent(comparison->detectable).text);
    else
        text_append(&line, "too few rounds to tell");
    if (history)
        text_append(&line, "; `benchreg compare` sees finer ones");
    else
        advise(&line, comparison);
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

char *wording_suite(const char *suite, const char *project)
{
    AUTO_FREE char *plain = suite_without_variant(suite);
    return project && string_equal(plain, UNNAMED_SUITE)
               ? alloc_format("%s%s", project, suite + strlen(plain))
               : alloc_string(suite);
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
