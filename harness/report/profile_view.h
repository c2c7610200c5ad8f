/* A profile, how it is to be shown, and the formats in which it can be. */
#pragma once

#include "core/error.h"
#include "core/profile.h"
#include "harness/report/page.h"

struct profile_view {
    const struct profile *profile;
    const char *title;
    size_t limit; /* the rows of a table; 0: all */
    bool by_thread;
};

struct profile_writer {
    const char *name;
    const char *extension;
    bool for_people; /* it has the caveats in it */
    bool markdown;
    void (*write)(const struct page *page, const struct profile_view *view);
};

/* By `name` if there is one, else by the extension of `path`, else text. Both may be NULL. */
const struct profile_writer *profile_writer_choose(const char *name, const char *path,
                                                   struct error *err);
