#include "harness/history/series_assembly.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/toolchain.h"

struct strand {
    const struct metric *measure;
    struct series series;
};

/* The series of one workload, under one toolchain. */
struct edition {
    const char *identity; /* a sighting's series, or its definition */
    const char *definition;
    const char *toolchain; /* both the latest */
    struct strand *strands;
    size_t strand_count;
    struct gap *gaps;
    size_t gap_count;
    size_t after_success; /* 1 + the latest commit at which it worked */
};

struct editions {
    struct edition *items;
    size_t count;
};

static struct edition *edition_of(struct editions *editions, const struct sighting *sighting)
{
    const char *identity = sighting->series ? sighting->series : sighting->definition;
    struct edition *latest = NULL;
    /* A run with no recorded toolchain fits any, and stays with its neighbours. */
    FOR_EACH (edition, editions->items, editions->count)
        if (edition->identity == identity &&
            toolchains_agree(edition->toolchain, sighting->toolchain) &&
            (!latest || edition->after_success >= latest->after_success))
            latest = edition;
    if (!latest)
        latest = ARRAY_PUSH(editions->items, editions->count);
    latest->identity = identity;
    latest->toolchain = sighting->toolchain ? sighting->toolchain : latest->toolchain;
    return latest;
}

/* A run from before the config was committed, or before series were recorded, joins those that
 * have its definition. */
static void adopt_by_definition(struct sightings *sightings)
{
    FOR_EACH (definition, sightings->definitions.items, sightings->definitions.count) {
        const char *series = NULL;
        FOR_EACH (sighting, sightings->items, sightings->count)
            if (sighting->definition == *definition && sighting->series &&
                sighting->series != *definition)
                series = sighting->series;
        FOR_EACH (sighting, sightings->items, series ? sightings->count : 0)
            if (sighting->definition == *definition && !sighting->series)
                sighting->series = series;
    }
}

static struct series *series_of(struct edition *edition, const struct metric *measure, size_t hint)
{
    if (hint < edition->strand_count && edition->strands[hint].measure == measure)
        return &edition->strands[hint].series;
    FOR_EACH (strand, edition->strands, edition->strand_count)
        if (strand->measure == measure)
            return &strand->series;
    struct strand *strand = ARRAY_PUSH(edition->strands, edition->strand_count);
    strand->measure = measure;
    return &strand->series;
}

static void note(struct edition *edition, const struct sighting *sighting,
                 const struct sighted_point *points)
{
    size_t commit = sighting->commit;
    bool redefined = edition->definition && edition->definition != sighting->definition;
    if (sighting->point_count || !edition->definition)
        edition->definition = sighting->definition;
    if (sighting->status == BENCHMARK_OK)
        edition->after_success = commit + 1;
    else if (edition->after_success != commit + 1 &&
             !(edition->gap_count && edition->gaps[edition->gap_count - 1].commit == commit))
        *ARRAY_PUSH(edition->gaps, edition->gap_count) = (struct gap){commit, sighting->status};
    for (size_t i = 0; i < sighting->point_count; i++) {
        const struct sighted_point *sighted = &points[sighting->first_point + i];
        struct series *series = series_of(edition, sighted->measure, i);
        struct point *point = ARRAY_PUSH(series->points, series->count);
        *point = sighted->point;
        point->commit = commit;
        point->redefined = redefined;
    }
}

/* Exact counts of one commit differ only by their surroundings, such as the environment's size.
 * Their median would be a step that no commit made, so the one nearest the last commit's stands. */
static void keep_continuity(struct point *joined, const struct point *sittings, size_t count,
                            double previous)
{
    const struct point *nearest = sittings;
    FOR_EACH (sitting, sittings, count) {
        if (sitting->low != sitting->high)
            return;
        if (fabs(sitting->value - previous) < fabs(nearest->value - previous))
            nearest = sitting;
    }
    joined->value = joined->low = joined->high = nearest->value;
}

