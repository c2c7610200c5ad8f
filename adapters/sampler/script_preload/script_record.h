/* What the preloaded library tells benchreg about the functions of Python and Java programs. All
 * processes of a run append to one file, each record by a single write. */
#pragma once

#include <stdint.h>

#define SCRIPT_FOLDER_VARIABLE "BENCHREG_SCRIPT_FOLDER"
#define SCRIPT_LIBRARY_NAME "benchreg-scripts.so"
#define SCRIPT_RECORDS_NAME "script-records"
#define PERF_MAP_PATH_FORMAT "/tmp/perf-%u.map"

enum runtime { RUNTIME_NONE, RUNTIME_PYTHON, RUNTIME_NODE, RUNTIME_JVM, RUNTIME_COUNT };

enum record_kind {
    RECORD_RUNTIME, /* the process will name its functions */
    /* The entries are its lines, each from an offset in its bytecode on. Its name and its file
     * follow them, each with a NUL. Python's ids hold in all processes, so that they survive a
     * fork, and `code` is where Python keeps the bytecode. */
    RECORD_FUNCTION,
    RECORD_INTERPRETER, /* the JVM's, each of whose frames holds a function's id */
    /* Machine code of a function. The entries that share an offset are the inlined calls, innermost
     * first, of the code that ends there. */
    RECORD_COMPILED,
};

struct script_entry {
    uint64_t function;
    uint32_t offset;
    int32_t position; /* a line; for machine code, an offset in the function's bytecode */
};

struct script_record {
    uint32_t size; /* with all that follows it */
    uint16_t kind;
    uint16_t runtime;
    uint32_t pid;
    uint32_t entry_count;
    uint64_t function;
    uint64_t code;
    uint32_t code_bytes;
    int32_t first_line;
};

/* Lies on the machine stack while a Python function runs. The seal is SCRIPT_SEAL ^ the mark's own
 * address, so a copy elsewhere is no mark. */
struct script_mark {
    uint64_t seal;
    uint64_t function;
};
#define SCRIPT_SEAL UINT64_C(0xb7e151628aed2a6b)
