#include "harness/config/keys.h"

#include <string.h>

#include "core/base/suggestion.h"
#include "core/run/topdown.h"
#include "harness/config/config.h"
#include "harness/config/inner.h"
#include "harness/config/metrics.h"
#include "harness/config/notify.h"
#include "harness/config/rename.h"
#include "harness/config/results.h"
#include "harness/config/service.h"
#include "harness/config/variants.h"

/* In the order of their enums. */
static const char *const modes[] = {"auto", "tandem", "interleaved", "sliced", NULL};
static const char *const sinks[] = {"pipe", "null", NULL};
static const char *const occasions[] = {"regression", "change", "always", NULL};
static const char *const directions[] = {"lower", "higher", NULL};

#define SUITE(read, field) LEVEL_SUITE, read, .offset = offsetof(struct config, field)
#define SHARED(read, field) LEVEL_SHARED, read, .offset = offsetof(struct benchmark_config, field)
#define BENCHMARK(read, field)                                                                     \
    LEVEL_BENCHMARK, read, .offset = offsetof(struct benchmark_config, field)
#define METRIC(read, field) LEVEL_METRIC, read, .offset = offsetof(struct custom_metric, field)
#define NOTIFY(read, field) LEVEL_NOTIFY, read, .offset = offsetof(struct notify_config, field)
#define RESULTS(read, field) LEVEL_RESULTS, read, .offset = offsetof(struct results_source, field)
#define SERVICE(read, field) LEVEL_SERVICE, read, .offset = offsetof(struct service_config, field)
#define VARIANT(read, field) LEVEL_VARIANT, read, .offset = offsetof(struct variant, field)

