#include "adapters/notify/webhook.h"

#include <inttypes.h>

#include "adapters/notify/signature.h"
#include "adapters/os/clock.h"

static void stamp(const struct http_request *request, struct string_list *headers)
{
    const struct webhook_post *post = request->context;
    int64_t now = clock_unix_s();
    string_list_printf(headers, "webhook-id: %s", post->id);
    string_list_printf(headers, "webhook-timestamp: %" PRId64, now);
    if (post->key->length) {
        AUTO_FREE char *signature = signature_sign(post->key, post->id, now, post->body);
        string_list_printf(headers, "webhook-signature: %s", signature);
    }
}

static const char *advice_for(long status)
{
    if (status == 400 || status == 415 || status == 422)
        return "; check that `format` suits the receiver";
    if (status == 401 || status == 403)
        return "; check the URL, the secret and this machine's clock";
    if (status == 404 || status == 410)
        return "; check that the webhook still exists";
    return status == 413 ? "; the message is too large for it" : "";
}

bool webhook_send(const struct webhook_post *post, struct http_reply *reply, struct error *err)
{
    struct http_request request = {.method = "POST",
                                   .url = post->url,
                                   .body = post->body,
                                   .retries = post->retries,
                                   .stamp = stamp,
                                   .context = post};
    return http_send(&request, reply, err) || error_append(err, "%s", advice_for(reply->status));
}
