/* From a document to a suite: each benchmark's matrix expanded over the shared keys. */
#include "harness/config/config.h"

#include <stdlib.h>
#include <string.h>

#include "harness/config/inner.h"
#include "harness/config/keys.h"
#include "harness/config/lifetime.h"
#include "harness/config/metrics.h"
#include "harness/config/service.h"
#include "harness/config/sizes.h"
#include "harness/config/variants.h"

enum { MAX_BENCHMARKS = 50000 };

#define EXAMPLE "'benchmarks: [{name: hello, command: echo hello}]'"

/* The entry of `benchmarks` that a benchmark came from. */
struct origin {
    const char *name;
    const struct node *entry;
    size_t index;
};

struct expansion {
    struct config *config;
    struct node shared;     /* the top level's keys that benchmarks inherit */
    struct origin *origins; /* one for each benchmark */
    size_t origin_count;
    size_t weight_left;
    struct error *err;
};

static void expansion_release(struct expansion *expansion)
{
    free(expansion->shared.entries);
    free(expansion->origins);
}

static struct reader reader_for(struct expansion *expansion, const struct params *params)
{
    return (struct reader){NULL, params, &expansion->weight_left, expansion->err};
}

static bool read_top_level(struct expansion *expansion, const struct node *root,
                           struct variant_choice choice)
{
    struct node *shared = &expansion->shared;
    const struct params none = {0};
    struct reader reader = reader_for(expansion, &none);
    struct config *config = expansion->config;
    if (!keys_check(root, LEVEL_SUITE | LEVEL_SHARED, expansion->err) ||
        !keys_read(&reader, root, LEVEL_SUITE, config))
        return false;
    const struct node *prebuilt = node_find(root, "prebuilt");
    if (prebuilt && node_find(root, "build"))
        return error_at(expansion->err, prebuilt->position,
                        "prebuilt: it takes the place of 'build'; keep one of them");
    config->prebuilt = prebuilt && config->build.count;
    AUTO(benchmark_config) for_build = {.inherit_env = true};
    FOR_EACH (entry, root->entries, root->count) {
        const struct key *key = keys_find(entry->key->text, LEVEL_SHARED);
        if (!key)
            continue;
        *ARRAY_PUSH(shared->entries, shared->count) = *entry;
        shared->weight += entry->value->weight;
        /* The rest wait for a benchmark, whose params they may need. */
        bool build_sees_it =
            string_equal(key->name, "env") || string_equal(key->name, "inherit_env");
        if (build_sees_it && !key_read(key, &reader, entry->value, &for_build))
            return false;
    }
    string_list_extend(&config->build_env, &for_build.env);
    config->build_inherits_env = for_build.inherit_env;
    if (!variant_choose(config, choice, expansion->err))
        return false;
    shared->weight += config->variant ? config->variant->weight : 0;
    return variant_add_env(config->variant, &reader, root, &config->build_env);
}

static bool check_entry(const struct node *entry, struct error *err)
{
    if (entry->kind != NODE_MAP)
        return error_at(err, entry->position,
                        "a benchmark needs a name and a command, as in '- {name: hello, command: "
                        "echo hello}'");
    if (!keys_check(entry, LEVEL_BENCHMARK | LEVEL_SHARED, err))
        return false;
    if (!node_find(entry, "name"))
        return error_at(err, entry->position, "this benchmark has no name; add 'name: NAME'");
    if (!node_find(entry, "command"))
        return error_at(err, entry->position,
                        "this benchmark has no command; add 'command: COMMAND', lined up with "
                        "'name' and with no '-' of its own");
    return true;
}

static bool expand_entry(struct expansion *expansion, const struct node *entry)
{
    struct config *config = expansion->config;
    const struct node *matrix = node_find(entry, "params");
    struct params params;
    if (!check_entry(entry, expansion->err) || !params_init(&params, matrix, expansion->err))
        return false;
    if (config->benchmark_count + params_combinations(&params, MAX_BENCHMARKS) > MAX_BENCHMARKS)
        return error_at(expansion->err, (matrix ? matrix : entry)->position,
                        "the suite is past the limit of %d benchmarks; use fewer values, or split "
                        "it into several configs",
                        MAX_BENCHMARKS);
    struct reader reader = reader_for(expansion, &params);
    size_t weight = expansion->shared.weight + entry->weight - (matrix ? matrix->weight : 0);
    /* Paid for first, so that a refusal is quick. */
    for (size_t left = params_combinations(&params, MAX_BENCHMARKS); left; left--)
        if (!reader_spend(&reader, entry, weight))
            return false;
    do {
        struct benchmark_config *benchmark =
            config_add_benchmark(config, NULL, &(struct command){0});
        benchmark->has_params = matrix != NULL;
        if (!keys_read(&reader, &expansion->shared, LEVEL_SHARED, benchmark) ||
            !variant_add_env(config->variant, &reader, entry, &benchmark->env) ||
            !keys_read(&reader, entry, LEVEL_BENCHMARK | LEVEL_SHARED, benchmark))
            return false;
        command_expect_exit(&benchmark->command, benchmark->expect_exit);
        service_adopt_thresholds(benchmark, node_find(entry, "thresholds"));
        *ARRAY_PUSH(expansion->origins, expansion->origin_count) =
            (struct origin){benchmark->name, entry, config->benchmark_count - 1};
    } while (params_advance(&params));
    return true;
}

