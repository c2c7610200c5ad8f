#include "adapters/perf/topdown_perf.h"

#include <math.h>
#include <string.h>

#include "adapters/perf/counters.h"
#include "adapters/perf/perf_output.h"
#include "adapters/perf/perf_program.h"
#include "core/run/topdown.h"

/* perf's names for the nodes of level 2 that core/run/topdown.c has too. */
static const char *const synonyms[][2] = {
    {"fetch_latency", "latency"},  {"fetch_bandwidth", "bandwidth"},
    {"ifetch_latency", "latency"}, {"ifetch_bandwidth", "bandwidth"},
    {"machine_clears", "clears"},  {"branch_mispredicts", "mispredicts"},
    {"memory_bound", "memory"},    {"core_bound", "core"},
    {"light_operations", "light"}, {"heavy_operations", "heavy"},
};

static char *node_name(const char *parent, const char *metric)
{
    const char *leaf = metric + (string_starts_with(metric, "tma_") ? strlen("tma_") : 0);
    for (size_t i = 0; i < COUNT_OF(synonyms) && topdown_level_of(parent) == 1; i++)
        leaf = string_equal(leaf, synonyms[i][0]) ? synonyms[i][1] : leaf;
    return alloc_format("%s.%s", parent, leaf);
}

static void add_node(struct topdown_perf *perf, const char *parent, const char *metric)
{
    AUTO_FREE char *name = node_name(parent, metric);
    int level = topdown_level_of(name);
    if (metric[strspn(metric, "abcdefghijklmnopqrstuvwxyz0123456789_")] ||
        (level == 1 && !topdown_node_find(name)))
        return;
    FOR_EACH (known, perf->nodes, perf->node_count)
        if (string_equal(known->metric, metric) || string_equal(known->name, name))
            return;
    *ARRAY_PUSH(perf->nodes, perf->node_count) =
        (struct perf_node){alloc_string(name), alloc_string(metric), .level = level};
}

/* The children of a metric are the members of the group METRIC_group. */
static void grow_tree(struct topdown_perf *perf, const struct string_list *members, int last)
{
    FOR_EACH (member, members->items, members->count)
        add_node(perf, TOPDOWN_ROOT, strchr(*member, '=') + 1);
    for (size_t i = 0; i < perf->node_count && perf->nodes[i].level < last; i++) {
        AUTO_FREE char *group = alloc_format("%s_group=", perf->nodes[i].metric);
        FOR_EACH (member, members->items, members->count)
            if (string_starts_with(*member, group))
                add_node(perf, perf->nodes[i].name, *member + strlen(group));
    }
}

static void start_command(const char *program, const char *verb, const struct counter_host *host,
                          struct string_list *argv)
{
    string_list_add(argv, program);
    string_list_add(argv, verb);
    if (pmus_find(&host->pmus, "cpu_core"))
        string_list_add(argv, "--cputype=core");
}

static char *metrics_flag(const struct topdown_perf *perf, int level)
{
    AUTO(text) names = {0};
    FOR_EACH (node, perf->nodes, perf->node_count)
        if (node->level == level && !node->refused)
            text_append_item(&names, ",", node->metric);
    return alloc_format("--metrics=%s", text_string(&names));
}

static bool try_counting(const struct topdown_perf *perf, const char *flag, struct error *err)
{
    AUTO(string_list) argv = {0};
    string_list_extend(&argv, &perf->command);
    string_list_add(&argv, flag);
    string_list_add(&argv, "true");
    AUTO(child_outcome) outcome = {0};
    return perf_program_run(&argv, &outcome, err) &&
           (!perf_output_coverage(text_string(&outcome.err)).unsupported ||
            error_set(err, "this machine, or this user, cannot count some of the events"));
}

