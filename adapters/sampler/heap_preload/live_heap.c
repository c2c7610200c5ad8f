#include "adapters/sampler/heap_preload/live_heap.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapters/sampler/heap_preload/stack_walk.h"
#include "adapters/sampler/heap_preload/word_map.h"
#include "adapters/sampler/hooks/cells.h"

enum {
    CELLS_FOR_WHOLE_STACKS = CALL_TABLE_CELLS / 2,
    CELLS_FOR_STACKS = CALL_TABLE_CELLS / 8 * 7, /* the rest is for further processes */
    SITE_BITS = 19,
    MOST_SITES = 1 << SITE_BITS,
    NO_STACK = 1, /* the site of whatever has no other; 0 is none */
};

/* A call stack that allocates. A forked child inherits these, but not their cells. */
struct site {
    uint64_t live_bytes;
    uint32_t path;
    uint32_t epoch;   /* in which the stack's addresses last led to that path */
    uint32_t process; /* whose `cell` it is */
    uint32_t cell;
};

static struct call_table *table;
static bool keeps_stacks;
static bool keeps_every_peak;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t process; /* its cell; 0 once counting has had to stop */
static uint64_t live_bytes;
static bool has_unlisted_sites; /* inherited ones, which have live blocks and no cell */
static struct word_map blocks;  /* from an address to a size and a site */
static struct word_map stacks;  /* from the hash of a whole stack to its site */
static struct word_map paths;   /* from the hash of a path and a callee to an epoch and a cell */
static struct site sites[MOST_SITES];
static uint32_t site_count = NO_STACK + 1;

static void give_up(void)
{
    table->lost_calls = true;
    process = 0;
}

static uint32_t add_program(enum cell_kind kind, uint32_t parent, const char *path)
{
    size_t length = strnlen(path, PATH_MAX);
    uint32_t text_cells = length ? (uint32_t)(length / sizeof(struct cell) + 1) : 0;
    struct cell cell = {kind, parent,
                        .program = {.peak_bytes = live_bytes,
                                    .peaks = 1,
                                    .pid = kind == CELL_PROCESS ? getpid() : 0,
                                    .text_cells = text_cells}};
    uint32_t position = benchreg_cells_add(table, &cell, text_cells, CALL_TABLE_CELLS);
    if (position)
        memcpy(&table->cells[position + 1], path, length);
    else
        table->lost_calls = true;
    return position;
}

static bool list_site(struct site *site, uint32_t limit)
{
    struct cell cell = {CELL_SITE, site->path,
                        .site = {.live_bytes = site->live_bytes, .process = process}};
    site->process = process;
    return (site->cell = benchreg_cells_add(table, &cell, 0, limit)) != 0;
}

static struct cell *cell_of(struct site *site)
{
    if (site->process != process && !list_site(site, CELLS_FOR_STACKS)) {
        site->cell = sites[NO_STACK].cell;
        table->cells[site->cell].site.live_bytes += site->live_bytes;
        table->cells[site->cell].site.peak_bytes += site->live_bytes;
    }
    return &table->cells[site->cell];
}

static void list_inherited_sites(void)
{
    for (uint32_t i = NO_STACK; i < site_count; i++)
        if (sites[i].live_bytes)
            cell_of(&sites[i]);
    has_unlisted_sites = false;
}

static void begin_process(uint32_t parent, const char *path)
{
    process = add_program(CELL_PROCESS, parent, path);
    if (!process || !list_site(&sites[NO_STACK], CALL_TABLE_CELLS))
        give_up();
}

bool live_heap_open(void)
{
    if (!(table = benchreg_cells_attach(HEAP_TABLE_VARIABLE)))
        return false;
    const char *wanted = getenv(HEAP_STACKS_VARIABLE);
    keeps_stacks = wanted != NULL;
    keeps_every_peak = wanted && strcmp(wanted, HEAP_STACKS_OF_ALL) == 0;
    char path[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path - 1);
    path[length > 0 ? length : 0] = '\0';
    begin_process(0, path);
    return true;
}

/* An address of 0 stands for the callers that are not known. */
static uint32_t find_path(uint32_t parent, uintptr_t address, uint32_t epoch)
{
    uint64_t key = word_mix(word_mix(1, parent), address) | 1;
    uint64_t known = word_map_get(&paths, key);
    uint32_t position = (uint32_t)known;
    if (position && known >> 32 == epoch)
        return position;
    uint32_t mapping = address ? benchreg_cells_find_mapping(table, address - 1, epoch) : 0;
    if (!position || table->cells[position].path.mapping != mapping) {
        struct cell cell = {CELL_PATH, parent, .path = {.address = address, .mapping = mapping}};
        position = benchreg_cells_add(table, &cell, 0, CELLS_FOR_STACKS);
    }
    uint64_t *slot = position ? word_map_add(&paths, key) : NULL;
    if (slot)
        *slot = (uint64_t)epoch << 32 | position;
    return position;
}

