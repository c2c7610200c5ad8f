#include "harness/report/result/timeline_page.h"

#include "harness/report/result/perf_columns.h"
#include "harness/report/result/stat_page.h"

void timeline_page_header(const struct page *page)
{
    if (page->separator)
        return;
    page_span(page, TONE_FAINT, "#%15s %18s unit events", "time", "counts");
    text_append_char(page->out, '\n');
}

void timeline_page_slice(const struct page *page, const struct time_slice *slice)
{
    AUTO(benchmark) counts = {0};
    time_slice_as_benchmark(slice, &counts);
    AUTO_FREE char *time = alloc_format("%16.9f", slice->end_s);
    if (page->separator) {
        perf_columns_write(&counts, time, page->separator, page->out);
        return;
    }
    FOR_EACH (metric, counts.metrics, counts.metric_count) {
        /* The totals say once what this machine cannot count. */
        if (metric_is_builtin(metric->name) || metric->status == METRIC_UNSUPPORTED)
            continue;
        page_span(page, TONE_PLAIN, "%s ", time);
        stat_page_counter(page, &counts, metric);
    }
}

void timeline_page(const struct page *page, const struct timeline *timeline)
{
    if (timeline->count)
        timeline_page_header(page);
    FOR_EACH (slice, timeline->slices, timeline->count)
        timeline_page_slice(page, slice);
}

static void put_reading(struct json_writer *json, const struct reading *reading)
{
    json_open(json, reading->name, '{');
    json_put_text(json, "status", metric_status_names[reading->status]);
    if (reading->status == METRIC_OK)
        json_put_number(json, "value", reading->value);
    else
        json_put_text(json, "reason", reading->reason);
    if (reading->status == METRIC_OK && reading->uncounted_share > 0)
        json_put_number(json, "counted_share", 1 - reading->uncounted_share);
    json_close(json, '}');
}

void timeline_put_json(struct json_writer *json, const struct timeline *timeline)
{
    json_open(json, "intervals", '[');
    FOR_EACH (slice, timeline->slices, timeline->count) {
        json_open(json, NULL, '{');
        json_put_number(json, "time", slice->end_s);
        json_put_number(json, "duration", slice->duration_s);
        json_open(json, "metrics", '{');
        FOR_EACH (reading, slice->readings.items, slice->readings.count)
            put_reading(json, reading);
        json_close(json, '}');
        json_close(json, '}');
    }
    json_close(json, ']');
}
