#include "harness/history/commit_order.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

/* One for each commit: what must come before it, and how far placing it has got. */
struct need {
    size_t *earlier;
    size_t count;
    size_t next;
    bool visited;
    const struct run *source; /* a run of the last suite and machine that was seen to have it */
};

static int then_as_given(int order, const struct run *a, const struct run *b)
{
    return order ? order : ORDER(a, b);
}

static int by_commit(const void *left, const void *right)
{
    const struct run *a = *(struct run *const *)left;
    const struct run *b = *(struct run *const *)right;
    return then_as_given(strcmp(string_or_empty(a->commit), string_or_empty(b->commit)), a, b);
}

static int compare_sources(const struct run *a, const struct run *b)
{
    int order = strcmp(a->suite, b->suite);
    return order ? order : strcmp(a->machine.name, b->machine.name);
}

static int by_source(const void *left, const void *right)
{
    const struct run *a = *(struct run *const *)left;
    const struct run *b = *(struct run *const *)right;
    return then_as_given(compare_sources(a, b), a, b);
}

static int hash_order(const void *hash, const void *commit)
{
    return strcmp(hash, string_or_empty(((const struct stored_commit *)commit)->hash));
}

struct stored_commit *commit_order_find(const struct commit_order *commits, const char *hash)
{
    if (!hash || !*hash || !commits->count)
        return NULL;
    return bsearch(hash, commits->by_hash, commits->count, sizeof *commits->by_hash, hash_order);
}

/* Fills in `commit_of`, which has an index into `by_hash` for each run. */
static void group(struct commit_order *commits, const struct runs *runs, size_t *commit_of)
{
    commits->runs = alloc_zeroed(runs->count, sizeof *commits->runs);
    for (size_t i = 0; i < runs->count; i++)
        commits->runs[i] = &runs->items[i];
    SORT(commits->runs, runs->count, by_commit);
    commits->by_hash = alloc_zeroed(runs->count, sizeof *commits->by_hash);
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = commits->runs[i];
        if (!i || !run->commit || !string_equal(run->commit, commits->runs[i - 1]->commit))
            commits->by_hash[commits->count++] =
                (struct stored_commit){run->commit, .runs = &commits->runs[i]};
        struct stored_commit *commit = &commits->by_hash[commits->count - 1];
        commit->run_count++;
        if (!commit->parent && run->parents.count)
            commit->parent = run->parents.items[0];
        commit_of[run - runs->items] = commits->count - 1;
    }
}

static void require_parents(const struct commit_order *commits, const struct runs *runs,
                            const size_t *commit_of, struct need *needs)
{
    for (size_t i = 0; i < runs->count; i++) {
        struct need *need = &needs[commit_of[i]];
        FOR_EACH (hash, runs->items[i].parents.items, runs->items[i].parents.count) {
            const struct stored_commit *parent = i && string_equal(*hash, runs->items[i - 1].commit)
                                                     ? &commits->by_hash[commit_of[i - 1]]
                                                     : commit_order_find(commits, *hash);
            if (parent)
                *ARRAY_PUSH(need->earlier, need->count) = (size_t)(parent - commits->by_hash);
        }
    }
}

/* Imported commits name no parents. If one machine's file has a, c and another's a, b, c, then b
 * belongs before c, whichever came first. */
static void require_files_order(const struct commit_order *commits, const struct runs *runs,
                                const size_t *commit_of, struct need *needs)
{
    AUTO_FREE struct run **orphans = alloc_zeroed(runs->count, sizeof *orphans);
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].commit && !commits->by_hash[commit_of[i]].parent)
            orphans[count++] = &runs->items[i];
    SORT(orphans, count, by_source);
    const struct run *previous = NULL;
    FOR_EACH (run, orphans, count) {
        size_t commit = commit_of[*run - runs->items];
        struct need *need = &needs[commit];
        if (need->source && compare_sources(need->source, *run) == 0)
            continue;
        need->source = *run;
        if (previous && compare_sources(previous, *run) == 0)
            *ARRAY_PUSH(need->earlier, need->count) = commit_of[previous - runs->items];
        previous = *run;
    }
}

void commit_order_init(struct commit_order *commits, const struct runs *runs)
{
    *commits = (struct commit_order){0};
    AUTO_FREE size_t *commit_of = alloc_zeroed(runs->count, sizeof *commit_of);
    group(commits, runs, commit_of);
    AUTO_FREE struct need *needs = alloc_zeroed(commits->count, sizeof *needs);
    require_parents(commits, runs, commit_of, needs);
    require_files_order(commits, runs, commit_of, needs);

    /* Depth first, on a stack of our own: a history can be deeper than the program's. */
    commits->oldest_first = alloc_zeroed(commits->count, sizeof *commits->oldest_first);
    AUTO_FREE size_t *stack = alloc_zeroed(commits->count, sizeof *stack);
    size_t placed = 0;
    FOR_EACH (start, commit_of, runs->count) {
        if (needs[*start].visited)
            continue;
        stack[0] = *start;
        for (size_t depth = 1; depth;) {
            struct need *need = &needs[stack[depth - 1]];
            need->visited = true;
            if (need->next == need->count) {
                struct stored_commit *commit = &commits->by_hash[stack[--depth]];
                commit->rank = placed;
                commits->oldest_first[placed++] = commit;
            } else if (!needs[need->earlier[need->next++]].visited) {
                stack[depth++] = need->earlier[need->next - 1];
            }
        }
    }
    FOR_EACH (need, needs, commits->count)
        free(need->earlier);
}

void commit_order_release(struct commit_order *commits)
{
    free(commits->by_hash);
    free(commits->oldest_first);
    free(commits->runs);
    *commits = (struct commit_order){0};
}
