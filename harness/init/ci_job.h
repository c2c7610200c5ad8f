/* The CI job that `benchreg init --ci` writes: the example in configs/ci/, suited to the project.
 */
#pragma once

#include "harness/init/plan.h"

/* In both, CONFIG_BLANK stands for the owner of the repository that benchreg is taken from. */
const char *ci_job_for_github(struct plan *plan, const char *default_branch);
const char *ci_job_for_gitlab(struct plan *plan);
