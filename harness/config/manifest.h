/* Which program a project builds, as far as its manifest plainly says. */
#pragma once

#include "harness/config/starter.h"

/* Each gives a name that the caller frees, or NULL when in doubt. The manifest is not NULL. */
char *manifest_cargo_program(const struct starter_project *project);
char *manifest_go_program(const struct starter_project *project);
char *manifest_cmake_program(const struct starter_project *project);
char *manifest_make_program(const struct starter_project *project);
