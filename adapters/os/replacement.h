/* Writes an output, piece by piece if it is long. A plain file is replaced whole or not at all. */
#pragma once

#include <stdio.h>

#include "core/base/error.h"
#include "core/base/text.h"

struct replacement {
    FILE *file;
    const char *path;
    char *target; /* `path` with its links followed; NULL if it is written in place, as a pipe is */
    char *draft;  /* the new file's name until it is finished */
    /* The old file is overwritten with the finished draft, because a new one could not take its
     * place unnoticed: it has other names, another owner or an access list, or its folder is
     * closed. */
    bool copies_back;
    bool named; /* whether it has that name yet */
};

/* A NULL `path` is standard output. It must outlive the replacement. */
bool replacement_begin(struct replacement *replacement, const char *path, struct error *err);
/* Empties `content`. */
bool replacement_write(struct replacement *replacement, struct text *content, struct error *err);
bool replacement_finish(struct replacement *replacement, struct error *err);
/* All of it, for content that is at hand. */
bool file_replace(const char *path, const struct text *content, struct error *err);
/* Discards what was not finished. */
void replacement_release(struct replacement *replacement);
