/* The table of keys, which drives parsing, suggestions and command-line overrides. */
#pragma once

#include "harness/config/reader.h"

enum key_level {
    LEVEL_SUITE = 1 << 0,     /* fills struct config */
    LEVEL_SHARED = 1 << 1,    /* at the top level or in a benchmark; fills benchmark_config */
    LEVEL_BENCHMARK = 1 << 2, /* fills struct benchmark_config */
    LEVEL_METRIC = 1 << 3,    /* fills struct custom_metric */
    LEVEL_NOTIFY = 1 << 4,    /* fills struct notify_config */
    LEVEL_RESULTS = 1 << 5,   /* fills struct results_source */
    LEVEL_VARIANT = 1 << 6,   /* fills struct variant */
    LEVEL_SERVICE = 1 << 7,   /* fills struct service_config */
};

struct key {
    const char *name;
    enum key_level level;
    read_function *read; /* NULL: read apart, as it decides how many benchmarks there are */
    size_t offset;       /* of the field that `read` fills */
    int minimum;
    int maximum;
    const char *word; /* accepted in place of a number, and stands for minimum - 1 */
    const char *const *choices;
    const char *help; /* for editors */
};

/* NULL past the last. */
const struct key *keys_at(size_t index);
/* `levels` is a set of enum key_level. */
const struct key *keys_find(const char *name, unsigned levels);
/* Refuses a key that belongs to none of the levels, and says what may have been meant. */
bool keys_check(const struct node *map, unsigned levels, struct error *err);
/* Reads into `target` those keys of the map that belong to the levels. */
bool keys_read(const struct reader *reader, const struct node *map, unsigned levels, void *target);
bool key_read(const struct key *key, const struct reader *reader, const struct node *value,
              void *target);
