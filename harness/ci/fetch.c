#include <string.h>
#include <strings.h>

#include "adapters/forge/api.h"
#include "adapters/git/checkout.h"
#include "adapters/git/diff.h"
#include "adapters/git/git.h"
#include "adapters/git/shallow.h"
#include "adapters/os/files.h"
#include "harness/ci/arguments.h"
#include "harness/ci/origin.h"
#include "harness/ci/steps.h"
#include "harness/exchange/merge.h"
#include "harness/revisions/base_fallback.h"

/* Enough ancestors for `run` to find its baseline among, where only some were measured. */
enum { HISTORY_DEPTH = 256 };

struct checkout {
    const char *root;
    struct git_link origin;
    struct revision head;
};

static void checkout_release(struct checkout *checkout)
{
    git_link_release(&checkout->origin);
    revision_release(&checkout->head);
}

static bool is_proposal(const struct job *job)
{
    return job->forge.event.trigger == TRIGGER_PULL || job->forge.event.trigger == TRIGGER_QUEUE;
}

/* Sets the base to where the head parted from `other`, unless that is the head itself. */
static bool set_base(struct job *job, const struct checkout *checkout, const char *other,
                     struct error *err)
{
    const char *head = checkout->head.commit;
    AUTO(revision) base = {0};
    if (!shallow_fetch_between(checkout->root, &checkout->origin, other, head, err) ||
        !git_merge_base(checkout->root, other, head, &base, err))
        return error_prefix(err, "cannot get the base, %.10s", other);
    if (!string_equal(base.commit, head))
        job_set(job, JOB_BASE, base.commit);
    return true;
}

/* A trial merge goes against its first parent, and a branch against its merge base. Mixing
 * them would blame a change for all that its target has gained since it forked. */
static bool find_proposal_base(struct job *job, const struct checkout *checkout, struct error *err)
{
    const struct string_list *parents = &checkout->head.parents;
    bool is_trial_merge =
        parents->count == 2 && string_equal(parents->items[1], job->forge.event.pull.head);
    return set_base(job, checkout, is_trial_merge ? parents->items[0] : job->forge.event.base,
                    err) &&
           (job_get(job, JOB_BASE) ||
            error_set(err, "the checkout has none of the proposed change; %s",
                      job->forge.kind->advice.no_change));
}

/* A new or rewritten branch goes against the place where it left the default one. */
static bool find_push_base(struct job *job, const struct checkout *checkout, struct error *err)
{
    const struct forge_event *event = &job->forge.event;
    bool is_default = !event->default_branch || string_equal(event->branch, event->default_branch);
    bool found = !event->base || set_base(job, checkout, event->base, err);
    if (is_default || (event->base && job_is(job, JOB_BASE, event->base)))
        return found;
    job_set(job, JOB_BASE, NULL);
    AUTO_FREE char *tip = NULL;
    return git_link_tip(&checkout->origin, checkout->root, event->default_branch, &tip, err) &&
           (!tip || set_base(job, checkout, tip, err));
}

/* LABEL accepts every benchmark, and LABEL:GLOB those that match, as does a scoped LABEL::GLOB. */
static void add_acceptance(const struct job *job, const char *label, struct text *acceptances)
{
    const char *wanted = job_get(job, "accept-label");
    size_t length = strlen(wanted);
    if (strncasecmp(label, wanted, length) != 0 || strchr(label, '\n') ||
        (label[length] && label[length] != ':'))
        return;
    const char *pattern = label[length] ? label + length + 1 : "*";
    AUTO_FREE char *glob = alloc_string(pattern + strspn(pattern, ": "));
    for (char *space; (space = strchr(glob, ' '));)
        *space = '?';
    if (*glob)
        text_printf(acceptances, "%s the %s has the label %s\n", glob, job->forge.kind->pull_name,
                    label);
}

/* They are asked for afresh, because a job that is run again gets its old event. They are asked for
 * in the queue and after the merge too, or the same slowdown would fail there. */
