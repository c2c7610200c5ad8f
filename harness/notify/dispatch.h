/* Decides which webhooks are to hear of a result, and writes their messages into the outbox. */
#pragma once

#include "harness/notify/delivery.h"

struct dispatch {
    struct notice notice;   /* its timestamp and link are filled in */
    const char *repository; /* NULL outside git */
    bool again;             /* also to those that have heard of it, and under a new id */
    struct text *preview;   /* if given, gets every payload, and nothing is stored or sent */
};

/* False if the database failed. What it could not take has then been posted without being kept,
 * unless it is a traced step, whose caller will come back with it. */
bool dispatch_notice(struct courier *courier, const struct dispatch *dispatch, struct error *err);
