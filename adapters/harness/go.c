/* Go's testing package. It takes a number of iterations, but reads only the wall's clock, and not
 * through libc. */
#include <math.h>
#include <string.h>

#include "adapters/harness/driver.h"
#include "adapters/os/files.h"

#define FAILED_PREFIX "--- FAIL: "

/* The value that the last such flag has, or NULL. */
static const char *flag_value(const struct string_list *argv, const char *flag)
{
    const char *value = NULL;
    FOR_EACH (word, argv->items, argv->count) {
        const char *name = *word + strspn(*word, "-");
        if (name == *word || !string_starts_with(name, flag))
            continue;
        const char *rest = name + strlen(flag);
        if (*rest == '=' || (!*rest && word + 1 < argv->items + argv->count))
            value = *rest ? rest + 1 : word[1];
    }
    return value;
}

/* "BenchmarkName-8 <tab> 100 <tab> 12.5 ns/op <tab> 3 allocs/op" */
static bool split_result(const char *line, struct string_list *fields)
{
    AUTO_FREE char *copy = alloc_string(line);
    char *rest = NULL;
    for (char *word = strtok_r(copy, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        string_list_add(fields, word);
    return strchr(line, '\t') && fields->count >= 2 && fields->count % 2 == 0 &&
           string_starts_with(fields->items[0], "Benchmark") &&
           !fields->items[1][strspn(fields->items[1], "0123456789")];
}

/* A benchmark fails with any of its sub-benchmarks, which are named first. */
static bool is_parent(const struct inner_benchmarks *found, size_t first, const char *name)
{
    FOR_EACH (each, found->items + first, found->count - first)
        if (string_starts_with(each->name, name) && strchr("/", each->name[strlen(name)]))
            return true;
    return false;
}

/* Sub-benchmarks are known only by running their parents. If one of them ends the program, its name
 * is left in `crashed`, and it is listed so as to fail. */
static bool list_matching(const struct harness_host *host, const struct inner_benchmark *program,
                          const char *filter, struct inner_benchmarks *found, char **crashed,
                          struct error *err)
{
    AUTO_FREE char *chosen = alloc_format("-test.bench=%s", filter);
    AUTO(child_outcome) outcome = {0};
    if (!harness_run(host, program,
                     (const char *[]){"-test.run=^$", chosen, "-test.benchtime=1x", "-test.count=1",
                                      "-test.cpu=1", "-test.v=true", NULL},
                     &outcome, err))
        return false;
    AUTO(string_list) lines = {0};
    string_list_split(&lines, outcome.out.data, outcome.out.length, '\n');
    size_t first = found->count;
    struct inner_benchmark in_package = *program;
    const char *begun = NULL;
    FOR_EACH (line, lines.items, lines.count) {
        AUTO(string_list) fields = {0};
        const char *failed = *line + strspn(*line, " ");
        const char *name = split_result(*line, &fields) ? fields.items[0] : NULL;
        if (string_starts_with(*line, "pkg: "))
            in_package.group = *line + strlen("pkg: ");
        if (fields.count == 1 && string_starts_with(*line, "Benchmark"))
            begun = *line;
        if (string_starts_with(failed, FAILED_PREFIX "Benchmark") &&
            !is_parent(found, first, failed + strlen(FAILED_PREFIX)))
            name = failed + strlen(FAILED_PREFIX);
        if (name)
            inner_benchmarks_add(found, &in_package, name, name);
    }
    alloc_replace(crashed, NULL);
    if (string_list_contains(&lines, "PASS") || string_list_contains(&lines, "FAIL"))
        return true;
    if (!begun)
        return harness_fail(
            &outcome, "it crashed, or is neither `go test` nor a program from `go test -c`", err);
    if (!is_parent(found, first, begun))
        inner_benchmarks_add(found, &in_package, begun, begun);
    *crashed = alloc_substring(begun, strcspn(begun, "/"));
    return true;
}

static bool list_program(const struct harness_host *host, const struct inner_benchmark *program,
                         struct inner_benchmarks *found, struct error *err)
{
    if (flag_value(&program->argv, "bench"))
        return error_set(err, "a compiled test spells that flag -test.bench");
    if (strchr(string_or_empty(flag_value(&program->argv, "test.cpu")), ','))
        return error_set(err, "-cpu has several values; give it one, or use `params`");
    const char *own = flag_value(&program->argv, "test.bench");
    const char *filter = own ? own : ".";
    AUTO_FREE char *crashed = NULL;
    if (!list_matching(host, program, filter, found, &crashed, err))
        return false;
    if (!crashed)
        return true;
    /* Those that follow it are then listed one by one. */
    int top = (int)strcspn(filter, "/");
    AUTO_FREE char *flag = alloc_format("-test.list=%.*s", top + !top, top ? filter : ".");
    AUTO(child_outcome) outcome = {0};
    AUTO(string_list) names = {0};
    if (!harness_run(host, program, (const char *[]){flag, NULL}, &outcome, err))
        return false;
    string_list_split(&names, outcome.out.data, outcome.out.length, '\n');
    bool follows = false;
    FOR_EACH (name, names.items, names.count) {
        AUTO_FREE char *alone = alloc_format("^%s$%s", *name, filter + top);
        AUTO_FREE char *also = NULL;
        if (follows && string_starts_with(*name, "Benchmark") &&
            !list_matching(host, program, alone, found, &also, err))
            return false;
        follows |= string_equal(*name, crashed);
    }
    return true;
}

static bool list(const struct harness_host *host, const struct string_list *words,
                 struct inner_benchmarks *found, struct error *err)
{
    size_t verb = harness_find_verb(words, "go", "test");
    if (!verb)
        return list_program(host, &(struct inner_benchmark){.argv = *words}, found, err);
    AUTO(string_list) flags = {0};
    AUTO(string_list) env = {0};
    string_list_printf(&flags, "-exec=/bin/sh '%s/" CAPTURE_SCRIPT "'", host->folder);
    string_list_add(&flags, "-count=1"); /* or a cached result stands in for the run */
    string_list_add(&flags, "-vet=off");
    string_list_add(&flags, "-ldflags=-s=false -w=false"); /* keep the symbols */
    AUTO(inner_benchmarks) programs = {0};
    if (!harness_capture(host, words, verb, &flags, &env, true, &programs, err))
        return false;
    FOR_EACH (program, programs.items, programs.count)
        if (!list_program(host, program, found, err))
            return false;
    return true;
}

static void command(const struct inner_run *run, struct string_list *argv, struct string_list *env)
{
    struct text pattern = {0};
    text_append(&pattern, "-test.bench=");
    for (const char *level = run->benchmark->id;; level++) {
        size_t length = strcspn(level, "/");
        text_append_char(&pattern, '^');
        regex_append_literal(&pattern, level, length);
        level += length;
        text_append(&pattern, *level ? "$/" : "$");
        if (!*level)
            break;
    }
    string_list_add_owned(argv, text_take(&pattern));
    string_list_printf(argv, "-test.benchtime=%llux", (unsigned long long)inner_run_count(run));
    /* With -v, nothing that the benchmark prints comes between its name and its figures. */
    const char *const flags[] = {"-test.run=^$", "-test.count=1", "-test.benchmem=true",
                                 "-test.v=true"};
    FOR_EACH (flag, flags, COUNT_OF(flags))
        string_list_add(argv, *flag);
    if (run->serial)
        string_list_assign(env, "GOMAXPROCS", "1");
    if (run->counted) /* valgrind mishandles preemption by signals */
        string_list_assign(env, "GODEBUG", "asyncpreemptoff=1");
    if (run->watches_threads) {
        string_list_assign(env, "GODEBUG", "schedtrace=1");
        string_list_assign(env, "GOGC", "off");
        string_list_assign(env, "GOMEMLIMIT", "256MiB");
    }
}

static bool read_result(const struct string_list *fields, struct inner_report *report,
                        struct error *err)
{
    report->timed = strtod(fields->items[1], NULL);
    report->executed = report->timed;
    report->cpu_s = report->queue_s = NAN;
    for (size_t i = 2; i < fields->count; i += 2) {
        const char *unit = fields->items[i + 1];
        double value = strtod(fields->items[i], NULL);
        if (string_equal(unit, "ns/op"))
            report->wall_s = value * report->timed / 1e9;
        else if (isfinite(value))
            inner_report_add(report, unit,
                             string_equal(unit, "B/op")                  ? UNIT_BYTES
                             : string_equal(unit, METRIC_GO_ALLOCATIONS) ? UNIT_COUNT
                                                                         : "",
                             value);
    }
    return report->timed > 0 || error_set(err, "it reported no iterations");
}

static long scheduler_figure(const char *line, const char *name)
{
    const char *at = strstr(line, name);
    return at ? strtol(at + strlen(name), NULL, 10) : 0;
}

/* By the scheduler's own trace, which other programs' load does not change. Its first half may be
 * of start-up. */
static bool ran_in_parallel(const struct text *trace)
{
    AUTO(string_list) lines = {0};
    string_list_split(&lines, trace->data, trace->length, '\n');
    long votes = 0;
    FOR_EACH (line, lines.items, lines.count) {
        long busy = scheduler_figure(*line, " gomaxprocs=") -
                    scheduler_figure(*line, " idleprocs=") -
                    scheduler_figure(*line, " spinningthreads=");
        if (string_starts_with(*line, "SCHED ") && line >= lines.items + lines.count / 2)
            votes += busy > 1 ? 1 : -1;
    }
    return votes > 0;
}

static bool read_run(const struct inner_run *run, const struct child_outcome *outcome,
                     struct inner_report *report, struct error *err)
{
    AUTO(string_list) lines = {0};
    string_list_split(&lines, outcome->out.data, outcome->out.length, '\n');
    report->parallel = run->watches_threads && ran_in_parallel(&outcome->err);
    FOR_EACH (line, lines.items, lines.count) {
        /* A failure after the first iteration leaves the exit status 0. */
        if (string_starts_with(*line + strspn(*line, " "), FAILED_PREFIX "Benchmark"))
            return harness_fail(outcome, "the benchmark failed", err);
        const char *start = strstr(*line, run->benchmark->id);
        AUTO(string_list) fields = {0};
        if (start && split_result(start, &fields))
            return read_result(&fields, report, err);
    }
    return harness_fail(outcome, "it reported no result", err);
}

const struct harness_driver go_driver = {.list = list,
                                         .command = command,
                                         .read = read_run,
                                         .reads_no_cpu_clock = true,
                                         .counts_vary = true};
