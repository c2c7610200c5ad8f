#include <sys/param.h>

#include "adapters/git/range.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "core/verdict/sharded_result.h"
#include "harness/cli/config_file.h"
#include "harness/cluster/job_array.h"
#include "harness/cmd/compare.h"
#include "harness/cmd/compare_variants.h"
#include "harness/cmd/submit_flags.h"
#include "harness/judge/shard_join.h"
#include "harness/report/result/wording.h"

enum { USUAL_SHARDS = 8, USUAL_ATTEMPTS = 3, MOST_ATTEMPTS = 100 };

static const struct flag flags[] = {
    {"shards", 0, "N", .help = "how many tasks (default: one a benchmark, up to 8)"},
    {"partition", 'p', "NAME", .help = "Slurm's partition"},
    {"constraint", 'C', "LIST", .help = "the features that a node must have"},
    {"time", 't', "LIMIT", .help = "for one task, as Slurm writes it or such as 90m"},
    {"sbatch", 0, "OPTION", .help = "another of sbatch's, as in --qos=high; may be repeated"},
    {"attempts", 0, "N", .help = "the most tries for a task that is lost (default: 3)"},
    {"folder", 0, "FOLDER", .help = "one that the nodes share (default: .benchreg/jobs)"},
    {"keep", .help = "keep the tasks' logs and results"},
    {"program", 0, "PATH", .help = "benchreg on the nodes (default: this one)"},
    {"limit", 'n', "N", .help = "as backfill's"},
    {"retry", .help = "as backfill's"},
    SHARED_FLAGS(RUN_FLAGS, COMPARE_FLAGS),
};

struct submission {
    const struct subcommand *command;
    struct string_list operands; /* in full hashes, as branches move while tasks wait */
    struct revision tree;        /* with a commit, if the working tree is to be measured */
    struct job_array array;
};

static void submission_release(struct submission *submission)
{
    string_list_release(&submission->operands);
    revision_release(&submission->tree);
    job_array_release(&submission->array);
}

static bool pin_operands(const struct invocation *invocation, struct submission *submission,
                         struct error *err)
{
    const char *repository = invocation->repository;
    struct revision *head = &submission->tree;
    if (submission->command == &run_subcommand)
        return git_resolve(repository, "HEAD", head, err);
    if (submission->command == &backfill_subcommand) {
        char *range = git_range_pin(repository, operand(invocation, 0), err);
        if (range)
            string_list_add_owned(&submission->operands, range);
        return range != NULL;
    }
    AUTO(compared_revisions) compared = {0};
    if (!compare_resolve_sides(invocation, &compared, err) ||
        (options_has(&invocation->options, "variants") &&
         !compare_variants_list(invocation, &compared.names, err)))
        return false;
    string_list_extend(&submission->array.sides, &compared.names);
    FOR_EACH (revision, compared.revisions, compared.count) {
        if (!revision->dirty) {
            string_list_add(&submission->operands, revision->commit);
            continue;
        }
        *head = *revision;
        *revision = (struct revision){0};
    }
    return true;
}

static bool prepare(struct invocation *invocation, struct submission *submission, struct error *err)
{
    const struct options *options = &invocation->options;
    struct job_array *array = &submission->array;
    int shards = USUAL_SHARDS;
    const struct subcommand *command = submission->command = submit_take_command(invocation, err);
    if (!command || !options_integer(options, "shards", 1, MOST_SHARDS, &shards, err) ||
        !options_integer(options, "attempts", 1, MOST_ATTEMPTS, &array->attempts, err) ||
        !submit_node_command(invocation, command, &array->command, err) ||
        !submit_sbatch_options(options, &array->options, err) ||
        !invocation_locate(invocation, err))
        return false;
    if (!invocation->repository)
        return error_set(err, "submit needs a git repository, from which the nodes get the code");
    /* Not invocation_prepare_measuring(): what this host can count says nothing of the nodes. */
    if (!config_file_load(invocation, command == &run_subcommand ? operand(invocation, 0) : NULL,
                          err) ||
        !pin_operands(invocation, submission, err) ||
        !invocation_prepare_webhooks(invocation, err) ||
        !invocation_open_store(invocation, STORE_WRITE, err))
        return false;
    invocation_prepare_children(invocation);
    size_t most = invocation->config.benchmark_count;
    FOR_EACH (benchmark, invocation->config.benchmarks, invocation->config.benchmark_count)
        most = benchmark->harness ? SIZE_MAX : most;
    array->shards = MIN((size_t)shards, most);
    array->repository = invocation->repository;
    array->backfills = command == &backfill_subcommand;
    return config_file_remember(invocation, err);
}

