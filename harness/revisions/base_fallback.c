#include "harness/revisions/base_fallback.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/git/checkout.h"
#include "adapters/git/committed.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "harness/config/inner.h"
#include "harness/config/words.h"

/* The base gets one of them. A try that ends in a timeout counts as three. */
enum { MOST_TRIES = 1 + FALLBACK_MOST_ANCESTORS, TIMEOUT_TRIES = 3 };

struct search {
    struct measure_context *context;
    const struct revision_request *request;
    struct built_sides *built;
    size_t head;               /* the last that was built, which tells what a benchmark needs */
    struct revision candidate; /* the last that was tried */
    bool retried;              /* it has had its second try, or has no claim to one */
    int tries_left;
    char *build_failure; /* of the base that was asked for */
};

static void search_release(struct search *search)
{
    revision_release(&search->candidate);
    free(search->build_failure);
}

static void pay_for(struct search *search, enum benchmark_status status)
{
    search->tries_left -= status == BENCHMARK_TIMEOUT ? TIMEOUT_TRIES - 1 : 0;
}

/* False at the limit, at the first commit, and at a shallow clone's edge. */
static bool advance(struct search *search)
{
    const struct string_list *parents = &search->candidate.parents;
    if (search->tries_left-- <= 0 || signals_received() || (search->retried && !parents->count))
        return false;
    AUTO_FREE char *commit =
        alloc_string(search->retried ? parents->items[0] : search->candidate.commit);
    search->retried = true;
    revision_release(&search->candidate);
    struct error absent;
    return git_resolve(search->request->repository, commit, &search->candidate, &absent);
}

static bool is_product(const struct cached_build *cached, const char *full)
{
    FOR_EACH (product, cached->build.products.items, cached->build.products.count) {
        AUTO_FREE char *made = path_join(cached->build.root, *product);
        if (string_equal(basename(made), basename(full)) && paths_name_one_file(made, full))
            return true;
    }
    return false;
}

static bool is_heads_own(const struct search *search, const char *path)
{
    const struct revision_request *request = search->request;
    const struct revision *head = request->sides[search->head].revision;
    AUTO_FREE char *full = path_join(request->repository, path);
    AUTO(string_list) changes = {0};
    struct error ignored;
    if (head->working_tree)
        git_list_changes(request->repository, &changes, &ignored);
    FOR_EACH (change, changes.items, changes.count) {
        AUTO_FREE char *changed = path_join(request->repository, *change);
        if (paths_name_one_file(changed, full))
            return true;
    }
    return git_commit_has(request->repository, head->commit, path);
}

/* Whether the words name a file that the head has from its checkout, and the commit lacks. */
static bool lacks_named_file(const struct search *search, const char *commit, const char *folder,
                             struct string_list *words)
{
    const struct revision_request *request = search->request;
    string_list_sort_unique(words);
    FOR_EACH (word, words->items, words->count) {
        AUTO_FREE char *path = alloc_format("./%s/%s", folder ? folder : ".", *word);
        AUTO_FREE char *full = path_join(search->built->builds[search->head].build.root, path);
        if ((*word)[0] != '/' && file_exists(full) && !folder_exists(full) &&
            !is_product(&search->built->builds[search->head], full) && is_heads_own(search, path) &&
            !git_commit_has(request->repository, commit, path))
            return true;
    }
    return false;
}

static bool lacks_workload(const struct search *search, const char *commit,
                           const struct benchmark_config *benchmark)
{
    AUTO(string_list) words = {0};
    benchmark_words(benchmark, &words);
    return lacks_named_file(search, commit, benchmark->cwd, &words);
}

