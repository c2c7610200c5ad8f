/* Posts a message as the Standard Webhooks specification has it. */
#pragma once

#include "adapters/http/http.h"

struct webhook_post {
    const char *url;
    const struct text *key; /* from signature_key(); empty: the message is not signed */
    const char *id;         /* the same whenever this message is sent */
    const struct text *body;
    const struct http_retry_policy *retries;
};

/* As http_send(). */
bool webhook_send(const struct webhook_post *post, struct http_reply *reply, struct error *err);
