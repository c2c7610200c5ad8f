/* pytest-benchmark, through the plugin in benchreg_pytest.py. */
#include <string.h>

#include "adapters/harness/driver.h"
#include "adapters/os/files.h"

#define PLUGIN "benchreg_pytest"

extern const char embedded_benchreg_pytest_py[];

static bool install(const char *payloads, struct string_list *env, struct error *err)
{
    AUTO_FREE char *path = path_join(payloads, PLUGIN ".py");
    AUTO(text) content = {0};
    text_append(&content, embedded_benchreg_pytest_py);
    AUTO(text) folders = {0};
    text_append(&folders, string_or_empty(string_list_value(env, "PYTHONPATH")));
    text_append_item(&folders, ":", payloads);
    string_list_assign(env, "PYTHONPATH", folders.data);
    return file_exists(path) || file_write(path, &content, err);
}

static bool list(const struct harness_host *host, const struct string_list *words,
                 struct inner_benchmarks *found, struct error *err)
{
    AUTO(inner_benchmarks) programs = {0};
    struct inner_benchmark *program =
        inner_benchmarks_add(&programs, &(struct inner_benchmark){.argv = *words}, NULL, NULL);
    const char *const flags[] = {"-p", PLUGIN, "-p", "no:cacheprovider"};
    FOR_EACH (flag, flags, COUNT_OF(flags))
        string_list_add(&program->argv, *flag);
    AUTO_FREE char *path = path_join(host->folder, "list");
    AUTO(string_list) env = {0};
    string_list_assign(&env, "BENCHREG_LIST", path);
    AUTO(child_outcome) outcome = {0};
    AUTO(text) content = {0};
    if (!host->run(host, &program->argv, &env, &outcome, err))
        return false;
    if (!child_exited_with(&outcome, 0) || !file_read(path, 64 << 20, &content, err))
        return harness_fail(
            &outcome, "it is not pytest with pytest-benchmark, or could not collect the tests",
            err);
    AUTO(string_list) ids = {0};
    string_list_split(&ids, content.data, content.length, '\0');
    FOR_EACH (id, ids.items, ids.count) {
        const char *colons = strstr(*id, "::");
        inner_benchmarks_add(found, program, colons ? colons + 2 : *id, *id)->group =
            alloc_substring(*id, colons ? (size_t)(colons - *id) : 0);
    }
    return true;
}

static void command(const struct inner_run *run, struct string_list *argv, struct string_list *env)
{
    (void)argv;
    string_list_assign(env, "BENCHREG_TEST", run->benchmark->id);
    string_list_assign(env, "BENCHREG_REPORT", run->report_path);
    string_list_printf(env, "BENCHREG_COUNT=%llu", (unsigned long long)inner_run_count(run));
    if (run->counted)
        string_list_assign(env, "PYTHONHASHSEED", "0");
}

/* "skipped", or "TIMED EXECUTED CPU WALL QUEUE" and then a line "VALUE NAME" for each figure. */
static bool read_run(const struct inner_run *run, const struct child_outcome *outcome,
                     struct inner_report *report, struct error *err)
{
    AUTO(text) content = {0};
    AUTO(string_list) lines = {0};
    if (file_read(run->report_path, 1 << 20, &content, err))
        string_list_split(&lines, content.data, content.length, '\n');
    if (!lines.count)
        return harness_fail(outcome, "it did not run the benchmark", err);
    char *next = lines.items[0];
    report->skipped = string_equal(next, "skipped");
    double *numbers[] = {&report->timed, &report->executed, &report->cpu_s, &report->wall_s,
                         &report->queue_s};
    FOR_EACH (number, numbers, COUNT_OF(numbers))
        **number = strtod(next, &next);
    FOR_EACH (line, lines.items + 1, lines.count - 1) {
        double value = strtod(*line, &next);
        if (*next == ' ' && next[1])
            inner_report_add(report, next + 1, "", value);
    }
    return report->skipped || report->timed > 0 || error_set(err, "it reported no iterations");
}

static void serve(const char *path, size_t number, struct string_list *env)
{
    string_list_assign(env, "BENCHREG_SERVE", path);
    /* The luck of hashing is then alike for the sides of a round. */
    string_list_printf(env, "PYTHONHASHSEED=%zu", number + 1);
}

static void request(const struct inner_run *run, const char *path, struct string_list *argv)
{
    string_list_add(argv, "/bin/sh");
    string_list_add(argv, "-c");
    string_list_add(argv,
                    "printf '%s\\0' $$ \"$@\" >\"$0\" && read -r status <\"$0.done\" || exit\n"
                    "[ \"$status\" = 0 ] || cat \"$0.log\" >&2\n"
                    "exit \"$status\"");
    string_list_add(argv, path);
    string_list_add(argv, run->benchmark->id);
    string_list_add(argv, run->report_path);
    string_list_printf(argv, "%llu", (unsigned long long)inner_run_count(run));
}

const struct harness_driver pytest_driver = {install,
                                             list,
                                             .command = command,
                                             .read = read_run,
                                             .serve = serve,
                                             .request = request,
                                             .counts_vary = true};
