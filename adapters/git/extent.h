/* How much of its commit a checkout holds. Every revision is checked out to the same extent. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"

#define SPARSE_PATTERNS "info/sparse-checkout"

/* Paths are sorted. Zeroed, it is of a checkout that tells nothing. */
struct extent {
    struct string_list submodules; /* that are checked out */
    struct string_list absent_submodules;
    struct string_list lfs_files; /* whose content is there */
    struct string_list lfs_pointers;
    bool sparse;
};

bool extent_read(const char *checkout, struct extent *extent, struct error *err);
/* A submodule or file that the checkout does not know, it would hold unless it holds none of those
 * that it knows. */
bool extent_wants_submodule(const struct extent *extent, const char *path);
bool extent_wants_lfs_file(const struct extent *extent, const char *path);
void extent_release(struct extent *extent);

/* Adds to `description` all that the checkout and its submodules leave out, so nothing for a whole
 * one; and to `absent_submodules` the paths of those. */
bool extent_describe(const char *checkout, struct string_list *description,
                     struct string_list *absent_submodules, struct error *err);
