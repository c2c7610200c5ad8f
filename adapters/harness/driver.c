#include "adapters/harness/driver.h"

#include <string.h>

#include "adapters/os/files.h"
#include "adapters/sampler/preload.h"

extern const char embedded_capture_sh[];
extern const char embedded_clock_preload_so[];
extern const size_t embedded_clock_preload_so_size;

static void start_command(const struct inner_benchmark *program, struct string_list *argv,
                          struct string_list *env)
{
    const char *const change_folder[] = {"/bin/sh", "-c", "cd \"$0\" && exec \"$@\"", program->cwd};
    FOR_EACH (word, change_folder, program->cwd ? COUNT_OF(change_folder) : 0)
        string_list_add(argv, *word);
    string_list_extend(argv, &program->argv);
    string_list_extend(env, &program->env);
}

void inner_run_command(const struct harness_driver *driver, const struct inner_run *run,
                       struct string_list *argv, struct string_list *env)
{
    start_command(run->benchmark, argv, env);
    driver->command(run, argv, env);
}

struct inner_benchmark *inner_benchmarks_add(struct inner_benchmarks *benchmarks,
                                             const struct inner_benchmark *program,
                                             const char *name, const char *id)
{
    struct inner_benchmark *added = ARRAY_PUSH(benchmarks->items, benchmarks->count);
    *added =
        (struct inner_benchmark){alloc_string(name), alloc_string(program->group), alloc_string(id),
                                 .cwd = alloc_string(program->cwd), .is_copy = program->is_copy};
    string_list_extend(&added->argv, &program->argv);
    string_list_extend(&added->env, &program->env);
    return added;
}

void inner_benchmarks_release(struct inner_benchmarks *benchmarks)
{
    FOR_EACH (each, benchmarks->items, benchmarks->count) {
        FREE_EACH(each->name, each->group, each->id, each->cwd);
        string_list_release(&each->argv);
        string_list_release(&each->env);
        string_list_release(&each->rates);
        string_list_release(&each->inverse_rates);
    }
    free(benchmarks->items);
    *benchmarks = (struct inner_benchmarks){0};
}

void inner_report_add(struct inner_report *report, const char *name, const char *unit, double value)
{
    bool is_rate = string_ends_with(name, "/s") || string_ends_with(name, "_per_second");
    string_list_add(&report->strings, name);
    readings_add(&report->figures,
                 (struct reading){report->strings.items[report->strings.count - 1], unit,
                                  METER_HARNESS, .higher_is_better = is_rate,
                                  .tandem_safe = string_equal(name, METRIC_GO_ALLOCATIONS) ||
                                                 string_equal(name, "B/op"),
                                  .value = value});
}

void inner_report_release(struct inner_report *report)
{
    readings_release(&report->figures);
    string_list_release(&report->strings);
    *report = (struct inner_report){0};
}

bool harness_run(const struct harness_host *host, const struct inner_benchmark *program,
                 const char *const *arguments, struct child_outcome *outcome, struct error *err)
{
    AUTO(string_list) argv = {0};
    AUTO(string_list) env = {0};
    start_command(program, &argv, &env);
    for (; *arguments; arguments++)
        string_list_add(&argv, *arguments);
    return host->run(host, &argv, &env, outcome, err);
}

bool harness_fail(const struct child_outcome *outcome, const char *what, struct error *err)
{
    AUTO_FREE char *quoted = child_quote(outcome);
    return error_set(err, "%s%s", what, quoted);
}

size_t harness_find_verb(const struct string_list *words, const char *tool, const char *verb)
{
    bool seen = false;
    for (size_t i = 0; i < words->count; i++) {
        if (seen && string_equal(words->items[i], verb))
            return i;
        seen |= string_starts_with(basename(words->items[i]), tool) &&
                !strchr(basename(words->items[i]), '_');
    }
    return 0;
}

static bool read_captured(const char *folder, struct inner_benchmarks *programs, struct error *err)
{
    AUTO_FREE char *path = path_join(folder, "words");
    AUTO(text) content = {0};
    AUTO(string_list) words = {0};
    if (!file_read(path, 1 << 20, &content, err))
        return false;
    string_list_split(&words, content.data, content.length, '\0');
    if (words.count < 3)
        return error_set(err, "%s is cut short", path);
    struct inner_benchmark program = {
        .cwd = words.items[0],
        .argv = {words.items + 2, words.count - 2},
        .env = {words.items + 1, !string_ends_with(words.items[1], "=")}};
    inner_benchmarks_add(programs, &program, NULL, NULL);
    return true;
}

static int by_place(const void *left, const void *right)
{
    const struct inner_benchmark *a = left, *b = right;
    int order = strcmp(a->cwd, b->cwd);
    return order ? order : strcmp(a->argv.items[0], b->argv.items[0]);
}

bool harness_capture(const struct harness_host *host, const struct string_list *words, size_t verb,
                     const struct string_list *flags, const struct string_list *env, bool copy,
                     struct inner_benchmarks *programs, struct error *err)
{
    AUTO_FREE char *script = path_join(host->folder, CAPTURE_SCRIPT);
    AUTO_FREE char *folder = path_join(host->folder, "programs");
    AUTO(text) content = {0};
    text_append(&content, embedded_capture_sh);
    if (!file_write(script, &content, err) || !tree_remove(folder, err) ||
        !folder_make(folder, err))
        return false;
    AUTO(string_list) argv = {0};
    for (size_t i = 0; i < words->count; i++) {
        string_list_add(&argv, words->items[i]);
        if (i == verb)
            string_list_extend(&argv, flags);
    }
    AUTO(string_list) variables = {0};
    string_list_extend(&variables, env);
    string_list_assign(&variables, "BENCHREG_CAPTURE", folder);
    string_list_assign(&variables, "BENCHREG_CAPTURE_COPY", copy ? "1" : "");
    AUTO(child_outcome) outcome = {0};
    if (!(copy ? host->link : host->run)(host, &argv, &variables, &outcome, err))
        return false;
    if (!child_exited_with(&outcome, 0))
        return harness_fail(&outcome, "its benchmarks do not build", err);
    AUTO(string_list) names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names.items, names.count) {
        AUTO_FREE char *path = path_join(folder, *name);
        if (!read_captured(path, programs, err))
            return false;
    }
    FOR_EACH (program, programs->items, programs->count)
        program->is_copy = copy;
    ARRAY_SORT(programs->items, programs->count, by_place);
    return true;
}

void regex_append_literal(struct text *pattern, const char *literal, size_t length)
{
    FOR_EACH (character, literal, length) {
        /* POSIX has no escape for ] and }, which need none. */
        if (strchr("\\.+*?()|[{^$", *character))
            text_append_char(pattern, '\\');
        text_append_char(pattern, *character);
    }
}

bool harness_install_clock(const char *payloads, struct string_list *env, struct error *err)
{
    AUTO_FREE char *path = path_join(payloads, "clock.so");
    return preload_add(path, embedded_clock_preload_so, embedded_clock_preload_so_size, env, err);
}
