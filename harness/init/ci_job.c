#include "harness/init/ci_job.h"

#include "harness/init/starter.h"

extern const char embedded_github_yml[];
extern const char embedded_gitlab_ci_yml[];

#define INSTALL_HERE "# Install here what your own build needs\\."

/* `lead` starts an item of the job's list of commands. */
static const char *with_tools(struct plan *plan, const char *example, const char *lead,
                              const char *as_root)
{
    const char *job = plan_replace(plan, example, "\\bOWNER(?=/)", CONFIG_BLANK);
    const char *indent = string_or_empty(plan_find(plan, job, "^( *)" INSTALL_HERE));
    AUTO_FREE char *packages = string_list_join(&plan->packages, " ");
    AUTO(text) steps = {0};
    if (*packages)
        text_printf(&steps, "\n%s%s%sapt-get update && %sapt-get install --yes %s", indent, lead,
                    as_root, as_root, packages);
    if (plan->installer)
        text_printf(&steps, "\n%s%s%s", indent, lead, plan->installer);
    return plan_replace(plan, job, INSTALL_HERE "\\K", text_string(&steps));
}

const char *ci_job_for_github(struct plan *plan, const char *default_branch)
{
    const char *job = with_tools(plan, embedded_github_yml, "- run: ", "sudo ");
    job = plan_replace(plan, job, "\\A# Save as .*\\n", "");
    return plan_replace(
        plan, job, "branches: \\[main\\]",
        plan_format(plan, "branches:\n      - %s", starter_scalar(plan, default_branch)));
}

const char *ci_job_for_gitlab(struct plan *plan)
{
    const char *job = with_tools(plan, embedded_gitlab_ci_yml, "- ", "");
    job = plan_replace(plan, job, "\\A# \\KAdd this job to \\S+ ", "");
    return plan->kind ? plan_replace(plan, job, "^ +image: \\K\\S+", plan->kind->image) : job;
}
