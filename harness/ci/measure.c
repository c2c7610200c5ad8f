#include <string.h>

#include "adapters/os/files.h"
#include "harness/ci/arguments.h"
#include "harness/ci/steps.h"
#include "harness/cli/subcommand.h"

static bool base_is_in_history(const struct job *job)
{
    AUTO(string_list) measured = {0};
    arguments_list_measured(job, &measured);
    return string_list_find_sorted(&measured, job_get(job, JOB_BASE));
}

/* Hosted runners come with several CPUs, so the commit before a push has often been measured only
 * on another. History would then say nothing, or blame this push for an earlier one. Shards always
 * compare, because they must all do the same. */
static const struct subcommand *choose(const struct job *job)
{
    if (job_is(job, "mode", "merge"))
        return &merge_subcommand;
    if (!job_get(job, JOB_BASE) || (!job_get(job, "shard") && base_is_in_history(job)))
        return &run_subcommand;
    if (job_get(job, JOB_HISTORY) && !job_get(job, "shard"))
        invocation_note(job->invocation, NOTE_STEP,
                        "%.10s has no result on this kind of machine, so it is measured too",
                        job_get(job, JOB_BASE));
    return &compare_subcommand;
}

static bool add_shard_files(const struct job *job, struct options *options, struct error *err)
{
    AUTO_FREE char *incoming = job_path(job, INCOMING_FOLDER);
    AUTO(string_list) names = {0};
    AUTO_FREE char *prefix = alloc_format("%s+", job_get(job, "name"));
    folder_list(incoming, &names);
    FOR_EACH (name, names.items, names.count) {
        if (!string_starts_with(*name, prefix))
            continue;
        if (string_ends_with(*name, ERROR_EXTENSION)) {
            AUTO_FREE char *why = file_read_value("%s/%s", incoming, *name);
            return error_set(err, "the shard %.*s did not finish: %s",
                             (int)(strlen(*name) - strlen(ERROR_EXTENSION)), *name, why ? why : "");
        }
        if (string_ends_with(*name, ".json"))
            string_list_add_owned(&options->operands, path_join(incoming, *name));
    }
    return options->operands.count ||
           error_set(err,
                     "no shard saved a result under the name %s; this job must `need` them, "
                     "and have the same `name`",
                     job_get(job, "name"));
}

static void add_measuring_flags(const struct job *job, struct options *options)
{
    const char *acceptances = job_get(job, JOB_ACCEPTANCES);
    if (acceptances)
        string_list_split(&options_find(options, "accept")->values, acceptances,
                          strlen(acceptances), '\n');
    options_add(options, "shard", job_get(job, "shard"));
    if (job_is(job, "explain", "true") && !options_has(options, "explain"))
        options_add(options, "explain", options_find(options, "explain")->flag->implied);
}

bool step_measure(struct job *job, struct error *err)
{
    if (job_is(job, "mode", "comment"))
        return true;
    AUTO(invocation) inner = {0};
    if (!job_locate(job, err) || !arguments_prepare(job, &inner, err))
        return false;
    const struct subcommand *subcommand = choose(job);
    if (subcommand != &merge_subcommand)
        add_measuring_flags(job, &inner.options);
    else if (!add_shard_files(job, &inner.options, err))
        return false;
    if (subcommand == &compare_subcommand) {
        string_list_add(&inner.options.operands, job_get(job, JOB_BASE));
        string_list_add(&inner.options.operands, "HEAD");
    }
    arguments_narrow(&inner.options, &subcommand->syntax);
    if (!subcommand_run(subcommand, &inner, err))
        return false;
    AUTO_FREE char *status = alloc_format("%d", (int)inner.status);
    job_set(job, JOB_STATUS, status);
    return true;
}
