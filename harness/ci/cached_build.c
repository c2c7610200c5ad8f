/* Which build outlives the job. Whoever may read a cache can read all that a build holds, secrets
 * included, and whatever ran before it was saved could have changed it. So a pull request keeps its
 * base's, made before any of its own code has run, for its own later jobs. Only where that is asked
 * for does the default branch keep its tip's, for everybody. */
#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/host.h"
#include "harness/build/archive.h"
#include "harness/ci/arguments.h"
#include "harness/ci/steps.h"
#include "harness/cli/config_file.h"
#include "harness/revisions/revisions.h"

static const char *commit_to_cache(const struct job *job, const char *head)
{
    const struct forge_event *event = &job->forge.event;
    bool shared = job_is(job, "build-cache", "shared");
    if (job_is(job, "build-cache", "none"))
        return NULL;
    if (event->trigger == TRIGGER_PULL || (shared && event->trigger == TRIGGER_QUEUE))
        return job_get(job, JOB_BASE);
    bool is_default = event->branch && string_equal(event->branch, event->default_branch);
    return shared && event->trigger == TRIGGER_PUSH && is_default ? head : NULL;
}

bool plan_cached_build(struct job *job, const char *head, struct error *err)
{
    job_set(job, JOB_CACHED_COMMIT, commit_to_cache(job, head));
    const char *commit = job_get(job, JOB_CACHED_COMMIT);
    if (!commit)
        return true;
    AUTO(machine) machine = {0};
    host_describe("", NULL, &machine);
    const char *name = job_get(job, "name");
    AUTO_FREE char *folder = alloc_format("%s/benchreg-build/%s", job->forge.caches, name);
    AUTO_FREE char *prefix =
        alloc_format("benchreg-build-%s-%s-%s-", name, machine.fingerprint, commit);
    job_set(job, JOB_CACHED_BUILD, folder);
    return job_output_cache(job, "build", folder, prefix, err);
}

static bool build_and_pack(struct job *job, struct invocation *inner, struct error *err)
{
    const char *folder = job_get(job, JOB_CACHED_BUILD);
    const struct config *config = &inner->config;
    /* Pinned files have new times in every job, so no build that has them would be used again. */
    if (!config->build.count || config->prebuilt || config->inputs.count ||
        options_has(&inner->options, "rebuild"))
        return true;
    invocation_prepare_children(inner);
    AUTO(revision) revision = {0};
    AUTO(built_sides) built = {0};
    struct revision_request request = {
        config, inner->repository, {{&revision, NULL}}, 1, .archives = folder};
    double began_s = clock_now_s();
    if (!git_resolve(inner->repository, job_get(job, JOB_CACHED_COMMIT), &revision, err) ||
        !revisions_build(&inner->context, &request, &built, err))
        return false;
    const struct cached_build *cached = &built.builds[0];
    if (!cached->keep || !cached->build.guard)
        return true; /* it failed, or was there already */
    const char *obstacle = archive_obstacle(cached, clock_now_s() - began_s);
    if (obstacle)
        return error_set(err, "%s", obstacle);
    AUTO_FREE char *path = archive_path(folder, cached->slot, &inner->machine);
    return archive_pack(cached->slot, path, err) && job_output(job, "save-build", "true", err);
}

bool step_build(struct job *job, struct error *err)
{
    if (!job_get(job, JOB_CACHED_COMMIT))
        return true;
    if (!job_locate(job, err))
        return false;
    AUTO(invocation) inner = {0};
    struct error problem;
    if (arguments_load_config(job, &inner) && !build_and_pack(job, &inner, &problem))
        invocation_note(job->invocation, NOTE_STEP, "the build is not kept for later jobs: %s",
                        problem.message);
    return true;
}
