#include <sys/stat.h>

#include "adapters/os/clock.h"
#include "harness/cli/history_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/history/prune.h"
#include "harness/report/render/number.h"

enum { KEPT_COMMITS = 100, DAY_S = 24 * 60 * 60 };

static const struct flag flags[] = {
    {"keep", 0, "N", .help = "leave the latest N commits whole (default: 100)"},
    {"older-than", 0, "DAYS", .help = "only runs that are this old"},
    {"dry-run", .help = "say what would go, and change nothing"},
    SHARED_FLAGS(HISTORY_FLAGS, "machine"),
};

static struct figure size_of(const struct store *store)
{
    struct stat status = {0};
    stat(store_path(store), &status);
    return number_quantity((double)status.st_size, UNIT_BYTES);
}

static bool report(struct invocation *invocation, const struct prune_request *request,
                   const struct prune_tally *tally, struct error *err)
{
    AUTO(text) out = {0};
    if (!tally->runs) {
        text_printf(&out, "Nothing to prune%s beyond the latest %zu commits (--keep).\n",
                    request->before ? " of that age" : "", request->kept_commits);
        return output_print(&out, err);
    }
    text_printf(&out, "%s %s samples from %s run%s. ",
                request->dry_run ? "Would remove" : "Removed",
                number_grouped((double)tally->samples, 0).text,
                number_grouped((double)tally->runs, 0).text, tally->runs == 1 ? "" : "s");
    struct figure before = size_of(invocation->store);
    struct error problem;
    if (!request->dry_run && !store_compact(invocation->store, &problem))
        invocation_note(invocation, NOTE_WARNING,
                        "the space will be reused, but the file could not be shrunk: %s",
                        problem.message);
    if (request->dry_run)
        text_append(&out, "Nothing was changed.\n");
    else
        text_printf(&out, "The history went from %s to %s.\n", before.text,
                    size_of(invocation->store).text);
    return output_print(&out, err);
}

static bool prune(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    struct prune_request request = {.kept_commits = KEPT_COMMITS,
                                    .dry_run = options_has(options, "dry-run")};
    size_t days = 0;
    if (!options_count(options, "keep", &request.kept_commits, err) ||
        !options_count(options, "older-than", &days, err) ||
        !history_flags_open(invocation, request.dry_run ? STORE_PEEK : STORE_WRITE, &request.filter,
                            err))
        return false;
    int64_t then_s = clock_unix_s() - (int64_t)days * DAY_S;
    AUTO_FREE char *before = days ? clock_timestamp_of(then_s > 0 ? then_s : 0) : NULL;
    request.before = before;
    struct prune_tally tally = {0};
    return prune_samples(invocation->store, &request, &tally, err) &&
           report(invocation, &request, &tally, err);
}

const struct subcommand prune_subcommand = {
    .syntax = {"prune", .flags = flags},
    .operands = "[BENCHMARK]",
    .most_operands = 1,
    .summary = "Thin old raw samples, to save space",
    .details = "Each metric keeps its quartiles, middle, count, mean and deviation, so `history`,\n"
               "`changes` and `report` show what they showed before. Merging an older copy of the\n"
               "history brings the samples back.\n",
    .examples = "  benchreg prune --dry-run\n"
                "  benchreg prune --keep 50 --older-than 90\n",
    .run = prune,
};
