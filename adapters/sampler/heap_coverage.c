#include "adapters/sampler/heap_coverage.h"

#include <string.h>
#include <sys/param.h>

#include "adapters/sampler/heap_preload/protocol.h"
#include "adapters/symbols/linkage.h"
#include "core/base/text.h"

#define CAVEAT_OTHER_ALLOCATOR "other-allocator"
#define MAPS_ITS_OWN "takes memory by mmap or sbrk, as a garbage collector or an arena does"

enum { MIB = 1 << 20, NOTABLE_PART = 10 };
/* A process also holds its code, malloc's record of each block, and ours of blocks and stacks. */
enum { USUAL_OTHER_BYTES = 32 * MIB, MOST_OVERHEAD = 16, BYTES_A_CELL = 160 };

static const char *name_of(const char *program)
{
    return *program ? basename(program) : "a program";
}

/* Why the allocations of some whole program are missing, or NULL. */
static char *find_uncounted(const struct heap_census *census)
{
    if (census->unseen.count)
        return alloc_format("%s did not load the library that counts allocations: it is static (as "
                            "most Go programs are), setuid, for another architecture, or was "
                            "started with a cleared environment",
                            name_of(census->unseen.items[0]));
    AUTO(string_list) programs = {0};
    FOR_EACH (process, census->processes, census->process_count) {
        if (process->flags & HEAP_OWN_MALLOC)
            return alloc_format("%s has its own malloc linked in, whose calls cannot be counted",
                                name_of(process->program));
        string_list_add(&programs, process->program);
    }
    string_list_sort_unique(&programs);
    FOR_EACH (program, programs.items, programs.count)
        if (program_is_go(*program))
            return alloc_format("%s is a Go program, which does not allocate through malloc",
                                name_of(*program));
    return NULL;
}

static bool is_dwarfed_by(const struct heap_census *census, uint64_t bytes)
{
    return census->allocated_bytes < bytes / NOTABLE_PART;
}

bool heap_coverage_check(const struct heap_census *census, uint64_t max_rss, bool whole_or_nothing,
                         struct caveats *caveats, struct error *err)
{
    uint64_t most_bytes = max_rss ? max_rss : UINT64_MAX;
    AUTO_FREE char *uncounted = find_uncounted(census);
    if (uncounted && (whole_or_nothing || is_dwarfed_by(census, most_bytes)))
        return error_set(err, "%s", uncounted);
    if (uncounted)
        caveats_add(caveats, CAVEAT_OTHER_ALLOCATOR, "%s", uncounted);
    bool maps = false;
    FOR_EACH (process, census->processes, census->process_count) {
        const char *name = name_of(process->program);
        if (process->flags & HEAP_OWN_NEW)
            caveats_add(
                caveats, CAVEAT_OTHER_ALLOCATOR,
                "the allocator of %s serves C++'s `new` without malloc, so that is left out", name);
        /* What is only reserved takes no memory. */
        uint64_t mapped = MIN(process->mapped_bytes, most_bytes);
        if (mapped < MIB || mapped < process->peak_bytes / NOTABLE_PART)
            continue;
        if (is_dwarfed_by(census, mapped))
            return error_set(err, "%s " MAPS_ITS_OWN ", and next to none from malloc", name);
        caveats_add(caveats, CAVEAT_OTHER_ALLOCATOR, "%s also " MAPS_ITS_OWN "; that is left out",
                    name);
        maps = true;
    }
    uint64_t usual_rss = USUAL_OTHER_BYTES + MOST_OVERHEAD * census->allocated_bytes +
                         BYTES_A_CELL * census->cell_count;
    if (!maps && !uncounted && max_rss > usual_rss)
        caveats_add(caveats, CAVEAT_OTHER_ALLOCATOR,
                    "most of the memory is not from malloc, but static data, stacks or mapped "
                    "files; max_rss covers those");
    return true;
}
