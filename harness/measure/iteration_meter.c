#include "harness/measure/iteration_meter.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "core/profile/profile_rewrite.h"
#include "core/profile/profile_sum.h"
#include "harness/measure/harness_suite.h"

/* In a sampled profile, start-up and set-up cannot be taken off, only outweighed. */
enum { PROFILED_FACTOR = 4 };
/* CPU time beyond this many times the wall's is that of several threads. */
static const double SERIAL_SLACK = 1.05;

struct iteration_meter {
    struct meter meter;
    struct runner *runner;
    const struct inner_plan *plan;
    struct inner_run run;
    char *report_path;
    char *program;              /* a link to the one that the driver copied, or NULL */
    struct string_list request; /* the argv that asks a server for the run */
    double start_s;
    struct inner_report report;
    char *fault;
    /* Of the latest baseline: */
    struct string_list names;
    double *values;
    double executed;
    struct profile profile;
};

static void set_command(struct iteration_meter *meter)
{
    struct runner *runner = meter->runner;
    const struct harness_suite *suite = meter->plan->suite;
    AUTO(string_list) argv = {0};
    AUTO(string_list) env = {0};
    inner_run_command(suite->driver, &meter->run, &argv, &env);
    string_list_assign_all(&runner->env, &env);
    string_list_release(&runner->argv);
    FOR_EACH (word, argv.items, argv.count) {
        const char *at = suite->tmpdir ? strstr(*word, suite->tmpdir) : NULL;
        if (meter->program && string_equal(*word, meter->plan->benchmark->argv.items[0]))
            string_list_add(&runner->argv, meter->program);
        else if (at)
            string_list_printf(&runner->argv, "%.*s%s%s", (int)(at - *word), *word,
                               string_list_value(&runner->env, "TMPDIR"),
                               at + strlen(suite->tmpdir));
        else
            string_list_add(&runner->argv, *word);
    }
}

static void adjust(struct meter *base, struct child_spec *spec)
{
    struct iteration_meter *meter = (struct iteration_meter *)base;
    const struct runner *runner = meter->runner;
    struct harness_suite *suite = meter->plan->suite;
    remove(meter->report_path);
    spec->stdout_path = NULL;
    enum round_mode mode = runner->setting.mode;
    /* A fork is no child of the command's, so only its own figures tell of it. */
    if (meter->run.counted || runner->options.sampling || runner->config->metric_count ||
        runner->setting.sliced)
        return;
    const struct metric *so_far = benchmark_metric(runner->record, METRIC_CPU_TIME, mode);
    double began_s = clock_now_s();
    AUTO_FREE char *server =
        fork_servers_get(&suite->servers, so_far ? so_far->sample_count : 0, spec);
    meter->start_s += clock_now_s() - began_s;
    if (!server)
        return;
    string_list_release(&meter->request);
    suite->driver->request(&meter->run, server, &meter->request);
    spec->argv = &meter->request;
}

static bool is_custom(const struct reading *reading)
{
    return string_equal(reading->meter, METER_FILE_SIZE) ||
           string_equal(reading->meter, METER_REGEX);
}

static void keep_baseline(struct iteration_meter *meter, const struct readings *readings)
{
    string_list_release(&meter->names);
    meter->values = alloc_resize(meter->values, readings->count + 1, sizeof *meter->values);
    FOR_EACH (reading, readings->items, readings->count) {
        meter->values[meter->names.count] = reading->status == METRIC_OK ? reading->value : NAN;
        string_list_add(&meter->names, reading->name);
    }
    meter->executed = meter->report.executed;
    struct sampler *sampler = meter->runner->options.sampling ? meter->runner->sampler : NULL;
    struct error err;
    profile_release(&meter->profile);
    if (sampler && !sampler->take_profile(sampler, &meter->profile, &err))
        meter->fault = alloc_string(err.message);
}

/* What each iteration beyond the baseline's added, or NaN. */
static double per_iteration(const struct iteration_meter *meter, const struct reading *reading)
{
    int position =
        name_index((const char *const *)meter->names.items, meter->names.count, reading->name);
    double more = meter->report.executed - meter->executed;
    return position >= 0 && meter->executed > 0 && more > 0
               ? (reading->value - meter->values[position]) / more
               : NAN;
}

static void add_count(const struct iteration_meter *meter, struct reading count,
                      struct readings *kept)
{
    count.value = per_iteration(meter, &count);
    count.scope = SCOPE_ITERATION;
    count.exact &= !meter->plan->suite->driver->counts_vary;
    if (count.status == METRIC_OK && isnan(count.value)) {
        count.status = METRIC_MISSING;
        count.reason = "it picks its own number of iterations, so they cannot be counted";
    }
    count.value = fmax(count.value, 0);
    readings_add(kept, count);
}

