#include "adapters/notify/webhook.h"

#include <curl/curl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "adapters/notify/signature.h"
#include "adapters/os/clock.h"
#include "adapters/os/signals.h"
#include "core/string_list.h"

const struct webhook_patience webhook_usual_patience = {
    .attempts = 3, .timeout_s = 15, .first_pause_s = 1, .longest_pause_s = 30};

struct reply {
    CURLcode code;
    long status; /* 0 if none came */
    curl_off_t retry_after_s;
};

bool webhook_check_url(const char *url, struct error *err)
{
    /* libcurl would also take other schemes, and one or three slashes. */
    if (fnmatch("http://[!/]*", url, FNM_CASEFOLD) != 0 &&
        fnmatch("https://[!/]*", url, FNM_CASEFOLD) != 0)
        return error_set(err, "expected a URL that starts with https:// or http:// and a host");
    CURLU *parsed = curl_url();
    bool valid = !strpbrk(url, " \t\r\n") && curl_url_set(parsed, CURLUPART_URL, url, 0) == 0;
    curl_url_cleanup(parsed);
    return valid || error_set(err, "the URL is malformed; check its host and port, and that it "
                                   "has no spaces");
}

static size_t discard(char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes, (void)context;
    return size * count;
}

static int abort_at_signal(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)context, (void)a, (void)b, (void)c, (void)d;
    return signals_received() != 0;
}

static struct curl_slist *make_headers(const struct webhook *webhook, const char *id,
                                       const struct text *body)
{
    int64_t now = clock_unix_s();
    AUTO(string_list) lines = {0};
    string_list_add(&lines, "Content-Type: application/json");
    string_list_add(&lines, "Expect:"); /* else a large body waits for a "100 Continue" */
    string_list_add_owned(&lines, alloc_format("webhook-id: %s", id));
    string_list_add_owned(&lines, alloc_format("webhook-timestamp: %" PRId64, now));
    if (webhook->key->length) {
        AUTO_FREE char *signature = signature_sign(webhook->key, id, now, body);
        string_list_add_owned(&lines, alloc_format("webhook-signature: %s", signature));
    }
    struct curl_slist *headers = NULL;
    FOR_EACH (line, lines.items, lines.count)
        headers = curl_slist_append(headers, *line);
    return headers;
}

static struct reply post_once(const struct webhook *webhook, const char *id,
                              const struct text *body)
{
    CURL *curl = curl_easy_init();
    if (!curl)
        return (struct reply){.code = CURLE_FAILED_INIT};
    struct curl_slist *headers = make_headers(webhook, id, body);
    curl_easy_setopt(curl, CURLOPT_URL, webhook->url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "benchreg/" BENCHREG_VERSION);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, text_string(body));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->length);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(webhook->patience->timeout_s * 1000));
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_at_signal);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    struct reply reply = {.code = curl_easy_perform(curl)};
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &reply.retry_after_s);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    if (reply.status < 200)
        reply.status = 0; /* an interim reply settles nothing */
    return reply;
}

static bool may_pass(const struct reply *reply)
{
    if (reply->status)
        return reply->status == 408 || reply->status == 429 ||
               (reply->status >= 500 && reply->status != 501 && reply->status != 505);
    static const CURLcode passing[] = {
        CURLE_COULDNT_RESOLVE_PROXY,
        CURLE_COULDNT_RESOLVE_HOST,
        CURLE_COULDNT_CONNECT,
        CURLE_OPERATION_TIMEDOUT,
        CURLE_SSL_CONNECT_ERROR,
        CURLE_GOT_NOTHING,
        CURLE_SEND_ERROR,
        CURLE_RECV_ERROR,
        CURLE_HTTP2,
        CURLE_HTTP2_STREAM,
    };
    FOR_EACH (code, passing, COUNT_OF(passing))
        if (reply->code == *code)
            return true;
    return false;
}

static const char *advice_for(long status)
{
    if (status / 100 == 3)
        return "; redirects are not followed, so give the final URL";
    if (status == 400 || status == 415 || status == 422)
        return "; check that `format` suits the receiver";
    if (status == 401 || status == 403)
        return "; check the URL and the secret";
    if (status == 404 || status == 410)
        return "; check that the webhook still exists";
    return status == 413 ? "; the message is too large for it" : "";
}

static bool explain(const struct reply *reply, int attempts, struct error *err)
{
    /* Not libcurl's detailed message, which names the host. */
    if (reply->status)
        error_set(err, "the receiver answered HTTP %ld", reply->status);
    else
        error_set(err, "%s", curl_easy_strerror(reply->code));
    if (attempts > 1)
        error_append(err, " (%d attempts)", attempts);
    return error_append(err, "%s", advice_for(reply->status));
}

static bool post_patiently(const struct webhook *webhook, const struct text *body,
                           struct error *err)
{
    const struct webhook_patience *patience = webhook->patience;
    AUTO_FREE char *unique = system_unique_id();
    AUTO_FREE char *id = alloc_format("msg_%s", unique); /* the same on every attempt */
    for (int attempt = 1; !signals_received(); attempt++) {
        struct reply reply = post_once(webhook, id, body);
        if (reply.status / 100 == 2)
            return true;
        if (signals_received())
            break;
        if (attempt >= patience->attempts || !may_pass(&reply))
            return explain(&reply, attempt, err);
        if ((double)reply.retry_after_s > patience->longest_pause_s) {
            explain(&reply, attempt, err);
            return error_append(err, ", and asked for a wait of more than %g s",
                                patience->longest_pause_s);
        }
        clock_sleep(fmax(ldexp(patience->first_pause_s, attempt - 1), (double)reply.retry_after_s));
    }
    return error_set(err, "interrupted");
}

bool webhook_post(const struct webhook *webhook, const struct text *body, struct error *err)
{
    if (!webhook_check_url(webhook->url, err))
        return false;
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return error_set(err, "libcurl could not start");
    bool posted = post_patiently(webhook, body, err);
    curl_global_cleanup();
    return posted;
}
