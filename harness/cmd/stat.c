#include <errno.h>
#include <signal.h>
#include <string.h>

#include "adapters/os/signals.h"
#include "harness/cli/adhoc.h"
#include "harness/cli/subcommand.h"
#include "harness/config/scalar.h"
#include "harness/report/result/perf_columns.h"
#include "harness/report/result/timeline_page.h"
#include "harness/report/result/timeline_plot.h"

enum { MOST_INTERVAL_MS = 24 * 3600 * 1000 };

static void write_columns(const struct page *page, const struct result *result)
{
    const struct run *run = result_head(result);
    if (result->timeline)
        timeline_page(page, result->timeline);
    else if (run->benchmark_count)
        perf_columns_write(run->benchmarks, NULL, page->separator, page->out);
}

static void write_plot(const struct page *page, const struct result *result)
{
    const struct run *run = result_head(result);
    timeline_plot_write(
        result->timeline,
        run->benchmark_count ? run->benchmarks->command : "a run that was cut short", page->out);
}

static const struct format columns_format = {.name = "columns", .write = write_columns};
static const struct format plot_format = {.name = "plot", .write = write_plot};

static bool choose_format(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    const char *extension = output_path(invocation) ? strrchr(output_path(invocation), '.') : NULL;
    bool named = options_has(options, "format");
    bool over_time = options_has(options, "interval-print");
    if (options_has(options, "field-separator")) {
        if (named)
            return error_set(err, "-x is a format of its own; leave out -x or --format");
        invocation->format = &columns_format;
    }
    if (!named && extension && strcasecmp(extension, ".svg") == 0) {
        invocation->format = &plot_format;
        return over_time || error_set(err, "a plot shows counts over time; add -I, such as -I 100");
    }
    const char *name = invocation->format->name;
    return !over_time || invocation->format == &columns_format || string_equal(name, "text") ||
           string_equal(name, "json") ||
           error_set(err, "intervals cannot be written as %s; use text, json, -x or -o FILE.svg",
                     name);
}

/* Prints each interval as it ends, or keeps it for the report, or both. */
struct interval_sink {
    struct interval_watch watch;
    struct invocation *invocation;
    bool prints;
    bool begun;
    struct timeline *kept; /* or NULL */
};

static void take_slice(struct interval_watch *watch, const struct time_slice *slice)
{
    struct interval_sink *sink = (struct interval_sink *)watch;
    if (sink->kept)
        timeline_add(sink->kept, slice);
    if (!sink->prints)
        return;
    struct observer *observer = invocation_observer(sink->invocation);
    observer->progress(observer, NULL);
    AUTO(text) lines = {0};
    struct page page = output_page(sink->invocation, &lines);
    if (!sink->begun)
        timeline_page_header(&page);
    sink->begun = true;
    timeline_page_slice(&page, slice);
    struct error err;
    if (output_print(&lines, &err))
        return;
    /* Nobody would see the rest. */
    if (errno != EPIPE)
        observer_note(observer, NOTE_ERROR, "%s", err.message);
    sink->prints = false;
    signals_stop_as(SIGPIPE);
}

static bool interval_sink_init(struct interval_sink *sink, struct invocation *invocation,
                               struct error *err)
{
    struct benchmark_config *benchmark = invocation->config.benchmarks;
    int interval_ms;
    if (!scalar_integer(options_value(&invocation->options, "interval-print"), 1, MOST_INTERVAL_MS,
                        &interval_ms))
        return error_set(err, "-I takes whole milliseconds from 1 to %d, such as -I 100",
                         MOST_INTERVAL_MS);
    if (benchmark->runs != 1)
        return error_set(err, "-I runs the command once; leave out -r and --budget");
    if (benchmark->meter != METER_AUTO)
        return error_set(err, "only counters can be read at intervals; leave out -I or --meter");
    benchmark->over_time = true;
    bool plots = invocation->format == &plot_format;
    bool streams = !output_path(invocation) && !output_is(invocation, "json");
    *sink = (struct interval_sink){.watch = {interval_ms / 1e3, take_slice},
                                   .invocation = invocation,
                                   .prints = streams || plots,
                                   .kept = streams ? NULL : sink->kept};
    return true;
}

static bool check_something_counts(const struct invocation *invocation, struct error *err)
{
    const struct counter_plan *plan =
        counter_plans_find(&invocation->plans, invocation->config.benchmarks);
    if (counter_plan_counts(plan, NULL))
        return true;
    AUTO_FREE char *advice = string_list_join(counter_plan_advice(plan), " ");
    return error_set(err, "-I needs a counter, and none of these events has one here. %s", advice);
}

static bool measure_command(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    struct command command = {0};
    adhoc_command(&command, &options->operands);
    AUTO_FREE char *name = alloc_string(command.text);
    struct benchmark_config *benchmark = adhoc_config(&invocation->config, "stat", name, &command);
    /* As perf stat does, it runs the command as often as it is told and no more. */
    benchmark->warmup = 0;
    benchmark->runs = !options_has(options, "budget");
    bool over_time = options_has(options, "interval-print");
    AUTO(timeline) timeline = {0};
    struct interval_sink sink = {.kept = &timeline};
    if (!choose_format(invocation, err) || !options_apply(options, &invocation->config, err) ||
        (over_time && !interval_sink_init(&sink, invocation, err)) ||
        !invocation_prepare_measuring(invocation, err) ||
        (over_time && !check_something_counts(invocation, err)))
        return false;
    invocation->context.shared_tmpdir = true;
    invocation->context.shows_counts = true;
    invocation->context.watch = over_time ? &sink.watch : NULL;
    AUTO(result) result = {.kind = RESULT_STAT, .timeline = over_time ? &timeline : NULL};
    const struct config *alone = &invocation->config;
    return output_conclude(invocation, &result, adhoc_measure(invocation, &alone, 1, &result, err),
                           err);
}

static const struct flag flags[] = {
    SHARED_FLAGS(MEASURE_FLAGS, HOOK_FLAGS, REPORT_FLAGS, "interval-print", "field-separator")};

const struct subcommand stat_subcommand = {
    .syntax = {"stat", .flags = flags, .wraps_command = true},
    .operands = "-- CMD...",
    .fewest_operands = 1,
    .most_operands = ANY_OPERANDS,
    .summary = "Count what one command does, as perf stat would",
    .details = "It needs no config, repository or database. The command runs once unless -r says\n"
               "otherwise, and its output is shown only if it fails.\n",
    .examples = "  benchreg stat -r 10 -- gzip -c data\n"
                "  benchreg stat -e instructions,branch-misses --format json -- ./parser big.json\n"
                "  benchreg stat --topdown=2 -- ./parser big.json\n"
                "  benchreg stat -I 100 -o counts.svg -- make\n",
    .run = measure_command,
};
