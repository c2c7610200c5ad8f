#include "adapters/sampler/call_table_reader.h"

#include <stdlib.h>
#include <sys/param.h>

#include "adapters/sampler/call_table_file.h"
#include "core/run/metric.h"

/* What a cell has become. */
struct meaning {
    enum cell_kind kind; /* CELL_UNUSED until it is read, and if it makes no sense */
    size_t thread;
    size_t node;
    struct address_space *space;
};

struct reader {
    const struct call_table *table;
    struct symbols *symbols;
    struct profile *profile;
    bool timed;
    size_t count; /* of the cells, with the one that stands for none */
    struct meaning *meanings;
};

static const struct meaning *meaning_of(const struct reader *reader, uint64_t position)
{
    return &reader->meanings[position < reader->count ? position : 0];
}

static size_t add_calls(struct reader *reader, const struct meaning *parent, size_t function,
                        uint64_t calls, uint64_t self_ns)
{
    size_t position = profile_node(reader->profile, parent->thread, parent->node, function);
    struct profile_node *node = &reader->profile->nodes[position];
    node->calls += calls;
    node->self += reader->timed ? (double)self_ns / 1e9 : (double)calls;
    return position;
}

static struct meaning read_thread(struct reader *reader, const struct cell *cell)
{
    struct profile *profile = reader->profile;
    AUTO_FREE char *name = alloc_substring(cell->thread.name, sizeof cell->thread.name);
    struct meaning thread = {CELL_THREAD,
                             profile_thread(profile, name, cell->thread.pid, cell->thread.tid),
                             PROFILE_ROOT, NULL};
    if (cell->thread.unplaced_calls) {
        add_calls(reader, &thread, profile_function(profile, "[signal handlers]", ""),
                  cell->thread.unplaced_calls, 0);
        caveats_add(&profile->caveats, CAVEAT_PATHS_MERGED,
                    "calls made while a signal interrupted the hooks are counted together, as "
                    "[signal handlers]");
    }
    return thread;
}

static struct meaning read_path(struct reader *reader, const struct cell *cell)
{
    struct profile *profile = reader->profile;
    const struct meaning *parent = meaning_of(reader, cell->parent);
    if (parent->kind != CELL_THREAD && parent->kind != CELL_PATH)
        return (struct meaning){0};
    struct address_space *space = meaning_of(reader, cell->path.mapping)->space;
    const char *stand_in = cell->kind == CELL_PATH ? UNKNOWN_FUNCTION : OTHER_PATHS_FUNCTION;
    size_t function = space ? address_space_pointee(space, cell->path.address, profile)
                            : profile_function(profile, stand_in, "");
    if (cell->kind == CELL_OTHER_PATHS)
        caveats_add(&profile->caveats, CAVEAT_PATHS_MERGED,
                    "past about %d call paths, new ones are counted by function alone, "
                    "under " OTHER_PATHS_FUNCTION,
                    CALL_TABLE_CELLS_FOR_PATHS / 1000 * 1000);
    return (struct meaning){
        CELL_PATH, parent->thread,
        add_calls(reader, parent, function, cell->path.calls, cell->path.self_ns), NULL};
}

static bool read_cells(struct reader *reader)
{
    for (size_t i = 1; i < reader->count; i++) {
        const struct cell *cell = &reader->table->cells[i];
        struct meaning *meaning = &reader->meanings[i];
        if (cell->kind == CELL_THREAD) {
            *meaning = read_thread(reader, cell);
        } else if (cell->kind == CELL_PATH || cell->kind == CELL_OTHER_PATHS) {
            *meaning = read_path(reader, cell);
        } else if (cell->kind == CELL_MAPPING && cell->mapping.text_cells < reader->count - i) {
            *meaning =
                (struct meaning){CELL_MAPPING, .space = cell_mapping(cell, cell->mapping.text_cells,
                                                                     reader->symbols)};
            i += cell->mapping.text_cells;
        }
        if (cell->kind != CELL_UNUSED && meaning->kind == CELL_UNUSED)
            return false;
    }
    return true;
}

static void add_span(struct reader *reader, uint64_t path, uint64_t start_ns, uint64_t duration_ns)
{
    const struct meaning *meaning = meaning_of(reader, path);
    if (meaning->kind == CELL_PATH)
        *ARRAY_PUSH(reader->profile->spans, reader->profile->span_count) =
            (struct profile_span){meaning->node, start_ns, duration_ns};
}

/* Those that a thread was in when its process ended. */
static void add_open_spans(struct reader *reader, const struct cell *thread)
{
    uint64_t end_ns = thread->thread.latest_ns;
    for (uint32_t at = thread->thread.current; meaning_of(reader, at)->kind == CELL_PATH;) {
        const struct cell *cell = &reader->table->cells[at];
        if (cell->kind == CELL_PATH && cell->path.entered_ns <= end_ns &&
            reader->profile->span_count < CALL_TABLE_SPANS + CALL_TABLE_SPAN_BATCH)
            add_span(reader, at, cell->path.entered_ns, end_ns - cell->path.entered_ns);
        at = cell->parent;
    }
}

static void read_spans(struct reader *reader)
{
    const struct call_table *table = reader->table;
    uint32_t count = MIN(table->span_count, (uint32_t)CALL_TABLE_SPANS);
    for (uint32_t i = 0; i < count; i++)
        add_span(reader, table->spans[i].path, table->spans[i].start_ns,
                 table->spans[i].duration_ns);
    for (size_t i = 1; i < reader->count; i++)
        if (reader->meanings[i].kind == CELL_THREAD)
            add_open_spans(reader, &table->cells[i]);
    reader->profile->sure_span_ns =
        count < CALL_TABLE_SPANS ? call_table_shortest_span_ns(count) : UINT64_MAX;
}

static void reader_release(struct reader *reader)
{
    FOR_EACH (meaning, reader->meanings, reader->count)
        if (meaning->space)
            address_space_free(meaning->space);
    free(reader->meanings);
}

bool call_table_read(const struct call_table *table, struct symbols *symbols, bool timed,
                     struct profile *profile, struct error *err)
{
    if (!table->cell_count)
        return error_set(err, "no call was counted: compile with -finstrument-functions; a static "
                              "program must also be linked with -lbenchreg-calls");
    if (table->lost_calls)
        return error_set(err, "there were more threads and functions than can be counted, which "
                              "is about a million; give the program less to do");
    profile_describe(profile, METER_CALLS, timed ? "time" : METRIC_CALLS,
                     timed ? UNIT_SECONDS : UNIT_COUNT);
    profile->counts_calls = true;
    size_t count = call_table_cell_count(table);
    AUTO(reader) reader = {table, symbols, profile,
                           timed, count,   alloc_zeroed(count, sizeof(struct meaning))};
    if (!read_cells(&reader))
        return error_set(err, "the program wrote over the counts of its calls; look for a stray "
                              "pointer in it");
    read_spans(&reader);
    if (table->too_deep)
        caveats_add(&profile->caveats, CAVEAT_PATHS_MERGED,
                    "calls more than %d deep are counted at that depth", CALL_TABLE_DEPTH);
    return true;
}
