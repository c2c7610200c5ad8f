/* Questions to the user's repository, through the git program. Nothing here writes to it. */
#pragma once

#include <stdbool.h>

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "core/base/text.h"

struct revision {
    char *commit; /* NULL outside git, or before the first commit */
    struct string_list parents;
    char *subject;
    bool working_tree; /* the files as they are now, on top of `commit` */
    bool dirty;        /* tracked files differ from `commit` */
};

void revision_release(struct revision *revision);

/* *root is NULL if the current folder is in no repository's working tree. */
bool git_find_root(char **root, struct error *err);
bool git_resolve(const char *root, const char *name, struct revision *revision, struct error *err);
/* `root` may be NULL. */
bool git_working_tree(const char *root, struct revision *revision, struct error *err);
bool git_merge_base(const char *root, const char *a, const char *b, struct revision *revision,
                    struct error *err);
/* Adds `commit` and its ancestors, each child before its parents. */
bool git_ancestry(const char *root, const char *commit, bool first_parent,
                  struct string_list *commits, struct error *err);

/* Drops GIT_DIR and the like, which a git hook sets, and which would lead any git that a child
 * runs back to the user's index. */
void git_forget_location(struct string_list *env);

/* Adds the environment that git is run in: no prompts, and messages in English. */
void git_environment(struct string_list *env);
/* For what needs no network. A filter, a monitor, a promisor remote or a mount can still hang. */
enum { GIT_USUAL_LIMIT_S = 300 };

/* For this folder's modules. No hook runs. The arguments end in NULL; leading GIT_NAME=VALUE words
 * go to the environment. `stdin_path` and `out` may be NULL. */
bool git_run_with(const char *folder, const char *stdin_path, double limit_s, struct text *out,
                  struct error *err, ...) __attribute__((sentinel));
#define git_run(folder, ...) git_run_with(folder, NULL, GIT_USUAL_LIMIT_S, __VA_ARGS__)
/* As git_run(), and adds the pieces of its output that lie between separators, which may be NUL. */
bool git_list(const char *folder, char separator, struct string_list *pieces, struct error *err,
              ...) __attribute__((sentinel));
/* As git_run(), but gives its output less the last line end, for the caller to free. NULL if it
 * fails; `err` may be NULL, where that is an answer too. */
char *git_ask(const char *folder, struct error *err, ...) __attribute__((sentinel));
bool git_is_shallow(const char *root);
/* Whether it fetches objects only as they are needed. */
bool git_is_partial(const char *root);
/* Where git keeps one of its own files. The caller frees it. */
char *git_path(const char *root, const char *name, struct error *err);
/* Fills in the parents and the subject from what `git cat-file commit` prints. */
void git_parse_commit(const char *object, struct revision *revision);
