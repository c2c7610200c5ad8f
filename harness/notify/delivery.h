/* Takes messages from the outbox to their webhooks. What goes wrong is a warning. */
#pragma once

#include "adapters/store/outbox.h"
#include "harness/notify/webhooks.h"

struct notifier {
    struct store *store; /* NULL: there is no outbox */
    struct webhooks webhooks;
    const char *suite;      /* the config's, or NULL */
    const char *project;    /* what a suite with no name is called, or NULL */
    const char *repository; /* NULL outside git */
    struct observer *observer;
    bool again;           /* it also tells those that have heard of a notice, under a new id */
    struct text *preview; /* if given, gets every payload, and nothing is stored or sent */
    bool was_asked;       /* by `notify`: an earlier Retry-After does not hold it back */
    size_t failures;      /* messages that it dropped, or could not keep */
};

/* Says that the outbox cannot be used, counts that as a failure, and gives false. */
bool notifier_warn(struct notifier *notifier, const struct error *problem);
/* Spends at most its `timeout` on each webhook. Gives the number of messages still waiting. */
size_t notifier_deliver(struct notifier *notifier);
/* Posts a message that is in no outbox. */
void notifier_post(struct notifier *notifier, const struct webhook *webhook,
                   const struct message *message, const struct text *body);
/* Drops all that are waiting, and names each. */
bool notifier_discard(struct notifier *notifier, struct error *err);

/* Such as "msg_1f… for $HOOK (regression in dmd at 0123456789)". The caller frees it. */
char *message_describe(const struct message *message);
