#include "adapters/sampler/heap_profile.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>

#include "adapters/sampler/call_table_file.h"
#include "adapters/sampler/heap_preload/protocol.h"
#include "adapters/sampler/recording.h"
#include "core/base/text.h"
#include "core/run/metric.h"

#define RUNTIME_FUNCTION "[runtime]"

enum role { ROLE_UNASKED, ROLE_ALLOCATOR, ROLE_CLIENT };

/* What a cell has become. Positions in the profile are held plus one, so that 0 is "not yet". */
struct meaning {
    struct address_space *space;
    uint32_t function;
    uint32_t node; /* forked processes share paths, so this may be another thread's */
    uint32_t thread;
    bool is_shown; /* of a process */
};

struct reader {
    const struct heap_census *census;
    const struct heap_profile_request *request;
    struct profile *profile;
    const struct cell *cells;
    struct meaning *meanings;
    enum role *roles; /* by function */
    size_t role_count;
};

static void reader_release(struct reader *reader)
{
    FOR_EACH (meaning, reader->meanings, reader->census->cell_count)
        address_space_free(meaning->space);
    FREE_EACH(reader->meanings, reader->roles);
}

static size_t parent_of(const struct reader *reader, size_t position)
{
    size_t parent = reader->cells[position].parent;
    return parent < position && heap_census_kind(reader->census, parent) == CELL_PATH ? parent : 0;
}

static struct address_space *space_of(struct reader *reader, size_t path)
{
    size_t position = reader->cells[path].path.mapping;
    if (heap_census_kind(reader->census, position) != CELL_MAPPING)
        return NULL;
    const struct cell *cell = &reader->cells[position];
    struct meaning *mapping = &reader->meanings[position];
    if (!mapping->space)
        mapping->space = cell_mapping(
            cell, MIN(cell->mapping.text_cells, reader->census->cell_count - position - 1),
            reader->request->symbols);
    return mapping->space;
}

static size_t function_of(struct reader *reader, size_t path)
{
    struct meaning *meaning = &reader->meanings[path];
    if (!meaning->function) {
        uint64_t address = reader->cells[path].path.address;
        struct address_space *space = space_of(reader, path);
        const char *stand_in = address ? UNKNOWN_FUNCTION : INCOMPLETE_FUNCTION;
        meaning->function =
            1 + (uint32_t)(space ? address_space_function(space, address - 1, reader->profile)
                                 : profile_function(reader->profile, stand_in, ""));
    }
    return meaning->function - 1;
}

static bool is_client(struct reader *reader, size_t path)
{
    size_t function = function_of(reader, path);
    while (reader->role_count <= function)
        *ARRAY_PUSH(reader->roles, reader->role_count) = ROLE_UNASKED;
    enum role *role = &reader->roles[function];
    if (*role == ROLE_UNASKED)
        *role = allocator_frames_hold(reader->request->allocators,
                                      &reader->profile->functions[function])
                    ? ROLE_ALLOCATOR
                    : ROLE_CLIENT;
    return *role == ROLE_CLIENT && reader->cells[path].path.address;
}

/* 0 where a runtime allocates for itself. */
static size_t client_of(struct reader *reader, size_t innermost)
{
    size_t path = innermost;
    while (path && !is_client(reader, path))
        path = parent_of(reader, path);
    return path;
}

static size_t node_of(struct reader *reader, size_t path, size_t thread)
{
    size_t unplaced[HEAP_MOST_FRAMES + 1];
    size_t count = 0;
    size_t node = PROFILE_ROOT;
    for (; path && count < COUNT_OF(unplaced); path = parent_of(reader, path)) {
        if (reader->meanings[path].thread == thread + 1) {
            node = reader->meanings[path].node;
            break;
        }
        unplaced[count++] = path;
    }
    while (count--) {
        node = profile_node(reader->profile, thread, node, function_of(reader, unplaced[count]));
        reader->meanings[unplaced[count]].node = (uint32_t)node;
        reader->meanings[unplaced[count]].thread = (uint32_t)thread + 1;
    }
    return node;
}

