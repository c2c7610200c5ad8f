/* Posts JSON to a URL. The URL is a secret, so no error shows any part of it or of the reply. */
#pragma once

#include "core/error.h"
#include "core/text.h"

struct webhook_patience {
    int attempts;
    double timeout_s;       /* for one attempt */
    double first_pause_s;   /* doubles after each attempt */
    double longest_pause_s; /* a receiver that asks for more is not tried again */
};

extern const struct webhook_patience webhook_usual_patience;

struct webhook {
    const char *url;
    const struct text *key; /* from signature_key(); empty: the message is not signed */
    const struct webhook_patience *patience;
};

/* Whether it is a well-formed http or https URL. Contacts nobody. */
bool webhook_check_url(const char *url, struct error *err);
/* True once the receiver answers 2xx. Follows no redirect, and gives up at a signal. */
bool webhook_post(const struct webhook *webhook, const struct text *body, struct error *err);
