#include "harness/report/history/history_page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/run/toolchain.h"
#include "harness/report/result/default_metrics.h"
#include "harness/report/result/wording.h"
#include "stats/summary.h"

enum { BAR_HEIGHTS = 8 };

struct entry {
    const struct run *run;
    const struct benchmark *benchmark;
};

/* Neighbouring entries: one benchmark's on one machine, or those of one row. */
struct span {
    const struct entry *entries;
    size_t count;
};

static int compare_sections(const struct entry *a, const struct entry *b)
{
    int order = strcmp(a->run->suite, b->run->suite);
    order = order ? order : strcmp(a->run->machine.name, b->run->machine.name);
    order = order ? order : strcmp(a->run->machine.fingerprint, b->run->machine.fingerprint);
    return order ? order : strverscmp(a->benchmark->name, b->benchmark->name);
}

static int by_section_then_age(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = compare_sections(a, b);
    return order ? order : ORDER(a->run, b->run);
}

static bool same_section(const struct entry *a, const struct entry *b)
{
    return compare_sections(a, b) == 0;
}

static bool is_throttled(const struct entry *entry)
{
    return caveats_has(&entry->benchmark->caveats, CAVEAT_THROTTLED);
}

static bool same_row(const struct entry *a, const struct entry *b)
{
    return a->run->commit && string_equal(a->run->commit, b->run->commit) && !a->run->dirty &&
           !b->run->dirty && a->benchmark->status == b->benchmark->status &&
           is_throttled(a) == is_throttled(b) &&
           toolchains_agree(a->run->toolchain, b->run->toolchain) &&
           string_equal(a->benchmark->definition, b->benchmark->definition);
}

/* Takes the first entries that belong together off `rest`. False when there are none. */
static bool take_span(struct span *rest, bool (*alike)(const struct entry *, const struct entry *),
                      struct span *taken)
{
    *taken = (struct span){rest->entries, rest->count > 0};
    while (taken->count < rest->count && alike(rest->entries, rest->entries + taken->count))
        taken->count++;
    *rest = (struct span){rest->entries + taken->count, rest->count - taken->count};
    return taken->count > 0;
}

/* Each sitting has one vote, however many runs it made. NaN if none has the series. */
static double row_value(struct span row, const struct metric *series)
{
    AUTO_FREE double *medians = NULL;
    size_t count = 0;
    FOR_EACH (entry, row.entries, row.count) {
        const struct metric *metric = benchmark_metric(entry->benchmark, series->name, ROUND_SOLO);
        if (metric_has_samples(metric) && metric_same_series(metric, series))
            *ARRAY_PUSH(medians, count) = median_of(metric->samples, metric->sample_count);
    }
    return median_of(medians, count);
}

struct columns {
    const struct metric **series;
    size_t count;
};

static void columns_release(struct columns *columns)
{
    free(columns->series);
}

static void offer_column(struct columns *columns, const struct metric *metric)
{
    FOR_EACH (series, columns->series, columns->count)
        if (string_equal((*series)->name, metric->name) && metric_same_series(*series, metric))
            return;
    *ARRAY_PUSH(columns->series, columns->count) = metric;
}

static struct columns columns_of(const struct page *page, struct span section)
{
    struct columns columns = {0};
    for (size_t i = section.count; i-- > 0;) {
        const struct benchmark *benchmark = section.entries[i].benchmark;
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
            if (metric->mode == ROUND_SOLO && metric_has_samples(metric) &&
                (page->verbose || metric_shown(benchmark, metric->name) == SHOWN_BY_DEFAULT))
                offer_column(&columns, metric);
    }
    return columns;
}

/* A metric that has several series is told apart by its meter. */
static char *column_title(const struct columns *columns, const struct metric *series)
{
    FOR_EACH (other, columns->series, columns->count)
        if (*other != series && string_equal((*other)->name, series->name))
            return alloc_format("%s (%s%s%s)", series->name, series->meter,
                                *series->scope ? " " : "", series->scope);
    return alloc_string(series->name);
}

