/* Decides which webhooks are to hear of a result, and writes their messages into the outbox. */
#pragma once

#include "harness/notify/delivery.h"

/* A webhook hears of a result if its `when` asks for it, unless it has heard of these steps. Of a
 * traced step it hears once, whatever its `when`, so that may be repeated after a crash or on every
 * pass. The notice's timestamp and link are filled in.
 *
 * False if the database failed. What it could not take has then been posted without being kept,
 * unless it is a traced step, whose caller will come back with it. */
bool dispatch_notice(struct notifier *notifier, struct notice notice, struct error *err);
/* The same, and then sends all that is waiting. A post that fails only warns. */
bool dispatch_and_deliver(struct notifier *notifier, struct notice notice, struct error *err);
