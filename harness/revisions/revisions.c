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
static bool get_build(const struct measure_context *context, const struct revision_pair *pair,
                      const struct sitting_side *side, bool may_fail, struct cached_build *cached,
                      struct error *err)
{
    AUTO_FREE char *settings =
        cache_key_settings(side->config, pair->repository, context->inherited, err);
    struct cache_request request = {side->config,       pair->repository, settings,
                                    context->inherited, pair->rebuild,    context->observer};
    if (!settings)
        return false;
    if (cached_build_get(&request, side->revision, cached, err))
        return true;
    if (err->lasting && side->config->recipe_source == RECIPE_COMMITTED &&
        !builds_alike(side->config, pair->config))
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

static void seat_base(struct built_pair *built, const struct revision *revision)
{
    built->sitting.sides[0] =
        (struct sitting_side){&built->base_config.config, revision, &built->base.build};
}

bool revisions_build(const struct measure_context *context, const struct revision_pair *pair,
                     struct built_pair *built, struct error *err)
{
    const struct revision *revisions[] = {pair->base, pair->head};
    struct revision_config *configs[] = {&built->base_config, &built->head_config};
    struct cached_build *builds[] = {&built->base, &built->head};
    size_t first = pair->base ? 0 : 1;
    size_t count = COUNT_OF(revisions) - first;
    revision_configs_load(
        &(struct config_sources){pair->config, pair->repository, context->observer},
        revisions + first, count, configs + first);
    built->toolchain = toolchain_probe(pair->config, pair->repository, context->inherited);
    struct sitting *sitting = &built->sitting;
    *sitting = (struct sitting){
        .side_count = count, .chosen = pair->chosen, .toolchain = built->toolchain};
    for (size_t i = first; i < COUNT_OF(revisions); i++)
        sitting->sides[i - first] =
            (struct sitting_side){&configs[i]->config, revisions[i], &builds[i]->build};
    /* The head is first: if it does not build, there is nothing that another side could change. */
    for (size_t i = count; i-- > 0 && !built->head.build.failure;)
        if (!get_build(context, pair, &sitting->sides[i], pair->blames_commits || i + 1 < count,
                       builds[first + i], err))
            return false;
    if (pair->must_build && built->head.build.failure)
        return error_set(err, "%s", built->head.build.failure);
    sitting->identical_builds = cached_builds_identical(&built->base, &built->head);
    return true;
}

bool revisions_build_other(const struct measure_context *context, const struct revision_pair *pair,
                           const struct built_pair *built, const char *commit,
                           struct built_pair *other, struct error *err)
{
    if (!git_resolve(pair->repository, commit, &other->other_base, err))
        return false;
    revision_config_load_beside(
        &(struct config_sources){pair->config, pair->repository, context->observer},
        &other->other_base, &built->head_config, &other->base_config);
    other->sitting = built->sitting;
    seat_base(other, &other->other_base);
    if (!get_build(context, pair, &other->sitting.sides[0], true, &other->base, err))
        return false;
    other->sitting.identical_builds = cached_builds_identical(&other->base, &built->head);
    return true;
}

void built_pair_take_base(struct built_pair *built, struct built_pair *other)
{
    struct built_pair former = {
        .base = built->base, .base_config = built->base_config, .other_base = built->other_base};
    built->base = other->base;
    built->base_config = other->base_config;
    built->other_base = other->other_base;
    built->sitting.identical_builds = other->sitting.identical_builds;
    seat_base(built, &built->other_base);
    *other = former;
}

void built_pair_release(struct built_pair *built)
{
    cached_build_release(&built->head);
    cached_build_release(&built->base);
    revision_config_release(&built->base_config);
    revision_config_release(&built->head_config);
    revision_release(&built->other_base);
    free(built->toolchain);
}

bool built_pair_try(struct measure_context *context, const struct built_pair *built,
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
