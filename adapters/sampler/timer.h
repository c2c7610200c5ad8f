/* Samples on SIGPROF, from a preloaded library, and so needs nothing of perf_event_open. */
#pragma once

#include "adapters/sampler/sampler.h"

extern const struct sampler_kind timer_sampler;
