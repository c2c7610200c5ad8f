#include "stats/early_look.h"

#include <math.h>
#include <sys/param.h>

static const double ALPHA_SHARE = 0.3;
enum { FIRST = 6, LAST = 10, SUPERSEDED = 16 };

struct early_look early_look_at(const double *differences, size_t count, struct blocking blocking,
                                bool at_three, double alpha)
{
    size_t size = MAX(blocking.size, 1);
    size_t blocks = count / size;
    if (blocks < (at_three ? 3 : FIRST) || blocks >= SUPERSEDED)
        return (struct early_look){NAN, {-INFINITY, INFINITY}};
    count = size * (blocks < FIRST ? 3 : MIN(blocks - blocks % 2, LAST));
    return (struct early_look){
        shift_estimate(differences, count, blocking, LOOK_ONLY),
        shift_interval(differences, count, blocking, LOOK_ONLY, ALPHA_SHARE * alpha)};
}
