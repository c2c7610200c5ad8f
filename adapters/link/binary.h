/* What makes two executables or shared libraries the same program. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct binary {
    /* A digest of its code and data. Stripping it, or editing its run path in place, keeps that. */
    char *identity;
    /* A digest of what no layout changes: imports, exports, libraries, number of constructors. */
    char *interface;
    char *run_path;    /* NULL if it has none */
    bool old_run_path; /* DT_RPATH, not DT_RUNPATH */
    bool has_symbols;
    bool has_debug_info;
    bool has_d_runtime;
    uint64_t code_bytes;
};

/* False if the file is neither. */
bool binary_read(struct binary *binary, const char *path);
void binary_release(struct binary *binary);
