/* What the runtimes in one run have said of their functions. Zeroed, it is empty. */
#pragma once

#include <stddef.h>

#include "adapters/sampler/script_preload/script_record.h"
#include "adapters/symbols/code_ranges.h"
#include "adapters/symbols/script_function.h"

/* A RECORD_FUNCTION, whose range is its id alone, or a RECORD_COMPILED. */
struct described_code {
    struct code_range range;
    struct script_function function;
    struct script_record record;
    struct script_entry entries[];
};

struct script_process {
    uint32_t pid;
    enum runtime runtime;
    char *runtime_libraries; /* the folder that is lib/ beside its runtime, once that is seen */
    struct code_ranges methods;
    struct code_ranges compiled;
    struct code_ranges bytecode; /* each has only a range, and its record's `function` */
    struct code_range interpreter;
    struct code_ranges perf_map;
    uint64_t perf_map_read;   /* bytes */
    uint64_t perf_map_sample; /* the last for which the file was looked at */
    bool showed_script;
    uint64_t unnamed; /* samples in its runtime that showed none */
};

struct script_names {
    struct script_process **processes;
    size_t process_count;
    void *process_index;
    struct code_ranges python_functions;
    bool announced[RUNTIME_COUNT];
};

/* Gives the bytes in whole records. Those that make no sense are passed over. */
size_t script_names_parse(struct script_names *names, const char *bytes, size_t size);
/* Finds it or adds it. */
struct script_process *script_names_process(struct script_names *names, uint32_t pid);
void script_names_release(struct script_names *names);

/* The line at an offset in a function's bytecode, or else its first. */
unsigned described_line(const struct described_code *function, int64_t offset);
/* The calls at an address in compiled code, innermost first. There may be none. */
const struct script_entry *described_calls(const struct described_code *compiled, uint64_t address,
                                           size_t *count);
