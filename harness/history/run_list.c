#include "harness/history/run_list.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/git/first_parents.h"
#include "adapters/git/git.h"
#include "adapters/os/signals.h"
#include "harness/history/commit_order.h"

/* Up to this many benchmarks are asked for by name, without a look at which a run has. */
enum { FEW_NAMES = 4 };

struct place {
    const struct stored_commit *commit;
    size_t age; /* how far back in HEAD's ancestry */
    bool off_branch;
};

static int oldest_first(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    if (a->age != b->age)
        return ORDER(b->age, a->age);
    if (a->off_branch != b->off_branch)
        return a->off_branch - b->off_branch;
    return ORDER(a->commit->rank, b->commit->rank);
}

/* Where every commit is measured, the runs name the whole ancestry, and git need not unpack each
 * commit to find it. False, with no age set, if this leaves any stored commit out. */
static bool follow_stored_parents(const struct commit_order *commits, const char *tip,
                                  struct place *places)
{
    size_t age = 0;
    const char *wanted = tip;
    for (size_t rank = commits->count; rank-- > 0;) {
        const struct stored_commit *commit = commits->oldest_first[rank];
        if (!commit->hash)
            continue;
        if (!string_equal(commit->hash, wanted))
            return false;
        wanted = commit->parent;
    }
    for (size_t rank = commits->count; rank-- > 0;)
        places[rank].age = commits->oldest_first[rank]->hash ? ++age : 0;
    return true;
}

/* `places` is by rank. *related says whether any commit is an ancestor. */
static bool find_ages(const struct history_filter *filter, const struct commit_order *commits,
                      struct place *places, bool *related, struct error *err)
{
    AUTO_FREE char *tip = NULL;
    AUTO(string_list) ancestry = {0};
    if (!git_line_tip(filter->repository, filter->tip, &tip, err))
        return false;
    *related = tip && follow_stored_parents(commits, tip, places);
    if (tip && !*related && !git_ancestry(filter->repository, tip, false, &ancestry, err))
        return false;
    for (size_t i = 0; i < ancestry.count; i++) {
        const struct stored_commit *commit = commit_order_find(commits, ancestry.items[i]);
        if (commit) {
            places[commit->rank].age = i + 1;
            *related = true;
        }
    }
    return true;
}

/* Moves the selected runs of the commit to the run list, the clean ones first. */
static void take_runs(struct run_list *run_list, const struct place *place,
                      const struct history_filter *filter)
{
    for (int dirty = 0; dirty <= 1; dirty++) {
        FOR_EACH (run, place->commit->runs, place->commit->run_count) {
            if (!(*run)->id || (*run)->dirty != dirty || !filter_has_run(filter, *run))
                continue;
            (*run)->off_branch = place->off_branch;
            runs_take(&run_list->runs, *run);
        }
    }
}

static bool arrange(struct run_list *run_list, const struct history_filter *filter,
                    const struct runs *stored, struct error *err)
{
    AUTO(commit_order) commits = {0};
    commit_order_init(&commits, stored);
    AUTO_FREE struct place *places = alloc_zeroed(commits.count, sizeof *places);
    bool related = false;
    if (filter->repository && !find_ages(filter, &commits, places, &related, err))
        return false;
    for (size_t rank = 0; rank < commits.count; rank++) {
        struct place *place = &places[rank];
        place->commit = commits.oldest_first[rank];
        place->off_branch = related && place->commit->hash && !place->age;
        if (!place->age)
            place->age = rank ? places[rank - 1].age : SIZE_MAX;
    }
    SORT(places, commits.count, oldest_first);
    FOR_EACH (place, places, commits.count)
        take_runs(run_list, place, filter);
    return true;
}

static bool list_selected(const struct run_list *run_list, const struct run *run,
                          struct string_list *selected, struct error *err)
{
    AUTO(string_list) names = {0};
    if (!store_list_benchmarks(run_list->store, run, &names, err))
        return false;
    FOR_EACH (name, names.items, names.count)
        if (!run_list->names.count || string_list_find_sorted(&run_list->names, *name))
            string_list_add(selected, *name);
    return true;
}

static int by_position(const void *left, const void *right)
{
    const struct benchmark *a = left;
    const struct benchmark *b = right;
    int order = ORDER(a->position, b->position);
    return order ? order : strcmp(a->name, b->name);
}

