#include "harness/measure/service_load.h"

#include <math.h>

#include "adapters/meter/custom.h"
#include "core/run/service_metrics.h"

/* Of a load that ends by the clock, this part is enough to warm a fresh server. */
static const double WARM_UP_SHARE = 0.25;
/* A throttled server runs for one tick in so many. Under a load that ends by the clock, it then
 * does less than this part of its usual work. */
enum { THROTTLE_TICKS = 5, TICKS_IN_A_RUN = 50 };
static const double THROTTLED_SHARE = 0.6;
static const double SHORTEST_TICK_S = 0.001;

static const char *const latency_names[LATENCY_COUNT] = {METRIC_LATENCY_MEAN, METRIC_LATENCY_P50,
                                                         METRIC_LATENCY_P90, METRIC_LATENCY_P99};

static const struct custom_metric *custom_named(const struct benchmark_config *config,
                                                const char *name)
{
    FOR_EACH (metric, config->metrics, config->metric_count)
        if (string_equal(metric->name, name))
            return metric;
    return NULL;
}

struct throttle {
    struct runner *runner;
    size_t ticks;
};

static void advance_throttle(void *context)
{
    struct throttle *throttle = context;
    size_t phase = throttle->ticks++ % THROTTLE_TICKS;
    if (phase == 0)
        service_stall(throttle->runner);
    else if (phase == THROTTLE_TICKS - 1)
        service_resume(throttle->runner);
}

static bool run_unmetered(struct runner *runner, double cut_after_s, struct error *err)
{
    return runner_run(runner, &(struct run_setting){.cut_after_s = cut_after_s}, NULL, err);
}

/* Throttles the server for a whole run, since a generator may start its clock at any point. Fixed
 * work waits, and is done in full. */
static bool find_kind_of_load(struct runner *runner, struct error *err)
{
    struct service *service = runner->service;
    enum load_kind *kind = &runner->options.services->load;
    double usual_cpu_s = service->cpu_s;
    double tick_s = fmax(service->wall_s / TICKS_IN_A_RUN, SHORTEST_TICK_S);
    if (!runner_prepare(runner, &(struct run_setting){0}, err))
        return false;
    if (runner->failure.message)
        return true;
    struct progress_timer timer = {tick_s, advance_throttle, &(struct throttle){runner, 0}};
    if (!runners_run(&runner, 1, &timer, err))
        return false;
    /* Then nothing shows that the work is fixed. A server's own fault will show again. */
    bool gave_up = runner->failure.message;
    *kind = gave_up ? LOAD_FIXED_DURATION : LOAD_FIXED_WORK;
    alloc_replace(&runner->failure.message, NULL);
    double throttled_cpu_s = service->cpu_s;
    if (gave_up || throttled_cpu_s > THROTTLED_SHARE * usual_cpu_s)
        return true;
    /* The first run may have filled a cache. */
    if (!run_unmetered(runner, 0, err))
        return false;
    if (throttled_cpu_s < THROTTLED_SHARE * service->cpu_s)
        *kind = LOAD_FIXED_DURATION;
    return true;
}

static bool is_unknown(const struct runner *runner)
{
    return runner->options.services->load == LOAD_UNKNOWN && !runner->options.sampling;
}

/* 0 if a warm-up run is a whole one. */
static double warm_up_s(const struct runner *runner)
{
    return runner->config->warmup == 1 ? WARM_UP_SHARE * runner->options.services->duration_s : 0;
}

static bool warm_up(struct runner *runner, const struct run_setting *setting, struct error *err)
{
    const struct service *service = runner->service;
    if (is_unknown(runner) && !service->runs && !run_unmetered(runner, 0, err))
        return false;
    if (is_unknown(runner) && !runner->failure.message && !find_kind_of_load(runner, err))
        return false;
    if (!runner->failure.message && !service->launcher && !service_start(runner, setting, err))
        return false;
    while (!runner->failure.message && service->runs < runner->config->warmup)
        if (!run_unmetered(runner, warm_up_s(runner), err))
            return false;
    return true;
}

bool service_prepare(struct runner *runner, const struct run_setting *setting, struct error *err)
{
    struct service *service = runner->service;
    if (!service)
        return true;
    free(runner->failure.message);
    runner->failure = service->pending;
    service->pending = (struct run_failure){0};
    if (!runner->failure.message && !service_start(runner, setting, err))
        return false;
    return runner->failure.message || !setting->metered || warm_up(runner, setting, err);
}

static void defer_failure(struct runner *runner)
{
    if (!runner->failure.message)
        return;
    free(runner->service->pending.message);
    runner->service->pending = runner->failure;
    runner->failure = (struct run_failure){0};
}

