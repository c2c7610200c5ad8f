/* A variant's runs are stored under a suite name of their own, "SUITE [variant NAME]". All that
 * keeps suites apart, from baselines to notifications, thereby keeps variants apart. */
#pragma once

#include <stdbool.h>

/* The only variant of a config that lists none. Its suite name is the plain one. */
#define DEFAULT_VARIANT "default"

/* The stored name of a benchreg.yaml that gives none, which is the same in every clone. */
#define UNNAMED_SUITE "benchreg"

enum { LONGEST_VARIANT_NAME = 40 };

bool variant_name_is_valid(const char *name);

/* The caller frees these three. */
char *suite_with_variant(const char *plain, const char *variant);
char *suite_without_variant(const char *suite);
char *suite_variant(const char *suite);

/* Whether `suite` is `wanted` or a variant of it, and is of `variant`. NULL stands for any. */
bool suite_matches(const char *suite, const char *wanted, const char *variant);
