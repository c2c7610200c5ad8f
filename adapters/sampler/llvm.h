/* The counters of a program built with LLVM's coverage or PGO instrumentation. */
#pragma once

#include "adapters/sampler/sampler.h"

extern const struct sampler_kind llvm_sampler;
