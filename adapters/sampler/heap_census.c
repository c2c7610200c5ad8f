#include "adapters/sampler/heap_census.h"

#include "adapters/sampler/call_table_file.h"

/* The programs that were started, and have not yet been heard from. */
struct awaited {
    struct start {
        pid_t pid;
        char *program;
    } * starts;
    size_t count;
};

static void awaited_release(struct awaited *awaited)
{
    FOR_EACH (start, awaited->starts, awaited->count)
        free(start->program);
    free(awaited->starts);
}

static void await(struct awaited *awaited, pid_t pid, char *program)
{
    *ARRAY_PUSH(awaited->starts, awaited->count) = (struct start){pid, program};
}

static void hear_from(struct awaited *awaited, pid_t pid)
{
    for (size_t i = awaited->count; i-- > 0;) {
        if (awaited->starts[i].pid != pid)
            continue;
        free(awaited->starts[i].program);
        awaited->starts[i] = awaited->starts[--awaited->count];
    }
}

enum cell_kind heap_census_kind(const struct heap_census *census, size_t position)
{
    return position < census->cell_count ? census->kinds[position] : CELL_UNUSED;
}

const struct heap_process *heap_census_process(const struct heap_census *census, size_t cell)
{
    size_t at = PARTITION_POINT(i, census->process_count, census->processes[i].cell < cell);
    return at < census->process_count && census->processes[at].cell == cell ? &census->processes[at]
                                                                            : NULL;
}

static void add_process(struct heap_census *census, size_t position, size_t text_cells,
                        struct awaited *awaited)
{
    const struct cell *cell = &census->table->cells[position];
    const struct heap_process *parent = heap_census_process(census, cell->parent);
    struct heap_process process = {position,
                                   cell->program.pid,
                                   parent ? alloc_string(parent->program)
                                          : cell_text(cell, text_cells),
                                   cell->program.flags,
                                   cell->program.peak_bytes,
                                   cell->program.mapped_bytes};
    if (!parent)
        hear_from(awaited, process.pid);
    *ARRAY_PUSH(census->processes, census->process_count) = process;
}

/* Gives the number of cells that it took in, or 0 if it makes no sense. */
static size_t read_cell(struct heap_census *census, size_t position, struct awaited *awaited)
{
    const struct cell *cell = &census->table->cells[position];
    uint32_t kind = __atomic_load_n(&cell->kind, __ATOMIC_ACQUIRE);
    size_t text_cells = kind == CELL_MAPPING                        ? cell->mapping.text_cells
                        : kind == CELL_PROCESS || kind == CELL_EXEC ? cell->program.text_cells
                                                                    : 0;
    if (kind > CELL_SITE || text_cells >= census->cell_count - position)
        return 0;
    if (kind == CELL_PROCESS) {
        add_process(census, position, text_cells, awaited);
    } else if (kind == CELL_EXEC && cell->program.pid) {
        await(awaited, cell->program.pid, cell_text(cell, text_cells));
    } else if (kind == CELL_SITE) {
        census->allocations += cell->site.allocations;
        census->allocated_bytes += cell->site.allocated_bytes;
    }
    census->kinds[position] = (unsigned char)kind;
    return 1 + text_cells;
}

bool heap_census_init(struct heap_census *census, const struct call_table *table, pid_t first,
                      const char *command, struct error *err)
{
    if (table->lost_calls)
        return error_set(err, "counting ran out of memory, or there were more processes than can "
                              "be counted, which is about 100,000; give the command less to do");
    size_t count = call_table_cell_count(table);
    *census = (struct heap_census){table, count, .kinds = alloc_zeroed(count, 1)};
    AUTO(awaited) awaited = {0};
    await(&awaited, first, alloc_string(command));
    for (size_t position = 1, taken; position < count; position += taken)
        if (!(taken = read_cell(census, position, &awaited)))
            return error_set(err, "the program wrote over the counts of its allocations; look for "
                                  "a stray pointer in it");
    FOR_EACH (start, awaited.starts, awaited.count)
        string_list_add(&census->unseen, start->program);
    FOR_EACH (process, census->processes, census->process_count)
        if (!census->largest || process->peak_bytes > census->largest->peak_bytes)
            census->largest = process;
    return true;
}

void heap_census_release(struct heap_census *census)
{
    FOR_EACH (process, census->processes, census->process_count)
        free(process->program);
    FREE_EACH(census->processes, census->kinds);
    string_list_release(&census->unseen);
    *census = (struct heap_census){0};
}
