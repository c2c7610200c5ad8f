/* Gets a library that benchreg carries inside itself loaded into a command and its children. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"

/* Writes the library to `path`, and puts that at the end of the LD_PRELOAD in `env`. */
bool preload_add(const char *path, const char *bytes, size_t size, struct string_list *env,
                 struct error *err);
/* The same, at its start. */
bool preload_add_first(const char *path, const char *bytes, size_t size, struct string_list *env,
                       struct error *err);
