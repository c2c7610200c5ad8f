#include "harness/measure/inner_sitting.h"

#include <math.h>
#include <string.h>

#include "adapters/os/host.h"
#include "core/base/intern.h"

#define ABSENT "it does not have this benchmark"

static const double SERVERS_MEMORY_SHARE = 0.25;

struct entry_plans {
    struct harness_suite *suites; /* one for each side */
    struct string_list names;
    struct inner_plan (*plans)[MOST_SIDES]; /* for each name */
    size_t plan_count;
    struct string_list unmatched; /* what a filter left out */
};

/* An inner benchmark's package, program or file is named only where two have one name. */
static char *name_of(const char *entry, const struct inner_benchmark *inner,
                     struct intern_table *repeated)
{
    bool qualified = inner->group && intern_find(repeated, TUPLE(inner->name)) != NO_TUPLE;
    return alloc_format("%s/%s%s%s", entry, qualified ? inner->group : "", qualified ? "/" : "",
                        inner->name);
}

static void find_repeated(const struct harness_suite *suites, size_t count,
                          struct intern_table *repeated)
{
    FOR_EACH (suite, suites, count) {
        AUTO(intern_table) seen = {0};
        FOR_EACH (inner, suite->inner.items, suite->inner.count) {
            size_t before = seen.count;
            if (intern_add(&seen, TUPLE(inner->name)) < before)
                intern_add(repeated, TUPLE(inner->name));
        }
    }
}

static void add_name(struct entry_plans *entry, const char *name, size_t side_count)
{
    string_list_add(&entry->names, name);
    struct inner_plan *plans = *ARRAY_PUSH(entry->plans, entry->plan_count);
    for (size_t side = 0; side < side_count; side++)
        plans[side] =
            (struct inner_plan){.suite = &entry->suites[side],
                                .failure = alloc_string(entry->suites[side].record.failure)};
}

/* In the last side's order. A side that could not list them fails in each that another has. */
static void match_sides(struct entry_plans *entry, const struct sitting *given, size_t index)
{
    const struct config *config = given->sides[given->side_count - 1].config;
    const struct benchmark_config *benchmark = &config->benchmarks[index];
    AUTO_FREE char *prefix = benchmark_entry_name(benchmark);
    AUTO(intern_table) repeated = {0};
    AUTO(intern_table) names = {0};
    find_repeated(entry->suites, given->side_count, &repeated);
    for (size_t side = given->side_count; side-- > 0;) {
        FOR_EACH (inner, entry->suites[side].inner.items, entry->suites[side].inner.count) {
            AUTO_FREE char *name = name_of(prefix, inner, &repeated);
            /* The commits that it was first seen in may have had two of that name. */
            AUTO_FREE char *qualified =
                alloc_format("%s/%s/%s", prefix, string_or_empty(inner->group), inner->name);
            if (string_equal(qualified, benchmark->name))
                alloc_replace(&name, alloc_string(qualified));
            if (!inner_is_wanted(config, benchmark, name)) {
                string_list_add(&entry->unmatched, name);
                continue;
            }
            size_t number = intern_add(&names, TUPLE(name));
            if (number == entry->plan_count)
                add_name(entry, name, given->side_count);
            entry->plans[number][side].benchmark = inner;
        }
    }
    bool broken = false;
    for (size_t side = given->side_count > 1; side < given->side_count; side++)
        broken |= entry->suites[side].record.failure || given->sides[side].build->failure;
    if (broken && !entry->plan_count)
        add_name(entry, benchmark->name, given->side_count);
}

/* A fork and a fresh process differ, so every side has as many servers. */
static void limit_servers(struct harness_suite *suites, size_t count,
                          const struct measure_context *context)
{
    double bytes = 0;
    double limit = MOST_FORK_SERVERS;
    FOR_EACH (suite, suites, count) {
        bytes += suite->servers.bytes;
        limit = suite->inner.count ? fmin(limit, (double)suite->servers.limit) : limit;
    }
    if (bytes > 0)
        limit = fmin(limit, fmax(SERVERS_MEMORY_SHARE *
                                     (double)host_available_memory(context->system_root) / bytes,
                                 0));
    FOR_EACH (suite, suites, count)
        suite->servers.limit = (size_t)limit;
}