static const struct key keys[] = {
    {"name", SUITE(read_label, name), .help = "The suite's name in history"},
    {"build", SUITE(read_steps, build), .help = "Steps that run once for each revision"},
    {"prebuilt", SUITE(read_steps, build),
     .help = "In place of build: steps that fetch another host's build"},
    {"prebuilt_wait", SUITE(read_time_limit, prebuilt_wait_s),
     .help = "How long to keep trying prebuilt"},
    {"variants", SUITE(read_variants, variants), .help = "Named ways to build and run a revision"},
    {"cache_size", SUITE(read_size, cache_bytes), .help = "The most that the build cache keeps"},
    {"tune", SUITE(read_boolean, tune), .help = "Hold the CPUs at one speed while measuring"},
    {"max_temperature", SUITE(read_integer, max_temperature), .minimum = TEMPERATURE_OFF + 1,
     .maximum = 125, .word = "off", .help = "Degrees Celsius at which a round is tainted"},
    {"cool_down", SUITE(read_time_limit, cool_down_s),
     .help = "The longest wait for the board to cool"},
    {"build_timeout", SUITE(read_time_limit, build_timeout_s),
     .help = "The limit on each build step"},
    {"inputs", SUITE(read_inputs, inputs),
     .help = "Paths that every revision gets from your checkout"},
    {"total_budget", SUITE(read_time_limit, total_budget_s),
     .help = "Measuring time for the whole suite"},
    {"rename", SUITE(read_renames, renames), .help = "Rules that shorten the names of functions"},
    {"notify", LEVEL_SUITE, .read = read_notify, .help = "Webhooks"},
    {"sizes", LEVEL_SUITE, .read = NULL, .help = "Files whose size is measured once a build"},
    {"benchmarks", LEVEL_SUITE, .read = NULL, .help = "What to measure"},

    {"name", BENCHMARK(read_label, name), .help = "Unique in the suite"},
    {"command", BENCHMARK(read_command, command), .help = "What is measured: a string, or an argv"},
    {"params", LEVEL_BENCHMARK, .read = NULL, .help = "A matrix; each {param} expands"},

    {"runs", SHARED(read_integer, runs), .minimum = 1, .maximum = 100000, .word = "adaptive",
     .help = "Exactly so many samples"},
    {"warmup", SHARED(read_integer, warmup), .maximum = 100000, .help = "Unmeasured runs first"},
    {"mode", SHARED(read_choice, mode), .choices = modes, .help = "How the two sides are run"},
    {"layouts", SHARED(read_layouts, layouts),
     .help = "How many code layouts of each side to measure"},
    {"timeout", SHARED(read_time_limit, timeout_s), .help = "The limit on one run"},
    {"budget", SHARED(read_duration, budget_s), .help = "Measuring time for one benchmark"},
    {"env", SHARED(read_env, env), .help = "Variables to set"},
    {"inherit_env", SHARED(read_boolean, inherit_env),
     .help = "If false, pass on only PATH and HOME"},
    {"events", SHARED(read_strings, events), .help = "Counters, by perf's names or libpfm4's"},
    {"thresholds", SHARED(read_thresholds, thresholds),
     .help = "The change that matters, by metric"},
    {"meter", SHARED(read_choice, meter), .choices = meter_names, .help = "What measures a run"},
    {"cpu", SHARED(read_integer, cpu), .maximum = 8191, .word = "any", .help = "Pin to this CPU"},
    {"aslr", SHARED(read_boolean, aslr), .help = "If false, fix the address layout"},
    {"output", SHARED(read_choice, output), .choices = sinks, .help = "Where standard output goes"},
    {"multiplex", SHARED(read_boolean, multiplex),
     .help = "Share counters and scale, rather than run again"},
    {"topdown", SHARED(read_level, topdown), .maximum = TOPDOWN_DEEPEST_LEVEL,
     .help = "The level of top-down analysis"},
    {"service", SHARED(read_service, service),
     .help = "A server to measure, under the command's load"},
    {"setup", SHARED(read_steps, setup), .help = "Steps before a side's first run"},
    {"prepare", SHARED(read_steps, prepare), .help = "Steps before each run, untimed"},
    {"cleanup", SHARED(read_steps, cleanup), .help = "Steps after a side's last run"},
    {"cwd", SHARED(read_path, cwd), .help = "The folder to run in"},
    {"stdin", SHARED(read_path, stdin_path), .help = "The file that each run reads"},
    {"expect_exit", SHARED(read_integer, expect_exit), .maximum = 255,
     .help = "The exit status that means success"},
    {"metrics", LEVEL_SHARED, .read = read_metrics, .help = "Custom metrics, by name"},
    {"harness", SHARED(read_choice, harness), .choices = harness_names,
     .help = "The command starts a suite of this harness's microbenchmarks"},
    {"results", SHARED(read_results, results), .choices = results_format_names,
     .help = "The command times itself, and reports in this format"},

    {"file_size", METRIC(read_path, pattern), .help = "The size of this file"},
    {"regex", METRIC(read_regex, pattern), .help = "The first group of this pattern in the output"},
    {"calls", METRIC(read_label, pattern), .help = "The calls to this function"},
    {"better", METRIC(read_either, higher_is_better), .choices = directions,
     .help = "Which way is good"},
    {"unit", METRIC(read_label, unit), .help = "A label"},

    {"url", NOTIFY(read_url, url), .help = "Where to post"},
    {"url_env", NOTIFY(read_variable_name, url_env), .help = "The variable that holds the URL"},
    {"secret_env", NOTIFY(read_variable_name, secret_env),
     .help = "The variable that holds the signing secret"},
    {"format", NOTIFY(read_choice, format), .choices = notify_format_names, .help = "The service"},
    {"when", NOTIFY(read_choice, when), .choices = occasions, .help = "Which results to post"},
    {"timeout", NOTIFY(read_duration, timeout_s), .help = "The limit on delivering one message"},

    {"format", RESULTS(read_choice, format), .choices = results_format_names,
     .help = "By default the content tells"},
    {"file", RESULTS(read_path, file), .help = "Where they are, if not in the output"},
    {"better", RESULTS(read_choice, better), .choices = direction_names,
     .help = "Which way is good, where they do not say"},

    {"command", SERVICE(read_command, command), .help = "Starts the server, on $PORT"},
    {"port", SERVICE(read_integer, port), .minimum = 1, .maximum = 65535, .word = "auto",
     .help = "The port, if the server cannot be told one"},
    {"ready", SERVICE(read_command, ready), .help = "A command that succeeds once it is up"},
    {"ready_timeout", SERVICE(read_duration, ready_timeout_s), .help = "The longest wait for that"},

    {"env", VARIANT(read_env, env), .help = "Variables to set, over the top level's"},
    {"build", VARIANT(read_steps, build), .help = "Steps in place of the top level's"},
};

