/* The comment on a pull request. That it cannot be posted never changes a verdict. */
#pragma once

#include "harness/ci/job.h"
#include "harness/report/result/pull_request_comment.h"

/* What both the summary and the comment say. Release it whatever it holds. */
struct account {
    struct review review;
    char *command;
    char *job_url;
};

/* `result` is NULL if there is none, and `failure` says why. */
void account_init(struct account *account, const struct job *job, const struct result *result,
                  const char *failure);
void account_release(struct account *account);

/* On the event's own pull request. */
void comment_post(struct job *job, const struct review *review);
/* For `mode: comment`: posts the results that another run saved. They are a stranger's files, so
 * they decide only what the comment says, and not where it goes. */
bool comment_relay(struct job *job, struct error *err);
