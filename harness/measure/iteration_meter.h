/* Makes a runner run one inner benchmark, and turns its other meters' readings of a whole process
 * into those of one iteration.
 *
 * Where the harness reads no CPU clock, or a meter counts, each round is run twice: first with
 * few iterations, as a baseline. What both runs do alike, start-up and set-up, then drops out. */
#pragma once

#include "harness/measure/runner.h"

/* For a runner whose config has a `plan`. It must be the last of its meters. NULL on an error. */
struct meter *iteration_meter_open(struct runner *runner, struct error *err);
/* Before each metered round. Makes the runner's next runs baselines, or whole ones. False if it
 * needs no baseline. */
bool iteration_meter_set_baseline(struct runner *runner, bool baseline);
/* Of the iterations in its next runs. */
void iteration_meter_set_count(struct runner *runner, uint64_t count);
/* The seconds spent on starting servers since it was last asked. */
double iteration_meter_take_start_s(struct runner *runner);
/* Why the sides cannot share a CPU, or NULL. */
const char *iteration_meter_needs_turns(const struct benchmark_config *benchmark);
/* Whether the runner's profiles are of one iteration. Under cachegrind that is a run less its
 * baseline; a sampled one keeps its share of the start-up. */
bool iteration_meter_converts_profiles(const struct runner *runner);
/* If so, makes that of the latest run's profile. */
void iteration_meter_convert_profile(struct runner *runner, struct profile *run);
