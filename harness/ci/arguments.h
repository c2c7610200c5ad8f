/* The flags that a job's inputs amount to. */
#pragma once

#include "harness/ci/job.h"

/* From the inputs `args` and `config`. A step may come to `run` or to `compare`, so the flags of
 * both are taken. */
bool arguments_parse(const struct job *job, struct options *options, struct error *err);
/* Sets up the invocation of a command that a step runs, with the job's database and output. */
bool arguments_prepare(const struct job *job, struct invocation *inner, struct error *err);
/* The same, and reads its config in silence. A fault is left for the step that measures to report.
 */
bool arguments_load_config(const struct job *job, struct invocation *inner);
/* Adds, sorted, the commits of which the history has a whole run of this suite on this machine. */
void arguments_list_measured(const struct job *job, struct string_list *commits);
/* Drops those that this command does not take. */
void arguments_narrow(struct options *options, const struct syntax *syntax);
/* Shell lines that repeat the measurement elsewhere; NULL if the result does not say what it was.
 * The caller frees them. */
char *arguments_to_repeat(const struct job *job, const struct result *result);
