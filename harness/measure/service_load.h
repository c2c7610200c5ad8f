/* The load that a command puts on its service: what kind it is, warming up, and its readings. */
#pragma once

#include "harness/measure/service.h"

/* Each does nothing for a benchmark that has no service. */

/* Before a run. For a metered one, the server is also warm, and the kind of load is known. */
bool service_prepare(struct runner *runner, const struct run_setting *setting, struct error *err);
/* After a run, and after the command's own meters. It may fail the run. */
void service_add_readings(struct runner *runner, struct readings *readings);
/* What makes the latest run's profile comparable with another side's. */
double service_profile_scale(const struct runner *runner);

/* Replaces each server that has been measured in the coming kind of round, and has the new one
 * ready for it. Rounds of different kinds are never pooled, so those may share a server. */
bool services_renew(const struct services *services, struct error *err);

/* Refuses what cannot be measured of a service, and adds the names of its metrics. */
bool service_list_metrics(const struct benchmark_config *config, struct string_list *names,
                          struct error *err);
