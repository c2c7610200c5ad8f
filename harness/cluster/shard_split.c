#include "harness/cluster/shard_split.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "adapters/os/digest.h"
#include "core/base/text.h"
#include "harness/config/scalar.h"

struct lot {
    size_t position; /* in the config */
    int64_t weight;  /* whole, so that no machine rounds a sum differently */
};

static bool parse(const char *which, struct shard *shard, struct error *err)
{
    const char *slash = strchr(which, '/');
    AUTO_FREE char *first = alloc_substring(which, strcspn(which, "/"));
    int index;
    int count;
    if (!slash || !scalar_integer(first, 0, INT32_MAX, &index) ||
        !scalar_integer(slash + 1, 1, INT32_MAX, &count))
        return error_set(err, "write it as I/N, such as 2/4, and not '%s'", which);
    if (count > MOST_SHARDS)
        return error_set(err, "there can be at most %d shards", MOST_SHARDS);
    if (index < 1 || index > count)
        return error_set(err, "there is no shard %s; they count from 1/%d to %d/%d", which, count,
                         count, count);
    *shard = (struct shard){.index = (size_t)index, .count = (size_t)count};
    return true;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct lot *a = left;
    const struct lot *b = right;
    return a->weight != b->weight ? ORDER(b->weight, a->weight) : ORDER(a->position, b->position);
}

/* Each benchmark goes to the shard that has least so far. With equal budgets that deals them like
 * cards, so one that is added at the end moves no other to a machine that lacks its history. */
static size_t *deal(const struct config *config, size_t shard_count)
{
    size_t count = config->benchmark_count;
    AUTO_FREE struct lot *lots = alloc_zeroed(count, sizeof *lots);
    for (size_t i = 0; i < count; i++)
        lots[i] = (struct lot){i, 1 + llround(1000 * fmin(config->benchmarks[i].budget_s, 1e9))};
    SORT(lots, count, heaviest_first);
    AUTO_FREE int64_t *loads = alloc_zeroed(shard_count, sizeof *loads);
    size_t *shards = alloc_zeroed(count, sizeof *shards);
    FOR_EACH (lot, lots, count) {
        if (config->benchmarks[lot->position].harness) /* every shard has a part of it */
            continue;
        size_t lightest = 0;
        for (size_t i = 1; i < shard_count; i++)
            if (loads[i] < loads[lightest])
                lightest = i;
        loads[lightest] += lot->weight;
        shards[lot->position] = lightest + 1;
    }
    return shards;
}

static void seal(struct config *config, const size_t *shards)
{
    AUTO(string_list) parts = {0};
    for (size_t i = 0; i < config->benchmark_count; i++) {
        const struct benchmark_config *benchmark = &config->benchmarks[i];
        string_list_printf(&parts, "%zu %s", shards[i], benchmark->name);
        string_list_add(&parts, benchmark->command.text ? benchmark->command.text : "");
        string_list_extend(&parts, &benchmark->inner_globs);
        FOR_EACH (gate, benchmark->thresholds.items, benchmark->thresholds.count)
            string_list_printf(&parts, "%s %d %.9g", gate->metric, gate->off, gate->fraction);
    }
    AUTO_FREE char *digest = digest_strings(&parts);
    snprintf(config->shard.digest, sizeof config->shard.digest, "%s", digest);
}

bool shard_split(struct config *config, const char *which, struct error *err)
{
    if (!parse(which, &config->shard, err))
        return false;
    size_t all = config->benchmark_count;
    AUTO_FREE size_t *shards = deal(config, config->shard.count);
    seal(config, shards);
    size_t kept = 0;
    size_t timed = 0;
    double share = 0;
    for (size_t i = 0; i < all; i++) {
        config->shard.suite_size += shards[i] != 0;
        timed += !config->benchmarks[i].is_size;
        if (shards[i] && shards[i] != config->shard.index)
            continue;
        if (!config->benchmarks[i].is_size)
            share += shards[i] ? 1 : 1 / (double)config->shard.count;
        struct benchmark_config ours = config->benchmarks[i];
        config->benchmarks[i] = config->benchmarks[kept];
        config->benchmarks[kept++] = ours;
    }
    config->benchmark_count = kept;
    config->filtered_count += all - kept;
    if (share > 0)
        config->total_budget_s *= share / (double)timed;
    return true;
}
