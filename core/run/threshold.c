#include "core/run/threshold.h"

#include <stdlib.h>

#include "core/base/text.h"

struct threshold *thresholds_find(const struct thresholds *thresholds, const char *metric)
{
    FOR_EACH (threshold, thresholds->items, thresholds->count)
        if (string_equal(threshold->metric, metric))
            return threshold;
    return NULL;
}

void thresholds_set(struct thresholds *thresholds, const char *metric, double fraction, bool off)
{
    struct threshold *threshold = thresholds_find(thresholds, metric);
    char *name = threshold ? threshold->metric : alloc_string(metric);
    if (!threshold)
        threshold = ARRAY_PUSH(thresholds->items, thresholds->count);
    for (; threshold + 1 < thresholds->items + thresholds->count; threshold++)
        *threshold = threshold[1];
    threshold->metric = name;
    threshold->fraction = fraction;
    threshold->off = off;
}

void thresholds_release(struct thresholds *thresholds)
{
    FOR_EACH (threshold, thresholds->items, thresholds->count)
        free(threshold->metric);
    free(thresholds->items);
    *thresholds = (struct thresholds){0};
}
