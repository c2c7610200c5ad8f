/* Reaching a remote by a URL whose password is in no argument or message. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "core/base/text.h"

/* What git calls the URL of a link, so that the URL itself need not be an argument. */
#define GIT_LINK "benchreg-link"

struct git_link {
    char *url;
    bool to_push;
    bool untrusted; /* the URL is from a commit, so git allows it what it allows a submodule's */
    double limit_s; /* 0: half an hour */
    struct string_list transport;
};

/* `remote` is a remote of the repository, or a URL. */
void git_link_init(struct git_link *link, const char *repository, const char *remote, bool to_push);
/* For use in another repository: takes on this one's SSH command, certificates and proxy. */
void git_link_take_transport(struct git_link *link, const char *repository);
/* Runs git with these arguments, which end in NULL and name the remote as GIT_LINK or by its own
 * name. It gives up on a transfer that has stalled, and on any at the link's limit. The error shows
 * no credentials. `out` may be NULL. */
bool git_link_run(const struct git_link *link, const char *folder, struct text *out,
                  struct error *err, ...) __attribute__((sentinel));
/* *commit is the caller's to free, and NULL if there is no such branch. */
bool git_link_tip(const struct git_link *link, const char *folder, const char *branch,
                  char **commit, struct error *err);
void git_link_release(struct git_link *link);

/* For messages. The caller frees it. */
char *url_without_credentials(const char *url);
