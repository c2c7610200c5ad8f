/* The sides of a comparison in order, best first, by one metric of one benchmark. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A side that is not PLACING_OK has no rank and no value, and comes after all that have. */
enum placing_status { PLACING_OK, PLACING_MISSING, PLACING_FAILED, PLACING_STATUS_COUNT };
extern const char *const placing_status_names[PLACING_STATUS_COUNT];

struct placing {
    char *side;
    enum placing_status status;
    size_t rank;   /* from 1 */
    bool tied;     /* it cannot be told from the one before, whose rank it shares */
    double value;  /* typical */
    double change; /* from the best, as a fraction of that; NaN if the best is 0 */
};

struct ranking {
    char *machine; /* its name */
    char *benchmark;
    char *metric;
    char *unit;
    bool paired; /* all were measured in the same rounds; else only exact values are told apart */
    struct placing *placings;
    size_t count;
};

struct rankings {
    struct ranking *items;
    size_t count;
};

void rankings_release(struct rankings *rankings);
