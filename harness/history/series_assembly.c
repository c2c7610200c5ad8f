#include "harness/history/series_assembly.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/custom_metric.h"
#include "core/run/toolchain.h"

struct metric_series {
    const struct metric *measure;
    struct series series;
    bool reads_units; /* its latest point is not from the first release, which dropped them */
};

/* The series of one workload, under one toolchain. */
struct series_group {
    const char *identity; /* a row's series, or its definition */
    const char *definition;
    const char *toolchain; /* both the latest */
    struct metric_series *members;
    size_t member_count;
    struct gap *gaps;
    size_t gap_count;
    size_t after_success; /* 1 + the latest commit at which it worked */
};

struct series_groups {
    struct series_group *items;
    size_t count;
};

static struct series_group *group_of(struct series_groups *groups,
                                     const struct point_row *point_row)
{
    const char *identity = point_row->series ? point_row->series : point_row->definition;
    struct series_group *latest = NULL;
    /* A run with no recorded toolchain fits any, and stays with its neighbours. */
    FOR_EACH (group, groups->items, groups->count)
        if (group->identity == identity &&
            toolchains_agree(group->toolchain, point_row->toolchain) &&
            (!latest || group->after_success >= latest->after_success))
            latest = group;
    if (!latest)
        latest = ARRAY_PUSH(groups->items, groups->count);
    latest->identity = identity;
    latest->toolchain = point_row->toolchain ? point_row->toolchain : latest->toolchain;
    return latest;
}

/* A run from before the config was committed, or before series were recorded, joins those that
 * have its definition. */
static void adopt_by_definition(struct point_rows *point_rows)
{
    FOR_EACH (definition, point_rows->definitions.items, point_rows->definitions.count) {
        const char *series = NULL;
        FOR_EACH (point_row, point_rows->items, point_rows->count)
            if (point_row->definition == *definition && point_row->series &&
                point_row->series != *definition)
                series = point_row->series;
        FOR_EACH (point_row, point_rows->items, series ? point_rows->count : 0)
            if (point_row->definition == *definition && !point_row->series)
                point_row->series = series;
    }
}

static size_t pattern_length(const struct metric *measure)
{
    bool scaled = string_ends_with(measure->scope, SCOPE_SCALED_SUFFIX);
    return strlen(measure->scope) - (scaled ? strlen(SCOPE_SCALED_SUFFIX) : 0);
}

/* As those of 950 and of 3.4k are. */
static bool alike_but_for_scaling(const struct metric *a, const struct metric *b)
{
    return string_equal(a->name, b->name) && string_equal(a->meter, b->meter) &&
           string_equal(a->unit, b->unit) && a->higher_is_better == b->higher_is_better &&
           pattern_length(a) == pattern_length(b) && !memcmp(a->scope, b->scope, pattern_length(a));
}

static struct metric_series *member_of(struct series_group *group, const struct metric *measure,
                                       size_t hint, bool reads_units)
{
    if (reads_units && string_equal(measure->meter, METER_REGEX))
        FOR_EACH (member, group->members, group->member_count)
            if (member->reads_units && alike_but_for_scaling(member->measure, measure))
                return member;
    if (hint < group->member_count && group->members[hint].measure == measure)
        return &group->members[hint];
    FOR_EACH (member, group->members, group->member_count)
        if (member->measure == measure)
            return member;
    struct metric_series *member = ARRAY_PUSH(group->members, group->member_count);
    member->measure = measure;
    return member;
}

static void note(struct series_group *group, const struct point_row *point_row,
                 const struct indexed_point *points)
{
    size_t commit = point_row->commit;
    bool redefined = group->definition && group->definition != point_row->definition;
    if (point_row->point_count || !group->definition)
        group->definition = point_row->definition;
    if (point_row->status == BENCHMARK_OK)
        group->after_success = commit + 1;
    else if (group->after_success != commit + 1 &&
             !(group->gap_count && group->gaps[group->gap_count - 1].commit == commit))
        *ARRAY_PUSH(group->gaps, group->gap_count) = (struct gap){commit, point_row->status};
    for (size_t i = 0; i < point_row->point_count; i++) {
        const struct indexed_point *indexed = &points[point_row->first_point + i];
        bool reads_units = point_row->toolchain != NULL; /* both came with one release */
        struct metric_series *member = member_of(group, indexed->measure, i, reads_units);
        member->measure = indexed->measure;
        member->reads_units = reads_units;
        struct series *series = &member->series;
        struct point *point = ARRAY_PUSH(series->points, series->count);
        *point = indexed->point;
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

static void finish(struct series_group *group, const struct series_key *origin,
                   struct series_list *list)
{
    FOR_EACH (member, group->members, group->member_count) {
        struct series_key key = *origin;
        key.metric = member->measure->name;
        key.unit = member->measure->unit;
        key.meter = member->measure->meter;
        key.scope = member->measure->scope;
        key.higher_is_better = member->measure->higher_is_better;
        key.exact = member->measure->exact;
        struct series *series = ARRAY_PUSH(list->items, list->count);
        *series = member->series;
        series_key_copy(&series->key, &key);
        alloc_replace(&series->key.definition, alloc_string(group->definition));
        join_sittings(series);
        series->gaps = alloc_copy(group->gaps, group->gap_count, sizeof *group->gaps);
        series->gap_count = group->gap_count;
    }
    free(group->members);
    free(group->gaps);
}

/* Successes first, so that a failure knows whether it leaves a gap. */
static int by_commit_then_status(const void *left, const void *right)
{
    const struct point_row *a = left;
    const struct point_row *b = right;
    if (a->commit != b->commit)
        return ORDER(a->commit, b->commit);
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
                          ORDER(a_start, b_start),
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

void series_assemble(struct point_rows *point_rows, const struct series_key *origin,
                     struct series_list *list)
{
    if (!point_rows->count)
        return;
    SORT(point_rows->items, point_rows->count, by_commit_then_status);
    adopt_by_definition(point_rows);
    struct series_groups groups = {0};
    size_t latest = 0;
    FOR_EACH (point_row, point_rows->items, point_rows->count) {
        if (point_row->commit == SIZE_MAX)
            break;
        note(group_of(&groups, point_row), point_row, point_rows->points);
        latest = point_row->point_count ? point_row->commit : latest;
    }
    size_t first = list->count;
    FOR_EACH (group, groups.items, groups.count)
        finish(group, origin, list);
    free(groups.items);
    if (list->count == first)
        return;
    FOR_EACH (series, list->items + first, list->count - first)
        series->current = series->points[series->count - 1].commit == latest;
    qsort(list->items + first, list->count - first, sizeof *list->items, by_metric_then_age);
}
