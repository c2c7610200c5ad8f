#include "adapters/git/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "adapters/git/git.h"
#include "adapters/http/url.h"
#include "adapters/os/files.h"

#define GLOBAL_CONFIG "GIT_CONFIG_GLOBAL"

void git_settings_add(struct text *settings, const char *key, const char *value)
{
    AUTO_FREE char *setting = alloc_format("%s=%s", key, value);
    text_append(settings, settings->length ? " " : "");
    text_append_quoted(settings, setting);
}

static void set_for_children(const char *key, const char *value)
{
    AUTO(text) settings = {0};
    text_append(&settings, string_or_empty(getenv(GIT_SETTINGS)));
    git_settings_add(&settings, key, value);
    setenv(GIT_SETTINGS, settings.data, true);
}

/* A helper, because git-lfs would send a header of ours beside the checkout's, and GitHub refuses
 * two. */
bool git_login_open(struct git_login *login, const char *server, const char *user,
                    const char *token, struct error *err)
{
    AUTO_FREE char *root =
        server && token && url_is_web(server) ? url_part(server, URL_ROOT) : NULL;
    if (!root)
        return true;
    *login = (struct git_login){true, memfd_create("benchreg-credentials", MFD_CLOEXEC),
                                alloc_string(getenv(GIT_SETTINGS))};
    if (login->secret < 0 || dprintf(login->secret, "username=%s\npassword=%s\n", user, token) < 0)
        return error_set_errno(err, "cannot hand the token to git");
    AUTO_FREE char *key = alloc_format("credential.%s.helper", root);
    AUTO_FREE char *helper = alloc_format("!f() { test \"$1\" != get || cat /proc/%d/fd/%d; }; f",
                                          (int)getpid(), login->secret);
    set_for_children(key, ""); /* drops the other helpers, which might store it */
    set_for_children(key, helper);
    return true;
}

void git_login_rewrite(const struct git_login *login, const char *prefix, const char *instead)
{
    AUTO_FREE char *key = alloc_format("url.%s.insteadOf", instead);
    if (login->open)
        set_for_children(key, prefix);
}

void git_login_release(struct git_login *login)
{
    if (!login->open)
        return;
    if (login->settings_before)
        setenv(GIT_SETTINGS, login->settings_before, true);
    else
        unsetenv(GIT_SETTINGS);
    descriptor_close(&login->secret);
    free(login->settings_before);
    *login = (struct git_login){0};
}

static void list_global_configs(struct string_list *paths)
{
    const char *named = getenv(GLOBAL_CONFIG);
    const char *xdg = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");
    if (named) {
        string_list_add(paths, named);
        return;
    }
    if (xdg && *xdg)
        string_list_printf(paths, "%s/git/config", xdg);
    else if (home)
        string_list_printf(paths, "%s/.config/git/config", home);
    if (home)
        string_list_printf(paths, "%s/.gitconfig", home);
}

/* Before 2.38, git takes safe.directory from no other place than the global and system files. */
bool git_trust_all_owners(const char *path, struct error *err)
{
    if (string_equal(getenv(GLOBAL_CONFIG), path))
        return true;
    AUTO(string_list) usual = {0};
    list_global_configs(&usual);
    if (!tree_remove(path, err))
        return false;
    FOR_EACH (config, usual.items, usual.count)
        if (file_exists(*config) && !git_run("/", NULL, err, "config", "--file", path, "--add",
                                             "include.path", *config, NULL))
            return false;
    /* Each submodule is a repository too. */
    return git_run("/", NULL, err, "config", "--file", path, "safe.directory", "*", NULL) &&
           setenv(GLOBAL_CONFIG, path, true) == 0;
}
