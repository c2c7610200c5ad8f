#include "stats/exact_changepoints.h"

#include <math.h>
#include <stdlib.h>

#include "stats/summary.h"

/* Among fewer changes, none is usual. */
enum { FEWEST_TO_BE_USUAL = 8, MOST_SLIGHT = 200 };
static const double STANDS_OUT = 8;

static double share_at(const double *values, size_t i)
{
    return values[i] == values[i - 1] ? 0 : fabs((values[i] - values[i - 1]) / values[i - 1]);
}

/* A count that depends a little on addresses or paths changes at almost every commit. */
static double share_to_pass_over(const double *shares, size_t changes, size_t count)
{
    if (changes < FEWEST_TO_BE_USUAL)
        return 0;
    double *sorted = sorted_copy(shares, changes);
    double usual = 2 * changes > count ? sorted[changes - count / 2 - 1] : 0;
    double crowded = changes > MOST_SLIGHT ? sorted[changes - MOST_SLIGHT - 1] : 0;
    free(sorted);
    return fmax(STANDS_OUT * usual, crowded);
}

struct changepoints exact_changepoints_of(const double *values, size_t count, double fraction)
{
    double *shares = stats_allocate(count, sizeof *shares);
    size_t changes = 0;
    for (size_t i = 1; i < count; i++)
        if (values[i] != values[i - 1])
            shares[changes++] = share_at(values, i);
    double least = fmin(share_to_pass_over(shares, changes, count), fraction);
    free(shares);
    struct changepoints found = {stats_allocate(changes, sizeof *found.items), 0};
    for (size_t i = 1; i < count; i++)
        if (share_at(values, i) > least)
            found.items[found.count++] = (struct changepoint){
                {i, i, i}, values[i - 1], values[i], .before_count = 1, .after_count = 1};
    return found;
}
