/* The key `results`, by which a benchmark says that it reports its own. */
#pragma once

#include "harness/config/reader.h"

read_function read_results; /* struct results_source: a format, a map, or off */