bool run_list_fill(const struct run_list *run_list, struct run *run, struct error *err)
{
    if (signals_received())
        return error_set(err, "reading the history was interrupted");
    if (!run_list->names.count)
        return store_load_benchmarks(run_list->store, run, NULL, err);
    AUTO(string_list) listed = {0};
    bool few = run_list->names.count <= FEW_NAMES;
    if (!few && !list_selected(run_list, run, &listed, err))
        return false;
    const struct string_list *names = few ? &run_list->names : &listed;
    FOR_EACH (name, names->items, names->count)
        if (!store_load_benchmarks(run_list->store, run, *name, err))
            return false;
    ARRAY_SORT(run->benchmarks, run->benchmark_count, by_position);
    return true;
}

static bool has_selected(const struct run_list *run_list, struct run *run, bool *has,
                         struct error *err)
{
    AUTO(string_list) names = {0};
    bool few = run_list->names.count && run_list->names.count <= FEW_NAMES;
    bool ok = few ? run_list_fill(run_list, run, err) : list_selected(run_list, run, &names, err);
    *has = names.count || run->benchmark_count;
    run_drop_benchmarks(run);
    return ok;
}

static bool keep_latest(struct run_list *run_list, size_t most, struct error *err)
{
    struct runs *runs = &run_list->runs;
    const char *counted = NULL;
    size_t first = runs->count;
    for (size_t commits = 0; first > 0; first--) {
        struct run *run = &runs->items[first - 1];
        bool has = false;
        if (run->commit && string_equal(run->commit, counted))
            continue;
        if (!has_selected(run_list, run, &has, err))
            return false;
        counted = has ? run->commit : counted;
        run_list->more = has && ++commits > most;
        if (run_list->more)
            break;
    }
    if (!first)
        return true;
    struct runs kept = {0};
    FOR_EACH (run, runs->items + first, runs->count - first)
        runs_take(&kept, run);
    runs_release(runs);
    *runs = kept;
    return true;
}

bool run_list_init(struct run_list *run_list, struct store *store,
                   const struct history_filter *filter, size_t commits, struct error *err)
{
    *run_list = (struct run_list){.store = store};
    AUTO(runs) stored = {0};
    if (!store_list_runs(store, &stored, err) ||
        !filter_tracks(store, filter, &run_list->tracks, err) ||
        !arrange(run_list, filter, &stored, err))
        return false;
    const struct string_list *globs = filter->benchmarks;
    FOR_EACH (track, run_list->tracks.items, run_list->tracks.count)
        if (globs && globs->count)
            string_list_add(&run_list->names, track->benchmark);
    string_list_sort_unique(&run_list->names);
    if (!commits)
        return true;
    bool ok = store_begin_reading(store, err) && keep_latest(run_list, commits, err);
    return store_end(store, ok, err);
}

bool run_list_take_all(struct run_list *run_list, struct runs *runs, struct error *err)
{
    FOR_EACH (run, run_list->runs.items, run_list->runs.count) {
        if (!run_list_fill(run_list, run, err))
            return false;
        if (run->benchmark_count)
            runs_take(runs, run);
    }
    return true;
}

void run_list_release(struct run_list *run_list)
{
    runs_release(&run_list->runs);
    tracks_release(&run_list->tracks);
    string_list_release(&run_list->names);
}

void run_list_keep_commit(struct run_list *run_list, const char *hash, bool clean_only)
{
    AUTO_FREE char *wanted = alloc_string(hash);
    struct runs kept = {0};
    FOR_EACH (run, run_list->runs.items, run_list->runs.count)
        if (string_equal(run->commit, wanted) && !(clean_only && run->dirty))
            runs_take(&kept, run);
    runs_release(&run_list->runs);
    run_list->runs = kept;
}

bool run_list_keep_latest_clean_commit(struct run_list *run_list, struct error *err)
{
    for (size_t i = run_list->runs.count; i-- > 0;) {
        struct run *run = &run_list->runs.items[i];
        if (run->dirty || run->off_branch)
            continue;
        if (!run_list_fill(run_list, run, err))
            return false;
        bool selected = run->benchmark_count > 0;
        run_drop_benchmarks(run);
        if (selected) {
            run_list_keep_commit(run_list, run->commit, true);
            return true;
        }
    }
    return error_set(err, "no run of a commit without changes is stored");
}
