/* Running a process tree under cachegrind, for the meter and for the sampler of that name. */
#pragma once

#include "adapters/meter/meter.h"

/* Makes `spec` run under it, with `argv` as the storage. Each process leaves a file in `folder`. */
void cachegrind_wrap(const char *folder, struct string_list *argv, struct child_spec *spec);
