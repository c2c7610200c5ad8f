#include "harness/measure/results_meter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "adapters/formats/results/results.h"
#include "adapters/formats/results/table_runs.h"
#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "core/run/custom_metric.h"
#include "stats/summary.h"

#define UNREADABLE "could not be read"
#define ONLY_SOME_RUNS "only some runs reported it"

struct results_meter {
    struct meter meter;
    const struct results_source *source;
    struct benchmark *record;
    char *path;
    struct stat before; /* of the file; zeroed if there was none */
    bool noted;
    /* Of the latest run: */
    struct run inner;
    struct distinct_names names;
    char *fault;
};

/* A file's clock may move only each 10 ms, or each 2 s where it has no fractions. Once it has
 * moved on, writing the file is sure to change its time. */
static void await_next_tick(const struct timespec *changed)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double age_s =
        (double)(now.tv_sec - changed->tv_sec) + (double)(now.tv_nsec - changed->tv_nsec) / 1e9;
    double tick_s = changed->tv_nsec ? 0.02 : 2;
    if (age_s >= 0 && age_s < tick_s)
        clock_sleep(tick_s - age_s);
}

static void adjust(struct meter *meter, struct child_spec *spec)
{
    struct results_meter *results = (struct results_meter *)meter;
    if (!results->path) {
        spec->stdout_path = NULL;
        spec->capture_limit = RESULTS_MOST_BYTES;
    } else if (stat(results->path, &results->before) == 0) {
        await_next_tick(&results->before.st_ctim);
    } else {
        results->before = (struct stat){0};
    }
}

static void add_notes(struct results_meter *results, const struct string_list *notes)
{
    FOR_EACH (note, notes->items, notes->count)
        caveats_add(&results->record->caveats, CAVEAT_NOT_MEASURED, "in its results, %s", *note);
}

static bool parse(struct results_meter *results, const struct text *content, struct error *err)
{
    if (content->length >= RESULTS_MOST_BYTES)
        return error_set(err, "it is past the limit of %d MiB", RESULTS_MOST_BYTES >> 20);
    struct import_options options = {.format = results->source->format,
                                     .has_commit = true,
                                     .fallback_name = "perf",
                                     .better = results->source->better};
    AUTO(import_table) table = {.options = &options};
    if (!results_read(content, &table, err))
        return false;
    if (table.origin_table.count > 1)
        return error_set(err, "it holds several commits, suites or machines; print one run's");
    if (table.metric_table.count > RESULTS_MOST_METRICS)
        return error_set(err, "it is past the limit of %d results; split the benchmark",
                         RESULTS_MOST_METRICS);
    /* Later runs would say the same of other lines. */
    if (!results->noted)
        add_notes(results, &table.notes);
    results->noted |= table.notes.count > 0;
    AUTO(table_runs) runs = table_runs_of(&table, METER_RESULTS, METER_RESULTS_UNDIRECTED);
    table_runs_next(&runs, &results->inner);
    return true;
}

/* A reader's own words may repeat what it read. */
static bool fail_quoting(struct error *err, const char *subject, const char *what, const char *why)
{
    AUTO(text) words = {0};
    AUTO(text) quoted = {0};
    text_append(&words, why);
    child_quote_output(&words, &quoted);
    return error_set(err, "%s %s%s", subject, what, text_string(&quoted));
}

static bool read_file(struct results_meter *results, struct error *err)
{
    const struct stat *before = &results->before;
    struct stat after;
    if (stat(results->path, &after) != 0)
        return error_set(err, "it left no results in %s (%s)", results->source->file,
                         strerror(errno));
    if (!S_ISREG(after.st_mode))
        return error_set(err, "%s is not a plain file", results->source->file);
    if (after.st_ino == before->st_ino && after.st_ctim.tv_sec == before->st_ctim.tv_sec &&
        after.st_ctim.tv_nsec == before->st_ctim.tv_nsec)
        return error_set(err, "it did not write %s, so the results there are old",
                         results->source->file);
    AUTO(text) content = {0};
    return (file_read(results->path, RESULTS_MOST_BYTES, &content, err) &&
            parse(results, &content, err)) ||
           fail_quoting(err, results->source->file, UNREADABLE, err->message);
}

