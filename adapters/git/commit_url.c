#include "adapters/git/commit_url.h"

#include <string.h>
#include <strings.h>

#include "adapters/git/git.h"

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

struct address {
    const char *scheme; /* of the web pages */
    bool is_web;
    struct text host;
    struct text path; /* without the slash before it */
};

static void address_release(struct address *address)
{
    text_release(&address->host);
    text_release(&address->path);
}

/* Takes scheme://[user[:password]@]host[:port]/path and [user@]host:path. */
static bool address_parse(struct address *address, const char *typed)
{
    const char *mark = strstr(typed, "://");
    bool plain = strncasecmp(typed, "http://", 7) == 0;
    address->is_web = plain || strncasecmp(typed, "https://", 8) == 0;
    address->scheme = plain ? "http" : "https";
    const char *host = mark ? mark + 3 : typed;
    const char *end = host + strcspn(host, mark ? "/" : ":/");
    /* A later @ may end a password that has a slash in it. */
    if (*end != (mark ? '/' : ':') || strchr(end, '@'))
        return false;
    const char *at = strrchr(host, '@');
    host = at ? at + 1 : host;
    /* The port of ssh is not that of the web. */
    text_append_bytes(&address->host, host, strcspn(host, address->is_web ? "/" : ":/"));
    text_append(&address->path, end + 1 + strspn(end + 1, "/"));
    const char *name = text_string(&address->host);
    /* A name with no dot is usually an alias in ~/.ssh/config. */
    return *name && !name[strspn(name, ALPHANUMERIC ".-_:[]")] &&
           (address->is_web || strchr(name, '.'));
}

static void drop_suffix(struct text *text, const char *suffix)
{
    while (string_ends_with(text_string(text), suffix))
        text_truncate(text, text->length - strlen(suffix));
}

static char *commit_page(struct address *address)
{
    static const struct {
        const char *ssh;
        const char *web;
    } doors[] = {{"ssh.github.com", "github.com"},
                 {"altssh.gitlab.com", "gitlab.com"},
                 {"altssh.bitbucket.org", "bitbucket.org"}};
    const char *host = text_string(&address->host);
    FOR_EACH (door, doors, COUNT_OF(doors))
        if (string_equal(host, door->ssh))
            host = door->web;
    /* A query can hold a token. */
    text_truncate(&address->path, strcspn(text_string(&address->path), "?#"));
    drop_suffix(&address->path, "/");
    drop_suffix(&address->path, ".git");
    const char *path = text_string(&address->path);
    const char *last = strrchr(path, '/');
    if (string_equal(host, "ssh.dev.azure.com") && string_starts_with(path, "v3/"))
        return alloc_format("https://dev.azure.com%.*s/_git%s/commit/" COMMIT_URL_PLACE,
                            (int)(last - path - 2), path + 2, last);
    const char *page = "commit";
    if (string_equal(host, "bitbucket.org"))
        page = "commits";
    else if (string_ends_with(host, ".googlesource.com"))
        page = "+";
    return *path
               ? alloc_format("%s://%s/%s/%s/" COMMIT_URL_PLACE, address->scheme, host, path, page)
               : NULL;
}

char *commit_url_from(const char *address)
{
    AUTO(address) parts = {0};
    if (!address_parse(&parts, address))
        return NULL;
    if (!strstr(text_string(&parts.path), COMMIT_URL_PLACE))
        return commit_page(&parts);
    return parts.is_web ? alloc_format("%s://%s/%s", parts.scheme, parts.host.data, parts.path.data)
                        : NULL;
}

char *commit_url_of_remote(const char *root, const char *remote)
{
    /* No name has a colon. An address may hold a password, which git's arguments would show. */
    if (remote && strchr(remote, ':'))
        return commit_url_from(remote);
    AUTO(text) address = {0};
    struct error ignored;
    /* With --get-url it contacts nothing. */
    if (!root || !git_run(root, &address, &ignored, "ls-remote", "--get-url", "--", remote, NULL))
        return NULL;
    text_trim_end(&address);
    return commit_url_from(text_string(&address));
}
