#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/forge/api.h"
#include "adapters/github/github.h"

static char *commit_at(const json_t *object, const char *path)
{
    return commit_hash_copy(forge_field(object, path));
}

void github_read_pull(struct pull *pull, const json_t *object)
{
    *pull = (struct pull){.number = json_integer_value(json_object_get(object, "number")),
                          .head = commit_at(object, "head.sha"),
                          .source = alloc_string(forge_field(object, "head.repo.full_name"))};
    forge_read_labels(object, &pull->labels);
}

static void read_push(struct forge_event *event, const json_t *payload)
{
    static const char heads[] = "refs/heads/";
    const char *ref = forge_field(payload, "ref");
    event->trigger =
        json_is_true(json_object_get(payload, "deleted")) ? TRIGGER_DELETION : TRIGGER_PUSH;
    event->base = commit_at(payload, "before");
    if (ref && string_starts_with(ref, heads))
        event->branch = alloc_string(ref + strlen(heads));
}

static void read_queue(struct forge_event *event, const json_t *payload)
{
    /* As in refs/heads/gh-readonly-queue/main/pr-12-HASH. */
    const char *ref = forge_field(payload, "merge_group.head_ref");
    const char *leaf = ref ? strrchr(ref, '/') : NULL;
    event->trigger = TRIGGER_QUEUE;
    event->base = commit_at(payload, "merge_group.base_sha");
    if (leaf && string_starts_with(leaf, "/pr-"))
        event->pull.number = strtoll(leaf + strlen("/pr-"), NULL, 10);
}

static void read_finished_run(struct forge_event *event, const json_t *run)
{
    event->trigger = TRIGGER_AFTER_PULL;
    event->pull.head = commit_at(run, "head_sha");
    event->pull.source = alloc_string(forge_field(run, "head_repository.full_name"));
    event->branch = alloc_string(forge_field(run, "head_branch"));
}

bool github_read_event(struct forge_event *event, int64_t *run, struct error *err)
{
    const char *name = getenv("GITHUB_EVENT_NAME");
    const char *path = getenv("GITHUB_EVENT_PATH");
    if (!name || !path)
        return error_set(err, "GITHUB_EVENT_NAME and GITHUB_EVENT_PATH are not both set; this "
                              "command is for the steps of benchreg's GitHub Action");
    json_error_t fault;
    json_auto_t *payload = json_load_file(path, JSON_ALLOW_NUL, &fault);
    if (!payload)
        return error_set(err, "cannot read the event in %s: %s", path, fault.text);
    event->default_branch = alloc_string(forge_field(payload, "repository.default_branch"));
    const json_t *pull = json_object_get(payload, "pull_request");
    if (json_is_object(pull)) {
        event->trigger =
            string_equal(name, "pull_request_target") ? TRIGGER_PRIVILEGED_PULL : TRIGGER_PULL;
        event->base = commit_at(pull, "base.sha");
        github_read_pull(&event->pull, pull);
        if (!event->pull.number)
            event->pull.number = json_integer_value(json_object_get(payload, "number"));
    } else if (string_equal(name, "push")) {
        read_push(event, payload);
    } else if (string_equal(name, "merge_group")) {
        read_queue(event, payload);
    } else if (string_equal(forge_field(payload, "workflow_run.event"), "pull_request")) {
        const json_t *finished = json_object_get(payload, "workflow_run");
        read_finished_run(event, finished);
        *run = json_integer_value(json_object_get(finished, "id"));
    }
    return true;
}
