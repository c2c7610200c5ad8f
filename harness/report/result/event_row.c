#include "harness/report/result/event_row.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "stats/summary.h"

static const struct perf_unit {
    const char *ours;
    const char *perfs;
    double scale;
    int decimals;
} perf_units[] = {
    {UNIT_SECONDS, "msec", 1e3, 2},
    {UNIT_NANOSECONDS, "ns", 1, 0},
    {UNIT_FRACTION, "%", 100, 2},
};

static bool names_its_scope(const char *name)
{
    const char *slash = strrchr(name, '/');
    return strchr(name, ':') || (slash && slash[1]);
}

struct event_row event_row_of(const struct metric *metric)
{
    bool marked = string_equal(metric->scope, "user") && !names_its_scope(metric->name);
    struct event_row row = {
        .name = alloc_format("%s%s", metric->name, marked ? ":u" : ""),
        .value = summary_of(metric->samples, metric->sample_count).mean,
        .unit = "",
    };
    if (!metric_has_samples(metric))
        row.absence = metric->status == METRIC_UNSUPPORTED ? "<not supported>" : "<not counted>";
    FOR_EACH (unit, perf_units, COUNT_OF(perf_units)) {
        if (string_equal(metric->unit, unit->ours)) {
            row.value *= unit->scale;
            row.unit = unit->perfs;
            row.decimals = unit->decimals;
        }
    }
    return row;
}

void event_row_release(struct event_row *row)
{
    free(row->name);
    *row = (struct event_row){0};
}
