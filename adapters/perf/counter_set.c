#include "adapters/perf/counter_set.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void counter_set_init(struct counter_set *set, const struct perf_kernel *kernel,
                      const struct events *events)
{
    *set = (struct counter_set){kernel, events, alloc_zeroed(events->count, sizeof *set->fds)};
    memset(set->fds, -1, events->count * sizeof *set->fds);
}

/* A kernel group cannot span PMUs, so each type of core has its own leader. */
static int find_leader(const struct counter_set *set, size_t member, size_t core_type)
{
    size_t group = set->events->items[member].group;
    for (size_t i = 0; group && i < member; i++)
        if (set->events->items[i].group == group && set->fds[i][core_type] >= 0)
            return set->fds[i][core_type];
    return -1;
}

int counter_set_open(struct counter_set *set, size_t pass, pid_t pid, unsigned core_types,
                     const struct event **refused)
{
    for (size_t i = 0; i < set->events->count; i++) {
        const struct event *event = &set->events->items[i];
        if (event->source != SOURCE_COUNTER || event->pass != pass)
            continue;
        for (size_t type = 0; type < CORE_TYPE_LIMIT; type++) {
            if (!(event->core_types & core_types & 1u << type))
                continue;
            struct perf_opening opening = {event->codes[type], event->privilege, pid,
                                           find_leader(set, i, type)};
            int fd = set->kernel->open(set->kernel, &opening);
            if (fd < 0) {
                counter_set_close(set);
                *refused = event;
                return -fd;
            }
            set->fds[i][type] = fd;
        }
    }
    return 0;
}

bool counter_set_is_open(const struct counter_set *set, size_t event)
{
    FOR_EACH (fd, set->fds[event], CORE_TYPE_LIMIT)
        if (*fd >= 0)
            return true;
    return false;
}

void counter_set_start(const struct counter_set *set)
{
    for (size_t i = 0; i < set->events->count; i++)
        FOR_EACH (fd, set->fds[i], CORE_TYPE_LIMIT)
            if (*fd >= 0)
                set->kernel->start(set->kernel, *fd);
}

/* Each type's counter is enabled all the time, and runs while the task is on a core of its type. */
struct perf_count counter_set_read(const struct counter_set *set, size_t event)
{
    struct perf_count total = {0};
    FOR_EACH (fd, set->fds[event], CORE_TYPE_LIMIT) {
        struct perf_count part;
        if (*fd < 0 || !set->kernel->read(set->kernel, *fd, &part))
            continue;
        total.value += part.value;
        total.running_ns += part.running_ns;
        total.enabled_ns = MAX(total.enabled_ns, part.enabled_ns);
    }
    return total;
}

/* Members first: closing a leader makes the kernel rebuild each member as a group of its own. */
void counter_set_close(struct counter_set *set)
{
    for (size_t i = set->events->count; i-- > 0;) {
        FOR_EACH (fd, set->fds[i], CORE_TYPE_LIMIT) {
            if (*fd >= 0)
                set->kernel->close(set->kernel, *fd);
            *fd = -1;
        }
    }
}

void counter_set_release(struct counter_set *set)
{
    if (set->fds)
        counter_set_close(set);
    free(set->fds);
    *set = (struct counter_set){0};
}

struct perf_count perf_count_since(struct perf_count now, struct perf_count before)
{
    if (now.enabled_ns < before.enabled_ns || now.running_ns < before.running_ns)
        return (struct perf_count){0};
    /* Intel's top-down counts are rounded shares of a total, and can step back a little. */
    return (struct perf_count){now.value - MIN(now.value, before.value),
                               now.enabled_ns - before.enabled_ns,
                               now.running_ns - before.running_ns};
}
