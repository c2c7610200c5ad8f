#include "harness/baseline/ancestors.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/git/range.h"
#include "core/run/variant.h"
#include "harness/judge/history.h"

/* Asking git for a whole long history takes longer than judging does. */
enum { FIRST_REACH = 500, ENOUGH_RUNS = 2 * ANCESTORS_MOST_MISSES };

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

/* Returns one of the runs at the commit, or NULL. */
static const struct run *add_runs_at(struct ancestors *ancestors,
                                     const struct candidates *candidates, const char *commit)
{
    const struct run *found = NULL;
    for (size_t i = PARTITION_POINT(at, candidates->count,
                                    strcmp(candidates->items[at]->commit, commit) < 0);
         i < candidates->count && string_equal(candidates->items[i]->commit, commit); i++) {
        found = candidates->items[i];
        if (!found->dirty)
            *ARRAY_PUSH(ancestors->nearest_first, ancestors->count) = candidates->items[i];
    }
    if (found && !ancestors->count && !ancestors->spoiled)
        ancestors->spoiled = found->commit;
    /* An acceptance behind all that is ever read would change nothing. */
    size_t count = ancestors->count <= ANCESTORS_MOST_MISSES ? ancestors->acceptances.count : 0;
    for (size_t i = 0; ancestors->count && i < count; i++)
        if (string_equal(ancestors->acceptances.items[i].commit, commit))
            ancestors->runs_since[i] = ancestors->count;
    return found;
}

/* A shallow clone ends early, but its last commit names a parent, and stored runs name theirs. */
static bool follow_past_the_clone(struct ancestors *ancestors, const struct candidates *candidates,
                                  const char *repository, const char *oldest, struct error *err)
{
    AUTO(revision) edge = {0};
    if (!git_resolve(repository, oldest, &edge, err))
        return false;
    const struct string_list *parents = &edge.parents;
    ancestors->shallow = parents->count > 0;
    size_t steps = 0;
    for (const struct run *run; parents->count && steps++ <= candidates->count &&
                                (run = add_runs_at(ancestors, candidates, parents->items[0]));)
        parents = &run->parents;
    return true;
}

static bool walk_first_parents(struct ancestors *ancestors, const struct candidates *candidates,
                               const char *repository, const char *commit, bool inclusive,
                               struct error *err)
{
    size_t seen = inclusive ? 0 : 1;
    for (size_t reach = FIRST_REACH;; reach *= 8) {
        AUTO(string_list) commits = {0};
        if (!git_range(repository, commit, reach, &commits, err))
            return false;
        for (; seen < commits.count; seen++)
            add_runs_at(ancestors, candidates, commits.items[commits.count - 1 - seen]);
        if (commits.count < reach)
            return ancestors->count >= HISTORY_WINDOW || !commits.count ||
                   follow_past_the_clone(ancestors, candidates, repository, commits.items[0], err);
        if (ancestors->count >= ENOUGH_RUNS || ancestors->count == candidates->count)
            return true;
    }
}

static bool walk_all_parents(struct ancestors *ancestors, const struct candidates *candidates,
                             const char *repository, const char *commit, bool inclusive,
                             struct error *err)
{
    AUTO(string_list) commits = {0};
    if (!git_ancestry(repository, commit, false, &commits, err))
        return false;
    for (size_t i = inclusive ? 0 : 1; i < commits.count; i++)
        add_runs_at(ancestors, candidates, commits.items[i]);
    return true;
}

static bool find_in_suite(struct ancestors *ancestors, const char *suite, const char *repository,
                          const char *commit, bool inclusive, const struct run *like,
                          struct error *err)
{
    AUTO(candidates) candidates = {0};
    FOR_EACH (run, ancestors->stored.items, ancestors->stored.count)
        if (run->commit && (!run->dirty || run->dirty_reason) && !string_equal(run->id, like->id) &&
            string_equal(run->suite, suite) && machine_equal(&run->machine, &like->machine))
            *ARRAY_PUSH(candidates.items, candidates.count) = run;
    if (!candidates.count || !commit)
        return true;
    SORT(candidates.items, candidates.count, by_commit);
    return walk_first_parents(ancestors, &candidates, repository, commit, inclusive, err) &&
           (ancestors->count || ancestors->spoiled ||
            walk_all_parents(ancestors, &candidates, repository, commit, inclusive, err));
}

bool ancestors_init(struct ancestors *ancestors, struct store *store, const char *repository,
                    const struct revision *revision, bool inclusive, const struct run *like,
                    struct error *err)
{
    if (!store_list_runs(store, &ancestors->stored, err) ||
        !store_list_acceptances(store, &ancestors->acceptances, err))
        return false;
    ancestors->runs_since =
        alloc_zeroed(ancestors->acceptances.count + 1, sizeof *ancestors->runs_since);
    if (!find_in_suite(ancestors, like->suite, repository, revision->commit, inclusive, like, err))
        return false;
    /* A variant's first run carries on from the history before it. As ever, samples count only
     * where the definitions agree, and otherwise the ancestor is built. */
    AUTO_FREE char *plain = suite_without_variant(like->suite);
    return ancestors->count || ancestors->spoiled || string_equal(plain, like->suite) ||
           find_in_suite(ancestors, plain, repository, revision->commit, inclusive, like, err);
}

void ancestors_release(struct ancestors *ancestors)
{
    runs_release(&ancestors->stored);
    free(ancestors->nearest_first);
    acceptances_release(&ancestors->acceptances);
    free(ancestors->runs_since);
    *ancestors = (struct ancestors){0};
}
