/* One HTTP request, tried again while that may help, in bounded time.
 *
 * TLS is verified, and redirects are not followed. Proxies and private CAs come from the variables
 * that the curl program reads. A URL can be a secret, so no error shows any part of it, of a header
 * or of the reply. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "core/base/text.h"

struct http_retry_policy {
    int attempts;
    double attempt_s;     /* the limit on one attempt */
    double first_pause_s; /* doubles after each attempt; a longer Retry-After takes its place */
    double total_s;       /* the limit on it all; a pause that would pass it is not begun */
};

/* 3 attempts of 15 s, with pauses from 1 s, in 30 s. */
extern const struct http_retry_policy http_usual_retries;

enum http_outlook {
    HTTP_DONE,     /* 2xx */
    HTTP_PASSING,  /* may work if it is simply tried again: a timeout, 429, 503 */
    HTTP_BLOCKED,  /* will not until something else changes: a certificate, a redirect, 401, 403 */
    HTTP_HOPELESS, /* this request never will: 400, 404, 410 */
};

/* Of the last attempt. */
struct http_reply {
    long status; /* 0 if no answer came */
    enum http_outlook outlook;
    int attempts;
    double wait_s;              /* the pause that the server asked for, or 0 */
    struct string_list headers; /* see http_reply_header() */
    struct text body;
};

struct http_request {
    const char *method; /* NULL: GET */
    const char *url;
    const struct string_list *headers; /* each "Name: value"; may be NULL. User-Agent is added. */
    const struct text *body;           /* NULL: none. It is sent as application/json. */
    const char *certificates; /* a file of them to trust, unless curl's variables name one */
    size_t reply_limit; /* a longer 2xx body is a failure; 0: the status is all that matters */
    bool unrepeatable;  /* a repeat would do it twice, so none follows a 5xx or a lost answer */
    const struct http_retry_policy *retries; /* NULL: the usual */

    /* Optional. Adds the headers that differ from one attempt to the next. */
    void (*stamp)(const struct http_request *request, struct string_list *headers);
    /* Optional. Sees each answer but a 2xx, and may change its outlook and wait_s: for a service
     * that has its own way to ask for a pause. */
    void (*review)(const struct http_request *request, struct http_reply *reply);
    const void *context;
};

/* Whether it is a well-formed http or https URL. Contacts nobody. */
bool http_check_url(const char *url, struct error *err);
/* True once the answer is 2xx. `reply` starts zeroed, and is filled in either way. Gives up at a
 * signal. */
bool http_send(const struct http_request *request, struct http_reply *reply, struct error *err);
/* The value of the header with this lower-case name, or NULL. */
const char *http_reply_header(const struct http_reply *reply, const char *name);
void http_reply_release(struct http_reply *reply);
