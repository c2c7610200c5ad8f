/* The config that `benchreg init` writes. */
#pragma once

#include "harness/init/survey.h"

struct starter {
    struct text yaml;
    struct text blanks; /* a line for each thing that the user must fill in */
};

void starter_write(struct survey *survey, struct starter *starter);
void starter_release(struct starter *starter);

/* As one YAML scalar. What no YAML file can hold becomes CONFIG_BLANK. */
const char *starter_scalar(struct plan *plan, const char *value);
