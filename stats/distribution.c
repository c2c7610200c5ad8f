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

double student_critical(double alpha, size_t freedom)
{
    if (freedom == 0)
        return INFINITY;
    if (freedom > 2000)
        freedom = 2000; /* bounds the work, and widens an interval by under half a percent */
    /* Newton's method. The tail is convex in the angle, so no step from 0 overshoots. */
    double degrees = (double)freedom;
    double peak = M_2_SQRTPI * exp(lgamma((degrees + 1) / 2) - lgamma(degrees / 2));
    double angle = 0;
    for (int left = 100; left > 0; left--) {
        double excess = 1 - inside_angle(angle, freedom) - alpha;
        if (excess < 1e-9 * alpha + 1e-15)
            break;
        angle += excess / (peak * pow(cos(angle), degrees - 1));
    }
    return tan(angle) * sqrt(degrees);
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
