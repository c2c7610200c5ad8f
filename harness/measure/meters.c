#include "harness/measure/meters.h"

#include <stdlib.h>

#include "adapters/meter/custom.h"
#include "adapters/os/files.h"
#include "adapters/sampler/choice.h"
#include "adapters/sampler/exact.h"
#include "harness/measure/iteration_meter.h"
#include "harness/measure/results_meter.h"
#include "harness/measure/service_load.h"

#define DECLARATION(name, primary, self_counted, kind) extern const struct meter_kind kind;
METER_TABLE(DECLARATION)
#define ADDRESS(name, primary, self_counted, kind) &(kind),
static const struct meter_kind *const meter_kinds[] = {METER_TABLE(ADDRESS)};

/* The sampler of the same name does the work. */
const struct meter_kind sampler_meter = {0};

const struct meter_kind *meter_kind_of(const struct benchmark_config *benchmark)
{
    return meter_kinds[benchmark->meter];
}

static const struct sampler_kind *counting_sampler(const struct benchmark_config *benchmark)
{
    return meter_kind_of(benchmark) == &sampler_meter ? sampler_find(meter_names[benchmark->meter])
                                                      : NULL;
}

bool meters_check(const struct benchmark_config *benchmark, struct error *err)
{
    /* What it got done in the time that it gave itself would be counted, and that is noise. */
    if (benchmark->results.declared && benchmark_only_counts(benchmark))
        return error_set(err,
                         "the %s meter cannot count %s, which has `results` and so picks its own "
                         "numbers of iterations; use `meter: auto`, or fix those numbers (as Go's "
                         "-test.benchtime 100x does) and set `results: off`",
                         meter_names[benchmark->meter], benchmark->name);
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        const struct threshold *gate = thresholds_find(&benchmark->thresholds, metric->name);
        if (metric->source == CUSTOM_CALLS && gate && !gate->off && !counting_sampler(benchmark))
            return error_set(err,
                             "there is a threshold for '%s', but nothing measures it; to count "
                             "calls, give %s the meter calls, llvm or ghc",
                             metric->name, benchmark->name);
    }
    return !meter_kind_of(benchmark)->check || meter_kind_of(benchmark)->check(err);
}

bool meters_list_metrics(const struct benchmark_config *benchmark, struct string_list *names,
                         struct error *err)
{
    const struct sampler_kind *sampler = counting_sampler(benchmark);
    const struct meter_metric *own = sampler ? sampler->metrics : meter_kind_of(benchmark)->metrics;
    for (; own && own->name; own++) {
        string_list_add(names, own->name);
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
            if (string_equal(metric->name, own->name))
                return error_set(err, "the %s meter has a metric '%s'; give yours another name",
                                 meter_names[benchmark->meter], own->name);
    }
    return service_list_metrics(benchmark, names, err);
}

static struct meter *add_meter(struct runner *runner, struct meter *meter)
{
    if (meter->pass_count > runner->pass_count)
        runner->pass_count = meter->pass_count;
    return *ARRAY_PUSH(runner->meters, runner->meter_count) = meter;
}

/* The metric that the event names, or with none, the first that is a file's size. */
static const struct custom_metric *sized_file(const struct benchmark_config *config,
                                              const char *event, struct error *err)
{
    FOR_EACH (metric, config->metrics, config->metric_count)
        if (metric->source == CUSTOM_FILE_SIZE && (!event || string_equal(metric->name, event)))
            return metric;
    error_set(err, "%s has no `file_size` metric%s%s, and is not a file under `sizes`",
              config->name, event ? " named " : "", string_or_empty(event));
    return NULL;
}

static bool open_sampler(struct runner *runner, struct sampling sampling, struct error *err)
{
    AUTO_FREE char *file = NULL;
    if (sampling.kind == &size_sampler) {
        if (!(sampling.request.metrics = sized_file(runner->config, sampling.request.event, err)))
            return false;
        sampling.request.file = file =
            runner_resolve_path(runner, sampling.request.metrics->pattern);
    } else if (runner->config->is_size) {
        return error_set(err, "%s is a file under `sizes`, which runs nothing; leave out --sampler",
                         runner->config->name);
    }
    if (runner->service && sampling.kind->exact && !file &&
        !sampling.kind->exact->reads_while_running)
        return error_set(err,
                         "the %s sampler counts a program from its start to its end, and so cannot "
                         "profile a service; use --sampler perf, timer or heap",
                         sampling.kind->name);
    sampling.request.window = runner->service ? &runner->service->window : NULL;
    sampling.request.folder = runner->meter_folder;
    if (!(runner->sampler = sampling.kind->open(sampling.kind, &sampling.request, err)))
        return false;
    add_meter(runner, &runner->sampler->meter);
    const char *variable = sampling.kind->output_variable;
    if (variable && !string_list_value(&runner->env, variable))
        string_list_assign(&runner->env, variable, "/dev/null");
    return true;
}

static void open_custom_meters(struct runner *runner)
{
    const struct benchmark_config *config = runner->config;
    FOR_EACH (metric, config->metrics, config->metric_count) {
        AUTO_FREE char *path = runner_resolve_path(runner, metric->pattern);
        if (benchmark_only_counts(config) && metric->source == CUSTOM_REGEX)
            caveats_add(&runner->record->caveats, CAVEAT_NOT_MEASURED,
                        "%s is not read under %s, where clocks mean nothing", metric->name,
                        meter_names[config->meter]);
        else if (metric->source == CUSTOM_CALLS && !runner->sampler)
            caveats_add(&runner->record->caveats, CAVEAT_NOT_MEASURED,
                        "%s counts calls, which needs the meter calls, llvm or ghc", metric->name);
        else if (metric->source != CUSTOM_CALLS)
            add_meter(runner, custom_meter_open(metric, path));
    }
}

static bool open_process_meters(struct runner *runner, struct error *err)
{
    const struct benchmark_config *config = runner->config;
    runner->meter_folder = path_join(runner->scratch.path, "meter");
    if (!folder_make(runner->meter_folder, err))
        return false;
    if (runner->options.sampling)
        return open_sampler(runner, *runner->options.sampling, err);
    struct sampling counting = {counting_sampler(config),
                                {.metrics = config->metrics,
                                 .metric_count = config->metric_count,
                                 .meter_caveats = &runner->record->caveats}};
    if (counting.kind) {
        if (!open_sampler(runner, counting, err))
            return false;
    } else if (config->results.declared) {
        const char *file = config->results.file;
        AUTO_FREE char *path = file ? runner_resolve_path(runner, file) : NULL;
        add_meter(runner, results_meter_open(&config->results, path, runner->record));
    } else {
        struct meter_request request = {runner->meter_folder, runner->options.compared};
        add_meter(runner, meter_kind_of(config)->open(&request));
    }
    const struct counter_plan *counters =
        counter_plans_find(runner->options.context->plans, config);
    if (counters && !config->harness)
        runner->counter_meter =
            add_meter(runner, counter_meter_open(counters, runner->meter_folder));
    open_custom_meters(runner);
    return true;
}

bool meters_open(struct runner *runner, struct error *err)
{
    if (!open_process_meters(runner, err))
        return false;
    struct meter *iterations = runner->config->plan ? iteration_meter_open(runner, err) : NULL;
    return !runner->config->plan || (iterations && add_meter(runner, iterations));
}

void meters_close(struct runner *runner)
{
    FOR_EACH (meter, runner->meters, runner->meter_count)
        (*meter)->ops->close(*meter);
    free(runner->meters);
    free(runner->meter_folder);
}
