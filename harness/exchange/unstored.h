/* Stores runs that were just measured, which must not be lost if the history cannot take them. */
#pragma once

#include "adapters/store/store.h"
#include "core/base/observer.h"

#define UNSTORED_ERROR "the history could not take what was measured; see above"

/* As store_save(). If that fails, it saves them in a document, and tells the user how to merge it.
 */
bool store_or_set_aside(struct store *store, struct run *runs, size_t count,
                        struct observer *observer);
