/* The Action's steps. They are separate processes, so that the one which runs the project's code
 * never has the token, and so that the runner can restore and save caches between them. */
#pragma once

#include "harness/ci/job.h"

/* Checks the inputs against the event, and tells action.yml what to restore and download. */
bool step_plan(struct job *job, struct error *err);
/* Gets the base, the labels and the history. */
bool step_fetch(struct job *job, struct error *err);
/* Runs `run`, `compare` or `merge`. A bad verdict is no error. */
bool step_measure(struct job *job, struct error *err);
/* Reports, whatever became of the others, and gives the exit status as an output. */
bool step_publish(struct job *job, struct error *err);
