/* What the build tools of C and C++ have in common. */
#pragma once

#include "harness/init/plan.h"

#define NATIVE_SOURCES "\\.(?:c|cc|cpp|cxx|h|hh|hpp|d|f|f90|F90)$"
#define NATIVE_INPUT                                                                               \
    "\\bargv\\b|\\bmain\\s*\\([^)]*[*[]|\\b(?:stdin|STDIN_FILENO|scanf|getchar|cin|listen|"        \
    "get_command_argument)\\b|\\bread\\s*\\(\\s*0"

/* The sources that hold benchmarks. */
struct native_suites {
    struct string_list google;
    struct string_list catch2;
};

void native_suites_find(const struct plan *plan, struct native_suites *suites);
void native_suites_release(struct native_suites *suites);

/* Adds the program at `path`, as a suite if `definition`, which is what `manifest` says of it,
 * shows that it is one. */
struct candidate *native_add(struct plan *plan, const struct native_suites *suites,
                             const char *path, const char *manifest, const char *definition);
/* Adds what stands in for a program that was not found, which `build` would put in `folder`. */
void native_add_stand_in(struct plan *plan, const struct native_suites *suites, const char *folder,
                         const char *build);
/* Whether a build option of this name, once it is on, has the benchmarks built. */
bool native_enables_benchmarks(const char *option);
