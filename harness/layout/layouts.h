/* One side's binaries that one benchmark uses, relinked into other code layouts. */
#pragma once

#include "harness/build/build.h"

struct layouts;

/* `used` holds the sorted canonical paths that the benchmark executed or opened. NULL means that
 * they are unknown, and stands for every linked product. `scratch` is the runner's own folder.
 * `later_records`, unless NULL, has the links that were run since the build. It links nothing, and
 * never returns NULL. */
struct layouts *layouts_open(const struct build *build, const struct string_list *used,
                             const char *scratch, const char *later_records);
/* Whether it uses an executable or shared library of the side's own that can be relinked.
 * layouts_make() may find that none can. */
bool layouts_vary(const struct layouts *layouts);
/* Why one of them cannot, as a short phrase for users, or NULL. layouts_make() may set it. */
const char *layouts_obstacle(const struct layouts *layouts);
/* Makes layouts 0 to count - 1 of all sides, or finds them in the cache. A link that fails, or
 * takes more than `limit_s`, becomes its side's obstacle. False for an interrupt or a full disk. */
bool layouts_make(struct layouts *const *sides, size_t side_count, size_t count, double limit_s,
                  struct error *err);
/* The wall time of making one layout, also if it came from the cache. */
double layouts_link_s(const struct layouts *layouts);
/* Puts a layout that was made in the binaries' place, unless it is there already. */
bool layouts_place(struct layouts *layouts, size_t index, struct error *err);
/* Puts back the binaries as they were built. */
void layouts_restore(struct layouts *layouts);
/* Restores them too. Takes NULL. */
void layouts_close(struct layouts *layouts);
