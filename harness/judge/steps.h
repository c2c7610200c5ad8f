/* Finds the steps and the creep in one series. Commands want harness/measure/step_finder.h, which
 * adds what only the database and git know. */
#pragma once

#include "core/step.h"
#include "core/threshold.h"

struct acceptances;
struct series;

struct step_rules {
    const struct thresholds *thresholds;   /* NULL: the defaults */
    const struct acceptances *acceptances; /* may be NULL */
};

/* Adds every sudden step, oldest first and whatever the threshold, and then any creep. */
void judge_steps(const struct step_rules *rules, const struct series *series, struct steps *steps);
