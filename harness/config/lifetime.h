/* Freeing the parts of a config. */
#pragma once

#include "harness/config/config.h"

void benchmark_config_release(struct benchmark_config *benchmark);
void command_list_release(struct command_list *list);
void custom_metric_release(struct custom_metric *metric);
