#include "tests/unit/support/scripted_kernel.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#include "adapters/os/files.h"
#include "tests/unit/support/unit.h"

enum { CHILD = 4242 };

uint64_t scripted_count(uint64_t config)
{
    return UINT64_C(6000000000) + (config & UINT32_MAX) * 100;
}

static struct scripted_kernel *self_of(const struct perf_kernel *kernel)
{
    return (struct scripted_kernel *)kernel;
}

static const struct scripted_pmu *find_pmu(const struct scripted_kernel *self,
                                           struct perf_code code)
{
    uint64_t type = code.type;
    if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE)
        type = code.config[0] >> PERF_PMU_TYPE_SHIFT;
    FOR_EACH (pmu, self->pmus, SCRIPTED_PMU_LIMIT)
        if (pmu->name && (pmu->type == type || type == 0 || type == PERF_TYPE_RAW))
            return pmu;
    return NULL;
}

static bool is_perf_metric(struct perf_code code)
{
    return code.type == PERF_TYPE_RAW && (code.config[0] & ~UINT64_C(0x700)) == 0x8000;
}

static int group_size(const struct scripted_kernel *self, int leader)
{
    int size = 1;
    FOR_EACH (counter, self->counters, SCRIPTED_FD_LIMIT)
        size += counter->open && counter->opening.leader == leader &&
                !is_perf_metric(counter->opening.code);
    return size;
}

static int refuse_hardware(const struct scripted_kernel *self, const struct scripted_pmu *pmu,
                           const struct perf_opening *opening)
{
    struct perf_code code = opening->code;
    if (!pmu || (code.type == PERF_TYPE_HARDWARE && (code.config[0] & 0xff) + 1 == pmu->lacks))
        return ENOENT;
    if (self->pmu_refusal)
        return self->pmu_refusal;
    if (opening->privilege != PRIVILEGE_ALL && self->filter_refusal)
        return self->filter_refusal;
    if (opening->leader < 0)
        return is_perf_metric(code) ? EINVAL : 0;
    const struct scripted_counter *leader = &self->counters[opening->leader];
    if (is_perf_metric(code))
        return leader->opening.code.config[0] == 0x400 ? 0 : EINVAL;
    return leader->pmu != pmu || group_size(self, opening->leader) == pmu->counters ? EINVAL : 0;
}

static int scripted_open(const struct perf_kernel *kernel, const struct perf_opening *opening)
{
    struct scripted_kernel *self = self_of(kernel);
    self->opens++;
    if (self->refusal)
        return -self->refusal;
    if (!self->root && self->paranoid > (opening->privilege == PRIVILEGE_USER ? 2 : 1))
        return -EACCES;
    const struct scripted_pmu *pmu = NULL;
    if (opening->code.type != PERF_TYPE_SOFTWARE) {
        pmu = find_pmu(self, opening->code);
        int refusal = refuse_hardware(self, pmu, opening);
        if (refusal)
            return -refusal;
    }
    for (int fd = 0; fd < SCRIPTED_FD_LIMIT; fd++) {
        if (!self->counters[fd].open) {
            self->counters[fd] = (struct scripted_counter){true, *opening, pmu, 0};
            return fd;
        }
    }
    return -EMFILE;
}

static void scripted_start(const struct perf_kernel *kernel, int fd)
{
    self_of(kernel)->counters[fd].reads = 1;
}

/* The share of the time in which a counter's group is on its PMU. Groups get counters in the order
 * in which they were opened, and take even turns if there is time for that. */
static double turn_of(const struct scripted_kernel *self, int fd)
{
    const struct scripted_counter *mine = &self->counters[fd];
    int my_leader = mine->opening.leader < 0 ? fd : mine->opening.leader;
    int room = mine->pmu->counters - mine->pmu->taken;
    int wanted = 0;
    int wanted_through_mine = 0;
    for (int i = 0; i < SCRIPTED_FD_LIMIT; i++) {
        const struct scripted_counter *other = &self->counters[i];
        if (!other->open || other->pmu != mine->pmu || other->opening.leader >= 0 ||
            other->opening.pid != mine->opening.pid || !(other->opening.pid || other->reads))
            continue;
        wanted += group_size(self, i);
        wanted_through_mine += i <= my_leader ? group_size(self, i) : 0;
    }
    if (group_size(self, my_leader) > room)
        return 0;
    if (!mine->opening.pid || self->short_run)
        return wanted_through_mine <= room;
    return fmin(1, (double)room / wanted);
}

