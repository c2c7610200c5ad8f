/* Compares revisions by what the history holds of them, measuring nothing. */
#pragma once

#include "adapters/git/git.h"
#include "harness/measure/sitting.h"

struct stored_request {
    const char *repository;
    const struct revision *revisions; /* the base is the first */
    const char *const *names;         /* of their sides; may be NULL */
    size_t count;
    const struct config *config; /* NULL: any suite, and all its benchmarks */
    const char *machine;         /* NULL: the bench's if it has them all, else any that has */
};

/* Adds the base's run and each head's. Of those that cover the most benchmarks, it prefers runs
 * from one sitting, and then the latest. */
bool stored_load(const struct measure_context *context, const struct stored_request *request,
                 struct runs *runs, struct error *err);
/* Judges the runs that stored_load() put in `result`. The comparisons are in the order of
 * their heads. */
bool stored_judge(struct measure_context *context, const struct stored_request *request,
                  const struct config *config, bool whole_suite, struct result *result,
                  struct error *err);
