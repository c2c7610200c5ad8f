#include "adapters/sampler/perf_plan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/perf/counter_probe.h"
#include "adapters/sampler/perf_records.h"

enum { MOST_STACK_BYTES = 65528 }; /* the kernel's limit */
enum { FORMAT_LOST = 1 << 4 };     /* since Linux 6.0 */

int perf_plan_open(const struct perf_plan *plan, pid_t pid, int cpu)
{
    struct perf_event_attr attr = plan->attr;
    long fd = -1;
    errno = ENOENT;
    for (size_t i = 0; i < plan->code_count && fd < 0; i++) {
        attr.type = plan->codes[i].type;
        attr.config = plan->codes[i].config[0];
        attr.config1 = plan->codes[i].config[1];
        attr.config2 = plan->codes[i].config[2];
        fd = syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    }
    return fd < 0 ? -errno : (int)fd;
}

uint64_t perf_plan_read_lost(const struct perf_plan *plan, int fd)
{
    uint64_t count_and_lost[2];
    bool known = plan->attr.read_format &&
                 read(fd, count_and_lost, sizeof count_and_lost) == sizeof count_and_lost;
    return known ? count_and_lost[1] : 0;
}

/* Gives 0 or the errno. */
static int try_plan(struct perf_plan *plan)
{
    plan->attr.read_format = FORMAT_LOST;
    AUTO_CLOSE int fd = perf_plan_open(plan, 0, -1);
    if (fd == -EINVAL) {
        plan->attr.read_format = 0;
        fd = perf_plan_open(plan, 0, -1);
    }
    return fd < 0 ? -fd : 0;
}

static bool refuse(const struct counter_host *host, enum counter_error error, struct error *err)
{
    AUTO(string_list) advice = {0};
    counter_errors_advise(COUNTER_ERROR_BIT(error), host->paranoid, &advice);
    return error_set(err, "%s", advice.items[0]);
}

/* Sets *why where this machine cannot sample it. */
static void adopt_event(struct perf_plan *plan, const struct counter_host *host,
                        struct event *event, const char **why)
{
    enum privilege wish = event->privilege;
    probe_event(host, event, false);
    if (event->source != SOURCE_COUNTER) {
        *why = counter_error_reason(event->error);
        return;
    }
    /* A clock counts the kernel's time whatever the modifiers say, but its samples obey them. */
    enum privilege privilege = wish == PRIVILEGE_ALL ? event->privilege : wish;
    plan->attr.exclude_user = privilege == PRIVILEGE_KERNEL;
    plan->attr.exclude_kernel = privilege == PRIVILEGE_USER;
    plan->attr.exclude_hv = privilege != PRIVILEGE_ALL;
    plan->is_clock = event->generic.traits & TRAIT_CLOCK;
    plan->follows_time = event->generic.traits & (TRAIT_CLOCK | TRAIT_STEADY);
    plan->misses_kernel = privilege != wish;
    alloc_replace(&plan->event, alloc_format("%s%s", event->name, plan->misses_kernel ? ":u" : ""));
    plan->code_count = 0;
    for (size_t type = 0; type < CORE_TYPE_LIMIT; type++)
        if (event->core_types & 1u << type)
            plan->codes[plan->code_count++] = event->codes[type];

    int refusal = try_plan(plan);
    *why = NULL;
    if (refusal == EOPNOTSUPP && event->on_cpu_pmu)
        *why = "this PMU has no interrupt to sample with";
    else if (refusal)
        *why = counter_error_reason(counter_error_from_errno(refusal));
}

static bool is_cycles(const struct event *event)
{
    return *event->generic.spelling && event->generic.type == PERF_TYPE_HARDWARE &&
           event->generic.config == PERF_COUNT_HW_CPU_CYCLES;
}

static bool choose_event(struct perf_plan *plan, const struct counter_host *host, const char *name,
                         struct error *err)
{
    static const char *const clocks[] = {[PRIVILEGE_ALL] = "cpu-clock",
                                         [PRIVILEGE_USER] = "cpu-clock:u",
                                         [PRIVILEGE_KERNEL] = "cpu-clock:k"};
    AUTO(events) events = {0};
    if (!events_parse(&events, name ? name : "cycles", &host->pmus, err))
        return false;
    if (events.count != 1)
        return error_set(err, "a profile samples one event, and '%s' names %zu", name,
                         events.count);
    const char *clock = clocks[events.items->privilege];
    const char *why;
    adopt_event(plan, host, events.items, &why);
    if (!why)
        return true;
    if (!is_cycles(events.items))
        return error_set(err, "cannot sample %s: %s; `benchreg events` lists what is counted here",
                         name, why);
    if (name || host->pmus.core_type_count)
        plan->fallback = alloc_format("cpu-clock was sampled in place of cycles: %s", why);
    return choose_event(plan, host, clock, err);
}

static bool choose_frequency(struct perf_plan *plan, int wanted_hz, struct error *err)
{
    AUTO_FREE char *setting = file_read_value("/proc/sys/kernel/perf_event_max_sample_rate");
    long most_hz = setting ? strtol(setting, NULL, 10) : 0;
    long hz = wanted_hz ? wanted_hz : DEFAULT_FREQUENCY_HZ;
    if (most_hz && wanted_hz > most_hz)
        return error_set(err,
                         "this kernel samples at most %ld times a second; lower --freq, or raise "
                         "kernel.perf_event_max_sample_rate",
                         most_hz);
    plan->attr.freq = 1;
    plan->attr.sample_freq = (uint64_t)(most_hz && hz > most_hz ? most_hz : hz);
    return true;
}

static bool choose_call_graph(struct perf_plan *plan, enum call_graph call_graph, struct error *err)
{
    if (call_graph == CALL_GRAPH_DWARF && !CAN_UNWIND)
        return error_set(err, "stacks are unwound on x86-64 and ARM only; use --call-graph fp");
    if (call_graph == CALL_GRAPH_FP || !CAN_UNWIND)
        return true;
    plan->attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    plan->attr.sample_regs_user = perf_records_register_mask();
    plan->attr.sample_stack_user = MOST_STACK_BYTES;
    return true;
}

bool perf_plan_init(struct perf_plan *plan, const struct sampler_request *request,
                    struct error *err)
{
    *plan = (struct perf_plan){.attr = {.size = sizeof plan->attr,
                                        .sample_type = PERF_RECORDS_SAMPLE_TYPE,
                                        .disabled = 1,
                                        .enable_on_exec = 1,
                                        .inherit = 1,
                                        .mmap = 1,
                                        .comm = 1,
                                        .comm_exec = 1,
                                        .task = 1,
                                        .sample_id_all = 1,
                                        .exclude_callchain_kernel = 1,
                                        .use_clockid = request->window != NULL,
                                        .clockid = request->window ? CLOCK_MONOTONIC : 0}};
    AUTO(counter_host) host = {0};
    counter_host_init(&host, "", NULL);
    if (host.forbidden)
        return refuse(&host, host.forbidden, err);
    probe_pmu(&host);
    return choose_frequency(plan, request->frequency_hz, err) &&
           choose_call_graph(plan, request->call_graph, err) &&
           choose_event(plan, &host, request->event, err);
}

void perf_plan_release(struct perf_plan *plan)
{
    free(plan->event);
    free(plan->fallback);
    *plan = (struct perf_plan){0};
}
