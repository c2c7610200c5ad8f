/* What keeps a verdict open, so that advice names the setting that would help. */
#pragma once

#include "core/verdict/result.h"

/* For an inconclusive comparison of the head's `benchmark`, once it has its forecast. */
enum limit limit_of(const struct benchmark *benchmark, const struct comparison *comparison);
