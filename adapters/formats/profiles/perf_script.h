/* The text that `perf script` prints, with or without call chains. */
#pragma once

#include "adapters/formats/profiles/profile_format.h"

extern const struct profile_format perf_script_format;
