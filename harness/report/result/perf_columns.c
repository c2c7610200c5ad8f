#include "harness/report/result/perf_columns.h"

#include <math.h>
#include <string.h>

#include "harness/report/render/escape.h"
#include "harness/report/result/event_row.h"
#include "harness/report/result/perf_ratios.h"
#include "stats/summary.h"

/* perf never quotes, and so breaks its own columns on such names as cpu/event=1,umask=2/. */
static void append_field(struct text *out, const char *field, const char *separator)
{
    AUTO(text) plain = {0};
    escape_line(&plain, field);
    bool quoted = strstr(text_string(&plain), separator) || strchr(field, '"');
    text_repeat(out, "\"", quoted);
    FOR_EACH (character, plain.data, plain.length) {
        text_repeat(out, "\"", *character == '"');
        text_append_char(out, *character);
    }
    text_repeat(out, "\"", quoted);
}

static void add_count(struct string_list *fields, const struct metric *metric)
{
    AUTO(event_row) row = event_row_of(metric);
    string_list_add_owned(fields, row.absence ? alloc_string(row.absence)
                                              : alloc_format("%.*f", row.decimals, row.value));
    string_list_add(fields, row.unit);
    string_list_add(fields, row.name);
}

static void add_noise(struct string_list *fields, const struct metric *metric)
{
    struct summary summary = summary_of(metric->samples, metric->sample_count);
    double percent = 100 * summary.standard_error / fabs(summary.mean);
    string_list_printf(fields, "%.2f%%", isfinite(percent) ? percent : 0);
}

static void add_counted_time(struct string_list *fields, const struct metric *metric)
{
    double seconds = metric->sample_count ? metric->counted_s / (double)metric->sample_count : 0;
    string_list_printf(fields, "%.0f", seconds * 1e9);
    string_list_printf(fields, "%.2f", 100 * (1 - metric->uncounted_share));
}

static void add_derived(struct string_list *fields, struct derived derived)
{
    bool known = !isnan(derived.value);
    string_list_add_owned(fields, known ? alloc_format("%.*f", derived.decimals, derived.value)
                                        : alloc_string(""));
    string_list_add(fields, known ? derived.label : "");
}

void perf_columns_write(const struct benchmark *benchmark, const char *time, const char *separator,
                        struct text *out)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        if (metric_is_builtin(metric->name))
            continue;
        AUTO(string_list) fields = {0};
        add_count(&fields, metric);
        if (benchmark->metrics[0].sample_count > 1)
            add_noise(&fields, metric);
        add_counted_time(&fields, metric);
        add_derived(&fields, derived_of(benchmark, metric));
        if (time)
            text_printf(out, "%s%s", time, separator);
        for (size_t i = 0; i < fields.count; i++) {
            append_field(out, fields.items[i], separator);
            text_append(out, i + 1 < fields.count ? separator : "\n");
        }
    }
}
