#include "harness/config/inner.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

#include "core/base/text.h"

/* Inner benchmarks share their entry's budget, but a verdict takes about this long. */
static const double LEAST_BUDGET_S = 2;

#define NAME(name, driver) name,
const char *const harness_names[] = {"off", HARNESS_TABLE(NAME) NULL};

/* Arguments can be added only to one simple command. */
static bool is_simple(const char *script)
{
    char quote = 0;
    for (const char *at = script; *at; at++) {
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? 0 : *at);
        else if (!quote && strchr(";&|<>\n", *at))
            return false;
    }
    return true;
}

bool inner_check_entry(const struct config *config, const struct benchmark_config *entry,
                       struct error *err)
{
    if (!entry->harness)
        return true;
    if (entry->results.declared)
        return error_set(err, "'harness' takes the place of 'results'; keep one of them");
    if (entry->service.command.text)
        return error_set(
            err,
            "a benchmark has a 'harness' or a 'service', not both; start the server in 'setup'");
    if (entry->expect_exit)
        return error_set(err, "'harness' expects the exit status 0; remove 'expect_exit'");
    if (entry->command.uses_shell && !is_simple(entry->command.text))
        return error_set(err, "'harness' adds arguments to the command, so that must be one "
                              "command with no pipe or redirection; quote a '|' in a filter, and "
                              "move the rest to 'cwd', 'build' or 'setup'");
    FOR_EACH (other, config->benchmarks, config->benchmark_count)
        if (other != entry && benchmark_owns(entry, other->name))
            return error_set(err, "its inner benchmarks are named %s/INNER, so rename %s",
                             entry->name, other->name);
    return true;
}

static bool is_entry(const struct benchmark_config *benchmark)
{
    return benchmark->harness && !benchmark->inner;
}

bool benchmark_owns(const struct benchmark_config *benchmark, const char *name)
{
    if (!string_starts_with(name, benchmark->name))
        return false;
    char next = name[strlen(benchmark->name)];
    return !next || (next == '/' && is_entry(benchmark));
}

bool inner_may_match(const struct benchmark_config *entry, const char *glob)
{
    if (!is_entry(entry))
        return false;
    AUTO_FREE char *prefix = alloc_format("%s/", entry->name);
    size_t literal = strcspn(glob, "*?[\\");
    return string_starts_with(glob, prefix) ||
           (glob[literal] && strncmp(glob, prefix, literal) == 0);
}

bool inner_is_wanted(const struct config *config, const struct benchmark_config *entry,
                     const char *name)
{
    if (!is_entry(entry))
        return string_equal(name, entry->name);
    if (entry->inner_globs.count && !string_list_matches(&entry->inner_globs, name))
        return false;
    /* By its name alone, so that a new one moves no other to a machine that lacks its history. */
    return !config->shard.count ||
           crc32(0, (const Bytef *)name, (uInt)strlen(name)) % config->shard.count + 1 ==
               config->shard.index;
}

const struct benchmark_config *config_owner(const struct config *config, const char *name)
{
    FOR_EACH (owner, config->benchmarks, config->benchmark_count + config->filtered_count)
        if (benchmark_owns(owner, name))
            return owner;
    return NULL;
}

bool config_has_lost_inner(const struct config *config, const struct run *run, const char *name)
{
    FOR_EACH (entry, config->benchmarks,
              run->partial || !strchr(name, '/') ? 0 : config->benchmark_count)
        if (is_entry(entry) && benchmark_owns(entry, name))
            return !string_equal(name, entry->name) && inner_is_wanted(config, entry, name) &&
                   !run_benchmark(run, name, 0) && !run_benchmark(run, entry->name, 0);
    return false;
}