/* What other tools call the same things. */
static const struct {
    const char *typed;
    const char *meant;
} synonyms[] = {
    {"cmd", "command"},    {"run", "command"},       {"script", "command"},
    {"matrix", "params"},  {"parameters", "params"}, {"iterations", "runs"},
    {"repeat", "runs"},    {"environment", "env"},   {"teardown", "cleanup"},
    {"workdir", "cwd"},    {"dir", "cwd"},           {"working-directory", "cwd"},
    {"webhook", "notify"}, {"webhook", "url"},       {"secret", "secret_env"},
    {"pattern", "regex"},  {"counters", "events"},   {"exit_code", "expect_exit"},
    {"server", "service"}, {"services", "service"},
};

const struct key *keys_at(size_t index)
{
    return index < COUNT_OF(keys) ? &keys[index] : NULL;
}

const struct key *keys_find(const char *name, unsigned levels)
{
    FOR_EACH (key, keys, COUNT_OF(keys))
        if ((key->level & levels) && string_equal(key->name, name))
            return key;
    return NULL;
}

static const char *home_of(enum key_level level)
{
    switch (level) {
    case LEVEL_SUITE:
        return "at the top level, with no indentation";
    case LEVEL_SHARED:
        return "at the top level or in a benchmark";
    case LEVEL_BENCHMARK:
        return "in an entry of 'benchmarks'";
    case LEVEL_METRIC:
        return "in an entry of 'metrics'";
    case LEVEL_SERVICE:
        return "under 'service'";
    case LEVEL_RESULTS:
        return "under 'results'";
    default:
        return "in an entry of 'notify'";
    }
}

static bool suggest_key(const char *typed, unsigned levels, struct error *err)
{
    struct suggestion suggestion = {.typed = typed};
    FOR_EACH (key, keys, COUNT_OF(keys))
        if (key->level & levels)
            suggestion_offer(&suggestion, key->name);
    FOR_EACH (synonym, synonyms, COUNT_OF(synonyms))
        if (strcasecmp(typed, synonym->typed) == 0 && keys_find(synonym->meant, levels))
            suggestion.best = synonym->meant;
    return suggestion_explain(&suggestion, err);
}

static bool refuse_key(const struct node *typed, unsigned levels, struct error *err)
{
    const struct key *elsewhere = keys_find(typed->text, ~0U);
    if (elsewhere && levels == LEVEL_VARIANT)
        return error_at(err, typed->position, "a variant sets only 'env' and 'build'; put '%s' %s",
                        elsewhere->name, home_of(elsewhere->level));
    if (elsewhere)
        return error_at(err, typed->position, "'%s' does not belong here; put it %s",
                        elsewhere->name, home_of(elsewhere->level));
    error_at(err, typed->position, "unknown key %s", QUOTED(typed->text));
    if (strstr(typed->text, "\u00a0"))
        return error_append(err, "; it has a no-break space: use ordinary spaces");
    if (strpbrk(typed->text, ":="))
        return error_append(err, "; write 'key: value', with a space after the colon");
    if (suggest_key(typed->text, levels, err))
        return false;
    if (levels == LEVEL_VARIANT)
        return error_append(err, "; a variant sets 'build' and 'env', as in {env: {CC: gcc}}");
    AUTO(text) known = {0};
    FOR_EACH (key, keys, COUNT_OF(keys))
        if (key->level & levels)
            text_append_item(&known, ", ", key->name);
    return error_append(err, "; the keys here are %s%s", text_string(&known),
                        levels & LEVEL_SUITE ? ", and any that starts with x-, for anchors" : "");
}

static bool holds_anchors(const char *name, unsigned levels)
{
    return (levels & LEVEL_SUITE) && (string_starts_with(name, "x-") || name[0] == '.');
}

bool keys_check(const struct node *map, unsigned levels, struct error *err)
{
    FOR_EACH (entry, map->entries, map->count)
        if (!keys_find(entry->key->text, levels) && !holds_anchors(entry->key->text, levels))
            return refuse_key(entry->key, levels, err);
    return true;
}

bool key_read(const struct key *key, const struct reader *reader, const struct node *value,
              void *target)
{
    struct reader for_key = *reader;
    for_key.key = key;
    return !key->read || key->read(&for_key, value, (char *)target + key->offset);
}

bool keys_read(const struct reader *reader, const struct node *map, unsigned levels, void *target)
{
    FOR_EACH (entry, map->entries, map->count) {
        const struct key *key = keys_find(entry->key->text, levels);
        if (key && !key_read(key, reader, entry->value, target))
            return false;
    }
    return true;
}
