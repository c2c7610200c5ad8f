/* Steps, for programs. */
#pragma once

#include "core/acceptance.h"
#include "core/step.h"
#include "core/text.h"

void changes_json(const struct steps *steps, struct text *out);
void changes_csv(const struct steps *steps, struct text *out);
/* Those that stand. */
void acceptances_json(const struct acceptances *acceptances, struct text *out);
