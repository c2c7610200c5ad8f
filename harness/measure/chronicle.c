#include "harness/measure/chronicle.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/git/git.h"
#include "core/suggestion.h"

struct place {
    struct run *run;
    size_t age;           /* how far back in HEAD's ancestry */
    const struct run *by; /* the first stored run of its commit */
};

static int by_commit_then_storing(const void *left, const void *right)
{
    const struct run *a = ((const struct place *)left)->run;
    const struct run *b = ((const struct place *)right)->run;
    int order = strcmp(a->commit ? a->commit : "", b->commit ? b->commit : "");
    return order ? order : (a > b) - (a < b);
}

static int oldest_first(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    if (a->age != b->age)
        return a->age > b->age ? -1 : 1;
    if (a->run->off_branch != b->run->off_branch)
        return a->run->off_branch - b->run->off_branch;
    if (a->by != b->by)
        return a->by < b->by ? -1 : 1;
    return a->run->dirty != b->run->dirty ? a->run->dirty - b->run->dirty
                                          : (a->run > b->run) - (a->run < b->run);
}

static int commit_order(const void *commit, const void *place)
{
    const char *its = ((const struct place *)place)->run->commit;
    return strcmp(commit, its ? its : "");
}

/* `ages` is by storing order, and has a value for each commit's first run that is an ancestor. */
static bool find_ages(const char *repository, const struct runs *stored, const struct place *places,
                      size_t *ages, struct error *err)
{
    AUTO(revision) head = {0};
    AUTO(string_list) ancestry = {0};
    struct error unborn;
    if (repository && git_resolve(repository, "HEAD", &head, &unborn) &&
        !git_ancestry(repository, head.commit, false, &ancestry, err))
        return false;
    for (size_t i = 0; i < ancestry.count; i++) {
        const struct place *found =
            bsearch(ancestry.items[i], places, stored->count, sizeof *places, commit_order);
        if (found)
            ages[found->by - stored->items] = i + 1;
    }
    return true;
}

static bool arrange(const char *repository, struct runs *stored, struct place *places,
                    struct error *err)
{
    for (size_t i = 0; i < stored->count; i++)
        places[i].by = places[i].run = &stored->items[i];
    qsort(places, stored->count, sizeof *places, by_commit_then_storing);
    for (size_t i = 1; i < stored->count; i++)
        if (places[i].run->commit && string_equal(places[i].run->commit, places[i - 1].run->commit))
            places[i].by = places[i - 1].by;
    AUTO_FREE size_t *ages = alloc_zeroed(stored->count, sizeof *ages);
    if (!find_ages(repository, stored, places, ages, err))
        return false;
    bool related = false;
    FOR_EACH (age, ages, stored->count)
        related |= *age > 0;
    FOR_EACH (place, places, stored->count)
        place->run->off_branch = related && place->run->commit && !ages[place->by - stored->items];
    for (size_t i = 0; i < stored->count; i++)
        ages[i] = ages[i] ? ages[i] : i ? ages[i - 1] : SIZE_MAX;
    FOR_EACH (place, places, stored->count)
        place->age = ages[place->by - stored->items];
    qsort(places, stored->count, sizeof *places, oldest_first);
    return true;
}

/* Collects in `seen` the names that did not match, for the error. */
static bool load_matching(struct store *store, struct run *run, const struct string_list *globs,
                          struct string_list *seen, struct error *err)
{
    if (!globs->count)
        return store_load_benchmarks(store, run, NULL, err);
    AUTO(string_list) names = {0};
    if (!store_list_benchmarks(store, run, &names, err))
        return false;
    if (!seen->count)
        string_list_extend(seen, &names);
    FOR_EACH (name, names.items, names.count)
        if (string_list_matches(globs, *name) && !store_load_benchmarks(store, run, *name, err))
            return false;
    return true;
}

static bool refuse(const struct chronicle_request *request, const struct string_list *seen,
                   struct error *err)
{
    if (request->machine && !seen->count)
        return error_set(err, "nothing is stored for the machine '%s'", request->machine);
    struct suggestion suggestion = {.typed = request->globs->items[0]};
    FOR_EACH (name, seen->items, seen->count)
        suggestion_offer(&suggestion, *name);
    error_set(err, "no stored benchmark matches '%s'", suggestion.typed);
    if (!suggestion_explain(&suggestion, err))
        error_append(err, "; `benchreg history` shows them all");
    return false;
}

bool chronicle_load(struct store *store, const struct chronicle_request *request, struct runs *runs,
                    bool *more, struct error *err)
{
    AUTO(runs) stored = {0};
    if (!store_list_runs(store, &stored, err))
        return false;
    AUTO_FREE struct place *places = alloc_zeroed(stored.count, sizeof *places);
    if (!arrange(request->repository, &stored, places, err))
        return false;
    AUTO(string_list) seen = {0};
    const struct run *latest_commit = NULL;
    size_t first = stored.count;
    for (size_t commits = 0; first > 0; first--) {
        const struct place *place = &places[first - 1];
        if (request->machine && !string_equal(place->run->machine.name, request->machine))
            continue;
        if (!load_matching(store, place->run, request->globs, &seen, err))
            return false;
        if (!place->run->benchmark_count || place->by == latest_commit)
            continue;
        latest_commit = place->by;
        *more = request->commits && ++commits > request->commits;
        if (*more)
            break;
    }
    FOR_EACH (place, places + first, stored.count - first)
        if (place->run->benchmark_count)
            runs_take(runs, place->run);
    return runs->count || (!request->globs->count && !request->machine) ||
           refuse(request, &seen, err);
}
