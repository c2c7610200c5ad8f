#include "harness/baseline/baseline_samples.h"

#include <stdlib.h>

#include "core/run/toolchain.h"
#include "harness/history/series_walk.h"
#include "harness/judge/steps.h"

/* Enough commits to see a step at the far end of the judge's window. */
enum { STEP_WINDOW = 2 * HISTORY_WINDOW };

/* Goes on from the last sitting that it loaded, until `wanted` are usable. */
static bool load_sittings(struct baseline_samples *samples, struct store *store,
                          const struct ancestors *ancestors, const struct benchmark *now,
                          const char *toolchain, size_t wanted, struct error *err)
{
    struct run *sittings = &samples->sittings;
    size_t place = samples->usable ? samples->places[sittings->benchmark_count - 1] + 1 : 0;
    for (size_t misses = 0;
         place < ancestors->count && samples->usable < wanted && misses++ < ANCESTORS_MOST_MISSES;
         place++) {
        const struct run *run = ancestors->nearest_first[place];
        size_t had = sittings->benchmark_count;
        alloc_replace(&sittings->id, alloc_string(run->id));
        if (!store_load_benchmarks(store, sittings, now->name, err))
            return false;
        if (sittings->benchmark_count == had)
            continue;
        struct benchmark *earlier = &sittings->benchmarks[had];
        if (!samples->latest && history_comparable(earlier, earlier))
            samples->latest = run;
        if (!toolchains_agree(run->toolchain, toolchain)) {
            benchmark_release(earlier);
            sittings->benchmark_count--;
            continue;
        }
        *ARRAY_PUSH(samples->places, had) = place;
        if (!history_comparable(earlier, now))
            continue;
        if (!samples->usable++)
            samples->nearest_commit = run->commit;
        misses = 0;
    }
    return true;
}

/* The runs after the last step, as `changes` finds it or an acceptance names it; or SIZE_MAX. */
static size_t runs_since_step(const struct ancestors *ancestors, const struct series *series)
{
    size_t start = judge_level_start(series);
    size_t runs = start ? series->points[start - 1].commit : SIZE_MAX;
    for (size_t i = 0; i < ancestors->acceptances.count; i++)
        if (ancestors->runs_since[i] && ancestors->runs_since[i] < runs &&
            acceptance_covers(&ancestors->acceptances.items[i], &series->key))
            runs = ancestors->runs_since[i];
    return runs;
}

/* Whether the series and the nearest sitting say all that older raw samples would. */
static bool is_told_by_series(const struct series_list *list, const struct benchmark *nearest,
                              const struct benchmark *now, const struct metric *metric)
{
    if (!metric_has_samples(metric)) {
        FOR_EACH (series, list->items, list->count)
            if (string_equal(series->key.metric, metric->name))
                return false;
        return true;
    }
    const struct series *series = series_list_find(list, now, metric);
    const struct metric *then = benchmark_metric(nearest, metric->name, metric->mode);
    if (!series || series->count < HISTORY_WINDOW || !metric_has_samples(then) ||
        !metric_same_series(then, metric))
        return false;
    FOR_EACH (point, series->points, series->count)
        if (point->scaled)
            return false;
    return true;
}

static struct recent_medians medians_by_commits(const struct series *series, size_t runs)
{
    struct recent_medians recent = {0};
    for (; recent.count < HISTORY_WINDOW; recent.count++) {
        const struct point *point = &series->points[series->count - 1 - recent.count];
        recent.medians[recent.count] = point->value;
        recent.since += point->commit < runs;
    }
    return recent;
}

bool baseline_samples_load(struct baseline_samples *samples, struct store *store,
                           const struct ancestors *ancestors, const struct benchmark *now,
                           const char *toolchain, struct error *err)
{
    samples->recent = alloc_zeroed(now->metric_count + 1, sizeof *samples->recent);
    if (!load_sittings(samples, store, ancestors, now, toolchain, 1, err))
        return false;
    if (!samples->usable)
        return true;
    AUTO(series_list) list = {0};
    if (!series_behind(store, ancestors->nearest_first, ancestors->count, now->name, toolchain,
                       STEP_WINDOW, &list, err))
        return false;
    /* Raw samples take many times as long to read, and a long history can do without them. */
    const struct benchmark *nearest =
        &samples->sittings.benchmarks[samples->sittings.benchmark_count - 1];
    bool by_commits = true;
    FOR_EACH (metric, now->metrics, now->metric_count)
        by_commits &= metric->mode != ROUND_SOLO || is_told_by_series(&list, nearest, now, metric);
    if (by_commits)
        samples->usable = HISTORY_WINDOW;
    else if (!load_sittings(samples, store, ancestors, now, toolchain, HISTORY_WINDOW, err))
        return false;

    for (size_t i = 0; i < now->metric_count; i++) {
        const struct metric *metric = &now->metrics[i];
        bool judged =
            gate_compares(metric) && metric->mode == ROUND_SOLO && metric_has_samples(metric);
        const struct series *series = judged ? series_list_find(&list, now, metric) : NULL;
        size_t runs = series ? runs_since_step(ancestors, series) : 0;
        struct recent_medians *recent = &samples->recent[i];
        if (series && by_commits)
            *recent = medians_by_commits(series, runs);
        while (!by_commits && recent->since < samples->sittings.benchmark_count &&
               samples->places[recent->since] < runs)
            recent->since++;
    }
    return true;
}

void baseline_samples_release(struct baseline_samples *samples)
{
    run_release(&samples->sittings);
    free(samples->places);
    free(samples->recent);
    *samples = (struct baseline_samples){0};
}
