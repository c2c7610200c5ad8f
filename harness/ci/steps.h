/* A job's steps. In the Action they are separate processes, so that those which run the project's
 * code never have the token, and so that the runner can restore and save caches between them. */
#pragma once

#include "harness/ci/job.h"

/* Checks the inputs against the event, and tells action.yml what to restore and download. */
bool step_plan(struct job *job, struct error *err);
/* Gets the base with all that a checkout of it needs, the labels and the history. */
bool step_fetch(struct job *job, struct error *err);
/* For that step: chooses the build that outlives the job, if any does. */
bool plan_cached_build(struct job *job, const char *head, struct error *err);
/* Takes that build from an earlier job, or makes it and packs it for a later one. */
bool step_build(struct job *job, struct error *err);
/* Runs `run`, `compare` or `merge`. A bad verdict is no error. */
bool step_measure(struct job *job, struct error *err);
/* Reports, whatever became of the others, and sets the job's status. */
bool step_publish(struct job *job, struct error *err);
