#include "adapters/github/event.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

bool is_commit_hash(const char *string)
{
    size_t length = string ? strlen(string) : 0;
    /* All zeros stand for the tip of a branch that is not there. */
    return (length == 40 || length == 64) && strspn(string, "0123456789abcdef") == length &&
           strspn(string, "0") != length;
}

const char *github_field(const json_t *object, const char *path)
{
    AUTO(string_list) keys = {0};
    string_list_split(&keys, path, strlen(path), '.');
    FOR_EACH (key, keys.items, keys.count)
        object = json_object_get(object, *key);
    return json_string_value(object);
}

static char *commit_at(const json_t *object, const char *path)
{
    const char *hash = github_field(object, path);
    return is_commit_hash(hash) ? alloc_string(hash) : NULL;
}

void pull_read(struct pull *pull, const json_t *object)
{
    *pull = (struct pull){.number = json_integer_value(json_object_get(object, "number")),
                          .head = commit_at(object, "head.sha"),
                          .source = alloc_string(github_field(object, "head.repo.full_name"))};
    const json_t *labels = json_object_get(object, "labels");
    for (size_t i = 0; i < json_array_size(labels); i++) {
        const char *name = github_field(json_array_get(labels, i), "name");
        if (name)
            string_list_add(&pull->labels, name);
    }
}

void pull_release(struct pull *pull)
{
    free(pull->head);
    free(pull->source);
    string_list_release(&pull->labels);
    *pull = (struct pull){0};
}

static void read_push(struct github_event *event, const json_t *payload)
{
    static const char heads[] = "refs/heads/";
    const char *ref = github_field(payload, "ref");
    event->trigger =
        json_is_true(json_object_get(payload, "deleted")) ? TRIGGER_DELETION : TRIGGER_PUSH;
    event->base = commit_at(payload, "before");
    event->forced = json_is_true(json_object_get(payload, "forced"));
    if (ref && string_starts_with(ref, heads))
        event->branch = alloc_string(ref + strlen(heads));
}

static void read_queue(struct github_event *event, const json_t *payload)
{
    /* As in refs/heads/gh-readonly-queue/main/pr-12-HASH. */
    const char *ref = github_field(payload, "merge_group.head_ref");
    const char *leaf = ref ? strrchr(ref, '/') : NULL;
    event->trigger = TRIGGER_QUEUE;
    event->base = commit_at(payload, "merge_group.base_sha");
    if (leaf && string_starts_with(leaf, "/pr-"))
        event->pull.number = strtoll(leaf + strlen("/pr-"), NULL, 10);
}

static void read_finished_run(struct github_event *event, const json_t *run)
{
    event->trigger = TRIGGER_AFTER_PULL;
    event->run = json_integer_value(json_object_get(run, "id"));
    event->pull.head = commit_at(run, "head_sha");
    event->pull.source = alloc_string(github_field(run, "head_repository.full_name"));
    event->branch = alloc_string(github_field(run, "head_branch"));
}

bool github_event_read(struct github_event *event, struct error *err)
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
    event->default_branch = alloc_string(github_field(payload, "repository.default_branch"));
    const json_t *pull = json_object_get(payload, "pull_request");
    if (json_is_object(pull)) {
        event->trigger =
            string_equal(name, "pull_request_target") ? TRIGGER_PRIVILEGED_PULL : TRIGGER_PULL;
        event->base = commit_at(pull, "base.sha");
        pull_read(&event->pull, pull);
        if (!event->pull.number)
            event->pull.number = json_integer_value(json_object_get(payload, "number"));
    } else if (string_equal(name, "push")) {
        read_push(event, payload);
    } else if (string_equal(name, "merge_group")) {
        read_queue(event, payload);
    } else if (string_equal(github_field(payload, "workflow_run.event"), "pull_request")) {
        read_finished_run(event, json_object_get(payload, "workflow_run"));
    }
    return true;
}

void github_event_release(struct github_event *event)
{
    pull_release(&event->pull);
    free(event->base);
    free(event->branch);
    free(event->default_branch);
    *event = (struct github_event){0};
}
