/* Steps, for programs. */
#pragma once

#include "core/step.h"
#include "core/text.h"

struct json_t;

struct json_t *steps_json(const struct step *step);
void changes_json(const struct steps *steps, struct text *out);
void changes_csv(const struct steps *steps, struct text *out);
