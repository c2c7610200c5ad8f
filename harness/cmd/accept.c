#include <string.h>

#include "harness/cli/history_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/history/acceptances.h"
#include "harness/report/history/changes_document.h"
#include "harness/report/history/changes_page.h"
#include "harness/report/result/wording.h"

static const struct flag flags[] = {
    {"machine", 0, "NAME", .help = "only on this machine"},
    {"metric", 0, "NAME", .help = "only in this metric; may be repeated"},
    {"format", 0, "NAME", .help = "text, markdown or json"},
    {"reason", 'm', "TEXT", .help = "why the step is intended"},
    {"list", .help = "show what is accepted"},
    {"undo", .help = "withdraw the commit's acceptances"},
    SHARED_FLAGS("config", HISTORY_FLAGS, "output"),
};

enum { SHORTEST_PREFIX = 4 };

static bool check_usage(const struct options *options, struct error *err)
{
    const char *reason = options_value(options, "reason");
    bool undo = options_has(options, "undo");
    if (options_has(options, "list"))
        return (!reason && !undo && !options->operands.count) ||
               error_set(err, "--list takes no commit, --reason or --undo");
    if (!options->operands.count)
        return error_set(err,
                         "name the commit that `benchreg changes` shows, as in `benchreg accept "
                         "COMMIT [BENCHMARK...] --reason TEXT`; --list shows what is accepted");
    if (undo)
        return !reason || error_set(err, "--undo takes no --reason");
    const struct string_list *metrics = options_values(options, "metric");
    FOR_EACH (metric, metrics->items, metrics->count)
        if (strpbrk(*metric, "*?"))
            return error_set(err, "--metric takes a whole name here; leave it out to accept all");
    return (reason && reason[strspn(reason, " \t\r\n")]) ||
           error_set(err, "say why the step is intended, with --reason TEXT");
}

static bool undo(struct invocation *invocation, const struct history_filter *filter,
                 const char *commit, const struct acceptances *acceptances, struct error *err)
{
    size_t count = 0;
    if (!acceptances_withdraw(invocation->store, acceptances, filter, commit, &count, err))
        return false;
    if (!count)
        return error_set(err, "nothing like that is accepted at %s; see `benchreg accept --list`",
                         wording_commit(commit).text);
    invocation_note(invocation, NOTE_STEP, "withdrew %zu acceptance%s", count,
                    count == 1 ? "" : "s");
    return true;
}

static bool show_covered(struct invocation *invocation, const struct step_survey *survey,
                         const char *commit, struct text *out, struct error *err)
{
    AUTO(steps) steps = {0};
    if (!steps_survey(invocation->store, survey, &steps, err))
        return error_prefix(err, "it is accepted, but its steps cannot be shown");
    size_t kept = 0;
    FOR_EACH (step, steps.items, steps.count)
        if (string_equal(step->accepted_at, commit))
            steps.items[kept++] = *step;
        else
            step_release(step);
    steps.count = kept;
    if (!kept)
        invocation_note(
            invocation, NOTE_WARNING,
            "the history shows no such step at %s yet; it is accepted if one appears, and "
            "in `run` and `compare`. To take that back, add --undo",
            wording_commit(commit).text);
    steps_sort_worst_first(&steps);
    struct page page = output_page(invocation, out);
    if (invocation->format->for_people)
        changes_table(&page, &steps);
    else
        changes_json(&steps, out);
    return true;
}

static bool accept_step(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    bool listing = options_has(options, "list");
    if (!check_usage(options, err))
        return false;
    AUTO_FREE char *typed = options_shift(&invocation->options);
    struct step_survey survey = {0};
    AUTO(acceptances) acceptances = {0};
    if (!history_flags_choose_format(invocation, "json", err) ||
        !history_flags_survey(invocation, listing ? STORE_READ : STORE_WRITE, &survey, err) ||
        !store_list_acceptances(invocation->store, &acceptances, err))
        return false;
    AUTO(text) out = {0};
    if (listing) {
        struct page page = output_page(invocation, &out);
        if (invocation->format->for_people)
            acceptances_page(&page, &acceptances);
        else
            acceptances_json(&acceptances, &out);
        return history_flags_write(invocation, &out, err);
    }

    if (!invocation->globs.count)
        string_list_add(&invocation->globs, "*");
    AUTO(runs) runs = {0};
    if (!store_list_runs(invocation->store, &runs, err))
        return false;
    AUTO_FREE char *commit =
        history_flags_commit(invocation, typed, &runs, &acceptances, SHORTEST_PREFIX, err);
    if (!commit)
        return false;
    if (options_has(options, "undo"))
        return undo(invocation, &survey.filter, commit, &acceptances, err);
    AUTO_FREE char *reason = alloc_string(options_value(options, "reason"));
    return acceptances_record(invocation->store, &survey.filter, commit, reason, err) &&
           show_covered(invocation, &survey, commit, &out, err) &&
           (!out.length || history_flags_write(invocation, &out, err));
}

const struct subcommand accept_subcommand = {
    .syntax = {"accept", .flags = flags},
    .operands = "COMMIT [BENCHMARK...]",
    .most_operands = ANY_OPERANDS,
    .summary = "Mark a step as intended, so that it stops alerting",
    .details = "COMMIT is any in the step's range. With no BENCHMARK, it covers them all.\n"
               "The step stays in reports, with the reason.\n",
    .examples = "  benchreg accept 3f2a9c1 'parse-*' --reason 'checks its input now'\n"
                "  benchreg accept --list\n"
                "  benchreg accept 3f2a9c1 --undo\n",
    .run = accept_step,
};
