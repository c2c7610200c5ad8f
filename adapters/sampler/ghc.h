/* The cost centres of a Haskell program built with GHC's -prof. */
#pragma once

#include "adapters/sampler/sampler.h"

extern const struct sampler_kind ghc_sampler;
