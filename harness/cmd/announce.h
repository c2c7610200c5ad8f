/* Tells the config's `notify` entries, and --webhook, of a result. `webhook` is that flag's URL, or
 * NULL. */
#pragma once

#include "core/result.h"
#include "harness/config/config.h"
#include "harness/measure/observer.h"

/* Removes from `env` what no child may see. */
void announce_hide_secrets(const struct config *config, const char *webhook,
                           struct string_list *env);
/* For before measuring. A malformed --webhook is an error. A variable that is unset or malformed
 * only warns, because CI gives a fork's job no secrets. */
bool announce_check(const struct config *config, const char *webhook, struct observer *observer,
                    struct error *err);
/* A failure only warns. */
void announce(const struct config *config, const char *webhook, const struct result *result,
              struct observer *observer);
