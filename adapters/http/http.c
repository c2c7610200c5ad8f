#include "adapters/http/http.h"

#include <ctype.h>
#include <curl/curl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/http/url.h"
#include "adapters/os/clock.h"
#include "adapters/os/signals.h"

const struct http_retry_policy http_usual_retries = {
    .attempts = 3, .attempt_s = 15, .first_pause_s = 1, .total_s = 30};

enum { MOST_HEADERS = 200 };
/* With less time left than this after a pause, another attempt would only time out. */
static const double LEAST_ATTEMPT_S = 0.25;

struct attempt {
    const struct http_request *request;
    struct http_reply *reply;
    CURLcode code;
    long proxy_status; /* its answer to CONNECT */
    long sent_bytes;
};

bool http_check_url(const char *url, struct error *err)
{
    if (!url_is_web(url))
        return error_set(err, "expected a URL that starts with https:// or http:// and a host");
    AUTO_FREE char *host = url_part(url, URL_HOST);
    return (host && !strpbrk(url, " \t\r\n")) ||
           error_set(err, "the URL is malformed; check its host and port, and that it "
                          "has no spaces");
}

const char *http_reply_header(const struct http_reply *reply, const char *name)
{
    return string_list_value(&reply->headers, name);
}

void http_reply_release(struct http_reply *reply)
{
    string_list_release(&reply->headers);
    text_release(&reply->body);
    *reply = (struct http_reply){0};
}

static size_t take_header(char *bytes, size_t size, size_t count, void *context)
{
    struct string_list *headers = &((struct attempt *)context)->reply->headers;
    AUTO(text) line = {0};
    text_append_bytes(&line, bytes, size * count);
    text_trim_end(&line);
    char *colon = line.length ? strchr(line.data, ':') : NULL;
    if (string_starts_with(text_string(&line), "HTTP/")) {
        string_list_release(headers); /* those so far were a proxy's, or an interim answer's */
    } else if (colon && headers->count < MOST_HEADERS) {
        *colon = '\0';
        for (char *letter = line.data; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        string_list_assign(headers, line.data, colon + 1 + strspn(colon + 1, " \t"));
    }
    return size * count;
}

static size_t take_body(char *bytes, size_t size, size_t count, void *context)
{
    struct attempt *attempt = context;
    struct text *body = &attempt->reply->body;
    if (size * count > attempt->request->reply_limit - body->length)
        return 0;
    text_append_bytes(body, bytes, size * count);
    return size * count;
}

static int abort_at_signal(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)context, (void)a, (void)b, (void)c, (void)d;
    return signals_received() != 0;
}

static struct curl_slist *make_headers(const struct http_request *request)
{
    AUTO(string_list) lines = {0};
    if (request->body)
        string_list_add(&lines, "Content-Type: application/json");
    string_list_add(&lines, "Expect:"); /* else a large body waits for a "100 Continue" */
    if (request->headers)
        string_list_extend(&lines, request->headers);
    if (request->stamp)
        request->stamp(request, &lines);
    struct curl_slist *headers = NULL;
    FOR_EACH (line, lines.items, lines.count)
        headers = curl_slist_append(headers, *line);
    return headers;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* libcurl reads the proxy variables itself, but leaves these to the program. */
static void trust_as_curl_does(CURL *curl)
{
    const char *bundle = variable("CURL_CA_BUNDLE");
    const char *file = bundle ? bundle : variable("SSL_CERT_FILE");
    const char *folder = bundle ? NULL : variable("SSL_CERT_DIR");
    if (file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, file);
        curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, file);
    }
    if (folder) {
        curl_easy_setopt(curl, CURLOPT_CAPATH, folder);
        curl_easy_setopt(curl, CURLOPT_PROXY_CAPATH, folder);
    }
}

static void perform(struct attempt *attempt, double timeout_s)
{
    const struct http_request *request = attempt->request;
    CURL *curl = curl_easy_init();
    if (!curl) {
        attempt->code = CURLE_FAILED_INIT;
        return;
    }
    struct curl_slist *headers = make_headers(request);
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "benchreg/" BENCHREG_VERSION);
    if (request->body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, text_string(request->body));
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body->length);
    }
    if (request->certificates)
        curl_easy_setopt(curl, CURLOPT_CAINFO, request->certificates);
    trust_as_curl_does(curl);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, lround(fmax(1, timeout_s * 1000)));
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L); /* else a stuck name lookup is waited for */
#endif
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, attempt);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, attempt);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_at_signal);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    attempt->code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &attempt->reply->status);
    curl_easy_getinfo(curl, CURLINFO_HTTP_CONNECTCODE, &attempt->proxy_status);
    curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &attempt->sent_bytes);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    if (attempt->reply->status < 200)
        attempt->reply->status = 0; /* an interim answer settles nothing */
}

static enum http_outlook outlook_of_status(long status)
{
    if (status == 408 || status == 425 || status == 429 ||
        (status >= 500 && status != 501 && status != 505))
        return HTTP_PASSING;
    /* A captive portal redirects, and a wrong clock spoils a signature. */
    if (status / 100 == 3 || status == 401 || status == 403 || status == 407)
        return HTTP_BLOCKED;
    return HTTP_HOPELESS;
}

