/* Every call of a program built with -finstrument-functions, by path and thread. */
#include "adapters/os/files.h"
#include "adapters/sampler/call_table_file.h"
#include "adapters/sampler/call_table_reader.h"
#include "adapters/sampler/exact.h"
#include "adapters/sampler/preload.h"

extern const char embedded_libbenchreg_calls_so[];
extern const size_t embedded_libbenchreg_calls_so_size;

struct calls_sampler {
    struct exact_sampler exact;
    struct symbols *symbols;
};

static bool prepare(struct exact_sampler *sampler, struct error *err)
{
    AUTO_FREE char *library = path_join(sampler->folder, "libbenchreg-calls.so");
    return call_table_create(sampler->folder, CALL_TABLE_VARIABLE, &sampler->env, err) &&
           preload_add(library, embedded_libbenchreg_calls_so, embedded_libbenchreg_calls_so_size,
                       &sampler->env, err);
}

static bool read_run(struct exact_sampler *sampler, struct error *err)
{
    struct calls_sampler *calls = (struct calls_sampler *)sampler;
    const struct call_table *table = call_table_open(sampler->folder, err);
    if (!table)
        return false;
    if (!calls->symbols)
        calls->symbols = symbols_new();
    bool ok = call_table_read(table, calls->symbols, string_equal(sampler->event, "time"),
                              &sampler->run, err);
    call_table_close(table);
    symbols_trim(calls->symbols);
    symbols_note_unnamed(&sampler->run);
    FOR_EACH (node, sampler->run.nodes, sampler->run.node_count)
        sampler->totals[0] += (double)node->calls;
    return ok;
}

static void release(struct exact_sampler *sampler)
{
    symbols_free(((struct calls_sampler *)sampler)->symbols);
}

static const struct exact_method method = {
    .size = sizeof(struct calls_sampler),
    .events = (const char *const[]){"time", METRIC_CALLS, NULL},
    .metrics = {{METRIC_CALLS, UNIT_COUNT}},
    .prepare = prepare,
    .read = read_run,
    .release = release,
};

const struct sampler_kind calls_sampler = {METER_CALLS, exact_check,    exact_open,
                                           &method,     method.metrics, NULL};
