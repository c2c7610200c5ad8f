/* The figure that perf stat prints beside a count: a rate, or a ratio of two counts. */
#pragma once

#include "core/run/run.h"
#include "harness/report/render/page.h"

struct derived {
    double value; /* NaN if there is none */
    const char *label;
    int decimals;
    bool percent;
    enum tone tone;
};

struct derived derived_of(const struct benchmark *benchmark, const struct metric *metric);
