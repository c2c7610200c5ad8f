#include "adapters/git/submodule.h"

#include <string.h>

#include "adapters/git/committed.h"
#include "adapters/git/git.h"
#include "adapters/git/remote.h"

/* Not by `git submodule init`, which would write the parent's credentials to a file. */
static char *resolve_url(const char *parent_url, const char *url)
{
    if (!string_starts_with(url, "./") && !string_starts_with(url, "../"))
        return alloc_string(url);
    AUTO_FREE char *start =
        alloc_substring(parent_url, strlen(parent_url) - string_ends_with(parent_url, "/"));
    char separator = '/';
    for (; string_starts_with(url, "./") || string_starts_with(url, "../");
         url = strchr(url, '/') + 1) {
        char *cut = strrchr(start, strchr(start, '/') ? '/' : ':');
        if (url[1] == '.' && cut) {
            separator = *cut;
            *cut = '\0';
        }
    }
    return alloc_format("%s%c%s", start, separator, url);
}

bool submodule_read(const char *repository, const char *commit, const char *path,
                    const char *parent_url, struct submodule *submodule, struct error *err)
{
    AUTO_FREE char *blob = alloc_format("%s:.gitmodules", commit);
    AUTO(string_list) settings = {0};
    if (git_commit_has(repository, commit, ".gitmodules") &&
        !git_list(repository, '\0', &settings, err, "config", "--no-includes", "--blob", blob,
                  "--null", "--list", NULL))
        return false;
    static const char prefix[] = "submodule.";
    AUTO_FREE char *suffix = alloc_format(".path\n%s", path);
    FOR_EACH (setting, settings.items, settings.count) {
        const char *rest = string_starts_with(*setting, prefix) ? *setting + strlen(prefix) : "";
        if (string_ends_with(rest, suffix))
            alloc_replace(&submodule->name, alloc_substring(rest, strlen(rest) - strlen(suffix)));
    }
    if (!submodule->name)
        return true;
    AUTO_FREE char *key = alloc_format("%s%s.url\n", prefix, submodule->name);
    const char *url = "";
    FOR_EACH (setting, settings.items, settings.count)
        if (string_starts_with(*setting, key))
            url = *setting + strlen(key);
    submodule->url = resolve_url(parent_url, url);
    return true;
}

void submodule_release(struct submodule *submodule)
{
    FREE_EACH(submodule->name, submodule->url);
}

char *git_origin_url(const char *repository)
{
    char *url = git_ask(repository, NULL, "config", "remote.origin.url", NULL);
    return url ? url : alloc_string(repository);
}

bool git_has_commit(const char *repository, const char *commit, double limit_s)
{
    struct error ignored;
    return git_run_with(repository, NULL, limit_s, NULL, &ignored, "cat-file", "-e", commit, NULL);
}

bool submodule_fetch(const struct submodule_fetch *fetch, const char *url, struct error *err)
{
    AUTO(git_link) link = {.url = alloc_string(url), .limit_s = fetch->limit_s, .untrusted = true};
    git_link_take_transport(&link, fetch->parent);
    bool shallow = git_is_shallow(fetch->parent) || git_is_shallow(fetch->into);
    if (git_link_run(&link, fetch->into, NULL, err, "fetch", "--quiet", "--no-recurse-submodules",
                     "--no-auto-gc", shallow ? "--no-tags" : "--tags",
                     shallow ? "--depth=1" : "--force", GIT_LINK, fetch->commit, NULL))
        return true;
    /* An old server gives only what a branch leads to. */
    struct error again;
    return !err->refused && strstr(err->message, "unadvertised object") &&
           git_link_run(&link, fetch->into, NULL, &again, "fetch", "--quiet",
                        "--no-recurse-submodules", "--no-auto-gc", GIT_LINK,
                        "+refs/heads/*:refs/benchreg/submodule/*", NULL) &&
           git_has_commit(fetch->into, fetch->commit, fetch->limit_s);
}
