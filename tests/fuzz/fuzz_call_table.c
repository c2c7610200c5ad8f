#include <string.h>

#include "adapters/sampler/call_table_reader.h"
#include "adapters/sampler/heap_coverage.h"
#include "adapters/sampler/heap_profile.h"
#include "core/base/alloc.h"
#include "core/run/metric.h"
#include "tests/fuzz/fuzzer.h"

static void read_as_heap(const struct call_table *table, struct symbols *symbols)
{
    static struct allocator_frames *allocators;
    allocators = allocators ? allocators : allocator_frames_new();
    AUTO(heap_census) census = {0};
    AUTO(profile) profile = {0};
    struct error err;
    if (!heap_census_init(&census, table, 1, "program", &err))
        return;
    heap_coverage_check(&census, 1 << 20, false, &profile.caveats, &err);
    struct heap_profile_request request = {METRIC_PEAK_HEAP, false, true, symbols, allocators};
    heap_profile_read(&census, &request, &profile);
}

/* The input is the cells, which a program can write over. The table ends where they do. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    size_t count = length / sizeof(struct cell);
    struct call_table *table =
        aligned_alloc(_Alignof(struct call_table),
                      offsetof(struct call_table, cells) + (count + 1) * sizeof(struct cell));
    if (!table)
        abort();
    memset(table, 0, offsetof(struct call_table, spans));
    table->cell_count = (uint32_t)count;
    table->cells[0] = (struct cell){0};
    memcpy(&table->cells[1], bytes, count * sizeof(struct cell));
    struct symbols *symbols = symbols_new();
    read_as_heap(table, symbols);
    AUTO(profile) profile = {0};
    struct error err;
    call_table_read(table, symbols, true, &profile, &err);
    symbols_free(symbols);
    free(table);
    return 0;
}
