/* "Did you mean": the known name nearest to a mistyped one. */
#pragma once

#include <stddef.h>

#include "core/base/error.h"

/* Set `typed`, offer every known name, then read `best`. */
struct suggestion {
    const char *typed;
    const char *best; /* borrowed from the offer; NULL while nothing is near enough */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
/* Appends "; did you mean 'NAME'?" to the error and returns true, if a name was near. */
bool suggestion_explain(const struct suggestion *suggestion, struct error *err);
