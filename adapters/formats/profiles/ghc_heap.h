/* GHC's heap profile, as +RTS -h writes it. */
#pragma once

#include "adapters/formats/profiles/profile_format.h"

#define GHC_HEAP "heap"

/* Each band is a node, whose cost is its size when the whole heap was largest. */
extern const struct profile_format ghc_heap_format;
