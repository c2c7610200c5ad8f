/* Which functions allocate only on behalf of their callers: allocators, their wrappers, and the
 * standard libraries and runtimes of C, C++, Rust and D. */
#pragma once

#include "core/profile/profile.h"

struct allocator_frames;

struct allocator_frames *allocator_frames_new(void);
bool allocator_frames_hold(const struct allocator_frames *frames,
                           const struct profile_function *function);
void allocator_frames_free(struct allocator_frames *frames);