/* One event that cannot be had, such as an uncore's, fails all that is asked for with it. */
static bool try_level(struct topdown_perf *perf, int level, struct string_list *advice,
                      struct error *err)
{
    AUTO_FREE char *all = metrics_flag(perf, level);
    if (string_ends_with(all, "="))
        return error_set(err,
                         "the installed perf has no %smetrics for it (they start with perf 6.1, "
                         "and later versions know more CPUs)",
                         level > 1 ? "deeper " : "");
    if (try_counting(perf, all, err))
        return true;
    AUTO(text) refused = {0};
    bool any_works = false;
    FOR_EACH (node, perf->nodes, perf->node_count) {
        AUTO_FREE char *one = alloc_format("--metrics=%s", node->metric);
        if (node->level != level)
            continue;
        node->refused = !try_counting(perf, one, err);
        any_works |= !node->refused;
        if (node->refused)
            text_append_item(&refused, ", ", node->metric);
    }
    if (!any_works || !refused.length)
        return false;
    string_list_printf(advice, "Level %d of top-down analysis lacks %s: %s.", level,
                       text_string(&refused), err->message);
    alloc_replace(&all, metrics_flag(perf, level));
    return try_counting(perf, all, err);
}

bool topdown_perf_init(struct topdown_perf *perf, const struct counter_host *host, int first,
                       int last, struct string_list *advice, struct error *err)
{
    *perf = (struct topdown_perf){.user_only = host->user_only, .first_level = first};
    AUTO_FREE char *program = perf_program_find();
    if (!program)
        return error_set(err, "perf may have the formulas, but is not on PATH; install it "
                              "(" PERF_INSTALL_ADVICE ")");
    AUTO(string_list) list = {0};
    AUTO(child_outcome) listed = {0};
    start_command(program, "list", host, &list);
    if (!perf_program_run(&list, &listed, err))
        return false;
    AUTO(string_list) members = {0};
    perf_output_groups(text_string(&listed.out), &members);
    grow_tree(perf, &members, last);

    /* -x would drop a minus sign, and with some locales the decimals. */
    start_command(program, "stat", host, &perf->command);
    string_list_add(&perf->command, "-j");
    if (host->user_only)
        string_list_add(&perf->command, "--all-user");
    for (int level = first; level <= last; level++, perf->level_count++)
        if (!try_level(perf, level, advice, err))
            return false;
    return true;
}

void topdown_perf_command(const struct topdown_perf *perf, int level, const char *path,
                          struct string_list *argv)
{
    string_list_extend(argv, &perf->command);
    string_list_add_owned(argv, metrics_flag(perf, level));
    string_list_printf(argv, "--output=%s", path);
    string_list_add(argv, "--");
}

void topdown_perf_read(const struct topdown_perf *perf, int level, const char *output,
                       struct readings *readings)
{
    /* perf 6.1 works a metric out all the same, from a count of 0. */
    struct perf_coverage coverage = perf_output_coverage(output);
    bool whole = !coverage.unsupported && !coverage.uncounted && coverage.share > 0;
    FOR_EACH (node, perf->nodes, perf->node_count) {
        struct topdown_node described;
        if (node->level != level || !topdown_node_of(node->name, &described))
            continue;
        struct reading reading = {
            .name = node->name,
            .unit = UNIT_FRACTION,
            .meter = METER_PERF,
            .scope = perf->user_only ? SCOPE_USER : NULL,
            .higher_is_better = described.useful,
        };
        double fraction = perf_output_metric(output, node->metric);
        if (node->refused) {
            reading.status = METRIC_UNSUPPORTED;
            reading.reason = "perf cannot count its events here";
        } else if (!whole || !isfinite(fraction)) {
            reading.status = METRIC_NOT_COUNTED;
            reading.reason = coverage.uncounted
                                 ? "some events had no turn on a counter; give it more work"
                                 : "perf gave no value for it";
        } else {
            reading.value = fmin(fmax(fraction, 0), 1);
            reading.uncounted_share = fmax(1 - coverage.share, 0);
            reading.counted_s = fmax(coverage.counted_s, 0);
        }
        readings_add(readings, reading);
    }
}

void topdown_perf_release(struct topdown_perf *perf)
{
    FOR_EACH (node, perf->nodes, perf->node_count)
        FREE_EACH(node->name, node->metric);
    free(perf->nodes);
    string_list_release(&perf->command);
    *perf = (struct topdown_perf){0};
}