/* Each read finds one more run's worth counted. */
static bool scripted_read(const struct perf_kernel *kernel, int fd, struct perf_count *count)
{
    struct scripted_kernel *self = self_of(kernel);
    struct scripted_counter *counter = &self->counters[fd];
    assert_true(counter->open);
    const struct scripted_pmu *pmu = counter->pmu;
    uint64_t config = counter->opening.code.config[0];
    uint64_t whole = pmu && self->count_of ? self->count_of(config) : scripted_count(config);
    double share = pmu ? turn_of(self, fd) : 1;
    if (pmu && self->pmus[1].name)
        share *= counter->opening.pid ? pmu->time_share : string_equal(self->visiting, pmu->cpus);
    if (pmu && !counter->opening.pid)
        whole = self->counts_wildly ? 1000 * SCRIPTED_RUN_NS : SCRIPTED_RUN_NS;
    if (pmu && self->counts_nothing)
        whole = 0;
    uint64_t runs = ++counter->reads;
    *count =
        (struct perf_count){runs * (uint64_t)llround((double)whole * share), runs * SCRIPTED_RUN_NS,
                            runs * (uint64_t)llround(SCRIPTED_RUN_NS * share)};
    return true;
}

static void scripted_close(const struct perf_kernel *kernel, int fd)
{
    assert_true(self_of(kernel)->counters[fd].open);
    self_of(kernel)->counters[fd].open = false;
}

static void scripted_visit(const struct perf_kernel *kernel, const char *cpus, void (*body)(void *),
                           void *argument)
{
    self_of(kernel)->visiting = cpus;
    body(argument);
    self_of(kernel)->visiting = NULL;
}

void scripted_kernel_write(const struct scripted_kernel *kernel, const char *path,
                           const char *content)
{
    AUTO_FREE char *whole = path_join(kernel->system_root, path);
    AUTO_FREE char *folder = path_parent(whole);
    AUTO(text) line = {0};
    text_printf(&line, "%s\n", content);
    struct error err;
    assert_true(folder_make(folder, &err) && file_write(whole, &line, &err));
}

void scripted_pmu_write(const struct scripted_kernel *kernel, const char *pmu, const char *path,
                        const char *content)
{
    AUTO_FREE char *whole = alloc_format("sys/bus/event_source/devices/%s/%s", pmu, path);
    scripted_kernel_write(kernel, whole, content);
}

void scripted_kernel_boot(struct scripted_kernel *kernel)
{
    setenv("PATH", "/nonexistent", true); /* a real perf would speak of the real machine */
    kernel->kernel = (struct perf_kernel){scripted_open, scripted_start, scripted_read,
                                          scripted_close, scripted_visit};
    snprintf(kernel->system_root, sizeof kernel->system_root, "root-XXXXXX");
    assert_non_null(mkdtemp(kernel->system_root));
    AUTO_FREE char *paranoid = alloc_format("%d", kernel->paranoid);
    scripted_kernel_write(kernel, "proc/sys/kernel/perf_event_paranoid", paranoid);
    scripted_pmu_write(kernel, "software", "type", "1");
    for (size_t i = 0; i < SCRIPTED_PMU_LIMIT && kernel->pmus[i].name; i++) {
        const struct scripted_pmu *pmu = &kernel->pmus[i];
        AUTO_FREE char *type = alloc_format("%u", pmu->type);
        scripted_pmu_write(kernel, pmu->name, "type", type);
        if (pmu->cpus)
            scripted_pmu_write(kernel, pmu->name, "cpus", pmu->cpus);
    }
}

struct scripted_round scripted_round_run(struct scripted_kernel *kernel, const char *events,
                                         struct counter_request request)
{
    if (!*kernel->system_root)
        scripted_kernel_boot(kernel);
    AUTO(string_list) list = {0};
    if (events)
        string_list_add(&list, events);
    request.events = &list;
    request.system_root = kernel->system_root;
    request.kernel = &kernel->kernel;
    struct error err;
    struct scripted_round round = {.kernel = kernel, .plan = counter_plan_new(&request, &err)};
    if (!round.plan)
        fail_msg("%s", err.message);
    round.advice = string_list_join(counter_plan_advice(round.plan), "\n");
    round.meter = counter_meter_open(round.plan, kernel->system_root);
    struct child_outcome outcome = {
        .report.usage = {
            .user_ns = 1000000000, .sys_ns = 2000000000, .page_faults = 77, .context_switches = 5}};
    for (size_t pass = 0; pass < round.meter->pass_count; pass++) {
        if (!round.meter->ops->attach(round.meter, pass, CHILD, &err))
            fail_msg("%s", err.message);
        round.meter->ops->collect(round.meter, pass, &outcome, &round.readings);
        if (pass == 0)
            round.first_pass_count = round.readings.count;
    }
    return round;
}

const struct reading *scripted_reading(const struct scripted_round *round, const char *name)
{
    FOR_EACH (reading, round->readings.items, round->readings.count)
        if (string_equal(reading->name, name))
            return reading;
    fail_msg("there is no reading of %s", name);
    abort();
}

void scripted_round_release(struct scripted_round *round)
{
    round->meter->ops->close(round->meter);
    counter_plan_free(round->plan);
    readings_release(&round->readings);
    free(round->advice);
    FOR_EACH (counter, round->kernel->counters, SCRIPTED_FD_LIMIT)
        assert_false(counter->open);
}
