/* The default gates of a benchmark that has a service, whose command is only the load. */
#pragma once

#include "harness/judge/gate.h"

/* Changes the gate that the metric would have in any other benchmark. */
void service_gate_adjust(const struct metric *metric, struct gate *gate);
/* A generator's figures swing far in a few rounds. Only one that looks much worse is worth time
 * beyond the budget, or beyond another metric's regression. */
bool service_gate_may_be_noise(const struct metric *metric, const struct comparison *comparison);
/* The CPUs that its server kept busy, in solo rounds. */
double service_parallelism(const struct benchmark *benchmark);
