/* Result documents, kept on a branch of a remote. Each is a file of its own under results/, named
 * by its content, so two who publish at once never conflict: the loser of the race goes again.
 * The work is done in a private repository, and the user's is only asked how to reach the remote.
 */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "core/base/text.h"

#define DATA_BRANCH_DEFAULT "benchreg-data"

struct data_branch {
    const char *repository; /* the user's */
    const char *remote;     /* one of its remotes, such as "origin"; or a URL */
    const char *name;
    const char *folder; /* the private repository: made on first use, for one process at a time */
};

/* Adds the paths of the documents that have come since data_branch_mark_read(), or of all. They
 * hold until the next fetch or publication. A branch that does not exist yet has none. */
bool data_branch_fetch(const struct data_branch *branch, struct string_list *paths,
                       struct error *err);
/* Call it straight after those paths have been stored. */
bool data_branch_mark_read(const struct data_branch *branch, struct error *err);

/* Adds the document in one commit, and makes the branch if there is none. Never forces. A document
 * that is there already changes nothing, so this is safe to repeat. It refuses a branch that it did
 * not make, so that a slip cannot commit to one that holds code. */
bool data_branch_publish(const struct data_branch *branch, const struct text *document,
                         const char *subject, struct error *err);
