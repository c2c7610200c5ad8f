/* Facts about this machine. `root` is "", or a folder that stands in for / in tests. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/string_list.h"
#include "core/run/run.h"

/* $BENCHREG_SYSTEM_ROOT, or "". */
const char *host_root(void);

/* Adds KEY=VALUE for each "key : value" line of a file in /proc. */
void host_read_fields(const char *root, const char *file, struct string_list *fields);

/* `name` may be NULL: on hosted CI it is then the runner's system, else the host name. */
void host_describe(const char *root, const char *name, struct machine *machine);

/* Bytes that could still be used without swapping, within any cgroup limit; -1 if unknown. */
int64_t host_available_memory(const char *root);
/* The load average of the last minute; below 0 if unknown. */
double host_load(const char *root);
/* The governors in use, or NULL where there is no frequency scaling. The caller frees it. */
char *host_governors(const char *root);
/* The kind of container that this is, or NULL. The caller frees it. */
char *host_container(const char *root);

int host_cpu_count(void);
/* One of the fastest CPUs that we may run on, chosen by `draw`. */
int host_pick_cpu(const char *root, uint64_t draw);
