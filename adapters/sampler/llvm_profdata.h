/* Runs an llvm-profdata that can read a program's raw profiles, whose format changes often. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"

struct llvm_profdata {
    char *program; /* the one that worked last */
};

/* Merges the raw profiles into a file in LLVM's text format. `env` and `cwd` are the benchmark's,
 * which say what toolchain it means. */
bool llvm_profdata_merge(struct llvm_profdata *tool, const struct string_list *raw_paths,
                         const char *text_path, const struct string_list *env, const char *cwd,
                         struct error *err);
void llvm_profdata_release(struct llvm_profdata *tool);
