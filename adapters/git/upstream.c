#include "adapters/git/upstream.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/git/git.h"
#include "adapters/git/remote.h"
#include "adapters/os/files.h"

#define BRANCHES "refs/heads/"
#define PRIVATE_REFS "refs/benchreg/watch/"

static char *tracking_setting(const char *root, const char *branch, const char *key)
{
    AUTO_FREE char *name = branch ? alloc_format("branch.%s.%s", branch, key) : NULL;
    AUTO_FREE char *value = name ? git_ask(root, NULL, "config", "--get", name, NULL) : NULL;
    return value && *value ? alloc_string(value) : NULL;
}

static const char *short_branch(const char *name)
{
    return name && string_starts_with(name, BRANCHES) ? name + strlen(BRANCHES) : name;
}

bool upstream_choose(struct upstream *upstream, const char *root, const char *remote,
                     const char *branch, struct error *err)
{
    AUTO_FREE char *head = git_ask(root, NULL, "symbolic-ref", "--quiet", "HEAD", NULL);
    const char *current = short_branch(head);
    AUTO_FREE char *tracked_remote = tracking_setting(root, current, "remote");
    AUTO_FREE char *tracked_branch = tracking_setting(root, current, "merge");
    if (!branch && !tracked_branch && !(remote && current))
        return error_set(err, "%s; name what to follow with --remote and --branch",
                         current ? "this branch has no upstream" : "HEAD is on no branch");
    upstream->remote = alloc_string(remote ? remote : tracked_remote ? tracked_remote : "origin");
    upstream->branch = alloc_string(short_branch(branch           ? branch
                                                 : tracked_branch ? tracked_branch
                                                                  : current));
    AUTO_FREE char *shown = url_without_credentials(upstream->remote);
    upstream->label = alloc_format("%s of %s", upstream->branch, shown);
    AUTO_FREE char *ref = alloc_format(BRANCHES "%s", upstream->branch);
    if (upstream->remote[0] == '-')
        return error_set(err, "'%s' cannot be a remote", shown);
    return git_run(root, NULL, err, "check-ref-format", ref, NULL) ||
           error_set(err, "'%s' cannot be the name of a branch", upstream->branch);
}

char *upstream_tip(const char *root, const char *key)
{
    AUTO_FREE char *commit = alloc_format(PRIVATE_REFS "%s^{commit}", key);
    return git_ask(root, NULL, "rev-parse", "--verify", commit, NULL);
}

/* A power cut can leave the ref locked, or empty, and git would then refuse it for ever. */
static void remove_broken_ref(const char *root, const char *key, const char *ref)
{
    AUTO_FREE char *path = git_path(root, ref, NULL);
    if (!path)
        return;
    AUTO_FREE char *lock = alloc_format("%s.lock", path);
    AUTO_FREE char *content = file_read_value("%s", path);
    AUTO_FREE char *tip = content ? upstream_tip(root, key) : NULL;
    remove(lock);
    if (!tip)
        remove(path);
}

static bool fetch(const struct upstream *upstream, const char *root, const char *ref,
                  struct error *err)
{
    AUTO_FREE char *refspec = alloc_format("+" BRANCHES "%s:%s", upstream->branch, ref);
    AUTO(git_link) link = {0};
    git_link_init(&link, root, upstream->remote, false);
    /* By its name, a remote keeps its settings, such as a partial clone's filter. An empty refmap
     * leaves its tracking branches alone. */
    AUTO_FREE char *url = strchr(upstream->remote, ':')
                              ? NULL
                              : git_ask(root, NULL, "remote", "get-url", upstream->remote, NULL);
    return git_link_run(&link, root, NULL, err, "fetch", "--quiet", "--no-tags", "--no-prune",
                        "--no-write-fetch-head", "--no-recurse-submodules",
                        "--refmap=", url ? upstream->remote : GIT_LINK, refspec, NULL);
}

bool upstream_fetch(const struct upstream *upstream, const char *root, const char *key,
                    struct error *err)
{
    AUTO_FREE char *ref = alloc_format(PRIVATE_REFS "%s", key);
    if (fetch(upstream, root, ref, err))
        return true;
    if (strstr(err->message, ref)) {
        remove_broken_ref(root, key, ref);
        if (fetch(upstream, root, ref, err))
            return true;
    }
    return error_prefix(err, "cannot fetch %s", upstream->label);
}

void upstream_release(struct upstream *upstream)
{
    free(upstream->remote);
    free(upstream->branch);
    free(upstream->label);
    *upstream = (struct upstream){0};
}
