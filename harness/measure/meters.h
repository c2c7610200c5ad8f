/* Opens the meters that a benchmark asks for. core/run/meter_table.h lists those to choose from. */
#pragma once

#include "harness/measure/runner.h"

const struct meter_kind *meter_kind_of(const struct benchmark_config *benchmark);
/* Fails if its meter is not installed, or cannot do what the config asks of it. */
bool meters_check(const struct benchmark_config *benchmark, struct error *err);
/* Adds the names of the metrics that only some meters have. */
bool meters_list_metrics(const struct benchmark_config *benchmark, struct string_list *names,
                         struct error *err);
bool meters_open(struct runner *runner, struct error *err);
void meters_close(struct runner *runner);
