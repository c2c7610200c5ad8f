#include "harness/cmd/compare.h"

#include <string.h>

#include "adapters/git/checkout.h"
#include "harness/baseline/stored_compare.h"
#include "harness/cli/config_file.h"
#include "harness/cli/history_flags.h"
#include "harness/cli/profile_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/cmd/compare_variants.h"
#include "harness/history/acceptances.h"
#include "harness/revisions/base_fallback.h"

static bool resolve_from_merge_base(const char *root, const char *range, struct revision *base,
                                    struct revision *head, struct error *err)
{
    const char *dots = strstr(range, "...");
    AUTO_FREE char *left = alloc_substring(range, (size_t)(dots - range));
    AUTO(revision) other = {0};
    return git_resolve(root, *left ? left : "HEAD", &other, err) &&
           git_resolve(root, dots[3] ? dots + 3 : "HEAD", head, err) &&
           git_merge_base(root, other.commit, head->commit, base, err);
}

static bool resolve_working_tree(const struct invocation *invocation, struct revision *head,
                                 struct error *err)
{
    if (!git_working_tree(invocation->repository, head, err))
        return false;
    if (!head->commit)
        return error_set(err, "this branch has no commit yet; make one, or name the head");
    if (options_has(&invocation->options, "stored"))
        return true;
    /* Untracked files are copied and built too, so the result is not that of the commit. */
    AUTO(string_list) changes = {0};
    bool listed = git_list_changes(invocation->repository, &changes, err);
    head->dirty = changes.count > 0;
    return listed;
}

static bool resolve_for_variants(const struct invocation *invocation, struct revision *revision,
                                 struct error *err)
{
    const struct options *options = &invocation->options;
    const char *idle = options_first(options, NAMES("variant", "stored"));
    if (idle)
        return error_set(err, "--variants measures several variants now, so it takes no --%s",
                         idle);
    const char *named = operand(invocation, 0);
    if (options->operands.count > 1 || (named && strstr(named, "..")))
        return error_set(err, "--variants takes one revision, and its names after '=', as in "
                              "`--variants=gcc,clang HEAD`; to compare revisions, use --variant");
    if (!named)
        return resolve_working_tree(invocation, revision, err);
    return git_resolve(invocation->repository, named, revision, err) ||
           error_append(err, "\n  To name variants, write --variants=A,B with the '='.");
}

bool compare_resolve_sides(const struct invocation *invocation, struct compared_revisions *compared,
                           struct error *err)
{
    const char *root = invocation->repository;
    const struct string_list *operands = &invocation->options.operands;
    const char *first = operand(invocation, 0);
    struct revision *revisions = compared->revisions;
    compared->count = operands->count > 1 ? operands->count : 2;
    bool of_variants = options_has(&invocation->options, "variants");
    if (!first && !of_variants)
        return error_set(err, "too few arguments; the usage is: benchreg compare [FLAGS] %s",
                         compare_subcommand.operands);
    if (!root)
        return error_set(err, "compare needs a git repository; for two commands, use `benchreg "
                              "versus 'CMD A' 'CMD B'`");
    if (of_variants) {
        compared->count = 1;
        return resolve_for_variants(invocation, revisions, err);
    }
    const char *dots = strstr(first, "...");
    if (dots && operands->count == 1) {
        string_list_add(&compared->names, "merge base");
        string_list_add(&compared->names, dots[3] ? dots + 3 : "HEAD");
        return resolve_from_merge_base(root, first, &revisions[0], &revisions[1], err);
    }
    if (strstr(first, ".."))
        return error_set(err,
                         "'%s' cannot be the base; write `BASE HEAD`, or `BASE...HEAD` alone to "
                         "start from their merge base",
                         first);
    string_list_extend(&compared->names, operands);
    for (size_t i = 0; i < operands->count; i++)
        if (!git_resolve(root, operands->items[i], &revisions[i], err))
            return false;
    if (operands->count > 1)
        return true;
    string_list_add(&compared->names, "working tree");
    return resolve_working_tree(invocation, &revisions[1], err);
}

