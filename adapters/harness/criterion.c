/* criterion. With --profile-time it warms up for a second, runs as many iterations as it then
 * expects to fit in the time left, and analyses nothing. The preloaded clock makes the first
 * iteration seem to take a known time, and reads the CPU clock whenever criterion reads its own. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "adapters/harness/clock_preload/protocol.h"
#include "adapters/harness/driver.h"
#include "adapters/os/files.h"

enum { LONGEST_TITLE = 100 };

static bool list_program(const struct harness_host *host, const struct inner_benchmark *program,
                         bool *is_criterion, struct inner_benchmarks *found, struct error *err)
{
    /* The user's arguments choose the benchmarks, and have no part in running one. */
    struct inner_benchmark bare = *program;
    bare.argv.count = 1;
    AUTO(child_outcome) help = {0};
    if (!harness_run(host, &bare, (const char *[]){"--help", NULL}, &help, err))
        return false;
    if (!strstr(text_string(&help.out), "--profile-time"))
        return true;
    *is_criterion = true;
    bool benches = string_list_contains(&program->argv, "--bench");
    AUTO(child_outcome) names = {0};
    if (!harness_run(host, program, (const char *[]){"--list", benches ? NULL : "--bench", NULL},
                     &names, err))
        return false;
    if (!child_exited_with(&names, 0))
        return harness_fail(&names, "it failed to list its benchmarks", err);
    AUTO(string_list) lines = {0};
    string_list_split(&lines, names.out.data, names.out.length, '\n');
    FOR_EACH (line, lines.items, lines.count) {
        if (!string_ends_with(*line, ": bench") && !string_ends_with(*line, ": benchmark"))
            continue;
        AUTO_FREE char *name = alloc_substring(*line, (size_t)(strrchr(*line, ':') - *line));
        inner_benchmarks_add(found, &bare, name, name);
    }
    return true;
}

/* Sides that Cargo's own config gives one target folder would take each other's programs. */
static bool shares_target(const struct harness_host *host, const struct inner_benchmarks *programs)
{
    FOR_EACH (program, programs->items, programs->count)
        if (host->checkout && !string_list_value(host->env, "CARGO_TARGET_DIR") &&
            !string_starts_with(program->argv.items[0], host->checkout))
            return true;
    return false;
}

static bool find_programs(const struct harness_host *host, const struct string_list *words,
                          size_t verb, struct inner_benchmarks *programs, struct error *err)
{
    AUTO(string_list) flags = {0};
    AUTO(string_list) env = {0};
    string_list_add(&flags, "--config");
    string_list_printf(&flags, "target.'cfg(all())'.runner=['/bin/sh','%s/" CAPTURE_SCRIPT "']",
                       host->folder);
    if (!harness_capture(host, words, verb, &flags, &env, false, programs, err))
        return false;
    if (shares_target(host, programs)) {
        inner_benchmarks_release(programs);
        string_list_printf(&env, "CARGO_TARGET_DIR=%s/target", host->checkout);
        if (!harness_capture(host, words, verb, &flags, &env, false, programs, err))
            return false;
    }
    FOR_EACH (program, programs->items, programs->count) {
        const char *file = basename(program->argv.items[0]);
        program->group = alloc_substring(file, strcspn(file, "-"));
        string_list_assign(&program->env, "CARGO_MANIFEST_DIR", program->cwd);
    }
    return true;
}

static bool list(const struct harness_host *host, const struct string_list *words,
                 struct inner_benchmarks *found, struct error *err)
{
    size_t verb = harness_find_verb(words, "cargo", "bench");
    AUTO(inner_benchmarks) programs = {0};
    if (!verb)
        inner_benchmarks_add(&programs, &(struct inner_benchmark){.argv = *words}, NULL, NULL);
    else if (!find_programs(host, words, verb, &programs, err))
        return false;
    bool any = false;
    FOR_EACH (program, programs.items, programs.count) {
        /* Or it asks Cargo where the target folder is, at each start. */
        string_list_assign(&program->env, "CRITERION_HOME", host->folder);
        if (!list_program(host, program, &any, found, err))
            return false;
    }
    return any || error_set(err, "it starts no criterion program; write `cargo bench`, or name the "
                                 "program, and give its [[bench]] `harness = false`");
}

static void add_filter(const char *title, struct string_list *argv)
{
    size_t length = strlen(title);
    bool shortened = length > LONGEST_TITLE && string_ends_with(title, "...");
    AUTO(text) pattern = {0};
    regex_append_literal(&pattern, title, shortened ? length - strlen("...") : length);
    string_list_printf(argv, "^%s%s", text_string(&pattern), shortened ? "" : "$");
}

static bool read_clock(const char *path, long *reads, struct inner_report *report)
{
    AUTO_FREE char *line = file_read_value("%s", path);
    char *next = line;
    if (!line)
        return false;
    *reads = strtol(next, &next, 10);
    report->cpu_s = strtod(next, &next) / 1e9;
    report->wall_s = strtod(next, &next) / 1e9;
    report->queue_s = NAN;
    return true;
}

static bool probe(const struct harness_host *host, struct inner_benchmark *benchmark,
                  struct error *err)
{
    AUTO_FREE char *path = path_join(host->folder, "probe");
    AUTO(string_list) filter = {0};
    add_filter(benchmark->id, &filter);
    string_list_assign(&benchmark->env, CLOCK_REPORT_VARIABLE, path);
    AUTO(child_outcome) outcome = {0};
    bool ran =
        tree_remove(path, err) &&
        harness_run(host, benchmark, (const char *[]){"--bench", "--test", filter.items[0], NULL},
                    &outcome, err);
    string_list_unassign(&benchmark->env, CLOCK_REPORT_VARIABLE);
    if (!ran)
        return false;
    if (!child_exited_with(&outcome, 0))
        return harness_fail(&outcome, "the benchmark failed", err);
    if (!read_clock(path, &benchmark->clock_reads, &(struct inner_report){0}) ||
        !benchmark->clock_reads)
        return error_set(err, "its clock cannot be followed, as in a static program; link it with "
                              "a shared libc, or use `results` in place of `harness`");
    if (benchmark->clock_reads != CRITERION_PLAIN_READS)
        benchmark->caveat = "it reads the clock itself, so the set-up of iter_batched and the like "
                            "is part of its time";
    return true;
}

static void command(const struct inner_run *run, struct string_list *argv, struct string_list *env)
{
    string_list_add(argv, "--bench");
    string_list_add(argv, "--profile-time");
    string_list_printf(argv, "%.0f", ((double)inner_run_count(run) + 1.5) * CRITERION_WARM_UP_S);
    add_filter(run->benchmark->id, argv);
    string_list_assign(env, CLOCK_REPORT_VARIABLE, run->report_path);
    string_list_assign(env, "CRITERION_HOME", run->folder);
    string_list_printf(env, CLOCK_READS_VARIABLE "=%ld", run->benchmark->clock_reads);
}

static bool read_run(const struct inner_run *run, const struct child_outcome *outcome,
                     struct inner_report *report, struct error *err)
{
    long reads = 0;
    if (!read_clock(run->report_path, &reads, report) || !(report->wall_s > 0))
        return harness_fail(outcome, "it did not run the benchmark", err);
    report->timed = report->executed = (double)inner_run_count(run);
    return true;
}

const struct harness_driver criterion_driver = {
    harness_install_clock, list, probe, command, .read = read_run, .counts_vary = true};
