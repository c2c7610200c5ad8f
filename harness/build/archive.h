/* Carries a slot of the build cache to another CI job, whole: its tree with the files' exact times,
 * which the manifest holds, and the records of its links. */
#pragma once

#include "harness/build/cache.h"

/* A build holds its own path, and may be for its own CPU. So an archive is named for both, and
 * serves only where they are the same. The caller frees the path. */
char *archive_path(const char *folder, const char *slot, const struct machine *machine);
/* Why the build would not work, or not be worth its download, in another job; or NULL. */
const char *archive_obstacle(const struct cached_build *cached, double took_s);
/* In the place of all else in the archive's folder. */
bool archive_pack(const char *slot, const char *path, struct error *err);
/* In the place of what the slot held. */
bool archive_unpack(const char *path, const char *slot, struct error *err);
