/* Carries out a plan. This runs around every measured child, so it only opens, reads and closes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/os/files.h"
#include "adapters/perf/counter_plan.h"
#include "adapters/perf/counter_set.h"

/* The times of several core types' counters are read one after another, and add up only nearly. */
static const double hybrid_time_slack = 0.001;

struct counter_meter {
    struct meter meter;
    const struct counter_plan *plan;
    struct counter_set set;
    struct perf_count *counts; /* for each event, of its latest run or interval */
    struct perf_count *totals; /* as last read from the present child */
    char *perf_output;         /* the file that `perf stat` writes */
    struct string_list perf_argv;
};

static const char *scope_of(const struct event *event)
{
    if (event->generic.traits & TRAIT_CLOCK || event->privilege == PRIVILEGE_ALL)
        return NULL;
    return event->privilege == PRIVILEGE_USER ? SCOPE_USER : SCOPE_KERNEL;
}

static const char *unit_of(const struct event *event)
{
    if (event->generic.twin == TWIN_WALL_TIME)
        return UNIT_NANOSECONDS;
    return event->generic.traits & TRAIT_CLOCK ? UNIT_SECONDS : UNIT_COUNT;
}

static double from_rusage(enum rusage_twin twin, const struct child_usage *usage)
{
    if (twin == TWIN_WALL_TIME)
        return (double)usage->wall_ns;
    if (twin == TWIN_CPU_TIME)
        return (double)(usage->user_ns + usage->sys_ns) / 1e9;
    return (double)(twin == TWIN_PAGE_FAULTS ? usage->page_faults : usage->context_switches);
}

static void mark_not_counted(struct reading *reading, const char *reason)
{
    reading->status = METRIC_NOT_COUNTED;
    reading->reason = reason;
    reading->value = 0;
}

static void take_count(const struct counter_plan *plan, const struct event *event,
                       struct perf_count count, struct reading *reading)
{
    bool misses_cores = counter_plan_misses_cores(plan, event);
    if (!count.running_ns) {
        mark_not_counted(reading, !count.enabled_ns ? "the command did not run"
                                  : misses_cores    ? counter_error_reason(COUNTER_ERROR_SOME_CORES)
                                                    : "its turn on a counter never came");
        return;
    }
    reading->value = (double)count.value * event->scale;
    reading->counted_s = (double)count.running_ns / 1e9;
    if (event->generic.traits & TRAIT_CLOCK)
        reading->value /= 1e9;

    double share = (double)count.running_ns / (double)count.enabled_ns;
    if (!event->on_cpu_pmu ||
        share >= 1 - (plan->host.pmus.core_type_count > 1) * hybrid_time_slack)
        return;
    /* Time on another type of core is not a sample of the same work, so it is never scaled up. */
    if (misses_cores && !event->names_its_pmu) {
        mark_not_counted(reading, counter_error_reason(COUNTER_ERROR_SOME_CORES));
    } else if (!misses_cores || plan->multiplex) {
        reading->value /= share;
        reading->uncounted_share = 1 - share;
    }
}

static struct reading read_event(const struct counter_meter *self, size_t index,
                                 const struct child_usage *usage)
{
    const struct event *event = &self->plan->events.items[index];
    struct reading reading = {
        .name = event->name,
        .unit = unit_of(event),
        .meter = event->source == SOURCE_RUSAGE ? METER_RUSAGE : METER_PERF,
        .scope = scope_of(event),
        .tandem_safe = event->generic.traits & TRAIT_TANDEM_SAFE && event->pass == 0,
    };
    if (event->source == SOURCE_COUNTER) {
        take_count(self->plan, event, self->counts[index], &reading);
    } else if (event->source == SOURCE_RUSAGE && usage) {
        reading.value = from_rusage(event->generic.twin, usage);
        reading.counted_s = from_rusage(TWIN_CPU_TIME, usage);
    } else {
        reading.status = METRIC_UNSUPPORTED;
        reading.reason = counter_error_reason(event->error);
    }
    return reading;
}

