#include "harness/config/sizes.h"

#include <string.h>

#include "core/base/intern.h"
#include "harness/config/keys.h"
#include "harness/config/metrics.h"
#include "harness/config/scalar.h"

/* Each side has its own tree, and its own folder around that. Any other file they would share. */
static bool is_own_file(const char *path)
{
    AUTO(string_list) parts = {0};
    const char *inside = string_starts_with(path, "../") ? path + strlen("../") : path;
    string_list_split(&parts, inside, strlen(inside), '/');
    return scalar_is_label(path) && !strchr("/~$", path[0]) && !string_list_contains(&parts, "..");
}

static struct benchmark_config *add_benchmark(struct config *config, const char *path)
{
    struct command nothing = {.text = alloc_format(SIZE_OF "%s", path)};
    struct benchmark_config *benchmark = config_add_benchmark(config, path, &nothing);
    benchmark->is_size = true;
    benchmark->warmup = 0;
    benchmark->budget_s = 0;
    benchmark->meter = name_index(meter_names, METER_COUNT, METER_RUSAGE); /* no counters */
    /* What the build sees is part of its definition. */
    string_list_extend(&benchmark->env, &config->build_env);
    benchmark->inherit_env = config->build_inherits_env;
    *ARRAY_PUSH(benchmark->metrics, benchmark->metric_count) = (struct custom_metric){
        alloc_string(METRIC_SIZE), CUSTOM_FILE_SIZE, .pattern = alloc_string(path)};
    return benchmark;
}

bool sizes_add_benchmarks(struct config *config, const struct reader *reader,
                          const struct node *root)
{
    const struct node *sizes = node_find(root, "sizes");
    const struct node *shared = node_find(root, "thresholds");
    const struct key *thresholds = keys_find("thresholds", LEVEL_SHARED);
    struct reader own = *reader;
    own.key = keys_find("sizes", LEVEL_SUITE);
    AUTO(intern_table) names = {0};
    FOR_EACH (benchmark, config->benchmarks, sizes ? config->benchmark_count : 0)
        intern_add(&names, TUPLE(benchmark->name));
    bool is_map = sizes && sizes->kind == NODE_MAP;
    for (size_t i = 0; sizes && i < (is_map ? sizes->count : reader_item_count(sizes)); i++) {
        const struct node *path = is_map ? sizes->entries[i].key : reader_item(sizes, i);
        const struct node *threshold = is_map ? sizes->entries[i].value : NULL;
        if (path->kind != NODE_SCALAR || node_is_null(path) || !is_own_file(path->text))
            return reader_expected(&own, path,
                                   "a file's path from the revision's root, such as build/app");
        size_t known = names.count;
        if (intern_add(&names, TUPLE(path->text)) < known)
            return reader_fail(&own, path,
                               "each file is a benchmark named by its path, and there is one named "
                               "%s already; list it once, or put ./ before the path",
                               QUOTED(path->text));
        if (threshold && threshold->kind != NODE_SCALAR)
            return reader_expected(&own, threshold, "a percentage such as 2%, or 'off'");
        struct benchmark_config *benchmark = add_benchmark(config, path->text);
        const struct node *env = node_find(root, "env");
        size_t weight = (shared ? shared->weight : 0) + (env ? env->weight : 0) +
                        (config->variant ? config->variant->weight : 0);
        if (!reader_spend(&own, path, weight) ||
            (shared && !key_read(thresholds, reader, shared, benchmark)) ||
            (threshold && !read_thresholds(&own, threshold, &benchmark->thresholds)))
            return false;
    }
    return true;
}