/* perf stat prints to standard error. */
static bool read_output(struct results_meter *results, const struct child_outcome *outcome,
                        struct error *err)
{
    struct error of_stderr;
    return parse(results, &outcome->out, err) || parse(results, &outcome->err, &of_stderr) ||
           fail_quoting(err, "its output", UNREADABLE, err->message);
}

static bool check_inner(const struct run *inner, struct error *err)
{
    FOR_EACH (benchmark, inner->benchmarks, inner->benchmark_count)
        if (benchmark->failure)
            return fail_quoting(err, benchmark->name, "failed", benchmark->failure);
    return true;
}

static void add_readings(struct results_meter *results, struct readings *readings)
{
    AUTO(string_list) notes = {0};
    FOR_EACH (benchmark, results->inner.benchmarks, results->inner.benchmark_count) {
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
            AUTO_FREE char *joined = alloc_format("%s %s", benchmark->name, metric->name);
            const char *name = joined;
            AUTO_FREE char *position = alloc_format("%zu", readings->count);
            distinct_name(&results->names, "", &name, position, &notes);
            readings_add(readings,
                         (struct reading){.name = name,
                                          .unit = metric->unit,
                                          .meter = metric->meter,
                                          .higher_is_better = metric->higher_is_better,
                                          .exact = metric->exact,
                                          .status = metric->status,
                                          .reason = metric->reason,
                                          .value = median_of(metric->samples, metric->sample_count),
                                          .uncounted_share = metric->uncounted_share});
        }
    }
    add_notes(results, &notes);
}

/* Samples pair up by round, so a result that comes or goes between runs is spoiled. `own` is the
 * position of this meter's first reading. */
static void spoil_unsteady(struct results_meter *results, size_t own, struct readings *readings)
{
    AUTO_FREE bool *steady = alloc_zeroed(results->names.given.count, sizeof *steady);
    bool first_run = true;
    FOR_EACH (metric, results->record->metrics, results->record->metric_count) {
        if (!meter_is_results(metric->meter))
            continue;
        first_run = false;
        size_t number = intern_find(&results->names.given, TUPLE(metric->name, ""));
        if (number == NO_TUPLE)
            readings_add(readings, (struct reading){metric->name, .status = METRIC_MISSING,
                                                    .reason = ONLY_SOME_RUNS});
        else
            steady[number] = string_equal(readings->items[own + number].unit, metric->unit);
    }
    for (size_t i = 0; !first_run && i < results->names.given.count; i++) {
        if (!steady[i]) {
            readings->items[own + i].status = METRIC_MISSING;
            readings->items[own + i].reason = ONLY_SOME_RUNS;
        }
    }
}

static void forget_run(struct results_meter *results)
{
    run_release(&results->inner);
    distinct_names_release(&results->names);
    alloc_replace(&results->fault, NULL);
}

static void collect(struct meter *meter, size_t pass, const struct child_outcome *outcome,
                    struct readings *readings)
{
    (void)pass;
    struct results_meter *results = (struct results_meter *)meter;
    forget_run(results);
    struct error err;
    if (!(results->path ? read_file(results, &err) : read_output(results, outcome, &err)) ||
        !check_inner(&results->inner, &err)) {
        results->fault = alloc_string(err.message);
        return;
    }
    size_t own = readings->count;
    add_readings(results, readings);
    spoil_unsteady(results, own, readings);
}

static const char *fault(const struct meter *meter)
{
    return ((const struct results_meter *)meter)->fault;
}

static void close_meter(struct meter *meter)
{
    struct results_meter *results = (struct results_meter *)meter;
    forget_run(results);
    free(results->path);
    free(results);
}

struct meter *results_meter_open(const struct results_source *source, const char *path,
                                 struct benchmark *record)
{
    static const struct meter_ops ops = {
        .adjust = adjust, .collect = collect, .fault = fault, .close = close_meter};
    struct results_meter *results = alloc_zeroed(1, sizeof *results);
    *results = (struct results_meter){{&ops, 1}, source, record, .path = alloc_string(path)};
    return &results->meter;
}
