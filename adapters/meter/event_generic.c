#include "adapters/meter/event_generic.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "core/alloc.h"

enum { RATIO_BRANCHES = RATIO_CYCLES + 1, RATIO_CACHE, RATIO_FIRST_CACHE_LEVEL };

#define SOFTWARE(id) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##id
#define HARDWARE(id) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##id

static const struct named_event {
    struct generic_event event;
    const char *alias;
} named_events[] = {
    {{"task-clock", SOFTWARE(TASK_CLOCK), TRAIT_CLOCK | TRAIT_TANDEM_SAFE, TWIN_CPU_TIME}, NULL},
    {{"cpu-clock", SOFTWARE(CPU_CLOCK), TRAIT_CLOCK, TWIN_CPU_TIME}, NULL},
    {{"context-switches", SOFTWARE(CONTEXT_SWITCHES), TRAIT_IN_KERNEL, TWIN_CONTEXT_SWITCHES},
     "cs"},
    {{"cpu-migrations", SOFTWARE(CPU_MIGRATIONS), TRAIT_IN_KERNEL}, "migrations"},
    {{"cgroup-switches", SOFTWARE(CGROUP_SWITCHES), TRAIT_IN_KERNEL}, NULL},
    {{"page-faults", SOFTWARE(PAGE_FAULTS), TRAIT_TANDEM_SAFE, TWIN_PAGE_FAULTS}, "faults"},
    {{"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)}, NULL},
    {{"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)}, NULL},
    {{"alignment-faults", SOFTWARE(ALIGNMENT_FAULTS)}, NULL},
    {{"emulation-faults", SOFTWARE(EMULATION_FAULTS)}, NULL},
    {{"cycles", HARDWARE(CPU_CYCLES), TRAIT_TANDEM_SAFE | TRAIT_STEADY, .ratio = RATIO_CYCLES,
      "cpu_cycles"},
     "cpu-cycles"},
    {{"instructions", HARDWARE(INSTRUCTIONS), TRAIT_TANDEM_SAFE | TRAIT_STEADY,
      .ratio = RATIO_CYCLES, "inst_retired"},
     NULL},
    {{"branches", HARDWARE(BRANCH_INSTRUCTIONS), TRAIT_TANDEM_SAFE, .ratio = RATIO_BRANCHES,
      "br_retired"},
     "branch-instructions"},
    {{"branch-misses", HARDWARE(BRANCH_MISSES), .ratio = RATIO_BRANCHES, "br_mis_pred"}, NULL},
    {{"cache-references", HARDWARE(CACHE_REFERENCES), .ratio = RATIO_CACHE, "l1d_cache"}, NULL},
    {{"cache-misses", HARDWARE(CACHE_MISSES), .ratio = RATIO_CACHE, "l1d_cache_refill"}, NULL},
    {{"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), .ratio = RATIO_CYCLES,
      "stall_frontend"},
     "idle-cycles-frontend"},
    {{"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), .ratio = RATIO_CYCLES,
      "stall_backend"},
     "idle-cycles-backend"},
    {{"bus-cycles", HARDWARE(BUS_CYCLES), .arm_name = "bus_cycles"}, NULL},
    {{"ref-cycles", HARDWARE(REF_CPU_CYCLES)}, NULL},
};

/* In the order of the kernel's numbers. */
static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                     "iTLB",      "branch",    "node"};
static const char *const outcomes[][2] = {
    {"loads", "load-misses"},
    {"stores", "store-misses"},
    {"prefetches", "prefetch-misses"},
};
enum { CACHE_EVENT_COUNT = COUNT_OF(caches) * COUNT_OF(outcomes) * 2 };

static struct generic_event cache_event(unsigned index)
{
    unsigned misses = index % 2;
    unsigned operation = index / 2 % COUNT_OF(outcomes);
    unsigned cache = index / 2 / COUNT_OF(outcomes);
    struct generic_event event = {
        .type = PERF_TYPE_HW_CACHE,
        .config = cache | operation << 8 | misses << 16,
        .ratio = RATIO_FIRST_CACHE_LEVEL + index / 2,
    };
    snprintf(event.spelling, sizeof event.spelling, "%s-%s", caches[cache],
             outcomes[operation][misses]);
    return event;
}

bool generic_event_find(const char *name, struct generic_event *found)
{
    FOR_EACH (named, named_events, COUNT_OF(named_events)) {
        bool by_alias = named->alias && strcasecmp(name, named->alias) == 0;
        if (!by_alias && strcasecmp(name, named->event.spelling) != 0)
            continue;
        *found = named->event;
        if (by_alias)
            snprintf(found->spelling, sizeof found->spelling, "%s", named->alias);
        return true;
    }
    for (unsigned i = 0; i < CACHE_EVENT_COUNT; i++) {
        struct generic_event event = cache_event(i);
        if (strcasecmp(name, event.spelling) == 0) {
            *found = event;
            return true;
        }
    }
    return false;
}

void generic_event_names(uint32_t type, bool aliases, struct string_list *names)
{
    FOR_EACH (named, named_events, COUNT_OF(named_events)) {
        if (named->event.type != type)
            continue;
        string_list_add(names, named->event.spelling);
        if (aliases && named->alias)
            string_list_add(names, named->alias);
    }
    for (unsigned i = 0; type == PERF_TYPE_HW_CACHE && i < CACHE_EVENT_COUNT; i++) {
        struct generic_event event = cache_event(i);
        string_list_add(names, event.spelling);
    }
}