static bool pack(struct invocation *invocation, struct submission *submission, struct error *err)
{
    struct job_folder *job_folder = &submission->array.job_folder;
    struct string_list *argv = &submission->array.command;
    const char *named = options_value(&invocation->options, "folder");
    AUTO_FREE char *parent =
        named ? alloc_string(named) : path_join(invocation->root, ".benchreg/jobs");
    if (!job_folder_init(job_folder, parent, invocation->config_path, err))
        return false;
    string_list_printf(argv, "--config=%s", job_folder->config);
    if (invocation->config.origin)
        string_list_printf(argv, "--origin=%s", invocation->config.origin);
    string_list_extend(argv, &submission->operands);
    return (!submission->tree.commit ||
            job_folder_add_working_tree(job_folder, invocation->repository, submission->tree.commit,
                                        &invocation->config, err)) &&
           (submission->command == &compare_subcommand
                ? job_folder_add_acceptances(job_folder, invocation->store, err)
                : job_folder_add_history(job_folder, invocation->store, err));
}

static bool holds_logs(const char *folder)
{
    AUTO(string_list) names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names.items, names.count)
        if (string_ends_with(*name, ".log"))
            return true;
    return false;
}

static void tidy_up(struct invocation *invocation, const char *folder, bool ok, bool in_use)
{
    struct observer *observer = invocation_observer(invocation);
    struct error problem;
    if (in_use || options_has(&invocation->options, "keep") ||
        (!ok && !signals_received() && holds_logs(folder)))
        observer_note(observer, NOTE_STEP, "the tasks' logs and results are in %s", folder);
    else if (!tree_remove(folder, &problem))
        observer_note(observer, NOTE_WARNING, "%s", problem.message);
}

static bool conclude(struct invocation *invocation, struct job_array *array, struct error *err)
{
    AUTO(result) whole = {.kind = RESULT_HISTORY};
    FOR_EACH (run, array->salvaged.items, array->salvaged.count)
        runs_take(&whole.runs, run);
    FOR_EACH (shard, array->results, array->shards) {
        if (!array->backfills && !shards_join(&whole, shard, err))
            return false;
        FOR_EACH (run, shard->runs.items, shard->runs.count)
            runs_take(&whole.runs, run);
    }
    AUTO(string_list) machines = {0};
    sharded_list_machines(&whole, &machines);
    if (machines.count > 1 && whole.kind != RESULT_COMPARE)
        invocation_note(invocation, NOTE_WARNING,
                        "each of the %zu nodes keeps a history of its own, and the next task may "
                        "get another; let nodes that are alike share one with --machine NAME",
                        machines.count);
    if (!array->backfills)
        return output_conclude_shards(invocation, &whole, &(struct string_list){0}, err);
    AUTO(string_list) commits = {0};
    FOR_EACH (run, whole.runs.items, whole.runs.count)
        string_list_add(&commits, string_or_empty(run->commit));
    string_list_sort_unique(&commits);
    AUTO_FREE char *suite = wording_suite(invocation->config.name, invocation->project);
    AUTO_FREE char *heading = alloc_format("%s: %zu commit%s stored now", suite, commits.count,
                                           commits.count == 1 ? "" : "s");
    return output_conclude_backfill(invocation, &whole, heading, NULL, err);
}

static bool submit(struct invocation *invocation, struct error *err)
{
    AUTO(submission) submission = {.array = {&invocation->context, .attempts = USUAL_ATTEMPTS}};
    struct job_array *array = &submission.array;
    bool ok = prepare(invocation, &submission, err) && pack(invocation, &submission, err) &&
              job_array_run(array, err) && conclude(invocation, array, err);
    if (array->job_folder.path)
        tidy_up(invocation, array->job_folder.path, ok, array->may_be_running);
    return ok;
}

const struct subcommand submit_subcommand = {
    .syntax = {"submit", .flags = flags, .wraps_subcommand = true},
    .operands = "run [CONFIG] | compare BASE [HEAD...] | backfill RANGE",
    .fewest_operands = 1,
    .most_operands = ANY_OPERANDS,
    .summary = "Split a run, compare or backfill over a Slurm cluster, and give one verdict",
    .details =
        "Each shard of the suite gets a node to itself. A lost task is submitted again, and\n"
        "Ctrl-C cancels them all. The nodes must see this repository at the same path.\n",
    .examples = "  benchreg submit compare main...HEAD --shards 4 --partition bench --time 30m\n"
                "  benchreg submit run --machine epyc --constraint epyc --sbatch=--account=lab\n",
    .run = submit,
};
