#include "core/run/topdown.h"

#include <string.h>

#include "core/base/text.h"

const struct topdown_node topdown_nodes[] = {
    {"topdown.frontend_bound", "front-end bound",
     "The CPU waited for instructions to be fetched and decoded.", "L1-icache-load-misses", false},
    {"topdown.frontend_bound.latency", "fetch latency",
     "No instructions arrived, after a miss in the instruction cache or TLB, or a taken branch.",
     "L1-icache-load-misses", false},
    {"topdown.frontend_bound.bandwidth", "fetch bandwidth",
     "Instructions arrived, but too few a cycle: hot code is large or hard to decode.", "cycles",
     false},
    {"topdown.frontend_bound.memory", "fetch memory bound",
     "Fetching waited for the instruction cache or TLB.", "L1-icache-load-misses", false},
    {"topdown.frontend_bound.core", "fetch core bound",
     "Fetching waited for branch prediction or a pipeline flush.", "branch-misses", false},

    {"topdown.bad_speculation", "bad speculation", "The CPU did work that it then threw away.",
     "branch-misses", false},
    {"topdown.bad_speculation.mispredicts", "branch mispredicts",
     "Work was thrown away after branches that are hard to predict.", "branch-misses", false},
    {"topdown.bad_speculation.clears", "machine clears",
     "The pipeline restarted, as when threads share a cache line or code modifies itself.",
     "cycles", false},

    {"topdown.backend_bound", "back-end bound",
     "Instructions were ready, but waited for data or for an execution unit.", "cache-misses",
     false},
    {"topdown.backend_bound.memory", "memory bound",
     "Instructions waited for loads and stores: the data is not in a near cache.", "cache-misses",
     false},
    {"topdown.backend_bound.core", "core bound",
     "Instructions waited for each other's results, or for a busy unit such as the divider.",
     "cycles", false},

    {"topdown.smt_contention", "SMT contention",
     "The core's other hardware thread took the slots: keep that thread idle.", "cycles", false},

    {"topdown.retiring", "retiring",
     "The CPU mostly did useful work: to go faster, run fewer instructions.", "instructions", true},
    {"topdown.retiring.light", "light operations",
     "Simple instructions ran well: to go faster, run fewer, or vectorise.", "instructions", true},
    {"topdown.retiring.heavy", "heavy operations",
     "Instructions that take many micro-operations, or microcode, filled the slots.", "cycles",
     false},

    /* For cores that count stalled cycles, but not slots. */
    {"topdown.frontend_stalls", "front-end stalls",
     "In these cycles the CPU had no instruction to issue.", "L1-icache-load-misses", false},
    {"topdown.backend_stalls", "back-end stalls",
     "In these cycles instructions waited for data or for an execution unit.", "cache-misses",
     false},
};
const size_t topdown_node_count = COUNT_OF(topdown_nodes);

const struct topdown_node *topdown_node_find(const char *name)
{
    FOR_EACH (node, topdown_nodes, topdown_node_count)
        if (string_equal(node->name, name))
            return node;
    return NULL;
}

bool topdown_node_of(const char *name, struct topdown_node *node)
{
    const struct topdown_node *nearest = NULL;
    FOR_EACH (each, topdown_nodes, topdown_node_count)
        if (string_starts_with(name, each->name) &&
            (!name[strlen(each->name)] || name[strlen(each->name)] == '.'))
            nearest = each;
    if (!nearest)
        return false;
    *node = *nearest;
    if (!string_equal(name, nearest->name))
        node->label = strrchr(name, '.') + 1;
    node->name = name;
    return true;
}

int topdown_level_of(const char *name)
{
    int level = 0;
    for (const char *at = name; *at; at++)
        level += *at == '.';
    return level;
}

bool topdown_is_child(const char *name, const char *parent)
{
    return string_starts_with(name, parent) && strrchr(name, '.') == name + strlen(parent);
}
