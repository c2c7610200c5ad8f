#include "adapters/git/remote.h"

#include <nettle/base64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "adapters/git/git.h"
#include "adapters/http/url.h"
#include "adapters/os/files.h"
#include "adapters/os/launcher.h"

/* How `git -c` hands settings to its children. */
#define SETTINGS "GIT_CONFIG_PARAMETERS"
#define STALL_S "120"

enum { TIMEOUT_S = 1800 };

static void add_setting(struct text *settings, const char *key, const char *value)
{
    AUTO_FREE char *setting = alloc_format("%s=%s", key, value);
    text_append(settings, settings->length ? " " : "");
    text_append_quoted(settings, setting);
}

static char *encode_credentials(const char *token)
{
    AUTO_FREE char *plain = alloc_format("x-access-token:%s", token);
    char *encoded = alloc_zeroed(BASE64_ENCODE_RAW_LENGTH(strlen(plain)) + 1, 1);
    base64_encode_raw(encoded, strlen(plain), (const uint8_t *)plain);
    return encoded;
}

/* A config file that exists only in our memory, for git to include. *fd stays -1 if no token is
 * called for. */
static bool open_token_file(const struct git_link *link, int *fd, struct error *err)
{
    AUTO_FREE char *url = url_without_credentials(link->url);
    AUTO_FREE char *server = link->token && url_is_web(url) ? url_part(url, URL_ROOT) : NULL;
    if (!server || strpbrk(server, "\"\\\n"))
        return true;
    AUTO_FREE char *credentials = encode_credentials(link->token);
    /* The empty value drops the header that actions/checkout leaves: GitHub refuses two. */
    *fd = memfd_create("benchreg-credentials", MFD_CLOEXEC);
    return (*fd >= 0 && dprintf(*fd,
                                "[http \"%s\"]\nextraheader =\n"
                                "extraheader = Authorization: Basic %s\n",
                                server, credentials) > 0) ||
           error_set_errno(err, "cannot hand the token to git");
}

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

void git_link_init(struct git_link *link, const char *repository, const char *remote, bool to_push,
                   const char *token)
{
    *link = (struct git_link){.url = find_url(repository, remote, to_push),
                              .token = token && *token ? alloc_string(token) : NULL,
                              .to_push = to_push};
}

static void prepare_environment(const struct git_link *link, int token_file,
                                struct string_list *env)
{
    AUTO(text) settings = {0};
    text_append(&settings, string_or_empty(getenv(SETTINGS)));
    add_setting(&settings, "remote." GIT_LINK ".url", link->url);
    add_setting(&settings, "core.hooksPath", "/dev/null");
    /* A process that stayed behind to tidy up would be killed with its parent. */
    add_setting(&settings, "gc.autoDetach", "false");
    add_setting(&settings, "http.lowSpeedLimit", "1");
    add_setting(&settings, "http.lowSpeedTime", STALL_S);
    AUTO_FREE char *token_path = alloc_format("/proc/%d/fd/%d", (int)getpid(), token_file);
    if (token_file >= 0)
        add_setting(&settings, "include.path", token_path);
    git_environment(env);
    string_list_assign(env, SETTINGS, settings.data);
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
    if (link->token) {
        AUTO_FREE char *credentials = encode_credentials(link->token);
        blank_out(err->message, credentials, strlen(credentials));
        blank_out(err->message, link->token, strlen(link->token));
    }
    return false;
}

bool git_link_run(const struct git_link *link, const char *folder, struct text *out,
                  struct error *err, ...)
{
    AUTO_CLOSE int token_file = -1;
    if (!open_token_file(link, &token_file, err))
        return false;
    AUTO(string_list) env = {0};
    prepare_environment(link, token_file, &env);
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
                              .timeout_s = TIMEOUT_S,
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
    free(link->token);
    *link = (struct git_link){0};
}

void git_trust_folder(const char *folder)
{
    AUTO(text) settings = {0};
    text_append(&settings, string_or_empty(getenv(SETTINGS)));
    add_setting(&settings, "safe.directory", folder);
    setenv(SETTINGS, settings.data, true);
}
