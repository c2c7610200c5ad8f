/* Runs each shard as a task of a Slurm job array, and sees them all to their end.
 *
 * A task has finished once its status file is there. Slurm is asked only which tasks will never
 * write one, so this needs no accounting, and rides out a controller that is down. */
#pragma once

#include "core/base/observer.h"
#include "core/verdict/result.h"
#include "harness/cluster/job_folder.h"

/* Both may move the result's contents away, and may be called after a signal. */
struct fanout_receiver {
    /* Shards count from 1. */
    bool (*finished)(void *context, size_t shard, struct result *result, struct error *err);
    /* What a task wrote as it was lost or cancelled, if it had the time. */
    bool (*cut_short)(void *context, struct result *result, struct error *err);
    void *context;
};

struct fanout_request {
    const struct parcel *parcel;
    const char *repository;
    size_t shards;
    int attempts;
    const struct string_list *command; /* benchreg's path, its command and their arguments */
    const struct string_list *options; /* for sbatch */
    const struct string_list *env;
    struct observer *observer;
    struct fanout_receiver receiver;
};

/* On an error or a signal, it cancels what is left. *quiet is whether all tasks are known to have
 * ended, so that the parcel can go. */
bool fanout_run(const struct fanout_request *request, bool *quiet, struct error *err);