static bool expand_benchmarks(struct expansion *expansion, const struct node *root)
{
    const struct node *list = node_find(root, "benchmarks");
    if (list && list->kind == NODE_MAP)
        return error_at(expansion->err, list->position,
                        "benchmarks: expected a list; start each benchmark with '- name: NAME'");
    for (size_t i = 0; list && i < reader_item_count(list); i++)
        if (!expand_entry(expansion, reader_item(list, i)))
            return false;
    const struct params none = {0};
    struct reader reader = reader_for(expansion, &none);
    if (!sizes_add_benchmarks(expansion->config, &reader, root))
        return false;
    return expansion->config->benchmark_count ||
           error_at(expansion->err, (list ? list : root)->position,
                    "the config has no benchmarks; add one, as in " EXAMPLE);
}

static void add_custom_metric_names(struct string_list *names,
                                    const struct benchmark_config *benchmark)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        string_list_add(names, metric->name);
}

static bool check_threshold_names(const struct expansion *expansion)
{
    const struct config *config = expansion->config;
    AUTO(string_list) custom = {0};
    AUTO(string_list) known = {0};
    for (size_t i = 0; i < config->benchmark_count; i++) {
        const struct benchmark_config *benchmark = &config->benchmarks[i];
        add_custom_metric_names(&custom, benchmark);
        FOR_EACH (events, benchmark->events.items, benchmark->events.count)
            string_list_split(&known, *events, strlen(*events), ',');
    }
    string_list_sort_unique(&custom);
    string_list_extend(&known, &custom);
    string_list_sort_unique(&known);
    FOR_EACH (origin, expansion->origins, expansion->origin_count) {
        if (origin != expansion->origins && origin->entry == origin[-1].entry)
            continue;
        AUTO(string_list) own = {0};
        add_custom_metric_names(&own, &config->benchmarks[origin->index]);
        if (!thresholds_check_names(node_find(origin->entry, "thresholds"), &own, &known,
                                    expansion->err))
            return false;
    }
    return thresholds_check_names(node_find(&expansion->shared, "thresholds"), &custom, &known,
                                  expansion->err);
}

static bool refuse_duplicate(const struct origin *first, const struct origin *second,
                             struct error *err)
{
    const struct node *name = node_find(second->entry, "name");
    struct params params;
    if (!params_init(&params, node_find(second->entry, "params"), err))
        return false;
    /* A name that came through a merge key stands where its anchor does. */
    bool merged = name == node_find(first->entry, "name") && first->entry != second->entry;
    error_at(err, (merged ? second->entry : name)->position, "duplicate benchmark name %s",
             QUOTED(second->name));
    if (first->entry != second->entry || !params.map)
        return error_append(err, ", first given on line %u; rename one of them",
                            first->entry->position.line);
    const char *missing = params_missing_from(&params, name->text);
    if (missing)
        return error_append(err, "; add {%s} to the name, so that each of its values has its own",
                            missing);
    return error_append(err, "; remove the repeated value from params, or put a separator between "
                             "the params in the name");
}

static int by_name_then_order(const void *left, const void *right)
{
    const struct origin *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : ORDER(a->index, b->index);
}

static bool check_names_unique(struct expansion *expansion)
{
    struct origin *origins = expansion->origins;
    ARRAY_SORT(origins, expansion->origin_count, by_name_then_order);
    for (size_t i = 1; i < expansion->origin_count; i++)
        if (string_equal(origins[i - 1].name, origins[i].name))
            return refuse_duplicate(&origins[i - 1], &origins[i], expansion->err);
    return true;
}

static bool check_harnesses(const struct expansion *expansion)
{
    const struct config *config = expansion->config;
    FOR_EACH (origin, expansion->origins, expansion->origin_count) {
        struct error problem;
        if (!inner_check_entry(config, &config->benchmarks[origin->index], &problem))
            return error_at(expansion->err, origin->entry->position, "%s", problem.message);
    }
    return true;
}

bool config_parse(struct config *config, const char *path, const char *yaml, size_t length,
                  struct error *err)
{
    return config_parse_variant(config, path, yaml, length, (struct variant_choice){0}, err);
}

bool config_parse_variant(struct config *config, const char *path, const char *yaml, size_t length,
                          struct variant_choice choice, struct error *err)
{
    AUTO_FREE char *stem = string_file_stem(path);
    config_init(config, stem);
    AUTO(document) document = {0};
    if (!document_parse(&document, path, yaml, length, err))
        return false;
    const struct node *root = document.root;
    if (!root)
        return error_at(err, (struct position){path, 1, 1},
                        "the config is empty; add a benchmark, as in " EXAMPLE);
    if (root->kind != NODE_MAP)
        return error_at(err, root->position,
                        "a config is made of 'key: value' lines, the least being " EXAMPLE);
    AUTO(expansion) expansion = {config, {.kind = NODE_MAP}, .err = err};
    expansion.weight_left = DOCUMENT_MAX_WEIGHT;
    return read_top_level(&expansion, root, choice) && expand_benchmarks(&expansion, root) &&
           check_threshold_names(&expansion) && check_names_unique(&expansion) &&
           check_harnesses(&expansion);
}
