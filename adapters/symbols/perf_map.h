/* The file in which a JIT compiler lists its code for perf: lines of START SIZE NAME, the first two
 * in hexadecimal. */
#pragma once

#include <stddef.h>

#include "adapters/symbols/code_ranges.h"
#include "adapters/symbols/script_function.h"

struct perf_map_entry {
    struct code_range range;
    struct script_function function; /* its name is the same in all of a compiler's tiers */
    bool is_script;                  /* known to be JavaScript or Python, and no stub */
    char strings[];
};

/* Adds a perf_map_entry for each line that makes sense. Gives the bytes in whole lines. */
size_t perf_map_parse(struct code_ranges *entries, const char *bytes, size_t size);
