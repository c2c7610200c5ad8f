/* The user's word on what is gated. The judge supplies the defaults. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Stands for whichever metric is the benchmark's primary one. */
#define THRESHOLD_PRIMARY ""

struct threshold {
    char *metric;
    double fraction; /* 0.01 is 1% */
    bool off;        /* report the metric, but do not gate it */
};

struct thresholds {
    struct threshold *items;
    size_t count;
};

/* Replaces any threshold that the metric had. The items stay in the order of their setting. */
void thresholds_set(struct thresholds *thresholds, const char *metric, double fraction, bool off);
struct threshold *thresholds_find(const struct thresholds *thresholds, const char *metric);
void thresholds_release(struct thresholds *thresholds);