/* Two stacks with one hash would count as one: among a million, once in 2 * 10^7 runs. */
static uint32_t find_site(const struct walked_stack *stack, uint32_t epoch)
{
    uint64_t key = stack->whole;
    for (size_t i = 0; i < stack->depth; i++)
        key = word_mix(key, stack->addresses[i]);
    uint32_t site = (uint32_t)word_map_get(&stacks, key | 1);
    if (site && sites[site].epoch == epoch)
        return site;
    uint32_t path = stack->whole ? 0 : find_path(0, 0, epoch);
    for (size_t i = stack->depth; i-- > 0;)
        if (!(path = find_path(path, stack->addresses[i], epoch)))
            return NO_STACK;
    if (!site || sites[site].path != path) {
        uint64_t *slot = site_count < MOST_SITES ? word_map_add(&stacks, key | 1) : NULL;
        if (!slot)
            return NO_STACK;
        *slot = site = site_count++;
    }
    sites[site].path = path;
    sites[site].epoch = epoch;
    return site;
}

/* Copying every site's bytes at every new peak would be slow. So a site copies its own when it is
 * about to change for the first time since the peak; until then, they are the peak's. */
static struct cell *change(uint64_t block, bool adds)
{
    struct site *site = &sites[block % MOST_SITES];
    struct cell *cell = cell_of(site);
    uint64_t peaks = table->cells[process].program.peaks;
    if (cell->site.peaks != peaks) {
        cell->site.peak_bytes = cell->site.live_bytes;
        cell->site.peaks = peaks;
    }
    uint64_t difference = adds ? block >> SITE_BITS : -(block >> SITE_BITS);
    cell->site.live_bytes += difference;
    site->live_bytes += difference;
    live_bytes += difference;
    return cell;
}

static void note_peak(void)
{
    table->cells[process].program.peak_bytes = live_bytes;
    table->cells[process].program.peaks++;
    /* Few children become the largest process, and the others need not list what they inherit. */
    uint32_t kib = live_bytes >> 10 < UINT32_MAX ? (uint32_t)(live_bytes >> 10) : UINT32_MAX;
    uint32_t largest_kib = __atomic_load_n(&table->largest_heap_kib, __ATOMIC_RELAXED);
    if (kib > largest_kib)
        __atomic_store_n(&table->largest_heap_kib, kib, __ATOMIC_RELAXED);
    if (kib >= largest_kib && has_unlisted_sites)
        list_inherited_sites();
}

static struct cell *insert(const void *address, uint64_t block)
{
    uint64_t *slot = word_map_add(&blocks, (uintptr_t)address);
    if (!slot) {
        give_up();
        return NULL;
    }
    if (*slot) /* it was freed unseen */
        change(*slot, false);
    struct cell *cell = change(*slot = block, true);
    if (live_bytes > table->cells[process].program.peak_bytes)
        note_peak();
    return cell;
}

static size_t frames_to_keep(void)
{
    if (__atomic_load_n(&table->cell_count, __ATOMIC_RELAXED) < CELLS_FOR_WHOLE_STACKS)
        return HEAP_MOST_FRAMES;
    if (!table->too_deep)
        table->too_deep = true;
    return HEAP_FEWER_FRAMES;
}

void live_heap_add(const void *block, size_t size, uintptr_t caller)
{
    struct walked_stack stack;
    uint32_t epoch = __atomic_load_n(&table->epoch, __ATOMIC_RELAXED);
    /* Outside the lock, as it may wait for the loader's, whose holder may be allocating. */
    bool has_stack = keeps_stacks;
    if (has_stack)
        stack_walk(&stack, caller, frames_to_keep(), epoch);
    pthread_mutex_lock(&lock);
    uint32_t site = has_stack && process ? find_site(&stack, epoch) : NO_STACK;
    struct cell *cell = process ? insert(block, (uint64_t)size << SITE_BITS | site) : NULL;
    if (cell) {
        cell->site.allocations++;
        cell->site.allocated_bytes += size;
    }
    pthread_mutex_unlock(&lock);
}

uint64_t live_heap_remove(const void *block)
{
    pthread_mutex_lock(&lock);
    uint64_t removed = process ? word_map_remove(&blocks, (uintptr_t)block) : 0;
    if (removed)
        change(removed, false);
    pthread_mutex_unlock(&lock);
    return removed;
}

void live_heap_restore(const void *block, uint64_t removed)
{
    pthread_mutex_lock(&lock);
    if (removed && process)
        insert(block, removed);
    pthread_mutex_unlock(&lock);
}

void live_heap_before_fork(void)
{
    pthread_mutex_lock(&lock);
}

void live_heap_after_fork(bool in_child)
{
    if (in_child && process) {
        begin_process(process, "");
        has_unlisted_sites = true;
        if (process && keeps_every_peak)
            list_inherited_sites();
    }
    pthread_mutex_unlock(&lock);
}

void live_heap_note_mapped(size_t size)
{
    pthread_mutex_lock(&lock);
    if (process)
        table->cells[process].program.mapped_bytes += size;
    pthread_mutex_unlock(&lock);
}

void live_heap_note_start(uint32_t flags)
{
    if (!process)
        return;
    table->cells[process].program.flags = flags;
    table->cells[process].program.mapped_bytes = 0;
}

void live_heap_note_unloading(void)
{
    __atomic_fetch_add(&table->epoch, 1, __ATOMIC_RELAXED);
}

struct cell *live_heap_note_exec(const char *program)
{
    uint32_t position = add_program(CELL_EXEC, 0, program);
    return position ? &table->cells[position] : NULL;
}
