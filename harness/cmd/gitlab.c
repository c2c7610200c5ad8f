#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "harness/ci/steps.h"
#include "harness/cli/subcommand.h"

static char *digest_of_cached_build(const struct job *job)
{
    const char *folder = job_get(job, JOB_CACHED_BUILD);
    AUTO(string_list) names = {0};
    if (folder)
        folder_list(folder, &names);
    FOR_EACH (name, names.items, names.count) {
        AUTO_FREE char *path = path_join(folder, *name);
        AUTO_FREE char *content = digest_file(path);
        alloc_replace(name, alloc_format("%s %s", *name, string_or_empty(content)));
    }
    return digest_strings(&names);
}

/* GitLab saves its cache only when the job ends, and so after the merge request's code has run. */
static bool measure_beside_cache(struct job *job, struct error *err)
{
    AUTO_FREE char *before = digest_of_cached_build(job);
    bool measured = step_measure(job, err);
    AUTO_FREE char *after = digest_of_cached_build(job);
    struct error ignored;
    if (!string_equal(before, after)) {
        job_annotate(job, "warning", "the base's cached build was changed, so it is not kept");
        tree_remove(job_get(job, JOB_CACHED_BUILD), &ignored);
    }
    return measured;
}

static bool run_steps(struct job *job, struct error *err)
{
    if (!step_plan(job, err))
        return false;
    if (!step_fetch(job, err) || !step_build(job, err) || !measure_beside_cache(job, err)) {
        invocation_note(job->invocation, NOTE_ERROR, "%s", err->message);
        job_set(job, JOB_ERROR, err->message);
    }
    return !signals_received() && step_publish(job, err);
}

static bool gitlab(struct invocation *invocation, struct error *err)
{
    AUTO(job) job = {.invocation = invocation};
    bool ok = job_begin(&job, &gitlab_forge, err) && run_steps(&job, err);
    struct error ignored;
    if (job.folder)
        tree_remove(job.folder, &ignored);
    invocation->status = job.status;
    return ok;
}

static const struct flag flags[] = {SHARED_FLAGS(NULL)};

const struct subcommand gitlab_subcommand = {
    .syntax = {"gitlab", .flags = flags},
    .operands = "",
    .summary = "Judge a GitLab pipeline's commit, and keep its merge request's note",
    .details = "It finds the base from the job's variables, measures, and writes its results to\n"
               ".benchreg/result. The Action's inputs are variables here, such as BENCHREG_ARGS\n"
               "and BENCHREG_FAIL_ON. The note needs an access token in BENCHREG_GITLAB_TOKEN.\n",
    .examples = "  benchreg gitlab\n",
    .run = gitlab,
};
