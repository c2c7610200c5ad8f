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

/* NFS may hide a new file from other machines for a minute. */
static const double FILE_LAG_S = 90;
static const double LONGEST_OUTAGE_S = 1800;
static const double WIND_DOWN_S = 15;
enum { CANCEL_TRIES = 3, WIND_DOWN_POLL_US = 500000 };

enum task_state { TASK_DUE, TASK_QUEUED, TASK_ENDED };

struct task {
    enum task_state state;
    size_t job; /* the position of its latest, once it has one */
    int attempts;
    off_t relayed;
    double overdue_s;       /* when a status that should have come is given up; else 0 */
    struct slurm_task seen; /* as last reported */
};

struct fanout {
    const struct fanout_request *request;
    struct task *tasks;
    struct slurm_job *jobs;
    size_t job_count;
    size_t finished;
    double last_answer_s;
    double all_submitted_s; /* when last no task was left due */
    bool cancelled;
};

static void fanout_release(struct fanout *fanout)
{
    free(fanout->tasks);
    free(fanout->jobs);
}

static size_t shard_of(const struct fanout *fanout, const struct task *task)
{
    return (size_t)(task - fanout->tasks) + 1;
}

static char *task_name(const struct fanout *fanout, const struct task *task)
{
    return alloc_format("shard %zu/%zu", shard_of(fanout, task), fanout->request->shards);
}

static char *task_file(const struct fanout *fanout, const struct task *task, const char *extension)
{
    return alloc_format("%s/%s-%zu.%s", fanout->request->parcel->folder, fanout->jobs[task->job].id,
                        shard_of(fanout, task), extension);
}

/* Of one job, or of all if `job` is past the last. */
static size_t count_queued(const struct fanout *fanout, size_t job)
{
    size_t count = 0;
    FOR_EACH (task, fanout->tasks, fanout->request->shards)
        count += task->state == TASK_QUEUED && (job == fanout->job_count || task->job == job);
    return count;
}

static bool submit_due(struct fanout *fanout, struct error *err)
{
    const struct fanout_request *request = fanout->request;
    AUTO(text) indexes = {0};
    FOR_EACH (task, fanout->tasks, fanout->job_count ? request->shards : 0)
        if (task->state == TASK_DUE)
            text_printf(&indexes, "%s%zu", indexes.length ? "," : "", shard_of(fanout, task));
    if (!fanout->job_count)
        text_printf(&indexes, "1-%zu", request->shards);
    if (!indexes.length)
        return true;
    AUTO(string_list) script = {0};
    string_list_add(&script, request->parcel->script);
    string_list_add(&script, request->parcel->folder);
    string_list_add(&script, request->repository);
    string_list_add_owned(&script, alloc_format("%zu", request->shards));
    string_list_extend(&script, request->command);
    struct slurm_array array = {request->parcel->name, indexes.data, request->options, &script};
    struct slurm_job job;
    if (!slurm_submit(&array, request->env, &job, err))
        return false;
    FOR_EACH (task, fanout->tasks, request->shards)
        if (task->state == TASK_DUE)
            *task = (struct task){TASK_QUEUED, fanout->job_count, .attempts = task->attempts + 1};
    *ARRAY_PUSH(fanout->jobs, fanout->job_count) = job;
    observer_note(request->observer, NOTE_STEP, "submitted job %s, with the tasks %s", job.id,
                  indexes.data);
    return true;
}

static void relay_log(const struct fanout *fanout, struct task *task)
{
    AUTO_FREE char *name = task_name(fanout, task);
    AUTO_FREE char *log = task_file(fanout, task, "log");
    if (!fanout->cancelled)
        task_log_relay(log, &task->relayed, name, fanout->request->observer);
}

/* From memory, because a signal stops the reading of a file, and this goes on after one. */
static bool read_result(const char *path, struct result_document *document, struct error *err)
{
    AUTO(text) bytes = {0};
    return file_read(path, SIZE_MAX, &bytes, err) &&
           result_document_parse(path, text_string(&bytes), bytes.length, document, err);
}