static void find_acceptances(struct job *job, const char *head)
{
    if (!job_get(job, "accept-label") || !job_get(job, JOB_BASE))
        return;
    int64_t number = job->forge.event.pull.number;
    AUTO(pull) now = {0};
    struct error err;
    bool known = number ? forge_get_pull(&job->forge, number, &now, &err)
                        : forge_commit_labels(&job->forge, head, &now.labels, &err);
    if (!known)
        invocation_note(job->invocation, NOTE_WARNING,
                        "cannot ask for the labels, so only those in the event count: %s",
                        err.message);
    const struct string_list *labels = known ? &now.labels : &job->forge.event.pull.labels;
    AUTO(text) acceptances = {0};
    FOR_EACH (label, labels->items, labels->count)
        add_acceptance(job, *label, &acceptances);
    job_set(job, JOB_ACCEPTANCES, text_string(&acceptances));
}

static bool fetch_commits(struct job *job, struct checkout *checkout, struct error *err)
{
    git_link_init(&checkout->origin, checkout->root, "origin", false);
    if (!git_resolve(checkout->root, "HEAD", &checkout->head, err))
        return false;
    enum trigger trigger = job->forge.event.trigger;
    bool measures = job_is(job, "mode", "measure");
    if (measures && is_proposal(job) && !find_proposal_base(job, checkout, err))
        return false;
    struct error problem;
    if (measures && trigger == TRIGGER_PUSH && !find_push_base(job, checkout, &problem))
        job_annotate(job, "warning", "only the history can judge this push: %s", problem.message);
    if (job_get(job, JOB_HISTORY) &&
        !shallow_fetch_behind(checkout->root, &checkout->origin, checkout->head.commit,
                              HISTORY_DEPTH, &problem))
        job_annotate(job, "warning", "cannot fetch the earlier commits: %s", problem.message);
    if (job_get(job, JOB_BASE) &&
        !shallow_fetch_behind(checkout->root, &checkout->origin, job_get(job, JOB_BASE),
                              1 + FALLBACK_MOST_ANCESTORS, &problem))
        job_annotate(job, "warning", "cannot fetch the base's ancestors: %s", problem.message);
    find_acceptances(job, checkout->head.commit);
    return true;
}

/* A cache that cannot be used would else fail every job until it expired. */
static struct store *open_history(const struct job *job, struct error *err)
{
    AUTO_FREE char *path = job_database_path(job);
    struct store *store = store_open(path, STORE_WRITE, err);
    if (store && store_erase_old_output(store, err))
        return store;
    if (store) {
        store_close(store);
        return NULL;
    }
    job_annotate(job, "warning", "the cached history is put aside: %s", err->message);
    const char *folder = job_get(job, JOB_HISTORY);
    return tree_remove(folder, err) && folder_make(folder, err) ? store_open(path, STORE_WRITE, err)
                                                                : NULL;
}

/* All at once if it can be, and else one by one, so that a bad file costs only itself. */
static void take_in(const struct job *job, struct store *store, const struct string_list *paths)
{
    struct error err;
    if (!paths->count || merge_add_files(store, paths, NULL, NULL, &err))
        return;
    FOR_EACH (path, paths->items, paths->count)
        if (!merge_add_files(store, &(struct string_list){path, 1}, NULL, NULL, &err))
            job_annotate(job, "warning", "a file of the data branch is left out: %s", err.message);
}

static void read_data_branch(const struct job *job, struct store *store)
{
    AUTO_FREE char *folder = NULL;
    struct data_branch branch = origin_data_branch(job, &folder);
    AUTO(string_list) paths = {0};
    struct error err;
    bool fetched = data_branch_fetch(&branch, &paths, &err);
    if (fetched) {
        invocation_note(job->invocation, NOTE_STEP, "%s has %zu new result%s", branch.name,
                        paths.count, paths.count == 1 ? "" : "s");
        take_in(job, store, &paths);
    }
    if (!fetched || !data_branch_mark_read(&branch, &err))
        job_annotate(job, "warning", "the history may be incomplete: %s", err.message);
}

