#include "harness/bisect/bisect.h"
#include "harness/bisect/probe.h"
#include "harness/cli/config_file.h"
#include "harness/cli/profile_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/report/history/bisect_page.h"

static const struct flag flags[] = {
    {"metric", 0, "NAME", .help = "follow this one (default: the gated one that changed most)"},
    {"improvement", .help = "find the commit that made it better"},
    {"first-parent", .help = "name a merge, and do not search its branch"},
    SHARED_FLAGS(SUITE_FLAGS, JUDGE_FLAGS, EXPLAIN_FLAGS, PLAIN_REPORT_FLAGS),
};

/* Leaves `good` an ancestor of `bad`. */
static bool resolve_ends(struct invocation *invocation, struct revision *good, struct revision *bad,
                         struct error *err)
{
    const char *root = invocation->repository;
    AUTO(revision) named = {0};
    if (!root)
        return error_set(err, "bisect needs a git repository");
    if (!git_resolve(root, operand(invocation, 0), &named, err) ||
        !git_resolve(root, operand(invocation, 1), bad, err) ||
        !git_merge_base(root, named.commit, bad->commit, good, err))
        return false;
    if (string_equal(named.commit, bad->commit))
        return error_set(err, "GOOD and BAD are the same commit, %.10s", bad->commit);
    if (string_equal(good->commit, bad->commit))
        return error_set(err, "BAD is older than GOOD; name the older first, and add --improvement "
                              "if the later one is the better");
    if (!string_equal(good->commit, named.commit))
        invocation_note(invocation, NOTE_WARNING,
                        "%.10s is not an ancestor of %.10s, so the search starts from their merge "
                        "base, %.10s",
                        named.commit, bad->commit, good->commit);
    return true;
}

/* The config's webhooks are for the team's gates, and hear nothing of one person's search. */
static bool post_culprit(struct invocation *invocation, const struct bisect_result *bisected,
                         struct error *err)
{
    const char *flag_url = options_value(&invocation->options, "webhook");
    if (!flag_url || !bisected->confirmation.runs.count)
        return true;
    struct notifier *notifier = invocation_notifier(invocation);
    struct notice notice = {.result = &bisected->confirmation,
                            .commit = bisect_last_suspect(bisected),
                            .subject = bisected->subject,
                            .after = bisected->end == BISECT_CULPRIT ? NULL : bisected->after};
    webhooks_release(&notifier->webhooks);
    return webhooks_list(&(struct config){0}, flag_url, NULL, notifier->observer,
                         &notifier->webhooks, err) &&
           dispatch_and_deliver(notifier, notice, err);
}

/* By these two comparisons, `changes` confirms, refutes or narrows a step. */
static void keep(struct measure_context *context, struct result *result)
{
    if (result->runs.count)
        measure_store(context, result->runs.items, result->runs.count);
}

static enum exit_status status_of(enum bisect_end end, bool strict)
{
    if (end == BISECT_FAILED)
        return STATUS_FAILED;
    return strict && (end == BISECT_INCONCLUSIVE || end == BISECT_UNDECIDED) ? STATUS_INCONCLUSIVE
                                                                             : STATUS_OK;
}

static bool bisect(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    AUTO(revision) good = {0};
    AUTO(revision) bad = {0};
    if (!invocation_locate(invocation, err) || !resolve_ends(invocation, &good, &bad, err) ||
        !profile_flags_explain_if_asked(invocation, err) ||
        !config_file_load(invocation, NULL, err) ||
        !invocation_prepare_measuring(invocation, err) ||
        !invocation_open_store(invocation, STORE_WRITE, err))
        return false;
    bool better = options_has(options, "improvement");
    struct bisect_request request = {
        .config = &invocation->config,
        .repository = invocation->repository,
        .good = good.commit,
        .bad = bad.commit,
        .metric = options_value(options, "metric"),
        .sought = {[VERDICT_FAILED] = !better,
                   [VERDICT_REGRESSION] = !better,
                   [VERDICT_IMPROVEMENT] = better},
        .first_parent = options_has(options, "first-parent"),
    };
    AUTO(bisect_result) bisected = {0};
    if (!bisect_run(&invocation->context, &request, &bisected, err))
        return false;
    probe_explain(&invocation->context, request.config, &invocation->explain,
                  &bisected.confirmation);
    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    if (output_is(invocation, "json"))
        bisect_json(&bisected, &out);
    else
        bisect_page(&page, &bisected);
    invocation->status = status_of(bisected.end, options_has(options, "strict"));
    bool written = output_write(invocation, &out, err);
    keep(&invocation->context, &bisected.ends);
    keep(&invocation->context, &bisected.confirmation);
    return post_culprit(invocation, &bisected, err) && written;
}

const struct subcommand bisect_subcommand = {
    .syntax = {"bisect", .flags = flags},
    .operands = "GOOD BAD",
    .fewest_operands = 2,
    .most_operands = 2,
    .summary = "Find the commit that made a benchmark worse",
    .details =
        "It compares the two, follows what changed most, and halves the range with fresh paired\n"
        "measurements. Commits that do not build are skipped, and the culprit is confirmed\n"
        "against its parent. Your tree is not touched.\n",
    .examples = "  benchreg bisect v1.4 HEAD\n"
                "  benchreg bisect HEAD~50 HEAD --filter parse --metric max_rss --format json\n",
    .run = bisect,
};
