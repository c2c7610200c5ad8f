#include "core/run/metric.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/quotation.h"
#include "core/base/text.h"

const char *const metric_status_names[] = {"ok", "unsupported", "not_counted", "missing"};
#define ROUND_NAME(constant, name, strategy) name,
const char *const round_mode_names[] = {ROUND_TABLE(ROUND_NAME)};

const char *const metric_builtin_names[] = {
    METRIC_WALL_TIME,   METRIC_CPU_TIME,         METRIC_USER_TIME,
    METRIC_SYS_TIME,    METRIC_QUEUE_TIME,       METRIC_MAX_RSS,
    METRIC_PAGE_FAULTS, METRIC_CONTEXT_SWITCHES, NULL,
};

void readings_add(struct readings *readings, struct reading reading)
{
    *ARRAY_PUSH(readings->items, readings->count) = reading;
}

void readings_release(struct readings *readings)
{
    free(readings->items);
    *readings = (struct readings){0};
}

void metric_init(struct metric *metric, const struct reading *reading, enum round_mode mode)
{
    *metric = (struct metric){
        .name = alloc_string(reading->name),
        .unit = alloc_string(reading->unit ? reading->unit : ""),
        .meter = alloc_string(reading->meter),
        .scope = alloc_string(reading->scope ? reading->scope : ""),
        .mode = mode,
        .higher_is_better = reading->higher_is_better,
        .exact = reading->exact,
    };
}

void metric_record(struct metric *metric, const struct reading *reading)
{
    if (metric->status != METRIC_OK)
        return;
    if (reading->status != METRIC_OK) {
        metric->status = reading->status;
        metric->reason = quotation_removed(reading->reason);
        metric->sample_count = 0;
        return;
    }
    *ARRAY_PUSH(metric->samples, metric->sample_count) = reading->value;
    metric->counted_s += reading->counted_s;
    if (reading->uncounted_share > metric->uncounted_share)
        metric->uncounted_share = reading->uncounted_share;
}

bool metric_has_samples(const struct metric *metric)
{
    return metric && metric->sample_count > 0;
}

bool metric_same_series(const struct metric *a, const struct metric *b)
{
    return a->mode == b->mode && string_equal(a->name, b->name) && string_equal(a->unit, b->unit) &&
           string_equal(a->meter, b->meter) && string_equal(a->scope, b->scope);
}

void metric_release(struct metric *metric)
{
    FREE_EACH(metric->name, metric->unit, metric->meter, metric->scope, metric->reason,
              metric->samples);
    *metric = (struct metric){0};
}

bool metric_is_builtin(const char *name)
{
    for (const char *const *builtin = metric_builtin_names; *builtin; builtin++)
        if (string_equal(name, *builtin))
            return true;
    return false;
}

bool metric_name_is(const char *name, const char *base)
{
    size_t length = strlen(base);
    return strncmp(name, base, length) == 0 && (name[length] == '\0' || name[length] == ':');
}
