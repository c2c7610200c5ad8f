/* Google Benchmark. It reads the thread's CPU clock by itself, and from version 1.8 takes a number
 * of iterations. Before that it runs ever larger batches, until one takes `min_time`. A batch that
 * took over a tenth of that is followed by one 1.4 * min_time / its time as large. */
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "adapters/harness/clock_preload/protocol.h"
#include "adapters/harness/driver.h"
#include "adapters/os/files.h"

/* Under valgrind, a batch must not end the run by taking five times `min_time` on the wall. */
static const double COUNTED_MIN_TIME_S = 1000;
static const double UNSTEERED_MIN_TIME_S = 0.02;
enum { DOUBLINGS_A_BATCH = 3, PROBE_COUNT = 4 };

static bool has_option(const char *name, const char *const *options)
{
    for (; *options; options++)
        if (strstr(name, *options))
            return true;
    return false;
}

static bool list(const struct harness_host *host, const struct string_list *words,
                 struct inner_benchmarks *found, struct error *err)
{
    const struct inner_benchmark program = {.argv = *words};
    AUTO(child_outcome) help = {0};
    AUTO(child_outcome) names = {0};
    if (!harness_run(host, &program, (const char *[]){"--help", NULL}, &help, err))
        return false;
    if (!strstr(text_string(&help.out), "--benchmark_list_tests") &&
        !strstr(text_string(&help.err), "benchmark_list_tests"))
        return harness_fail(
            &help, "it does not take Google Benchmark's flags; name the program itself", err);
    bool takes_count = strstr(text_string(&help.out), "<integer>x");
    if (!harness_run(
            host, &program,
            (const char *[]){"--benchmark_list_tests=true", "--benchmark_format=console", NULL},
            &names, err))
        return false;
    if (!child_exited_with(&names, 0))
        return harness_fail(&names, "it failed to list its benchmarks", err);
    AUTO(string_list) lines = {0};
    string_list_split(&lines, names.out.data, names.out.length, '\n');
    FOR_EACH (name, lines.items, lines.count) {
        struct inner_benchmark *added = inner_benchmarks_add(found, &program, *name, *name);
        added->own_count =
            strstr(*name, "/iterations:") ||
            (!takes_count &&
             has_option(*name,
                        (const char *[]){"/real_time", "/manual_time", "/process_time",
                                         "/threads:", "/min_warmup_time:", "/repeats:", NULL}));
        added->steered = !takes_count && !added->own_count;
    }
    return true;
}

struct script {
    struct text batches;
    double min_time_s;
    double added_s; /* to the last batch's true time */
    double last;    /* its iterations */
    double executed;
};

static void script_release(struct script *script)
{
    text_release(&script->batches);
}

/* A baseline has as many batches, since each runs the benchmark's set-up. */
static struct script script_of(const struct inner_run *run)
{
    struct script script = {.last = 1, .executed = 1};
    const char *own = strstr(run->benchmark->id, "/min_time:");
    /* The last batch is sure to be long enough, and the one before it short enough. */
    double short_s = ceil(1e4 * run->iteration_s * (double)run->count / 4) / 1e4;
    script.min_time_s = own            ? strtod(own + strlen("/min_time:"), NULL)
                        : run->counted ? COUNTED_MIN_TIME_S
                        : short_s > 0  ? short_s
                                       : UNSTEERED_MIN_TIME_S;
    script.added_s = own || run->counted || !(short_s > 0) ? 2 * script.min_time_s : 0;
    for (int left = ilogb((double)run->count); left > 0;) {
        int doublings = (left - 1) % DOUBLINGS_A_BATCH + 1;
        double factor = run->baseline ? 2 : 1 << doublings;
        text_printf(&script.batches, "%.0f ", 1.4e9 * script.min_time_s / factor);
        script.executed += script.last *= factor;
        left -= doublings;
    }
    text_printf(&script.batches, "%.0f", 1e9 * script.added_s);
    return script;
}

static void command(const struct inner_run *run, struct string_list *argv, struct string_list *env)
{
    const struct inner_benchmark *benchmark = run->benchmark;
    AUTO(text) pattern = {0};
    regex_append_literal(&pattern, benchmark->id, strlen(benchmark->id));
    string_list_printf(argv, "--benchmark_filter=^%s$", text_string(&pattern));
    string_list_printf(argv, "--benchmark_out=%s", run->report_path);
    string_list_add(argv, "--benchmark_out_format=json");
    string_list_add(argv, "--benchmark_repetitions=1");
    if (benchmark->steered) {
        AUTO(script) script = script_of(run);
        string_list_printf(argv, "--benchmark_min_time=%.4f", script.min_time_s);
        string_list_assign(env, CLOCK_BATCHES_VARIABLE, script.batches.data);
    } else if (benchmark->own_count) {
        string_list_printf(argv, "--benchmark_min_time=%g", UNSTEERED_MIN_TIME_S);
    } else {
        string_list_printf(argv, "--benchmark_min_time=%llux",
                           (unsigned long long)inner_run_count(run));
    }
}