static struct reading seconds_of(const char *name, const char *source, double value)
{
    return (struct reading){name,
                            UNIT_SECONDS,
                            source,
                            SCOPE_ITERATION,
                            .tandem_safe = string_equal(name, METRIC_CPU_TIME),
                            .value = fmax(value, 0)};
}

/* `process` is the whole process's CPU time. */
static void add_times(const struct iteration_meter *meter, const struct reading *process,
                      const struct child_usage *usage, struct readings *kept)
{
    const struct inner_report *report = &meter->report;
    double all_queue_s = fmax((double)usage->queue_ns / 1e9, 0);
    if (isnan(report->cpu_s) && !meter->plan->parallel) /* the runtime's idle threads wait too */
        all_queue_s = fmin(all_queue_s, fmax((double)usage->wall_ns / 1e9 - process->value, 0));
    double queue_s = all_queue_s * fmin(report->wall_s * 1e9 / (double)usage->wall_ns, 1);
    if (meter->plan->own_clock) {
        double threads = fmax((process->value + all_queue_s) * 1e9 / (double)usage->wall_ns, 1);
        readings_add(kept, seconds_of(METRIC_CPU_TIME, METER_HARNESS_CLOCK,
                                      (report->wall_s - queue_s / threads) / report->timed));
        return;
    }
    double cpu_s =
        isnan(report->cpu_s) ? per_iteration(meter, process) * report->timed : report->cpu_s;
    /* One thread's time is no more than the wall's, whatever the baseline's noise. */
    if (isnan(report->cpu_s) && !meter->plan->parallel && report->wall_s > 0)
        cpu_s = fmin(cpu_s, meter->runner->setting.mode == ROUND_SOLO ? report->wall_s : INFINITY);
    if (isfinite(report->queue_s))
        queue_s = report->queue_s;
    else if (cpu_s < SERIAL_SLACK * report->wall_s) /* it may all have fallen within the timer */
        queue_s = fmin(all_queue_s, report->wall_s - cpu_s);
    readings_add(kept, seconds_of(METRIC_WALL_TIME, METER_HARNESS, report->wall_s / report->timed));
    readings_add(kept, seconds_of(METRIC_CPU_TIME, METER_HARNESS, cpu_s / report->timed));
    if (meter->runner->options.compared)
        readings_add(kept, seconds_of(METRIC_QUEUE_TIME, METER_HARNESS, queue_s / report->timed));
}

static bool has_reading(const struct readings *readings, const char *name)
{
    FOR_EACH (reading, readings->items, readings->count)
        if (string_equal(reading->name, name))
            return true;
    return false;
}

static void convert(const struct iteration_meter *meter, const struct child_outcome *outcome,
                    const struct readings *readings, struct readings *kept)
{
    FOR_EACH (reading, readings->items, readings->count) {
        if (is_custom(reading))
            readings_add(kept, *reading);
        else if (meter->run.counted && !string_equal(reading->name, METRIC_UNREACHED) &&
                 !string_starts_with(reading->name, "peak_"))
            add_count(meter, *reading, kept);
        else if (string_equal(reading->name, METRIC_CPU_TIME))
            add_times(meter, reading, &outcome->report.usage, kept);
    }
    FOR_EACH (figure, meter->report.figures.items, meter->report.figures.count)
        if ((figure->tandem_safe || !meter->run.counted) && !metric_is_builtin(figure->name) &&
            !has_reading(kept, figure->name))
            readings_add(kept, *figure);
}

static void collect(struct meter *base, size_t pass, const struct child_outcome *outcome,
                    struct readings *readings)
{
    (void)pass;
    struct iteration_meter *meter = (struct iteration_meter *)base;
    if (outcome->report.timed_out)
        fork_servers_stop(&meter->plan->suite->servers);
    if (meter->runner->options.sampling && !iteration_meter_converts_profiles(meter->runner))
        return;
    inner_report_release(&meter->report);
    alloc_replace(&meter->fault, NULL);
    struct readings kept = {0};
    struct error err;
    if (!meter->plan->suite->driver->read(&meter->run, outcome, &meter->report, &err))
        meter->fault = alloc_string(err.message);
    else if (meter->report.skipped)
        meter->fault = alloc_string("it is skipped in some runs only");
    else if (meter->run.baseline)
        keep_baseline(meter, readings);
    else
        convert(meter, outcome, readings, &kept);
    readings_release(readings);
    *readings = kept;
}

static const char *fault(const struct meter *base)
{
    return ((const struct iteration_meter *)base)->fault;
}

static void close_meter(struct meter *base)
{
    struct iteration_meter *meter = (struct iteration_meter *)base;
    inner_report_release(&meter->report);
    string_list_release(&meter->request);
    string_list_release(&meter->names);
    profile_release(&meter->profile);
    FREE_EACH(meter->program, meter->report_path, meter->fault, meter->values, meter);
}

static const struct meter_ops ops = {
    .adjust = adjust, .collect = collect, .fault = fault, .close = close_meter};

