/* Leads to a side's own tree what would lead into the user's checkout, or to a shared output
 * folder: in its environment, and in the text of its commands. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "harness/isolation/path_kinds.h"

/* In the tree, for its output folders and links. */
#define REDIRECTS_FOLDER ".benchreg-side"

struct redirects {
    char *checkout; /* all canonical */
    char *tree;
    char *slot;                   /* the tree's parent, so `../build` is the side's own too */
    char *builds;                 /* holds every side's tree, and may be inside the checkout */
    struct name_index names;      /* of the tree, once it is built */
    struct string_list spellings; /* of the checkout's path */
    struct string_list tracked;   /* in the checkout, sorted; read when first needed */
    bool refused;                 /* what its build left outside the tree has been undone */
    /* What has been learnt: */
    struct string_list moves;    /* the variables of its own output folders */
    struct string_list searched; /* VARIABLE=FOLDER, to be searched first */
    struct string_list products; /* what its build makes, though the checkout has it too */
    struct string_list links;    /* PATH, a tab, TARGET: links to make in the tree */
    /* The benchmarks, and "" for the build, in whose text and variables paths are rewritten. The
     * rest have only their search paths led here. */
    struct string_list rewritten;
};

struct redirects *redirects_new(const char *checkout, const char *builds, const char *tree,
                                const struct string_list *env);
/* Makes the folders and links that it has learnt of, and takes on those that the tree has. */
bool redirects_settle(struct redirects *redirects, struct error *err);
/* Leaves only the folders that are always moved. Returns whether there were others. */
bool redirects_forget_moves(struct redirects *redirects);
/* As git_tracks() on the checkout, for asking about many files. */
bool redirects_checkout_tracks(struct redirects *redirects, const char *inner);
void redirects_free(struct redirects *redirects);

/* In these, `redirects` may be NULL, `user` is a benchmark's name or "", and `env` is what it would
 * otherwise get. */
void redirect_environment(const struct redirects *redirects, const char *user,
                          const struct string_list *env, struct string_list *redirected);
void redirect_arguments(const struct redirects *redirects, const char *user,
                        const struct string_list *env, const struct string_list *argv,
                        bool for_shell, struct string_list *redirected);
/* For a file that benchreg itself opens for the side. The caller frees the result. */
char *redirect_file(const struct redirects *redirects, const struct string_list *env,
                    const char *path);
