/* Shares out the bytes of an ELF file, or of an archive, among its sections and symbols. */
#pragma once

#include "adapters/link/input_file.h"
#include "core/profile/profile.h"

/* Adds them as core/profile/size_profile.h says. `path` leads to a separate debug file, and may be
 * NULL. The error calls the file "it". */
bool size_breakdown(const struct input_file *file, const char *path, struct profile *profile,
                    struct error *err);
