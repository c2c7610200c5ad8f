#include "adapters/notify/signature.h"

#include <inttypes.h>
#include <nettle/base64.h>
#include <nettle/hmac.h>
#include <string.h>

#include "adapters/os/nettle_digest.h"

bool signature_key(const char *secret, struct text *key, struct error *err)
{
    if (!string_starts_with(secret, SIGNATURE_SECRET_PREFIX)) {
        text_append(key, secret);
        return true;
    }
    const char *encoded = secret + strlen(SIGNATURE_SECRET_PREFIX);
    size_t length = BASE64_DECODE_LENGTH(strlen(encoded));
    AUTO_FREE uint8_t *decoded = alloc_zeroed(length + 1, 1);
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    /* Padding is not insisted on, as in the specification's own libraries. */
    if (!base64_decode_update(&decoder, &length, decoded, strlen(encoded), encoded) || !length)
        return error_set(err, "what follows " SIGNATURE_SECRET_PREFIX " is not base64");
    text_append_bytes(key, decoded, length);
    return true;
}

char *signature_sign(const struct text *key, const char *id, int64_t timestamp,
                     const struct text *body)
{
    AUTO_FREE char *preamble = alloc_format("%s.%" PRId64 ".", id, timestamp);
    struct hmac_sha256_ctx hmac;
    hmac_sha256_set_key(&hmac, key->length, (const uint8_t *)text_string(key));
    hmac_sha256_update(&hmac, strlen(preamble), (const uint8_t *)preamble);
    hmac_sha256_update(&hmac, body->length, (const uint8_t *)text_string(body));
    uint8_t digest[SHA256_DIGEST_SIZE];
    WHOLE_DIGEST(hmac_sha256_digest, &hmac, digest);
    char encoded[BASE64_ENCODE_RAW_LENGTH(SHA256_DIGEST_SIZE) + 1] = {0};
    base64_encode_raw(encoded, sizeof digest, digest);
    return alloc_format("v1,%s", encoded);
}
