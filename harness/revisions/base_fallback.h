/* A comparison whose base may fail. That is tried again, and then gives way to its nearest ancestor
 * that works, so that a lost download or one broken commit lets no regression through. */
#pragma once

#include "harness/revisions/revisions.h"

enum { FALLBACK_MOST_ANCESTORS = 5 };

/* Builds and measures, and adds each side's run to `runs`. The base is an ancestor if
 * the one asked for measured nothing. Benchmarks that alone needed an ancestor are in further
 * sittings, whose runs are added to `others`. */
bool fallback_measure(struct measure_context *context, const struct revision_request *request,
                      struct built_sides *built, struct runs *runs, struct runs *others,
                      struct error *err);
/* The runs by which the benchmark is to be judged: a sitting of `others`, or else `main`. */
struct run *fallback_sides_of(struct run *main, const struct runs *others, size_t side_count,
                              const char *benchmark);
