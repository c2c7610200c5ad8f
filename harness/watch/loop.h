/* Repeats the passes of `watch`, in turn with others on the same database, and says how all fare.
 */
#pragma once

#include "harness/watch/pass.h"

/* Until a signal or a refusal, or with `once` until it has caught up. */
bool watch_loop(struct watch *watch, struct error *err);
/* Every watcher that the database knows, with what is only for showing. */
bool watch_status(struct store *store, struct watchers *watchers, struct error *err);
/* A file beside the database, by whatever path that was reached: of one watcher, or with no `id`
 * of all. The caller frees it. */
char *watch_file(const struct store *store, const char *id, const char *ending);
