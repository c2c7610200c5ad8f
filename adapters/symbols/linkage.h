/* How a program is linked. */
#pragma once

#include <stdbool.h>

/* Whether it is an ELF program that starts with no dynamic loader. */
bool program_is_static(const char *path);
/* Whether it has Go's runtime in it. */
bool program_is_go(const char *path);
