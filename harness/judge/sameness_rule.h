/* Weighs a timing against the evidence on whether both sides ran the same code. */
#pragma once

#include "harness/judge/gate.h"

/* Revises the comparison that `effect` gave for a metric of the head's. */
void sameness_rule_apply(const struct benchmark *head, const struct metric *metric,
                         const struct effect *effect, struct comparison *comparison);
