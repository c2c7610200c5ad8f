/* Writes a long output piece by piece. A plain file is replaced whole or not at all. */
#pragma once

#include <stdio.h>

#include "core/base/error.h"
#include "core/base/text.h"

struct replacement {
    FILE *file;
    const char *path;
    char *target; /* `path` with its links followed; NULL if it is written in place, as a pipe is */
    char *draft;  /* the new file's name until it is finished */
    bool named;   /* whether it has that name yet */
};

/* A NULL `path` is standard output. It must outlive the replacement. */
bool replacement_begin(struct replacement *replacement, const char *path, struct error *err);
/* Empties `content`. */
bool replacement_write(struct replacement *replacement, struct text *content, struct error *err);
bool replacement_finish(struct replacement *replacement, struct error *err);
/* Discards what was not finished. */
void replacement_release(struct replacement *replacement);
