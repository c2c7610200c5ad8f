/* The shared folder of one `submit`. It holds all that the user could change while the tasks wait
 * in the queue, under the names that adapters/slurm/task.sh looks for, and gets what they write. */
#pragma once

#include "adapters/store/store.h"
#include "harness/config/config.h"

struct job_folder {
    char *name;
    char *path; /* absolute, as are the next two */
    char *script;
    char *config;
    char *config_source; /* the real path of the file that it is a copy of */
};

/* Makes a private folder in `parent`, with the batch script and a copy of the config. */
bool job_folder_init(struct job_folder *job, const char *parent, const char *config_path,
                     struct error *err);
/* With the config's `inputs`. `commit` is HEAD's. */
bool job_folder_add_working_tree(const struct job_folder *job, const char *repository,
                                 const char *commit, const struct config *config,
                                 struct error *err);
/* May be repeated while tasks are starting. */
bool job_folder_add_history(const struct job_folder *job, struct store *store, struct error *err);
/* In place of that, for tasks that judge without a history. */
bool job_folder_add_acceptances(const struct job_folder *job, struct store *store,
                                struct error *err);
/* Leaves the folder. */
void job_folder_release(struct job_folder *job);
