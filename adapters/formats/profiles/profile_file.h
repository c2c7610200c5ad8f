/* Reads another tool's profile, whose format is told by its content. */
#pragma once

#include "core/base/error.h"
#include "core/profile/profile.h"

/* Adds the file to the profile. "-" is standard input. */
bool profile_read_file(const char *path, struct profile *profile, struct error *err);
/* The same for one of the costs that the file holds; NULL is the usual one. */
bool profile_read_event(const char *path, const char *event, struct profile *profile,
                        struct error *err);
