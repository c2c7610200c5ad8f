/* An event's count in perf stat's words and units, for every layout that follows perf's. */
#pragma once

#include "core/run/metric.h"

struct event_row {
    char *name;          /* with :u where the kernel had to be left out */
    const char *absence; /* such as "<not counted>"; NULL if there is a value */
    double value;        /* the mean */
    int decimals;
    const char *unit; /* such as "msec", or "" */
};

struct event_row event_row_of(const struct metric *metric);
void event_row_release(struct event_row *row);
