#include "adapters/sampler/hooks/cells.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAPS_LINE = PATH_MAX + 128 };

static uint32_t newest_mapping; /* of this process; the rest follow as its siblings */

struct call_table *benchreg_cells_attach(const char *variable)
{
    const char *path = secure_getenv(variable);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    struct stat status;
    void *memory = MAP_FAILED;
    if (fstat(fd, &status) == 0 && status.st_size == sizeof(struct call_table))
        memory = mmap(NULL, sizeof(struct call_table), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, sizeof(struct call_table), MADV_DONTDUMP);
    madvise(memory, sizeof(struct call_table),
            MADV_RANDOM); /* or a fault reads megabytes of zeros */
    return memory;
}

static uint32_t take_cells(struct call_table *table, uint32_t count, uint32_t limit)
{
    uint32_t used = __atomic_load_n(&table->cell_count, __ATOMIC_RELAXED);
    do {
        if (used + count >= limit)
            return 0;
    } while (!__atomic_compare_exchange_n(&table->cell_count, &used, used + count, true,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return used + 1;
}

uint32_t benchreg_cells_add(struct call_table *table, const struct cell *cell, uint32_t text_cells,
                            uint32_t limit)
{
    uint32_t position = take_cells(table, 1 + text_cells, limit);
    if (!position)
        return 0;
    struct cell unpublished = *cell;
    unpublished.kind = CELL_UNUSED;
    table->cells[position] = unpublished;
    __atomic_store_n(&table->cells[position].kind, cell->kind, __ATOMIC_RELEASE);
    return position;
}

uint32_t benchreg_cells_add_thread(struct call_table *table)
{
    struct cell cell = {CELL_THREAD, .thread = {getpid(), .tid = (int32_t)syscall(SYS_gettid)}};
    prctl(PR_GET_NAME, cell.thread.name);
    uint32_t position = benchreg_cells_add(table, &cell, 0, CALL_TABLE_CELLS);
    if (position)
        table->cells[position].thread.current = position;
    return position;
}

static bool covers(const char *line, uintptr_t address, struct cell *mapping)
{
    char *dash;
    mapping->mapping.start = strtoull(line, &dash, 16);
    mapping->mapping.end = *dash ? strtoull(dash + 1, NULL, 16) : 0;
    return mapping->mapping.start <= address && address < mapping->mapping.end;
}

/* Not dladdr(), which takes a lock, and gives a path that may be relative. Nor open() and
 * read(), at which a thread can be cancelled. */
static bool read_maps_line(uintptr_t address, char *line, struct cell *mapping)
{
    int saved_errno = errno;
    long fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char chunk[512];
    size_t length = 0;
    bool found = false;
    for (long got; !found && fd >= 0 && (got = syscall(SYS_read, fd, chunk, sizeof chunk)) > 0;) {
        for (long i = 0; i < got && !found; i++) {
            if (length < MAPS_LINE - 1)
                line[length++] = chunk[i];
            if (chunk[i] != '\n')
                continue;
            line[length] = '\0';
            length = 0;
            found = covers(line, address, mapping);
        }
    }
    if (fd >= 0)
        syscall(SYS_close, fd);
    errno = saved_errno;
    return found;
}

static uint32_t learn_mapping(struct call_table *table, uintptr_t address, uint32_t epoch)
{
    struct cell *cells = table->cells;
    char line[MAPS_LINE];
    struct cell fresh = {CELL_MAPPING, .mapping.epoch = epoch};
    if (!read_maps_line(address, line, &fresh))
        return 0;
    uint32_t newest = __atomic_load_n(&newest_mapping, __ATOMIC_ACQUIRE);
    for (uint32_t known = newest; known; known = cells[known].next_sibling) {
        if (strcmp((const char *)&cells[known + 1], line) == 0) {
            __atomic_store_n(&cells[known].mapping.epoch, epoch, __ATOMIC_RELAXED);
            return known;
        }
    }
    size_t length = strlen(line);
    fresh.mapping.text_cells = (uint32_t)(length / sizeof fresh + 1);
    uint32_t position =
        benchreg_cells_add(table, &fresh, fresh.mapping.text_cells, CALL_TABLE_CELLS);
    if (!position)
        return 0;
    memcpy(&cells[position + 1], line, length + 1);
    do {
        cells[position].next_sibling = newest;
    } while (!__atomic_compare_exchange_n(&newest_mapping, &newest, position, true,
                                          __ATOMIC_RELEASE, __ATOMIC_ACQUIRE));
    return position;
}

uint32_t benchreg_cells_find_mapping(struct call_table *table, uintptr_t address, uint32_t epoch)
{
    for (uint32_t known = __atomic_load_n(&newest_mapping, __ATOMIC_ACQUIRE); known;) {
        const struct cell *cell = &table->cells[known];
        if (cell->mapping.start <= address && address < cell->mapping.end &&
            __atomic_load_n(&cell->mapping.epoch, __ATOMIC_RELAXED) == epoch)
            return known;
        known = cell->next_sibling;
    }
    return learn_mapping(table, address, epoch);
}

/* What it finds moves to the front, because a caller tends to call the same thing again. */
static uint32_t find_child(struct call_table *table, uint32_t parent, uintptr_t address,
                           uint32_t epoch)
{
    uint32_t *first = &table->cells[parent].first_child;
    for (uint32_t *link = first, position; (position = *link);) {
        struct cell *child = &table->cells[position];
        if (child->path.address != address ||
            (child->path.epoch != epoch &&
             child->path.mapping != benchreg_cells_find_mapping(table, address, epoch))) {
            link = &child->next_sibling;
            continue;
        }
        child->path.epoch = epoch;
        if (link != first) {
            *link = child->next_sibling;
            child->next_sibling = *first;
            *first = position;
        }
        return position;
    }
    return 0;
}

static uint32_t find_or_add_child(struct call_table *table, uint32_t parent, uintptr_t address,
                                  uint32_t limit)
{
    uint32_t epoch = __atomic_load_n(&table->epoch, __ATOMIC_RELAXED);
    uint32_t position = find_child(table, parent, address, epoch);
    if (position)
        return position;
    uint32_t mapping = benchreg_cells_find_mapping(table, address, epoch);
    struct cell cell = {CELL_PATH, parent, .next_sibling = table->cells[parent].first_child,
                        .path = {.address = address, .mapping = mapping, .epoch = epoch}};
    if ((position = benchreg_cells_add(table, &cell, 0, limit)))
        table->cells[parent].first_child = position;
    return position;
}

uint32_t benchreg_cells_find_path(struct call_table *table, uint32_t thread, uint32_t parent,
                                  uintptr_t address)
{
    uint32_t position = find_or_add_child(table, parent, address, CALL_TABLE_CELLS_FOR_PATHS);
    if (position)
        return position;
    uint32_t *others = &table->cells[thread].thread.other_paths;
    if (!*others)
        *others = benchreg_cells_add(table, &(struct cell){CELL_OTHER_PATHS, .parent = thread}, 0,
                                     CALL_TABLE_CELLS);
    return *others ? find_or_add_child(table, *others, address, CALL_TABLE_CELLS) : 0;
}

void benchreg_cells_add_span(struct call_table *table, uint32_t path, uint64_t start_ns,
                             uint64_t end_ns)
{
    uint32_t count = __atomic_load_n(&table->span_count, __ATOMIC_RELAXED);
    if (count >= CALL_TABLE_SPANS || end_ns - start_ns < call_table_shortest_span_ns(count))
        return;
    count = __atomic_fetch_add(&table->span_count, 1, __ATOMIC_RELAXED);
    if (count >= CALL_TABLE_SPANS)
        return;
    table->spans[count] = (struct span){start_ns, end_ns - start_ns, 0};
    __atomic_signal_fence(__ATOMIC_RELEASE);
    table->spans[count].path = path;
}