static bool lose(struct fanout *fanout, struct task *task, const char *state, struct error *err)
{
    const struct fanout_request *request = fanout->request;
    AUTO_FREE char *name = task_name(fanout, task);
    AUTO_FREE char *log = task_file(fanout, task, "log");
    AUTO_FREE char *path = task_file(fanout, task, "json");
    AUTO_FREE char *how =
        alloc_format("%s%s%s", state, task->seen.place[0] ? " on " : "", task->seen.place);
    relay_log(fanout, task);
    task->state = TASK_ENDED;
    AUTO(result_document) document = {0};
    struct error unreadable;
    if (read_result(path, &document, &unreadable) &&
        !request->receiver.cut_short(request->receiver.context, &document.result, err))
        return false;
    if (fanout->cancelled)
        return true;
    if (task->attempts < request->attempts) {
        observer_note(request->observer, NOTE_WARNING, "%s was lost (%s); attempt %d of %d follows",
                      name, how, task->attempts + 1, request->attempts);
        task->state = TASK_DUE;
        return true;
    }
    error_set(err, "%s was lost (%s), at attempt %d of %d", name, how, task->attempts,
              request->attempts);
    if (string_equal(state, "TIMEOUT"))
        return error_append(err, "; raise --time or --shards");
    if (string_equal(state, "OUT_OF_MEMORY"))
        return error_append(err, "; --sbatch=--mem=0 asks for all of the node's memory");
    if (!file_exists(log) && !string_equal(state, "CANCELLED"))
        return error_append(err, "; it left no log, so check that the nodes share the folder, or "
                                 "name another with --folder");
    return false;
}

static bool finish(struct fanout *fanout, struct task *task, const char *status, struct error *err)
{
    static const char *const with_a_result[] = {"0", "1", "3"};
    const struct fanout_request *request = fanout->request;
    AUTO_FREE char *name = task_name(fanout, task);
    AUTO_FREE char *path = task_file(fanout, task, "json");
    task->state = TASK_ENDED;
    relay_log(fanout, task);
    if (string_equal(status, "126") || string_equal(status, "127"))
        return error_set(err, "%s: its node cannot run %s; --program names benchreg's path there",
                         name, request->command->items[0]);
    if (name_index(with_a_result, COUNT_OF(with_a_result), status) < 0)
        return error_set(err, "%s ended with an error (status %s)", name, status);
    AUTO(result_document) document = {0};
    struct error unreadable;
    if (!read_result(path, &document, &unreadable))
        return lose(fanout, task, unreadable.message, err);
    if (!request->receiver.finished(request->receiver.context, shard_of(fanout, task),
                                    &document.result, err))
        return false;
    observer_note(request->observer, NOTE_STEP, "%s has finished (%zu of %zu)", name,
                  ++fanout->finished, request->shards);
    return true;
}

static bool collect(struct fanout *fanout, struct error *err)
{
    /* Listing the folder makes NFS look again, as asking for a name that was absent would not. */
    AUTO(string_list) names = {0};
    folder_list(fanout->request->parcel->folder, &names);
    FOR_EACH (task, fanout->tasks, fanout->request->shards) {
        if (task->state != TASK_QUEUED)
            continue;
        AUTO_FREE char *path = task_file(fanout, task, "status");
        AUTO_FREE char *status = string_list_find_sorted(&names, strrchr(path, '/') + 1)
                                     ? file_read_value("%s", path)
                                     : NULL;
        if (status && !finish(fanout, task, status, err))
            return false;
    }
    return true;
}

static void report_change(const struct fanout *fanout, const struct task *task,
                          const struct slurm_task *now)
{
    struct observer *observer = fanout->request->observer;
    AUTO_FREE char *name = task_name(fanout, task);
    if (fanout->cancelled ||
        (now->phase == task->seen.phase && string_equal(now->place, task->seen.place)))
        return;
    if (now->phase == SLURM_RUNNING && task->seen.phase != SLURM_RUNNING)
        observer_note(observer, NOTE_STEP, "%s is running on %s", name, now->place);
    else if (now->phase == SLURM_WAITING && !string_equal(now->place, "None"))
        observer_note(observer, NOTE_STEP, "%s is waiting (%s)", name, now->place);
}

/* `now` is NULL if Slurm has forgotten the task. */
static bool review(struct fanout *fanout, struct task *task, const struct slurm_task *now,
                   struct error *err)
{
    if (now) {
        report_change(fanout, task, now);
        task->seen = *now;
    }
    if (now && now->phase == SLURM_LOST)
        return lose(fanout, task, now->state, err);
    if (now && now->phase != SLURM_COMPLETED) {
        task->overdue_s = 0;
        if (now->phase == SLURM_RUNNING)
            relay_log(fanout, task);
        return true;
    }
    if (task->overdue_s == 0)
        task->overdue_s = clock_now_s() + FILE_LAG_S;
    return (clock_now_s() < task->overdue_s && !fanout->cancelled) ||
           lose(fanout, task, "it ended, and no result came", err);
}

