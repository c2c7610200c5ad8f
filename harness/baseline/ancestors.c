#include "harness/baseline/ancestors.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/git/range.h"
#include "harness/judge/history.h"

/* Asking git for a whole long history takes longer than judging does. */
enum { FIRST_REACH = 500, ENOUGH_RUNS = 2 * LINEAGE_MOST_MISSES };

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
         i < candidates->count && string_equal(candidates->items[i]->commit, commit); i++) {
        found = candidates->items[i];
        if (!found->dirty)
            *ARRAY_PUSH(lineage->nearest_first, lineage->count) = candidates->items[i];
    }
    if (found && !lineage->count && !lineage->spoiled)
        lineage->spoiled = found->commit;
    /* An acceptance behind all that is ever read would change nothing. */
    size_t count = lineage->count <= LINEAGE_MOST_MISSES ? lineage->acceptances.count : 0;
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
    size_t steps = 0;
    for (const struct run *run; parents->count && steps++ <= candidates->count &&
                                (run = add_runs_at(lineage, candidates, parents->items[0]));)
        parents = &run->parents;
    return true;
}

static bool walk_first_parents(struct lineage *lineage, const struct candidates *candidates,
                               const char *repository, const char *commit, bool inclusive,
                               struct error *err)
{
    size_t seen = inclusive ? 0 : 1;
    for (size_t reach = FIRST_REACH;; reach *= 8) {
        AUTO(string_list) commits = {0};
        if (!git_range(repository, commit, reach, &commits, err))
            return false;
        for (; seen < commits.count; seen++)
            add_runs_at(lineage, candidates, commits.items[commits.count - 1 - seen]);
        if (commits.count < reach)
            return lineage->count >= HISTORY_WINDOW || !commits.count ||
                   follow_past_the_clone(lineage, candidates, repository, commits.items[0], err);
        if (lineage->count >= ENOUGH_RUNS || lineage->count == candidates->count)
            return true;
    }
}

static bool walk_all_parents(struct lineage *lineage, const struct candidates *candidates,
                             const char *repository, const char *commit, bool inclusive,
                             struct error *err)
{
    AUTO(string_list) commits = {0};
    if (!git_ancestry(repository, commit, false, &commits, err))
        return false;
    for (size_t i = inclusive ? 0 : 1; i < commits.count; i++)
        add_runs_at(lineage, candidates, commits.items[i]);
    return true;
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
        if (run->commit && (!run->dirty || run->dirty_reason) && !string_equal(run->id, like->id) &&
            string_equal(run->suite, like->suite) && machine_equal(&run->machine, &like->machine))
            *ARRAY_PUSH(candidates.items, candidates.count) = run;
    if (!candidates.count || !revision->commit)
        return true;
    qsort(candidates.items, candidates.count, sizeof *candidates.items, by_commit);
    return walk_first_parents(lineage, &candidates, repository, revision->commit, inclusive, err) &&
           (lineage->count || lineage->spoiled ||
            walk_all_parents(lineage, &candidates, repository, revision->commit, inclusive, err));
}

void lineage_release(struct lineage *lineage)
{
    runs_release(&lineage->stored);
    free(lineage->nearest_first);
    acceptances_release(&lineage->acceptances);
    free(lineage->runs_since);
    *lineage = (struct lineage){0};
}
