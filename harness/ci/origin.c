#include "harness/ci/origin.h"

#include <stdlib.h>

#include "adapters/git/git.h"
#include "adapters/git/remote.h"
#include "adapters/http/url.h"
#include "adapters/os/files.h"

/* A checkout that was given a key leaves it in this setting, unless it is to keep no credentials.
 */
static bool has_ssh_key(const struct job *job)
{
    AUTO_FREE char *command =
        git_ask(job->invocation->repository, NULL, "config", "core.sshCommand", NULL);
    return command || getenv("GIT_SSH_COMMAND");
}

static void replace_ssh(const struct forge *forge, const struct git_login *login)
{
    AUTO_FREE char *host = login->open ? url_part(forge->server, URL_HOST) : NULL;
    if (!host)
        return;
    AUTO_FREE char *instead = alloc_format("%s/", forge->server);
    AUTO(string_list) prefixes = {0};
    string_list_printf(&prefixes, "git@%s:", host);
    string_list_printf(&prefixes, "ssh://git@%s/", host);
    string_list_extend(&prefixes, &forge->ssh_prefixes);
    FOR_EACH (prefix, prefixes.items, prefixes.count)
        git_login_rewrite(login, *prefix, instead);
}

bool origin_log_in(const struct job *job, struct git_login *login, struct error *err)
{
    const struct forge *forge = &job->forge;
    if (!git_login_open(login, forge->server, forge->reader.user, forge->reader.token, err))
        return false;
    if (!has_ssh_key(job))
        replace_ssh(forge, login);
    return true;
}

struct data_branch origin_data_branch(const struct job *job, char **folder)
{
    const char *name = job_get(job, "data-branch");
    *folder = path_join(job_get(job, JOB_HISTORY), "branch.git");
    return (struct data_branch){.repository = job->invocation->repository,
                                .remote = "origin",
                                .name = name ? name : DATA_BRANCH_DEFAULT,
                                .folder = *folder};
}

/* *tried stays false if the origin is on another server. */
static bool publish_with_token(const struct job *job, struct data_branch branch,
                               const struct text *document, const char *subject, bool *tried,
                               struct error *err)
{
    const struct forge *forge = &job->forge;
    const struct forge_account *account = forge->writer.token ? &forge->writer : &forge->reader;
    AUTO(git_login) login = {0};
    if (!git_login_open(&login, forge->server, account->user, account->token, err))
        return false;
    replace_ssh(forge, &login);
    AUTO(git_link) origin = {0};
    git_link_init(&origin, branch.repository, branch.remote, true);
    AUTO_FREE char *url = url_without_credentials(origin.url);
    AUTO_FREE char *prefix = alloc_format("%s/", string_or_empty(forge->server));
    *tried = login.open && string_starts_with(url, prefix);
    /* The longest rule wins, and a shorter one may put in a token that can only read. */
    git_login_rewrite(&login, url, url);
    branch.remote = url;
    return *tried && data_branch_publish(&branch, document, subject, err);
}

/* The token is first, because a deploy key can seldom write. */
bool origin_publish(const struct job *job, const struct text *document, const char *subject,
                    struct error *err)
{
    AUTO_FREE char *folder = NULL;
    struct data_branch branch = origin_data_branch(job, &folder);
    bool tried = false;
    if (publish_with_token(job, branch, document, subject, &tried, err))
        return true;
    bool has_key = has_ssh_key(job);
    struct error second;
    if ((!tried || has_key) &&
        data_branch_publish(&branch, document, subject, tried ? &second : err))
        return true;
    if (!tried)
        return error_prefix(err, "the job has no token for the server of `origin`, and git's own "
                                 "credentials did not do");
    return error_prefix(err, "%s%s", has_key ? "let the SSH key write, " : "",
                        job->forge.kind->advice.no_right_to_push);
}
