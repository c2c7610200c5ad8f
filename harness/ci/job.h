/* One use of the Action, or one GitLab job: its inputs, and what each step leaves for the next. */
#pragma once

#include "adapters/forge/forge.h"
#include "harness/cli/invocation.h"

/* Beside the inputs, which go by their names in action.yml: */
#define JOB_LEAF "leaf"       /* what the saved result is called, less its extension */
#define JOB_SAVED "saved"     /* the folder that is uploaded */
#define JOB_HISTORY "archive" /* the folder that outlives the job, if it reads the history */
#define JOB_BASE "base"
#define JOB_CACHED_COMMIT "cached" /* whose build outlives the job, */
#define JOB_CACHED_BUILD "builds"  /* in this folder */
#define JOB_ACCEPTANCES "waivers"  /* one a line, as --accept takes them */
#define JOB_STATUS "status"        /* of the command that measured */
#define JOB_ERROR "error"

/* In the job's folder: what was downloaded. */
#define INCOMING_FOLDER "incoming"
/* Saved in a result's stead. */
#define ERROR_EXTENSION ".error"

struct job {
    struct invocation *invocation;
    char *folder;
    struct string_list state;
    struct forge forge;
    enum exit_status status; /* with which it is to end, once it has published */
};

/* Reads the inputs from the forge's variables, and makes the folder. */
bool job_begin(struct job *job, const struct forge_kind *kind, struct error *err);
bool job_resume(struct job *job, const struct forge_kind *kind, const char *folder,
                struct error *err);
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

/* A NULL value sets nothing. */
bool job_output(const struct job *job, const char *name, const char *value, struct error *err);
/* Gives the outputs NAME, NAME-key and NAME-prefix, by which the folder is cached. */
bool job_output_cache(const struct job *job, const char *name, const char *folder,
                      const char *prefix, struct error *err);
/* `level` is "error", "warning" or "notice". */
void job_annotate(const struct job *job, const char *level, const char *format, ...)
    PRINTF_LIKE(3, 4);
