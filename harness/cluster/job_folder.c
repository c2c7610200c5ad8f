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

static bool make_folder(struct parcel *parcel, const char *parent, struct error *err)
{
    if (!folder_make(parent, err))
        return false;
    AUTO_FREE char *absolute = realpath(parent, NULL);
    if (!absolute)
        return error_set_errno(err, "cannot find %s", parent);
    AUTO_FREE char *id = system_unique_id();
    parcel->name = alloc_format("benchreg-%.8s", id);
    AUTO_FREE char *folder = path_join(absolute, parcel->name);
    if (mkdir(folder, 0700) != 0)
        return error_set_errno(err, "cannot make %s", folder);
    parcel->folder = alloc_string(folder);
    return folder_make_ignored(folder, err);
}

/* It keeps its file's name, which may be the suite's. */
static bool add_config(struct parcel *parcel, const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(err, "the nodes cannot read the config from %s; save it to a file", path);
    const char *slash = strrchr(path, '/');
    AUTO_FREE char *folder = path_join(parcel->folder, "config");
    parcel->config = path_join(folder, slash ? slash + 1 : path);
    parcel->config_source = realpath(path, NULL);
    AUTO(text) content = {0};
    return config_copy_without_urls(path, &content, err) && folder_make(folder, err) &&
           file_write(parcel->config, &content, err);
}

bool parcel_init(struct parcel *parcel, const char *parent, const char *config_path,
                 struct error *err)
{
    if (!make_folder(parcel, parent, err))
        return error_append(err, "; --folder names one that you and the nodes can write in");
    parcel->script = path_join(parcel->folder, "task.sh");
    AUTO(text) script = {0};
    text_append(&script, slurm_task_script());
    return file_write(parcel->script, &script, err) && add_config(parcel, config_path, err);
}

/* The working tree's copy of the config loses its webhooks' URLs as well. */
static bool remove_urls(const struct parcel *parcel, const char *repository, const char *tree,
                        struct error *err)
{
    size_t length = strlen(repository);
    const char *source = parcel->config_source;
    if (!source || !string_starts_with(source, repository) || source[length] != '/')
        return true;
    const char *path = source + length + 1;
    AUTO_FREE char *copy = path_join(tree, path);
    AUTO_FREE char *copy_digest = digest_file(copy);
    AUTO_FREE char *clean_digest = digest_file(parcel->config);
    AUTO(text) clean = {0};
    return !file_exists(copy) || string_equal(copy_digest, clean_digest) ||
           (file_read(parcel->config, SIZE_MAX, &clean, err) &&
            git_snapshot_substitute(tree, path, &clean, err));
}

bool parcel_add_working_tree(const struct parcel *parcel, const char *repository,
                             const char *commit, const struct config *config, struct error *err)
{
    AUTO_FREE char *tree = path_join(parcel->folder, "tree");
    return (git_snapshot(repository, commit, tree, err) &&
            tree_copy(repository, &config->inputs, tree, true, err) &&
            remove_urls(parcel, repository, tree, err)) ||
           error_prefix(err, "cannot copy the working tree for the nodes");
}

bool parcel_add_history(const struct parcel *parcel, struct store *store, struct error *err)
{
    AUTO_FREE char *path = path_join(parcel->folder, HISTORY_NAME);
    return store_snapshot(store, path, err);
}

bool parcel_add_acceptances(const struct parcel *parcel, struct store *store, struct error *err)
{
    AUTO(acceptances) acceptances = {0};
    if (!store_list_acceptances(store, &acceptances, err))
        return false;
    if (!acceptances.count)
        return true;
    AUTO_FREE char *path = path_join(parcel->folder, HISTORY_NAME);
    struct store *copy = store_open(path, STORE_WRITE, err);
    bool ok = copy && merge_add(copy, &(struct runs){0}, &acceptances, NULL, err);
    store_close(copy);
    return ok;
}

void parcel_release(struct parcel *parcel)
{
    FREE_EACH(parcel->name, parcel->folder, parcel->script, parcel->config, parcel->config_source);
    *parcel = (struct parcel){0};
}
