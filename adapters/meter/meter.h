/* A meter turns one run of a child into readings. An instance serves one child at a time. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "adapters/os/child.h"
#include "core/base/error.h"
#include "core/run/metric.h"

struct meter;

/* A round runs the command once for each pass, from 0 up; a tandem round runs pass 0 alone. A
 * meter is called only for passes below its own pass_count. Only `collect` and `close` are
 * required. */
struct meter_ops {
    /* May change how the child is run, before it exists. What it points to stays the meter's. */
    void (*adjust)(struct meter *meter, struct child_spec *spec);
    /* The child exists, and is held before its exec. */
    bool (*attach)(struct meter *meter, size_t pass, pid_t child, struct error *err);
    /* The child has ended, well or not. The readings' strings live until the meter's next call. */
    void (*collect)(struct meter *meter, size_t pass, const struct child_outcome *outcome,
                    struct readings *readings);
    /* After `collect`: why the run counts as failed whatever its status, or NULL. Whatever comes
     * from the child's output must be behind a QUOTATION_MARK. */
    const char *(*fault)(const struct meter *meter);
    void (*close)(struct meter *meter);
};

/* The first member of each meter's own struct. */
struct meter {
    const struct meter_ops *ops;
    size_t pass_count;
};

struct meter_request {
    const char *folder; /* an empty one for the meter's own files */
    bool compared;      /* there is another side */
};

struct meter_metric {
    const char *name;
    const char *unit;
};

/* Listed in core/run/meter_table.h. Only `open` is required. */
struct meter_kind {
    struct meter *(*open)(const struct meter_request *request);
    /* Fails, with advice, if it is not installed. */
    bool (*check)(struct error *err);
    const struct meter_metric *metrics; /* beyond the built-in ones, up to one with no name */
    const char *advice;                 /* if it has failures of its own: what to do about one */
    bool with_counters;                 /* hardware counters run beside it */
};

extern const struct meter_kind cachegrind_meter;
extern const struct meter_kind rusage_meter;