void benchmark_thresholds(const struct benchmark_config *benchmark, const char *name,
                          struct thresholds *thresholds)
{
    const char *inner = is_entry(benchmark) ? name + strlen(benchmark->name) : "";
    FOR_EACH (each, benchmark->thresholds.items, benchmark->thresholds.count) {
        const char *metric = each->metric;
        const char *space = strrchr(metric, ' ');
        AUTO_FREE char *start = alloc_substring(metric, space ? (size_t)(space - metric) : 0);
        if (*inner && (string_matches(inner + 1, metric) || string_matches(name, metric)))
            metric = THRESHOLD_PRIMARY;
        else if (*inner && space &&
                 (string_matches(inner + 1, start) || string_matches(name, start)))
            metric = space + 1;
        thresholds_set(thresholds, metric, each->fraction, each->off);
    }
}

char *benchmark_entry_name(const struct benchmark_config *benchmark)
{
    const char *name = benchmark->name;
    return alloc_substring(name,
                           benchmark->inner ? (size_t)(benchmark->inner - name) - 1 : strlen(name));
}

void benchmark_narrow(struct benchmark_config *copy, char *name)
{
    size_t start = copy->inner ? (size_t)(copy->inner - copy->name) : strlen(copy->name) + 1;
    copy->inner = start <= strlen(name) ? name + start : NULL;
    copy->name = name;
}

static void add(struct inner_view *view, const struct benchmark_config *given, const char *name,
                size_t sharers)
{
    struct benchmark_config *copy =
        ARRAY_PUSH(view->config.benchmarks, view->config.benchmark_count);
    *copy = *given;
    if (!given->harness)
        return;
    benchmark_narrow(copy, alloc_string(name));
    copy->thresholds = (struct thresholds){0};
    benchmark_thresholds(given, name, &copy->thresholds);
    copy->entry_budget_s = fmax(given->entry_budget_s, given->budget_s);
    copy->budget_s = fmax(given->budget_s / (double)sharers, fmin(given->budget_s, LEAST_BUDGET_S));
}

void inner_view_init(struct inner_view *view, const struct config *given,
                     const struct string_list *names)
{
    struct config *config = &view->config;
    *config = *given;
    config->benchmarks = NULL;
    config->benchmark_count = 0;
    for (size_t i = 0; i < given->benchmark_count; i++) {
        const struct benchmark_config *benchmark = &given->benchmarks[i];
        if (!benchmark->harness)
            add(view, benchmark, benchmark->name, 1);
        FOR_EACH (name, names[i].items, benchmark->harness ? names[i].count : 0)
            add(view, benchmark, *name, names[i].count);
        /* Every shard has about as many. */
        if (is_entry(benchmark))
            config->inner_count += names[i].count * given->shard.count;
    }
    FOR_EACH (left_out, given->benchmarks + given->benchmark_count, given->filtered_count)
        add(view, left_out, left_out->name, 1);
    config->benchmark_count -= given->filtered_count;
}

void inner_view_of_run(struct inner_view *view, const struct config *given, const struct run *run)
{
    AUTO_FREE struct string_list *names = alloc_zeroed(given->benchmark_count, sizeof *names);
    for (size_t i = 0; i < given->benchmark_count; i++) {
        const struct benchmark_config *entry = &given->benchmarks[i];
        FOR_EACH (record, run->benchmarks, is_entry(entry) ? run->benchmark_count : 0)
            if (benchmark_owns(entry, record->name) &&
                (!entry->inner_globs.count ||
                 string_list_matches(&entry->inner_globs, record->name)))
                string_list_add(&names[i], record->name);
        if (entry->harness && !names[i].count)
            string_list_add(&names[i], entry->name);
    }
    inner_view_init(view, given, names);
    FOR_EACH (list, names, given->benchmark_count)
        string_list_release(list);
}

void inner_view_release(struct inner_view *view)
{
    struct config *config = &view->config;
    FOR_EACH (copy, config->benchmarks, config->benchmark_count + config->filtered_count) {
        if (!copy->harness)
            continue;
        free(copy->name);
        thresholds_release(&copy->thresholds);
    }
    free(config->benchmarks);
    *view = (struct inner_view){0};
}