static void note_caveats(const struct runner *runner)
{
    const struct benchmark_config *config = runner->config;
    const struct inner_benchmark *benchmark = config->plan->benchmark;
    struct caveats *caveats = &runner->record->caveats;
    if (benchmark->caveat)
        caveats_add(caveats, CAVEAT_HARNESS, "%s", benchmark->caveat);
    if (benchmark->own_count)
        caveats_add(caveats, CAVEAT_HARNESS,
                    "it picks its own number of iterations, which may differ between sides");
    if (config->events.count || config->topdown)
        caveats_add(caveats, CAVEAT_NOT_MEASURED,
                    "counters are not read under `harness`, since they would count its start-up");
}

/* In the runner's own folder, the sides' programs are known for counterparts. */
static char *link_program(const struct runner *runner)
{
    const struct inner_benchmark *benchmark = runner->config->plan->benchmark;
    AUTO_FREE char *path = path_join(runner->scratch.path, basename(benchmark->argv.items[0]));
    return benchmark->is_copy && link(benchmark->argv.items[0], path) == 0 ? alloc_string(path)
                                                                           : NULL;
}

struct meter *iteration_meter_open(struct runner *runner, struct error *err)
{
    const struct inner_plan *plan = runner->config->plan;
    const struct harness_suite *suite = plan->suite;
    if (suite->driver->install && !suite->driver->install(suite->host.payloads, &runner->env, err))
        return NULL;
    const struct sampling *sampling = runner->options.sampling;
    bool counted = sampling ? sampling->kind->exact != NULL : benchmark_only_counts(runner->config);
    struct iteration_meter *meter = alloc_zeroed(1, sizeof *meter);
    *meter = (struct iteration_meter){
        {&ops, 1}, runner, plan, .report_path = path_join(runner->scratch.path, "report")};
    meter->run = (struct inner_run){plan->benchmark,
                                    plan->count * (sampling && !counted ? PROFILED_FACTOR : 1),
                                    .counted = counted,
                                    .serial = !plan->parallel,
                                    .folder = runner->scratch.path,
                                    .report_path = "/dev/null"};
    meter->program = link_program(runner);
    set_command(meter);
    note_caveats(runner);
    return &meter->meter;
}

static struct iteration_meter *meter_of(const struct runner *runner)
{
    struct meter *last = runner->meter_count ? runner->meters[runner->meter_count - 1] : NULL;
    return last && last->ops == &ops ? (struct iteration_meter *)last : NULL;
}

bool iteration_meter_set_baseline(struct runner *runner, bool baseline)
{
    struct iteration_meter *meter = meter_of(runner);
    if (!meter || (runner->options.sampling && !iteration_meter_converts_profiles(runner)))
        return false;
    const struct inner_plan *plan = meter->plan;
    bool needed =
        runner->options.sampling
            ? runner->options.sampling->kind == &cachegrind_sampler
            : meter->run.counted || (plan->suite->driver->reads_no_cpu_clock && !plan->own_clock);
    meter->run.baseline = baseline && needed;
    /* A report of the warm-up would pass for a file that differs between the sides. */
    meter->run.report_path = meter->report_path;
    set_command(meter);
    return needed;
}

void iteration_meter_set_count(struct runner *runner, uint64_t count)
{
    struct iteration_meter *meter = meter_of(runner);
    if (!meter)
        return;
    meter->run.count = count;
    set_command(meter);
}

bool iteration_meter_converts_profiles(const struct runner *runner)
{
    const struct sampling *sampling = runner->options.sampling;
    return meter_of(runner) && sampling &&
           (sampling->kind == &cachegrind_sampler ||
            (runner->options.compared && !sampling_is_of_memory(sampling)));
}

void iteration_meter_convert_profile(struct runner *runner, struct profile *run)
{
    struct iteration_meter *meter = meter_of(runner);
    if (!iteration_meter_converts_profiles(runner) || !(meter->report.executed > meter->executed))
        return;
    profile_scale(&meter->profile, -1);
    profile_add(run, &meter->profile);
    profile_release(&meter->profile);
    /* A runtime's own work varies a little from one process to the next. */
    FOR_EACH (node, run->nodes, run->node_count)
        node->self = fmax(node->self, 0);
    FOR_EACH (entry, run->address_costs, run->address_cost_count)
        entry->self = fmax(entry->self, 0);
    profile_scale(run, 1 / (meter->report.executed - meter->executed));
}

double iteration_meter_take_start_s(struct runner *runner)
{
    struct iteration_meter *meter = meter_of(runner);
    double start_s = meter ? meter->start_s : 0;
    if (meter)
        meter->start_s = 0;
    return start_s;
}

const char *iteration_meter_needs_turns(const struct benchmark_config *benchmark)
{
    return benchmark->plan && benchmark->plan->own_clock
               ? "it stops its timer between iterations, so only Go's own clock leaves that work "
                 "out"
               : NULL;
}
