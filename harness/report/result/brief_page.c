#include "harness/report/result/brief_page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/intern.h"
#include "core/run/topdown.h"
#include "harness/report/result/default_metrics.h"
#include "harness/report/result/suite_mean_page.h"
#include "harness/report/result/summary_page.h"
#include "harness/report/result/topdown_tree.h"
#include "harness/report/result/verdict_page.h"
#include "harness/report/result/wording.h"

/* More unchanged benchmarks than this are only counted. */
enum { MOST_CALM_ALONE = 3, MOST_CALM_BESIDE_NEWS = 8 };
/* A first run of more benchmarks than this gets a line for each, in place of its statistics. */
enum { MOST_SUMMARISED = 8 };
enum { MOST_NAMED = 2, MOST_ADVISED = 3 };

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
                                          CAVEAT_OVER_BUDGET, CAVEAT_UNSETTLED};
    return name_index(remarks, COUNT_OF(remarks), caveat->kind) < 0;
}

/* The benchmarks that one note is about. */
struct owners {
    const char *message;
    struct text names;
    size_t count;
};

static void owners_add(struct owners *owners, const struct benchmark *benchmark)
{
    if (owners->count++ < MOST_NAMED)
        text_append_item(&owners->names, ", ", benchmark->name);
}

/* Also releases them. */
static void put_owned(const struct page *page, enum tone tone, struct owners *owners, size_t all,
                      const char *lead)
{
    if (owners->count > MOST_NAMED && owners->count == all) {
        text_truncate(&owners->names, 0);
        text_append(&owners->names, "each benchmark");
    } else if (owners->count > MOST_NAMED) {
        text_printf(&owners->names, " and %zu more", owners->count - MOST_NAMED);
    }
    if (owners->count)
        page_item(page, tone, "%s: %s%s", text_string(&owners->names), lead, owners->message);
    text_release(&owners->names);
}

/* Each once, however many benchmarks have it. */
static void put_caveats(const struct page *page, const struct run *run)
{
    AUTO(intern_table) messages = {0};
    AUTO_FREE struct owners *all = NULL;
    size_t count = 0;
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count) {
        if (benchmark->failure)
            page_item(page, TONE_BAD, "%s: %s", benchmark->name, benchmark->failure);
        FOR_EACH (caveat, benchmark->caveats.items, benchmark->caveats.count) {
            if (!calls_for_action(caveat))
                continue;
            size_t number = intern_add(&messages, TUPLE(caveat->message));
            struct owners *owners = number < count ? &all[number] : ARRAY_PUSH(all, count);
            owners->message = caveat->message;
            owners_add(owners, benchmark);
        }
    }
    FOR_EACH (owners, all, count)
        put_owned(page, TONE_DOUBTFUL, owners, run->benchmark_count, "");
}

/* Why it had to fall back on taking turns, or NULL. */
static const char *obstacle_to_tandem(const struct benchmark *benchmark)
{
    static const char *const choices[] = {METHOD_AS_ASKED, METHOD_FOR_COUNTS, METHOD_FOR_RESULTS};
    if (benchmark->failure ||
        !string_starts_with(string_or_empty(benchmark->method), METHOD_TURNS ": "))
        return NULL;
    const char *reason = benchmark->method + strlen(METHOD_TURNS ": ");
    return name_index(choices, COUNT_OF(choices), reason) < 0 ? reason : NULL;
}

static void put_fallbacks(const struct page *page, const struct result *result)
{
    struct owners owners = {0};
    FOR_EACH (run, result->runs.items, result->runs.count)
        FOR_EACH (benchmark, run->benchmarks, run->role == ROLE_HEAD ? run->benchmark_count : 0) {
            const char *reason = obstacle_to_tandem(benchmark);
            if (!reason)
                continue;
            bool shared = !owners.count || string_equal(owners.message, reason);
            owners.message = shared ? reason : "-v gives each one's reason";
            owners_add(&owners, benchmark);
        }
    put_owned(page, TONE_PLAIN, &owners, result_head(result)->benchmark_count, METHOD_TURNS ": ");
}

static void put_remarks(const struct page *page, const struct findings *rows)
{
    size_t open = 0;
    FOR_EACH (row, rows->items, rows->count) {
        open += row->verdict == VERDICT_INCONCLUSIVE;
        if (row->verdict == VERDICT_INCONCLUSIVE ? open <= MOST_ADVISED
                                                 : row->verdict != VERDICT_UNCHANGED)
            verdict_remark(page, row);
    }
    if (open > MOST_ADVISED)
        page_item(page, TONE_FAINT, "-v says why %zu more %s inconclusive", open - MOST_ADVISED,
                  open == MOST_ADVISED + 1 ? "is" : "are");
}

static void put_shifts(const struct page *page, const struct result *result,
                       const struct findings *rows)
{
    FOR_EACH (row, rows->items, rows->count) {
        AUTO_FREE char *shift = row->primary && comparison_has_moved(row)
                                    ? topdown_shift_describe(&result->comparisons, row->benchmark)
                                    : NULL;
        if (shift)
            page_item(page, TONE_PLAIN, "%s: %s", row->benchmark, shift);
    }
}

bool *brief_open_followers(const struct result *result)
{
    const struct comparisons *rows = &result->comparisons;
    enum verdict overall = result_verdict(result);
    AUTO(outline) outline = {0};
    outline_init(&outline, rows, overall);
    bool *follows = alloc_zeroed(rows->count + 1, sizeof *follows);
    FOR_EACH (row, rows->items, rows->count)
        follows[row - rows->items] =
            row->verdict == VERDICT_INCONCLUSIVE &&
            merely_follows(row, entry_of(&outline, row)->cpu_time, overall);
    return follows;
}

struct findings brief_rows(const struct result *result, size_t *left_out)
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
    *left_out = calm > (any_news ? MOST_CALM_BESIDE_NEWS : MOST_CALM_ALONE) ? calm : 0;
    struct findings shown = {0};
    FOR_EACH (row, rows->items, rows->count) {
        const struct entry *entry = entry_of(&outline, row);
        if (is_news(row, entry, overall) || (!*left_out && is_calm(row, entry, overall)))
            *ARRAY_PUSH(shown.items, shown.count) = *row;
    }
    return shown;
}

void brief_count(const struct page *page, const struct findings *shown, size_t left_out)
{
    if (left_out)
        page_item(page, TONE_PLAIN, "%zu %sbenchmarks are unchanged; -v lists them", left_out,
                  shown->count ? "other " : "");
}

void brief_page(const struct page *page, const struct result *result)
{
    const struct run *head = result_head(result);
    enum verdict overall = result_verdict(result);
    size_t left_out = 0;
    AUTO(findings) shown = brief_rows(result, &left_out);
    if (result->kind == RESULT_RUN && overall == VERDICT_NEW &&
        (head->benchmark_count <= MOST_SUMMARISED || !shown.count))
        summary_table(page, head);
    else
        verdict_table(page, shown.items, shown.count);
    brief_count(page, &shown, left_out);
    bool any_news = overall != VERDICT_UNCHANGED;
    FOR_EACH (row, shown.items, shown.count)
        any_news |=
            row->verdict != VERDICT_UNCHANGED && row->gated && (row->decides || row->accepted);
    if (any_news)
        suite_mean_page(page, result);
    put_remarks(page, &shown);
    put_shifts(page, result, &shown);
    put_fallbacks(page, result);
    put_caveats(page, head);
}
