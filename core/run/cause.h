/* What the history keeps of an explanation: the functions behind most of a metric's change. */
#pragma once

#include <stddef.h>

/* Whether the diff between the two sides changes a function's source. */
enum in_diff { IN_DIFF_UNKNOWN, IN_DIFF_NO, IN_DIFF_YES };

struct cause {
    char *metric;
    char *against; /* the base's commit */
    char *function;
    char *caller; /* for which it did most of that work, or NULL */
    char *event;  /* that was sampled */
    char *unit;
    double delta;  /* below 0 for the saving behind an improvement */
    double change; /* the same, as a share of the base's whole cost; or NaN */
    char *file;    /* where to look, or NULL */
    unsigned line;
    enum in_diff touched;
    char *touched_caller; /* if it is not touched itself; or NULL */
};

/* Those of one metric are in a row, the greatest first. */
struct causes {
    struct cause *items;
    size_t count;
};

/* Adds a copy. */
void causes_add(struct causes *causes, const struct cause *cause);
void causes_extend(struct causes *causes, const struct causes *more);
/* A total order, in which the longer list is the greater. */
int causes_compare(const struct causes *a, const struct causes *b);
void causes_release(struct causes *causes);
