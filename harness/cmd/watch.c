#include <limits.h>
#include <stdlib.h>

#include "adapters/git/data_branch.h"
#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "harness/cli/config_file.h"
#include "harness/cli/profile_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/config/scalar.h"
#include "harness/report/history/watch_page.h"
#include "harness/watch/loop.h"

enum { DEFAULT_DEPTH = 50, DEFAULT_INTERVAL_S = 60 };

static const struct flag flags[] = {
    {"remote", 0, "NAME", .help = "a remote or a URL (default: the upstream's)"},
    {"branch", 0, "NAME", .help = "its branch (default: the upstream)"},
    {"once", .help = "catch up and exit, as for cron"},
    {"interval", 0, "DURATION", .help = "between fetches (default: 1m)"},
    {"depth", 0, "N", .help = "the commits to go back at the first start (default: 50)"},
    {"report", 0, "FILE", .help = "the HTML report (default: report.html beside the database)"},
    {"publish-branch", 0, "NAME", .help = "push the results to this branch of the remote"},
    {"publish-folder", 0, "FOLDER", .help = "write the results there, for `merge`"},
    {"status", .help = "show the last success, the backlog and the last error"},
    SHARED_FLAGS(SUITE_FLAGS, JUDGE_FLAGS, EXPLAIN_FLAGS, SHARD_FLAGS, PLAIN_REPORT_FLAGS,
                 "no-notify"),
};

static bool show_status(struct invocation *invocation, struct error *err)
{
    AUTO_FREE char *database = invocation_database_path(invocation);
    AUTO(watchers) watchers = {0};
    if (!invocation->store && file_exists(database) &&
        !invocation_open_store(invocation, STORE_READ, err))
        return false;
    if (invocation->store && !watch_status(invocation->store, &watchers, err))
        return false;
    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    if (invocation->format->for_people)
        watch_page(&page, &watchers, database);
    else
        watch_json(&watchers, &out);
    return output_write(invocation, &out, err);
}

static bool read_flags(struct invocation *invocation, struct watch *watch, struct error *err)
{
    const struct options *options = &invocation->options;
    const char *interval = options_value(options, "interval");

    int depth = DEFAULT_DEPTH;
    watch->interval_s = DEFAULT_INTERVAL_S;
    if (interval && !(scalar_duration(interval, &watch->interval_s) && watch->interval_s > 0))
        return error_set(err, "--interval must be a duration such as 30s or 5m, not '%s'",
                         interval);
    if (!options_integer(options, "depth", 1, INT_MAX, &depth, err))
        return false;
    if (options_has(options, "strict"))
        return error_set(err, "watch reports only confirmed steps, so --strict does not apply");
    watch->depth = (size_t)depth;
    watch->once = options_has(options, "once");
    watch->print =
        options_has(options, "format") || options_has(options, "output") ? NULL : output_print;
    watch->publish_branch = options_value(options, "publish-branch");
    return watch->once || watch->print ||
           error_set(err, "--format and -o are for the status, so they need --status or --once; "
                          "--report names the HTML report");
}

static void identify(struct invocation *invocation, struct watch *watch)
{
    AUTO(string_list) parts = {0};
    string_list_add(&parts, invocation->config.name);
    string_list_add(&parts, invocation->machine.name);
    string_list_add(&parts, watch->upstream.label);
    string_list_extend(&parts, options_values(&invocation->options, "filter"));
    string_list_extend(&parts, options_values(&invocation->options, "shard"));
    watch->state =
        (struct watcher){digest_strings(&parts), alloc_string(parts.items[0]),
                         alloc_string(parts.items[1]), .source = alloc_string(parts.items[2])};
}

static bool prepare_outputs(struct invocation *invocation, struct watch *watch, struct error *err)
{
    const char *report = options_value(&invocation->options, "report");
    const char *folder = options_value(&invocation->options, "publish-folder");
    AUTO_FREE char *database = invocation_database_path(invocation);
    AUTO_FREE char *beside = path_parent(database);
    watch->report_path = report ? alloc_string(report) : path_join(beside, "report.html");
    watch->publish_workspace = watch_file(invocation->store, watch->state.id, ".git");
    if (string_equal(watch->publish_branch, watch->upstream.branch))
        return error_set(err, "--publish-branch must not be the branch that is watched; try %s",
                         DATA_BRANCH_DEFAULT);
    if (folder) {
        /* It may be a share that is not mounted yet, so only publishing looks at it. */
        AUTO_FREE char *here = realpath(".", NULL);
        watch->publish_folder = path_join(here ? here : ".", folder);
    }
    return output_check_path(watch->report_path, err);
}

static bool prepare(struct invocation *invocation, struct watch *watch, struct error *err)
{
    const struct options *options = &invocation->options;
    if (!invocation->repository)
        return error_set(err, "watch needs a git repository; run it in a clone of the project");
    if (!read_flags(invocation, watch, err) || !profile_flags_explain_if_asked(invocation, err) ||
        !upstream_choose(&watch->upstream, invocation->repository, options_value(options, "remote"),
                         options_value(options, "branch"), err) ||
        !config_file_prepare(invocation, operand(invocation, 0), err))
        return false;
    watch->backfill = (struct backfill){&invocation->context, &invocation->config,
                                        .repository = invocation->repository};
    watch->notifier = invocation_notifier(invocation);
    watch->explain = &invocation->explain;
    identify(invocation, watch);
    return prepare_outputs(invocation, watch, err);
}

static bool watch_command(struct invocation *invocation, struct error *err)
{
    if (!invocation_locate(invocation, err))
        return false;
    if (options_has(&invocation->options, "status"))
        return show_status(invocation, err);
    AUTO(watch) watch = {0};
    if (!prepare(invocation, &watch, err) || !watch_loop(&watch, err))
        return false;
    invocation->status = watch.saw_error        ? STATUS_ERROR
                         : watch.saw_failure    ? STATUS_FAILED
                         : watch.saw_regression ? STATUS_REGRESSION
                                                : STATUS_OK;
    return watch.print || show_status(invocation, err);
}

const struct subcommand watch_subcommand = {
    .syntax = {"watch", .flags = flags},
    .operands = "[CONFIG]",
    .most_operands = 1,
    .summary = "Follow a branch: measure each commit, bisect each step, and notify",
    .details =
        "The newest commit comes first, and gaps are filled when there is time. It carries on\n"
        "after any interruption. Your index, HEAD and files are not touched, and this\n"
        "checkout's config applies to every commit, but for its own `build` and `env`.\n",
    .examples = "  benchreg watch\n"
                "  benchreg watch --once -q --branch main --publish-branch benchreg-data\n"
                "  benchreg watch --status\n",
    .run = watch_command,
};
