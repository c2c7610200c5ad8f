/* Marks, in a pull request's files, the lines behind each regression. */
#pragma once

#include "core/verdict/result.h"
#include "harness/ci/job.h"

/* As at most so many warnings: first one for each regression, and then further lines. */
void annotate_lines(const struct job *job, const struct result *result, size_t most);
