/* Instructions as text, from binutils' objdump. */
#pragma once

#include "core/base/error.h"
#include "core/profile/instructions.h"

/* Adds the instructions at these addresses of an ELF file, and those between any that lie near each
 * other. It sorts the addresses. */
bool disassemble(const char *path, uint64_t *addresses, size_t count,
                 struct instructions *instructions, struct error *err);
/* Adds the instructions of objdump's listing that follow the last one, up to that address. */
void disassembly_parse(const char *listing, uint64_t last, struct instructions *instructions);
