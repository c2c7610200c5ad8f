#include "harness/measure/revisions.h"

#include "adapters/git/checkout.h"
#include "adapters/os/signals.h"
#include "core/base/quotation.h"
#include "harness/build/cache_key.h"

static bool get_build(const struct cache_request *request, const struct revision_pair *pair,
                      const struct revision *revision, struct cached_build *cached,
                      struct error *err)
{
    struct build *build = &cached->build;
    if (!cached_build_get(request, revision, cached, err)) {
        if (!pair->blames_commits || !cached->bad_commit || signals_received())
            return false;
        build->status = BENCHMARK_FAILED;
        alloc_replace(&build->failure, quotation_removed(err->message));
        observer_note(request->observer, NOTE_OUTPUT, "%s", err->message);
    }
    if (pair->must_build && build->failure)
        return error_set(err, "%s", build->failure);
    return true;
}

bool revisions_build(const struct bench *bench, const struct revision_pair *pair,
                     struct built_pair *built, struct error *err)
{
    AUTO_FREE char *recipe = recipe_digest(pair->config, pair->repository, bench->inherited, err);
    struct cache_request request = {pair->config,     pair->repository, recipe,
                                    bench->inherited, pair->rebuild,    bench->observer};
    FOR_EACH (input, pair->config->inputs.items, pair->config->inputs.count)
        if (git_tracks(pair->repository, *input))
            observer_note(bench->observer, NOTE_WARNING,
                          "the input %s holds tracked files; both sides get this checkout's, so a "
                          "change in them cannot be seen",
                          *input);
    struct cached_build *base = &built->base;
    struct cached_build *head = &built->head;
    /* If the head does not build, there is nothing that the base could change. */
    if (!recipe || !get_build(&request, pair, pair->head, head, err) ||
        (pair->base && !head->build.failure && !get_build(&request, pair, pair->base, base, err)))
        return false;
    built->sitting = (struct sitting){
        .sides = {{pair->config, pair->base, &base->build},
                  {pair->config, pair->head, &head->build}},
        .side_count = 2,
        .chosen = pair->chosen,
        .identical_builds = cached_builds_identical(base, head),
    };
    if (!pair->base) {
        built->sitting.sides[0] = built->sitting.sides[1];
        built->sitting.side_count = 1;
    }
    return true;
}

void built_pair_release(struct built_pair *built)
{
    cached_build_release(&built->head);
    cached_build_release(&built->base);
}

bool revisions_measure(struct bench *bench, const struct revision_pair *pair, struct runs *runs,
                       struct error *err)
{
    AUTO(built_pair) built = {0};
    return revisions_build(bench, pair, &built, err) &&
           sitting_measure(bench, &built.sitting, runs, err);
}

bool built_pair_try(struct bench *bench, const struct built_pair *built, struct runs *runs,
                    struct error *err)
{
    struct bench unstored = *bench;
    unstored.store = NULL;
    bool ok = sitting_measure(&unstored, &built->sitting, runs, err);
    bench->seed = unstored.seed;
    /* A signal to our whole process group also ends children, which is no failure of theirs. */
    if (ok && signals_received())
        return error_set(err, "stopped by a signal");
    return ok;
}
