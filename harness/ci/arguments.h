/* The flags that the Action's inputs amount to. */
#pragma once

#include "harness/ci/job.h"

/* From the inputs `args` and `config`. A step may come to `run` or to `compare`, so the flags of
 * both are taken. */
bool arguments_parse(const struct job *job, struct options *options, struct error *err);
/* Drops those that this command does not take. */
void arguments_narrow(struct options *options, const struct syntax *syntax);
/* Shell lines that repeat the measurement elsewhere; NULL if the result does not say what it was.
 * The caller frees them. */
char *arguments_to_repeat(const struct job *job, const struct result *result);
