#include "harness/measure/revisions.h"

#include "adapters/git/checkout.h"
#include "harness/measure/recipe.h"

static bool get_build(const struct cache_request *request, const struct revision_pair *pair,
                      const struct revision *revision, struct cached_build *cached,
                      struct error *err)
{
    return cached_build_get(request, revision, cached, err) &&
           (!pair->must_build || !cached->build.failure ||
            error_set(err, "%s", cached->build.failure));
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
        (!head->build.failure && !get_build(&request, pair, pair->base, base, err)))
        return false;
    built->sitting = (struct sitting){
        .sides = {{pair->config, pair->base, &base->build},
                  {pair->config, pair->head, &head->build}},
        .side_count = 2,
        .chosen = pair->chosen,
        .identical_builds = cached_builds_identical(base, head),
    };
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
