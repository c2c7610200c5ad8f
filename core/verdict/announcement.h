/* A step that a webhook has been told of. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct announcement {
    int64_t row; /* the store's own number */
    char *benchmark;
    char *metric;
    char *news;   /* failed, regression, accepted or improvement */
    char *commit; /* the head at which it was seen */
    bool dirty;
    bool undone; /* a later commit no longer had it */
    double base; /* these four as in a comparison */
    double head;
    double low;
    double high;
};

/* Of one webhook, suite and machine, sorted by benchmark. */
struct announcements {
    struct announcement *items;
    size_t count;
};

void announcements_release(struct announcements *announcements);
