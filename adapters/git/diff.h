/* The lines that differ between two revisions. */
#pragma once

#include "adapters/git/git.h"

enum diff_side { DIFF_OLD, DIFF_NEW, DIFF_SIDES };

struct hunk {
    struct line_range {
        unsigned first; /* of an empty range: the line before it */
        unsigned count;
    } sides[DIFF_SIDES];
};

struct changed_file {
    char *paths[DIFF_SIDES]; /* from the repository's root; NULL where a side has no such file */
    struct hunk *hunks;      /* in order */
    size_t hunk_count;
};

struct git_diff {
    struct changed_file *files;
    size_t count;
};

/* With no `head` commit, it is against the working tree, whose untracked files are all new. */
bool git_diff_read(const char *root, const char *base, const char *head, struct git_diff *diff,
                   struct error *err);
/* Adds the text files of a patch that has no lines of context. */
void git_diff_parse(const char *patch, struct git_diff *diff);
/* NULL if that side's file is the same on the other. */
const struct changed_file *git_diff_file(const struct git_diff *diff, enum diff_side side,
                                         const char *path);
/* The first hunk that changes any of those lines of one side, or NULL. */
const struct hunk *changed_file_hunk(const struct changed_file *file, enum diff_side side,
                                     unsigned first, unsigned last);
/* The new number of an old line; 0 if it is gone. */
unsigned changed_file_follow(const struct changed_file *file, unsigned line);
void git_diff_release(struct git_diff *diff);
