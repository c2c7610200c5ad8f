#include "harness/cluster/job_array.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapters/formats/document/result_document.h"
#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "adapters/slurm/slurm.h"
#include "harness/cluster/task_log.h"
#include "harness/history/acceptances.h"

/* NFS may hide a new file from other machines for a minute. */
static const double FILE_LAG_S = 90;
static const double LONGEST_OUTAGE_S = 1800;
static const double WIND_DOWN_S = 15;
enum { CANCEL_TRIES = 3, WIND_DOWN_POLL_US = 500000 };

enum task_state { TASK_DUE, TASK_QUEUED, TASK_ENDED };

struct task {
    char *name;
    enum task_state state;
    size_t job; /* the position of its latest, once it has one */
    int attempts;
    off_t relayed;
    double overdue_s;       /* when a status that should have come is given up; else 0 */
    struct slurm_task seen; /* as last reported */
};

static size_t shard_of(const struct job_array *array, const struct task *task)
{
    return (size_t)(task - array->tasks) + 1;
}

static char *task_file(const struct job_array *array, const struct task *task,
                       const char *extension)
{
    return alloc_format("%s/%s-%zu.%s", array->job_folder.path, array->jobs[task->job].id,
                        shard_of(array, task), extension);
}

/* Of one job, or of all if `job` is past the last. */
static size_t count_queued(const struct job_array *array, size_t job)
{
    size_t count = 0;
    FOR_EACH (task, array->tasks, array->shards)
        count += task->state == TASK_QUEUED && (job == array->job_count || task->job == job);
    return count;
}

static bool submit_due(struct job_array *array, struct error *err)
{
    AUTO(text) indexes = {0};
    FOR_EACH (task, array->tasks, array->job_count ? array->shards : 0)
        if (task->state == TASK_DUE)
            text_printf(&indexes, "%s%zu", indexes.length ? "," : "", shard_of(array, task));
    if (!array->job_count)
        text_printf(&indexes, "1-%zu", array->shards);
    if (!indexes.length)
        return true;
    AUTO(string_list) script = {0};
    string_list_add(&script, array->job_folder.script);
    string_list_add(&script, array->job_folder.path);
    string_list_add(&script, array->repository);
    string_list_add_owned(&script, alloc_format("%zu", array->shards));
    string_list_extend(&script, &array->command);
    struct slurm_array batch = {array->job_folder.name, indexes.data, &array->options, &script};
    struct slurm_job job;
    if (!slurm_submit(&batch, array->context->inherited, &job, err))
        return false;
    FOR_EACH (task, array->tasks, array->shards)
        if (task->state == TASK_DUE)
            *task = (struct task){task->name, TASK_QUEUED, array->job_count,
                                  .attempts = task->attempts + 1};
    *ARRAY_PUSH(array->jobs, array->job_count) = job;
    observer_note(array->context->observer, NOTE_STEP, "submitted job %s, with the tasks %s",
                  job.id, indexes.data);
    return true;
}

static void relay_log(const struct job_array *array, struct task *task)
{
    AUTO_FREE char *log = task_file(array, task, "log");
    if (!array->cancelled)
        task_log_relay(log, &task->relayed, task->name, array->context->observer);
}

/* From memory, because a signal stops the reading of a file, and this goes on after one. */
static bool read_result(const char *path, struct result_document *document, struct error *err)
{
    AUTO(text) bytes = {0};
    return file_read(path, SIZE_MAX, &bytes, err) &&
           result_document_parse(path, text_string(&bytes), bytes.length, document, err);
}

/* Not by merging, which a signal stops: these runs are new, and worth keeping after a Ctrl-C. */
static void store_runs(const struct measure_context *context, struct runs *runs)
{
    for (size_t first = 0, end = 0; first < runs->count; first = end + 1) {
        for (end = first; end < runs->count && runs->items[end].benchmark_count;)
            end++;
        if (end > first)
            measure_store(context, &runs->items[first], end - first);
    }
}

/* A backfill's next attempt goes on from the commits that this one finished. A failure among them
 * may be the doing of whatever ended the task, so it is left to be tried again. */
static bool salvage(struct job_array *array, struct result *result, struct error *err)
{
    AUTO(runs) sound = {0};
    FOR_EACH (run, result->runs.items, result->runs.count)
        if (!run->partial && !run_first_failure(run))
            runs_take(&sound, run);
    store_runs(array->context, &sound);
    bool stored =
        !sound.count || job_folder_add_history(&array->job_folder, array->context->store, err);
    FOR_EACH (run, sound.items, sound.count)
        runs_take(&array->salvaged, run);
    return stored;
}

