/* Writes stored runs out, one at a time, so that a long history needs little memory. */
#pragma once

#include "adapters/store/store.h"

/* Replaces the file at `path`, in one step, with a result document of these stored runs (NULL: all)
 * and of every acceptance. The same content always gives the same bytes. */
bool exporting_save(struct store *store, const struct string_list *run_ids, const char *path,
                    struct error *err);
