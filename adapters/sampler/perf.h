/* Samples all of a command's threads and children through perf_event_open. */
#pragma once

#include "adapters/sampler/sampler.h"

extern const struct sampler_kind perf_sampler;
