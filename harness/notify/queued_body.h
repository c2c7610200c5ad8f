/* The body of a message that waits in the outbox. */
#pragma once

#include "adapters/store/outbox.h"

/* Appends it, less any output of a failed command that an older release put in it. */
bool queued_body_read(struct store *store, const struct message *message, struct text *body,
                      struct error *err);
