/* The heights of points, from measured differences between pairs of them, by weighted least
 * squares: what a land surveyor calls adjusting a levelling network. */
#pragma once

#include <stddef.h>

struct estimate {
    double value;
    double error; /* standard */
};

struct difference {
    size_t from;
    size_t to;
    struct estimate rise; /* its error must be above 0 */
};

struct network {
    size_t count;
    double *heights;
    double *covariance;
    double misfit; /* chi-squared */
    size_t freedom;
};

/* The differences must join all of the `point_count` points. */
void network_fit(struct network *network, size_t point_count, const struct difference *differences,
                 size_t count);
struct estimate network_rise(const struct network *network, size_t from, size_t to);
void network_release(struct network *network);
