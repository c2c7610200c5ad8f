#include "stats/combination.h"

#include <math.h>

#include "stats/distribution.h"

struct error_term error_term_of(double margin, double alpha, size_t freedom)
{
    return (struct error_term){margin > 0 ? margin / student_critical(alpha, freedom) : 0, freedom};
}

void error_term_add_shared(struct error_term *sum, struct error_term term)
{
    if (term.standard_error > 0 && (!sum->freedom || term.freedom < sum->freedom))
        sum->freedom = term.freedom;
    sum->standard_error += term.standard_error;
}

double error_term_radius(struct error_term term, double alpha)
{
    return term.standard_error > 0 ? student_critical(alpha, term.freedom) * term.standard_error
                                   : 0;
}

void independent_errors_add(struct independent_errors *sum, struct error_term term)
{
    double variance = term.standard_error * term.standard_error;
    sum->variance += variance;
    if (variance > 0)
        sum->variance_of_variance += variance * variance / (double)term.freedom;
}

double independent_errors_radius(const struct independent_errors *sum, double alpha)
{
    if (sum->variance == 0 || isinf(sum->variance))
        return sum->variance;
    const double ample = 200; /* more would cost time, and narrow the interval by under 2% */
    double freedom = fmin(sum->variance * sum->variance / sum->variance_of_variance, ample);
    return error_term_radius((struct error_term){sqrt(sum->variance), (size_t)(freedom + 1e-6)},
                             alpha);
}
