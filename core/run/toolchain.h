/* What a run was built and run with, as sorted lines of NAME=VALUE. A program has its own name, and
 * a variable has a $ before its name. NULL is a toolchain that was not recorded. */
#pragma once

#include "core/base/string_list.h"

void toolchain_entries(const char *toolchain, struct string_list *entries);
/* Sorts the entries. NULL if there are none; the caller frees it. */
char *toolchain_of(struct string_list *entries);

/* The names of what sets the two apart, for the caller to free; NULL if nothing does. A program
 * that only one lists is no difference, because which are listed depends on the config. */
char *toolchain_difference(const char *a, const char *b);
bool toolchains_agree(const char *a, const char *b);
