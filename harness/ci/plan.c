#include <stdlib.h>

#include "adapters/github/runner.h"
#include "adapters/os/clock.h"
#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "harness/ci/arguments.h"
#include "harness/ci/steps.h"

#define RESULT_ARTIFACT "benchreg-result-"
#define SHARD_ARTIFACT "benchreg-shard-"

static bool check_event(const struct job *job, struct error *err)
{
    enum trigger trigger = job->event.trigger;
    if (job_is(job, "mode", "comment"))
        return trigger == TRIGGER_AFTER_PULL ||
               error_set(err, "`mode: comment` is for a workflow_run that follows a pull_request");
    if (trigger == TRIGGER_PRIVILEGED_PULL || trigger == TRIGGER_AFTER_PULL)
        return error_set(err, "this event would run a pull request's code with the repository's "
                              "secrets; measure on pull_request, and post for forks from a second "
                              "workflow with `mode: comment`");
    if ((trigger == TRIGGER_PULL || trigger == TRIGGER_QUEUE) && !job->event.base)
        return error_set(err, "the event names no base commit");
    return !job_get(job, "shard") || job_is(job, "mode", "measure") ||
           error_set(err, "the job that merges takes no `shard`");
}

static const char *variable_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value ? value : fallback;
}

/* Where both do not fit as they are, a hash keeps apart what making them fit would join. */
static char *name_with_variant(const char *name, const char *variant)
{
    AUTO_FREE char *whole = alloc_format("%s-%s", name, variant);
    AUTO_FREE char *safe = job_safe_name(whole);
    AUTO_FREE char *digest = digest_strings(&(struct string_list){&whole, 1});
    return string_equal(safe, whole) ? alloc_string(whole)
                                     : alloc_format("%.55s-%.8s", safe, digest);
}

/* The name keeps apart the comments, artifacts and caches of several jobs. Shards and their merge
 * are different jobs that must agree on it. */
static void choose_names(struct job *job, const struct options *options)
{
    const char *architecture = variable_or("RUNNER_ARCH", "any");
    const char *shard = job_get(job, "shard");
    AUTO_FREE char *usual =
        shard || job_is(job, "mode", "merge")
            ? alloc_string("shards")
            : alloc_format("%.50s-%s", variable_or("GITHUB_JOB", "job"), architecture);
    AUTO_FREE char *name = job_safe_name(job_get(job, "name") ? job_get(job, "name") : usual);
    if (job_get(job, "variant"))
        alloc_replace(&name, name_with_variant(name, job_get(job, "variant")));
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
    enum trigger trigger = job->event.trigger;
    if (job_is(job, "history", "none") || (trigger != TRIGGER_PUSH && trigger != TRIGGER_OTHER))
        return true;
    /* The path is part of a cache's identity, so it is the same in every job. */
    AUTO_FREE char *folder =
        alloc_format("%s/benchreg-history/%s", getenv("RUNNER_TEMP"), job_get(job, "name"));
    job_set(job, JOB_HISTORY, folder);
    /* A cache cannot be changed, so each job saves under a new key, and restores the latest. */
    AUTO_FREE char *prefix = alloc_format("benchreg-history-%s-", job_get(job, "name"));
    AUTO_FREE char *id = system_unique_id();
    AUTO_FREE char *key = alloc_format("%s%s", prefix, id);
    return folder_make(folder, err) && runner_output("history", folder, err) &&
           runner_output("history-prefix", prefix, err) && runner_output("history-key", key, err);
}

static bool plan_artifacts(const struct job *job, struct error *err)
{
    AUTO_FREE char *incoming = job_path(job, INCOMING_FOLDER);
    AUTO_FREE char *shards = alloc_format(SHARD_ARTIFACT "%s+*", job_get(job, "name"));
    AUTO_FREE char *own = alloc_format(
        "%s%s", job_get(job, "shard") ? SHARD_ARTIFACT : RESULT_ARTIFACT, job_get(job, JOB_LEAF));
    if (!runner_output("incoming", incoming, err))
        return false;
    if (job_is(job, "mode", "comment"))
        return runner_output("results", RESULT_ARTIFACT "*", err);
    return runner_output("artifact", own, err) &&
           runner_output("shards", job_is(job, "mode", "merge") ? shards : NULL, err);
}

bool step_plan(struct job *job, struct error *err)
{
    AUTO(options) options = {0};
    if (!check_event(job, err) || !arguments_parse(job, &options, err))
        return false;
    if (job->event.trigger == TRIGGER_DELETION) {
        invocation_note(job->invocation, NOTE_STEP,
                        "this push deleted a branch, so there is nothing to measure");
        return runner_output("verdict", "skipped", err);
    }
    choose_names(job, &options);
    return plan_history(job, err) && plan_artifacts(job, err) &&
           runner_output("job", job->folder, err);
}