/* Of the benchmarks that are `wanted`, keeps those that git gives a chance at the candidate. */
static bool narrow_to_hopeful(const struct search *search, bool *wanted)
{
    const struct config *given = search->request->config;
    const char *commit = search->candidate.commit;
    AUTO(revision_config) own = {0};
    revision_config_read(
        &(struct config_sources){given, search->request->repository, search->context->observer},
        commit, &own);
    AUTO(string_list) words = {0};
    FOR_EACH (step, own.config.build.items, own.committed ? 0 : own.config.build.count)
        command_words(step->text, &words);
    bool buildable = !lacks_named_file(search, commit, NULL, &words);
    bool any = false;
    for (size_t i = 0; i < given->benchmark_count; i++) {
        wanted[i] =
            wanted[i] && buildable && !lacks_workload(search, commit, &given->benchmarks[i]);
        any |= wanted[i];
    }
    return any;
}

/* The base's config does not have it; or the config itself is new, and so is a file of its. */
static bool is_added(const struct search *search, const struct revision_config *base,
                     const struct benchmark_config *benchmark)
{
    if (base->committed)
        return revision_config_lacks(base, search->request->config, benchmark);
    return search->built->configs[search->head].committed &&
           lacks_workload(search, search->request->sides[0].revision->commit, benchmark);
}

/* Leaves `other` empty if git tells that the candidate can run none of what is `wanted`. */
static bool build_candidate(struct search *search, bool *wanted, struct built_sides *other,
                            struct error *err)
{
    if (!narrow_to_hopeful(search, wanted))
        return true;
    bool again =
        string_equal(search->candidate.commit, search->built->sitting.sides[0].revision->commit);
    observer_note(search->context->observer, NOTE_STEP, "the base failed; trying %.10s%s",
                  search->candidate.commit, again ? " again" : " in its place");
    if (!revisions_build_other(search->context, search->request, search->built,
                               search->candidate.commit, other, err))
        return false;
    pay_for(search, other->builds[0].build.status);
    return true;
}

static bool is_built(const struct built_sides *other)
{
    return other->sitting.side_count && !other->builds[0].build.failure;
}

static bool *choose_all(const struct revision_request *request)
{
    bool *chosen = alloc_zeroed(request->config->benchmark_count + 1, sizeof *chosen);
    for (size_t i = 0; i < request->config->benchmark_count; i++)
        chosen[i] = !request->chosen || request->chosen[i];
    return chosen;
}

static bool find_base_that_builds(struct search *search, struct error *err)
{
    struct built_sides *built = search->built;
    search->build_failure = alloc_string(built->builds[0].build.failure);
    pay_for(search, built->builds[0].build.status);
    while (advance(search)) {
        AUTO(built_sides) other = {0};
        AUTO_FREE bool *wanted = choose_all(search->request);
        if (!build_candidate(search, wanted, &other, err))
            return false;
        if (is_built(&other)) {
            built_sides_take_base(built, &other);
            search->retried = false;
            break;
        }
    }
    return true;
}

static void note_replacement(struct benchmark *head, const char *base, const char *failure,
                             const char *stand_in)
{
    if (!string_equal(base, stand_in) && !caveats_has(&head->caveats, CAVEAT_BASE_FAILED))
        caveats_add(&head->caveats, CAVEAT_BASE_REPLACED,
                    "it is compared with the ancestor %.10s, because on the base %.10s %s",
                    stand_in, base, failure);
}

static void store(const struct search *search, struct run *sides)
{
    if (search->context->store)
        measure_store(search->context, sides, search->request->side_count);
}

/* Whether the base failed where a head did not. */
static bool lacks_base(const struct run *sides, size_t count, const char *name, size_t hint)
{
    const struct benchmark *before = run_benchmark(&sides[0], name, hint);
    FOR_EACH (head, sides + 1, before && before->failure ? count - 1 : 0) {
        const struct benchmark *after = run_benchmark(head, name, hint);
        if (after && !after->failure)
            return true;
    }
    return false;
}

static void swap_benchmarks(struct benchmark *a, struct benchmark *b)
{
    struct benchmark held = *a;
    *a = *b;
    *b = held;
}

