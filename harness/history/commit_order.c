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
    return order ? order : (a > b) - (a < b);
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

struct stored_commit *succession_find(const struct succession *succession, const char *hash)
{
    if (!hash || !*hash || !succession->count)
        return NULL;
    return bsearch(hash, succession->by_hash, succession->count, sizeof *succession->by_hash,
                   hash_order);
}

/* Fills in `commit_of`, which has an index into `by_hash` for each run. */
static void group(struct succession *succession, const struct runs *runs, size_t *commit_of)
{
    succession->runs = alloc_zeroed(runs->count, sizeof *succession->runs);
    for (size_t i = 0; i < runs->count; i++)
        succession->runs[i] = &runs->items[i];
    qsort(succession->runs, runs->count, sizeof *succession->runs, by_commit);
    succession->by_hash = alloc_zeroed(runs->count, sizeof *succession->by_hash);
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = succession->runs[i];
        if (!i || !run->commit || !string_equal(run->commit, succession->runs[i - 1]->commit))
            succession->by_hash[succession->count++] =
                (struct stored_commit){run->commit, .runs = &succession->runs[i]};
        struct stored_commit *commit = &succession->by_hash[succession->count - 1];
        commit->run_count++;
        if (!commit->parent && run->parents.count)
            commit->parent = run->parents.items[0];
        commit_of[run - runs->items] = succession->count - 1;
    }
}

static void require_parents(const struct succession *succession, const struct runs *runs,
                            const size_t *commit_of, struct need *needs)
{
    for (size_t i = 0; i < runs->count; i++) {
        struct need *need = &needs[commit_of[i]];
        FOR_EACH (hash, runs->items[i].parents.items, runs->items[i].parents.count) {
            const struct stored_commit *parent = i && string_equal(*hash, runs->items[i - 1].commit)
                                                     ? &succession->by_hash[commit_of[i - 1]]
                                                     : succession_find(succession, *hash);
            if (parent)
                *ARRAY_PUSH(need->earlier, need->count) = (size_t)(parent - succession->by_hash);
        }
    }
}

/* Imported commits name no parents. If one machine's file has a, c and another's a, b, c, then b
 * belongs before c, whichever came first. */
static void require_files_order(const struct succession *succession, const struct runs *runs,
                                const size_t *commit_of, struct need *needs)
{
    AUTO_FREE struct run **orphans = alloc_zeroed(runs->count, sizeof *orphans);
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].commit && !succession->by_hash[commit_of[i]].parent)
            orphans[count++] = &runs->items[i];
    qsort(orphans, count, sizeof *orphans, by_source);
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

void succession_init(struct succession *succession, const struct runs *runs)
{
    *succession = (struct succession){0};
    AUTO_FREE size_t *commit_of = alloc_zeroed(runs->count, sizeof *commit_of);
    group(succession, runs, commit_of);
    AUTO_FREE struct need *needs = alloc_zeroed(succession->count, sizeof *needs);
    require_parents(succession, runs, commit_of, needs);
    require_files_order(succession, runs, commit_of, needs);

    /* Depth first, on a stack of our own: a history can be deeper than the program's. */
    succession->oldest_first = alloc_zeroed(succession->count, sizeof *succession->oldest_first);
    AUTO_FREE size_t *stack = alloc_zeroed(succession->count, sizeof *stack);
    size_t placed = 0;
    FOR_EACH (start, commit_of, runs->count) {
        if (needs[*start].visited)
            continue;
        stack[0] = *start;
        for (size_t depth = 1; depth;) {
            struct need *need = &needs[stack[depth - 1]];
            need->visited = true;
            if (need->next == need->count) {
                struct stored_commit *commit = &succession->by_hash[stack[--depth]];
                commit->rank = placed;
                succession->oldest_first[placed++] = commit;
            } else if (!needs[need->earlier[need->next++]].visited) {
                stack[depth++] = need->earlier[need->next - 1];
            }
        }
    }
    FOR_EACH (need, needs, succession->count)
        free(need->earlier);
}

void succession_release(struct succession *succession)
{
    free(succession->by_hash);
    free(succession->oldest_first);
    free(succession->runs);
    *succession = (struct succession){0};
}
