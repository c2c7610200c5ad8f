/* One benchmark of a harness's file, on its way into the table. */
#pragma once

#include "adapters/formats/results/import_table.h"
#include "core/run/service_metrics.h"

#define REPORTED_NO_RESULT "it began, but no result follows; it crashed, or the file is cut"

struct json_t;

struct reported {
    struct import_table *table;
    const char *name;
    size_t position; /* results with one name are one result only if this is equal too */
};

struct reported_metric {
    const char *name;
    const char *unit;
    enum direction direction; /* if that is unknown, the unit does not tell it either */
};

/* What an iteration costs: wall_time if the unit is a time, and else a metric named by the unit. */
struct reported_metric reported_cost(const char *unit);

bool reported_add(const struct reported *result, struct reported_metric metric, double value,
                  struct error *err);
/* Null, or no value at all, is a missing one. */
bool reported_add_json(const struct reported *result, struct reported_metric metric,
                       const struct json_t *value, struct error *err);
/* Each of `samples` if that is a list of numbers and nothing else; otherwise `summary`. */
bool reported_add_samples(const struct reported *result, struct reported_metric metric,
                          const struct json_t *samples, const struct json_t *summary,
                          struct error *err);
bool reported_fail(const struct reported *result, const char *why, struct error *err);
