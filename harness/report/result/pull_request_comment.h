/* A verdict as Markdown for a pull request or a job's summary: what changed first, the rest folded
 * away. All of it is escaped but `job_url`. */
#pragma once

#include "core/base/text.h"
#include "core/verdict/result.h"

struct pull_request_comment {
    const struct result *result; /* sorted worst first; NULL if there is none */
    const char *failure;         /* why there is none */
    /* These may be NULL. */
    const char *command; /* that repeats the measurement */
    const char *aside;   /* a last remark */
    const char *job_url;
    const char *project; /* what a suite with no name is called */
};

/* Appends at most `most_bytes`, which must be some thousands. What had to go is counted. */
void pull_request_comment_write(const struct pull_request_comment *comment, size_t most_bytes,
                                struct text *out);
