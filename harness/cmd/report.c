#include <stdint.h>
#include <unistd.h>

#include "harness/cli/history_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/exchange/html_export.h"

static const struct flag flags[] = {
    {"machine", 0, "NAME", .help = "only this machine"},
    {"metric", 0, "GLOB", .help = "only the metrics that match; may be repeated"},
    {"format", 0, "NAME", .help = "html, the only one"},
    {"limit", 'n', "N", .help = "the latest N commits (default: all)"},
    {"max-points", 0, "N", .help = "thin the charts past N points in all; 0: never"},
    {"title", 0, "TEXT", .help = "the page's heading"},
    {"commit-url", 0, "URL", .help = "where {commit} can be read; none: no links"},
    SHARED_FLAGS("config", HISTORY_FLAGS, "output"),
};

/* 0 is all, which becomes SIZE_MAX. *count stays as it is without the flag. */
static bool read_count(const struct options *options, const char *flag, size_t *count,
                       struct error *err)
{
    if (!options_count(options, flag, count, err))
        return false;
    if (options_has(options, flag) && !*count)
        *count = SIZE_MAX;
    return true;
}

static bool check_output(const struct invocation *invocation, struct error *err)
{
    const char *path = output_path(invocation);
    const char *named = options_value(&invocation->options, "format");
    const struct format *format = format_choose(named, path, err);
    bool by_default = !named && format == format_choose(NULL, NULL, err);
    if (!format || !(by_default || format->shows_pictures))
        return error_set(err, "report writes only HTML, as in `-o report.html`; for other formats "
                              "see `benchreg history`, `changes` and `export`");
    return options_has(&invocation->options, "output") || !isatty(STDOUT_FILENO) ||
           error_set(err, "name the page to write, as in `benchreg report -o report.html`");
}

static bool report(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    struct step_survey survey = {0};
    if (!history_flags_survey(invocation, STORE_READ, &survey, err))
        return false;
    struct html_export_request request = {
        .filter = survey.filter,
        .config = survey.config,
        .title = options_value(options, "title"),
        .commit_url = options_value(options, "commit-url"),
        .observer = invocation_observer(invocation),
    };
    const char *path = output_path(invocation);
    if (!read_count(options, "limit", &request.commits, err) ||
        !read_count(options, "max-points", &request.most_points, err) ||
        !check_output(invocation, err) ||
        !html_export_write(invocation->store, &request, path, err))
        return false;
    if (path)
        observer_note(request.observer, NOTE_STEP, "the report is in %s", path);
    return true;
}

const struct subcommand report_subcommand = {
    .syntax = {"report", .flags = flags},
    .operands = "[BENCHMARK...]",
    .most_operands = ANY_OPERANDS,
    .summary = "Write the history as one HTML page: what changed, and a chart of each benchmark",
    .details =
        "The page needs no server and loads nothing. Commits link to the git remote's site.\n"
        "For a page of one comparison, use `benchreg compare BASE HEAD -o FILE.html`.\n",
    .examples = "  benchreg report -o report.html\n"
                "  benchreg report 'parse-*' --machine pi4 --limit 500 -o parse.html\n",
    .run = report,
};
