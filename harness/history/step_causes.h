/* Says why a step happened, where a comparison across it was explained. */
#pragma once

#include "adapters/store/causes.h"
#include "core/history/series.h"
#include "core/history/step.h"

/* `steps` are all of the series' own. Each gets the causes from the narrowest comparison that spans
 * it and no other. */
void steps_add_causes(const struct stored_answers *answers, const struct commit_line *line,
                      const struct series *series, struct step *steps, size_t count);
