/* Times, peak memory, faults and switches, as the kernel accounts them for every process. */
#pragma once

#include "adapters/meter/meter.h"

/* With `queue_time`, it also follows the tree's wait for a CPU, which comparisons need. */
struct meter *rusage_meter_open(bool queue_time);
