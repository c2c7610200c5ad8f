#include "adapters/git/data_branch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/git/git.h"
#include "adapters/git/remote.h"
#include "adapters/os/clock.h"
#include "adapters/os/digest.h"
#include "adapters/os/files.h"

#define TIP "refs/benchreg/tip"
#define READ "refs/benchreg/read"
#define UNREAD "unread"
#define NOTICE "BENCHREG.md"
#define HERE "--git-dir=."

/* A lost race means that someone else has won one, so the first number is how many may race. */
enum { MOST_RACES = 50, MOST_REFUSALS = 2 };

static const char notice[] = "This branch holds benchmark results, one file for each measurement.\n"
                             "To read them: `benchreg merge results/*/*.json`.\n";

/* What a killed git leaves behind. */
static const char *const locks[] = {"config.lock",  "HEAD.lock",        "index.lock",
                                    "shallow.lock", "packed-refs.lock", (TIP ".lock"),
                                    (READ ".lock")};

static bool remove_inside(const struct data_branch *branch, const char *name, struct error *err)
{
    AUTO_FREE char *path = path_join(branch->folder, name);
    return tree_remove(path, err);
}

static bool open_folder(const struct data_branch *branch, struct error *err)
{
    AUTO_FREE char *ref = alloc_format("refs/heads/%s", branch->name);
    if (!folder_make(branch->folder, err))
        return false;
    if (!git_run(branch->folder, NULL, err, "check-ref-format", ref, NULL))
        return error_set(err, "git does not allow that name for a branch");
    FOR_EACH (lock, locks, COUNT_OF(locks))
        if (!remove_inside(branch, *lock, err))
            return false;
    AUTO_FREE char *format =
        git_ask(branch->repository, NULL, "rev-parse", "--show-object-format", NULL);
    AUTO_FREE char *hash = alloc_format("GIT_DEFAULT_HASH=%s", format ? format : "sha1");
    return git_run(branch->folder, NULL, err, hash, "init", "--quiet", "--bare",
                   "--template=", NULL);
}

/* NULL if there is no such object. */
static char *look_up(const struct data_branch *branch, const char *name)
{
    return git_ask(branch->folder, NULL, HERE, "rev-parse", "--quiet", "--verify", name, NULL);
}

/* Sets *tip, and TIP, to the branch as it is now. *tip is NULL if there is none. */
static bool catch_up(const struct data_branch *branch, const struct git_link *link, char **tip,
                     struct error *err)
{
    AUTO_FREE char *theirs = NULL;
    alloc_replace(tip, NULL);
    if (!git_link_tip(link, branch->folder, branch->name, &theirs, err))
        return false;
    if (!theirs)
        return true;
    AUTO_FREE char *ours = look_up(branch, TIP);
    AUTO_FREE char *refspec = alloc_format("+refs/heads/%s:" TIP, branch->name);
    /* The newest commit has every file, so the first fetch needs no other. */
    if (!string_equal(ours, theirs) &&
        !git_link_run(link, branch->folder, NULL, err, HERE, "fetch", "--quiet", "--no-tags",
                      ours ? "--quiet" : "--depth=1", GIT_LINK, refspec, NULL))
        return false;
    AUTO_FREE char *mark = look_up(branch, TIP ":" NOTICE);
    *tip = look_up(branch, TIP);
    return mark || error_set(err, "it has no " NOTICE ", so it is not benchreg's; name another");
}

/* A two-way merge into an empty folder writes only the files that differ. */
static bool check_out_unread(const struct data_branch *branch, struct error *err)
{
    AUTO_FREE char *unread = path_join(branch->folder, UNREAD);
    AUTO_FREE char *read = look_up(branch, READ);
    return folder_make(unread, err) &&
           git_run(branch->folder, NULL, err, HERE, "read-tree", read ? read : "--empty", NULL) &&
           git_run(branch->folder, NULL, err, HERE, "--work-tree=" UNREAD, "-c",
                   "core.symlinks=false", "read-tree", "-m", "-u", read ? read : TIP,
                   read ? TIP : NULL, NULL);
}

static void list_unread(const struct data_branch *branch, struct string_list *paths)
{
    AUTO(string_list) entries = {0};
    tree_list_stamped(branch->folder, UNREAD "/results", &entries);
    FOR_EACH (entry, entries.items, entries.count) {
        AUTO_FREE char *name = alloc_substring(*entry, strcspn(*entry, "\t"));
        if (string_ends_with(name, ".json"))
            string_list_add_owned(paths, path_join(branch->folder, name));
    }
}

