/* cmocka, with the headers that it needs first and the assertions that it lacks.
 * A test program starts in an empty scratch folder; $BENCHREG_SOURCE names the checkout. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_between(value, low, high)                                                           \
    do {                                                                                           \
        double seen = (value);                                                                     \
        if (!(seen >= (low) && seen <= (high)))                                                    \
            fail_msg("%s is %.17g, not in [%.17g, %.17g]", #value, seen, (double)(low),            \
                     (double)(high));                                                              \
    } while (0)

#define assert_near(value, expected, tolerance)                                                    \
    assert_between(value, (expected) - (tolerance), (expected) + (tolerance))

#define assert_contains(string, part)                                                              \
    do {                                                                                           \
        const char *whole = (string);                                                              \
        if (!whole || !strstr(whole, (part)))                                                      \
            fail_msg("\"%s\" is not in \"%s\"", (part), whole ? whole : "(null)");                 \
    } while (0)
