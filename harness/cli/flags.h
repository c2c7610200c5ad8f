/* A command has an array of flags, which drives its parsing, help, manual and completions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum value_kind {
    VALUE_TEXT,
    VALUE_LIST,         /* a second adds to the first, as perf's -e does */
    VALUE_SECRET,       /* blanked out in argv, which other processes can read */
    VALUE_FORMAT,       /* one of the table of formats */
    VALUE_PLAIN_FORMAT, /* the same, for an answer that is no result document */
};

struct flag {
    const char *name;
    char letter;
    const char *argument; /* NULL: it takes none */
    const char *help;
    const char *key;            /* the config key that it overrides */
    const char *implied;        /* its value when none is attached with = */
    const char *const *choices; /* all that it takes, also with no =; `help` must list them */
    enum value_kind kind;
    const char *id;            /* stands for its name in SHARED_FLAGS, where that is taken */
    const char *const *shared; /* only in the last row */
};

/* In the order in which help lists them, up to a row with no name. */
extern const struct flag shared_flags[];

/* What a bare --variants stands for. */
#define ALL_VARIANTS "*"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
bool names_contain(const char *const *names, const char *name);

/* The last row of a command's array. It takes the names of shared flags, and these fragments. */
#define SHARED_FLAGS(...)                                                                          \
    {                                                                                              \
        .shared = NAMES("color", "quiet", "verbose", "help", __VA_ARGS__)                          \
    }
#define STORE_FLAGS "db", "machine"
#define SHARD_FLAGS "shard", "origin"
#define REPORT_FLAGS "format", "output"
#define PLAIN_REPORT_FLAGS "plain-format", "output"
#define HOOK_FLAGS "setup", "prepare", "cleanup", "stdin", "expect-exit"
#define ROUND_FLAGS "runs", "warmup", "budget", "timeout", "cpu", "no-aslr", "show-output"
#define MEASURE_FLAGS                                                                              \
    ROUND_FLAGS, "total-budget", "events", "multiplex", "topdown", "meter", "tune", "machine"
#define SUITE_FLAGS MEASURE_FLAGS, "config", "variant", "filter", "db"
#define HISTORY_FLAGS "suite", "history-variant", "filter", "db"
#define JUDGE_FLAGS "mode", "layouts", "threshold", "strict", "webhook"
#define SAMPLE_FLAGS "sampler", "freq", "event", "call-graph", "native", "max-stack", "rename"
#define EXPLAIN_DETAIL_FLAGS "explain-budget", "graphs", SAMPLE_FLAGS
#define EXPLAIN_FLAGS "explain", EXPLAIN_DETAIL_FLAGS
#define GATE_FLAGS                                                                                 \
    SUITE_FLAGS, JUDGE_FLAGS, REPORT_FLAGS, "rebuild", "accept", "no-notify", EXPLAIN_FLAGS
#define RUN_FLAGS GATE_FLAGS, "no-confirm"
#define COMPARE_FLAGS GATE_FLAGS, "stored", "variants"

/* The flag after `flag`, or the first after NULL. The array's own come before the shared ones. */
const struct flag *flags_next(const struct flag *flags, const struct flag *flag);
#define FOR_EACH_FLAG(item, flags)                                                                 \
    for (const struct flag *(item) = NULL; ((item) = flags_next(flags, item));)
const struct flag *flags_find(const struct flag *flags, const char *name);
bool flag_is_shared(const struct flag *flag);