void compared_revisions_release(struct compared_revisions *compared)
{
    FOR_EACH (revision, compared->revisions, compared->count)
        revision_release(revision);
    string_list_release(&compared->names);
}

static bool check_thresholds(struct invocation *invocation, const struct run *heads, size_t count,
                             struct error *err)
{
    AUTO(config) flagged = {0};
    AUTO(string_list) metrics = {0};
    FOR_EACH (head, heads, count)
        FOR_EACH (benchmark, head->benchmarks, head->benchmark_count)
            FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
                string_list_add(&metrics, metric->name);
    const struct thresholds *thresholds =
        history_flags_thresholds(&invocation->options, &flagged, err);
    if (thresholds)
        history_flags_warn_unused(invocation, thresholds, &metrics);
    return thresholds != NULL;
}

static bool mark_accepted(struct invocation *invocation, const char *base, const struct run *head,
                          struct comparisons *comparisons, struct error *err)
{
    struct acceptance_sources sources = {invocation->repository, invocation->store,
                                         options_values(&invocation->options, "accept"),
                                         invocation_observer(invocation)};
    return acceptances_apply(&sources, base, head, comparisons, err);
}

static bool mark_each_accepted(struct invocation *invocation, struct result *result,
                               struct error *err)
{
    const struct run *base = result_base(result);
    struct comparisons *all = &result->comparisons;
    size_t end = 0;
    FOR_EACH (head, base + 1, result_count_heads(result, base)) {
        size_t first = end;
        while (end < all->count && string_equal(all->items[end].side, head->side))
            end++;
        if (end > first &&
            !mark_accepted(invocation, base->commit, head,
                           &(struct comparisons){all->items + first, end - first}, err))
            return false;
    }
    return true;
}

static void list_stored_benchmarks(const struct run *heads, size_t count, struct config *config)
{
    FOR_EACH (head, heads, count) {
        for (size_t i = 0; i < head->benchmark_count; i++) {
            bool listed = false;
            FOR_EACH (earlier, heads, head - heads)
                listed = listed || run_benchmark(earlier, head->benchmarks[i].name, i);
            if (!listed)
                config_add_benchmark(config, head->benchmarks[i].name, &(struct command){0});
        }
    }
}

/* With no config to be found, the stored suite is judged by the default thresholds. */
static bool compare_stored(struct invocation *invocation, const struct compared_revisions *compared,
                           struct result *result, struct error *err)
{
    const struct options *options = &invocation->options;
    struct config *config = &invocation->config;
    if (options_has(options, "shard"))
        return error_set(err,
                         "--stored measures nothing, so there is nothing for --shard to split");
    struct error no_config;
    bool configured = config_file_find(invocation, NULL, &no_config);
    if (!configured && options_has(options, "variant"))
        return error_set(err, "--variant needs the config, but %s", no_config.message);
    if ((configured &&
         !(config_file_parse(invocation, err) && options_apply(options, config, err))) ||
        !invocation_open_store(invocation, STORE_READ, err) ||
        !invocation_prepare_measuring(invocation, err))
        return false;
    struct stored_request request = {invocation->repository,
                                     compared->revisions,
                                     (const char *const *)compared->names.items,
                                     compared->count,
                                     configured ? config : NULL,
                                     options_value(options, "machine")};
    if (!stored_load(&invocation->context, &request, &result->runs, err))
        return false;
    const struct run *base = result_base(result);
    size_t head_count = result_count_heads(result, base);
    if (!check_thresholds(invocation, base + 1, head_count, err))
        return false;
    if (!configured) {
        invocation_note(invocation, NOTE_STEP, "the default thresholds apply, because %s",
                        no_config.message);
        config_init(config, base->suite);
        list_stored_benchmarks(base + 1, head_count, config);
        if (!options_apply(options, config, err))
            return false;
    }
    return stored_judge(&invocation->context, &request, config, !options_has(options, "filter"),
                        result, err) &&
           mark_each_accepted(invocation, result, err);
}

