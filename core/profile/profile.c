#include "core/profile/profile.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/string_list.h"

enum entry_kind { ENTRY_FUNCTION, ENTRY_THREAD, ENTRY_NODE, ENTRY_ADDRESS, ENTRY_LINE };

/* The strings belong to the entry that it points to. */
struct key {
    uint64_t numbers[4]; /* the kind, then what tells entries of that kind apart */
    const char *strings[2];
    size_t position;
};

static int compare_keys(const void *left, const void *right)
{
    const struct key *a = left;
    const struct key *b = right;
    int order = memcmp(a->numbers, b->numbers, sizeof a->numbers);
    for (size_t i = 0; !order && i < COUNT_OF(a->strings) && a->strings[i]; i++)
        order = strcmp(a->strings[i], b->strings[i]);
    return order;
}

static bool find(const struct profile *profile, struct key *key)
{
    struct key *const *found = tfind(key, &profile->index, compare_keys);
    if (found)
        key->position = (*found)->position;
    return found != NULL;
}

static size_t remember(struct profile *profile, struct key *key, size_t count)
{
    key->position = count - 1;
    if (!tsearch(alloc_copy(key, 1, sizeof *key), &profile->index, compare_keys))
        alloc_failed();
    return key->position;
}

void profile_describe(struct profile *profile, const char *source, const char *event,
                      const char *unit)
{
    alloc_replace(&profile->source, alloc_string(source));
    alloc_replace(&profile->event, alloc_string(event));
    alloc_replace(&profile->unit, alloc_string(unit));
}

size_t profile_function(struct profile *profile, const char *name, const char *module)
{
    struct key key = {{ENTRY_FUNCTION}, .strings = {name, module}};
    if (find(profile, &key))
        return key.position;
    struct profile_function *added = ARRAY_PUSH(profile->functions, profile->function_count);
    key.strings[0] = added->name = alloc_string(name);
    key.strings[1] = added->module = alloc_string(module);
    return remember(profile, &key, profile->function_count);
}

size_t profile_thread(struct profile *profile, const char *command, int64_t pid, int64_t tid)
{
    struct key key = {{ENTRY_THREAD, (uint64_t)pid, (uint64_t)tid}, .strings = {command}};
    if (find(profile, &key))
        return key.position;
    struct profile_thread *added = ARRAY_PUSH(profile->threads, profile->thread_count);
    *added = (struct profile_thread){alloc_string(command), pid, tid};
    key.strings[0] = added->command;
    return remember(profile, &key, profile->thread_count);
}

size_t profile_node(struct profile *profile, size_t thread, size_t parent, size_t function)
{
    struct key key = {.numbers = {ENTRY_NODE, thread, parent, function}};
    if (find(profile, &key))
        return key.position;
    *ARRAY_PUSH(profile->nodes, profile->node_count) =
        (struct profile_node){.parent = parent, .thread = thread, .function = function};
    return remember(profile, &key, profile->node_count);
}

size_t profile_address_cost(struct profile *profile, size_t function, uint64_t address)
{
    struct key key = {.numbers = {ENTRY_ADDRESS, function, address}};
    if (find(profile, &key))
        return key.position;
    *ARRAY_PUSH(profile->address_costs, profile->address_cost_count) =
        (struct address_cost){.function = function, .address = address};
    return remember(profile, &key, profile->address_cost_count);
}

size_t profile_line_cost(struct profile *profile, size_t function, uint64_t address,
                         const char *file, unsigned line)
{
    if (!file)
        return profile_address_cost(profile, function, address);
    struct key key = {{ENTRY_LINE, function, address, line}, .strings = {file}};
    if (find(profile, &key))
        return key.position;
    struct address_cost *added = ARRAY_PUSH(profile->address_costs, profile->address_cost_count);
    *added = (struct address_cost){function, address, alloc_string(file), .line = line};
    key.strings[0] = added->file;
    return remember(profile, &key, profile->address_cost_count);
}

void profile_add_waits_in(struct profile *profile, size_t function, const char *calls)
{
    if (!calls)
        return;
    char **known = &profile->functions[function].waits_in;
    AUTO_FREE char *both = alloc_format(" %s%s%s", calls, *known ? ", " : "", *known ? *known : "");
    AUTO(string_list) each = {0};
    string_list_split(&each, both, strlen(both), ',');
    string_list_sort_unique(&each);
    AUTO_FREE char *joined = string_list_join(&each, ",");
    alloc_replace(known, alloc_string(joined + 1));
}

size_t profile_stack(struct profile *profile, size_t thread, const size_t *functions, size_t depth)
{
    size_t node = PROFILE_ROOT;
    FOR_EACH (function, functions, depth)
        node = profile_node(profile, thread, node, *function);
    return node;
}

void profile_add_sample(struct profile *profile, size_t node, double cost, double time_s)
{
    profile->nodes[node].self += cost;
    profile->nodes[node].samples++;
    if (!isnan(time_s))
        *ARRAY_PUSH(profile->timed_samples, profile->timed_sample_count) =
            (struct timed_sample){node, time_s, cost};
}

void profile_release(struct profile *profile)
{
    tdestroy(profile->index, free);
    FOR_EACH (function, profile->functions, profile->function_count) {
        free(function->name);
        free(function->module);
        free(function->waits_in);
        free(function->binary);
    }
    FOR_EACH (thread, profile->threads, profile->thread_count)
        free(thread->command);
    FOR_EACH (entry, profile->address_costs, profile->address_cost_count)
        free(entry->file);
    void *owned[] = {profile->source,        profile->event,         profile->unit,
                     profile->functions,     profile->threads,       profile->nodes,
                     profile->address_costs, profile->timed_samples, profile->spans,
                     profile->snapshots};
    FOR_EACH (block, owned, COUNT_OF(owned))
        free(*block);
    caveats_release(&profile->caveats);
    *profile = (struct profile){0};
}
