#include "adapters/git/git.h"
#include "harness/cli/history_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/report/history/changes_document.h"
#include "harness/report/history/changes_page.h"

static const struct flag flags[] = {
    {"machine", 0, "NAME", .help = "only this machine"},
    {"metric", 0, "GLOB", .help = "only the metrics that match; may be repeated"},
    {"format", 0, "NAME", .help = "text, markdown, json or csv"},
    {"threshold", 0, "[METRIC=]PERCENT",
     .help = "the change that matters, or off; may be repeated"},
    {"head", 0, "REV", .help = "follow this revision's history, not HEAD's"},
    SHARED_FLAGS("config", HISTORY_FLAGS, "output"),
};

static bool resolve_head(const struct invocation *invocation, struct revision *head,
                         struct error *err)
{
    const char *name = options_value(&invocation->options, "head");
    if (name && !invocation->repository)
        return error_set(err, "--head needs a git repository");
    return !name || git_resolve(invocation->repository, name, head, err);
}

static bool changes(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    AUTO(config) flagged = {0};
    AUTO(revision) head = {0};
    struct step_survey survey = {0};
    if (!history_flags_choose_format(invocation, "json and csv", err) ||
        !history_flags_survey(invocation, STORE_READ, &survey, err) ||
        !resolve_head(invocation, &head, err))
        return false;
    survey.filter.tip = head.commit;
    survey.thresholds = history_flags_thresholds(options, &flagged, err);
    AUTO(steps) steps = {0};
    if (!survey.thresholds || !steps_survey(invocation->store, &survey, &steps, err))
        return false;
    history_flags_warn_unused(invocation, survey.thresholds, &steps.metrics);
    if (steps.commits_left_out)
        invocation_note(
            invocation, NOTE_STEP,
            "%zu measured commit%s left out, as not among the first parents of %s; --head "
            "follows another branch",
            steps.commits_left_out, steps.commits_left_out == 1 ? " is" : "s are",
            head.commit ? options_value(options, "head") : "HEAD");

    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    if (invocation->format->for_people) {
        steps_sort_worst_first(&steps);
        changes_page(&page, &steps);
    } else {
        (output_is(invocation, "json") ? changes_json : changes_csv)(&steps, &out);
    }
    return history_flags_write(invocation, &out, err);
}

const struct subcommand changes_subcommand = {
    .syntax = {"changes", .flags = flags},
    .operands = "[BENCHMARK...]",
    .most_operands = ANY_OPERANDS,
    .summary = "Find the steps and the creep in the stored history",
    .details = "Each step has its size, an interval, and the range of commits that may hold it.\n"
               "It measures nothing, and exits 0 whatever it finds.\n",
    .examples = "  benchreg changes\n"
                "  benchreg changes 'parse-*' --metric cpu_time --machine pi4 --format json\n",
    .run = changes,
};