static void add_readings(const struct counter_meter *self, size_t pass,
                         const struct child_usage *usage, struct readings *readings)
{
    const struct events *events = &self->plan->events;
    for (size_t i = 0; i < events->count; i++)
        if (events->items[i].pass == pass && !events->items[i].hidden)
            readings_add(readings, read_event(self, i, usage));
    if (pass + 1 == self->plan->pass_count)
        topdown_plan_read(&self->plan->topdown, events, self->counts, readings);
}

/* The top-down level that perf counts in this pass, or 0. */
static int level_under_perf(const struct counter_plan *plan, size_t pass)
{
    return pass < plan->pass_count
               ? 0
               : plan->topdown.deeper.first_level + (int)(pass - plan->pass_count);
}

static void adjust(struct meter *meter, struct child_spec *spec)
{
    struct counter_meter *self = (struct counter_meter *)meter;
    int level = level_under_perf(self->plan, spec->pass);
    if (!level)
        return;
    string_list_release(&self->perf_argv);
    topdown_perf_command(&self->plan->topdown.deeper, level, self->perf_output, &self->perf_argv);
    string_list_extend(&self->perf_argv, spec->argv);
    spec->argv = &self->perf_argv;
}

static bool attach(struct meter *meter, size_t pass, pid_t child, struct error *err)
{
    struct counter_meter *self = (struct counter_meter *)meter;
    counter_set_close(&self->set);
    memset(self->totals, 0, self->plan->events.count * sizeof *self->totals);
    const struct event *refused;
    int number = counter_set_open(&self->set, pass, child, ALL_CORE_TYPES, &refused);
    if (!number)
        return true;
    AUTO(string_list) advice = {0};
    counter_errors_advise(COUNTER_ERROR_BIT(counter_error_from_errno(number)),
                          self->plan->host.paranoid, &advice);
    return error_set(err, "cannot count %s: %s. %s", refused->name, strerror(number),
                     advice.items[0]);
}

static void collect(struct meter *meter, size_t pass, const struct child_outcome *outcome,
                    struct readings *readings)
{
    struct counter_meter *self = (struct counter_meter *)meter;
    int level = level_under_perf(self->plan, pass);
    if (level) {
        AUTO_FREE char *output = file_read_value("%s", self->perf_output);
        remove(self->perf_output);
        topdown_perf_read(&self->plan->topdown.deeper, level, string_or_empty(output), readings);
        return;
    }
    for (size_t i = 0; i < self->plan->events.count; i++)
        if (self->plan->events.items[i].pass == pass)
            self->counts[i] = counter_set_read(&self->set, i);
    counter_set_close(&self->set);
    add_readings(self, pass, &outcome->report.usage, readings);
}

void counter_meter_read_interval(struct meter *meter, struct readings *readings)
{
    struct counter_meter *self = (struct counter_meter *)meter;
    for (size_t i = 0; i < self->plan->events.count; i++) {
        struct perf_count total = counter_set_read(&self->set, i);
        self->counts[i] = perf_count_since(total, self->totals[i]);
        self->totals[i] = total;
    }
    add_readings(self, 0, NULL, readings);
}

static void close_meter(struct meter *meter)
{
    struct counter_meter *self = (struct counter_meter *)meter;
    counter_set_release(&self->set);
    free(self->counts);
    free(self->totals);
    free(self->perf_output);
    string_list_release(&self->perf_argv);
    free(self);
}

struct meter *counter_meter_open(const struct counter_plan *plan, const char *folder)
{
    static const struct meter_ops ops = {
        .adjust = adjust, .attach = attach, .collect = collect, .close = close_meter};
    struct counter_meter *self = alloc_zeroed(1, sizeof *self);
    self->meter = (struct meter){&ops, plan->pass_count + plan->topdown.deeper.level_count};
    self->perf_output = path_join(folder, "perf-stat.json");
    self->plan = plan;
    self->counts = alloc_zeroed(plan->events.count, sizeof *self->counts);
    self->totals = alloc_zeroed(plan->events.count, sizeof *self->totals);
    counter_set_init(&self->set, plan->host.kernel, &plan->events);
    return &self->meter;
}
