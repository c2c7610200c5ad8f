/* A regular file's bytes in memory. They may be changed there, which leaves the file as it is. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mapping {
    uint8_t *bytes; /* NULL for an empty file */
    size_t length;
};

bool mapping_init(struct mapping *mapping, const char *path);
void mapping_release(struct mapping *mapping);