static bool lose(struct job_array *array, struct task *task, const char *state, struct error *err)
{
    AUTO_FREE char *log = task_file(array, task, "log");
    AUTO_FREE char *path = task_file(array, task, "json");
    AUTO_FREE char *how =
        alloc_format("%s%s%s", state, task->seen.place[0] ? " on " : "", task->seen.place);
    relay_log(array, task);
    task->state = TASK_ENDED;
    AUTO(result_document) document = {0};
    struct error unreadable;
    if (array->backfills && read_result(path, &document, &unreadable) &&
        !salvage(array, &document.result, err))
        return false;
    if (array->cancelled)
        return true;
    if (task->attempts < array->attempts) {
        observer_note(array->context->observer, NOTE_WARNING,
                      "%s was lost (%s); attempt %d of %d follows", task->name, how,
                      task->attempts + 1, array->attempts);
        task->state = TASK_DUE;
        return true;
    }
    error_set(err, "%s was lost (%s), at attempt %d of %d", task->name, how, task->attempts,
              array->attempts);
    if (string_equal(state, "TIMEOUT"))
        return error_append(err, "; raise --time or --shards");
    if (string_equal(state, "OUT_OF_MEMORY"))
        return error_append(err, "; --sbatch=--mem=0 asks for all of the node's memory");
    if (!file_exists(log) && !string_equal(state, "CANCELLED"))
        return error_append(err, "; it left no log, so check that the nodes share the folder, or "
                                 "name another with --folder");
    return false;
}

static bool finish(struct job_array *array, struct task *task, const char *status,
                   struct error *err)
{
    static const char *const with_a_result[] = {"0", "1", "3"};
    AUTO_FREE char *path = task_file(array, task, "json");
    task->state = TASK_ENDED;
    relay_log(array, task);
    if (string_equal(status, "126") || string_equal(status, "127"))
        return error_set(err, "%s: its node cannot run %s; --program names benchreg's path there",
                         task->name, array->command.items[0]);
    if (name_index(with_a_result, COUNT_OF(with_a_result), status) < 0)
        return error_set(err, "%s ended with an error (status %s)", task->name, status);
    AUTO(result_document) document = {0};
    struct error unreadable;
    if (!read_result(path, &document, &unreadable))
        return lose(array, task, unreadable.message, err);
    struct result *result = &array->results[task - array->tasks];
    *result = document.result;
    document.result = (struct result){0};
    if (array->sides.count && array->sides.count == result->runs.count)
        result_rename_sides(result, (const char *const *)array->sides.items);
    store_runs(array->context, &result->runs);
    /* What `run` accepts on a node is stored there only in a copy. */
    if (result->kind == RESULT_RUN && result->runs.count &&
        !acceptances_remember(array->context->store, result_head(result), &result->comparisons,
                              err))
        return false;
    observer_note(array->context->observer, NOTE_STEP, "%s has finished (%zu of %zu)", task->name,
                  ++array->finished, array->shards);
    return true;
}

static bool collect(struct job_array *array, struct error *err)
{
    /* Listing the folder makes NFS look again, as asking for a name that was absent would not. */
    AUTO(string_list) names = {0};
    folder_list(array->job_folder.path, &names);
    FOR_EACH (task, array->tasks, array->shards) {
        if (task->state != TASK_QUEUED)
            continue;
        AUTO_FREE char *path = task_file(array, task, "status");
        AUTO_FREE char *status = string_list_find_sorted(&names, strrchr(path, '/') + 1)
                                     ? file_read_value("%s", path)
                                     : NULL;
        if (status && !finish(array, task, status, err))
            return false;
    }
    return true;
}

static void report_change(const struct job_array *array, const struct task *task,
                          const struct slurm_task *now)
{
    struct observer *observer = array->context->observer;
    if (array->cancelled ||
        (now->phase == task->seen.phase && string_equal(now->place, task->seen.place)))
        return;
    if (now->phase == SLURM_RUNNING && task->seen.phase != SLURM_RUNNING)
        observer_note(observer, NOTE_STEP, "%s is running on %s", task->name, now->place);
    else if (now->phase == SLURM_WAITING && !string_equal(now->place, "None"))
        observer_note(observer, NOTE_STEP, "%s is waiting (%s)", task->name, now->place);
}

/* `now` is NULL if Slurm has forgotten the task. */
static bool review(struct job_array *array, struct task *task, const struct slurm_task *now,
                   struct error *err)
{
    if (now) {
        report_change(array, task, now);
        task->seen = *now;
    }
    if (now && now->phase == SLURM_LOST)
        return lose(array, task, now->state, err);
    if (now && now->phase != SLURM_COMPLETED) {
        task->overdue_s = 0;
        if (now->phase == SLURM_RUNNING)
            relay_log(array, task);
        return true;
    }
    if (task->overdue_s == 0)
        task->overdue_s = clock_now_s() + FILE_LAG_S;
    return (clock_now_s() < task->overdue_s && !array->cancelled) ||
           lose(array, task, "it ended, and no result came", err);
}

