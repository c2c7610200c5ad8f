/* The `service` key: a command, a map, or `off`. */
#pragma once

#include "harness/config/config.h"
#include "harness/config/reader.h"

read_function read_service; /* struct service_config */

/* Once all keys are read. `own` is the benchmark's own `thresholds`, or NULL. */
void service_adopt_thresholds(struct benchmark_config *benchmark, const struct node *own);
void service_config_release(struct service_config *service);
