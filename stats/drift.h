/* Finds a slow movement in a series that has no large step. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct drift {
    size_t start;  /* the last value at the old level */
    size_t passed; /* the first that had moved by more than the least */
    size_t end;    /* the first at the new level */
    double before;
    double after;
    double radius; /* of the 95% interval of their difference */
    size_t count;  /* the values that each level rests on */
};

struct drift_query {
    const double *values;
    size_t count;
    bool exact;      /* the values have no noise */
    int direction;   /* 1 or -1 */
    double least;    /* it must move by more than this, */
    double fraction; /* and by more than this share of the old level */
};

/* The largest that is sure, if there is one. */
bool drift_find(const struct drift_query *query, struct drift *drift);
