/* Instruction counts with no PMU: the whole process tree runs under valgrind's cachegrind. */
#pragma once

#include "adapters/meter/meter.h"

/* Fails, with advice, if valgrind is not installed. */
bool cachegrind_check(struct error *err);
/* `folder` is an empty one for the meter's own files. */
struct meter *cachegrind_meter_open(const char *folder);