static void add_sparkline(struct table *table, struct span section, const struct metric *series)
{
    static const char *const bars[BAR_HEIGHTS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double low = NAN;
    double high = NAN;
    for (struct span rest = section, row; take_span(&rest, same_row, &row);) {
        low = fmin(low, row_value(row, series));
        high = fmax(high, row_value(row, series));
    }
    AUTO(text) line = {0};
    for (struct span rest = section, row; take_span(&rest, same_row, &row);) {
        double value = row_value(row, series);
        double height = high > low ? (value - low) / (high - low) : 0;
        text_append(&line, isnan(value) ? "·" : bars[lround(height * (BAR_HEIGHTS - 1))]);
    }
    TABLE_CELLS(table, TONE_PLAIN, text_string(&line), number_quantity(low, series->unit).text,
                number_quantity(high, series->unit).text);
}

static char *remarks_on(struct span row, const struct entry *previous)
{
    const struct entry *entry = row.entries;
    AUTO(text) remarks = {0};
    if (entry->benchmark->status != BENCHMARK_OK)
        text_append(&remarks, benchmark_status_names[entry->benchmark->status]);
    if (previous && !string_equal(previous->benchmark->definition, entry->benchmark->definition))
        text_append_item(&remarks, ", ", "redefined");
    AUTO_FREE char *tools =
        previous ? toolchain_difference(previous->run->toolchain, entry->run->toolchain) : NULL;
    if (tools) {
        text_append_item(&remarks, ", ", "another toolchain");
        text_printf(&remarks, " (%s)", tools);
    }
    if (entry->run->off_branch)
        text_append_item(&remarks, ", ", "not on this branch");
    if (row.count == 1 && entry->run->partial)
        text_append_item(&remarks, ", ", "cut short");
    if (is_throttled(entry))
        text_append_item(&remarks, ", ", CAVEAT_THROTTLED);
    return text_take(&remarks);
}

static void put_section(const struct page *page, struct span section)
{
    const struct entry *first = section.entries;
    AUTO_FREE char *suite = wording_suite(first->run->suite, page->project);
    page_heading(page, TONE_STRONG, "%s (%s on %s%s%s)", first->benchmark->name, suite,
                 first->run->machine.name, *first->run->machine.cpu ? ", " : "",
                 first->run->machine.cpu);
    AUTO(columns) columns = columns_of(page, section);
    AUTO(text) alignment = {0};
    text_append(&alignment, "llr");
    text_repeat(&alignment, "r", columns.count);
    text_append(&alignment, "ll");
    AUTO(table) table = table_with_columns("commit,measured,sittings", text_string(&alignment));
    AUTO(table) trends = table_with_columns("metric,trend,lowest,highest", "llrr");
    FOR_EACH (series, columns.series, columns.count) {
        AUTO_FREE char *title = column_title(&columns, *series);
        table_cell(&table, TONE_FAINT, "%s", title);
        table_cell(&trends, TONE_PLAIN, "%s", title);
        add_sparkline(&trends, section, *series);
    }
    table_cell(&table, TONE_FAINT, "note");
    table_cell(&table, TONE_FAINT, "subject");
    for (struct span rest = section, row; take_span(&rest, same_row, &row);) {
        const struct run *latest = row.entries[row.count - 1].run;
        table_cell(&table, TONE_PLAIN, "%s", wording_revision(latest).text);
        table_cell(&table, TONE_PLAIN, "%.10s", latest->started);
        table_cell(&table, TONE_PLAIN, "%zu", row.count);
        FOR_EACH (series, columns.series, columns.count)
            table_cell(&table, TONE_PLAIN, "%s",
                       number_quantity(row_value(row, *series), (*series)->unit).text);
        AUTO_FREE char *remarks = remarks_on(row, row.entries > first ? row.entries - 1 : NULL);
        table_cell(&table, TONE_DOUBTFUL, "%s", remarks);
        table_cell(&table, TONE_FAINT, "%s", wording_subject(latest->subject).text);
    }
    page_table(page, &table);
    page_table(page, &trends);
}

void history_page(const struct page *page, const struct result *result)
{
    AUTO_FREE struct entry *entries = NULL;
    size_t count = 0;
    FOR_EACH (run, result->runs.items, result->runs.count)
        FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
            *ARRAY_PUSH(entries, count) = (struct entry){run, benchmark};
    if (!count) {
        page_span(page, TONE_PLAIN, "Nothing is stored yet.");
        return;
    }
    SORT(entries, count, by_section_then_age);
    /* Several suites keep the names that --suite takes, one of which may be the project's. */
    struct page named = *page;
    if (!string_equal(entries->run->suite, entries[count - 1].run->suite))
        named.project = NULL;
    for (struct span rest = {entries, count}, section; take_span(&rest, same_section, &section);)
        put_section(&named, section);
}
