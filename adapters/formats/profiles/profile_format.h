/* One kind of profile file. Each is listed in profile_file.c. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/profile/profile.h"

#define CAVEAT_PERHAPS_CUT "perhaps-cut"

struct profile_format {
    const char *name; /* as it reads in a list of what can be read */
    bool binary;      /* it may hold NUL bytes */
    /* By its start alone, so that a cut file still gets its own reader's message. */
    bool (*recognises)(const struct text *content);
    /* `event` chooses among the costs that the file holds; NULL is the usual one. A reader with
     * one cost ignores it. The error need not name the file. */
    bool (*read)(const struct text *content, const char *event, struct profile *profile,
                 struct error *err);
};
