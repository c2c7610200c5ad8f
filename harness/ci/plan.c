#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "harness/ci/arguments.h"
#include "harness/ci/steps.h"

#define RESULT_ARTIFACT "benchreg-result-"
#define SHARD_ARTIFACT "benchreg-shard-"

static bool check_event(const struct job *job, struct error *err)
{
    enum trigger trigger = job->forge.event.trigger;
    if (job_is(job, "mode", "comment"))
        return trigger == TRIGGER_AFTER_PULL ||
               error_set(err, "`mode: comment` is for a workflow_run that follows a pull_request");
    if (trigger == TRIGGER_PRIVILEGED_PULL || trigger == TRIGGER_AFTER_PULL)
        return error_set(err, "this event would run a pull request's code with the repository's "
                              "secrets; measure on pull_request, and post for forks from a second "
                              "workflow with `mode: comment`");
    if ((trigger == TRIGGER_PULL || trigger == TRIGGER_QUEUE) && !job->forge.event.base)
        return error_set(err, "the event names no base commit");
    return !job_get(job, "shard") || job_is(job, "mode", "measure") ||
           error_set(err, "the job that merges takes no `shard`");
}

/* Where both do not fit as they are, a hash keeps apart what making them fit would join. */
static char *join_names(const char *name, const char *more)
{
    AUTO_FREE char *whole = alloc_format("%s-%s", name, more);
    AUTO_FREE char *safe = job_safe_name(whole);
    AUTO_FREE char *digest = digest_strings(&(struct string_list){&whole, 1});
    return string_equal(safe, whole) ? alloc_string(whole)
                                     : alloc_format("%.55s-%.8s", safe, digest);
}

/* The name keeps apart the comments, artifacts and caches of several jobs. Shards and their merge
 * are different jobs that must agree on it. */
static void choose_names(struct job *job, const struct options *options)
{
    const char *architecture = job->forge.architecture ? job->forge.architecture : "any";
    const char *shard = job_get(job, "shard");
    AUTO_FREE char *usual =
        shard || job_is(job, "mode", "merge")
            ? alloc_string("shards")
            : join_names(job->forge.job_name ? job->forge.job_name : "job", architecture);
    AUTO_FREE char *name = job_safe_name(job_get(job, "name") ? job_get(job, "name") : usual);
    if (job_get(job, "variant"))
        alloc_replace(&name, join_names(name, job_get(job, "variant")));
    job_set(job, "name", name);
    job_set(job, JOB_LEAF, name);
    if (!shard)
        return;
    const char *machine = options_value(options, "machine");
    AUTO_FREE char *kind = job_safe_name(machine ? machine : architecture);
    AUTO_FREE char *part = job_safe_name(shard);
    AUTO_FREE char *leaf = alloc_format("%s+%s+%s", name, kind, part);
    job_set(job, JOB_LEAF, leaf);
}

/* A proposed change is held against its base, measured now, so it needs no history. */
static bool plan_history(struct job *job, struct error *err)
{
    enum trigger trigger = job->forge.event.trigger;
    if (job_is(job, "history", "none") || (trigger != TRIGGER_PUSH && trigger != TRIGGER_OTHER))
        return true;
    AUTO_FREE char *folder =
        alloc_format("%s/benchreg-history/%s", job->forge.caches, job_get(job, "name"));
    job_set(job, JOB_HISTORY, folder);
    AUTO_FREE char *prefix = alloc_format("benchreg-history-%s-", job_get(job, "name"));
    return folder_make(folder, err) && job_output_cache(job, "history", folder, prefix, err);
}

static bool plan_artifacts(const struct job *job, struct error *err)
{
    AUTO_FREE char *incoming = job_path(job, INCOMING_FOLDER);
    AUTO_FREE char *shards = alloc_format(SHARD_ARTIFACT "%s+*", job_get(job, "name"));
    AUTO_FREE char *own = alloc_format(
        "%s%s", job_get(job, "shard") ? SHARD_ARTIFACT : RESULT_ARTIFACT, job_get(job, JOB_LEAF));
    if (!job_output(job, "incoming", incoming, err))
        return false;
    if (job_is(job, "mode", "comment"))
        return job_output(job, "results", RESULT_ARTIFACT "*", err);
    return job_output(job, "artifact", own, err) &&
           job_output(job, "shards", job_is(job, "mode", "merge") ? shards : NULL, err);
}

bool step_plan(struct job *job, struct error *err)
{
    AUTO(options) options = {0};
    if (!check_event(job, err) || !arguments_parse(job, &options, err))
        return false;
    if (job->forge.event.trigger == TRIGGER_DELETION) {
        invocation_note(job->invocation, NOTE_STEP,
                        "this push deleted a branch, so there is nothing to measure");
        return job_output(job, "verdict", "skipped", err);
    }
    choose_names(job, &options);
    return plan_history(job, err) && plan_artifacts(job, err) &&
           job_output(job, "job", job->folder, err);
}
