#include "harness/cluster/job_folder.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "adapters/git/snapshot.h"
#include "adapters/os/clock.h"
#include "adapters/os/copy.h"
#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "adapters/slurm/slurm.h"
#include "harness/cluster/config_copy.h"
#include "harness/exchange/merge.h"

#define HISTORY_NAME "history.db"

static bool make_folder(struct job_folder *job, const char *parent, struct error *err)
{
    if (!folder_make(parent, err))
        return false;
    AUTO_FREE char *absolute = realpath(parent, NULL);
    if (!absolute)
        return error_set_errno(err, "cannot find %s", parent);
    AUTO_FREE char *id = system_unique_id();
    job->name = alloc_format("benchreg-%.8s", id);
    AUTO_FREE char *folder = path_join(absolute, job->name);
    if (mkdir(folder, 0700) != 0)
        return error_set_errno(err, "cannot make %s", folder);
    job->path = alloc_string(folder);
    return folder_make_ignored(folder, err);
}

/* It keeps its file's name, which may be the suite's. */
static bool add_config(struct job_folder *job, const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(err, "the nodes cannot read the config from %s; save it to a file", path);
    const char *slash = strrchr(path, '/');
    AUTO_FREE char *folder = path_join(job->path, "config");
    job->config = path_join(folder, slash ? slash + 1 : path);
    job->config_source = realpath(path, NULL);
    AUTO(text) content = {0};
    return config_copy_without_urls(path, &content, err) && folder_make(folder, err) &&
           file_write(job->config, &content, err);
}

bool job_folder_init(struct job_folder *job, const char *parent, const char *config_path,
                     struct error *err)
{
    if (!make_folder(job, parent, err))
        return error_append(err, "; --folder names one that you and the nodes can write in");
    job->script = path_join(job->path, "task.sh");
    AUTO(text) script = {0};
    text_append(&script, slurm_task_script());
    return file_write(job->script, &script, err) && add_config(job, config_path, err);
}

/* The working tree's copy of the config loses its webhooks' URLs as well. */
static bool remove_urls(const struct job_folder *job, const char *repository, const char *tree,
                        struct error *err)
{
    size_t length = strlen(repository);
    const char *source = job->config_source;
    if (!source || !string_starts_with(source, repository) || source[length] != '/')
        return true;
    const char *path = source + length + 1;
    AUTO_FREE char *copy = path_join(tree, path);
    AUTO_FREE char *copy_digest = digest_file(copy);
    AUTO_FREE char *clean_digest = digest_file(job->config);
    AUTO(text) clean = {0};
    return !file_exists(copy) || string_equal(copy_digest, clean_digest) ||
           (file_read(job->config, SIZE_MAX, &clean, err) &&
            git_snapshot_substitute(tree, path, &clean, err));
}

bool job_folder_add_working_tree(const struct job_folder *job, const char *repository,
                                 const char *commit, const struct config *config, struct error *err)
{
    AUTO_FREE char *tree = path_join(job->path, "tree");
    return (git_snapshot(repository, commit, tree, err) &&
            tree_copy(repository, &config->inputs, tree, true, err) &&
            remove_urls(job, repository, tree, err)) ||
           error_prefix(err, "cannot copy the working tree for the nodes");
}

bool job_folder_add_history(const struct job_folder *job, struct store *store, struct error *err)
{
    AUTO_FREE char *path = path_join(job->path, HISTORY_NAME);
    return store_snapshot(store, path, err);
}

bool job_folder_add_acceptances(const struct job_folder *job, struct store *store,
                                struct error *err)
{
    AUTO(acceptances) acceptances = {0};
    if (!store_list_acceptances(store, &acceptances, err))
        return false;
    if (!acceptances.count)
        return true;
    AUTO_FREE char *path = path_join(job->path, HISTORY_NAME);
    struct store *copy = store_open(path, STORE_WRITE, err);
    bool ok = copy && merge_add(copy, &(struct runs){0}, &acceptances, NULL, err);
    store_close(copy);
    return ok;
}

void job_folder_release(struct job_folder *job)
{
    FREE_EACH(job->name, job->path, job->script, job->config, job->config_source);
    *job = (struct job_folder){0};
}
