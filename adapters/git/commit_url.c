#include "adapters/git/commit_url.h"

#include <string.h>

#include "adapters/git/git.h"
#include "adapters/git/remote.h"
#include "adapters/http/url.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:[]"

/* git also takes [user@]host:path. */
static char *as_url(const char *address)
{
    size_t colon = strcspn(address, ":/");
    if (address[colon] != ':' || strstr(address, "://"))
        return alloc_string(address);
    return alloc_format("ssh://%.*s/%s", (int)colon, address, address + colon + 1);
}

static void drop_suffix(struct text *text, const char *suffix)
{
    while (string_ends_with(text_string(text), suffix))
        text_truncate(text, text->length - strlen(suffix));
}

/* Where the pages of an ssh remote are, or NULL. The port of ssh is not that of the web. */
static char *web_root_of_ssh(const char *host)
{
    static const struct {
        const char *ssh;
        const char *web;
    } hosts[] = {{"ssh.github.com", "github.com"},
                 {"altssh.gitlab.com", "gitlab.com"},
                 {"altssh.bitbucket.org", "bitbucket.org"}};
    FOR_EACH (known, hosts, COUNT_OF(hosts))
        if (string_equal(host, known->ssh))
            host = known->web;
    /* A name with no dot is usually an alias in ~/.ssh/config. */
    return strchr(host, '.') ? alloc_format("https://%s/", host) : NULL;
}

/* The URL's query is left out, since it can hold a token. */
static char *commit_page(const char *url, const char *host)
{
    AUTO_FREE char *root = url_is_web(url) ? url_part(url, URL_ROOT) : web_root_of_ssh(host);
    AUTO_FREE char *whole = url_part(url, URL_PATH);
    AUTO(text) trimmed = {0};
    text_append(&trimmed, whole + strspn(whole, "/"));
    drop_suffix(&trimmed, "/");
    drop_suffix(&trimmed, ".git");
    const char *path = text_string(&trimmed);
    if (!root || !*path)
        return NULL;
    const char *last = strrchr(path, '/');
    if (string_equal(host, "ssh.dev.azure.com") && string_starts_with(path, "v3/"))
        return alloc_format("https://dev.azure.com%.*s/_git%s/commit/" COMMIT_URL_PLACE,
                            (int)(last - path - 2), path + 2, last);
    const char *page = "commit";
    if (string_ends_with(root, "//bitbucket.org/"))
        page = "commits";
    else if (string_ends_with(root, ".googlesource.com/"))
        page = "+";
    return alloc_format("%s%s/%s/" COMMIT_URL_PLACE, root, path, page);
}

char *commit_url_from(const char *address)
{
    AUTO_FREE char *whole = as_url(address);
    AUTO_FREE char *url = url_without_credentials(whole);
    /* A later @ may end a password that has a slash in it. */
    AUTO_FREE char *host = strchr(url, '@') ? NULL : url_part(url, URL_HOST);
    if (!host || host[strspn(host, HOST_CHARACTERS)])
        return NULL;
    if (!strstr(url, COMMIT_URL_PLACE))
        return commit_page(url, host);
    return url_is_web(url) ? url_part(url, URL_PUBLIC) : NULL;
}

char *commit_url_of_remote(const char *root, const char *remote)
{
    /* No name has a colon. An address may hold a password, which git's arguments would show. */
    if (remote && strchr(remote, ':'))
        return commit_url_from(remote);
    /* With --get-url it contacts nothing. */
    AUTO_FREE char *address =
        root ? git_ask(root, NULL, "ls-remote", "--get-url", "--", remote, NULL) : NULL;
    return address ? commit_url_from(address) : NULL;
}
