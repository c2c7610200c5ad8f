/* How a job reaches the checkout's origin. All of this comes after job_locate(). */
#pragma once

#include "adapters/git/data_branch.h"
#include "adapters/git/settings.h"
#include "harness/ci/job.h"

/* Lets git fetch as the checkout did, from the job's own forge and no other server. */
bool origin_log_in(const struct job *job, struct git_login *login, struct error *err);
/* `folder` gets a string that the caller frees when done with the branch. */
struct data_branch origin_data_branch(const struct job *job, char **folder);
/* The error starts with what to do about it. */
bool origin_publish(const struct job *job, const struct text *document, const char *subject,
                    struct error *err);
