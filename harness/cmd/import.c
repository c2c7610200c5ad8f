#include <string.h>

#include "adapters/git/git.h"
#include "adapters/os/host.h"
#include "harness/cli/subcommand.h"
#include "harness/exchange/import.h"
#include "harness/report/render/escape.h"

#define DEFAULT_SUITE "imported"

static const struct flag flags[] = {
    {"commit", 0, "REV", .help = "what was measured, if the file does not say (default: HEAD)"},
    {"suite", 0, "NAME", .help = "the suite, if the file does not say (default: imported)"},
    {"name", 0, "NAME", .help = "call the file's one benchmark this"},
    {"better", 0, "[GLOB=]WAY", .help = "lower or higher; may be repeated"},
    {"from", 0, "FORMAT", .help = "the files' format (default: their content tells)"},
    {"decimal", 0, "MARK", .help = "point or comma, where the numbers do not tell"},
    {"encoding", 0, "NAME", .help = "such as windows-1252 (default: UTF-8, or UTF-16)"},
    {"expect-exit", 0, "N", .help = "in hyperfine's results, the status that means success"},
    {"dry-run", .help = "show what the files hold, and store nothing"},
    SHARED_FLAGS(STORE_FLAGS, REPORT_FLAGS),
};

static void import_request_release(struct import_request *importing)
{
    FOR_EACH (globs, importing->options.forced, DIRECTION_COUNT)
        string_list_release(globs);
}

static bool read_format(const char *typed, struct import_options *options, struct error *err)
{
    if (!typed)
        return true;
    AUTO(text) names = {0};
    for (int format = 0; results_format_names[format]; format++) {
        options->format = format;
        if (!strcasecmp(typed, results_format_names[format]))
            return true;
        text_append_item(&names, ", ", results_format_names[format]);
    }
    return error_set(err, "--from must be one of %s; not '%s'", text_string(&names), typed);
}

static bool read_direction(const char *typed, struct import_options *options, struct error *err)
{
    const char *equals = strrchr(typed, '=');
    enum direction direction = direction_named(equals ? equals + 1 : typed);
    if (!direction)
        return error_set(err, "--better takes lower or higher, as in score=higher; not '%s'",
                         typed);
    if (equals)
        string_list_add_owned(&options->forced[direction],
                              alloc_substring(typed, (size_t)(equals - typed)));
    else
        options->better = direction;
    return true;
}

static bool read_decimal_mark(const char *typed, struct import_options *options, struct error *err)
{
    if (string_equal(typed, "point") || string_equal(typed, "."))
        options->decimal_mark = '.';
    if (string_equal(typed, "comma") || string_equal(typed, ","))
        options->decimal_mark = ',';
    return !typed || options->decimal_mark ||
           error_set(err, "--decimal must be point or comma, not '%s'", typed);
}

static bool read_flags(struct invocation *invocation, struct import_options *options,
                       struct error *err)
{
    const struct options *given = &invocation->options;
    host_describe("", options_value(given, "machine"), &invocation->machine);
    options->machine = invocation->machine.name;
    options->suite = options_has(given, "suite") ? options_value(given, "suite") : DEFAULT_SUITE;
    options->name = options_value(given, "name");
    options->encoding = options_value(given, "encoding");
    options->has_commit = options_has(given, "commit");
    const struct string_list *directions = options_values(given, "better");
    FOR_EACH (typed, directions->items, directions->count)
        if (!read_direction(*typed, options, err))
            return false;
    return read_format(options_value(given, "from"), options, err) &&
           read_decimal_mark(options_value(given, "decimal"), options, err) &&
           options_integer(given, "expect-exit", 0, 255, &options->expect_exit, err);
}

static bool find_revision(struct invocation *invocation, struct revision *revision,
                          struct error *err)
{
    const char *name = options_value(&invocation->options, "commit");
    if (!name)
        return git_working_tree(invocation->repository, revision, err);
    struct error unknown;
    if (invocation->repository && git_resolve(invocation->repository, name, revision, &unknown))
        return true;
    if (invocation->repository)
        invocation_note(
            invocation, NOTE_WARNING,
            "git does not know '%s', so it is kept as a name, after those imported so far", name);
    alloc_replace(&revision->commit, alloc_string(name));
    return true;
}

static bool import(struct invocation *invocation, struct error *err)
{
    bool dry = options_has(&invocation->options, "dry-run");
    bool shows_runs = dry || !invocation->format->for_people;
    AUTO(revision) revision = {0};
    AUTO(result) result = {.kind = RESULT_HISTORY};
    AUTO(string_list) warnings = {0};
    AUTO(import_request) importing = {.kept = shows_runs ? &result.runs : NULL,
                                      .warnings = &warnings};
    if (!read_flags(invocation, &importing.options, err) || !invocation_locate(invocation, err) ||
        !find_revision(invocation, &revision, err) ||
        (!dry && !invocation_open_store(invocation, STORE_WRITE, err)))
        return false;
    importing.place = (struct import_place){invocation->repository, &revision};
    importing.store = invocation->store;
    AUTO(distinct_names) results = {0};
    importing.options.other_files = invocation->options.operands.count > 1 ? &results : NULL;
    AUTO(string_list) lines = {0};
    bool added = import_files(&importing, &invocation->options.operands, &lines, err);
    FOR_EACH (warning, warnings.items, warnings.count)
        invocation_note(invocation, NOTE_WARNING, "%s", *warning);
    if (!added)
        return false;
    AUTO(text) out = {0};
    FOR_EACH (line, lines.items, lines.count) {
        if (shows_runs)
            invocation_note(invocation, NOTE_STEP, "%s", *line);
        (invocation->format->markdown ? escape_markdown_block : escape_line)(&out, *line);
        text_append_char(&out, '\n');
    }
    return shows_runs ? output_conclude(invocation, &result, true, err)
                      : output_write(invocation, &out, err);
}

const struct subcommand import_subcommand = {
    .syntax = {"import", .flags = flags},
    .operands = "FILE...",
    .fewest_operands = 1,
    .most_operands = ANY_OPERANDS,
    .summary = "Add other tools' results to the history",
    .details =
        "It reads benchreg's own exports, CSV, and the output of hyperfine, perf stat and the "
        "common\n"
        "microbenchmark harnesses. CSV needs the columns commit, benchmark, metric and "
        "value. All the\n"
        "files are imported or none, and a second import changes nothing. - is standard "
        "input.\n",
    .examples = "  benchreg import history.csv\n"
                "  benchreg import --commit v1.2 --suite parser hyperfine.json\n"
                "  benchreg import --dry-run --better score=higher dev/bench/data.js\n",
    .run = import,
};
