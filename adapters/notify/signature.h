/* Signatures as the Standard Webhooks specification defines them. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/text.h"

#define SIGNATURE_SECRET_PREFIX "whsec_"

/* The key is the base64 after the prefix, decoded; without the prefix, the secret's own bytes.
 * The error does not show the secret. */
bool signature_key(const char *secret, struct text *key, struct error *err);
/* The value of the webhook-signature header, for the caller to free. */
char *signature_sign(const struct text *key, const char *id, int64_t timestamp,
                     const struct text *body);
