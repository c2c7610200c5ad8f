/* The little of a forge's API that a job uses. A rate limit is waited out if it ends soon. */
#pragma once

#include "adapters/forge/forge.h"

bool forge_get_pull(struct forge *forge, int64_t number, struct pull *pull, struct error *err);
/* Adds the labels of the pull requests that brought, or would bring, this commit. */
bool forge_commit_labels(struct forge *forge, const char *commit, struct string_list *labels,
                         struct error *err);
/* Rewrites the comment that has the same first line as `body` and that this token's user wrote.
 * Where there is none, it adds one if `may_add`. */
bool forge_keep_comment(struct forge *forge, int64_t number, const char *body, bool may_add,
                        struct error *err);

/* The rest is for the forges' own modules. */
struct forge_answer {
    struct json_t *json;
    bool has_next_page;
};

void forge_answer_release(struct forge_answer *answer);
/* `key` and `value` are the one field of the body, which a NULL key leaves out. */
bool forge_request(struct forge *forge, const char *method, const char *url, const char *key,
                   const char *value, struct forge_answer *answer, struct error *err);
/* `path` is below the repository. */
bool forge_get(struct forge *forge, const char *path, struct forge_answer *answer,
               struct error *err);
/* The string at a path of keys such as "head.repo.full_name", or NULL. */
const char *forge_field(const struct json_t *object, const char *path);
/* Adds an object's `labels`, be they names or objects. */
void forge_read_labels(const struct json_t *object, struct string_list *labels);
