/* Builds a revision in its own tree, and sees to it that the build keeps to that tree. */
#pragma once

#include "harness/build/build.h"

/* As build_run(), for a build that has `redirects`. It is a refusal if the build cannot be kept
 * apart. *again says whether it may, and then whether it wants to, be tried again in a fresh tree.
 */
bool guarded_build_run(const struct config *config, const char *commit,
                       const struct string_list *inherited, struct observer *observer,
                       struct build *build, bool *again, struct error *err);
