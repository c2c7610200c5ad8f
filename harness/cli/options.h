/* The command line: one table of flags drives parsing, help and what they do to a config. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "harness/config/config.h"

enum flag_id {
    FLAG_CONFIG,
    FLAG_CONFIG_ORIGIN,
    FLAG_FILTER,
    FLAG_RUNS,
    FLAG_WARMUP,
    FLAG_BUDGET,
    FLAG_TOTAL_BUDGET,
    FLAG_TIMEOUT,
    FLAG_EVENTS,
    FLAG_MULTIPLEX,
    FLAG_TOPDOWN,
    FLAG_INTERVAL,
    FLAG_SEPARATOR,
    FLAG_METER,
    FLAG_CPU,
    FLAG_NO_ASLR,
    FLAG_SETUP,
    FLAG_PREPARE,
    FLAG_CLEANUP,
    FLAG_STDIN,
    FLAG_EXPECT_EXIT,
    FLAG_SHOW_OUTPUT,
    FLAG_MODE,
    FLAG_THRESHOLD,
    FLAG_STRICT,
    FLAG_STORED,
    FLAG_REBUILD,
    FLAG_NO_CONFIRM,
    FLAG_EXPLAIN,
    FLAG_EXPLAIN_BUDGET,
    FLAG_GRAPHS,
    FLAG_FROM,
    FLAG_SAMPLER,
    FLAG_FREQ,
    FLAG_EVENT,
    FLAG_CALL_GRAPH,
    FLAG_MAX_STACK,
    FLAG_RENAME,
    FLAG_ANNOTATE,
    FLAG_DIFF,
    FLAG_NORMALIZE,
    FLAG_BY_THREAD,
    FLAG_TOP,
    FLAG_PROFILE_FORMAT,
    FLAG_LIMIT,
    FLAG_SHARD,
    FLAG_ACCEPT,
    FLAG_TUNE,
    FLAG_NO_NOTIFY,
    FLAG_DB,
    FLAG_MACHINE,
    FLAG_WEBHOOK,
    FLAG_FORMAT,
    FLAG_PLAIN_FORMAT,
    FLAG_OUTPUT,
    FLAG_COLOR,
    FLAG_QUIET,
    FLAG_VERBOSE,
    FLAG_HELP,
    FLAG_OWN, /* a command numbers the flags that it alone takes from here */
    FLAG_COUNT = FLAG_OWN + 16
};

/* A command takes the flags of the groups that it names. */
enum flag_group {
    FLAGS_ALWAYS = 1 << 0,
    FLAGS_REPORT = 1 << 1,
    FLAGS_CONFIG = 1 << 2,
    FLAGS_FILTER = 1 << 3,
    FLAGS_MEASURE = 1 << 4,
    FLAGS_HOOKS = 1 << 5, /* stand in for a config's keys where there is none */
    FLAGS_JUDGE = 1 << 6,
    FLAGS_STORE = 1 << 7,
    FLAGS_RUN = 1 << 8,
    FLAGS_COMPARE = 1 << 9,
    FLAGS_HISTORY = 1 << 10,
    FLAGS_DOCTOR = 1 << 11,
    FLAGS_OUTPUT = 1 << 12, /* -o, for a command with no --format, or with its own */
    FLAGS_STAT = 1 << 13,
    FLAGS_SHARD = 1 << 14,
    FLAGS_SAMPLE = 1 << 15,
    FLAGS_PROFILE = 1 << 16,
    FLAGS_EXPLAIN = 1 << 17,
    FLAGS_VERDICT = 1 << 18, /* for passing on a verdict that was reached elsewhere */
    FLAGS_NOTIFY = 1 << 19,
    FLAGS_PLAIN_REPORT = 1 << 20, /* for an answer that is no result document */
};

struct flag {
    const char *name;
    char letter;
    const char *argument; /* NULL: it takes none */
    unsigned groups;
    const char *help;
    const char *key;     /* the config key that it overrides */
    const char *implied; /* its value when none is attached with = */
};

extern const struct flag flags[FLAG_OWN];

struct options {
    struct string_list values[FLAG_COUNT]; /* one for each time that it was given */
    struct string_list operands;
    size_t operands_after_dashes;
    const struct flag *own_flags;
};

struct syntax {
    const char *command;
    unsigned groups;
    bool wraps_command; /* the first operand ends the flags, as the rest are that program's */
    const struct flag *own_flags; /* see OWN_FLAGS */
    bool wraps_subcommand;        /* what follows -- is benchreg's own, so the flags go on */
};

/* Declares a command's own flags: OWN_FLAGS(name) = {[FLAG_FORCE - FLAG_OWN] = {"force", ...}}. */
#define OWN_FLAGS(name) static const struct flag name[FLAG_COUNT - FLAG_OWN]

/* NULL if the command takes no flag of that number. One of its own hides a shared one's name. */
const struct flag *syntax_flag(const struct syntax *syntax, int id);
/* The command's flag after `flag`, or its first after NULL. Its own come before the shared ones. */
const struct flag *syntax_next_flag(const struct syntax *syntax, const struct flag *flag);
#define FOR_EACH_FLAG(item, syntax)                                                                \
    for (const struct flag *(item) = NULL; ((item) = syntax_next_flag(syntax, item));)

/* Blanks out secrets in `argv`, which other processes can read. */
bool options_parse(struct options *options, const struct syntax *syntax, char **argv,
                   struct error *err);
/* The last that was given, or NULL. */
const char *options_value(const struct options *options, int flag);
bool options_has(const struct options *options, int flag);
/* These leave the number as it is if the flag was not given. A count is 0 or more. */
bool options_integer(const struct options *options, int flag, int least, int most, int *number,
                     struct error *err);
bool options_count(const struct options *options, int flag, size_t *count, struct error *err);
/* Adds the flag to `argv` once for each time that it was given. */
void options_repeat(const struct options *options, int flag, struct string_list *argv);
/* Applies the overrides, the filters and --shard. */
bool options_apply(const struct options *options, struct config *config, struct error *err);
void options_release(struct options *options);
