/* Steps, for programs. */
#pragma once

#include "core/base/text.h"
#include "core/history/acceptance.h"
#include "core/history/step.h"

void changes_json(const struct steps *steps, struct text *out);
void changes_csv(const struct steps *steps, struct text *out);
/* Those that stand. */
void acceptances_json(const struct acceptances *acceptances, struct text *out);
