/* The performance monitoring units that sysfs describes, and their events. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "adapters/perf/perf_kernel.h"
#include "core/base/error.h"
#include "core/base/string_list.h"

enum { CORE_TYPE_LIMIT = 8 };

struct pmu {
    char *name;
    char *folder;
    uint32_t type;
    char *cpus; /* a list such as "0-3", where it serves only some cores; else NULL */
};

struct pmus {
    struct pmu *items; /* the CPU's own come first: one for each type of core */
    size_t count;
    size_t core_type_count;
};

void pmus_init(struct pmus *pmus, const char *system_root);
const struct pmu *pmus_find(const struct pmus *pmus, const char *name);
void pmus_release(struct pmus *pmus);

/* Whether it counts for a socket or a device, and so cannot follow a process. */
bool pmu_is_system_wide(const struct pmu *pmu);
void pmu_event_names(const struct pmu *pmu, struct string_list *names);
bool pmu_has_event(const struct pmu *pmu, const char *name);
/* What the count of a named event must be multiplied by. */
double pmu_event_scale(const struct pmu *pmu, const char *name);
/* Adds a term to `code`: the name of an event, FIELD=NUMBER, or a FIELD alone, which sets it to 1.
 */
bool pmu_encode_term(const struct pmu *pmu, const char *term, struct perf_code *code,
                     struct error *err);