static bool review_job(struct job_array *array, size_t job, struct error *err)
{
    AUTO(slurm_tasks) listed = {0};
    if (!slurm_list(&array->jobs[job], array->context->inherited, &listed, err)) {
        if (!signals_received())
            observer_note(array->context->observer, NOTE_WARNING, "still waiting, though %s",
                          err->message);
        return clock_now_s() - array->last_answer_s < LONGEST_OUTAGE_S;
    }
    array->last_answer_s = clock_now_s();
    /* After asking, so that a task which ended meanwhile is not taken for lost. */
    if (!collect(array, err))
        return false;
    FOR_EACH (task, array->tasks, array->shards) {
        if (task->state != TASK_QUEUED || task->job != job)
            continue;
        const struct slurm_task *now = NULL;
        FOR_EACH (candidate, listed.items, listed.count)
            if (candidate->index == shard_of(array, task))
                now = candidate;
        if (!review(array, task, now, err))
            return false;
    }
    return true;
}

static bool review_jobs(struct job_array *array, struct error *err)
{
    for (size_t job = 0; job < array->job_count; job++)
        if (count_queued(array, job) && !review_job(array, job, err))
            return false;
    return true;
}

static double clamp(double value, double least, double most)
{
    return fmin(fmax(value, least), most);
}

/* A refusal, as when the user's quota of jobs is full, need not end the tasks that are well. */
static bool submit_again(struct job_array *array, struct error *err)
{
    if (submit_due(array, err)) {
        array->all_submitted_s = clock_now_s();
        return true;
    }
    observer_note(array->context->observer, NOTE_WARNING, "still trying, though %s", err->message);
    return clock_now_s() - array->all_submitted_s < LONGEST_OUTAGE_S;
}

/* The longer it has taken, the less often it looks: the controller serves the whole site. */
static bool follow(struct job_array *array, struct error *err)
{
    if (!submit_due(array, err))
        return false;
    double began_s = array->last_answer_s = array->all_submitted_s = clock_now_s();
    for (double next_review_s = began_s + 1; !signals_received();) {
        if (!collect(array, err))
            return false;
        if (array->finished == array->shards)
            return true;
        double taken_s = clock_now_s() - began_s;
        if (clock_now_s() < next_review_s) {
            clock_sleep(clamp(taken_s / 100, 0.1, 2));
            continue;
        }
        if (!review_jobs(array, err) || (!signals_received() && !submit_again(array, err)))
            return false;
        next_review_s = clock_now_s() + clamp(taken_s / 10, 1, 30);
    }
    return error_set(err, "stopped by a signal");
}

static bool cancel_job(const struct job_array *array, const struct slurm_job *job)
{
    struct error problem;
    for (int try = 0; try < CANCEL_TRIES; try++) {
        signals_forget_repeats(); /* a second Ctrl-C must not leave the job behind */
        if (slurm_cancel(job, array->context->inherited, &problem)) {
            observer_note(array->context->observer, NOTE_STEP, "cancelled job %s", job->id);
            return true;
        }
    }
    /* Another cluster may have given the same id to another job. */
    observer_note(array->context->observer, NOTE_ERROR, "run `scancel%s%s %s` yourself, as %s",
                  job->cluster[0] ? " --clusters=" : "", job->cluster, job->id, problem.message);
    return false;
}

/* Waits a little for the tasks to stop, and takes what they have finished. */
static bool cancel(struct job_array *array)
{
    bool all = array->cancelled = true;
    for (size_t job = 0; job < array->job_count; job++)
        if (count_queued(array, job))
            all &= cancel_job(array, &array->jobs[job]);
    struct error later;
    for (double end_s = clock_now_s() + WIND_DOWN_S; count_queued(array, array->job_count);) {
        if (!all || signals_count() > 1 || clock_now_s() > end_s)
            return false;
        usleep(WIND_DOWN_POLL_US); /* clock_sleep() would not wait, after a signal */
        review_jobs(array, &later);
    }
    return true;
}

bool job_array_run(struct job_array *array, struct error *err)
{
    array->results = alloc_zeroed(array->shards, sizeof *array->results);
    array->tasks = alloc_zeroed(array->shards, sizeof *array->tasks);
    FOR_EACH (task, array->tasks, array->shards)
        task->name = alloc_format("shard %zu/%zu", shard_of(array, task), array->shards);
    bool finished = follow(array, err);
    array->may_be_running = !finished && !cancel(array);
    return finished;
}

void job_array_release(struct job_array *array)
{
    FOR_EACH (task, array->tasks, array->shards)
        free(task->name);
    FOR_EACH (result, array->results, array->shards)
        result_release(result);
    FREE_EACH(array->tasks, array->results, array->jobs);
    runs_release(&array->salvaged);
    string_list_release(&array->command);
    string_list_release(&array->options);
    string_list_release(&array->sides);
    job_folder_release(&array->job_folder);
}
