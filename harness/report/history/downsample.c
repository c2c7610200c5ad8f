#include "harness/report/history/downsample.h"

#include <stdlib.h>
#include <sys/param.h>

#include "harness/report/result/default_metrics.h"

enum { MINOR_SHARE = 8, FEWEST_POINTS = 100, AROUND_A_STEP = 10, NEWEST_SHARE = 3 };

static bool is_minor(const struct series *series)
{
    return metric_name_shown(series->key.metric) != SHOWN_BY_DEFAULT;
}

void series_sizes_add(struct series_sizes *sizes, const struct series *series)
{
    *ARRAY_PUSH(sizes->entries, sizes->count) =
        (struct series_size){series->count, is_minor(series)};
}

static struct allowance allowance_at(size_t level)
{
    return (struct allowance){FEWEST_POINTS + level * MINOR_SHARE, FEWEST_POINTS + level};
}

static uint64_t total_at(const struct series_sizes *sizes, struct allowance allowance)
{
    uint64_t total = 0;
    FOR_EACH (entry, sizes->entries, sizes->count)
        total += MIN(entry->points, entry->minor ? allowance.minor : allowance.major);
    return total;
}

struct allowance series_sizes_share_out(const struct series_sizes *sizes, size_t most_points)
{
    size_t fits = 0;
    size_t too_much = SIZE_MAX / 2 / MINOR_SHARE;
    while (too_much - fits > 1) {
        size_t level = fits + (too_much - fits) / 2;
        if (total_at(sizes, allowance_at(level)) <= most_points)
            fits = level;
        else
            too_much = level;
    }
    return allowance_at(fits);
}

void series_sizes_release(struct series_sizes *sizes)
{
    free(sizes->entries);
    *sizes = (struct series_sizes){0};
}

size_t allowance_for(struct allowance allowance, const struct series *series)
{
    return is_minor(series) ? allowance.minor : allowance.major;
}

static void mark_around(bool *marks, size_t count, size_t skipped, size_t place)
{
    for (size_t i = place - MIN(place, AROUND_A_STEP); i <= place + AROUND_A_STEP; i++)
        if (i >= skipped && i - skipped < count)
            marks[i - skipped] = true;
}

static void mark_extremes(bool *marks, const struct point *points, size_t first, size_t end)
{
    size_t lowest = first;
    size_t highest = first;
    for (size_t i = first; i < end; i++) {
        lowest = points[i].value < points[lowest].value ? i : lowest;
        highest = points[i].value >= points[highest].value ? i : highest;
    }
    marks[lowest] = marks[highest] = true;
}

size_t downsample_points(const struct series *series, const struct steps *steps, size_t skipped,
                         size_t most, struct point *kept)
{
    size_t count = series->count;
    AUTO_FREE bool *marks = alloc_zeroed(count, sizeof *marks);
    size_t older = count <= most ? 0 : count - most / NEWEST_SHARE;
    size_t stretches = (most - most / NEWEST_SHARE) / 2;
    for (uint64_t i = 0; older && i < stretches; i++)
        mark_extremes(marks, series->points, (size_t)(i * older / stretches),
                      (size_t)((i + 1) * older / stretches));
    FOR_EACH (step, steps->items, steps->count) {
        const size_t places[] = {step->good_point, step->point, step->bad_point};
        FOR_EACH (place, places, COUNT_OF(places))
            mark_around(marks, count, skipped, *place);
    }
    size_t taken = 0;
    for (size_t i = 0; i < count; i++)
        if (marks[i] || i == 0 || i >= older)
            kept[taken++] = series->points[i];
    return taken;
}
