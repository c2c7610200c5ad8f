#include "harness/cli/history_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/exchange/export.h"

enum { TABLE_COMMITS = 30 };

static const struct flag flags[] = {
    SHARED_FLAGS(HISTORY_FLAGS, "history-limit", "machine", REPORT_FLAGS),
};

static bool show(struct invocation *invocation, struct run_list *run_list, struct error *err)
{
    const char *path = output_path(invocation);
    if (output_is(invocation, "json"))
        return export_write(run_list, EXPORT_SHOWN_DOCUMENT, path, err);
    if (output_is(invocation, "csv"))
        return export_write(run_list, EXPORT_SHOWN_CSV, path, err);
    if (invocation->format->for_people) {
        AUTO(text) out = {0};
        struct page page = output_page(invocation, &out);
        return export_write_pages(run_list, &page, path, err);
    }
    AUTO(result) result = {.kind = RESULT_HISTORY};
    return run_list_take_all(run_list, &result.runs, err) &&
           output_conclude(invocation, &result, true, err);
}

static bool history(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    struct history_filter filter;
    size_t commits =
        output_is(invocation, "json") || output_is(invocation, "csv") ? 0 : TABLE_COMMITS;
    if (!options_count(options, "limit", &commits, err) ||
        !history_flags_open(invocation, STORE_READ, &filter, err))
        return false;
    AUTO(run_list) run_list = {0};
    if (!run_list_init(&run_list, invocation->store, &filter, commits, err))
        return false;
    if (run_list.more)
        invocation_note(invocation, NOTE_STEP,
                        "showing the latest %zu commits; --limit 0 shows all", commits);
    return show(invocation, &run_list, err);
}

const struct subcommand history_subcommand = {
    .syntax = {"history", .flags = flags},
    .operands = "[BENCHMARK]",
    .most_operands = 1,
    .summary = "Show stored results by commit",
    .details = "Commits are in the order of their ancestry. Each value is a median of solo runs.\n",
    .examples = "  benchreg history\n"
                "  benchreg history 'compile-*' --machine pi4 --format csv\n",
    .run = history,
};
