/* The comment on a pull request. That it cannot be posted never changes a verdict. */
#pragma once

#include "harness/ci/job.h"
#include "harness/report/result/pull_request_comment.h"

/* What both the summary and the comment say: `review`, with the job's link and how to repeat it. */
void comment_write(const struct job *job, struct pull_request_comment review, size_t most_bytes,
                   struct text *out);
/* On the event's own pull request. */
void comment_post(struct job *job, const struct pull_request_comment *review);
/* For `mode: comment`: posts the results that another run saved. They are a stranger's files, so
 * they decide only what the comment says, and not where it goes. */
bool comment_relay(struct job *job, struct error *err);
