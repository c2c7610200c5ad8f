#include "harness/measure/lineage.h"

#include <stdlib.h>
#include <string.h>

#include "harness/judge/history.h"
#include "harness/judge/steps.h"
#include "harness/measure/series_walk.h"

/* A benchmark that is absent or unusable in this many runs in a row is sought no further. */
enum { MOST_MISSES = 200 };
/* Enough commits to see a step at the far end of the judge's window. */
enum { STEP_WINDOW = 3 * HISTORY_WINDOW };

struct candidates {
    struct run **items; /* by commit, and the latest stored first */
    size_t count;
};

static void candidates_release(struct candidates *candidates)
{
    free(candidates->items);
}

static int by_commit(const void *left, const void *right)
{
    const struct run *a = *(struct run *const *)left;
    const struct run *b = *(struct run *const *)right;
    int order = strcmp(a->commit, b->commit);
    return order ? order : (a < b) - (a > b);
}

static size_t first_at(const struct candidates *candidates, const char *commit)
{
    size_t low = 0;
    for (size_t high = candidates->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(candidates->items[middle]->commit, commit) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns one of the runs at the commit, or NULL. */
static const struct run *add_runs_at(struct lineage *lineage, const struct candidates *candidates,
                                     const char *commit)
{
    const struct run *found = NULL;
    for (size_t i = first_at(candidates, commit);
         i < candidates->count && string_equal(candidates->items[i]->commit, commit); i++)
        found = *ARRAY_PUSH(lineage->nearest_first, lineage->count) = candidates->items[i];
    /* An acceptance behind all that is ever read would change nothing. */
    size_t count = lineage->count <= MOST_MISSES ? lineage->acceptances.count : 0;
    for (size_t i = 0; lineage->count && i < count; i++)
        if (string_equal(lineage->acceptances.items[i].commit, commit))
            lineage->runs_since[i] = lineage->count;
    return found;
}

/* A shallow clone ends early, but its last commit names a parent, and stored runs name theirs. */
static bool follow_past_the_clone(struct lineage *lineage, const struct candidates *candidates,
                                  const char *repository, const char *oldest, struct error *err)
{
    AUTO(revision) edge = {0};
    if (!git_resolve(repository, oldest, &edge, err))
        return false;
    const struct string_list *parents = &edge.parents;
    lineage->shallow = parents->count > 0;
    for (const struct run *run; parents->count && lineage->count <= candidates->count &&
                                (run = add_runs_at(lineage, candidates, parents->items[0]));)
        parents = &run->parents;
    return true;
}

static bool walk(struct lineage *lineage, const struct candidates *candidates,
                 const char *repository, const char *commit, bool inclusive, bool first_parent,
                 struct error *err)
{
    AUTO(string_list) commits = {0};
    if (!git_ancestry(repository, commit, first_parent, &commits, err))
        return false;
    for (size_t i = inclusive ? 0 : 1; i < commits.count; i++)
        add_runs_at(lineage, candidates, commits.items[i]);
    return !first_parent || lineage->count >= HISTORY_WINDOW ||
           follow_past_the_clone(lineage, candidates, repository, commits.items[commits.count - 1],
                                 err);
}

bool lineage_init(struct lineage *lineage, struct store *store, const char *repository,
                  const struct revision *revision, bool inclusive, const struct run *like,
                  struct error *err)
{
    if (!store_list_runs(store, &lineage->stored, err) ||
        !store_list_acceptances(store, &lineage->acceptances, err))
        return false;
    lineage->runs_since = alloc_zeroed(lineage->acceptances.count + 1, sizeof *lineage->runs_since);
    AUTO(candidates) candidates = {0};
    FOR_EACH (run, lineage->stored.items, lineage->stored.count)
        if (run->commit && !run->dirty && !string_equal(run->id, like->id) &&
            string_equal(run->suite, like->suite) && machine_equal(&run->machine, &like->machine))
            *ARRAY_PUSH(candidates.items, candidates.count) = run;
    if (!candidates.count || !revision->commit)
        return true;
    qsort(candidates.items, candidates.count, sizeof *candidates.items, by_commit);
    return walk(lineage, &candidates, repository, revision->commit, inclusive, true, err) &&
           (lineage->count ||
            walk(lineage, &candidates, repository, revision->commit, inclusive, false, err));
}

void lineage_release(struct lineage *lineage)
{
    runs_release(&lineage->stored);
    free(lineage->nearest_first);
    acceptances_release(&lineage->acceptances);
    free(lineage->runs_since);
    *lineage = (struct lineage){0};
}

bool past_load(struct past *past, struct store *store, const struct lineage *lineage,
               const struct benchmark *now, struct error *err)
{
    struct run *sittings = &past->sittings;
    size_t usable = 0;
    size_t misses = 0;
    FOR_EACH (run, lineage->nearest_first, lineage->count) {
        if (usable == HISTORY_WINDOW || misses++ == MOST_MISSES)
            break;
        size_t had = sittings->benchmark_count;
        alloc_replace(&sittings->id, alloc_string((*run)->id));
        if (!store_load_benchmarks(store, sittings, now->name, err))
            return false;
        if (sittings->benchmark_count == had)
            continue;
        *ARRAY_PUSH(past->places, had) = (size_t)(run - lineage->nearest_first);
        if (history_comparable(&sittings->benchmarks[sittings->benchmark_count - 1], now)) {
            usable++;
            misses = 0;
        }
    }
    return true;
}

/* SIZE_MAX if no step is known. */
static size_t runs_since_step(const struct lineage *lineage, const struct series *series)
{
    size_t start = judge_level_start(series);
    size_t runs = start ? series->points[start - 1].commit : SIZE_MAX;
    for (size_t i = 0; i < lineage->acceptances.count; i++)
        if (lineage->runs_since[i] && lineage->runs_since[i] < runs &&
            acceptance_covers(&lineage->acceptances.items[i], &series->key))
            runs = lineage->runs_since[i];
    return runs;
}

bool past_count_since_step(const struct past *past, struct store *store,
                           const struct lineage *lineage, const struct benchmark *now,
                           size_t *since, struct error *err)
{
    size_t count = past->sittings.benchmark_count;
    AUTO(series_list) list = {0};
    if (count > 1 && !series_behind(store, lineage->nearest_first, lineage->count, now->name,
                                    STEP_WINDOW, &list, err))
        return false;
    for (size_t i = 0; i < now->metric_count; i++) {
        const struct series *series = series_list_find(&list, now, &now->metrics[i]);
        size_t runs = series ? runs_since_step(lineage, series) : 0;
        for (since[i] = 0; since[i] < count && past->places[since[i]] < runs;)
            since[i]++;
    }
    return true;
}

void past_release(struct past *past)
{
    run_release(&past->sittings);
    free(past->places);
    past->places = NULL;
}
