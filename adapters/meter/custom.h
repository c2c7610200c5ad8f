/* One metric that a config defines: a file's size, or a number in the command's output. */
#pragma once

#include "adapters/meter/meter.h"
#include "core/run/custom_metric.h"

/* `path` is where the file is, for a file's size. `metric` must outlive the meter. */
struct meter *custom_meter_open(const struct custom_metric *metric, const char *path);
