/* A step is known by ancestry where there is a base commit, because values from two sittings can
 * differ by more than the step. Where in doubt it is announced again, and not lost. */
#include "harness/judge/notification_dedup.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

#define NEWS_FAILED "failed"
#define NEWS_IMPROVEMENT "improvement"

struct question {
    const struct comparison *comparison;
    const struct history_position *position;
    bool has_base_commit;
};

void history_position_release(struct history_position *position)
{
    string_list_release(&position->behind_head);
    string_list_release(&position->behind_base);
}

const char *dedup_news(const struct comparison *comparison, bool any_change)
{
    if (comparison->accepted)
        return any_change ? "accepted" : NULL;
    if (comparison->decides && comparison->verdict == VERDICT_FAILED)
        return NEWS_FAILED;
    if (comparison->decides && comparison->verdict == VERDICT_REGRESSION)
        return "regression";
    return comparison->decides && comparison->verdict == VERDICT_IMPROVEMENT && any_change
               ? NEWS_IMPROVEMENT
               : NULL;
}

const char *dedup_machine(const struct result *result, const struct comparison *comparison)
{
    return comparison->machine ? comparison->machine : result_head(result)->machine.name;
}

/* Whether the head has the announced step in its history, for all that is known. */
static bool lies_behind(const struct announcement *told, const struct history_position *position)
{
    if (told->undone || position->traced)
        return false;
    if (told->dirty)
        return position->dirty && string_equal(told->commit, position->commit);
    return string_list_find_sorted(&position->behind_head, told->commit);
}

/* Whether the comparison's base is from before the step. */
static bool spans(const struct announcement *told, const struct question *question)
{
    if (told->dirty)
        return true;
    if (question->has_base_commit)
        return !string_list_find_sorted(&question->position->behind_base, told->commit);
    double base = question->comparison->base;
    return fabs(base - told->base) < fabs(base - told->head);
}

static bool has_grown(const struct announcement *told, const struct comparison *now)
{
    double threshold = isfinite(now->threshold) ? now->threshold : 0;
    double further = now->head > now->base ? now->low - told->high : told->low - now->high;
    return isfinite(further)
               ? further > threshold
               : fabs(now->head - now->base) > fabs(told->head - told->base) * (1 + threshold);
}

static bool repeats(const struct announcement *told, const struct question *question)
{
    const struct comparison *now = question->comparison;
    const struct history_position *position = question->position;
    if (!string_equal(told->news, dedup_news(now, true)))
        return false;
    /* One commit is one step, however many metrics show it. */
    if (!told->dirty && !position->dirty && string_equal(told->commit, position->commit))
        return true;
    if (!lies_behind(told, position) || !string_equal(told->metric, now->metric))
        return false;
    return now->verdict == VERDICT_FAILED || (spans(told, question) && !has_grown(told, now));
}

static bool undoes(const struct announcement *told, const struct question *question)
{
    const struct comparison *now = question->comparison;
    const struct history_position *position = question->position;
    bool is_later = !position->dirty && !string_equal(told->commit, position->commit);
    if (!lies_behind(told, position) || !(is_later || told->dirty))
        return false;
    if (string_equal(told->news, NEWS_FAILED))
        return now->verdict != VERDICT_FAILED;
    enum verdict opposite =
        string_equal(told->news, NEWS_IMPROVEMENT) ? VERDICT_REGRESSION : VERDICT_IMPROVEMENT;
    return string_equal(told->metric, now->metric) &&
           (now->verdict == opposite ||
            (now->verdict == VERDICT_UNCHANGED && spans(told, question)));
}

static void add(struct announcements *told, const struct comparison *now, const char *news,
                const struct history_position *position)
{
    *ARRAY_PUSH(told->items, told->count) = (struct announcement){
        .benchmark = alloc_string(now->benchmark),
        .metric = alloc_string(now->metric),
        .news = alloc_string(news),
        .commit = alloc_string(position->commit),
        .dirty = position->dirty,
        .base = now->base,
        .head = now->head,
        .low = now->low,
        .high = now->high,
    };
}

size_t dedup_update(struct announcements *told, const struct result *result, bool any_change,
                    const struct history_position *position)
{
    size_t known = told->count;
    AUTO_FREE bool *repeated = alloc_zeroed(known + 1, sizeof *repeated);
    AUTO_FREE bool *undone = alloc_zeroed(known + 1, sizeof *undone);
    AUTO(findings) findings = result_findings(result);
    FOR_EACH (now, findings.items, findings.count) {
        if (!string_equal(dedup_machine(result, now), position->machine) ||
            (position->side && !string_equal(now->side, position->side)))
            continue;
        bool by_history = result->kind != RESULT_COMPARE && now->basis == BASIS_HISTORY;
        struct question question = {now, position, position->behind_base.count && !by_history};
        const char *news = dedup_news(now, any_change);
        for (size_t i =
                 PARTITION_POINT(at, known, strcmp(told->items[at].benchmark, now->benchmark) < 0);
             i < known && string_equal(told->items[i].benchmark, now->benchmark); i++) {
            undone[i] |= undoes(&told->items[i], &question);
            if (repeats(&told->items[i], &question)) {
                repeated[i] = true;
                news = NULL;
            }
        }
        if (news)
            add(told, now, news, position);
    }
    for (size_t i = 0; i < known; i++)
        told->items[i].undone |= undone[i] && !repeated[i];
    return told->count - known;
}
