/* A GitLab job is one script, which learns all from its variables. */
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/forge/api.h"
#include "adapters/os/environment.h"
#include "adapters/os/files.h"

#define TOKEN "BENCHREG_GITLAB_TOKEN"

static char *commit_in(const char *variable, const char *else_variable)
{
    const char *first = getenv(variable);
    return commit_hash_copy(is_commit_hash(first) ? first : getenv(else_variable));
}

/* Only a merged result and a train's car have the two BRANCH_SHAs. A car's target is the car ahead,
 * also where the train rebases and makes no merge. */
static void read_merge_request(struct forge_event *event, const char *number)
{
    bool in_train = string_equal(getenv("CI_MERGE_REQUEST_EVENT_TYPE"), "merge_train");
    event->trigger = in_train ? TRIGGER_QUEUE : TRIGGER_PULL;
    event->base = commit_in("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA");
    event->pull =
        (struct pull){.number = strtoll(number, NULL, 10),
                      .head = commit_in("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", "CI_COMMIT_SHA"),
                      .source = environment_read("CI_MERGE_REQUEST_SOURCE_PROJECT_ID")};
    const char *labels = string_or_empty(getenv("CI_MERGE_REQUEST_LABELS"));
    string_list_split(&event->pull.labels, labels, strlen(labels), ',');
}

/* Not by CI_PIPELINE_SOURCE alone, which in a child pipeline hides what started the parent. */
static void read_event(struct forge_event *event)
{
    AUTO_FREE char *number = environment_read("CI_MERGE_REQUEST_IID");
    const char *source = getenv("CI_PIPELINE_SOURCE");
    const char *before = getenv("CI_COMMIT_BEFORE_SHA");
    event->default_branch = environment_read("CI_DEFAULT_BRANCH");
    if (number) {
        read_merge_request(event, number);
    } else if (getenv("CI_EXTERNAL_PULL_REQUEST_IID")) {
        event->trigger = TRIGGER_QUEUE; /* its comments are on another forge */
        event->base = commit_hash_copy(getenv("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA"));
    } else if (string_equal(source, "push") || is_commit_hash(before)) {
        event->trigger = TRIGGER_PUSH;
        event->base = commit_hash_copy(before);
        event->branch = environment_read("CI_COMMIT_BRANCH");
    }
}

/* The job's own token can clone, and in later versions read a merge request. It can write no note,
 * and push only where the project allows that. */
static void read_api(struct forge *forge)
{
    forge->reader = (struct forge_account){"gitlab-ci-token", environment_take("CI_JOB_TOKEN")};
    forge->writer = (struct forge_account){"oauth2", environment_take(TOKEN)};
    environment_withhold_variable("GITLAB_TOKEN");
    if (forge->writer.token)
        string_list_printf(&forge->headers, "PRIVATE-TOKEN: %s", forge->writer.token);
    else if (forge->reader.token)
        string_list_printf(&forge->headers, "JOB-TOKEN: %s", forge->reader.token);
    /* A fork's pipeline runs in the fork, and its merge request is the parent's. */
    forge->repository = environment_read("CI_MERGE_REQUEST_PROJECT_ID");
    if (!forge->repository)
        forge->repository = environment_read("CI_PROJECT_ID");
    const char *api = getenv("CI_API_V4_URL");
    if (api && forge->repository)
        forge->api = alloc_format("%s/projects/%s", api, forge->repository);
    forge->certificates = environment_read("CI_SERVER_TLS_CA_FILE");
}

