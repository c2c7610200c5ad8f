/* What `watch` keeps in the database besides its runs, so that it carries on where it stopped. */
#pragma once

#include "adapters/store/store.h"
#include "core/history/watcher.h"

bool watch_state_save_watcher(struct store *store, const struct watcher *watcher,
                              struct error *err);
bool watch_state_list_watchers(struct store *store, struct watchers *watchers, struct error *err);

/* What the commit has been held against. *against is the caller's to free, and NULL if nothing. */
bool watch_state_get_check(struct store *store, const char *scope, const char *commit,
                           char **against, struct error *err);
bool watch_state_set_check(struct store *store, const char *scope, const char *commit,
                           const char *against, struct error *err);

/* `machine` is its name. A step that is there already stays as it is. */
bool watch_state_add_finding(struct store *store, const char *suite, const char *machine,
                             const struct watch_finding *step, struct error *err);
/* Adds them all, the latest found first. */
bool watch_state_list_findings(struct store *store, const char *suite, const char *machine,
                               struct watch_findings *steps, struct error *err);

/* Adds the ids of up to `most` clean, whole runs that have not gone to the destination. */
bool watch_state_list_unpublished(struct store *store, const char *destination, const char *suite,
                                  const char *machine, size_t most, struct string_list *run_ids,
                                  struct error *err);
bool watch_state_mark_published(struct store *store, const char *destination,
                                const struct string_list *run_ids, struct error *err);