static bool plan_entry(struct inner_sitting *inner, const struct measure_context *context,
                       const struct sitting *given, size_t index, struct error *err)
{
    struct entry_plans *entry = &inner->entries[index];
    const struct config *config = given->sides[given->side_count - 1].config;
    struct runner_options options = {context, .hook_timeout_s = config->build_timeout_s,
                                     .observer = context->observer, .traces_setup = true};
    if (!inner->payloads.path && !temporary_make(&inner->payloads, err))
        return false;
    entry->suites = alloc_zeroed(MOST_SIDES, sizeof *entry->suites);
    if (!config->benchmarks[index].inner)
        observer_note(context->observer, NOTE_ROUTINE,
                      "listing and calibrating the benchmarks of %s",
                      config->benchmarks[index].name);
    for (size_t i = 0; i < given->side_count; i++) {
        struct benchmark_side side = {&given->sides[i].config->benchmarks[index],
                                      given->sides[i].build, NULL};
        if (side.build->root && !side.build->failure &&
            !harness_suite_list(&entry->suites[i], &side, &options, inner->payloads.path, err))
            return false;
    }
    match_sides(entry, given, index);
    FOR_EACH (plans, entry->plans, entry->plan_count)
        if (!harness_suites_calibrate(*plans, given->side_count, err))
            return false;
    limit_servers(entry->suites, given->side_count, context);
    FOR_EACH (suite, entry->suites, given->side_count)
        harness_suite_finish(suite);
    return true;
}

static void build_views(struct inner_sitting *inner, const struct sitting *given)
{
    AUTO_FREE struct string_list *names = alloc_zeroed(inner->entry_count, sizeof *names);
    for (size_t i = 0; i < inner->entry_count; i++)
        names[i] = inner->entries[i].names;
    for (size_t side = 0; side < given->side_count; side++) {
        struct config *view = &inner->views[side].config;
        const struct config *config = given->sides[side].config;
        inner_view_init(&inner->views[side], config, names);
        inner->sitting.sides[side].config = view;
        if (!side)
            inner->sitting.chosen = inner->chosen =
                alloc_zeroed(view->benchmark_count, sizeof *inner->chosen);
        size_t at = 0;
        for (size_t i = 0; i < inner->entry_count; i++) {
            for (size_t j = 0; j < (config->benchmarks[i].harness ? names[i].count : 1);
                 j++, at++) {
                inner->chosen[at] = !given->chosen || given->chosen[i];
                if (j < inner->entries[i].plan_count)
                    view->benchmarks[at].plan = &inner->entries[i].plans[j][side];
            }
        }
    }
}

static bool refuse_filter(const struct inner_sitting *inner, struct error *err)
{
    enum { NAMES_LISTED = 20 };
    AUTO(string_list) names = {0};
    FOR_EACH (entry, inner->entries, inner->entry_count)
        string_list_extend(&names, &entry->unmatched);
    string_list_sort_unique(&names);
    error_set(err, "no benchmark matches; the inner benchmarks are");
    for (size_t i = 0; i < names.count && i <= NAMES_LISTED; i++)
        error_append(err, "%s %s", i ? "," : "", i < NAMES_LISTED ? names.items[i] : "...");
    return false;
}

bool inner_sitting_init(struct inner_sitting *inner, const struct measure_context *context,
                        const struct sitting *given, struct error *err)
{
    const struct config *config = given->sides[given->side_count - 1].config;
    inner->sitting = *given;
    inner->entry_count = config->benchmark_count;
    inner->entries = alloc_zeroed(inner->entry_count, sizeof *inner->entries);
    bool filtered = false;
    for (size_t i = 0; i < config->benchmark_count; i++) {
        const struct benchmark_config *benchmark = &config->benchmarks[i];
        filtered |= benchmark->inner_globs.count && !benchmark->inner;
        if (!benchmark->harness)
            continue;
        if (given->chosen && !given->chosen[i])
            string_list_add(&inner->entries[i].names, benchmark->name);
        else if (!plan_entry(inner, context, given, i, err))
            return false;
    }
    build_views(inner, given);
    return !filtered || config->shard.count || inner->views[0].config.benchmark_count ||
           refuse_filter(inner, err);
}

