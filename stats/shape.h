/* Signs that samples, in the order taken, are not one steady population. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct shape {
    size_t outliers;
    bool drifts;
    double drift; /* the last third's median over the first third's, less 1 */
    bool two_clusters;
    double low_cluster; /* their medians */
    double high_cluster;
};

/* Departures smaller than `tolerance`, relative to the median, are passed over. */
struct shape shape_of(const double *values, size_t count, double tolerance);
