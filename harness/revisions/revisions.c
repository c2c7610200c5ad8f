#include "harness/revisions/revisions.h"

#include <stdlib.h>

#include "adapters/os/signals.h"
#include "core/base/quotation.h"
#include "harness/build/cache_key.h"
#include "harness/build/toolchain_probe.h"

static bool builds_alike(const struct config *a, const struct config *b)
{
    bool alike = a->build.count == b->build.count;
    for (size_t i = 0; alike && i < a->build.count; i++)
        alike = string_equal(a->build.items[i].text, b->build.items[i].text);
    return alike;
}

/* `may_fail`: a commit that cannot be checked out counts as one that does not build. */
static bool get_build(const struct measure_context *context, const struct revision_request *request,
                      const struct sitting_side *side, bool may_fail, struct cached_build *cached,
                      struct error *err)
{
    AUTO_FREE char *settings =
        cache_key_settings(side->config, request->repository, context->inherited, err);
    struct cache_request wanted = {side->config,       request->repository, settings,
                                   context->inherited, request->rebuild,    context->observer,
                                   request->archives,  context->machine};
    if (!settings)
        return false;
    if (cached_build_get(&wanted, side->revision, cached, err))
        return true;
    if (err->lasting && side->config->recipe_source == RECIPE_COMMITTED && !request->variants &&
        !builds_alike(side->config, request->config))
        error_append(err,
                     "\n  That is the `build` of %.10s's own config. To build every side by yours, "
                     "name a copy of it outside the repository with -c.",
                     side->revision->commit);
    if (!may_fail || !cached->bad_commit || err->refused || signals_received())
        return false;
    cached->build.status = BENCHMARK_FAILED;
    alloc_replace(&cached->build.failure, quotation_removed(err->message));
    observer_note(context->observer, NOTE_OUTPUT, "%s", err->message);
    return true;
}

static void seat_base(struct built_sides *built, const struct revision *revision)
{
    built->sitting.sides[0] = (struct sitting_side){.config = &built->configs[0].config,
                                                    .toolchain = built->sitting.sides[0].toolchain,
                                                    .revision = revision,
                                                    .build = &built->builds[0].build};
}

static void compare_builds(const struct cached_build *base, const struct built_sides *built,
                           struct sitting *sitting)
{
    for (size_t i = 1; i < sitting->side_count; i++)
        sitting->sides[i].built_as_base = cached_builds_identical(base, &built->builds[i]);
}

bool revisions_may_build_in_place(const struct config *config, struct error *err)
{
    return !config->variant || !config->build.count ||
           error_set(err, "each variant is built in a checkout of its own, so that none finds "
                          "another's files; make this folder a git repository with a commit");
}

static void configure(const struct measure_context *context, const struct revision_request *request,
                      struct built_sides *built)
{
    const struct revision *revisions[MOST_SIDES] = {0};
    struct config_sources sources = {request->config, request->repository, context->observer};
    for (size_t i = 0; i < request->side_count; i++) {
        const struct revision_side *side = &request->sides[i];
        revisions[i] = side->revision;
        if (request->variants) {
            sources.given = &request->variants[i];
            revision_configs_load(&sources, &side->revision, 1, &built->configs[i]);
        }
        built->toolchains[i] =
            i && !request->variants
                ? alloc_string(built->toolchains[0])
                : toolchain_probe(sources.given, request->repository, context->inherited);
        built->sitting.sides[i] = (struct sitting_side){&built->configs[i].config, side->revision,
                                                        &built->builds[i].build, .name = side->name,
                                                        .toolchain = built->toolchains[i]};
    }
    if (!request->variants)
        revision_configs_load(&sources, revisions, request->side_count, built->configs);
}

bool revisions_build(const struct measure_context *context, const struct revision_request *request,
                     struct built_sides *built, struct error *err)
{
    size_t count = request->side_count;
    struct sitting *sitting = &built->sitting;
    *sitting = (struct sitting){.side_count = count, .chosen = request->chosen};
    configure(context, request, built);
    /* The base is last: if no head builds, there is nothing that it could change. */
    bool any_head = false;
    for (size_t i = count; i-- > 0;) {
        bool is_base = !i && count > 1;
        if ((!is_base || any_head) &&
            !get_build(context, request, &sitting->sides[i], request->blames_commits || is_base,
                       &built->builds[i], err))
            return false;
        const char *failure = built->builds[i].build.failure;
        if (failure && !is_base && request->must_build)
            return error_set(err, "%s", failure);
        any_head |= !failure;
    }
    compare_builds(&built->builds[0], built, sitting);
    return true;
}

bool revisions_build_other(const struct measure_context *context,
                           const struct revision_request *request, const struct built_sides *built,
                           const char *commit, struct built_sides *other, struct error *err)
{
    if (!git_resolve(request->repository, commit, &other->other_base, err))
        return false;
    revision_config_load_beside(
        &(struct config_sources){request->config, request->repository, context->observer},
        &other->other_base, &built->configs[request->side_count - 1], &other->configs[0]);
    other->sitting = built->sitting;
    seat_base(other, &other->other_base);
    if (!get_build(context, request, &other->sitting.sides[0], true, &other->builds[0], err))
        return false;
    compare_builds(&other->builds[0], built, &other->sitting);
    return true;
}

void built_sides_take_base(struct built_sides *built, struct built_sides *other)
{
    struct built_sides former = {.builds = {built->builds[0]},
                                 .configs = {built->configs[0]},
                                 .other_base = built->other_base};
    built->builds[0] = other->builds[0];
    built->configs[0] = other->configs[0];
    built->other_base = other->other_base;
    built->sitting = other->sitting;
    seat_base(built, &built->other_base);
    *other = former;
}

void built_sides_release(struct built_sides *built)
{
    for (size_t i = MOST_SIDES; i-- > 0;)
        cached_build_release(&built->builds[i]);
    FOR_EACH (config, built->configs, MOST_SIDES)
        revision_config_release(config);
    revision_release(&built->other_base);
    FOR_EACH (toolchain, built->toolchains, MOST_SIDES)
        free(*toolchain);
}

bool built_sides_try(struct measure_context *context, const struct built_sides *built,
                     struct runs *runs, struct error *err)
{
    double time_left_s = context->time_left_s;
    bool ok = sitting_measure_unstored(context, &built->sitting, runs, err);
    context->time_left_s = time_left_s;
    /* A signal to our whole process group also ends children, which is no failure of theirs. */
    if (ok && signals_received())
        return error_set(err, "stopped by a signal");
    return ok;
}
