#include "core/history/series.h"

#include <stdlib.h>

#include "core/base/text.h"

size_t commit_line_find(const struct commit_line *line, const char *hash)
{
    for (size_t i = 0; i < line->count; i++)
        if (string_equal(line->items[i].hash, hash))
            return i;
    return SIZE_MAX;
}

void line_tags_release(struct line_tags *tags)
{
    FOR_EACH (tag, tags->items, tags->count)
        free(tag->name);
    free(tags->items);
    *tags = (struct line_tags){0};
}

void commit_line_release(struct commit_line *line)
{
    FOR_EACH (commit, line->items, line->count) {
        free(commit->hash);
        free(commit->subject);
        free(commit->date);
    }
    free(line->items);
    *line = (struct commit_line){0};
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return ORDER(a, b);
}

size_t samples_thin(double *samples, size_t count)
{
    ARRAY_SORT(samples, count, ascending);
    if (count <= MOST_THINNED_SAMPLES)
        return count;
    size_t kept = 0;
    size_t quarter = (count - 1) / 4;
    samples[kept++] = samples[quarter];
    for (size_t middle = (count - 1) / 2; middle <= count / 2; middle++)
        samples[kept++] = samples[middle];
    samples[kept++] = samples[count - 1 - quarter];
    return kept;
}

struct point point_of(const struct metric *metric)
{
    AUTO_FREE double *kept = alloc_copy(metric->samples, metric->sample_count, sizeof *kept);
    size_t count = samples_thin(kept, metric->sample_count);
    size_t taken = metric->pruned.count ? metric->pruned.count : metric->sample_count;
    return (struct point){.value = kept[(count - 1) / 2] / 2 + kept[count / 2] / 2,
                          .low = kept[0],
                          .high = kept[count - 1],
                          .samples = taken < INT32_MAX ? (uint32_t)taken : INT32_MAX,
                          .sittings = 1,
                          .scaled = metric->uncounted_share > 0};
}

struct point point_of_sittings(const struct point *points, size_t count)
{
    if (count == 1)
        return *points;
    struct point joint = {.commit = points->commit};
    AUTO_FREE double *columns = alloc_zeroed(3 * count, sizeof *columns);
    joint.relinked = true;
    FOR_EACH (point, points, count)
        joint.relinked &= point->relinked;
    size_t used = 0;
    FOR_EACH (point, points, count) {
        if (point->relinked != joint.relinked)
            continue;
        columns[used] = point->value;
        columns[count + used] = point->low;
        columns[2 * count + used++] = point->high;
        joint.samples += point->samples;
        joint.sittings += point->sittings;
        joint.scaled |= point->scaled;
    }
    double *medians[] = {&joint.value, &joint.low, &joint.high};
    for (size_t i = 0; i < COUNT_OF(medians); i++) {
        double *column = columns + i * count;
        SORT(column, used, ascending);
        *medians[i] = column[(used - 1) / 2] / 2 + column[used / 2] / 2;
    }
    return joint;
}

void series_key_copy(struct series_key *copy, const struct series_key *key)
{
    *copy = (struct series_key){.suite = alloc_string(key->suite),
                                .benchmark = alloc_string(key->benchmark),
                                .definition = alloc_string(key->definition),
                                .metric = alloc_string(key->metric),
                                .unit = alloc_string(key->unit),
                                .meter = alloc_string(key->meter),
                                .scope = alloc_string(key->scope),
                                .higher_is_better = key->higher_is_better,
                                .exact = key->exact};
    machine_copy(&copy->machine, &key->machine);
}

const struct series *series_list_find(const struct series_list *list,
                                      const struct benchmark *benchmark,
                                      const struct metric *metric)
{
    FOR_EACH (series, list->items, list->count) {
        const struct series_key *key = &series->key;
        if (string_equal(key->metric, metric->name) &&
            string_equal(key->benchmark, benchmark->name) &&
            string_equal(key->definition, benchmark->definition) &&
            string_equal(key->unit, metric->unit) && string_equal(key->meter, metric->meter) &&
            string_equal(key->scope, metric->scope) &&
            key->higher_is_better == metric->higher_is_better && key->exact == metric->exact)
            return series;
    }
    return NULL;
}

void series_list_release(struct series_list *list)
{
    FOR_EACH (series, list->items, list->count) {
        struct series_key *key = &series->key;
        FREE_EACH(key->suite, key->benchmark, key->definition, key->metric, key->unit, key->meter,
                  key->scope, series->points, series->gaps);
        machine_release(&key->machine);
    }
    free(list->items);
    *list = (struct series_list){0};
}
