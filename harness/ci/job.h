/* One use of the Action: its inputs, and what each step leaves for the next. */
#pragma once

#include "adapters/git/data_branch.h"
#include "adapters/github/api.h"
#include "harness/cli/invocation.h"

/* Beside the inputs, which go by their names in action.yml: */
#define JOB_LEAF "leaf"       /* what the saved result is called, less its extension */
#define JOB_HISTORY "archive" /* the folder that outlives the job, if it reads the history */
#define JOB_BASE "base"
#define JOB_ACCEPTANCES "waivers" /* one a line, as --accept takes them */
#define JOB_STATUS "status"       /* of the command that measured */
#define JOB_ERROR "error"

/* In the job's folder: what is uploaded, and what was downloaded. */
#define SAVED_FOLDER "saved"
#define INCOMING_FOLDER "incoming"
/* Saved in a result's stead. */
#define ERROR_EXTENSION ".error"

struct job {
    struct invocation *invocation;
    char *folder;
    struct string_list state;
    struct github_event event;
    struct github github;
    char *token;
};

/* Reads the inputs from INPUT_* variables, and makes the folder. */
bool job_begin(struct job *job, struct error *err);
bool job_resume(struct job *job, const char *folder, struct error *err);
bool job_save(const struct job *job, struct error *err);
void job_release(struct job *job);

/* NULL if it is empty. It holds until the same name is set. */
const char *job_get(const struct job *job, const char *name);
bool job_is(const struct job *job, const char *name, const char *value);
void job_set(struct job *job, const char *name, const char *value);

/* The caller frees these. */
char *job_path(const struct job *job, const char *name);
char *job_saved_path(const struct job *job, const char *extension);
char *job_database_path(const struct job *job);
/* `name` as it may stand in the name of a file, an artifact, a cache or a comment. */
char *job_safe_name(const char *name);

/* Finds the checkout, which must be there. */
bool job_locate(struct job *job, struct error *err);
/* The token, if the checkout's origin is on this GitHub; else NULL. After job_locate(). */
const char *job_git_token(const struct job *job);
/* After job_locate(). `folder` gets a string that the caller frees when done with the branch. */
struct data_branch job_data_branch(const struct job *job, char **folder);

/* `level` is "error", "warning" or "notice". */
void job_annotate(const char *level, const char *format, ...) PRINTF_LIKE(2, 3);