/* Measures what is `pending` against the candidate, and takes off that list what got an answer. */
static bool try_candidate(struct search *search, bool *pending, struct run *main,
                          struct runs *others, struct error *err)
{
    const struct config *config = search->request->config;
    AUTO_FREE bool *wanted = alloc_copy(pending, config->benchmark_count, sizeof *wanted);
    AUTO(built_sides) other = {0};
    AUTO(runs) fresh = {0};
    bool again = string_equal(search->candidate.commit, main[0].commit);
    if (again ? !narrow_to_hopeful(search, wanted) : !build_candidate(search, wanted, &other, err))
        return again;
    if (!again && !is_built(&other))
        return true;
    struct sitting sitting = again ? search->built->sitting : other.sitting;
    sitting.chosen = wanted;
    if (again)
        observer_note(search->context->observer, NOTE_STEP, "the base failed; trying it again");
    if (!sitting_measure_unstored(search->context, &sitting, &fresh, err))
        return false;

    size_t answered = 0;
    enum benchmark_status worst = BENCHMARK_OK;
    for (size_t i = 0; i < config->benchmark_count; i++) {
        const char *name = config->benchmarks[i].name;
        struct benchmark *before = run_benchmark(&fresh.items[0], name, i);
        if (!before || lacks_base(fresh.items, fresh.count, name, i)) {
            worst = before && before->status > worst ? before->status : worst;
            continue;
        }
        answered++;
        pending[i] = false;
        const char *failure = search->build_failure ? search->build_failure
                                                    : run_benchmark(&main[0], name, i)->failure;
        for (size_t side = fresh.count; side-- > 0;) {
            struct benchmark *after = run_benchmark(&fresh.items[side], name, i);
            if (side && after)
                note_replacement(after, search->request->sides[0].revision->commit, failure,
                                 fresh.items[0].commit);
            if (again && after)
                swap_benchmarks(run_benchmark(&main[side], name, i), after);
        }
    }
    pay_for(search, worst);
    if (answered)
        store(search, again ? main : fresh.items);
    if (!answered || again)
        return true;
    bool whole = fresh.items[1].benchmark_count == main[1].benchmark_count && !others->count;
    for (size_t side = 0; side < fresh.count; side++) {
        if (!whole) {
            runs_take(others, &fresh.items[side]);
            continue;
        }
        run_release(&main[side]);
        main[side] = fresh.items[side];
        fresh.items[side] = (struct run){0};
    }
    if (whole)
        built_sides_take_base(search->built, &other);
    return true;
}

static bool any_of(const bool *flags, size_t count)
{
    FOR_EACH (flag, flags, count)
        if (*flag)
            return true;
    return false;
}

/* No ancestor is tried for an inner benchmark. Returns whether it changed a caveat. */
static bool sort_inner(const struct search *search, const struct run *base, struct benchmark *inner,
                       bool added)
{
    note_replacement(inner, search->request->sides[0].revision->commit, search->build_failure,
                     base->commit);
    if (!added || !caveats_has(&inner->caveats, CAVEAT_BASE_FAILED))
        return false;
    caveats_remove(&inner->caveats, CAVEAT_BASE_FAILED);
    caveats_add(&inner->caveats, CAVEAT_ADDED, "the base does not have it yet");
    return true;
}

/* Sorts a head's benchmarks by how their base did. Returns whether it changed a caveat. */
static bool list_pending(struct search *search, const bool *added, const struct run *base,
                         struct run *head, bool *pending, enum benchmark_status *worst)
{
    const struct config *config = search->request->config;
    bool changed = search->build_failure != NULL;
    for (size_t i = 0; i < config->benchmark_count; i++) {
        const struct benchmark *before = run_benchmark(base, config->benchmarks[i].name, i);
        struct benchmark *after = run_benchmark(head, config->benchmarks[i].name, i);
        FOR_EACH (inner, head->benchmarks,
                  config->benchmarks[i].harness ? head->benchmark_count : 0)
            if (inner != after && benchmark_owns(&config->benchmarks[i], inner->name))
                changed |= sort_inner(search, base, inner, added[i]);
        if (!before || !after || after->failure)
            continue;
        if (!before->failure) {
            note_replacement(after, search->request->sides[0].revision->commit,
                             search->build_failure, base->commit);
        } else if (added[i]) {
            caveats_remove(&after->caveats, CAVEAT_BASE_FAILED);
            caveats_add(&after->caveats, CAVEAT_ADDED, "the base does not have it yet");
            changed = true;
        } else {
            pending[i] = !search->built->builds[0].build.failure;
            *worst = before->status > *worst ? before->status : *worst;
        }
    }
    return changed;
}

