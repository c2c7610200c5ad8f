#include "adapters/github/github.h"

#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/forge/api.h"
#include "adapters/http/url.h"
#include "adapters/os/environment.h"

#define DEFAULT_USER "github-actions[bot]"

static void read_api(struct forge *forge)
{
    const char *api = getenv("GITHUB_API_URL");
    if (api && forge->repository)
        forge->api = alloc_format("%s/repos/%s", api, forge->repository);
    string_list_add(&forge->headers, "Accept: application/vnd.github+json");
    string_list_add(&forge->headers, "X-GitHub-Api-Version: 2022-11-28");
    if (forge->writer.token)
        string_list_printf(&forge->headers, "Authorization: Bearer %s", forge->writer.token);
}

static bool open_github(struct forge *forge, struct error *err)
{
    int64_t run = strtoll(string_or_empty(getenv("GITHUB_RUN_ID")), NULL, 10);
    if (!github_read_event(&forge->event, &run, err))
        return false;
    forge->server = environment_read("GITHUB_SERVER_URL");
    forge->repository = environment_read("GITHUB_REPOSITORY");
    forge->reader =
        (struct forge_account){"x-access-token", environment_read("BENCHREG_GITHUB_TOKEN")};
    forge->writer = (struct forge_account){forge->reader.user, alloc_string(forge->reader.token)};
    /* An organisation that signs its members' SSH keys has a user of its own. */
    AUTO_FREE char *host = forge->server ? url_part(forge->server, URL_HOST) : NULL;
    const char *owner = getenv("GITHUB_REPOSITORY_OWNER_ID");
    if (host && owner)
        string_list_printf(&forge->ssh_prefixes, "org-%s@%s:", owner, host);
    forge->job_name = environment_read("GITHUB_JOB");
    if (forge->server && forge->repository && run)
        forge->job_url =
            alloc_format("%s/%s/actions/runs/%" PRId64, forge->server, forge->repository, run);
    forge->architecture = environment_read("RUNNER_ARCH");
    forge->scratch = environment_read("RUNNER_TEMP");
    forge->caches = alloc_string(forge->scratch);
    read_api(forge);
    runner_hide_files();
    return forge->scratch ||
           error_set(err, "RUNNER_TEMP is not set; this command is for benchreg's Action");
}

static char *comment_path(int64_t number, int64_t id)
{
    return id ? alloc_format("issues/comments/%" PRId64, id)
              : alloc_format("issues/%" PRId64 "/comments", number);
}

/* REST's /user refuses a workflow's token and an app's; GraphQL answers for every kind. */
static char *own_login(struct forge *forge)
{
    AUTO(forge_answer) answer = {0};
    struct error ignored;
    const char *graphql = getenv("GITHUB_GRAPHQL_URL");
    const char *login = NULL;
    if (graphql && forge_request(forge, "POST", graphql, "query", "query { viewer { login } }",
                                 &answer, &ignored))
        login = forge_field(answer.json, "data.viewer.login");
    return alloc_string(login ? login : DEFAULT_USER);
}

static void append_encoded(struct text *url, const char *string, size_t length)
{
    FOR_EACH (c, string, length)
        text_printf(url, isalnum((unsigned char)*c) ? "%c" : "%%%02X", (unsigned char)*c);
}

static bool find_pull(struct forge *forge, struct error *err)
{
    struct pull *pull = &forge->event.pull;
    const char *branch = forge->event.branch;
    if (!pull->source || !pull->head || !branch)
        return true;
    AUTO(text) path = {0};
    text_append(&path, "pulls?state=open&per_page=100&head=");
    append_encoded(&path, pull->source, strcspn(pull->source, "/"));
    text_append_char(&path, ':');
    append_encoded(&path, branch, strlen(branch));
    AUTO(forge_answer) answer = {0};
    if (!forge_get(forge, path.data, &answer, err))
        return false;
    for (size_t i = 0; i < json_array_size(answer.json); i++) {
        AUTO(pull) open = {0};
        github_read_pull(&open, json_array_get(answer.json, i));
        if (!string_equal(open.head, pull->head) || !string_equal(open.source, pull->source))
            continue;
        if (pull->number)
            return error_set(err, "several pull requests have this head, and the run does not say "
                                  "which is its own");
        pull->number = open.number;
    }
    return true;
}

const struct forge_kind github_forge = {
    .name = "GitHub",
    .pull_name = "pull request",
    .input_prefix = "INPUT_",
    .open = open_github,
    .advice = {.no_checkout = "put actions/checkout before this step, and in a container install "
                              "git before that",
               .no_change = "leave out the `ref` of actions/checkout",
               .no_right_to_fetch =
                   "give the Action a `token` that can read all that actions/checkout did",
               .no_right_to_comment = "the job needs the permission `pull-requests: write`",
               .no_right_from_fork = "a fork's job may not comment, so the result is in the "
                                     "summary; a second workflow with `mode: comment` can post it",
               .no_right_to_push =
                   "give the job the permission `contents: write`, or say `history: cache`"},
    .runner = {runner_output, runner_annotation, .annotations = 10, runner_line_warning,
               runner_summary},
    .api = {.pulls = "pulls",
            .commits = "commits",
            .comments_query = "",
            .edit_method = "PATCH",
            .author = "user.login",
            .comment_bytes = 65536, /* it counts characters, of which there are never more */
            .comment_path = comment_path,
            .own_login = own_login,
            .read_pull = github_read_pull,
            .find_pull = find_pull},
};