bool inner_sitting_of_one(struct inner_sitting *inner, const struct measure_context *context,
                          const struct sitting *given, size_t index, char *name, struct error *err)
{
    struct sitting one = *given;
    one.chosen = NULL;
    for (size_t side = 0; side < given->side_count; side++) {
        struct config *config = &inner->narrowed[side].config;
        *config = *given->sides[side].config;
        inner->narrowed[side].benchmark = config->benchmarks[index];
        config->benchmarks = &inner->narrowed[side].benchmark;
        config->benchmark_count = 1;
        config->filtered_count = 0;
        benchmark_narrow(config->benchmarks, name);
        one.sides[side].config = config;
    }
    return inner_sitting_init(inner, context, &one, err) &&
           (inner->views[0].config.benchmark_count == 1 ||
            error_set(err, "its harness no longer lists it"));
}

void inner_sitting_release(struct inner_sitting *inner)
{
    for (size_t side = 0; side < MOST_SIDES; side++)
        inner_view_release(&inner->views[side]);
    FOR_EACH (entry, inner->entries, inner->entry_count) {
        FOR_EACH (suite, entry->suites, MOST_SIDES)
            harness_suite_release(suite);
        FOR_EACH (plans, entry->plans, entry->plan_count)
            FOR_EACH (plan, *plans, MOST_SIDES)
                free(plan->failure);
        string_list_release(&entry->names);
        string_list_release(&entry->unmatched);
        FREE_EACH(entry->suites, entry->plans);
    }
    temporary_release(&inner->payloads);
    FREE_EACH(inner->entries, inner->chosen);
    *inner = (struct inner_sitting){0};
}

static bool is_absent(const struct benchmark_side *side)
{
    const struct inner_plan *plan = side->config->plan;
    return plan && !plan->benchmark && !plan->failure && !side->build->failure;
}

void inner_sides_begin(const struct benchmark_side *sides, size_t *count)
{
    bool removed = *count > 1;
    FOR_EACH (head, sides + 1, *count - 1)
        removed &= is_absent(head);
    *count = removed ? 1 : *count;
    FOR_EACH (side, sides, *count) {
        const struct inner_plan *plan = side->config->plan;
        if (!side->record->failure && (is_absent(side) || (plan && plan->failure)))
            benchmark_fail(side->record, BENCHMARK_FAILED, plan->failure ? plan->failure : ABSENT);
    }
}

void inner_sides_end(const struct benchmark_side *sides, size_t count)
{
    FOR_EACH (side, sides, count) {
        if (is_absent(side)) {
            side->record->status = BENCHMARK_OK;
            alloc_replace(&side->record->failure, NULL);
        } else if (is_absent(sides)) {
            caveats_remove(&side->record->caveats, CAVEAT_BASE_FAILED);
            caveats_add(&side->record->caveats, CAVEAT_ADDED, "the base does not have it yet");
        }
    }
}

const char *inner_unrunnable(const struct benchmark_config *benchmark)
{
    const struct inner_plan *plan = benchmark->plan;
    if (plan && plan->failure)
        return plan->failure;
    return plan && !plan->benchmark ? "its harness does not have it, or skips it" : NULL;
}

/* As in "-test.benchtime 100x" or "--benchmark_min_time=100x". */
static bool fixes_count(const char *command)
{
    const char *const flags[] = {"benchtime", "benchmark_min_time"};
    FOR_EACH (flag, flags, COUNT_OF(flags)) {
        const char *value = strstr(command, *flag);
        value = value ? value + strlen(*flag) + strspn(value + strlen(*flag), "= '\"") : "";
        if (strspn(value, "0123456789") && value[strspn(value, "0123456789")] == 'x')
            return true;
    }
    return false;
}

const char *inner_unequal_work(const struct benchmark_config *benchmark)
{
    if (benchmark->results.declared && !fixes_count(benchmark->command.text) &&
        !string_equal(results_format_names[benchmark->results.format], "perf-stat"))
        return "it picks its own numbers of iterations, so a profile cannot tell which function "
               "got slower; use `harness`, or fix those numbers and set `results: off`";
    const struct inner_benchmark *inner = benchmark->plan ? benchmark->plan->benchmark : NULL;
    if (inner && inner->own_count && !strstr(inner->id, "/iterations:"))
        return "it picks its own number of iterations, so a profile cannot tell which function got "
               "slower; Google Benchmark 1.8 or later would take one";
    return inner_unrunnable(benchmark);
}
