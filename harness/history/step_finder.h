/* The steps of stored series, with what the config, acceptances, commit trailers and stored
 * comparisons say of each. */
#pragma once

#include "core/history/step.h"
#include "harness/config/config.h"
#include "harness/history/filter.h"

struct step_finder;

/* `line` is the walk's. `repository` may be NULL. So may `config`, which gives its suite's
 * thresholds. All must outlive the finder. */
struct step_finder *step_finder_open(struct store *store, const char *repository,
                                     const struct commit_line *line, const struct config *config,
                                     struct error *err);
/* Adds what judge_steps() does. */
bool step_finder_find(struct step_finder *finder, const struct series *series, struct steps *steps,
                      struct error *err);
void step_finder_close(struct step_finder *finder);

struct step_survey {
    struct history_filter filter;
    const struct config *config;         /* may be NULL */
    const struct thresholds *thresholds; /* laid over the config's; may be NULL */
    struct string_list *used;            /* as in an evidence_query */
};

/* The same for every series at once, in the order of the walk. */
bool steps_survey(struct store *store, const struct step_survey *survey, struct steps *steps,
                  struct error *err);
