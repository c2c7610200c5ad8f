/* The binary file that gperftools' libprofiler writes to $CPUPROFILE. */
#pragma once

#include "adapters/formats/profiles/profile_format.h"

extern const struct profile_format gperftools_format;
