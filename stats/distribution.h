/* The few distribution functions that the intervals need. */
#pragma once

#include <stddef.h>

/* The t for which P(|T| > t) is `alpha`. Infinite with no degrees of freedom. */
double student_critical(double alpha, size_t freedom);
/* The least k for which P(X >= k) is at most `tail`; trials + 1 if even k = trials is too likely.
 */
size_t binomial_critical(size_t trials, double chance, double tail);
