/* Leave for some benchmarks to regress, as a flag or a commit's trailer words it: GLOB REASON. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct waiver {
    char *glob;
    char *reason; /* "" if none was given */
    char *commit; /* whose message has it; NULL for a flag */
};

struct waivers {
    struct waiver *items;
    size_t count;
};

/* A glob with spaces is in quotes. Returns NULL, and adds nothing, if there is no glob. */
struct waiver *waivers_add(struct waivers *waivers, const char *words);
/* Adds one for each line that starts with "Benchreg-Accept:", wherever it stands: squashing a
 * branch leaves trailers in the middle. The subject stands in for a missing reason. */
void waivers_add_trailers(struct waivers *waivers, const char *commit, const char *message);
/* A glob matches the benchmark's name, or if it has a colon, BENCHMARK:METRIC. */
bool waiver_covers(const struct waiver *waiver, const char *benchmark, const char *metric);
/* The first that does, or NULL. */
const struct waiver *waivers_find(const struct waivers *waivers, const char *benchmark,
                                  const char *metric);
void waivers_release(struct waivers *waivers);

#define WAIVER_TRAILER "Benchreg-Accept"
