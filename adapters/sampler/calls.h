/* Every call of a program built with -finstrument-functions, by path and thread. */
#pragma once

#include "adapters/sampler/sampler.h"

extern const struct sampler_kind calls_sampler;
