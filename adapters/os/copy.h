/* Copies files between trees. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"

/* Copies each relative path from one root to the same place under another, keeping modes and
 * times, and sharing blocks where the file system can. */
bool tree_copy(const char *from, const struct string_list *paths, const char *to,
               bool follow_named_links, struct error *err);
