/* `compare --variants`: one revision, built and run in several ways. */
#pragma once

#include "harness/cli/invocation.h"

/* The names that --variants asks for, in its order. The config has been loaded. */
bool compare_variants_list(const struct invocation *invocation, struct string_list *names,
                           struct error *err);
bool compare_variants(struct invocation *invocation, const struct revision *revision,
                      struct result *result, struct error *err);