/* Judges the benchmarks for which `sides` are the runs that count. */
static bool judge_sides(struct invocation *invocation, struct run *sides, const struct runs *others,
                        bool finished, struct result *result, struct error *err)
{
    size_t count = result->runs.count;
    FOR_EACH (head, sides + 1, count - 1) {
        AUTO(comparisons) all = {0};
        struct comparisons own = {0};
        sitting_judge(&invocation->config, sides, head, count - 1, &all);
        FOR_EACH (each, all.items, all.count) {
            if (fallback_sides_of(result->runs.items, others, count, each->benchmark) != sides)
                continue;
            *ARRAY_PUSH(own.items, own.count) = *each;
            *each = (struct comparison){0};
        }
        finished = finished && mark_accepted(invocation, sides->commit, head, &own, err);
        comparisons_take(&result->comparisons, &own);
    }
    return finished;
}

static bool compare_now(struct invocation *invocation, const struct compared_revisions *compared,
                        struct result *result, struct error *err)
{
    struct revision_request request = {&invocation->config, invocation->repository,
                                       .side_count = compared->count,
                                       .rebuild = options_has(&invocation->options, "rebuild")};
    for (size_t i = 0; i < compared->count; i++)
        request.sides[i] =
            (struct revision_side){&compared->revisions[i], compared->names.items[i]};
    AUTO(built_sides) built = {0};
    AUTO(runs) others = {0};
    bool measured =
        config_file_prepare(invocation, NULL, err) &&
        fallback_measure(&invocation->context, &request, &built, &result->runs, &others, err);
    if (result->runs.count)
        measured = judge_sides(invocation, result->runs.items, &others, measured, result, err);
    for (size_t i = 0; i < others.count; i += compared->count)
        measured = judge_sides(invocation, &others.items[i], &others, measured, result, err);
    if (measured)
        explain_sitting(&invocation->context, &built.sitting, &invocation->explain, result);
    return measured;
}

static bool compare(struct invocation *invocation, struct error *err)
{
    AUTO(compared_revisions) compared = {0};
    const struct string_list *accept_flags = options_values(&invocation->options, "accept");
    if (!acceptances_check_flags(accept_flags, err) || !invocation_locate(invocation, err) ||
        !compare_resolve_sides(invocation, &compared, err) ||
        !profile_flags_explain(invocation, err))
        return false;
    AUTO(result) result = {.kind = RESULT_COMPARE};
    bool stored = options_has(&invocation->options, "stored");
    bool measured =
        options_has(&invocation->options, "variants")
            ? compare_variants(invocation, compared.revisions, &result, err)
            : (stored ? compare_stored : compare_now)(invocation, &compared, &result, err);
    return output_conclude(invocation, &result, measured, err);
}

static const struct flag flags[] = {SHARED_FLAGS(COMPARE_FLAGS, SHARD_FLAGS)};

const struct subcommand compare_subcommand = {
    .syntax = {"compare", .flags = flags},
    .operands = "BASE [HEAD...] | --variants [REVISION]",
    .most_operands = MOST_SIDES,
    .summary = "Build revisions and measure them against the first",
    .details =
        "With no HEAD, the head is the working tree. BASE...HEAD starts from their merge base.\n"
        "All are built outside your tree, each by the `build` and `env` of its own config.\n"
        "--variants compares the config's variants of one revision, or of the working tree.\n",
    .examples = "  benchreg compare HEAD~1 HEAD\n"
                "  benchreg compare HEAD~2 HEAD~1 HEAD\n"
                "  benchreg compare main...HEAD --threshold 2% --format markdown\n"
                "  benchreg compare HEAD~1 HEAD --explain --graphs flames\n"
                "  benchreg compare --variants=gcc,clang\n"
                "  benchreg compare HEAD        # what have my uncommitted changes done?\n",
    .run = compare,
};
