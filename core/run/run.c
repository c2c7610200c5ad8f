#include "core/run/run.h"

#include <stdlib.h>
#include <strings.h>
#include <time.h>

#include "core/base/quotation.h"
#include "core/base/text.h"

const char *const benchmark_status_names[] = {"ok", "failed", "timeout"};
const char *const run_role_names[] = {"single", "base", "head"};
const char *const sameness_names[] = {"unchecked", "files", "code", "no", "unknown"};
const char *const benchmark_limit_names[LIMIT_COUNT] = {"either_budget", "budget", "shared_budget",
                                                        "total_budget",  "runs",   "rounds",
                                                        "layouts",       "none"};
const char *const benchmark_stop_names[] = {"early", "budget", "fixed"};

void machine_copy(struct machine *copy, const struct machine *machine)
{
    *copy = (struct machine){alloc_string(machine->name), alloc_string(machine->fingerprint),
                             alloc_string(machine->cpu), alloc_string(machine->system)};
}

bool machine_equal(const struct machine *a, const struct machine *b)
{
    return string_equal(a->name, b->name) && string_equal(a->fingerprint, b->fingerprint);
}

void machine_release(struct machine *machine)
{
    FREE_EACH(machine->name, machine->fingerprint, machine->cpu, machine->system);
    *machine = (struct machine){0};
}

struct metric *benchmark_metric(const struct benchmark *benchmark, const char *name,
                                enum round_mode mode)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        if (metric->mode == mode && string_equal(metric->name, name))
            return metric;
    return NULL;
}

struct metric *benchmark_leading_metric(const struct benchmark *benchmark, const char *name)
{
    struct metric *tandem = benchmark_metric(benchmark, name, ROUND_TANDEM);
    return tandem ? tandem : benchmark_metric(benchmark, name, ROUND_SOLO);
}

const struct metric **benchmark_listed_metrics(const struct benchmark *benchmark)
{
    const struct metric **listed = alloc_zeroed(2 * benchmark->metric_count + 1, sizeof *listed);
    size_t count = 0;
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        bool solo = metric->mode == ROUND_SOLO;
        const struct metric *twin =
            benchmark_metric(benchmark, metric->name, solo ? ROUND_TANDEM : ROUND_SOLO);
        if (solo && twin)
            listed[count++] = twin;
        if (solo || !twin)
            listed[count++] = metric;
    }
    return listed;
}

bool benchmark_is_blank(const struct benchmark *benchmark)
{
    return benchmark->status == BENCHMARK_OK && !benchmark->metric_count;
}

void benchmark_record(struct benchmark *benchmark, const struct reading *reading,
                      enum round_mode mode)
{
    struct metric *metric = benchmark_metric(benchmark, reading->name, mode);
    if (!metric) {
        metric = ARRAY_PUSH(benchmark->metrics, benchmark->metric_count);
        metric_init(metric, reading, mode);
    }
    metric_record(metric, reading);
}

size_t benchmark_sample_count(const struct benchmark *benchmark, const char *name,
                              enum round_mode mode)
{
    const struct metric *metric = benchmark_metric(benchmark, name, mode);
    return metric ? metric->sample_count : 0;
}

void benchmark_keep_rounds(struct benchmark *benchmark, enum round_mode mode, size_t wall_count,
                           size_t other_count)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        size_t count = string_equal(metric->name, METRIC_WALL_TIME) ? wall_count : other_count;
        if (metric->mode == mode && metric->sample_count > count)
            metric->sample_count = count;
    }
}

void benchmark_drop_metrics(struct benchmark *benchmark, enum round_mode mode)
{
    size_t kept = 0;
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        if (metric->mode == mode)
            metric_release(metric);
        else
            benchmark->metrics[kept++] = *metric;
    }
    benchmark->metric_count = kept;
}

