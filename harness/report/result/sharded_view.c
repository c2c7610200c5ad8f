#include "harness/report/result/sharded_view.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/verdict/sharded_result.h"

enum { MOST_MACHINES_NAMED = 4 };

static char *keep(struct sharded_view *view, char *text)
{
    string_list_add_owned(&view->texts, text);
    return text;
}

static char *name_machines(const struct result *result)
{
    AUTO(string_list) names = {0};
    sharded_list_machines(result, &names);
    return names.count > MOST_MACHINES_NAMED ? alloc_format("%zu machines", names.count)
                                             : string_list_join(&names, ", ");
}

static char *label(struct sharded_view *view, char *benchmark, const char *side,
                   const char *machine)
{
    if (view->by_side && side)
        benchmark = keep(view, alloc_format("%s [%s]", benchmark, side));
    return view->by_machine && machine ? keep(view, alloc_format("%s [%s]", benchmark, machine))
                                       : benchmark;
}

static void gather(struct sharded_view *view, const struct run *run, const char *side,
                   struct run *whole)
{
    if (!whole->suite) {
        *whole = *run;
        whole->benchmarks = NULL;
        whole->benchmark_count = 0;
    }
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count) {
        struct benchmark *copy = ARRAY_PUSH(whole->benchmarks, whole->benchmark_count);
        *copy = *benchmark;
        copy->name = label(view, benchmark->name, side, run->machine.name);
    }
}

/* A comparison has one pair. Runs are confirmed against their own baselines, so may have more. */
static struct run *pair_for(struct runs *pairs, const struct run *base)
{
    FOR_EACH (run, pairs->items, pairs->count)
        if (run->role == ROLE_BASE && string_equal(run->commit, base->commit))
            return run;
    runs_take(pairs, &(struct run){0});
    runs_take(pairs, &(struct run){0});
    return &pairs->items[pairs->count - 2];
}

static int by_name(const void *left, const void *right)
{
    return strverscmp(((const struct benchmark *)left)->name,
                      ((const struct benchmark *)right)->name);
}

static void gather_runs(struct sharded_view *view, const struct result *result, bool whole_suite)
{
    struct runs *runs = &view->result.runs;
    struct run own = {0};
    FOR_EACH (run, result->runs.items, result->runs.count) {
        const struct run *base = result_base_of(result, run);
        if (base) {
            struct run *pair = pair_for(runs, base);
            gather(view, base, run->side, &pair[0]);
            gather(view, run, run->side, &pair[1]);
        } else if (run->role == ROLE_SINGLE) {
            gather(view, run, NULL, &own);
        }
    }
    if (own.suite)
        runs_take(runs, &own);
    char *machines = keep(view, name_machines(result));
    FOR_EACH (run, runs->items, runs->count) {
        run->machine.name = machines;
        if (whole_suite)
            run->shard = (struct shard){0};
        SORT(run->benchmarks, run->benchmark_count, by_name);
    }
}

const struct result *sharded_view_of(struct sharded_view *view, const struct result *result)
{
    const struct run *base = result_base(result);
    size_t heads = result_count_heads(result, base);
    bool of_shards = sharded_shard_count(result) > 1;
    if (!of_shards && heads < 2)
        return result;
    view->by_side = heads > 1;
    view->by_machine = of_shards && sharded_repeats_shards(result);
    struct result *shown = &view->result;
    *shown = *result;
    shown->runs = (struct runs){0};
    gather_runs(view, result, of_shards);
    if (view->by_side)
        shown->joined_heads =
            (struct runs){&result->runs.items[base + 1 - result->runs.items], heads};

    struct comparisons *rows = &shown->comparisons;
    rows->items = alloc_copy(rows->items, rows->count, sizeof *rows->items);
    FOR_EACH (row, rows->items, rows->count)
        row->benchmark = label(view, row->benchmark, row->side, row->machine);
    comparisons_sort_worst_first(rows);
    shown->explanations =
        alloc_copy(shown->explanations, shown->explanation_count, sizeof *shown->explanations);
    FOR_EACH (explanation, shown->explanations, shown->explanation_count)
        explanation->benchmark =
            label(view, explanation->benchmark, explanation->side, explanation->machine);
    struct comparisons *means = &shown->summary;
    means->items = alloc_copy(means->items, means->count, sizeof *means->items);
    FOR_EACH (mean, means->items, means->count)
        mean->benchmark = label(view, mean->benchmark, mean->side, NULL);
    struct rankings *rankings = &shown->rankings;
    rankings->items = alloc_copy(rankings->items, rankings->count, sizeof *rankings->items);
    FOR_EACH (ranking, rankings->items, rankings->count)
        ranking->benchmark = label(view, ranking->benchmark, NULL, ranking->machine);
    return shown;
}

void sharded_view_release(struct sharded_view *view)
{
    FOR_EACH (run, view->result.runs.items, view->result.runs.count)
        free(run->benchmarks);
    free(view->result.runs.items);
    free(view->result.comparisons.items);
    free(view->result.explanations);
    free(view->result.summary.items);
    free(view->result.rankings.items);
    string_list_release(&view->texts);
}
