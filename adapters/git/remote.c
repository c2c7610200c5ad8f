#include "adapters/git/remote.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/git/git.h"
#include "adapters/git/settings.h"
#include "adapters/os/files.h"
#include "adapters/os/launcher.h"

#define STALL_S "120"

enum { TIMEOUT_S = 1800 };

static char *find_url(const char *repository, const char *remote, bool to_push)
{
    /* The name of a remote has no colon, and a URL may hold a password. */
    if (strchr(remote, ':'))
        return alloc_string(remote);
    AUTO_FREE char *named = git_ask(repository, NULL, "remote", "get-url",
                                    to_push ? "--push" : "--no-push", "--", remote, NULL);
    const char *url = named ? named : remote;
    return strchr(url, ':') || !repository ? alloc_string(url) : path_join(repository, url);
}

void git_link_take_transport(struct git_link *link, const char *repository)
{
    struct error none;
    git_list(repository, '\0', &link->transport, &none, "config", "--null", "--get-regexp",
             "^(core\\.sshcommand|http\\.(.*\\.)?(ssl[a-z]*|proxy))$", NULL);
}

void git_link_init(struct git_link *link, const char *repository, const char *remote, bool to_push)
{
    *link = (struct git_link){.url = find_url(repository, remote, to_push), .to_push = to_push};
}

static void prepare_environment(const struct git_link *link, struct string_list *env)
{
    AUTO(text) settings = {0};
    git_environment(env);
    text_append(&settings, string_or_empty(string_list_value(env, GIT_SETTINGS)));
    FOR_EACH (setting, link->transport.items, link->transport.count) {
        AUTO_FREE char *key = alloc_substring(*setting, strcspn(*setting, "\n"));
        git_settings_add(&settings, key,
                         (*setting)[strlen(key)] ? *setting + strlen(key) + 1 : "1");
    }
    git_settings_add(&settings, "remote." GIT_LINK ".url", link->url);
    git_settings_add(&settings, "core.hooksPath", "/dev/null");
    /* A process that stayed behind to tidy up would be killed with its parent. */
    git_settings_add(&settings, "gc.autoDetach", "false");
    git_settings_add(&settings, "http.lowSpeedLimit", "1");
    git_settings_add(&settings, "http.lowSpeedTime", STALL_S);
    string_list_assign(env, GIT_SETTINGS, settings.data);
    if (link->untrusted)
        string_list_assign(env, "GIT_PROTOCOL_FROM_USER", "0");
}

/* The "user:password@" of a URL, with a length of 0 if it has none. Not by url_part(): one that is
 * malformed must be hidden too. */
static const char *find_credentials(const char *url, size_t *length)
{
    const char *scheme_end = strstr(url, "://");
    const char *start = scheme_end ? scheme_end + strlen("://") : url;
    const char *at = scheme_end ? memrchr(start, '@', strcspn(start, "/")) : NULL;
    *length = at ? (size_t)(at + 1 - start) : 0;
    return start;
}

char *url_without_credentials(const char *url)
{
    size_t length;
    const char *start = find_credentials(url, &length);
    return alloc_format("%.*s%s", (int)(start - url), url, start + length);
}

static void blank_out(char *message, const char *secret, size_t length)
{
    for (char *at; length && (at = memmem(message, strlen(message), secret, length));
         message = at + length)
        memset(at, '*', length);
}

static bool hide_credentials(const struct git_link *link, struct error *err)
{
    size_t length;
    const char *in_url = find_credentials(link->url, &length);
    blank_out(err->message, in_url, length);
    return false;
}

bool git_link_run(const struct git_link *link, const char *folder, struct text *out,
                  struct error *err, ...)
{
    AUTO(string_list) env = {0};
    prepare_environment(link, &env);
    AUTO(string_list) argv = {0};
    string_list_add(&argv, "git");
    va_list words;
    va_start(words, err);
    for (const char *word; (word = va_arg(words, const char *));)
        string_list_add(&argv, word);
    va_end(words);
    /* A remote in a folder is served by our own child, whose death could leave a branch locked. */
    const double push_grace_s = 5;
    struct child_spec spec = {.argv = &argv,
                              .env = &env,
                              .cwd = folder,
                              .timeout_s = link->limit_s > 0 ? link->limit_s : TIMEOUT_S,
                              .grace_s = link->to_push ? push_grace_s : 0};
    return child_run_checked(&spec, out, err) || hide_credentials(link, err);
}

bool git_link_tip(const struct git_link *link, const char *folder, const char *branch,
                  char **commit, struct error *err)
{
    AUTO_FREE char *ref = alloc_format("refs/heads/%s", branch);
    AUTO(text) listing = {0};
    *commit = NULL;
    if (!git_link_run(link, folder, &listing, err, "ls-remote", GIT_LINK, ref, NULL))
        return false;
    AUTO(string_list) lines = {0};
    string_list_split(&lines, listing.data, listing.length, '\n');
    FOR_EACH (line, lines.items, lines.count) {
        const char *tab = strchr(*line, '\t');
        if (tab && string_equal(tab + 1, ref))
            alloc_replace(commit, alloc_substring(*line, (size_t)(tab - *line)));
    }
    return true;
}

void git_link_release(struct git_link *link)
{
    free(link->url);
    string_list_release(&link->transport);
    *link = (struct git_link){0};
}
