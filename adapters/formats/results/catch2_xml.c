/* Catch2's XML reporter. It escapes each < of its text, and writes what is needed here as the first
 * attribute of an element, so the tags are simply looked for. */
#include <math.h>
#include <string.h>

#include "adapters/formats/results/numeral.h"
#include "adapters/formats/results/printed.h"
#include "adapters/formats/results/reader.h"
#include "adapters/formats/results/reported.h"

enum { MOST_LEVELS = 64 };

/* The test case, its sections and the benchmark that are open. */
struct path {
    struct text name;
    size_t starts[MOST_LEVELS];
    size_t depth;
    bool awaited; /* the last is a benchmark, with no outcome yet */
};

static void path_release(struct path *path)
{
    text_release(&path->name);
}

/* Whether the tag starts so, up to an attribute's opening quote. Its value is then appended. */
static bool take_attribute(const char *tag, const char *start, struct text *value)
{
    static const char *const entities[] = {"<&lt;", ">&gt;", "&&amp;", "\"&quot;", "'&apos;"};
    if (!printed_take(&tag, start) || tag[strcspn(tag, "\"<")] != '"')
        return false;
    while (*tag != '"') {
        const char *found = NULL;
        FOR_EACH (entity, entities, COUNT_OF(entities))
            found = string_starts_with(tag, *entity + 1) ? *entity : found;
        text_append_char(value, *(found ? found : tag));
        tag += found ? strlen(found + 1) : 1;
    }
    return true;
}

static bool close_to(struct path *path, size_t depth, struct import_table *table, struct error *err)
{
    struct reported result = {table, text_string(&path->name), 0};
    bool ok = !path->awaited || reported_fail(&result, REPORTED_NO_RESULT, err);
    path->awaited = false;
    if (depth < path->depth)
        text_truncate(&path->name, path->starts[path->depth = depth]);
    return ok;
}

static bool read_tag(struct path *path, const char *tag, size_t position,
                     struct import_table *table, struct error *err)
{
    AUTO(text) value = {0};
    struct reported result = {table, text_string(&path->name), position};
    bool benchmark = take_attribute(tag, "<BenchmarkResults name=\"", &value);
    bool test = take_attribute(tag, "<TestCase name=\"", &value);
    if (benchmark || test || take_attribute(tag, "<Section name=\"", &value)) {
        if (path->depth == MOST_LEVELS)
            return error_set(err, "its sections are past the limit of %d levels", MOST_LEVELS);
        if (!close_to(path, test ? 0 : path->depth, table, err))
            return false;
        path->starts[path->depth++] = path->name.length;
        text_append_item(&path->name, "/", text_string(&value));
        path->awaited = benchmark;
    } else if (printed_take(&tag, "</Section>") || printed_take(&tag, "</BenchmarkResults>")) {
        return close_to(path, path->depth - 1, table, err);
    } else if (path->awaited && take_attribute(tag, "<mean value=\"", &value)) {
        double mean = NAN;
        const char *rest = "";
        path->awaited = false;
        if (!numeral_read_plain(text_string(&value), &mean) && value.length &&
            numeral_read_ungrouped(value.data, &mean, &rest))
            return error_set(err, "the mean '%.40s' is no plain number", value.data);
        return reported_add(&result, reported_cost(UNIT_NANOSECONDS), mean, err);
    } else if (path->awaited && take_attribute(tag, "<failed message=\"", &value)) {
        path->awaited = false;
        return reported_fail(&result, value.data, err);
    } else if (printed_take(&tag, "<OverallResult success=\"false\"")) {
        return close_to(path, 1, table, err) &&
               reported_fail(&(struct reported){table, text_string(&path->name), 0},
                             "Catch2 says that the test failed", err);
    }
    return true;
}

static bool read_text(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(path) path = {0};
    const char *text = text_string(content);
    for (const char *tag = text; (tag = strchr(tag, '<')); tag++)
        if (!read_tag(&path, tag, (size_t)(tag - text), table, err))
            return false;
    return close_to(&path, 0, table, err);
}

static bool is_root(const char *line)
{
    return printed_take(&line, "<Catch name=") || printed_take(&line, "<Catch2TestRun ");
}

static bool recognises(const struct text *content)
{
    return printed_any(content, "<Catch", is_root);
}

const struct results_reader catch2_xml_reader = {"Catch2's XML", .recognises_text = recognises,
                                                 .read_text = read_text};
