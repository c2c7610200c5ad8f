#include "adapters/github/api.h"

#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/http/http.h"
#include "adapters/os/clock.h"

#define DEFAULT_USER "github-actions[bot]"

enum { MOST_REPLY_BYTES = 64 << 20, MOST_PAGES = 100, UNSTATED_PAUSE_S = 60 };

static const struct http_retry_policy retries = {
    .attempts = 3, .attempt_s = 15, .first_pause_s = 1, .total_s = 90};

struct answer {
    json_t *json;
    bool has_next_page;
};

static void answer_release(struct answer *answer)
{
    json_decref(answer->json);
}

static bool is_spent(const struct http_reply *reply)
{
    return string_equal(http_reply_header(reply, "x-ratelimit-remaining"), "0");
}

/* GitHub says 403 both for a missing permission and for a limit. */
static bool is_rate_limit(const struct http_reply *reply)
{
    return reply->status == 429 ||
           (reply->status == 403 && (http_reply_header(reply, "retry-after") || is_spent(reply) ||
                                     strstr(text_string(&reply->body), "rate limit")));
}

static void review(const struct http_request *request, struct http_reply *reply)
{
    (void)request;
    if (!is_rate_limit(reply))
        return;
    reply->outlook = HTTP_PASSING;
    if (http_reply_header(reply, "retry-after"))
        return;
    const char *reset = is_spent(reply) ? http_reply_header(reply, "x-ratelimit-reset") : NULL;
    reply->wait_s =
        reset ? fmax(0, strtod(reset, NULL) - (double)clock_unix_s()) : UNSTATED_PAUSE_S;
}

/* `key` and `value` are the one field of the body, which a NULL key leaves out. */
static bool send_request(struct github *github, const char *method, const char *url,
                         const char *key, const char *value, struct answer *answer,
                         struct error *err)
{
    AUTO(string_list) headers = {0};
    string_list_add(&headers, "Accept: application/vnd.github+json");
    string_list_add(&headers, "X-GitHub-Api-Version: 2022-11-28");
    if (github->token)
        string_list_printf(&headers, "Authorization: Bearer %s", github->token);
    AUTO(text) body = {0};
    if (key) {
        json_auto_t *object = json_pack("{ss}", key, value);
        AUTO_FREE char *encoded = json_dumps(object, JSON_COMPACT);
        if (!encoded)
            return error_set(err, "the %s is not UTF-8", key);
        text_append(&body, encoded);
    }
    struct http_request request = {.method = method,
                                   .url = url,
                                   .headers = &headers,
                                   .body = key ? &body : NULL,
                                   .reply_limit = MOST_REPLY_BYTES,
                                   .unrepeatable = string_equal(method, "POST"),
                                   .retries = &retries,
                                   .review = review};
    AUTO(http_reply) reply = {0};
    bool done = http_send(&request, &reply, err);
    github->status = reply.status;
    github->limited = is_rate_limit(&reply);
    if (!done)
        return error_prefix(err, github->limited ? "GitHub's rate limit is used up" : "GitHub");
    const char *link = http_reply_header(&reply, "link");
    answer->has_next_page = link && strstr(link, "rel=\"next\"");
    answer->json = json_loadb(text_string(&reply.body), reply.body.length, JSON_ALLOW_NUL, NULL);
    return answer->json || error_set(err, "GitHub's answer is not JSON");
}

/* `path` is below the repository. With a `comment`, that is the request's body. */
static bool call(struct github *github, const char *method, const char *path, const char *comment,
                 struct answer *answer, struct error *err)
{
    if (!github->url || !github->repository)
        return error_set(err, "GITHUB_API_URL and GITHUB_REPOSITORY are not both set");
    AUTO_FREE char *url = alloc_format("%s/repos/%s/%s", github->url, github->repository, path);
    return send_request(github, method, url, comment ? "body" : NULL, comment, answer, err);
}

bool github_get_pull(struct github *github, int64_t number, struct pull *pull, struct error *err)
{
    AUTO_FREE char *path = alloc_format("pulls/%" PRId64, number);
    AUTO(answer) answer = {0};
    if (!call(github, "GET", path, NULL, &answer, err))
        return false;
    pull_read(pull, answer.json);
    return pull->head || error_set(err, "GitHub's answer is not a pull request");
}