static bool review_job(struct fanout *fanout, size_t job, struct error *err)
{
    const struct fanout_request *request = fanout->request;
    AUTO(slurm_tasks) listed = {0};
    if (!slurm_list(&fanout->jobs[job], request->env, &listed, err)) {
        if (!signals_received())
            observer_note(request->observer, NOTE_WARNING, "still waiting, though %s",
                          err->message);
        return clock_now_s() - fanout->last_answer_s < LONGEST_OUTAGE_S;
    }
    fanout->last_answer_s = clock_now_s();
    /* After asking, so that a task which ended meanwhile is not taken for lost. */
    if (!collect(fanout, err))
        return false;
    FOR_EACH (task, fanout->tasks, request->shards) {
        if (task->state != TASK_QUEUED || task->job != job)
            continue;
        const struct slurm_task *now = NULL;
        FOR_EACH (candidate, listed.items, listed.count)
            if (candidate->index == shard_of(fanout, task))
                now = candidate;
        if (!review(fanout, task, now, err))
            return false;
    }
    return true;
}

static bool review_jobs(struct fanout *fanout, struct error *err)
{
    for (size_t job = 0; job < fanout->job_count; job++)
        if (count_queued(fanout, job) && !review_job(fanout, job, err))
            return false;
    return true;
}

static double clamp(double value, double least, double most)
{
    return fmin(fmax(value, least), most);
}

/* A refusal, as when the user's quota of jobs is full, need not end the tasks that are well. */
static bool submit_again(struct fanout *fanout, struct error *err)
{
    if (submit_due(fanout, err)) {
        fanout->all_submitted_s = clock_now_s();
        return true;
    }
    observer_note(fanout->request->observer, NOTE_WARNING, "still trying, though %s", err->message);
    return clock_now_s() - fanout->all_submitted_s < LONGEST_OUTAGE_S;
}

/* The longer it has taken, the less often it looks: the controller serves the whole site. */
static bool follow(struct fanout *fanout, struct error *err)
{
    if (!submit_due(fanout, err))
        return false;
    double began_s = fanout->last_answer_s = fanout->all_submitted_s = clock_now_s();
    for (double next_review_s = began_s + 1; !signals_received();) {
        if (!collect(fanout, err))
            return false;
        if (fanout->finished == fanout->request->shards)
            return true;
        double taken_s = clock_now_s() - began_s;
        if (clock_now_s() < next_review_s) {
            clock_sleep(clamp(taken_s / 100, 0.1, 2));
            continue;
        }
        if (!review_jobs(fanout, err) || (!signals_received() && !submit_again(fanout, err)))
            return false;
        next_review_s = clock_now_s() + clamp(taken_s / 10, 1, 30);
    }
    return error_set(err, "stopped by a signal");
}

static bool cancel_job(const struct fanout *fanout, const struct slurm_job *job)
{
    const struct fanout_request *request = fanout->request;
    struct error problem;
    for (int try = 0; try < CANCEL_TRIES; try++) {
        signals_forget_repeats(); /* a second Ctrl-C must not leave the job behind */
        if (slurm_cancel(job, request->env, &problem)) {
            observer_note(request->observer, NOTE_STEP, "cancelled job %s", job->id);
            return true;
        }
    }
    /* Another cluster may have given the same id to another job. */
    observer_note(request->observer, NOTE_ERROR, "run `scancel%s%s %s` yourself, as %s",
                  job->cluster[0] ? " --clusters=" : "", job->cluster, job->id, problem.message);
    return false;
}

/* Waits a little for the tasks to stop, and takes what they have finished. */
static bool cancel(struct fanout *fanout)
{
    bool all = fanout->cancelled = true;
    for (size_t job = 0; job < fanout->job_count; job++)
        if (count_queued(fanout, job))
            all &= cancel_job(fanout, &fanout->jobs[job]);
    struct error later;
    for (double end_s = clock_now_s() + WIND_DOWN_S; count_queued(fanout, fanout->job_count);) {
        if (!all || signals_count() > 1 || clock_now_s() > end_s)
            return false;
        usleep(WIND_DOWN_POLL_US); /* clock_sleep() would not wait, after a signal */
        review_jobs(fanout, &later);
    }
    return true;
}

bool fanout_run(const struct fanout_request *request, bool *quiet, struct error *err)
{
    AUTO(fanout) fanout = {request, .tasks = alloc_zeroed(request->shards, sizeof(struct task))};
    bool finished = follow(&fanout, err);
    *quiet = finished || cancel(&fanout);
    return finished;
}