/* A load that ends by the clock takes no longer for several sides than for one. */
static bool warm_up_at_once(const struct services *services, struct error *err)
{
    struct runner *cold[MOST_SIDES];
    size_t count = 0;
    FOR_EACH (runner, services->runners, services->count) {
        if (!runner->service || runner->record->failure || runner->service->launcher ||
            !(warm_up_s(runner) > 0))
            continue;
        if (!runner_prepare(runner, &(struct run_setting){.cut_after_s = warm_up_s(runner)}, err))
            return false;
        if (!runner->failure.message)
            cold[count++] = runner;
        defer_failure(runner);
    }
    if (count && !runners_run(cold, count, NULL, err))
        return false;
    FOR_EACH (runner, cold, count)
        defer_failure(*runner);
    return true;
}

bool services_renew(const struct services *services, struct error *err)
{
    FOR_EACH (runner, services->runners, services->count)
        if (runner->service &&
            (runner->service->was_measured[services->mode] || runner->record->failure))
            service_stop(runner);
    if (!services->together)
        return true;
    if (services->mode == ROUND_TANDEM && !warm_up_at_once(services, err))
        return false;
    FOR_EACH (runner, services->runners, services->count) {
        if (!runner->service || runner->record->failure)
            continue;
        if (!service_prepare(runner, &(struct run_setting){.metered = true}, err))
            return false;
        defer_failure(runner);
    }
    return true;
}

/* NaN if neither the config nor a known generator counts them. */
static double count_requests(const struct runner *runner)
{
    const struct custom_metric *custom = custom_named(runner->config, METRIC_REQUESTS);
    if (!custom || custom->source != CUSTOM_REGEX)
        return runner->service->report.generator ? runner->service->report.requests : NAN;
    /* The runner's own meters sit out warm-ups and profiled runs. */
    struct meter *meter = custom_meter_open(custom, NULL);
    AUTO(readings) readings = {0};
    meter->ops->collect(meter, 0, &runner->outcome, &readings);
    meter->ops->close(meter);
    return readings.items->status == METRIC_OK ? readings.items->value : NAN;
}

static bool is_named(const struct benchmark_config *config, const char *metric, bool off)
{
    const struct threshold *threshold = thresholds_find(&config->thresholds, metric);
    return threshold && threshold->off == off;
}

/* A figure that it does not give is missed only if there is a threshold for it, or it once did. */
static void add_load_reading(const struct runner *runner, const char *name, const char *unit,
                             double value, struct readings *readings)
{
    if (custom_named(runner->config, name) ||
        (isnan(value) && !is_named(runner->config, name, false) &&
         !benchmark_metric(runner->record, name, ROUND_SOLO)))
        return;
    readings_add(readings,
                 (struct reading){name, unit, METER_LOAD, runner->service->report.generator,
                                  .higher_is_better = string_equal(name, METRIC_THROUGHPUT),
                                  .status = isnan(value) ? METRIC_MISSING : METRIC_OK,
                                  .reason = "the command's output has no such figure from wrk "
                                            "(which needs --latency), ab or hey",
                                  .value = value});
}

static void add_load_readings(const struct runner *runner, double requests,
                              struct readings *readings)
{
    const struct load_report *report = &runner->service->report;
    double seconds = report->generator ? report->seconds : runner->service->wall_s;
    add_load_reading(runner, METRIC_THROUGHPUT, "requests/s",
                     seconds > 0 ? requests / seconds : NAN, readings);
    for (size_t i = 0; i < LATENCY_COUNT; i++)
        add_load_reading(runner, latency_names[i], UNIT_SECONDS, report->latency_s[i], readings);
    double failed = (report->rejected + report->broken) / (requests + report->broken);
    add_load_reading(runner, METRIC_FAILED_REQUESTS, UNIT_FRACTION,
                     report->generator ? failed : NAN, readings);
}

static bool reports_its_own_rate(const struct benchmark_config *config)
{
    FOR_EACH (metric, config->metrics, config->metric_count)
        if (metric->source == CUSTOM_REGEX && metric->higher_is_better)
            return true;
    return config->results.declared;
}

static struct reading cpu_time_of(const struct runner *runner, double requests)
{
    struct reading reading = {METRIC_SERVICE_CPU_TIME, UNIT_SECONDS, METER_SERVICE,
                              .tandem_safe = true, .value = runner->service->cpu_s};
    enum load_kind load = runner->options.services->load;
    if (load == LOAD_COUNTED) {
        reading.scope = SCOPE_PER_REQUEST;
        reading.value /= requests;
        reading.status = isnan(requests) ? METRIC_MISSING : METRIC_OK;
        reading.reason = "a run did not report how many requests it made";
    } else if (load == LOAD_FIXED_DURATION) {
        reading.scope = SCOPE_FIXED_DURATION;
        reading.status = reports_its_own_rate(runner->config) ? METRIC_OK : METRIC_MISSING;
        reading.reason = "the command runs for a fixed time or gives up on a slow server, and does "
                         "not say how much it got "
                         "done; give it fixed work, leave the report of wrk, ab or hey in its "
                         "output, or add `metrics: {requests: {regex: PATTERN}}`";
    }
    return reading;
}