/* Threads free each other's blocks, so a process is the least that has a heap. */
static size_t thread_of(struct reader *reader, const struct heap_process *process)
{
    struct meaning *meaning = &reader->meanings[process->cell];
    const char *name = *process->program ? basename(process->program) : UNKNOWN_FUNCTION;
    if (!meaning->thread)
        meaning->thread =
            1 + (uint32_t)profile_thread(reader->profile, name, process->pid, process->pid);
    return meaning->thread - 1;
}

static uint64_t cost_of(const struct reader *reader, const struct cell *site,
                        const struct heap_process *process)
{
    if (string_equal(reader->request->event, METRIC_ALLOCATIONS))
        return site->site.allocations;
    if (string_equal(reader->request->event, METRIC_ALLOCATED_BYTES))
        return site->site.allocated_bytes;
    if (!reader->meanings[process->cell].is_shown)
        return 0;
    return site->site.peaks == reader->cells[process->cell].program.peaks ? site->site.peak_bytes
                                                                          : site->site.live_bytes;
}

static void add_site(struct reader *reader, size_t position)
{
    struct profile *profile = reader->profile;
    const struct cell *site = &reader->cells[position];
    const struct heap_process *process = heap_census_process(reader->census, site->site.process);
    double cost = process ? (double)cost_of(reader, site, process) : 0;
    if (!process || cost <= 0)
        return;
    size_t thread = thread_of(reader, process);
    size_t innermost = parent_of(reader, position);
    size_t path = client_of(reader, innermost);
    size_t node = node_of(reader, path, thread);
    if (!path)
        node = profile_node(
            profile, thread, node,
            profile_function(profile, innermost ? RUNTIME_FUNCTION : OTHER_PATHS_FUNCTION, ""));
    profile->nodes[node].self += cost;
    if (!innermost)
        caveats_add(&profile->caveats, CAVEAT_PATHS_MERGED,
                    "there were too many call stacks to keep, and the later ones are counted "
                    "together, as " OTHER_PATHS_FUNCTION "; give the command less to do");
    if (path && reader->request->wants_addresses && space_of(reader, path))
        address_space_charge_call(space_of(reader, path), reader->cells[path].path.address, cost,
                                  profile);
}

/* As service_max_rss adds up its processes. Of one process's programs, the last is alive. */
static void show_living_processes(struct reader *reader)
{
    AUTO(string_list) shown = {0};
    for (size_t i = reader->census->process_count; i-- > 0;) {
        const struct heap_process *process = &reader->census->processes[i];
        if (process->pid <= 0 || (kill(process->pid, 0) != 0 && errno == ESRCH))
            continue;
        AUTO_FREE char *pid = alloc_format("%d", process->pid);
        reader->meanings[process->cell].is_shown = !string_list_contains(&shown, pid);
        string_list_add(&shown, pid);
    }
}

void heap_profile_read(const struct heap_census *census, const struct heap_profile_request *request,
                       struct profile *profile)
{
    profile_describe(profile, METER_HEAP, request->event,
                     string_equal(request->event, METRIC_ALLOCATIONS) ? UNIT_COUNT : UNIT_BYTES);
    AUTO(reader) reader = {census, request, profile, census->table->cells,
                           .meanings = alloc_zeroed(census->cell_count, sizeof(struct meaning))};
    if (request->of_service)
        show_living_processes(&reader);
    if (census->largest)
        reader.meanings[census->largest->cell].is_shown = true;
    for (size_t position = 1; position < census->cell_count; position++)
        if (heap_census_kind(census, position) == CELL_SITE)
            add_site(&reader, position);
    if (census->table->too_deep)
        caveats_add(&profile->caveats, CAVEAT_PATHS_MERGED,
                    "there were so many call stacks that the later ones have only their innermost "
                    "%d frames, and stand under " INCOMPLETE_FUNCTION,
                    HEAP_FEWER_FRAMES);
}