static enum http_outlook outlook_of_code(CURLcode code)
{
    static const CURLcode passing[] = {
        CURLE_COULDNT_RESOLVE_PROXY,
        CURLE_COULDNT_RESOLVE_HOST,
        CURLE_COULDNT_CONNECT,
        CURLE_OPERATION_TIMEDOUT,
        CURLE_SSL_CONNECT_ERROR,
        CURLE_GOT_NOTHING,
        CURLE_SEND_ERROR,
        CURLE_RECV_ERROR,
        CURLE_PARTIAL_FILE,
        CURLE_HTTP2,
        CURLE_HTTP2_STREAM,
    };
    FOR_EACH (each, passing, COUNT_OF(passing))
        if (code == *each)
            return HTTP_PASSING;
    return HTTP_BLOCKED;
}

static bool refused_by_proxy(const struct attempt *attempt)
{
    return attempt->proxy_status >= 300;
}

static enum http_outlook outlook_of(const struct attempt *attempt)
{
    long status = attempt->reply->status;
    if (refused_by_proxy(attempt))
        return outlook_of_status(attempt->proxy_status) == HTTP_PASSING ? HTTP_PASSING
                                                                        : HTTP_BLOCKED;
    if (status >= 300)
        return outlook_of_status(status);
    if (status && (attempt->code == CURLE_OK || !attempt->request->reply_limit))
        return HTTP_DONE;
    return outlook_of_code(attempt->code);
}

/* A date is held against the server's own clock where it gives one, as ours may be wrong. */
static double asked_wait_s(const struct http_reply *reply)
{
    const char *asked = http_reply_header(reply, "retry-after");
    if (!asked)
        return 0;
    if (!asked[strspn(asked, "0123456789.")])
        return strtod(asked, NULL);
    const char *date = http_reply_header(reply, "date");
    int64_t then = curl_getdate(asked, NULL);
    int64_t now = date ? curl_getdate(date, NULL) : -1;
    return fmax(0, (double)(then - (now < 0 ? clock_unix_s() : now)));
}

static bool may_repeat(const struct attempt *attempt)
{
    long status = attempt->reply->status;
    bool may_have_acted = attempt->sent_bytes && !refused_by_proxy(attempt) && status / 100 != 4;
    return attempt->reply->outlook == HTTP_PASSING &&
           !(attempt->request->unrepeatable && may_have_acted);
}

/* Never libcurl's detailed message, which names the host. */
static bool explain(const struct attempt *attempt, struct error *err)
{
    const struct http_reply *reply = attempt->reply;
    if (refused_by_proxy(attempt))
        error_set(err, "the proxy answered HTTP %ld", attempt->proxy_status);
    else if (reply->status >= 300)
        error_set(err, "the server answered HTTP %ld", reply->status);
    else if (attempt->code == CURLE_WRITE_ERROR)
        error_set(err, "the answer is longer than %zu bytes", attempt->request->reply_limit);
    else
        error_set(err, "%s", curl_easy_strerror(attempt->code));
    if (reply->attempts > 1)
        error_append(err, " (%d attempts)", reply->attempts);
    if (reply->wait_s > 0)
        error_append(err, ", and asked for a wait of %.6g s", ceil(reply->wait_s));
    if (attempt->code == CURLE_PEER_FAILED_VERIFICATION)
        error_append(err, "; check this machine's clock, or name a private CA in CURL_CA_BUNDLE");
    if (attempt->code == CURLE_SSL_CACERT_BADFILE)
        error_append(err, "; check the file that CURL_CA_BUNDLE or SSL_CERT_FILE names");
    if (reply->status / 100 == 3)
        error_append(err, "; redirects are not followed, so give the final URL");
    return false;
}

static bool send_with_retries(const struct http_request *request, struct http_reply *reply,
                              struct error *err)
{
    const struct http_retry_policy *retries =
        request->retries ? request->retries : &http_usual_retries;
    double end_s = clock_now_s() + retries->total_s;
    for (int number = 1; !signals_received(); number++) {
        http_reply_release(reply);
        struct attempt attempt = {.request = request, .reply = reply};
        perform(&attempt, fmin(retries->attempt_s, end_s - clock_now_s()));
        reply->attempts = number;
        reply->outlook = outlook_of(&attempt);
        if (reply->outlook == HTTP_DONE)
            return true;
        reply->wait_s = asked_wait_s(reply);
        if (request->review && reply->status >= 300)
            request->review(request, reply);
        if (signals_received())
            break;
        /* At random, so that many jobs that failed together do not come back together. */
        double jitter = 1 + (double)(system_random_seed() % 256) / 1024;
        double resume_s =
            clock_now_s() + fmax(ldexp(retries->first_pause_s * jitter, number - 1), reply->wait_s);
        if (number >= retries->attempts || !may_repeat(&attempt) ||
            resume_s + LEAST_ATTEMPT_S > end_s)
            return explain(&attempt, err);
        clock_sleep(resume_s - clock_now_s());
    }
    reply->outlook = HTTP_PASSING;
    return error_set(err, "interrupted");
}

bool http_send(const struct http_request *request, struct http_reply *reply, struct error *err)
{
    reply->outlook = HTTP_BLOCKED;
    if (!http_check_url(request->url, err))
        return false;
    struct string_list headers = request->headers ? *request->headers : (struct string_list){0};
    FOR_EACH (header, headers.items, headers.count)
        if (strpbrk(*header, "\r\n"))
            return error_set(err, "the %.*s header would hold a line break",
                             (int)strcspn(*header, ":"), *header);
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return error_set(err, "libcurl could not start");
    bool sent = send_with_retries(request, reply, err);
    curl_global_cleanup();
    return sent;
}
