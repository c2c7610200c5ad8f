#include "adapters/formats/results/reported.h"

#include <math.h>
#include <stdio.h>

#include "adapters/formats/results/loose_json.h"

struct reported_metric reported_cost(const char *unit)
{
    AUTO(unit) ours = unit_of(unit);
    bool time = string_equal(ours.name, UNIT_SECONDS);
    return (struct reported_metric){time ? METRIC_WALL_TIME : unit, unit, DIRECTION_LOWER};
}

static bool add_entry(const struct reported *result, struct import_entry entry, double value,
                      struct error *err)
{
    char position[24];
    snprintf(position, sizeof position, "%zu", result->position);
    entry.benchmark = result->name;
    entry.result = position;
    entry.variant = "";
    return import_table_add(result->table, NULL, &entry, value, err);
}

bool reported_add(const struct reported *result, struct reported_metric metric, double value,
                  struct error *err)
{
    struct import_entry entry = {.metric = metric.name,
                                 .unit = metric.unit,
                                 .direction = metric.direction,
                                 .undirected = metric.direction == DIRECTION_UNKNOWN};
    return add_entry(result, entry, value, err);
}

bool reported_add_json(const struct reported *result, struct reported_metric metric,
                       const json_t *value, struct error *err)
{
    double number;
    return (loose_json_number(value, metric.name, &number, err) ||
            error_prefix(err, "%.200s", string_or_empty(result->name))) &&
           reported_add(result, metric, number, err);
}

bool reported_add_samples(const struct reported *result, struct reported_metric metric,
                          const json_t *samples, const json_t *summary, struct error *err)
{
    size_t count = json_array_size(samples);
    for (size_t i = 0; i < count; i++)
        if (!json_is_number(json_array_get(samples, i)))
            count = 0;
    for (size_t i = 0; i < count; i++)
        if (!reported_add_json(result, metric, json_array_get(samples, i), err))
            return false;
    return count || reported_add_json(result, metric, summary, err);
}

bool reported_fail(const struct reported *result, const char *why, struct error *err)
{
    return add_entry(result, (struct import_entry){.outcome = BENCHMARK_FAILED, .reason = why}, NAN,
                     err);
}
