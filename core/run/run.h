/* A run: one suite, measured at one revision on one machine. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/string_list.h"
#include "core/run/cause.h"
#include "core/run/caveat.h"
#include "core/run/metric.h"
#include "core/run/sameness.h"
#include "core/run/shard.h"

/* Of one comparison. */
enum { MOST_SIDES = 16 };

struct machine {
    char *name;
    char *fingerprint; /* of the CPU; results are held against each other only where both agree */
    char *cpu;
    char *system;
};

void machine_copy(struct machine *copy, const struct machine *machine);
bool machine_equal(const struct machine *a, const struct machine *b);
void machine_release(struct machine *machine);

enum benchmark_status { BENCHMARK_OK, BENCHMARK_FAILED, BENCHMARK_TIMEOUT, BENCHMARK_STATUS_COUNT };
extern const char *const benchmark_status_names[BENCHMARK_STATUS_COUNT];

/* Why measuring ended, which decides how wide the intervals must be. */
enum benchmark_stop {
    STOP_EARLY,  /* the answer was known, or may yet be looked for */
    STOP_BUDGET, /* time ran out */
    STOP_FIXED,  /* after the number of runs that was asked for */
    STOP_COUNT
};
extern const char *const benchmark_stop_names[STOP_COUNT];

/* What stands in the way of more evidence. */
enum limit {
    LIMIT_EITHER_BUDGET, /* also where it is not known */
    LIMIT_BUDGET,
    LIMIT_SHARED_BUDGET, /* that of its harness's whole suite */
    LIMIT_TOTAL_BUDGET,
    LIMIT_RUNS,
    LIMIT_ROUNDS,  /* the most that are run adaptively */
    LIMIT_LAYOUTS, /* their spread, which more rounds do not lessen */
    LIMIT_NONE,    /* the benchmark's verdict was known */
    LIMIT_COUNT
};
extern const char *const benchmark_limit_names[LIMIT_COUNT];

/* What a benchmark was measured under. Zeroed, that is not known. */
struct limits {
    enum limit reached;
    size_t most_rounds;
    size_t most_layouts;
};

/* The code layouts that a side was measured in. Zeroed, it was measured as built. */
struct layout_summary {
    size_t count;    /* block i of each kind of round ran layout i modulo this */
    bool probed;     /* the rest is known */
    double spread;   /* the standard deviation of its time over layouts, as a fraction */
    double luck;     /* how much slower it is as built than in the average layout, likewise */
    double as_built; /* its change from the base, with both as built */
};
/* Layouts i and i + 4 start each object's code at the same address modulo 64. */
enum { LAYOUT_STRATA = 4 };

/* A method reads "NAME: REASON". With any other reason than these, taking turns is a fallback. */
#define METHOD_TURNS "taking turns"
#define METHOD_AS_ASKED "as asked"
#define METHOD_FOR_COUNTS "exact counts do not depend on the machine's speed"
#define METHOD_FOR_RESULTS "it times itself, which a shared CPU would upset"

struct benchmark {
    char *name;
    char *command;
    char *definition; /* a hash of all that decides what is measured */
    /* Where the commit has a config: what joins its series across commits that change `build` or
     * `env`, or the definition itself if the run did not use the commit's. Else NULL. */
    char *series;
    char *sink;   /* where its standard output went */
    char *method; /* in a comparison, how the sides were run and why */
    enum benchmark_status status;
    char *failure;
    enum benchmark_stop stop;
    struct limits limits; /* not stored */
    double seconds;       /* spent on measuring it */
    /* So many rounds of a kind in a row share a code layout, or a server process; 0 is 1. */
    size_t block_rounds[ROUND_MODE_COUNT];
    struct layout_summary layouts;
    struct string_list used_files; /* that its warm-up executed or read; not stored */
    struct sameness sameness;      /* of a head, against the base of its sitting */
    struct causes causes;          /* of a head, where its changes were explained */
    struct caveats caveats;
    struct metric *metrics; /* a name appears at most once for each round mode */
    size_t metric_count;
    size_t position; /* in its whole run, from 1, once it has been stored; else 0 */
};