/* How long the command takes tells of the server too, unless throughput stands for that. */
static void mark_generator(enum load_kind load, struct readings *readings)
{
    FOR_EACH (reading, readings->items, readings->count) {
        if (string_equal(reading->name, METRIC_WALL_TIME) && load == LOAD_FIXED_WORK)
            continue;
        if (string_equal(reading->meter, METER_RUSAGE) ||
            string_equal(reading->name, METRIC_REQUESTS))
            reading->scope = SCOPE_GENERATOR;
        else if (string_equal(reading->meter, METER_PERF))
            reading->scope =
                *string_or_empty(reading->scope) ? SCOPE_GENERATOR ", in part" : SCOPE_GENERATOR;
    }
}

/* A generator exits with 0 whatever the answers were, and a page of errors is quickly served. */
static void check_answers(struct runner *runner, double requests)
{
    bool all_rejected = runner->service->report.rejected >= requests &&
                        !is_named(runner->config, METRIC_FAILED_REQUESTS, true);
    if (requests != 0 && !all_rejected)
        return;
    AUTO_FREE char *summary = command_summary(&runner->config->command);
    runner->failure = (struct run_failure){
        BENCHMARK_FAILED,
        alloc_format("`%s` %s", summary,
                     requests == 0 ? "got no answer from the service"
                                   : "got only errors from the service; if that is meant, set the "
                                     "threshold of " METRIC_FAILED_REQUESTS " to `off`")};
}

void service_add_readings(struct runner *runner, struct readings *readings)
{
    struct service *service = runner->service;
    if (!service || runner->failure.message || runner->setting.cut_after_s > 0)
        return;
    struct services *all = runner->options.services;
    if (all->load == LOAD_UNKNOWN &&
        (service->report.generator || custom_named(runner->config, METRIC_REQUESTS)))
        all->load = LOAD_COUNTED;
    if (service->report.fixed_duration)
        all->duration_s = service->report.seconds;
    double requests = service->requests = count_requests(runner);
    check_answers(runner, requests);
    mark_generator(all->load, readings);
    if (!runner->setting.metered || runner->setting.pass || runner->options.sampling)
        return;
    readings_add(readings, cpu_time_of(runner, requests));
    readings_add(readings,
                 (struct reading){METRIC_SERVICE_MAX_RSS, UNIT_BYTES, METER_SERVICE,
                                  .tandem_safe = true, .value = (double)service->usage.peak_bytes});
    add_load_readings(runner, requests, readings);
    if (service->usage.doubt)
        caveats_add(&runner->record->caveats, CAVEAT_NOT_MEASURED, "%s is not exact: %s",
                    METRIC_SERVICE_CPU_TIME, service->usage.doubt);
}

double service_profile_scale(const struct runner *runner)
{
    const struct service *service = runner->service;
    bool is_per_request = service && service->requests > 0 && runner->options.compared &&
                          !sampling_is_of_memory(runner->options.sampling);
    return is_per_request ? 1 / service->requests : 1;
}

bool service_list_metrics(const struct benchmark_config *config, struct string_list *names,
                          struct error *err)
{
    static const char *const own[] = {METRIC_SERVICE_CPU_TIME, METRIC_SERVICE_MAX_RSS};
    if (!config->service.command.text)
        return true;
    if (config->harness)
        return error_set(err,
                         "%s has both `service` and `harness`, which times its own code; keep one, "
                         "or start the server in `setup`",
                         config->name);
    if (benchmark_only_counts(config))
        return error_set(err,
                         "the %s meter counts a program from its start to its end, and so cannot "
                         "measure the service of %s; give that benchmark `meter: auto`",
                         meter_names[config->meter], config->name);
    FOR_EACH (name, own, COUNT_OF(own)) {
        if (custom_named(config, *name))
            return error_set(err, "a service has a metric '%s'; give yours another name", *name);
        string_list_add(names, *name);
    }
    string_list_add(names, METRIC_THROUGHPUT);
    string_list_add(names, METRIC_FAILED_REQUESTS);
    FOR_EACH (name, latency_names, LATENCY_COUNT)
        string_list_add(names, *name);
    return true;
}
