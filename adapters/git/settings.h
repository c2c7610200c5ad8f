/* Settings for every git that this process starts, which change none of the user's files. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "core/base/text.h"

/* How `git -c` hands settings to its children. */
#define GIT_SETTINGS "GIT_CONFIG_PARAMETERS"

/* Appends one to a value for that variable. */
void git_settings_add(struct text *settings, const char *key, const char *value);

/* Until it is released, git answers one server's demand for a password with a token that is in no
 * argument, environment or file on disk. So do git-lfs, submodules and a partial clone's fetches.
 * Credentials that a repository sends unasked, as a CI checkout may, come first. */
struct git_login {
    bool open;
    int secret;
    char *settings_before;
};

bool git_login_open(struct git_login *login, const char *server, const char *user,
                    const char *token, struct error *err);
/* For as long as a login is open, URLs that start with `prefix` start with `instead`. */
void git_login_rewrite(const struct git_login *login, const char *prefix, const char *instead);
void git_login_release(struct git_login *login);

/* Lets this process and its children use repositories that belong to another user, through a
 * global config that it writes at `path`, and that includes the user's own. */
bool git_trust_all_owners(const char *path, struct error *err);
