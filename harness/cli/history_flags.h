/* What the commands that go through the stored runs share. */
#pragma once

#include "harness/cli/invocation.h"
#include "harness/history/step_finder.h"

/* Opens the history, which must exist. The filter's globs are the operands and --filter. */
bool history_flags_open(struct invocation *invocation, enum store_access access,
                        struct history_filter *filter, struct error *err);
/* A commit of `runs` or `acceptances`, else what git makes of it, else `shortest` or more
 * characters that start just one of those: an imported commit, or one that was rebased away, is
 * known only to the database. The caller frees it. */
char *history_flags_commit(const struct invocation *invocation, const char *typed,
                           const struct runs *runs, const struct acceptances *acceptances,
                           size_t shortest, struct error *err);
/* Those of --threshold alone, which `config` then owns. */
const struct thresholds *history_flags_thresholds(const struct options *options,
                                                  struct config *config, struct error *err);
/* Warns of each that names none of `metrics`. */
void history_flags_warn_unused(struct invocation *invocation, const struct thresholds *thresholds,
                               const struct string_list *metrics);

/* As history_flags_open(), and reads the config if there is one. */
bool history_flags_survey(struct invocation *invocation, enum store_access access,
                          struct step_survey *survey, struct error *err);
/* Sets the invocation's format, which must be for people or else among `others`. */
bool history_flags_choose_format(struct invocation *invocation, const char *others,
                                 struct error *err);
/* Ends the answer with one line end, and writes it. */
bool history_flags_write(const struct invocation *invocation, struct text *out, struct error *err);
