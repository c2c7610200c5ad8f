/* Lets intended regressions pass: by --accept, by a Benchreg-Accept trailer, or by `accept`. */
#pragma once

#include "adapters/store/store.h"
#include "core/base/observer.h"
#include "core/verdict/result.h"
#include "harness/history/filter.h"

struct acceptance_sources {
    const char *repository;
    struct store *store;             /* may be NULL */
    const struct string_list *flags; /* each 'GLOB REASON'; may be NULL */
    struct observer *observer;
};

/* So that a mistake in a flag costs no measuring. */
bool acceptances_check_flags(const struct string_list *flags, struct error *err);
/* Marks the regressions that a flag covers, or a trailer or acceptance of a commit after `base`
 * and up to the head's. So too what they excuse from the suite's mean. Runs git only if
 * something is estimated past its threshold. */
bool acceptances_apply(const struct acceptance_sources *sources, const char *base,
                       const struct run *head, struct comparisons *comparisons, struct error *err);
/* Stores the accepted regressions as acceptances of the head's commit, unless its tree is dirty. */
bool acceptances_remember(struct store *store, const struct run *head,
                          const struct comparisons *comparisons, struct error *err);
/* Accepts at the commit all that the filter picks. It is an error if a glob matches nothing. */
bool acceptances_record(struct store *store, const struct history_filter *filter, char *commit,
                        char *reason, struct error *err);
/* Withdraws those of the commit's `acceptances` that the filter picks, and adds to *count. */
bool acceptances_withdraw(struct store *store, const struct acceptances *acceptances,
                          const struct history_filter *filter, const char *commit, size_t *count,
                          struct error *err);
