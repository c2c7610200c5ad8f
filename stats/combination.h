/* The error of a sum of estimates, from their own intervals. */
#pragma once

#include <stddef.h>

/* The error of one estimate, or of the sum of several that share their noise. */
struct error_term {
    double standard_error;
    size_t freedom;
};

/* Of an estimate whose interval at `alpha` reaches `margin` to either side. */
struct error_term error_term_of(double margin, double alpha, size_t freedom);
/* Adds an error that may move in step with those in the sum. */
void error_term_add_shared(struct error_term *sum, struct error_term term);

/* Starts zeroed. */
struct independent_errors {
    double variance;
    double variance_of_variance; /* halved */
};

void independent_errors_add(struct independent_errors *sum, struct error_term term);
/* Half the width of the sum's interval, by Welch and Satterthwaite. */
double independent_errors_radius(const struct independent_errors *sum, double alpha);
double error_term_radius(struct error_term term, double alpha);
