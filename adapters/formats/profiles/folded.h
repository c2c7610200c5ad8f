/* Folded stacks: one `outer;inner COUNT` a line. */
#pragma once

#include "adapters/formats/profiles/profile_format.h"

extern const struct profile_format folded_format;
