#include "stats/pairwise_fit.h"

#include <math.h>
#include <stdlib.h>

#include "stats/summary.h"

/* In place, by Gauss and Jordan. A positive definite matrix needs no choice of pivots. */
static void invert(double *matrix, size_t size)
{
    for (size_t k = 0; k < size; k++) {
        double *pivot_row = &matrix[k * size];
        double pivot = pivot_row[k];
        pivot_row[k] = 1;
        for (size_t column = 0; column < size; column++)
            pivot_row[column] /= pivot;
        for (size_t other = 0; other < size; other++) {
            if (other == k)
                continue;
            double *row = &matrix[other * size];
            double factor = row[k];
            row[k] = 0;
            for (size_t column = 0; column < size; column++)
                row[column] -= factor * pivot_row[column];
        }
    }
}

static double weight_of(const struct difference *difference)
{
    return 1 / (difference->rise.error * difference->rise.error);
}

void network_fit(struct network *network, size_t point_count, const struct difference *differences,
                 size_t count)
{
    size_t size = point_count;
    double *normal = stats_allocate(size * size, sizeof *normal);
    double *heights = stats_allocate(size, sizeof *heights);
    for (const struct difference *each = differences; each < differences + count; each++) {
        normal[each->from * size + each->from] += weight_of(each);
        normal[each->to * size + each->to] += weight_of(each);
        normal[each->from * size + each->to] -= weight_of(each);
        normal[each->to * size + each->from] -= weight_of(each);
    }
    normal[0] *= 2; /* ties the first point to height 0, and changes no difference */
    invert(normal, size);
    *network = (struct network){size, heights, normal, .freedom = count + 1 - size};
    for (const struct difference *each = differences; each < differences + count; each++)
        for (size_t i = 0; i < size; i++)
            heights[i] += (normal[i * size + each->to] - normal[i * size + each->from]) *
                          weight_of(each) * each->rise.value;
    for (const struct difference *each = differences; each < differences + count; each++) {
        double residual = heights[each->to] - heights[each->from] - each->rise.value;
        network->misfit += weight_of(each) * residual * residual;
    }
}

struct estimate network_rise(const struct network *network, size_t from, size_t to)
{
    const double *covariance = network->covariance;
    size_t size = network->count;
    double variance = covariance[from * size + from] + covariance[to * size + to] -
                      2 * covariance[from * size + to];
    return (struct estimate){network->heights[to] - network->heights[from],
                             sqrt(fmax(variance, 0))};
}

void network_release(struct network *network)
{
    free(network->heights);
    free(network->covariance);
    *network = (struct network){0};
}
