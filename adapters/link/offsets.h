/* Where each layout puts each object. That depends on the object's name and the layout's index
 * alone, so two revisions put an object at the same place, and its luck there cancels. */
#pragma once

#include "adapters/link/object.h"

/* The name less what differs between two builds. The caller frees it. */
char *offsets_stable_name(const struct object *object, const char *file_name);
/* Code is placed modulo this: a page, unless so much padding would bloat the program. Two
 * revisions that choose differently still agree modulo the smaller. */
uint64_t offsets_modulus(size_t object_count, uint64_t code_bytes);
/* Returns whether the object needs any padding. */
bool offsets_choose(const struct object *object, const char *name, uint64_t modulus, size_t layout,
                    struct padding paddings[GROUP_COUNT]);
