/* Job arrays, through sbatch, squeue and scancel. Nothing here needs Slurm's accounting. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"

struct slurm_job {
    char id[24];
    char cluster[64]; /* empty: the local one */
};

struct slurm_array {
    const char *name;
    const char *indexes;               /* as --array takes them */
    const struct string_list *options; /* the user's, which override ours */
    const struct string_list *script;  /* its path, and its arguments */
};

enum slurm_phase {
    SLURM_WAITING,
    SLURM_RUNNING,
    SLURM_COMPLETED, /* its script exited with 0 */
    SLURM_LOST,      /* it ended in any other way */
};

struct slurm_task {
    size_t index;
    enum slurm_phase phase;
    char state[32];
    char place[128]; /* its node, or why it waits */
};

struct slurm_tasks {
    struct slurm_task *items;
    size_t count;
};

/* Adds one of sbatch's options as a user types it: `--qos=high`, `--qos high` or `-A lab`. Refuses
 * those that would leave no array to follow. */
bool slurm_add_option(struct string_list *options, const char *typed, struct error *err);

/* Each task gets a node to itself, and all of `env`. A first SIGINT or SIGTERM stops none of these,
 * as a job whose id was lost could never be cancelled. */
bool slurm_submit(const struct slurm_array *array, const struct string_list *env,
                  struct slurm_job *job, struct error *err);
/* Adds the tasks that Slurm still knows. It forgets them some minutes after they end. */
bool slurm_list(const struct slurm_job *job, const struct string_list *env,
                struct slurm_tasks *tasks, struct error *err);
bool slurm_cancel(const struct slurm_job *job, const struct string_list *env, struct error *err);

void slurm_tasks_release(struct slurm_tasks *tasks);

/* task.sh, which says what it takes and what it leaves. */
const char *slurm_task_script(void);
