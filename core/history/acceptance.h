/* A step that someone has marked as intended. */
#pragma once

#include <stdint.h>

#include "core/history/series.h"

/* The first five fields identify it. "" stands for any suite, metric or machine. */
struct acceptance {
    char *suite;
    char *benchmark; /* a name, or a glob */
    char *metric;
    char *machine; /* its name */
    char *commit;
    char *reason;     /* NULL: it was withdrawn, which a merge must not undo */
    int64_t revision; /* of two with one identity, the higher wins; the store counts it up */
};

struct acceptances {
    struct acceptance *items;
    size_t count;
};

/* Whether it stands, and is about this series. Its commit is for the caller to look at. */
bool acceptance_covers(const struct acceptance *acceptance, const struct series_key *key);
void acceptances_release(struct acceptances *acceptances);
