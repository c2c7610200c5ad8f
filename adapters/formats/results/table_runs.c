#include "adapters/formats/results/table_runs.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/formats/results/import_order.h"

struct table_runs table_runs_of(const struct import_table *table, const char *meter,
                                const char *undirected_meter)
{
    size_t kind_count = table->kind_table.count;
    struct table_runs runs = {
        .table = table,
        .meter = meter,
        .undirected_meter = undirected_meter,
        .directions = alloc_zeroed(kind_count, sizeof *runs.directions),
        .metrics = alloc_zeroed(kind_count, sizeof *runs.metrics),
        .benchmarks = alloc_zeroed(table->benchmark_table.count, sizeof *runs.benchmarks),
    };
    runs.rows = import_table_order_rows(table, &runs.conflict);
    for (size_t i = 0; i < kind_count; i++) {
        const struct import_kind *kind = &table->kinds[i];
        runs.directions[i] = import_table_direction(table, kind);
        if (!runs.undirected && !runs.directions[i] && kind->entry.status == METRIC_OK &&
            kind->entry.outcome == BENCHMARK_OK)
            runs.undirected = kind;
    }
    return runs;
}

static struct benchmark *benchmark_for(struct table_runs *runs, const struct import_kind *kind,
                                       struct run *run)
{
    struct table_slot *slot = &runs->benchmarks[kind->benchmark_number];
    if (slot->run == runs->run_count)
        return &run->benchmarks[slot->position];
    *slot = (struct table_slot){runs->run_count, run->benchmark_count};
    const struct import_entry *entry = &kind->entry;
    struct benchmark *benchmark = ARRAY_PUSH(run->benchmarks, run->benchmark_count);
    benchmark->name = alloc_string(entry->benchmark);
    benchmark->command = *entry->command ? alloc_string(entry->command) : NULL;
    benchmark->definition = alloc_string(entry->definition);
    benchmark->stop = STOP_FIXED;
    AUTO(string_list) caveats = {0};
    string_list_split(&caveats, entry->caveats, strlen(entry->caveats), ' ');
    FOR_EACH (caveat, caveats.items, caveats.count)
        caveats_add(&benchmark->caveats, *caveat, "its file marks it as %s", *caveat);
    return benchmark;
}

static struct reading reading_of(const struct table_runs *runs, const struct import_row *row)
{
    const struct import_kind *kind = &runs->table->kinds[row->kind];
    const struct import_entry *entry = &kind->entry;
    enum direction direction = runs->directions[row->kind];
    const char *meter = direction ? runs->meter : runs->undirected_meter;
    const char *unit = runs->table->series[kind->series_number].unit;
    return (struct reading){
        .name = entry->metric,
        .unit = unit && entry->status == METRIC_OK && !kind->verbatim ? unit : kind->unit.name,
        .meter = *entry->meter ? entry->meter : meter,
        .scope = entry->scope,
        .higher_is_better = direction == DIRECTION_HIGHER,
        .exact = entry->exact,
        .status = entry->status,
        .reason = *entry->reason ? entry->reason : "its file gives no value",
        .value = row->value,
        .uncounted_share = entry->uncounted_share,
    };
}

static struct metric *metric_for(struct table_runs *runs, const struct import_row *row,
                                 const struct reading *reading, struct benchmark *benchmark)
{
    struct table_slot *slot = &runs->metrics[row->kind];
    if (slot->run == runs->run_count)
        return &benchmark->metrics[slot->position];
    enum round_mode mode = runs->table->kinds[row->kind].entry.mode;
    struct metric *metric = benchmark_metric(benchmark, reading->name, mode);
    if (!metric) {
        metric = ARRAY_PUSH(benchmark->metrics, benchmark->metric_count);
        metric_init(metric, reading, mode);
    }
    *slot = (struct table_slot){runs->run_count, (size_t)(metric - benchmark->metrics)};
    return metric;
}

static void add_row(struct table_runs *runs, const struct import_row *row, struct run *run)
{
    const struct import_kind *kind = &runs->table->kinds[row->kind];
    struct benchmark *benchmark = benchmark_for(runs, kind, run);
    if (benchmark->status != BENCHMARK_OK)
        return;
    if (kind->entry.outcome != BENCHMARK_OK) {
        benchmark_fail(benchmark, kind->entry.outcome,
                       *kind->entry.reason ? kind->entry.reason : "its file gives no reason");
        return;
    }
    struct reading reading = reading_of(runs, row);
    struct metric *metric = metric_for(runs, row, &reading, benchmark);
    /* These samples pair up with no others, so one that is missing does not spoil the rest. */
    if (reading.status == METRIC_OK && metric->status != METRIC_OK) {
        metric_release(metric);
        metric_init(metric, &reading, kind->entry.mode);
    }
    if (reading.status == METRIC_OK || !metric->sample_count)
        metric_record(metric, &reading);
}

const struct import_origin *table_runs_next(struct table_runs *runs, struct run *run)
{
    const struct import_table *table = runs->table;
    if (runs->next_row == table->row_count)
        return NULL;
    runs->run_count++;
    uint32_t origin = table->rows[runs->rows[runs->next_row]].origin;
    for (; runs->next_row < table->row_count; runs->next_row++) {
        const struct import_row *row = &table->rows[runs->rows[runs->next_row]];
        if (row->origin != origin)
            break;
        add_row(runs, row, run);
    }
    return &table->origins[origin];
}

void table_runs_release(struct table_runs *runs)
{
    FREE_EACH(runs->rows, runs->directions, runs->metrics, runs->benchmarks);
    *runs = (struct table_runs){0};
}
