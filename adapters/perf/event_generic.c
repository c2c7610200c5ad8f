#include "adapters/perf/event_generic.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "core/base/text.h"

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
    {{"duration_time", SOFTWARE(DUMMY), .twin = TWIN_WALL_TIME}, NULL},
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

/* A cache event is CACHE[-OPERATION][-RESULT]. Rows are in the order of the kernel's numbers, and
 * hold the words that perf takes for each. */
enum { SPELLINGS = 4 };
typedef const char *const spellings[SPELLINGS];
static spellings caches[] = {
    {"L1-dcache", "l1-d", "l1d", "L1-data"},
    {"L1-icache", "l1-i", "l1i", "L1-instruction"},
    {"LLC"},
    {"dTLB", "d-tlb", "Data-TLB"},
    {"iTLB", "i-tlb", "Instruction-TLB"},
    {"branch", "bpu", "btb", "bpc"},
    {"node"},
};
static spellings operations[] = {
    {"load", "loads", "read"},
    {"store", "stores", "write"},
    {"prefetch", "prefetches", "speculative-read", "speculative-load"},
};
static spellings results[] = {{"refs", "Reference", "ops", "access"}, {"misses", "miss"}};

/* Takes a word of the table, and any hyphen after it, off the name. Gives its row, or else 0. */
static unsigned take_word(const char **name, spellings *table, unsigned rows, struct text *spelling)
{
    for (unsigned row = 0; row < rows; row++) {
        FOR_EACH (word, table[row], SPELLINGS) {
            size_t length = *word ? strlen(*word) : 0;
            if (!length || strncasecmp(*name, *word, length) != 0 || !strchr("-", (*name)[length]))
                continue;
            *name += length + ((*name)[length] && (*name)[length + 1]);
            text_append_item(spelling, "-", *word);
            return row;
        }
    }
    return 0;
}

static bool find_cache_event(const char *name, struct generic_event *found)
{
    AUTO(text) spelling = {0};
    unsigned cache = take_word(&name, caches, COUNT_OF(caches), &spelling);
    if (!spelling.length)
        return false;
    unsigned operation = take_word(&name, operations, COUNT_OF(operations), &spelling);
    unsigned result = take_word(&name, results, COUNT_OF(results), &spelling);
    if (*name)
        return false;
    *found = (struct generic_event){
        .type = PERF_TYPE_HW_CACHE,
        .config = cache | operation << 8 | result << 16,
        .ratio = RATIO_FIRST_CACHE_LEVEL + (cache | operation << 8),
    };
    snprintf(found->spelling, sizeof found->spelling, "%s", text_string(&spelling));
    return true;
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
    return find_cache_event(name, found);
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
    for (size_t i = 0; type == PERF_TYPE_HW_CACHE && i < COUNT_OF(caches); i++) {
        FOR_EACH (operation, operations, COUNT_OF(operations)) {
            string_list_printf(names, "%s-%s", caches[i][0], (*operation)[1]);
            string_list_printf(names, "%s-%s-misses", caches[i][0], **operation);
        }
    }
}
