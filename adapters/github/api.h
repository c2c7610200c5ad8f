/* The little of GitHub's API that the Action uses. A rate limit is waited out if it ends soon. */
#pragma once

#include "adapters/github/event.h"
#include "core/base/text.h"

/* GitHub counts characters, of which there are never more than bytes. */
enum { GITHUB_COMMENT_BYTES = 65536 };

struct github {
    const char *url;
    const char *graphql_url; /* may be NULL */
    const char *repository;  /* OWNER/NAME */
    const char *token;       /* may be NULL */
    long status;             /* of the last answer; 0 if none came */
    bool limited;            /* that answer was a rate limit */
};

bool github_get_pull(struct github *github, int64_t number, struct pull *pull, struct error *err);
/* Adds the labels of the pull requests that brought, or would bring, this commit. */
bool github_commit_labels(struct github *github, const char *commit, struct string_list *labels,
                          struct error *err);
/* Sets the number of the open pull request with this source, branch and head; 0 if there is none.
 */
bool github_find_pull(struct github *github, struct pull *pull, const char *branch,
                      struct error *err);

/* Rewrites the comment that has the same first line as `body` and that this token's user wrote.
 * Where there is none, it adds one if `may_add`. */
bool github_keep_comment(struct github *github, int64_t number, const char *body, bool may_add,
                         struct error *err);
