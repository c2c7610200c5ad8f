/* The library that makes Python, Node and Java name their functions. It is preloaded into every
 * process of a profiled command, and does nothing in those that hold no such runtime. It knows the
 * runtimes by weak references, and so needs none of their headers or libraries. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "adapters/sampler/script_preload/script_record.h"

#define EXPORTED __attribute__((visibility("default")))
#define WEAK __attribute__((weak))

/* Zeroed, it is empty. If memory runs out, its records are not sent. */
struct record_writer {
    char *bytes;
    size_t size;
    size_t capacity;
    size_t record_start;
    bool failed;
};

/* NULL if this process is not to name anything. */
const char *script_folder(void);

/* The writer fills in the size, the pid and the count of entries. */
void record_begin(struct record_writer *writer, struct script_record record);
void record_add_entry(struct record_writer *writer, struct script_entry entry);
/* With its NUL if it `ends`. */
void record_add_string(struct record_writer *writer, const char *string, bool ends);
/* Appends the records to the run's file, and empties the writer. */
bool records_send(struct record_writer *writer);
bool record_send_alone(struct script_record record);
