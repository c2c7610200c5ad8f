/* Finds the steps and the creep in one series. Commands want harness/history/step_finder.h, which
 * adds what only the database and git know. */
#pragma once

#include "core/history/acceptance.h"
#include "core/history/step.h"
#include "core/run/threshold.h"

struct step_rules {
    const struct commit_line *line;
    const struct thresholds *thresholds;   /* NULL: the defaults */
    const struct acceptances *acceptances; /* may be NULL */
};

/* Adds every sudden step, oldest first and whatever the threshold, and then any creep. */
void judge_steps(const struct step_rules *rules, const struct series *series, struct steps *steps);

/* Says where a step is, by places among the series' points: after `good`, and by `bad`. */
void step_place(struct step *step, const struct commit_line *line, const struct series *series,
                size_t good, size_t likeliest, size_t bad);

/* The place of the first point after the latest step that is not provisional; 0 if there is none.
 */
size_t judge_level_start(const struct series *series);
/* Adds the confirmed step that a comparison showed between the point and the one before it. */
void steps_add_compared(const struct step_rules *rules, const struct series *series, size_t point,
                        const struct comparison *paired, struct steps *steps);