static double seconds_of(const json_t *entry, const char *key)
{
    const char *unit = string_or_empty(json_string_value(json_object_get(entry, "time_unit")));
    double scale = *unit == 's' ? 1 : *unit == 'm' ? 1e-3 : *unit == 'u' ? 1e-6 : 1e-9;
    return scale * json_number_value(json_object_get(entry, key));
}

static void add_counters(json_t *entry, struct inner_report *report)
{
    static const char *const others[] = {"family_index", "per_family_instance_index",
                                         "repetitions",  "repetition_index",
                                         "threads",      "iterations",
                                         "real_time",    "cpu_time"};
    const char *key;
    json_t *value;
    json_object_foreach (entry, key, value) {
        bool is_counter = json_is_number(value);
        FOR_EACH (other, others, COUNT_OF(others))
            is_counter &= !string_equal(key, *other);
        if (is_counter)
            inner_report_add(report, key, "", json_number_value(value));
    }
}

static bool read_entry(const struct inner_run *run, json_t *entry,
                       const struct child_outcome *outcome, struct inner_report *report,
                       struct error *err)
{
    if (json_is_true(json_object_get(entry, "error_occurred")))
        return harness_fail(outcome, "the benchmark reported an error", err);
    if (json_is_true(json_object_get(entry, "skipped")))
        return report->skipped = true;
    report->timed = json_number_value(json_object_get(entry, "iterations"));
    /* An aggregate's iterations are its repetitions. */
    if (json_object_get(entry, "aggregate_name") && !run->benchmark->own_count)
        report->timed = (double)inner_run_count(run);
    if (!(report->timed > 0))
        return harness_fail(outcome, "it reported no result", err);
    report->wall_s = seconds_of(entry, "real_time") * report->timed;
    report->cpu_s = seconds_of(entry, "cpu_time") * report->timed;
    report->queue_s = NAN;
    double repetitions = fmax(json_number_value(json_object_get(entry, "repetitions")), 1);
    report->executed = run->benchmark->own_count ? 0 : report->timed * repetitions;
    AUTO(script) script = {0};
    if (run->benchmark->steered) {
        script = script_of(run);
        bool followed = report->timed == script.last && report->cpu_s >= script.added_s;
        report->executed = followed ? script.executed : 0;
        report->cpu_s -= report->cpu_s >= script.added_s ? script.added_s : 0;
    }
    if (script.added_s == 0) /* else those that are rates are wrong */
        add_counters(entry, report);
    return true;
}

static bool read_run(const struct inner_run *run, const struct child_outcome *outcome,
                     struct inner_report *report, struct error *err)
{
    AUTO(text) content = {0};
    if (!file_read(run->report_path, 16 << 20, &content, err) || !content.length) {
        /* What a program prints as it starts is listed with its benchmarks. */
        report->skipped = strstr(text_string(&outcome->err), "Failed to match any benchmarks");
        return report->skipped || harness_fail(outcome, "it reported no result", err);
    }
    /* A counter may be infinite, which it writes as JSON cannot. */
    const char *const words[] = {": -Infinity", ": Infinity", ": -NaN", ": NaN"};
    FOR_EACH (word, words, COUNT_OF(words))
        for (char *at = content.data; (at = strstr(at, *word));) {
            memset(at, ' ', strlen(*word));
            memcpy(at, ":null", strlen(":null")); // NOLINT(bugprone-not-null-terminated-result)
        }
    json_t *document = json_loadb(content.data, content.length, 0, NULL);
    /* Of repetitions the first is taken, or their mean if only aggregates are given. */
    bool ok = read_entry(run, json_array_get(json_object_get(document, "benchmarks"), 0), outcome,
                         report, err);
    json_decref(document);
    return ok;
}

/* A static program loads no clock, and a benchmark may read the same clock as its harness. */
static bool probe(const struct harness_host *host, struct inner_benchmark *benchmark,
                  struct error *err)
{
    if (!benchmark->steered)
        return true;
    AUTO_FREE char *path = path_join(host->folder, "probe.json");
    struct inner_run run = {benchmark, PROBE_COUNT, .report_path = path};
    AUTO(string_list) argv = {0};
    AUTO(string_list) env = {0};
    AUTO(child_outcome) outcome = {0};
    AUTO(inner_report) report = {0};
    inner_run_command(&google_benchmark_driver, &run, &argv, &env);
    if (!tree_remove(path, err) || !host->run(host, &argv, &env, &outcome, err))
        return false;
    struct error ignored; /* the timed runs will say it */
    if (read_run(&run, &outcome, &report, &ignored) && report.executed == 0) {
        benchmark->steered = false;
        benchmark->own_count = true;
    }
    return true;
}

const struct harness_driver google_benchmark_driver = {harness_install_clock, list, probe, command,
                                                       .read = read_run};
