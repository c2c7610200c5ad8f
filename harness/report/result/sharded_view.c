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

static char *label(struct sharded_view *view, bool by_machine, char *benchmark, const char *machine)
{
    return by_machine && machine ? keep(view, alloc_format("%s [%s]", benchmark, machine))
                                 : benchmark;
}

static void gather(struct sharded_view *view, bool by_machine, const struct run *run,
                   struct run *whole)
{
    if (!whole->suite) {
        *whole = *run;
        whole->shard = (struct shard){0};
        whole->benchmarks = NULL;
        whole->benchmark_count = 0;
    }
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count) {
        struct benchmark *copy = ARRAY_PUSH(whole->benchmarks, whole->benchmark_count);
        *copy = *benchmark;
        copy->name = label(view, by_machine, benchmark->name, run->machine.name);
    }
}

/* A comparison has one pair. Runs are confirmed against their own baselines, so may have more. */
static struct run *pair_for(struct runs *pairs, const struct run *base)
{
    for (size_t i = 0; i < pairs->count; i += 2)
        if (string_equal(pairs->items[i].commit, base->commit))
            return &pairs->items[i];
    runs_take(pairs, &(struct run){0});
    runs_take(pairs, &(struct run){0});
    return &pairs->items[pairs->count - 2];
}

static int by_name(const void *left, const void *right)
{
    return strverscmp(((const struct benchmark *)left)->name,
                      ((const struct benchmark *)right)->name);
}

static void gather_runs(struct sharded_view *view, bool by_machine, const struct result *result)
{
    struct runs *runs = &view->result.runs;
    struct run own = {0};
    for (size_t i = 0; i < result->runs.count; i++) {
        const struct run *run = &result->runs.items[i];
        if (sharded_run_is_judged(result, i)) {
            gather(view, by_machine, run, &own);
        } else if (++i < result->runs.count) {
            struct run *pair = pair_for(runs, run);
            gather(view, by_machine, &run[0], &pair[0]);
            gather(view, by_machine, &run[1], &pair[1]);
        }
    }
    if (own.suite)
        runs_take(runs, &own);
    char *machines = keep(view, name_machines(result));
    FOR_EACH (run, runs->items, runs->count) {
        run->machine.name = machines;
        SORT(run->benchmarks, run->benchmark_count, by_name);
    }
}

const struct result *sharded_view_of(struct sharded_view *view, const struct result *result)
{
    if (sharded_shard_count(result) < 2)
        return result;
    bool by_machine = sharded_repeats_shards(result);
    struct result *shown = &view->result;
    *shown = *result;
    shown->runs = (struct runs){0};
    gather_runs(view, by_machine, result);

    struct comparisons *rows = &shown->comparisons;
    rows->items = alloc_copy(rows->items, rows->count, sizeof *rows->items);
    FOR_EACH (row, rows->items, rows->count)
        row->benchmark = label(view, by_machine, row->benchmark, row->machine);
    comparisons_sort_worst_first(rows);
    shown->explanations =
        alloc_copy(shown->explanations, shown->explanation_count, sizeof *shown->explanations);
    FOR_EACH (explanation, shown->explanations, shown->explanation_count)
        explanation->benchmark =
            label(view, by_machine, explanation->benchmark, explanation->machine);
    return shown;
}

void sharded_view_release(struct sharded_view *view)
{
    FOR_EACH (run, view->result.runs.items, view->result.runs.count)
        free(run->benchmarks);
    free(view->result.runs.items);
    free(view->result.comparisons.items);
    free(view->result.explanations);
    string_list_release(&view->texts);
}
