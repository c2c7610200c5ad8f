#include <math.h>

#include "adapters/git/checkout.h"
#include "harness/baseline/baseline.h"
#include "harness/baseline/checkout_watch.h"
#include "harness/build/toolchain_probe.h"
#include "harness/cli/config_file.h"
#include "harness/cli/profile_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/history/acceptances.h"
#include "harness/revisions/revisions.h"

static const double CONFIRMING_SHARE = 0.7;

static bool measure_working_tree(struct invocation *invocation, const struct revision *revision,
                                 struct checkout_watch *watch, struct runs *runs, struct error *err)
{
    struct observer *observer = invocation_observer(invocation);
    AUTO(revision_config) own = {0};
    revision_configs_load(
        &(struct config_sources){&invocation->config, invocation->repository, observer}, &revision,
        1, &own);
    const struct config *config = &own.config;
    AUTO_FREE char *toolchain = toolchain_probe(config, invocation->root, &invocation->environment);
    AUTO(build) build = {.root = alloc_string(invocation->root)};
    struct sitting sitting = {.sides = {{config, revision, &build, .toolchain = toolchain}},
                              .side_count = 1};
    if (!config->benchmark_count) /* an empty shard */
        return sitting_measure(&invocation->context, &sitting, runs, err);
    if (!revisions_may_build_in_place(config, err))
        return false;
    bool clean = revision->commit && !revision->dirty;
    if (clean) {
        sitting.inspect = checkout_watch_mark;
        sitting.inspector = watch;
    }
    if (config->build.count)
        observer_note(observer, NOTE_STEP, "%s the working tree", build_verb(config));
    /* A dirty run is watched too, so that what it builds is known for a product later. */
    bool ok = (!revision->commit || checkout_watch_start(watch, err)) &&
              build_run(config, clean ? revision->commit : NULL, &invocation->environment, observer,
                        &build, err) &&
              (!clean || checkout_watch_built(watch, err)) &&
              sitting_measure(&invocation->context, &sitting, runs, err);
    if (watch->reason)
        observer_note(observer, NOTE_WARNING, "this run is no baseline, because %s", watch->reason);
    return ok && (!revision->commit || checkout_watch_remember(watch, err));
}

/* With no tracked file changed it is the commit that is built, so that a stray file, such as the
 * last result, does not keep the run from being a baseline. */
static bool measure_variant(struct invocation *invocation, const struct revision *revision,
                            struct runs *runs, struct error *err)
{
    struct revision measured = *revision;
    measured.working_tree = revision->dirty;
    struct revision_request request = {&invocation->config, invocation->repository,
                                       .sides = {{.revision = &measured}}, .side_count = 1,
                                       .rebuild = options_has(&invocation->options, "rebuild")};
    AUTO(built_sides) built = {0};
    AUTO(string_list) untracked = {0};
    if (!revisions_build(&invocation->context, &request, &built, err) ||
        !sitting_measure(&invocation->context, &built.sitting, runs, err) ||
        (!revision->dirty && !git_list_changes(invocation->repository, &untracked, err)))
        return false;
    if (untracked.count)
        invocation_note(invocation, run_first_failure(runs->items) ? NOTE_WARNING : NOTE_STEP,
                        "the variant was built without untracked files, such as %s; `git add` "
                        "those that it needs, or list them under `inputs`",
                        untracked.items[0]);
    return true;
}

static bool judge(struct invocation *invocation, const struct revision *revision, bool edited,
                  struct run *run, struct result *result, struct error *err)
{
    const struct options *options = &invocation->options;
    AUTO(ancestors) ancestors = {0};
    /* Confirming builds the commit itself, unless files that it lacks are what was measured. */
    struct revision head = *revision;
    head.working_tree = head.dirty = run->dirty && !edited;
    struct baseline_request request = {.config = &invocation->config,
                                       .repository = invocation->repository,
                                       .revision = &head,
                                       .distrusted = edited,
                                       .ancestors = &ancestors,
                                       .whole_suite = !options_has(options, "filter"),
                                       .confirm = !options_has(options, "no-confirm"),
                                       .rebuild = options_has(options, "rebuild"),
                                       .explain = &invocation->explain,
                                       .accept_flags = options_values(options, "accept")};
    /* Uncommitted changes are judged against the commit that they sit on. */
    if (!ancestors_init(&ancestors, invocation->store, invocation->repository, revision,
                        revision->dirty, run, err))
        return false;
    if (ancestors.shallow && !ancestors.count)
        invocation_note(
            invocation, NOTE_WARNING,
            "this shallow clone ends before any measured commit, so there is no "
            "baseline; use `git fetch --unshallow` (in GitHub Actions, fetch-depth: 0)");
    return baseline_judge(&invocation->context, &request, run, result, err) &&
           acceptances_remember(invocation->store, run, &result->comparisons, err);
}

static bool run(struct invocation *invocation, struct error *err)
{
    AUTO(revision) revision = {0};
    if (!acceptances_check_flags(options_values(&invocation->options, "accept"), err) ||
        !invocation_locate(invocation, err) || !profile_flags_explain_if_asked(invocation, err) ||
        !config_file_load(invocation, operand(invocation, 0), err) ||
        !invocation_prepare_measuring(invocation, err) ||
        !git_working_tree(invocation->repository, &revision, err) ||
        !invocation_open_store(invocation, STORE_WRITE, err) ||
        !config_file_remember(invocation, err))
        return false;
    if (!revision.commit)
        invocation_note(invocation, NOTE_WARNING,
                        "there is no git commit here, so this run is stored but has no baseline");

    if (invocation->explain.occasion != EXPLAIN_NEVER &&
        options_has(&invocation->options, "no-confirm"))
        invocation_note(invocation, NOTE_WARNING,
                        "nothing will be explained, because --no-confirm builds no baseline");
    AUTO(runs) own = {0};
    AUTO(result) result = {.kind = RESULT_RUN};
    /* Confirming is what settles a timing, so it keeps most of a total budget. */
    double *left_s = &invocation->context.time_left_s;
    bool may_confirm = !options_has(&invocation->options, "no-confirm") && isfinite(*left_s);
    double reserve_s = may_confirm ? *left_s * CONFIRMING_SHARE : 0;
    *left_s -= reserve_s;
    AUTO(checkout_watch) watch = {&invocation->config, invocation->repository, revision.commit,
                                  .store = invocation->store};
    bool apart =
        invocation->config.variant && invocation->config.benchmark_count && revision.commit;
    bool measured = apart ? measure_variant(invocation, &revision, &own, err)
                          : measure_working_tree(invocation, &revision, &watch, &own, err);
    *left_s += reserve_s;
    if (!own.count)
        return false;
    if (!own.items->partial && !judge(invocation, &revision, watch.edited, own.items, &result, err))
        measured = false;
    runs_take(&result.runs, own.items);
    return output_conclude(invocation, &result, measured, err);
}

static const struct flag flags[] = {SHARED_FLAGS(RUN_FLAGS, SHARD_FLAGS)};

const struct subcommand run_subcommand = {
    .syntax = {"run", .flags = flags},
    .operands = "[CONFIG]",
    .most_operands = 1,
    .summary = "Build and measure the working tree, store the run, and judge it against history",
    .details = "Where history is too short or looks suspicious, the nearest measured ancestor is\n"
               "built and both are measured again. Only what survives that is a regression.\n",
    .examples = "  benchreg run configs/dmd.yaml\n"
                "  benchreg run --filter 'parse-*' -r 10 --format json -o result.json\n",
    .run = run,
};