void benchmark_fail(struct benchmark *benchmark, enum benchmark_status status, const char *why)
{
    benchmark->status = status;
    alloc_replace(&benchmark->failure, quotation_removed(why));
    benchmark_drop_metrics(benchmark, ROUND_SOLO);
    benchmark_drop_metrics(benchmark, ROUND_TANDEM);
}

void benchmark_release(struct benchmark *benchmark)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        metric_release(metric);
    FREE_EACH(benchmark->metrics, benchmark->name, benchmark->command, benchmark->definition,
              benchmark->series, benchmark->sink, benchmark->method, benchmark->failure,
              benchmark->sameness.reason);
    caveats_release(&benchmark->caveats);
    causes_release(&benchmark->causes);
    string_list_release(&benchmark->used_files);
    *benchmark = (struct benchmark){0};
}

enum run_role run_role_named(const char *name)
{
    enum run_role role = ROLE_SINGLE;
    while (role < ROLE_COUNT && strcasecmp(name, run_role_names[role]) != 0)
        role++;
    return role;
}

void run_name_sides(struct run *sides, const char *const *names, size_t count)
{
    AUTO(string_list) taken = {0};
    for (size_t i = 0; i < count; i++) {
        struct run *run = &sides[i];
        run->role = i ? ROLE_HEAD : ROLE_BASE;
        const char *name = names && names[i] ? names[i] : run_role_names[run->role];
        alloc_replace(&run->side, alloc_string(name));
        for (int number = 2; string_list_contains(&taken, run->side); number++)
            alloc_replace(&run->side, alloc_format("%s #%d", name, number));
        string_list_add(&taken, run->side);
    }
}

struct benchmark *run_benchmark(const struct run *run, const char *name, size_t hint)
{
    for (size_t step = 0; step < run->benchmark_count; step++) {
        struct benchmark *benchmark = &run->benchmarks[(hint + step) % run->benchmark_count];
        if (string_equal(benchmark->name, name))
            return benchmark;
    }
    return NULL;
}

int64_t run_order_after(const struct run *run, int64_t previous)
{
    struct tm parts = {0};
    bool dated = run->started && strptime(run->started, "%Y-%m-%dT%H:%M:%S", &parts);
    int64_t start = dated ? (int64_t)timegm(&parts) * 1000000 : 0;
    if (previous >= RUN_ORDER_LIMIT)
        return RUN_ORDER_LIMIT;
    return start > previous ? start : previous + 1;
}

const struct benchmark *run_first_failure(const struct run *run)
{
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
        if (benchmark->failure)
            return benchmark;
    return NULL;
}

bool run_is_pruned(const struct run *run)
{
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
            if (metric->pruned.count)
                return true;
    return false;
}

void run_drop_blank_benchmarks(struct run *run)
{
    size_t kept = 0;
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count) {
        if (benchmark_is_blank(benchmark))
            benchmark_release(benchmark);
        else
            run->benchmarks[kept++] = *benchmark;
    }
    run->benchmark_count = kept;
}

void run_drop_benchmarks(struct run *run)
{
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
        benchmark_release(benchmark);
    free(run->benchmarks);
    run->benchmarks = NULL;
    run->benchmark_count = 0;
}

void run_release(struct run *run)
{
    run_drop_benchmarks(run);
    FREE_EACH(run->id, run->sitting, run->side, run->suite, run->commit, run->subject,
              run->dirty_reason, run->toolchain, run->started);
    string_list_release(&run->parents);
    machine_release(&run->machine);
    *run = (struct run){0};
}

void runs_take(struct runs *runs, struct run *run)
{
    *ARRAY_PUSH(runs->items, runs->count) = *run;
    *run = (struct run){0};
}

void runs_release(struct runs *runs)
{
    FOR_EACH (run, runs->items, runs->count)
        run_release(run);
    free(runs->items);
    *runs = (struct runs){0};
}

int name_index(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (string_equal(names[i], name))
            return (int)i;
    return -1;
}
