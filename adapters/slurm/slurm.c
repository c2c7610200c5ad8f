#include "adapters/slurm/slurm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/os/launcher.h"

#define DIGITS "0123456789"

extern const char embedded_task_sh[];

/* sbatch retries for two minutes while the controller is busy. */
static const double TIMEOUT_S = 180;

static const char *const lost_states[] = {
    "BOOT_FAIL", "CANCELLED",     "DEADLINE",  "FAILED",
    "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT",
};

const char *slurm_task_script(void)
{
    return embedded_task_sh;
}

bool slurm_add_option(struct string_list *options, const char *typed, struct error *err)
{
    /* With --quiet, sbatch queues the job and keeps its id to itself. */
    static const char *const ours[] = {"--array", "-a",      "--wrap", "--wait",
                                       "-W",      "--quiet", "-Q",     "--test-only"};
    if (typed[0] != '-' || !typed[1] || string_equal(typed, "--"))
        return error_set(err, "'%s' is no option of sbatch's; write one such as --qos=high", typed);
    size_t length = strcspn(typed, "= ");
    AUTO_FREE char *name = alloc_substring(typed, typed[1] == '-' ? length : 2);
    FOR_EACH (own, ours, COUNT_OF(ours))
        if (string_starts_with(*own, name)) /* sbatch takes abbreviations */
            return error_set(err, "%s cannot be given, as benchreg makes and follows the job array",
                             *own);
    if (typed[length] != ' ') {
        string_list_add(options, typed);
        return true;
    }
    string_list_add_owned(options, alloc_substring(typed, length));
    const char *value = typed + length + strspn(typed + length, " ");
    if (*value)
        string_list_add(options, value);
    return true;
}

/* Users keep filters and formats in these, which would hide our jobs from us. */
static bool changes_the_clients(const char *assignment)
{
    return string_starts_with(assignment, "SQUEUE_") ||
           string_starts_with(assignment, "SCANCEL_") ||
           string_starts_with(assignment, "SBATCH_WAIT=");
}

static bool run_client(const struct string_list *argv, const struct string_list *inherited,
                       struct text *out, struct error *err)
{
    AUTO(string_list) env = {0};
    FOR_EACH (assignment, inherited->items, inherited->count)
        if (!changes_the_clients(*assignment))
            string_list_add(&env, *assignment);
    struct child_spec spec = {.argv = argv, .env = &env, .timeout_s = TIMEOUT_S, .tidies_up = true};
    AUTO(child_outcome) outcome = {0};
    if (!child_run(&spec, &outcome, err))
        return false;
    if (child_exited_with(&outcome, 0)) {
        if (out)
            text_append(out, text_string(&outcome.out));
        return true;
    }
    AUTO_FREE char *end = child_describe_end(&spec, &outcome);
    AUTO_FREE char *quoted = child_quote(&outcome);
    return error_set(err, "%s %s%s%s", argv->items[0], end, quoted,
                     outcome.report.failed_step == STEP_EXEC
                         ? "; this needs a host with Slurm's commands, such as a login node"
                         : "");
}

static void add_words(struct string_list *argv, const char *words)
{
    string_list_split(argv, words, strlen(words), ' ');
}

/* JOB or JOB;CLUSTER. A site's filters may print other lines around it. */
static bool read_job(const struct text *answer, struct slurm_job *job, struct error *err)
{
    AUTO(string_list) lines = {0};
    string_list_split(&lines, answer->data, answer->length, '\n');
    *job = (struct slurm_job){0};
    FOR_EACH (line, lines.items, lines.count) {
        size_t digits = strspn(*line, DIGITS);
        const char *rest = *line + digits;
        if (!digits || digits >= sizeof job->id || (*rest && *rest != ';'))
            continue;
        snprintf(job->id, sizeof job->id, "%.*s", (int)digits, *line);
        snprintf(job->cluster, sizeof job->cluster, "%s", *rest ? rest + 1 : "");
    }
    if (job->id[0])
        return true;
    AUTO(text) quoted = {0};
    child_quote_output(answer, &quoted);
    return error_set(err, "sbatch gave no job id; see squeue for a job to cancel%s",
                     text_string(&quoted));
}

bool slurm_submit(const struct slurm_array *array, const struct string_list *env,
                  struct slurm_job *job, struct error *err)
{
    AUTO(string_list) argv = {0};
    /* The script opens its own log, because --output would read % and \ in its path as patterns.
     * Retrying is left to the caller, who can count it. */
    add_words(&argv, "sbatch --parsable --exclusive --nodes=1 --no-requeue --export=ALL "
                     "--output=/dev/null");
    string_list_printf(&argv, "--job-name=%s", array->name);
    string_list_printf(&argv, "--array=%s", array->indexes);
    string_list_extend(&argv, array->options);
    string_list_extend(&argv, array->script);
    AUTO(text) answer = {0};
    return run_client(&argv, env, &answer, err) && read_job(&answer, job, err);
}

static enum slurm_phase phase_of(const char *state)
{
    FOR_EACH (lost, lost_states, COUNT_OF(lost_states))
        if (string_equal(state, *lost))
            return SLURM_LOST;
    if (string_equal(state, "COMPLETED"))
        return SLURM_COMPLETED;
    return string_equal(state, "RUNNING") || string_equal(state, "COMPLETING") ? SLURM_RUNNING
                                                                               : SLURM_WAITING;
}

/* INDEX|STATE|NODE|REASON. With --clusters there is a heading too. */
static void read_task(char *line, struct slurm_tasks *tasks)
{
    const char *index = strsep(&line, "|");
    const char *state = strsep(&line, "|");
    const char *node = strsep(&line, "|");
    if (!line || !*index || index[strspn(index, DIGITS)])
        return;
    struct slurm_task *task = ARRAY_PUSH(tasks->items, tasks->count);
    task->index = strtoul(index, NULL, 10);
    task->phase = phase_of(state);
    snprintf(task->state, sizeof task->state, "%s", state);
    snprintf(task->place, sizeof task->place, "%s", task->phase == SLURM_WAITING ? line : node);
}

static void add_cluster(struct string_list *argv, const struct slurm_job *job)
{
    if (job->cluster[0])
        string_list_printf(argv, "--clusters=%s", job->cluster);
}

bool slurm_list(const struct slurm_job *job, const struct string_list *env,
                struct slurm_tasks *tasks, struct error *err)
{
    AUTO(string_list) argv = {0};
    add_words(&argv, "squeue --noheader --array --states=all --format=%K|%T|%N|%r");
    add_cluster(&argv, job);
    string_list_printf(&argv, "--jobs=%s", job->id);
    AUTO(text) answer = {0};
    if (!run_client(&argv, env, &answer, err))
        return strstr(err->message, "Invalid job id") != NULL;
    AUTO(string_list) lines = {0};
    string_list_split(&lines, answer.data, answer.length, '\n');
    FOR_EACH (line, lines.items, lines.count)
        read_task(*line, tasks);
    return true;
}

bool slurm_cancel(const struct slurm_job *job, const struct string_list *env, struct error *err)
{
    AUTO(string_list) argv = {0};
    add_words(&argv, "scancel --quiet");
    add_cluster(&argv, job);
    string_list_add(&argv, job->id);
    return run_client(&argv, env, NULL, err);
}

void slurm_tasks_release(struct slurm_tasks *tasks)
{
    free(tasks->items);
    *tasks = (struct slurm_tasks){0};
}
