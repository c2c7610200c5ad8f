#include "harness/ci/steps.h"
#include "harness/cli/subcommand.h"

static const struct step_entry {
    const char *name;
    bool (*run)(struct job *job, struct error *err);
} later_steps[] = {{"fetch", step_fetch},
                   {"build", step_build},
                   {"measure", step_measure},
                   {"publish", step_publish}};

/* A step's error is saved, for `publish` to report where the verdict would have been. */
static bool carry_on(struct job *job, const struct step_entry *step, const char *folder,
                     struct error *err)
{
    if (!job_resume(job, &github_forge, folder, err))
        return false;
    if (step->run(job, err))
        return job_save(job, err);
    struct error ignored;
    job_set(job, JOB_ERROR, err->message);
    job_save(job, &ignored);
    return false;
}

static bool github(struct invocation *invocation, struct error *err)
{
    const char *name = operand(invocation, 0);
    const char *folder = operand(invocation, 1);
    AUTO(job) job = {.invocation = invocation};
    if (string_equal(name, "plan") && !folder) {
        bool ok =
            job_begin(&job, &github_forge, err) && step_plan(&job, err) && job_save(&job, err);
        if (!ok)
            job_annotate(&job, "error", "%s", err->message);
        return ok;
    }
    FOR_EACH (step, later_steps, COUNT_OF(later_steps))
        if (string_equal(name, step->name) && folder)
            return carry_on(&job, step, folder, err);
    return error_set(err,
                     "name a step: plan, or else fetch, build, measure or publish and the folder "
                     "that plan gave");
}

static const struct flag flags[] = {SHARED_FLAGS(NULL)};

const struct subcommand github_subcommand = {
    .syntax = {"github", .flags = flags},
    .operands = "STEP [FOLDER]",
    .fewest_operands = 1,
    .most_operands = 2,
    .summary = "One step of the GitHub Action; action.yml calls this",
    .details =
        "The steps are plan, fetch, build, measure and publish, in that order. `plan` reads\n"
        "the inputs and makes the folder through which the others pass their work on. Only\n"
        "`fetch` and `publish` are given the token.\n",
    .examples = "  benchreg github plan\n"
                "  benchreg github measure \"$JOB\"\n",
    .run = github,
};