static bool open_gitlab(struct forge *forge, struct error *err)
{
    const char *checkout = getenv("CI_PROJECT_DIR");
    if (!checkout || !getenv("GITLAB_CI"))
        return error_set(err, "GITLAB_CI and CI_PROJECT_DIR are not both set; this command is for "
                              "a job of GitLab's, and elsewhere `run` and `compare` do its work");
    read_event(&forge->event);
    read_api(forge);
    forge->server = environment_read("CI_SERVER_URL");
    const char *ssh_host = getenv("CI_SERVER_SHELL_SSH_HOST");
    const char *ssh_port = getenv("CI_SERVER_SHELL_SSH_PORT");
    if (ssh_host && ssh_port) {
        string_list_printf(&forge->ssh_prefixes, "git@%s:", ssh_host);
        string_list_printf(&forge->ssh_prefixes, "ssh://git@%s:%s/", ssh_host, ssh_port);
    }
    forge->job_name = environment_read("CI_JOB_NAME");
    forge->job_url = environment_read("CI_JOB_URL");
    const char *platform = getenv("CI_RUNNER_EXECUTABLE_ARCH"); /* such as linux/amd64 */
    forge->architecture = platform ? alloc_string(basename(platform)) : NULL;
    /* The runner caches and uploads only what is inside the checkout. */
    forge->scratch = path_join(checkout, ".benchreg");
    forge->caches = path_join(forge->scratch, "cache");
    forge->artifacts = path_join(forge->scratch, "result");
    return folder_make_ignored(forge->scratch, err);
}

/* Later jobs get it through the template's dotenv report. The paths are always the same. */
static bool output(const struct forge *forge, const char *name, const char *value,
                   struct error *err)
{
    if (!string_equal(name, "verdict"))
        return true;
    AUTO_FREE char *path = path_join(forge->artifacts, "verdict.env");
    AUTO(text) line = {0};
    text_printf(&line, "BENCHREG_VERDICT=%s\n", value);
    return file_write(path, &line, err);
}

static void annotation(struct text *out, const char *level, const char *message)
{
    text_printf(out, "benchreg: %s: %s\n", level, message);
}

static char *comment_path(int64_t number, int64_t id)
{
    return id ? alloc_format("merge_requests/%" PRId64 "/notes/%" PRId64, number, id)
              : alloc_format("merge_requests/%" PRId64 "/notes", number);
}

static char *own_login(struct forge *forge)
{
    AUTO_FREE char *url = alloc_format("%s/user", string_or_empty(getenv("CI_API_V4_URL")));
    AUTO(forge_answer) answer = {0};
    struct error ignored;
    forge_request(forge, "GET", url, NULL, NULL, &answer, &ignored);
    return alloc_string(forge_field(answer.json, "username"));
}

static void read_pull(struct pull *pull, const json_t *object)
{
    *pull = (struct pull){.number = json_integer_value(json_object_get(object, "iid")),
                          .head = commit_hash_copy(forge_field(object, "sha"))};
    forge_read_labels(object, &pull->labels);
}

const struct forge_kind gitlab_forge = {
    .name = "GitLab",
    .pull_name = "merge request",
    .input_prefix = "BENCHREG_",
    .open = open_gitlab,
    .advice = {.no_checkout = "the job needs git, and a GIT_STRATEGY of fetch or clone",
               .no_change = "leave the checkout at the pipeline's commit",
               .no_right_to_fetch = "put this project on the job token allowlist of each submodule",
               .no_right_to_comment = "the variable " TOKEN " must hold an access token with the "
                                      "scope `api`, and must not be protected",
               .no_right_from_fork =
                   "a fork's pipeline has no token for the note, so the result is "
                   "in the artifacts; a pipeline that a member runs in the parent "
                   "project can post it",
               .no_right_to_push =
                   "put a Developer's access token in the variable " TOKEN ", let the job's own "
                   "token push in the project's settings, or set BENCHREG_HISTORY to cache"},
    .runner = {.output = output, .annotation = annotation},
    .api = {.pulls = "merge_requests",
            .commits = "repository/commits",
            .comments_query = "sort=asc&", /* else a new note would shift the pages */
            .edit_method = "PUT",
            .author = "author.username",
            .comment_bytes = 1000000,
            .comment_path = comment_path,
            .own_login = own_login,
            .read_pull = read_pull},
};