static bool fetch_history(const struct job *job, struct error *err)
{
    struct store *store = open_history(job, err);
    bool will_compare = job_get(job, "shard") && job_get(job, JOB_BASE);
    if (store && job_is(job, "history", "branch") && !will_compare)
        read_data_branch(job, store);
    store_close(store);
    return store != NULL;
}

/* The base and the ancestors that may stand in for it; or, with no base, the nearest commit in the
 * history, which `run` builds to confirm a change. */
static void list_commits_to_build(const struct job *job, const struct checkout *checkout,
                                  struct string_list *commits)
{
    const char *base = job_get(job, JOB_BASE);
    AUTO(string_list) measured = {0};
    AUTO(string_list) ancestors = {0};
    struct error ignored;
    if (!base)
        arguments_list_measured(job, &measured);
    if (base || measured.count)
        git_ancestry(checkout->root, base ? base : checkout->head.commit, true, &ancestors,
                     &ignored);
    size_t most = base ? 1 + FALLBACK_MOST_ANCESTORS : 1;
    FOR_EACH (commit, ancestors.items, ancestors.count)
        if (commits->count < most &&
            (base || (commit > ancestors.items && string_list_find_sorted(&measured, *commit))))
            string_list_add(commits, *commit);
}

/* An explanation reads the diff from the base, and its marks follow that to the pull request's own
 * last commit. Reading them makes a partial clone fetch their files. */
static void fetch_diffs(const struct job *job, const struct checkout *checkout)
{
    const char *const others[] = {job_get(job, JOB_BASE), job->forge.event.pull.head};
    if (!job_is(job, "explain", "true") || !git_is_partial(checkout->root))
        return;
    FOR_EACH (other, others, COUNT_OF(others)) {
        AUTO(git_diff) diff = {0};
        struct error ignored;
        if (*other)
            git_diff_read(checkout->root, *other, checkout->head.commit, &diff, &ignored);
    }
}

/* A base that is broken itself lets its repair pass. One that is only out of the job's reach must
 * not let every proposed change pass unmeasured. This may close the login. */
static bool fetch_files(const struct job *job, const struct checkout *checkout,
                        struct git_login *login, struct error *err)
{
    AUTO(string_list) commits = {0};
    list_commits_to_build(job, checkout, &commits);
    if (!commits.items)
        return true;
    /* A runner that is used again may have a submodule from an earlier job, at another commit. */
    string_list_add(&commits, checkout->head.commit);
    AUTO_FREE char *scratch = job_path(job, "prefetch");
    bool unreachable;
    if (git_prefetch(checkout->root, &commits, scratch, &unreachable, err))
        return true;
    if (unreachable) {
        git_login_release(login); /* git may have credentials of its own */
        bool still;
        struct error second;
        if (git_prefetch(checkout->root, &commits, scratch, &still, &second))
            return true;
    }
    if (unreachable && is_proposal(job))
        return error_prefix(err, "cannot fetch all that the base needs; run the job again, or %s",
                            job->forge.kind->advice.no_right_to_fetch);
    job_annotate(job, "warning", "cannot fetch all that %.10s needs: %s", commits.items[0],
                 err->message);
    return true;
}

bool step_fetch(struct job *job, struct error *err)
{
    if (job_is(job, "mode", "comment"))
        return true;
    AUTO(git_login) login = {0};
    if (!job_locate(job, err) || !origin_log_in(job, &login, err))
        return false;
    AUTO(checkout) checkout = {.root = job->invocation->repository};
    if (!fetch_commits(job, &checkout, err) ||
        (job_get(job, JOB_HISTORY) && !fetch_history(job, err)))
        return false;
    if (!job_is(job, "mode", "measure"))
        return true;
    fetch_diffs(job, &checkout);
    return fetch_files(job, &checkout, &login, err) &&
           plan_cached_build(job, checkout.head.commit, err);
}
