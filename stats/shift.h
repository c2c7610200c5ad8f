/* The centre of paired differences, with intervals that survive heavy tails and repeated looks.
 *
 * It assumes only that the differences are independent and symmetric about their centre, which
 * running the sides in random order provides. */
#pragma once

#include <stddef.h>

#include "stats/summary.h"

/* How the number of differences came about. */
enum looks {
    LOOK_ONLY,    /* it was fixed beforehand */
    LOOK_INTERIM, /* measuring may stop because of what this look shows */
    LOOK_LAST,    /* interim looks were taken, and then time ran out */
};

/* Rounds that share a piece of luck, such as a code layout or a server process, are a block. Then
 * only the blocks are independent, and each counts as one difference. */
struct blocking {
    size_t size;   /* so many differences in a row are one block; 0 is 1 */
    size_t most;   /* after so many blocks, the first is taken up again; 0: never */
    size_t strata; /* block i is of kind i modulo this, and each kind weighs the same; 0 is 1 */
};
#define UNBLOCKED ((struct blocking){0})

/* The 20% trimmed mean of what the look uses; of several strata, the mean of theirs. */
double shift_estimate(const double *differences, size_t count, struct blocking blocking,
                      enum looks look);

/* Over a whole sequence of looks, the chance that any interval misses is at most `alpha`. With too
 * few differences the interval is infinite. */
struct interval shift_interval(const double *differences, size_t count, struct blocking blocking,
                               enum looks look, double alpha);

/* Stands in for the last look's interval, and misses no more often. It is narrower about zero,
 * which helps to show that nothing changed, and needs more evidence to leave zero out. */
struct interval shift_leaning_interval(const double *differences, size_t count,
                                       struct blocking blocking, double alpha);

/* Interim looks happen at 5, 6, 8, 11, 16, 22, ... blocks; one in between repeats the last. This
 * is how many of `count` the look uses. */
size_t shift_count_used(size_t count, enum looks look);

/* So many blocks are enough for a last look to give a finite interval. */
size_t shift_fewest(double alpha);

enum { SHIFT_FIRST_LOOK = 5, MOST_STRATA = 4 };
