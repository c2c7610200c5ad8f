#include "stats/distribution.h"

#include <math.h>

/* The finite series for whole degrees of freedom: Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double inside_angle(double angle, size_t freedom)
{
    double cosine = cos(angle);
    double term = freedom % 2 ? cosine : 1;
    double sum = 0;
    for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return freedom % 2 ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum;
}

double student_tail(double t, size_t freedom)
{
    return (1 - inside_angle(atan(t / sqrt((double)freedom)), freedom)) / 2;
}

double student_critical(double alpha, size_t freedom)
{
    if (freedom == 0)
        return INFINITY;
    if (freedom > 2000)
        freedom = 2000; /* bounds the work, and widens an interval by under half a percent */
    double low = 0;
    double high = M_PI_2;
    for (int step = 0; step < 52; step++) {
        double middle = (low + high) / 2;
        *(1 - inside_angle(middle, freedom) > alpha ? &low : &high) = middle;
    }
    return tan(high) * sqrt((double)freedom);
}

size_t binomial_critical(size_t trials, double chance, double tail)
{
    double log_mass = (double)trials * log(chance);
    double total = 0;
    for (size_t k = trials; k > 0; k--) {
        total += exp(log_mass);
        if (total > tail)
            return k + 1;
        log_mass += log((double)k / (double)(trials - k + 1) * (1 - chance) / chance);
    }
    return 1;
}
