/* Machine code to items. What is no instruction becomes items too, so that no byte is lost. */
#pragma once

#include "adapters/code/image.h"

/* Each appends the code of one function, which lies at `address`. */
void decode_x86_64(const struct image *image, const uint8_t *bytes, uint32_t address, uint32_t size,
                   struct items *items);
void decode_aarch64(const uint8_t *bytes, uint32_t address, uint32_t size, struct items *items);
