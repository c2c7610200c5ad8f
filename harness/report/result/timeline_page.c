#include "harness/report/result/timeline_page.h"

#include <jansson.h>

#include "harness/report/render/json.h"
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

static json_t *reading_json(const struct reading *reading)
{
    json_t *object = json_pack("{s:s}", "status", metric_status_names[reading->status]);
    if (reading->status != METRIC_OK) {
        json_set_text(object, "reason", reading->reason);
        return object;
    }
    json_set_number(object, "value", reading->value);
    if (reading->uncounted_share > 0)
        json_set_number(object, "counted_share", 1 - reading->uncounted_share);
    return object;
}

json_t *timeline_json(const struct timeline *timeline)
{
    json_t *slices = json_array();
    FOR_EACH (slice, timeline->slices, timeline->count) {
        json_t *metrics = json_object();
        FOR_EACH (reading, slice->readings.items, slice->readings.count) {
            json_auto_t *key = json_from_text(reading->name);
            json_object_set_new(metrics, json_string_value(key), reading_json(reading));
        }
        json_array_append_new(
            slices, json_pack("{s:o, s:o, s:o}", "time", json_from_number(slice->end_s), "duration",
                              json_from_number(slice->duration_s), "metrics", metrics));
    }
    return slices;
}