bool github_commit_labels(struct github *github, const char *commit, struct string_list *labels,
                          struct error *err)
{
    AUTO_FREE char *path = alloc_format("commits/%s/pulls", commit);
    AUTO(answer) answer = {0};
    if (!call(github, "GET", path, NULL, &answer, err))
        return false;
    for (size_t i = 0; i < json_array_size(answer.json); i++) {
        AUTO(pull) pull = {0};
        pull_read(&pull, json_array_get(answer.json, i));
        string_list_extend(labels, &pull.labels);
    }
    return true;
}

static void append_encoded(struct text *url, const char *string, size_t length)
{
    FOR_EACH (c, string, length)
        text_printf(url, isalnum((unsigned char)*c) ? "%c" : "%%%02X", (unsigned char)*c);
}

bool github_find_pull(struct github *github, struct pull *pull, const char *branch,
                      struct error *err)
{
    pull->number = 0;
    if (!pull->source || !pull->head || !branch)
        return true;
    AUTO(text) path = {0};
    text_append(&path, "pulls?state=open&per_page=100&head=");
    append_encoded(&path, pull->source, strcspn(pull->source, "/"));
    text_append_char(&path, ':');
    append_encoded(&path, branch, strlen(branch));
    AUTO(answer) answer = {0};
    if (!call(github, "GET", path.data, NULL, &answer, err))
        return false;
    for (size_t i = 0; i < json_array_size(answer.json); i++) {
        AUTO(pull) open = {0};
        pull_read(&open, json_array_get(answer.json, i));
        if (!string_equal(open.head, pull->head) || !string_equal(open.source, pull->source))
            continue;
        if (pull->number)
            return error_set(err, "several pull requests have this head, and the run does not say "
                                  "which is its own");
        pull->number = open.number;
    }
    return true;
}

/* REST's /user refuses a workflow's token and an app's; GraphQL answers for every kind. */
static char *own_login(struct github *github)
{
    AUTO(answer) answer = {0};
    struct error ignored;
    const char *login = NULL;
    if (github->graphql_url && send_request(github, "POST", github->graphql_url, "query",
                                            "query { viewer { login } }", &answer, &ignored))
        login = github_field(answer.json, "data.viewer.login");
    return alloc_string(login ? login : DEFAULT_USER);
}

/* Anyone can copy the marker into a comment, so the author counts too. *id is 0 if none is ours. */
static bool find_comment(struct github *github, int64_t number, const char *marker, int64_t *id,
                         struct error *err)
{
    AUTO_FREE char *login = NULL;
    *id = 0;
    /* By number, and not by the link's URL, so that the token goes to no other place. */
    for (int page = 1; page <= MOST_PAGES; page++) {
        AUTO_FREE char *path =
            alloc_format("issues/%" PRId64 "/comments?per_page=100&page=%d", number, page);
        AUTO(answer) answer = {0};
        if (!call(github, "GET", path, NULL, &answer, err))
            return false;
        for (size_t i = 0; i < json_array_size(answer.json) && !*id; i++) {
            const json_t *comment = json_array_get(answer.json, i);
            const char *body = github_field(comment, "body");
            if (!body || !string_starts_with(body, marker))
                continue;
            if (!login)
                login = own_login(github);
            if (string_equal(github_field(comment, "user.login"), login))
                *id = json_integer_value(json_object_get(comment, "id"));
        }
        if (*id || !answer.has_next_page)
            return true;
    }
    return error_set(err, "the pull request has more than %d pages of comments", MOST_PAGES);
}

bool github_keep_comment(struct github *github, int64_t number, const char *body, bool may_add,
                         struct error *err)
{
    AUTO_FREE char *marker = alloc_substring(body, strcspn(body, "\n"));
    /* A post whose answer was lost may have worked, and a comment may be deleted under us. Either
     * way, looking again tells what to do. */
    for (int round = 0; round < 2; round++) {
        int64_t id;
        if (!find_comment(github, number, marker, &id, err))
            return false;
        AUTO_FREE char *path = id ? alloc_format("issues/comments/%" PRId64, id)
                                  : alloc_format("issues/%" PRId64 "/comments", number);
        AUTO(answer) answer = {0};
        if ((!id && !may_add) || call(github, id ? "PATCH" : "POST", path, body, &answer, err))
            return true;
        if (id ? github->status != 404 : github->status && github->status < 500)
            return false;
    }
    return false;
}