bool data_branch_fetch(const struct data_branch *branch, struct string_list *paths,
                       struct error *err)
{
    AUTO(git_link) link = {0};
    git_link_init(&link, branch->repository, branch->remote, false);
    git_link_take_transport(&link, branch->repository);
    AUTO_FREE char *tip = NULL;
    if (!open_folder(branch, err) || !remove_inside(branch, UNREAD, err) ||
        !catch_up(branch, &link, &tip, err) || (tip && !check_out_unread(branch, err)))
        return error_prefix(err, "cannot read the branch %s", branch->name);
    list_unread(branch, paths);
    return true;
}

bool data_branch_mark_read(const struct data_branch *branch, struct error *err)
{
    AUTO_FREE char *unread = path_join(branch->folder, UNREAD);
    return !folder_exists(unread) ||
           (git_run(branch->folder, NULL, err, HERE, "update-ref", READ, TIP, NULL) &&
            tree_remove(unread, err));
}

static bool stage(const struct data_branch *branch, const char *path, const struct text *content,
                  struct error *err)
{
    AUTO_FREE char *scratch = path_join(branch->folder, "staged");
    if (!file_write(scratch, content, err))
        return false;
    AUTO_FREE char *blob =
        git_ask(branch->folder, err, HERE, "hash-object", "-w", "--no-filters", "staged", NULL);
    return blob && tree_remove(scratch, err) &&
           git_run(branch->folder, NULL, err, HERE, "update-index", "--add", "--cacheinfo",
                   "100644", blob, path, NULL);
}

/* The new commit's hash, or NULL. `parent` is NULL for the branch's first. */
static char *commit_file(const struct data_branch *branch, const char *parent, const char *path,
                         const struct text *document, const char *subject, struct error *err)
{
    AUTO(text) notice_text = {0};
    text_append(&notice_text, notice);
    if (!git_run(branch->folder, NULL, err, HERE, "read-tree", parent ? parent : "--empty", NULL) ||
        (!parent && !stage(branch, NOTICE, &notice_text, err)) ||
        !stage(branch, path, document, err))
        return NULL;
    AUTO_FREE char *tree = git_ask(branch->folder, err, HERE, "write-tree", NULL);
    if (!tree)
        return NULL;
    return git_ask(branch->folder, err, HERE, "-c", "user.name=benchreg", "-c",
                   "user.email=benchreg@localhost", "commit-tree", "--no-gpg-sign", "-m", subject,
                   tree, parent ? "-p" : NULL, parent, NULL);
}

static bool push(const struct data_branch *branch, const struct git_link *link, const char *commit,
                 struct error *err)
{
    AUTO_FREE char *refspec = alloc_format("%s:refs/heads/%s", commit, branch->name);
    return git_link_run(link, branch->folder, NULL, err, HERE, "push", "--quiet", "--no-signed",
                        GIT_LINK, refspec, NULL);
}

/* At random, or those who met would meet again. */
static bool give_way(int attempt)
{
    double longest_s = fmin(5, 0.2 * (attempt + 1));
    return clock_sleep(longest_s * (double)(system_random_seed() % 1000) / 1000);
}

static bool publish_at(const struct data_branch *branch, const struct git_link *link,
                       const char *path, const struct text *document, const char *subject,
                       struct error *err)
{
    AUTO_FREE char *on_tip = alloc_format(TIP ":%s", path);
    AUTO_FREE char *tip = NULL;
    int refusals = 0;
    for (int attempt = 0; attempt < MOST_RACES; attempt++) {
        AUTO_FREE char *previous = alloc_string(tip);
        struct error problem;
        if (!catch_up(branch, link, &tip, &problem))
            return error_set(err, "%s", problem.message);
        AUTO_FREE char *present = tip ? look_up(branch, on_tip) : NULL;
        if (present)
            return true;
        /* With no rival in sight, the push may still have met one that held the branch's lock. */
        refusals = attempt && string_equal(previous, tip) ? refusals + 1 : 0;
        AUTO_FREE char *commit = NULL;
        if (refusals == MOST_REFUSALS ||
            !(commit = commit_file(branch, tip, path, document, subject, err)))
            return false;
        if (push(branch, link, commit, err))
            return git_run(branch->folder, NULL, err, HERE, "update-ref", TIP, commit, NULL);
        if (!give_way(attempt))
            return false;
    }
    return false;
}

bool data_branch_publish(const struct data_branch *branch, const struct text *document,
                         const char *subject, struct error *err)
{
    char *content[] = {document->data, NULL};
    AUTO_FREE char *digest = digest_strings(&(struct string_list){content, document->length > 0});
    /* Small folders keep each commit small. */
    AUTO_FREE char *path = alloc_format("results/%.2s/%s.json", digest, digest + 2);
    AUTO(git_link) link = {0};
    git_link_init(&link, branch->repository, branch->remote, true);
    git_link_take_transport(&link, branch->repository);
    return (open_folder(branch, err) && remove_inside(branch, UNREAD, err) &&
            publish_at(branch, &link, path, document, subject, err)) ||
           error_prefix(err, "cannot add to the branch %s", branch->name);
}
