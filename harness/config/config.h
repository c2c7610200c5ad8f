/* A validated config: the suite, with its matrices expanded and its defaults filled in. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "core/profile/function_name.h"
#include "core/run/custom_metric.h"
#include "core/run/harness_table.h"
#include "core/run/meter_table.h"
#include "core/run/results_source.h"
#include "core/run/shard.h"
#include "core/run/threshold.h"
#include "core/run/variant.h"

struct command {
    char *text;              /* for people to read; NULL: there is no such command */
    struct string_list argv; /* ready to execute: /bin/sh -c SCRIPT where a shell is needed */
    bool uses_shell;
    size_t final_newlines; /* that followed the text */
};

struct command_list {
    struct command *items;
    size_t count;
};

enum compare_mode { MODE_AUTO, MODE_TANDEM, MODE_INTERLEAVED, MODE_SLICED };
enum output_sink { SINK_PIPE, SINK_NULL };

enum { CPU_ANY = -1, TEMPERATURE_OFF = 29 };
enum { LAYOUTS_AUTO, LAYOUTS_OFF, MOST_LAYOUTS = 64 };

/* The server that a benchmark's command puts under load. */
struct service_config {
    struct command command; /* with no text, there is none */
    int port;               /* 0: each side gets a free one */
    struct command ready;   /* with no text, it is ready once its port accepts */
    double ready_timeout_s;
};

struct benchmark_config {
    char *name;
    bool has_params;
    bool is_size; /* it is a file under `sizes`, and its command has no argv */
    struct command command;
    struct service_config service;
    struct command_list setup;   /* once for each side, before its first run */
    struct command_list prepare; /* before each run, untimed */
    struct command_list cleanup; /* once for each side, after its last run */
    char *cwd;                   /* from the revision's root; NULL: the root */
    char *stdin_path;            /* from cwd, or from "$TMPDIR/"; NULL: /dev/null */
    int expect_exit;
    enum output_sink output;
    struct string_list env; /* NAME=VALUE */
    bool inherit_env;

    int runs; /* 0: adaptive */
    int warmup;
    enum compare_mode mode;
    double timeout_s; /* 0: none */
    double budget_s;
    int cpu; /* pin to this CPU, or CPU_ANY */
    bool aslr;
    int layouts; /* how many code layouts of each side to measure, or one of the two below */

    int meter;                 /* its place in the table */
    struct string_list events; /* as written, each perhaps a comma list; none: the default set */
    bool multiplex;
    bool over_time; /* its counters are read at intervals; no key sets this */
    int topdown;    /* the level; 0: off */
    struct custom_metric *metrics;
    size_t metric_count;
    struct results_source results;
    int harness;                    /* its row in the table; see inner.h */
    struct string_list inner_globs; /* --filter keeps the inner benchmarks that match; none: all */
    const char *inner;              /* the end of `name`, if it stands for one of them */
    double entry_budget_s;          /* what that one shares with the others, or 0 */
    const struct inner_plan *plan;  /* how that one is run, once it is calibrated */
    struct thresholds thresholds;
};

static inline bool benchmark_only_counts(const struct benchmark_config *benchmark)
{
    return meter_primary_metric(meter_names[benchmark->meter]);
}

enum notify_when { NOTIFY_REGRESSION, NOTIFY_CHANGE, NOTIFY_ALWAYS };
enum notify_format { NOTIFY_JSON, NOTIFY_SLACK, NOTIFY_DISCORD, NOTIFY_TEAMS, NOTIFY_MATTERMOST };

struct notify_config {
    char *url; /* exactly one of url and url_env is set */
    char *url_env;
    char *secret_env;
    enum notify_format format;
    bool names_format;
    enum notify_when when;
    double timeout_s; /* 0: the usual */
};

struct renames {
    struct renamer renamer;
    struct rename_rule *rules;
    size_t count;
};

struct variant {
    char *name;
    bool sets_build;
    struct command_list build;
    struct string_list env;
    size_t weight; /* as a node's */
};