struct metric *benchmark_metric(const struct benchmark *benchmark, const char *name,
                                enum round_mode mode);
/* The one to show and judge: tandem if there is one. */
struct metric *benchmark_leading_metric(const struct benchmark *benchmark, const char *name);
/* Its metrics as a document lists them, each solo twin right after its tandem one, and then NULL.
 * Solo metrics keep their order. The caller frees the array. */
const struct metric **benchmark_listed_metrics(const struct benchmark *benchmark);
/* It has neither failed nor been measured. */
bool benchmark_is_blank(const struct benchmark *benchmark);
void benchmark_record(struct benchmark *benchmark, const struct reading *reading,
                      enum round_mode mode);
/* Forgets the later rounds of this kind. */
size_t benchmark_sample_count(const struct benchmark *benchmark, const char *name,
                              enum round_mode mode);
/* Drops later samples. Wall time has a count of its own, since it can have rounds of its own. */
void benchmark_keep_rounds(struct benchmark *benchmark, enum round_mode mode, size_t wall_count,
                           size_t other_count);
void benchmark_drop_metrics(struct benchmark *benchmark, enum round_mode mode);
/* Drops the samples too: those of a command that sometimes fails describe nothing. */
void benchmark_fail(struct benchmark *benchmark, enum benchmark_status status, const char *why);
void benchmark_release(struct benchmark *benchmark);

/* What a run was to its sitting. */
enum run_role { ROLE_SINGLE, ROLE_BASE, ROLE_HEAD, ROLE_COUNT };
extern const char *const run_role_names[ROLE_COUNT];
/* In any letter case. ROLE_COUNT if there is none. */
enum run_role run_role_named(const char *name);

struct run {
    char *id;
    char *sitting; /* the same for all sides of a comparison, whose samples pair up by round */
    enum run_role role;
    char *side; /* its name, unique in its sitting; NULL for a single run, or if not recorded */
    bool from_history; /* read back to be compared, with the role and side of that comparison */
    char *suite;
    char *commit; /* NULL outside git */
    struct string_list parents;
    char *subject;
    bool dirty;
    char *dirty_reason; /* if it began with no tracked file changed */
    char *toolchain;    /* see toolchain.h */
    bool partial;       /* cut short by a signal */
    bool off_branch;    /* when shown: its commit is not an ancestor of HEAD */
    char *started;
    /* Its place among runs where ancestry does not tell: its start in microseconds, or more if that
     * would put it before a run that was stored earlier. 0 until it has been stored. */
    int64_t order;
    int64_t row; /* the store's own number for a run that it listed */
    struct shard shard;
    struct machine machine;
    struct benchmark *benchmarks;
    size_t benchmark_count;
};

/* Makes the first a base and the rest its heads, each under a name of its own. Without a name, or
 * if `names` is NULL, a side is called after its role. */
void run_name_sides(struct run *sides, const char *const *names, size_t count);
/* `hint` is where it probably is, which spares a search when two runs list the same suite. */
struct benchmark *run_benchmark(const struct run *run, const char *name, size_t hint);
/* No order is higher, which leaves room to count on from any. */
#define RUN_ORDER_LIMIT (INT64_C(1) << 62)
/* The order for a run that has none, and comes after a run of order `previous`. */
int64_t run_order_after(const struct run *run, int64_t previous);
bool run_is_pruned(const struct run *run);
/* The first benchmark of the run that failed, or NULL. */
const struct benchmark *run_first_failure(const struct run *run);
void run_drop_blank_benchmarks(struct run *run);
/* Frees them, and leaves the rest. */
void run_drop_benchmarks(struct run *run);
void run_release(struct run *run);

struct runs {
    struct run *items;
    size_t count;
};

/* Moves the run in, and leaves it zeroed. */
void runs_take(struct runs *runs, struct run *run);
void runs_release(struct runs *runs);

/* The position of `name` among `names`, or -1. */
int name_index(const char *const *names, size_t count, const char *name);
