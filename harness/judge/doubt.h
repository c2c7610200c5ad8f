/* Which benchmarks of a suite get the time that the others did not need. */
#pragma once

#include "harness/judge/stopping_rule.h"

/* Whether a head's verdict is open, and not only a lesser metric that is probably unchanged. */
bool doubt_remains(const struct stopping_rule *stopping);
/* For one that has spent its budget: a larger budget, of up to `spare_s` more, if that is likely to
 * settle its verdict. Else the one that it has. */
double doubt_budget_s(const struct stopping_rule *stopping, double spare_s);
