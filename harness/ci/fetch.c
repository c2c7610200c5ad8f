#include <string.h>
#include <strings.h>

#include "adapters/git/git.h"
#include "adapters/git/shallow.h"
#include "adapters/os/files.h"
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

/* GitHub's trial merge goes against its first parent, and a branch against its merge base. Mixing
 * them would blame a change for all that its target has gained since it forked. */
static bool find_proposal_base(struct job *job, const struct checkout *checkout, struct error *err)
{
    const struct string_list *parents = &checkout->head.parents;
    bool is_trial_merge =
        parents->count == 2 && string_equal(parents->items[1], job->event.pull.head);
    return set_base(job, checkout, is_trial_merge ? parents->items[0] : job->event.base, err) &&
           (job_get(job, JOB_BASE) ||
            error_set(err, "the checkout has none of the proposed change; leave out the `ref` of "
                           "actions/checkout"));
}

/* A new or rewritten branch goes against the place where it left the default one. */
static bool find_push_base(struct job *job, const struct checkout *checkout, struct error *err)
{
    const struct github_event *event = &job->event;
    bool is_default = !event->default_branch || string_equal(event->branch, event->default_branch);
    if (is_default || (event->base && !event->forced))
        return !event->base || set_base(job, checkout, event->base, err);
    AUTO_FREE char *tip = NULL;
    return git_link_tip(&checkout->origin, checkout->root, event->default_branch, &tip, err) &&
           (!tip || set_base(job, checkout, tip, err));
}

/* LABEL accepts every benchmark, and LABEL:GLOB those that match. */
static void add_acceptance(const char *label, const char *wanted, struct text *acceptances)
{
    size_t length = strlen(wanted);
    if (strncasecmp(label, wanted, length) != 0 || strchr(label, '\n') ||
        (label[length] && label[length] != ':'))
        return;
    const char *pattern = label[length] ? label + length + 1 : "*";
    AUTO_FREE char *glob = alloc_string(pattern + strspn(pattern, " "));
    for (char *space; (space = strchr(glob, ' '));)
        *space = '?';
    if (*glob)
        text_printf(acceptances, "%s the pull request has the label %s\n", glob, label);
}

/* They are asked for afresh, because a job that is run again gets its old event. They are asked for
 * in the queue and after the merge too, or the same slowdown would fail there. */
static void find_acceptances(struct job *job, const char *head)
{
    const char *wanted = job_get(job, "accept-label");
    if (!wanted || !job_get(job, JOB_BASE))
        return;
    int64_t number = job->event.pull.number;
    AUTO(pull) now = {0};
    struct error err;
    bool known = number ? github_get_pull(&job->github, number, &now, &err)
                        : github_commit_labels(&job->github, head, &now.labels, &err);
    if (!known)
        invocation_note(job->invocation, NOTE_WARNING,
                        "cannot ask for the labels, so only those in the event count: %s",
                        err.message);
    const struct string_list *labels = known ? &now.labels : &job->event.pull.labels;
    AUTO(text) acceptances = {0};
    FOR_EACH (label, labels->items, labels->count)
        add_acceptance(*label, wanted, &acceptances);
    job_set(job, JOB_ACCEPTANCES, text_string(&acceptances));
}

static bool fetch_commits(struct job *job, struct error *err)
{
    AUTO(checkout) checkout = {.root = job->invocation->repository};
    git_link_init(&checkout.origin, checkout.root, "origin", false, job_git_token(job));
    if (!git_resolve(checkout.root, "HEAD", &checkout.head, err))
        return false;
    enum trigger trigger = job->event.trigger;
    bool measures = job_is(job, "mode", "measure");
    if (measures && (trigger == TRIGGER_PULL || trigger == TRIGGER_QUEUE) &&
        !find_proposal_base(job, &checkout, err))
        return false;
    struct error problem;
    if (measures && trigger == TRIGGER_PUSH && !find_push_base(job, &checkout, &problem))
        job_annotate("warning", "only the history can judge this push: %s", problem.message);
    if (job_get(job, JOB_HISTORY) &&
        !shallow_fetch_behind(checkout.root, &checkout.origin, checkout.head.commit, HISTORY_DEPTH,
                              &problem))
        job_annotate("warning", "cannot fetch the earlier commits: %s", problem.message);
    if (job_get(job, JOB_BASE) &&
        !shallow_fetch_behind(checkout.root, &checkout.origin, job_get(job, JOB_BASE),
                              1 + FALLBACK_MOST_ANCESTORS, &problem))
        job_annotate("warning", "cannot fetch the base's ancestors: %s", problem.message);
    find_acceptances(job, checkout.head.commit);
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
    job_annotate("warning", "the cached history is put aside: %s", err->message);
    const char *folder = job_get(job, JOB_HISTORY);
    return tree_remove(folder, err) && folder_make(folder, err) ? store_open(path, STORE_WRITE, err)
                                                                : NULL;
}

/* All at once if it can be, and else one by one, so that a bad file costs only itself. */
static void take_in(struct store *store, const struct string_list *paths)
{
    struct error err;
    if (!paths->count || merge_add_files(store, paths, NULL, NULL, &err))
        return;
    FOR_EACH (path, paths->items, paths->count)
        if (!merge_add_files(store, &(struct string_list){path, 1}, NULL, NULL, &err))
            job_annotate("warning", "a file of the data branch is left out: %s", err.message);
}

static void read_data_branch(const struct job *job, struct store *store)
{
    AUTO_FREE char *folder = NULL;
    struct data_branch branch = job_data_branch(job, &folder);
    AUTO(string_list) paths = {0};
    struct error err;
    bool fetched = data_branch_fetch(&branch, &paths, &err);
    if (fetched) {
        invocation_note(job->invocation, NOTE_STEP, "%s has %zu new result%s", branch.name,
                        paths.count, paths.count == 1 ? "" : "s");
        take_in(store, &paths);
    }
    if (!fetched || !data_branch_mark_read(&branch, &err))
        job_annotate("warning", "the history may be incomplete: %s", err.message);
}

bool step_fetch(struct job *job, struct error *err)
{
    if (job_is(job, "mode", "comment"))
        return true;
    if (!job_locate(job, err) || !fetch_commits(job, err))
        return false;
    if (!job_get(job, JOB_HISTORY))
        return true;
    struct store *store = open_history(job, err);
    bool will_compare = job_get(job, "shard") && job_get(job, JOB_BASE);
    if (store && job_is(job, "history", "branch") && !will_compare)
        read_data_branch(job, store);
    store_close(store);
    return store != NULL;
}