static void join_sittings(struct series *series)
{
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < series->count; first = end) {
        const struct point *sittings = &series->points[first];
        bool redefined = false;
        for (; end < series->count && series->points[end].commit == sittings->commit; end++)
            redefined |= series->points[end].redefined;
        struct point joined = point_of_sittings(sittings, end - first);
        joined.redefined = redefined;
        if (series->key.exact && kept)
            keep_continuity(&joined, sittings, end - first, series->points[kept - 1].value);
        series->points[kept++] = joined;
    }
    series->count = kept;
}

static void finish(struct edition *edition, const struct series_key *origin,
                   struct series_list *list)
{
    FOR_EACH (strand, edition->strands, edition->strand_count) {
        struct series_key key = *origin;
        key.metric = strand->measure->name;
        key.unit = strand->measure->unit;
        key.meter = strand->measure->meter;
        key.scope = strand->measure->scope;
        key.higher_is_better = strand->measure->higher_is_better;
        key.exact = strand->measure->exact;
        struct series *series = ARRAY_PUSH(list->items, list->count);
        *series = strand->series;
        series_key_copy(&series->key, &key);
        alloc_replace(&series->key.definition, alloc_string(edition->definition));
        join_sittings(series);
        series->gaps = alloc_copy(edition->gaps, edition->gap_count, sizeof *edition->gaps);
        series->gap_count = edition->gap_count;
    }
    free(edition->strands);
    free(edition->gaps);
}

/* Successes first, so that a failure knows whether it leaves a gap. */
static int by_commit_then_status(const void *left, const void *right)
{
    const struct sighting *a = left;
    const struct sighting *b = right;
    if (a->commit != b->commit)
        return a->commit < b->commit ? -1 : 1;
    if (a->status != b->status)
        return (int)a->status - (int)b->status;
    int order = strcmp(a->definition, b->definition);
    return order ? order : strcmp(string_or_empty(a->toolchain), string_or_empty(b->toolchain));
}

static size_t metric_rank(const char *name)
{
    size_t rank = 0;
    while (metric_builtin_names[rank] && !string_equal(metric_builtin_names[rank], name))
        rank++;
    return rank;
}

/* It looks at every field, so that the order in which runs were stored cannot show. */
static int by_metric_then_age(const void *left, const void *right)
{
    const struct series *a = left;
    const struct series *b = right;
    size_t a_start = a->points[0].commit;
    size_t b_start = b->points[0].commit;
    const int orders[] = {(int)metric_rank(a->key.metric) - (int)metric_rank(b->key.metric),
                          strcmp(a->key.metric, b->key.metric),
                          (a_start > b_start) - (a_start < b_start),
                          strcmp(a->key.definition, b->key.definition),
                          strcmp(a->key.meter, b->key.meter),
                          strcmp(a->key.scope, b->key.scope),
                          strcmp(a->key.unit, b->key.unit),
                          a->key.higher_is_better - b->key.higher_is_better,
                          a->key.exact - b->key.exact};
    FOR_EACH (order, orders, COUNT_OF(orders))
        if (*order != 0)
            return *order;
    return 0;
}

void series_assemble(struct sightings *sightings, const struct series_key *origin,
                     struct series_list *list)
{
    if (!sightings->count)
        return;
    qsort(sightings->items, sightings->count, sizeof *sightings->items, by_commit_then_status);
    adopt_by_definition(sightings);
    struct editions editions = {0};
    size_t latest = 0;
    FOR_EACH (sighting, sightings->items, sightings->count) {
        if (sighting->commit == SIZE_MAX)
            break;
        note(edition_of(&editions, sighting), sighting, sightings->points);
        latest = sighting->point_count ? sighting->commit : latest;
    }
    size_t first = list->count;
    FOR_EACH (edition, editions.items, editions.count)
        finish(edition, origin, list);
    free(editions.items);
    if (list->count == first)
        return;
    FOR_EACH (series, list->items + first, list->count - first)
        series->current = series->points[series->count - 1].commit == latest;
    qsort(list->items + first, list->count - first, sizeof *list->items, by_metric_then_age);
}
