/* Reaching a remote with a token that is in no argument, environment, message or file on disk. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

/* What git calls the URL of a link, so that the URL itself need not be an argument. */
#define GIT_LINK "benchreg-link"

struct git_link {
    char *url;
    char *token;
    bool to_push;
};

/* `remote` is a remote of the repository, or a URL. With no token, git's own credentials serve. */
void git_link_init(struct git_link *link, const char *repository, const char *remote, bool to_push,
                   const char *token);
/* Runs git with these arguments, which end in NULL and name the remote as GIT_LINK or by its own
 * name. It gives up on a transfer that has stalled, and on any after half an hour. The error shows
 * no credentials. `out` may be NULL. */
bool git_link_run(const struct git_link *link, const char *folder, struct text *out,
                  struct error *err, ...) __attribute__((sentinel));
/* *commit is the caller's to free, and NULL if there is no such branch. */
bool git_link_tip(const struct git_link *link, const char *folder, const char *branch,
                  char **commit, struct error *err);
void git_link_release(struct git_link *link);

/* For messages. The caller frees it. */
char *url_without_credentials(const char *url);

/* Lets this process and its children use a repository that belongs to another user. */
void git_trust_folder(const char *folder);
