/* `go test -json`. Its events hold the usual text in pieces, which are joined for each package. */
#include <string.h>

#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/printed.h"
#include "adapters/formats/results/reader.h"

#define FAILED "--- FAIL: "

struct packages {
    struct intern_table names;
    struct text *outputs;
    size_t count;
};

static void packages_release(struct packages *packages)
{
    FOR_EACH (output, packages->outputs, packages->count)
        text_release(output);
    free(packages->outputs);
    intern_table_release(&packages->names);
}

static bool is_event(const char *line)
{
    return printed_take(&line, "{") &&
           (printed_take(&line, "\"Time\":") || printed_take(&line, "\"Action\":"));
}

/* A panic prints no failure, and leaves a benchmark's name with no result after it. */
static void explain_failure(const char *package, struct text *output, struct import_table *table)
{
    const char *last = printed_last(text_string(output), "\nBenchmark");
    if (strstr(text_string(output), FAILED "Benchmark"))
        return;
    if (last && !strstr(last, " ns/op")) {
        AUTO_FREE char *name = alloc_substring(last + 1, strcspn(last + 1, " \t\n"));
        text_printf(output, "\n" FAILED "%s\n", name);
    } else {
        string_list_printf(&table->notes, "the package %.200s failed, so benchmarks may be missing",
                           package);
    }
}

static bool read_events(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(lines) lines = lines_of(content);
    AUTO(packages) packages = {0};
    AUTO(intern_table) failed = {0};
    for (const char *line; (line = printed_next(&lines));) {
        if (!is_event(line))
            continue;
        json_auto_t *event = loose_json_load_event(&lines, err);
        if (!event)
            return false;
        const char *name = string_or_empty(loose_json_text(event, "Package"));
        size_t number = intern_add(&packages.names, TUPLE(name));
        if (number == packages.count)
            text_printf(ARRAY_PUSH(packages.outputs, packages.count), "pkg: %s\n", name);
        text_append(&packages.outputs[number], string_or_empty(loose_json_text(event, "Output")));
        if (string_equal(loose_json_text(event, "Action"), "fail"))
            intern_add(&failed, TUPLE(name));
    }
    AUTO(text) whole = {0};
    for (size_t i = 0; i < packages.count; i++) {
        const char *name = packages.names.items[i].bytes;
        if (intern_find(&failed, TUPLE(name)) != NO_TUPLE)
            explain_failure(name, &packages.outputs[i], table);
        text_printf(&whole, "%s\n", packages.outputs[i].data);
    }
    return go_reader.read_text(&whole, table, err) || error_prefix(err, "in its joined output");
}

static bool recognises(const struct text *content)
{
    return printed_any(content, "\"Action\":", is_event);
}

const struct results_reader go_json_reader = {"go test -json", .recognises_text = recognises,
                                              .read_text = read_events};
