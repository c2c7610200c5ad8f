/* What started a GitHub Actions job, from the runner's variables and its event file. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/string_list.h"

/* Every commit here is a full hash that has been checked, or NULL. */
struct pull {
    int64_t number;
    char *head;
    char *source; /* OWNER/NAME of the repository that it comes from */
    struct string_list labels;
};

enum trigger {
    TRIGGER_OTHER, /* a schedule, a button, a release */
    TRIGGER_PULL,
    TRIGGER_PRIVILEGED_PULL, /* pull_request_target */
    TRIGGER_QUEUE,
    TRIGGER_PUSH,
    TRIGGER_DELETION,   /* the push that removes a branch */
    TRIGGER_AFTER_PULL, /* workflow_run, at the end of a pull request's run */
};

struct github_event {
    enum trigger trigger;
    struct pull pull;     /* of a queue, only the number; after a run, only the head and source */
    char *base;           /* of a pull request or a queue; for a push, the tip before it */
    char *branch;         /* that was pushed; after a run, the pull request's */
    char *default_branch; /* may be NULL */
    bool forced;
    int64_t run; /* the id of the run that this one follows, or 0 */
};

bool github_event_read(struct github_event *event, struct error *err);
void github_event_release(struct github_event *event);

bool is_commit_hash(const char *string);

struct json_t;
/* The string at a path of keys such as "head.repo.full_name", or NULL. */
const char *github_field(const struct json_t *object, const char *path);
/* Events and the API describe a pull request alike. */
void pull_read(struct pull *pull, const struct json_t *object);
void pull_release(struct pull *pull);