struct variants {
    struct variant *items;
    size_t count;
};

/* How a config's `build` and `env` stand to those of the commit that it measures. */
enum recipe_source { RECIPE_NOT_COMMITTED, RECIPE_COMMITTED, RECIPE_OVERRIDDEN };

/* It is that of one variant, whose `build` and `env` have been laid over the top level's. */
struct config {
    char *name; /* the suite's, which tells the variant too */
    struct variants variants;
    const struct variant *variant; /* NULL if there are none */
    char *origin; /* its file's path from the repository's root; NULL if it is not in there */
    enum recipe_source recipe_source;
    struct command_list build;
    bool prebuilt; /* those steps fetch what another host has built */
    double prebuilt_wait_s;
    double build_timeout_s;
    double cache_bytes;
    bool tune;
    int max_temperature;          /* in degrees Celsius, or TEMPERATURE_OFF; 0: the board's own */
    double cool_down_s;           /* the longest that one benchmark waits for the board to cool */
    struct string_list build_env; /* the top level's `env`, which the build sees too */
    bool build_inherits_env;      /* the top level's `inherit_env` */
    struct string_list inputs;    /* relative paths inside the repository, with no final slash */
    double total_budget_s;        /* 0: none */
    struct benchmark_config *benchmarks;
    size_t benchmark_count;
    size_t filtered_count; /* more that follow those, which a filter or --shard has left out */
    struct shard shard;
    size_t inner_count; /* over all shards, once they are known; `suite_size` leaves them out */
    struct notify_config *notify;
    size_t notify_count;
    struct renames renames; /* of functions, in profiles */
};

/* The benchmarks that share the allowance of false alarms, whichever machines measure them. */
static inline size_t config_suite_size(const struct config *config)
{
    return config->shard.count ? config->shard.suite_size + config->inner_count
                               : config->benchmark_count;
}

/* Parses YAML. `path` names the file in errors, as PATH:LINE:COLUMN, and gives the default name.
 * Release the config whatever the outcome. */
bool config_parse(struct config *config, const char *path, const char *yaml, size_t length,
                  struct error *err);

/* Zeroed, it picks the first. */
struct variant_choice {
    const char *name;
    bool may_lack;                  /* else a name that the config lacks is an error */
    const struct variant *stand_in; /* for that case; the config borrows it. NULL: the first */
};

/* The same, for any variant. */
bool config_parse_variant(struct config *config, const char *path, const char *yaml, size_t length,
                          struct variant_choice choice, struct error *err);
/* It is an error, with a suggestion, if the config lists none of that name. */
bool config_require_variant(const struct config *config, const char *name, struct error *err);

/* For commands that have no file: an empty suite, and benchmarks with every default. The
 * benchmark takes over `command`. */
void config_init(struct config *config, const char *name);
struct benchmark_config *config_add_benchmark(struct config *config, const char *name,
                                              struct command *command);

/* Applies a command-line flag to the suite or to every benchmark, by the rules of the key of that
 * name. A list is replaced. For "thresholds" the value is [METRIC=]PERCENT or [METRIC=]off, and
 * merges. The error does not name the flag. */
bool config_override(struct config *config, const char *key, const char *value, struct error *err);

/* Keeps the benchmarks that match any of the globs. It is an error if none does. */
bool config_filter(struct config *config, const struct string_list *globs, struct error *err);

void config_release(struct config *config);

/* A string with no shell syntax is split into words; any other goes to /bin/sh -c. */
void command_init_string(struct command *command, const char *string);
/* For a command that succeeds with this status, which is 0 until it is told. */
void command_expect_exit(struct command *command, int status);
/* Adds the argv as the user wrote it, without the checks that a script is given. */
void command_written_argv(const struct command *command, struct string_list *argv);
void command_init_argv(struct command *command, const struct string_list *argv);
/* For messages: the text, or a script's first line. The caller frees it. */
char *command_summary(const struct command *command);
void command_release(struct command *command);
