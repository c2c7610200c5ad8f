#include <unistd.h>

#include "adapters/os/files.h"
#include "harness/cli/subcommand.h"
#include "harness/exchange/merge.h"
#include "harness/judge/shard_join.h"
#include "harness/report/render/json.h"

static const struct flag flags[] = {
    {"expect", 0, "MACHINE", .help = "it must have run every shard; may be repeated"},
    {"store-only", .help = "give no verdict on shards"},
    SHARED_FLAGS("config", "strict", "no-notify", "webhook", STORE_FLAGS, REPORT_FLAGS),
};

/* Before the history is opened, so that a mistyped name does not start one. */
static bool check_inputs(const struct options *options, struct error *err)
{
    if (options_has(options, "store-only") && options_has(options, "expect"))
        return error_set(err, "--expect is for a verdict, which --store-only leaves out");
    if (options_has(options, "machine"))
        return error_set(err, "merge keeps each run's own machine, so leave out --machine");
    FOR_EACH (path, options->operands.items, options->operands.count) {
        if (folder_exists(*path))
            return error_set(err, "%s is a folder; name the files in it", *path);
        if (!string_equal(*path, "-") && access(*path, R_OK) != 0)
            return error_set_errno(err, "cannot read %s", *path);
    }
    return true;
}

/* `clash` says why shards can give no verdict, which is no reason not to store them. */
static bool add_inputs(struct invocation *invocation, struct merge_tally *tally,
                       struct result *joined, struct error *clash, struct error *err)
{
    const struct options *options = &invocation->options;
    size_t count = options->operands.count;
    AUTO_FREE struct result *results = alloc_zeroed(count, sizeof *results);
    bool judges = !options_has(options, "store-only");
    bool ok =
        merge_add_files(invocation->store, &options->operands, judges ? results : NULL, tally, err);
    FOR_EACH (result, results, count) {
        if (ok && !*clash->message && result->runs.count)
            shards_join(joined, result, clash);
        result_release(result);
    }
    return ok;
}

static char *summary_of_merge(const struct merge_tally *tally)
{
    struct text summary = {0};
    text_printf(&summary, "%zu run%s added, %zu completed, %zu already there", tally->added,
                tally->added == 1 ? "" : "s", tally->completed, tally->known);
    if (tally->acceptances)
        text_printf(&summary, "; %zu acceptance%s updated", tally->acceptances,
                    tally->acceptances == 1 ? "" : "s");
    return text_take(&summary);
}

static bool merge(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    struct merge_tally tally = {0};
    AUTO(result) joined = {0};
    struct error clash = {0};
    if (!check_inputs(options, err) || !invocation_locate(invocation, err) ||
        !invocation_open_store(invocation, STORE_WRITE, err) ||
        !add_inputs(invocation, &tally, &joined, &clash, err))
        return false;
    AUTO_FREE char *summary = summary_of_merge(&tally);
    if (*clash.message || joined.runs.count || options_has(options, "expect")) {
        invocation_note(invocation, NOTE_STEP, "%s", summary);
        return *clash.message ? error_set(err, "%s", clash.message)
                              : output_conclude_shards(invocation, &joined,
                                                       options_values(options, "expect"), err);
    }
    AUTO(text) out = {0};
    if (output_is(invocation, "json")) {
        struct json_writer json = json_begin(&out, JSON_ONE_LINE);
        json_put_count(&json, "added", tally.added);
        json_put_count(&json, "completed", tally.completed);
        json_put_count(&json, "known", tally.known);
        json_put_count(&json, "acceptances", tally.acceptances);
        json_close(&json, '}');
    } else {
        text_printf(&out, "%s\n", summary);
    }
    return output_write(invocation, &out, err);
}

const struct subcommand merge_subcommand = {
    .syntax = {"merge", .flags = flags},
    .operands = "FILE...",
    .fewest_operands = 1,
    .most_operands = ANY_OPERANDS,
    .summary = "Add other machines' databases or result documents to the history",
    .details =
        "The files are only read, and if one is bad, none is stored. Neither their order nor\n"
        "merging one again changes the outcome. The results of `run --shard` or\n"
        "`compare --shard` are also joined into one verdict.\n",
    .examples = "  benchreg merge pi4.db pi5.db nightly.json\n"
                "  benchreg merge shard-1.json shard-2.json --format markdown\n",
    .run = merge,
};
