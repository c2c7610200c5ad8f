/* `sizes`: each file becomes a benchmark that runs nothing, and has one metric. */
#pragma once

#include "harness/config/config.h"
#include "harness/config/reader.h"

/* Adds them after the config's other benchmarks. `root` is the top level. */
bool sizes_add_benchmarks(struct config *config, const struct reader *reader,
                          const struct node *root);
