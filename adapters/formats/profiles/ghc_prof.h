/* GHC's cost-centre report, as +RTS -p, -P or -pj writes it. */
#pragma once

#include "adapters/formats/profiles/profile_format.h"

#define GHC_TIME "time"

/* Its events are GHC_TIME, METRIC_ALLOCATED and METRIC_CALLS. */
extern const struct profile_format ghc_prof_format;
