/* Every call of malloc and its kin in a process tree, from a preloaded library. */
#include "adapters/os/files.h"
#include "adapters/sampler/call_table_file.h"
#include "adapters/sampler/exact.h"
#include "adapters/sampler/heap_coverage.h"
#include "adapters/sampler/heap_preload/protocol.h"
#include "adapters/sampler/heap_profile.h"
#include "adapters/sampler/preload.h"

extern const char embedded_heap_preload_so[];
extern const size_t embedded_heap_preload_so_size;

enum { TOTAL_ALLOCATIONS, TOTAL_BYTES, TOTAL_PEAK };

struct heap_sampler {
    struct exact_sampler exact;
    struct symbols *symbols;
    struct allocator_frames *allocators;
};

static bool prepare(struct exact_sampler *sampler, struct error *err)
{
    struct string_list *env = &sampler->env;
    string_list_unassign(env, HEAP_STACKS_VARIABLE);
    if (!sampler->request.meter_caveats)
        string_list_assign(env, HEAP_STACKS_VARIABLE,
                           sampler->request.window ? HEAP_STACKS_OF_ALL : HEAP_STACKS_OF_LARGEST);
    AUTO_FREE char *library = path_join(sampler->folder, HEAP_LIBRARY_NAME);
    /* An allocator that the user preloads would not pass its calls on. */
    return call_table_create(sampler->folder, HEAP_TABLE_VARIABLE, env, err) &&
           preload_add_first(library, embedded_heap_preload_so, embedded_heap_preload_so_size, env,
                             err);
}

static void read_profile(struct heap_sampler *heap, const struct heap_census *census)
{
    struct exact_sampler *sampler = &heap->exact;
    if (!heap->symbols) {
        heap->symbols = symbols_new();
        heap->allocators = allocator_frames_new();
    }
    struct heap_profile_request request = {sampler->event, sampler->request.window != NULL,
                                           !sampler->request.without_addresses, heap->symbols,
                                           heap->allocators};
    heap_profile_read(census, &request, &sampler->run);
    symbols_trim(heap->symbols);
    symbols_note_unnamed(&sampler->run);
}

static bool read_table(struct exact_sampler *sampler, const struct call_table *table,
                       struct error *err)
{
    struct caveats *meter_caveats = sampler->request.meter_caveats;
    AUTO(heap_census) census = {0};
    if (!heap_census_init(&census, table, sampler->child, sampler->program, err) ||
        !heap_coverage_check(&census, sampler->max_rss, meter_caveats != NULL,
                             meter_caveats ? meter_caveats : &sampler->run.caveats, err))
        return false;
    sampler->totals[TOTAL_ALLOCATIONS] = (double)census.allocations;
    sampler->totals[TOTAL_BYTES] = (double)census.allocated_bytes;
    sampler->totals[TOTAL_PEAK] = census.largest ? (double)census.largest->peak_bytes : 0;
    if (!meter_caveats)
        read_profile((struct heap_sampler *)sampler, &census);
    return true;
}

static bool read_run(struct exact_sampler *sampler, struct error *err)
{
    const struct call_table *table = call_table_open(sampler->folder, err);
    if (!table)
        return false;
    bool ok = read_table(sampler, table, err);
    call_table_close(table);
    return ok;
}

static void release(struct exact_sampler *sampler)
{
    struct heap_sampler *heap = (struct heap_sampler *)sampler;
    symbols_free(heap->symbols);
    allocator_frames_free(heap->allocators);
}

static const struct exact_method method = {
    .size = sizeof(struct heap_sampler),
    .events =
        (const char *const[]){METRIC_PEAK_HEAP, METRIC_ALLOCATIONS, METRIC_ALLOCATED_BYTES, NULL},
    .reads_while_running = true,
    .metrics = {[TOTAL_ALLOCATIONS] = {METRIC_ALLOCATIONS, UNIT_COUNT},
                [TOTAL_BYTES] = {METRIC_ALLOCATED_BYTES, UNIT_BYTES},
                [TOTAL_PEAK] = {METRIC_PEAK_HEAP, UNIT_BYTES}},
    .prepare = prepare,
    .read = read_run,
    .release = release,
};

const struct sampler_kind heap_sampler = {.name = METER_HEAP,
                                          .check = exact_check,
                                          .open = exact_open,
                                          .exact = &method,
                                          .metrics = method.metrics};
