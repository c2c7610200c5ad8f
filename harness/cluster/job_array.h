/* Runs each shard as a task of a Slurm job array, and stores each result as it comes.
 *
 * A task has finished once its status file is there. Slurm is asked only which tasks will never
 * write one, so this needs no accounting, and rides out a controller that is down. */
#pragma once

#include "harness/cluster/job_folder.h"
#include "harness/measure/sitting.h"

struct job_array {
    /* The caller's: */
    const struct measure_context *context;
    const char *repository;
    struct job_folder job_folder;
    size_t shards;
    int attempts;
    bool backfills;
    struct string_list command; /* benchreg's path, its command and their arguments */
    struct string_list options; /* for sbatch */
    struct string_list sides; /* of a comparison: their names, as the tasks are given only hashes */
    /* What comes of it: */
    struct result *results; /* by their shard, so that the report's order is not left to chance */
    struct runs salvaged;   /* what a backfill's lost tasks had finished */
    bool may_be_running;    /* not all tasks are known to have ended, so the folder must stay */
    /* Its own: */
    struct task *tasks;
    struct slurm_job *jobs;
    size_t job_count;
    size_t finished;
    double last_answer_s;
    double all_submitted_s; /* when last no task was left due */
    bool cancelled;
};

/* On an error or a signal, it cancels what is left. */
bool job_array_run(struct job_array *array, struct error *err);
void job_array_release(struct job_array *array);
