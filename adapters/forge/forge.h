/* A service that holds repositories and runs their CI jobs, as one of those jobs sees it. GitLab's
 * merge requests and notes go by GitHub's names here: pull requests and comments. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "core/base/text.h"

struct json_t;

/* Every commit here is a full hash that has been checked, or NULL. */
struct pull {
    int64_t number;
    char *head;
    char *source; /* the repository that it comes from, named as a forge's `repository` is */
    struct string_list labels;
};

enum trigger {
    TRIGGER_OTHER, /* a schedule, a button, a release */
    TRIGGER_PULL,
    TRIGGER_PRIVILEGED_PULL, /* pull_request_target */
    TRIGGER_QUEUE, /* a merge queue or train: compared as a pull request, with no comment */
    TRIGGER_PUSH,
    TRIGGER_DELETION,   /* the push that removes a branch */
    TRIGGER_AFTER_PULL, /* workflow_run, at the end of a pull request's run */
};

struct forge_event {
    enum trigger trigger;
    struct pull pull;     /* any part of it may be unknown */
    char *base;           /* of a pull request or a queue; for a push, the tip before it */
    char *branch;         /* that was pushed; after a run, the pull request's */
    char *default_branch; /* may be NULL */
};

/* For git over HTTP. */
struct forge_account {
    const char *user;
    char *token; /* may be NULL */
};

/* Any string may be NULL, where the job's variables do not tell. */
struct forge {
    const struct forge_kind *kind;
    struct forge_event event;
    char *server;
    char *repository;                /* that has the pull request */
    struct string_list ssh_prefixes; /* that stand for the server in a URL, besides git@HOST: */
    struct forge_account reader;     /* may read what the job's checkout could */
    struct forge_account writer;     /* may comment and push, if it has been given the right */

    char *job_name;
    char *job_url; /* of the job that measured */
    char *architecture;
    char *scratch;   /* a folder for this job, with the same path in the next */
    char *caches;    /* the same, for what is to be cached */
    char *artifacts; /* where the runner puts earlier jobs' and looks for ours; NULL: it is told */

    char *api; /* the URL of the repository */
    char *certificates;
    struct string_list headers;
    long status;  /* of the API's last answer; 0 if none came */
    bool limited; /* that answer was a rate limit */
};

struct forge_kind {
    const char *name;
    const char *pull_name;
    const char *input_prefix; /* of the variables that hold the inputs */
    /* Reads the job's variables, and keeps from every child those that it must not have. */
    bool (*open)(struct forge *forge, struct error *err);

    /* What to do when there is... */
    struct {
        const char *no_checkout;
        const char *no_change;
        const char *no_right_to_fetch;
        const char *no_right_to_comment;
        const char *no_right_from_fork;
        const char *no_right_to_push;
    } advice;

    struct {
        /* Tells the steps or jobs that follow. `value` has one line. */
        bool (*output)(const struct forge *forge, const char *name, const char *value,
                       struct error *err);
        /* Appends the line for standard output that is an "error", a "warning" or a "notice". */
        void (*annotation)(struct text *out, const char *level, const char *message);
        size_t annotations; /* of each level that are shown beside the commit */
        /* The same for a warning beside a line of a file. NULL if there are no `annotations`. */
        void (*line_warning)(struct text *out, const char *file, unsigned line,
                             const char *message);
        /* NULL where a job has no page for one. */
        bool (*summary)(const struct text *markdown, struct error *err);
    } runner;

    /* Paths are below the repository. */
    struct {
        const char *pulls;
        const char *commits;
        const char *comments_query;
        const char *edit_method;
        const char *author; /* a comment's field */
        size_t comment_bytes;
        /* Of one comment, or with an id of 0 of all. The caller frees these two. */
        char *(*comment_path)(int64_t number, int64_t id);
        char *(*own_login)(struct forge *forge);
        void (*read_pull)(struct pull *pull, const struct json_t *object);
        /* After a run: sets the number of the event's pull request, which stays 0 if none is open
         * at that head. */
        bool (*find_pull)(struct forge *forge, struct error *err);
    } api;
};

extern const struct forge_kind github_forge, gitlab_forge;

bool forge_open(struct forge *forge, const struct forge_kind *kind, struct error *err);
void forge_release(struct forge *forge);
void pull_release(struct pull *pull);

bool is_commit_hash(const char *string);
/* A copy of it if it is one, and else NULL. */
char *commit_hash_copy(const char *string);
