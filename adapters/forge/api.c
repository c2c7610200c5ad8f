#include "adapters/forge/api.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/http/http.h"
#include "adapters/os/clock.h"

enum { MOST_REPLY_BYTES = 64 << 20, MOST_PAGES = 100, UNSTATED_PAUSE_S = 60 };

static const struct http_retry_policy retries = {
    .attempts = 3, .attempt_s = 15, .first_pause_s = 1, .total_s = 90};

void forge_answer_release(struct forge_answer *answer)
{
    json_decref(answer->json);
}

const char *forge_field(const json_t *object, const char *path)
{
    AUTO(string_list) keys = {0};
    string_list_split(&keys, path, strlen(path), '.');
    FOR_EACH (key, keys.items, keys.count)
        object = json_object_get(object, *key);
    return json_string_value(object);
}

void forge_read_labels(const json_t *object, struct string_list *labels)
{
    const json_t *all = json_object_get(object, "labels");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *label = json_array_get(all, i);
        const char *name = forge_field(label, json_is_object(label) ? "name" : "");
        if (name)
            string_list_add(labels, name);
    }
}

/* GitHub's has an x- in front, and GitLab's has not. */
static const char *limit_header(const struct http_reply *reply, const char *name)
{
    const char *value = http_reply_header(reply, name);
    return value ? value : http_reply_header(reply, name + strlen("x-"));
}

static bool is_spent(const struct http_reply *reply)
{
    return string_equal(limit_header(reply, "x-ratelimit-remaining"), "0");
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
    const char *reset = is_spent(reply) ? limit_header(reply, "x-ratelimit-reset") : NULL;
    reply->wait_s =
        reset ? fmax(0, strtod(reset, NULL) - (double)clock_unix_s()) : UNSTATED_PAUSE_S;
}

bool forge_request(struct forge *forge, const char *method, const char *url, const char *key,
                   const char *value, struct forge_answer *answer, struct error *err)
{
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
                                   .headers = &forge->headers,
                                   .certificates = forge->certificates,
                                   .body = key ? &body : NULL,
                                   .reply_limit = MOST_REPLY_BYTES,
                                   .unrepeatable = string_equal(method, "POST"),
                                   .retries = &retries,
                                   .review = review};
    AUTO(http_reply) reply = {0};
    bool done = http_send(&request, &reply, err);
    forge->status = reply.status;
    forge->limited = is_rate_limit(&reply);
    if (!done)
        return error_prefix(err, "%s%s", forge->kind->name,
                            forge->limited ? "'s rate limit is used up" : "");
    const char *link = http_reply_header(&reply, "link");
    answer->has_next_page = link && strstr(link, "rel=\"next\"");
    answer->json = json_loadb(text_string(&reply.body), reply.body.length, JSON_ALLOW_NUL, NULL);
    return answer->json || error_set(err, "%s's answer is not JSON", forge->kind->name);
}

/* `path` is below the repository. With a `comment`, that is the request's body. */
static bool call(struct forge *forge, const char *method, const char *path, const char *comment,
                 struct forge_answer *answer, struct error *err)
{
    if (!forge->api)
        return error_set(err, "the job's variables do not say where %s's API is",
                         forge->kind->name);
    AUTO_FREE char *url = alloc_format("%s/%s", forge->api, path);
    return forge_request(forge, method, url, comment ? "body" : NULL, comment, answer, err);
}

bool forge_get(struct forge *forge, const char *path, struct forge_answer *answer,
               struct error *err)
{
    return call(forge, "GET", path, NULL, answer, err);
}

bool forge_get_pull(struct forge *forge, int64_t number, struct pull *pull, struct error *err)
{
    AUTO_FREE char *path = alloc_format("%s/%" PRId64, forge->kind->api.pulls, number);
    AUTO(forge_answer) answer = {0};
    if (!forge_get(forge, path, &answer, err))
        return false;
    forge->kind->api.read_pull(pull, answer.json);
    return pull->head ||
           error_set(err, "%s's answer is not a %s", forge->kind->name, forge->kind->pull_name);
}

bool forge_commit_labels(struct forge *forge, const char *commit, struct string_list *labels,
                         struct error *err)
{
    AUTO_FREE char *path = alloc_format("%s/%s/%s?per_page=100", forge->kind->api.commits, commit,
                                        forge->kind->api.pulls);
    AUTO(forge_answer) answer = {0};
    if (!forge_get(forge, path, &answer, err))
        return false;
    for (size_t i = 0; i < json_array_size(answer.json); i++)
        forge_read_labels(json_array_get(answer.json, i), labels);
    return true;
}

/* Anyone can copy the marker into a comment, so the author counts too. *id is 0 if none is ours. */
static bool find_comment(struct forge *forge, int64_t number, const char *marker, int64_t *id,
                         struct error *err)
{
    AUTO_FREE char *login = NULL;
    AUTO_FREE char *all = forge->kind->api.comment_path(number, 0);
    *id = 0;
    /* By number, and not by the link's URL, so that the token goes to no other place. */
    for (int page = 1; page <= MOST_PAGES; page++) {
        AUTO_FREE char *path =
            alloc_format("%s?%sper_page=100&page=%d", all, forge->kind->api.comments_query, page);
        AUTO(forge_answer) answer = {0};
        if (!forge_get(forge, path, &answer, err))
            return false;
        for (size_t i = 0; i < json_array_size(answer.json) && !*id; i++) {
            const json_t *comment = json_array_get(answer.json, i);
            const char *body = forge_field(comment, "body");
            if (!body || !string_starts_with(body, marker))
                continue;
            if (!login && !(login = forge->kind->api.own_login(forge)))
                return error_set(err, "%s does not say whose the token is", forge->kind->name);
            if (string_equal(forge_field(comment, forge->kind->api.author), login))
                *id = json_integer_value(json_object_get(comment, "id"));
        }
        if (*id || !answer.has_next_page)
            return true;
    }
    return error_set(err, "the %s has more than %d pages of comments", forge->kind->pull_name,
                     MOST_PAGES);
}

bool forge_keep_comment(struct forge *forge, int64_t number, const char *body, bool may_add,
                        struct error *err)
{
    AUTO_FREE char *marker = alloc_substring(body, strcspn(body, "\n"));
    /* A post whose answer was lost may have worked, and a comment may be deleted under us. Either
     * way, looking again tells what to do. */
    for (int round = 0; round < 2; round++) {
        int64_t id;
        if (!find_comment(forge, number, marker, &id, err))
            return false;
        AUTO_FREE char *path = forge->kind->api.comment_path(number, id);
        AUTO(forge_answer) answer = {0};
        if ((!id && !may_add) ||
            call(forge, id ? forge->kind->api.edit_method : "POST", path, body, &answer, err))
            return true;
        if (id ? forge->status != 404 : forge->status && forge->status < 500)
            return false;
    }
    return false;
}
