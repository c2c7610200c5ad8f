/* A function's name, as a table or a message has room for it. */
#pragma once

#include "harness/report/render/number.h"

/* Go's lose their import path. A long one loses what its brackets hold, the innermost first, and
 * then its middle. NULL is "". */
struct figure short_name(const char *function);
