/* Measures a file under `sizes` on every side. Nothing is run, so the file is as it was built. */
#pragma once

#include "harness/measure/runner.h"

/* Of several sides, the first is the base. A side that lacks the file fails. */
void file_size_measure(const struct benchmark_side *sides, size_t count, struct observer *observer);
