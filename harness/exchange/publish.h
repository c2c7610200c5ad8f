/* Hands one machine's runs of a suite to others, as result documents that `merge` takes. What has
 * gone is noted only afterwards, so a crash may repeat a run, which merging does not mind. */
#pragma once

#include "adapters/git/data_branch.h"
#include "adapters/store/store.h"

struct publication {
    struct store *store;
    const char *suite;
    const char *machine;
    const char *folder;               /* one of these two */
    const struct data_branch *branch; /* is set */
};

/* Publishes the runs that have not gone there yet, and adds their number to *count. */
bool publish_pending(const struct publication *publication, size_t *count, struct error *err);
