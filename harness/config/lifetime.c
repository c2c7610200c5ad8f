#include "harness/config/lifetime.h"

#include <stdlib.h>

#include "harness/config/rename.h"
#include "harness/config/service.h"
#include "harness/config/variants.h"

void config_init(struct config *config, const char *name)
{
    *config = (struct config){
        .name = alloc_string(name),
        .build_timeout_s = 30 * 60,
        .build_inherits_env = true,
        .cache_bytes = 10e9,
        .cool_down_s = 2 * 60,
    };
}

static void benchmark_config_init(struct benchmark_config *benchmark)
{
    *benchmark = (struct benchmark_config){
        .inherit_env = true,
        .warmup = 1,
        .timeout_s = 10 * 60,
        .budget_s = 30,
        .cpu = CPU_ANY,
        .aslr = true,
    };
}

struct benchmark_config *config_add_benchmark(struct config *config, const char *name,
                                              struct command *command)
{
    struct benchmark_config *benchmark = ARRAY_PUSH(config->benchmarks, config->benchmark_count);
    benchmark_config_init(benchmark);
    benchmark->name = alloc_string(name);
    benchmark->command = *command;
    *command = (struct command){0};
    return benchmark;
}

void command_list_release(struct command_list *list)
{
    FOR_EACH (command, list->items, list->count)
        command_release(command);
    free(list->items);
    *list = (struct command_list){0};
}

void custom_metric_release(struct custom_metric *metric)
{
    free(metric->name);
    free(metric->pattern);
    free(metric->unit);
    *metric = (struct custom_metric){0};
}

void benchmark_config_release(struct benchmark_config *benchmark)
{
    free(benchmark->name);
    command_release(&benchmark->command);
    service_config_release(&benchmark->service);
    command_list_release(&benchmark->setup);
    command_list_release(&benchmark->prepare);
    command_list_release(&benchmark->cleanup);
    free(benchmark->cwd);
    free(benchmark->stdin_path);
    string_list_release(&benchmark->env);
    string_list_release(&benchmark->events);
    string_list_release(&benchmark->inner_globs);
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        custom_metric_release(metric);
    free(benchmark->metrics);
    free(benchmark->results.file);
    thresholds_release(&benchmark->thresholds);
    *benchmark = (struct benchmark_config){0};
}

void config_release(struct config *config)
{
    free(config->name);
    free(config->origin);
    variants_release(&config->variants);
    command_list_release(&config->build);
    string_list_release(&config->build_env);
    string_list_release(&config->inputs);
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count + config->filtered_count)
        benchmark_config_release(benchmark);
    free(config->benchmarks);
    FOR_EACH (webhook, config->notify, config->notify_count) {
        free(webhook->url);
        free(webhook->url_env);
        free(webhook->secret_env);
    }
    free(config->notify);
    renames_release(&config->renames);
    *config = (struct config){0};
}