/* A sitting in `others` may also hold benchmarks whose base failed there too. */
static void point_to_others(const struct runs *others, struct run *main, size_t count, size_t side)
{
    struct run *head = &main[side];
    FOR_EACH (benchmark, head->benchmarks, head->benchmark_count) {
        const struct run *sides = fallback_sides_of(NULL, others, count, benchmark->name);
        if (!sides)
            continue;
        const struct caveats *its = &run_benchmark(&sides[side], benchmark->name, 0)->caveats;
        caveats_remove(&benchmark->caveats, CAVEAT_BASE_FAILED);
        FOR_EACH (caveat, its->items, its->count)
            if (string_equal(caveat->kind, CAVEAT_BASE_REPLACED))
                caveats_add(&benchmark->caveats, caveat->kind, "%s", caveat->message);
    }
}

bool fallback_measure(struct measure_context *context, const struct revision_request *request,
                      struct built_sides *built, struct runs *runs, struct runs *others,
                      struct error *err)
{
    size_t count = request->config->benchmark_count;
    AUTO(search) search = {context, request, built, .tries_left = MOST_TRIES};
    if (!revisions_build(context, request, built, err) ||
        !git_resolve(request->repository, request->sides[0].revision->commit, &search.candidate,
                     err))
        return false;
    search.head = request->side_count - 1;
    while (search.head > 1 && built->builds[search.head].build.failure)
        search.head--;
    AUTO(revision_config) asked = {0};
    revision_config_read(
        &(struct config_sources){request->config, request->repository, context->observer},
        request->sides[0].revision->commit, &asked);
    size_t first = runs->count;
    if ((built->builds[0].build.failure && !find_base_that_builds(&search, err)) ||
        !sitting_measure(context, &built->sitting, runs, err))
        return false;

    struct run *main = &runs->items[first];
    AUTO_FREE bool *added = alloc_zeroed(count + 1, sizeof *added);
    AUTO_FREE bool *pending = alloc_zeroed(count + 1, sizeof *pending);
    for (size_t i = 0; i < count; i++) {
        const struct benchmark *before =
            run_benchmark(main, request->config->benchmarks[i].name, i);
        added[i] = (before ? before->failure != NULL : request->config->benchmarks[i].harness) &&
                   is_added(&search, &asked, &request->config->benchmarks[i]);
    }
    enum benchmark_status worst = BENCHMARK_OK;
    bool changed = false;
    FOR_EACH (head, main + 1, request->side_count - 1)
        changed |= list_pending(&search, added, main, head, pending, &worst);
    pay_for(&search, worst);
    if (changed)
        store(&search, main);
    bool ok = true;
    while (ok && any_of(pending, count) && advance(&search))
        ok = try_candidate(&search, pending, main, others, err);
    for (size_t side = 1; side < request->side_count; side++)
        point_to_others(others, main, request->side_count, side);
    return ok;
}

struct run *fallback_sides_of(struct run *main, const struct runs *others, size_t side_count,
                              const char *benchmark)
{
    for (size_t i = 0; i < others->count; i += side_count) {
        struct run *sides = &others->items[i];
        if (run_benchmark(sides, benchmark, 0) && !lacks_base(sides, side_count, benchmark, 0))
            return sides;
    }
    return main;
}
