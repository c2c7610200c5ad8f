/* Google Benchmark. It reads the thread's CPU clock by itself, and from version 1.8 takes a number
 * of iterations. Before that it runs ever larger batches, until one takes `min_time`. A batch that
 * took over a tenth of that is followed by one 1.4 * min_time / its time as large. */
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "adapters/harness/clock_preload/protocol.h"
#include "adapters/harness/driver.h"
#include "adapters/os/files.h"

/* A batch also ends the run if it takes five times `min_time` on the wall's clock, which is not
 * scripted. So that must be out of reach. */
static const double STEERED_MIN_TIME_S = 1000;
static const double LEAST_STEERED_MIN_TIME_S = 1;
static const double UNSTEERED_MIN_TIME_S = 0.02;
static const double RATE_RATIO = 100;
enum { DOUBLINGS_A_BATCH = 3, PROBE_COUNT = 4 };

static bool has_option(const char *name, const char *const *options)
{
    for (; *options; options++)
        if (strstr(name, *options))
            return true;
    return false;
}

/* What MinTime() set, which no flag overrides; or 0. */
static double own_min_time_s(const char *name)
{
    const char *option = strstr(name, "/min_time:");
    return option ? strtod(option + strlen("/min_time:"), NULL) : 0;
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
        added->own_count |= !takes_count && strstr(*name, "/min_time:") &&
                            own_min_time_s(*name) < LEAST_STEERED_MIN_TIME_S;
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
    double own_s = own_min_time_s(run->benchmark->id);
    script.min_time_s = own_s > 0 ? own_s : run->probe_s > 0 ? run->probe_s : STEERED_MIN_TIME_S;
    /* The two probes differ in this, so that rates stand out. */
    script.added_s = script.min_time_s * (run->probe_s > 0 && run->count == 1 ? 1e6 : 2);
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

/* `stretch` is how many times too long the run seemed to take. */
static void add_counters(const struct inner_benchmark *benchmark, json_t *entry, double stretch,
                         struct inner_report *report)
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
        double figure = json_number_value(value) *
                        (string_list_contains(&benchmark->rates, key)           ? stretch
                         : string_list_contains(&benchmark->inverse_rates, key) ? 1 / stretch
                                                                                : 1);
        if (is_counter && isfinite(figure))
            inner_report_add(report, key, "", figure);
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
    double seeming_s = report->cpu_s;
    if (run->benchmark->steered) {
        AUTO(script) script = script_of(run);
        if (report->timed != script.last || seeming_s < script.added_s * (1 - 1e-12))
            return error_set(err, "it did not run the number of iterations that it was given");
        report->executed = script.executed;
        report->cpu_s = fmax(seeming_s - script.added_s, 0);
    }
    add_counters(run->benchmark, entry, seeming_s / report->cpu_s, report);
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

/* Leaves the report empty if the run did not follow the script, or failed. */
static bool run_probe(const struct harness_host *host, struct inner_run run,
                      struct inner_report *report, struct error *err)
{
    AUTO_FREE char *path = path_join(host->folder, "probe.json");
    run.report_path = path;
    AUTO(string_list) argv = {0};
    AUTO(string_list) env = {0};
    AUTO(child_outcome) outcome = {0};
    inner_run_command(&google_benchmark_driver, &run, &argv, &env);
    if (!tree_remove(path, err) || !host->run(host, &argv, &env, &outcome, err))
        return false;
    struct error ignored; /* the timed runs will say it */
    if (!read_run(&run, &outcome, report, &ignored))
        inner_report_release(report);
    return true;
}

/* A static program loads no clock, and a benchmark may read the same clock as its harness. */
static bool probe(const struct harness_host *host, struct inner_benchmark *benchmark,
                  struct error *err)
{
    if (!benchmark->steered)
        return true;
    AUTO(inner_report) stretched = {0};
    AUTO(inner_report) plain = {0};
    if (!run_probe(host, (struct inner_run){benchmark, 1, .probe_s = UNSTEERED_MIN_TIME_S},
                   &stretched, err) ||
        (stretched.executed > 0 &&
         !run_probe(
             host,
             (struct inner_run){benchmark, PROBE_COUNT, .probe_s = ceil(stretched.wall_s + 1e-9)},
             &plain, err)))
        return false;
    benchmark->steered = plain.executed > 0;
    benchmark->own_count = !benchmark->steered;
    FOR_EACH (figure, plain.figures.items, plain.figures.count) {
        FOR_EACH (other, stretched.figures.items, stretched.figures.count) {
            double ratio =
                string_equal(figure->name, other->name) ? figure->value / other->value : 1;
            if (isnormal(ratio) && (ratio > RATE_RATIO || ratio < 1 / RATE_RATIO))
                string_list_add(ratio > 1 ? &benchmark->rates : &benchmark->inverse_rates,
                                figure->name);
        }
    }
    return true;
}

const struct harness_driver google_benchmark_driver = {harness_install_clock, list, probe, command,
                                                       .read = read_run};
