/* What the command line does to a config: overrides and filters. */
#include "harness/config/config.h"

#include <string.h>

#include "core/base/suggestion.h"
#include "harness/config/inner.h"
#include "harness/config/keys.h"
#include "harness/config/lifetime.h"
#include "harness/config/metrics.h"

enum { NAMES_LISTED = 20 };

static bool apply(struct config *config, const struct key *key, const struct node *value,
                  struct error *err)
{
    size_t weight_left = DOCUMENT_MAX_WEIGHT;
    struct reader reader = {.params = &(struct params){0}, .weight_left = &weight_left, .err = err};
    if (key->level == LEVEL_SUITE)
        return key_read(key, &reader, value, config);
    /* A bad value is refused even where the suite has no benchmarks. */
    AUTO(benchmark_config) trial = {0};
    bool ok = key_read(key, &reader, value, &trial);
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count) {
        if (benchmark->is_size && key->read != read_thresholds)
            continue;
        int expected = benchmark->expect_exit;
        ok = ok && key_read(key, &reader, value, benchmark);
        if (benchmark->expect_exit != expected)
            command_expect_exit(&benchmark->command, benchmark->expect_exit);
    }
    return ok;
}

bool config_override(struct config *config, const char *key, const char *value, struct error *err)
{
    const struct key *found = keys_find(key, LEVEL_SUITE | LEVEL_SHARED);
    if (!found || !found->read)
        return error_set(err, "%s is not a key that a flag can set", QUOTED(key));
    AUTO_FREE char *text = alloc_string(value);
    /* The last one, because a raw event's name has its own: cpu/event=0x3c/=1%. */
    char *equals = found->read == read_thresholds ? strrchr(text, '=') : NULL;
    if (!equals)
        return apply(config, found, &(struct node){.text = text}, err);
    *equals = '\0';
    struct member entry = {&(struct node){.text = text}, &(struct node){.text = equals + 1}};
    return apply(config, found, &(struct node){NODE_MAP, .entries = &entry, .count = 1}, err);
}

static bool refuse_filter(const struct config *config, const struct string_list *globs,
                          struct error *err)
{
    AUTO(text) wanted = {0};
    FOR_EACH (glob, globs->items, globs->count)
        text_append_item(&wanted, " or ", QUOTED(*glob));
    error_set(err, "no benchmark matches %s", text_string(&wanted));
    struct suggestion suggestion = {.typed = globs->items[0]};
    AUTO(text) names = {0};
    for (size_t i = 0; i < config->benchmark_count; i++) {
        suggestion_offer(&suggestion, config->benchmarks[i].name);
        if (i <= NAMES_LISTED)
            text_append_item(&names, ", ",
                             i < NAMES_LISTED ? QUOTED(config->benchmarks[i].name) : "...");
    }
    if (!suggestion_explain(&suggestion, err))
        error_append(err, "; the benchmarks are %s", text_string(&names));
    return false;
}

static bool may_match(const struct benchmark_config *benchmark, const struct string_list *globs)
{
    FOR_EACH (glob, globs->items, globs->count)
        if (inner_may_match(benchmark, *glob))
            return true;
    return string_list_matches(globs, benchmark->name);
}

bool config_filter(struct config *config, const struct string_list *globs, struct error *err)
{
    if (!globs->count)
        return true;
    bool any = false;
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count)
        any = any || may_match(benchmark, globs);
    if (!any)
        return refuse_filter(config, globs, err);
    size_t kept = 0;
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count) {
        if (!may_match(benchmark, globs))
            continue;
        if (!string_list_matches(globs, benchmark->name))
            string_list_extend(&benchmark->inner_globs, globs);
        struct benchmark_config left_out = config->benchmarks[kept];
        config->benchmarks[kept++] = *benchmark;
        if (benchmark != &config->benchmarks[kept - 1])
            *benchmark = left_out;
    }
    config->filtered_count += config->benchmark_count - kept;
    config->benchmark_count = kept;
    return true;
}
