/* Revisions, checked out and built under $XDG_CACHE_HOME/benchreg, and kept for next time. */
#pragma once

#include "adapters/git/git.h"
#include "harness/build/build.h"

/* What a slot holds beside its tree. */
#define SLOT_LINKS ".links"         /* the records of the build's links */
#define SLOT_UNTRACED ".untraced"   /* why there are none */
#define SLOT_LAYOUTS ".layouts"     /* its binaries, relinked */
#define SLOT_ORIGINALS ".originals" /* its binaries, while others are in their place */

struct cache_request {
    const struct config *config;
    const char *repository;
    const char *settings; /* from cache_key_settings() */
    const struct string_list *inherited;
    bool rebuild;
    struct observer *observer;
    const char *archives; /* a folder that may hold this build from another CI job; or NULL */
    const struct machine *machine;
};

/* Ours alone until it is released. All have paths of equal length. */
struct cached_build {
    struct build build;
    char *slot;
    int lock;
    bool keep;
    bool bad_commit; /* it could not be checked out, and neither the disk nor a hang is to blame */
    double most_bytes; /* of the whole cache */
};

bool cached_build_get(const struct cache_request *request, const struct revision *revision,
                      struct cached_build *cached, struct error *err);
/* Whether both builds made the same files, byte for byte, and made any. */
bool cached_builds_identical(const struct cached_build *a, const struct cached_build *b);
void cached_build_release(struct cached_build *cached);
