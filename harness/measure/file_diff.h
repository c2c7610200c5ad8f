/* Compares all that two sides of a benchmark were seen to use. */
#pragma once

#include "adapters/code/code_diff.h"
#include "harness/measure/runner.h"

/* A program or library whose code, or whose use as code, has yet to be seen. */
struct differing_binary {
    char *paths[2];
    char *label; /* for messages */
    bool executed;
    struct code_diff diff;
};

struct file_diff {
    char *difference; /* the first that is sure, as a phrase; or NULL */
    char *doubt;      /* likewise, the first reason not to call them the same */
    bool code_moved;
    struct differing_binary *binaries;
    size_t binary_count;
};

/* Both have had a traced warm-up. Without `searches_code`, binaries that differ are a doubt. */
void file_diff_compare(struct file_diff *files, const struct runner *base,
                       const struct runner *head, bool searches_code);
void file_diff_doubt(struct file_diff *files, const char *format, ...) PRINTF_LIKE(2, 3);
void file_diff_release(struct file_diff *files);
