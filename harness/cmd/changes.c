#include "adapters/git/git.h"
#include "harness/cli/filter_flags.h"
#include "harness/cli/output.h"
#include "harness/cli/step_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/report/history/changes_document.h"
#include "harness/report/history/changes_page.h"

enum { FLAG_STEP_THRESHOLD = FLAG_STEP_OWN, FLAG_HEAD };
OWN_FLAGS(own_flags) = {
    [FLAG_STEP_SUITE - FLAG_OWN] = {"suite", 0, "NAME", .help = "only this suite"},
    [FLAG_STEP_MACHINE - FLAG_OWN] = {"machine", 0, "NAME", .help = "only this machine"},
    [FLAG_STEP_METRIC -
        FLAG_OWN] = {"metric", 0, "GLOB", .help = "only the metrics that match; may be repeated"},
    [FLAG_STEP_FORMAT - FLAG_OWN] = {"format", 0, "NAME", .help = "text, markdown, json or csv"},
    [FLAG_STEP_THRESHOLD - FLAG_OWN] = {"threshold", 0, "[METRIC=]PERCENT",
                                        .help = "the change that matters, or off; may be repeated"},
    [FLAG_HEAD -
        FLAG_OWN] = {"head", 0, "REV", .help = "follow this revision's history, not HEAD's"},
};

static bool resolve_head(const struct invocation *invocation, struct revision *head,
                         struct error *err)
{
    const char *name = options_value(&invocation->options, FLAG_HEAD);
    if (name && !invocation->repository)
        return error_set(err, "--head needs a git repository");
    return !name || git_resolve(invocation->repository, name, head, err);
}

static bool changes(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    AUTO(string_list) globs = {0};
    stored_flags_globs(invocation, &globs);
    AUTO(config) flagged = {0};
    AUTO(revision) head = {0};
    struct step_survey survey;
    if (!step_flags_choose_format(invocation, "json and csv", err) ||
        !step_flags_read(invocation, STORE_READ, &survey, err) ||
        !resolve_head(invocation, &head, err))
        return false;
    survey.filter.benchmarks = &globs;
    survey.filter.tip = head.commit;
    survey.thresholds = stored_flags_thresholds(options, FLAG_STEP_THRESHOLD, &flagged, err);
    AUTO(steps) steps = {0};
    if (!survey.thresholds || !steps_survey(invocation->store, &survey, &steps, err))
        return false;
    stored_flags_doubt_thresholds(invocation, survey.thresholds, &steps.metrics);
    if (steps.commits_left_out)
        observer_note(
            invocation_observer(invocation), NOTE_STEP,
            "%zu measured commit%s left out, as not among the first parents of %s; --head "
            "follows another branch",
            steps.commits_left_out, steps.commits_left_out == 1 ? " is" : "s are",
            head.commit ? options_value(options, FLAG_HEAD) : "HEAD");

    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    if (invocation->format->for_people) {
        steps_sort_worst_first(&steps);
        changes_page(&page, &steps);
    } else {
        (string_equal(invocation->format->name, "json") ? changes_json : changes_csv)(&steps, &out);
    }
    return step_flags_write(invocation, &out, err);
}

const struct subcommand changes_subcommand = {
    .syntax = {"changes", FLAGS_CONFIG | FLAGS_FILTER | FLAGS_STORE | FLAGS_OUTPUT,
               .own_flags = own_flags},
    .operands = "[BENCHMARK...]",
    .most_operands = ANY_OPERANDS,
    .summary = "Find the steps and the creep in the stored history",
    .details = "Each step has its size, an interval, and the range of commits that may hold it.\n"
               "It measures nothing, and exits 0 whatever it finds.\n",
    .examples = "  benchreg changes\n"
                "  benchreg changes 'parse-*' --metric cpu_time --machine pi4 --format json\n",
    .run = changes,
};
