#include "core/verdict/sharded_result.h"

#include "core/base/text.h"

bool sharded_run_is_judged(const struct result *result, size_t index)
{
    const struct run *run = &result->runs.items[index];
    if (result->kind != RESULT_COMPARE)
        return result->kind == RESULT_RUN && run->role == ROLE_SINGLE;
    return run->role == ROLE_HEAD && !(index + 1 < result->runs.count && run[1].role == ROLE_HEAD);
}

size_t sharded_shard_count(const struct result *result)
{
    size_t count = 0;
    for (size_t i = 0; i < result->runs.count; i++)
        count += result->runs.items[i].shard.count && sharded_run_is_judged(result, i);
    return count;
}

bool sharded_repeats_shards(const struct result *result)
{
    bool seen[MOST_SHARDS + 1] = {0};
    for (size_t i = 0; i < result->runs.count; i++) {
        size_t shard = result->runs.items[i].shard.index;
        if (shard > MOST_SHARDS || !sharded_run_is_judged(result, i))
            continue;
        if (seen[shard])
            return true;
        seen[shard] = true;
    }
    return false;
}

void sharded_list_machines(const struct result *result, struct string_list *names)
{
    FOR_EACH (run, result->runs.items, result->runs.count)
        string_list_add(names, run->machine.name);
    string_list_sort_unique(names);
}
