/* Other tools' units in ours, and what a unit or a name implies of which way is better. */
#pragma once

#include "core/run/results_source.h"

struct unit {
    char *name; /* "s" for any time, "bytes" for any size, "X/s" for any rate; else as written */
    /* Apart, because dividing by 1e6 is exact where multiplying by 1e-6 is not. */
    double times;
    double over;
};

/* A time or a size for each operation, as in "ns/op", is just that time or size. */
struct unit unit_of(const char *written);
static inline double unit_convert(const struct unit *unit, double value)
{
    return value * unit->times / unit->over;
}
void unit_release(struct unit *unit);

/* The unit that benchreg itself gives a metric of this name, or "". */
const char *unit_of_metric(const char *metric);
/* `unit` is one of ours. */
enum direction direction_implied(const char *metric, const char *unit);
