#include "harness/report/result/brief_page.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/intern.h"
#include "core/run/topdown.h"
#include "harness/report/result/default_metrics.h"
#include "harness/report/result/suite_mean_page.h"
#include "harness/report/result/topdown_tree.h"
#include "harness/report/result/verdict_page.h"
#include "harness/report/result/wording.h"

/* More unchanged benchmarks than this are only counted. */
enum { MOST_CALM_ALONE = 3, MOST_CALM_BESIDE_NEWS = 8, MOST_NAMED = 2 };

/* What is known of each benchmark, by the number of its name. */
struct outline {
    struct intern_table names;
    struct entry {
        const struct comparison *cpu_time;
        const struct comparison *lead; /* its first primary row, or else its first gated one */
        size_t primaries;              /* a benchmark that reports its own results has many */
        bool has_news;
    } * entries;
};

static void outline_release(struct outline *outline)
{
    intern_table_release(&outline->names);
    free(outline->entries);
}

static struct entry *entry_of(struct outline *outline, const struct comparison *row)
{
    return &outline->entries[intern_add(&outline->names,
                                        TUPLE(row->benchmark, row->side, row->machine))];
}

static bool merely_follows(const struct comparison *row, const struct comparison *cpu_time,
                           enum verdict overall)
{
    if (!cpu_time || !cpu_time->gated || !string_equal(row->metric, METRIC_WALL_TIME) ||
        !(fabs(row->change - cpu_time->change) <= row->threshold))
        return false;
    return row->verdict == cpu_time->verdict ||
           (row->verdict == VERDICT_INCONCLUSIVE && overall != VERDICT_INCONCLUSIVE &&
            comparison_has_moved(cpu_time));
}

static bool is_news(const struct comparison *row, const struct entry *entry, enum verdict overall)
{
    if (merely_follows(row, entry->cpu_time, overall))
        return false;
    if (row->verdict == VERDICT_NEW)
        return row->gated &&
               (row->primary || row == entry->lead || entry->lead->verdict != VERDICT_NEW);
    if (row->gated)
        return row->accepted || (row->decides && row->verdict != VERDICT_UNCHANGED);
    return comparison_has_moved(row) && metric_name_shown(row->metric) == SHOWN_BY_DEFAULT;
}

/* Whether it is the one row of an unchanged benchmark. */
static bool is_calm(const struct comparison *row, const struct entry *entry, enum verdict overall)
{
    return entry->primaries > 1 ? row->primary && !is_news(row, entry, overall)
                                : row == entry->lead && !entry->has_news;
}

static void outline_init(struct outline *outline, const struct comparisons *rows,
                         enum verdict overall)
{
    outline->entries = alloc_zeroed(rows->count + 1, sizeof *outline->entries);
    FOR_EACH (row, rows->items, rows->count) {
        struct entry *entry = entry_of(outline, row);
        if (string_equal(row->metric, METRIC_CPU_TIME))
            entry->cpu_time = row;
        entry->primaries += row->primary;
        if (row->gated && (!entry->lead || (row->primary && !entry->lead->primary)))
            entry->lead = row;
    }
    FOR_EACH (row, rows->items, rows->count)
        entry_of(outline, row)->has_news |= is_news(row, entry_of(outline, row), overall);
}

/* They say how the measuring went, and the verdict allows for them. */
static bool calls_for_action(const struct caveat *caveat)
{
    static const char *const remarks[] = {CAVEAT_OUTLIERS, CAVEAT_DRIFT, CAVEAT_TWO_CLUSTERS,
                                          CAVEAT_OVER_BUDGET};
    return name_index(remarks, COUNT_OF(remarks), caveat->kind) < 0;
}

/* Each once, however many benchmarks have it. */
static void put_caveats(const struct page *page, const struct run *run)
{
    AUTO(intern_table) messages = {0};
    AUTO_FREE struct owners {
        const char *message;
        struct text names;
        size_t count;
    } *all = NULL;
    size_t count = 0;
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count) {
        if (benchmark->failure)
            page_item(page, TONE_BAD, "%s: %s", benchmark->name, benchmark->failure);
        FOR_EACH (caveat, benchmark->caveats.items, benchmark->caveats.count) {
            if (!calls_for_action(caveat))
                continue;
            size_t number = intern_add(&messages, TUPLE(caveat->message));
            if (number == count)
                *ARRAY_PUSH(all, count) = (struct owners){.message = caveat->message};
            if (all[number].count++ < MOST_NAMED)
                text_append_item(&all[number].names, ", ", benchmark->name);
        }
    }
    FOR_EACH (owners, all, count) {
        if (owners->count > MOST_NAMED)
            text_printf(&owners->names, " and %zu more", owners->count - MOST_NAMED);
        page_item(page, TONE_DOUBTFUL, "%s: %s", text_string(&owners->names), owners->message);
        text_release(&owners->names);
    }
}

static void put_remarks(const struct page *page, const struct result *result,
                        const struct comparison *row)
{
    if (row->verdict != VERDICT_UNCHANGED)
        verdict_remark(page, row);
    AUTO_FREE char *shift = row->primary && comparison_has_moved(row)
                                ? topdown_shift_describe(&result->comparisons, row->benchmark)
                                : NULL;
    if (shift)
        page_item(page, TONE_PLAIN, "%s: %s", row->benchmark, shift);
}

void brief_page(const struct page *page, const struct result *result)
{
    const struct comparisons *rows = &result->comparisons;
    enum verdict overall = result_verdict(result);
    AUTO(outline) outline = {0};
    outline_init(&outline, rows, overall);
    size_t calm = 0;
    bool any_news = false;
    FOR_EACH (row, rows->items, rows->count) {
        calm += is_calm(row, entry_of(&outline, row), overall);
        any_news |= entry_of(&outline, row)->has_news;
    }
    bool lists_calm = calm <= (any_news ? MOST_CALM_BESIDE_NEWS : MOST_CALM_ALONE);
    AUTO(findings) shown = {0};
    FOR_EACH (row, rows->items, rows->count) {
        const struct entry *entry = entry_of(&outline, row);
        if (is_news(row, entry, overall) || (lists_calm && is_calm(row, entry, overall)))
            *ARRAY_PUSH(shown.items, shown.count) = *row;
    }
    /* The run's own table has these values already. */
    if (result->kind != RESULT_RUN || overall != VERDICT_NEW)
        verdict_table(page, shown.items, shown.count);
    if (!lists_calm) {
        page_gap(page);
        page_item(page, TONE_PLAIN, "%zu %sbenchmarks are unchanged; -v lists them", calm,
                  any_news ? "other " : "");
    }
    if (any_news || overall != VERDICT_UNCHANGED)
        suite_mean_page(page, result);
    FOR_EACH (row, shown.items, shown.count)
        put_remarks(page, result, row);
    put_caveats(page, result_head(result));
}
