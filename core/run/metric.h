/* One measured quantity of one benchmark: what it is, and its samples or why it has none. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define METRIC_WALL_TIME "wall_time"
#define METRIC_CPU_TIME "cpu_time"
#define METRIC_USER_TIME "user_time"
#define METRIC_SYS_TIME "sys_time"
#define METRIC_QUEUE_TIME "queue_time"
#define METRIC_MAX_RSS "max_rss"
#define METRIC_PAGE_FAULTS "page_faults"
#define METRIC_CONTEXT_SWITCHES "context_switches"
#define METRIC_INSTRUCTIONS "instructions"
#define METRIC_CALLS "calls"
#define METRIC_BLOCKS "blocks"
#define METRIC_UNREACHED "unreached_functions"
#define METRIC_ALLOCATED "allocated"
#define METRIC_ALLOCATIONS "allocations"
#define METRIC_ALLOCATED_BYTES "allocated_bytes"
#define METRIC_PEAK_HEAP "peak_heap"
#define METRIC_SIZE "size"

#define UNIT_SECONDS "s"
#define UNIT_NANOSECONDS "ns"
#define UNIT_BYTES "bytes"
#define UNIT_COUNT "count"
#define UNIT_FRACTION "fraction"

#define METER_RUSAGE "rusage"
#define METER_PERF "perf"
#define METER_CACHEGRIND "cachegrind"
#define METER_HEAP "heap"
#define METER_CALLS "calls"
#define METER_LLVM "llvm"
#define METER_GHC "ghc"
#define METER_FILE_SIZE "file_size"
#define METER_SIZE "size" /* of a file under `sizes` */
#define METER_REGEX "regex"

enum metric_status {
    METRIC_OK,
    METRIC_UNSUPPORTED, /* this machine or user cannot measure it */
    METRIC_NOT_COUNTED, /* the counter opened but never ran */
    METRIC_MISSING,     /* the benchmark did not produce it */
    METRIC_STATUS_COUNT
};

/* The kinds of round, whose samples never mix. A row has the name in documents, and the `struct
 * round_strategy` that runs it. In a solo round the command has the machine to itself; in a tandem
 * round it shares one CPU with the other sides. */
#define ROUND_TABLE(ROW)                                                                           \
    ROW(ROUND_SOLO, "solo", solo_round)                                                            \
    ROW(ROUND_TANDEM, "tandem", tandem_round)

#define ROUND_CONSTANT(constant, name, strategy) constant,
enum round_mode { ROUND_TABLE(ROUND_CONSTANT) ROUND_MODE_COUNT };

extern const char *const metric_status_names[METRIC_STATUS_COUNT];
extern const char *const round_mode_names[ROUND_MODE_COUNT];

/* What a meter saw of one metric in one run. The strings are borrowed. */
struct reading {
    const char *name;
    const char *unit;
    const char *meter;
    const char *scope; /* what the meter looked at, such as "user"; NULL is everything */
    bool higher_is_better;
    bool exact;       /* the same program always gives the same value */
    bool tandem_safe; /* still means something when two commands share a CPU */
    enum metric_status status;
    const char *reason; /* why, when the status is not METRIC_OK */
    double value;
    double uncounted_share; /* above 0, the counter was multiplexed and `value` is scaled */
    double counted_s;       /* how long a counter ran; 0 for what is no event */
};

struct readings {
    struct reading *items;
    size_t count;
};

void readings_add(struct readings *readings, struct reading reading);
void readings_release(struct readings *readings);

/* What a metric's samples were before `prune` thinned them. Zeroed, they are all there. */
struct pruning {
    size_t count;
    double mean;
    double stddev;
};

struct metric {
    char *name;
    char *unit;
    char *meter;
    char *scope; /* "" is everything */
    enum round_mode mode;
    bool higher_is_better;
    bool exact;
    enum metric_status status;
    char *reason;
    double uncounted_share; /* the largest of any sample */
    double counted_s;       /* over all samples; not stored */
    double *samples;        /* in the order of the rounds; none unless the status is METRIC_OK */
    size_t sample_count;
    struct pruning pruned; /* then the samples are the quartiles and the middle, unordered */
};

/* Takes its identity from `reading`, but no sample. */
void metric_init(struct metric *metric, const struct reading *reading, enum round_mode mode);
/* One reading without a value spoils the metric: its samples would no longer pair up by round. */
void metric_record(struct metric *metric, const struct reading *reading);
bool metric_has_samples(const struct metric *metric);
/* Whether the samples of the two may be held against each other. */
bool metric_same_series(const struct metric *a, const struct metric *b);
void metric_release(struct metric *metric);

/* The metrics that every run has, whatever the config says. Ends in NULL. */
extern const char *const metric_builtin_names[];
bool metric_is_builtin(const char *name);
/* Whether `name` is `base` with or without a counter's modifiers, as in "instructions:u". */
bool metric_name_is(const char *name, const char *base);
