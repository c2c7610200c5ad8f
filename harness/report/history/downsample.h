/* Keeps a page of any history small enough to open. */
#pragma once

#include "core/history/series.h"
#include "core/history/step.h"

/* How many points each series has. */
struct series_sizes {
    struct series_size {
        size_t points;
        bool minor;
    } * entries;
    size_t count;
};

/* The most points of one series. */
struct allowance {
    size_t major;
    size_t minor;
};

void series_sizes_add(struct series_sizes *sizes, const struct series *series);
/* The largest that keeps the total within `most_points`. A minor metric gets an
 * eighth of what a major one does, until those are whole. No series gets under 100. */
struct allowance series_sizes_share_out(const struct series_sizes *sizes, size_t most_points);
void series_sizes_release(struct series_sizes *sizes);
size_t allowance_for(struct allowance allowance, const struct series *series);

/* Copies about `most` points to `kept`, which has room for all, and returns their number: the
 * newest, those around each step, and the lowest and highest of each stretch of the rest. A step's
 * places count `skipped` points that came before these. */
size_t downsample_points(const struct series *series, const struct steps *steps, size_t skipped,
                         size_t most, struct point *kept);
