#include "adapters/formats/results/results.h"

#include <string.h>

#include "adapters/formats/input.h"
#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/reader.h"

enum { MOST_NOTES = 100 };

#define ROW(name, reader) {name, &(reader)},
static const struct row {
    const char *format;
    const struct results_reader *reader;
} rows[] = {RESULTS_FORMATS(ROW, ROW)};

static bool is_wanted(const struct import_table *table, const struct row *row)
{
    int format = table->options->format;
    return format == RESULTS_AUTO || string_equal(results_format_names[format], row->format);
}

/* A history may give one note again for each commit. */
static void shorten_notes(struct string_list *notes)
{
    AUTO(intern_table) distinct = {0};
    FOR_EACH (note, notes->items, notes->count)
        intern_add(&distinct, TUPLE(*note));
    string_list_release(notes);
    for (size_t i = 0; i < distinct.count && i < MOST_NOTES; i++)
        string_list_add(notes, distinct.items[i].bytes);
    if (distinct.count > MOST_NOTES)
        string_list_printf(notes, "there are %zu more such warnings", distinct.count - MOST_NOTES);
}

/* These readers pass over what else a log holds. */
static void note_other_formats(const struct results_reader *reader, const struct text *content,
                               struct import_table *table)
{
    const char *start = loose_json_find(content);
    AUTO(string_list) unused = {0};
    struct error no_document;
    json_auto_t *root =
        start ? loose_json_load_document(content, start, &unused, &no_document) : NULL;
    FOR_EACH (row, rows, COUNT_OF(rows)) {
        const struct results_reader *other = row->reader;
        if (other != reader && is_wanted(table, row) &&
            (other->read_text ? other->recognises_text(content)
                              : root && other->recognises_json(root)))
            string_list_printf(&table->notes,
                               "it is read as %s, so what it holds of %s is left "
                               "out; split it",
                               reader->title, other->title);
    }
}

static bool read_with(const struct results_reader *reader, const struct text *content, json_t *root,
                      struct import_table *table, struct error *err)
{
    table->format = reader->title;
    bool read = root ? reader->read_json(root, table, err) : reader->read_text(content, table, err);
    if (read && !root && reader != &csv_reader)
        note_other_formats(reader, content, table);
    shorten_notes(&table->notes);
    return (read && (table->row_count || error_set(err, "it holds no results"))) ||
           error_prefix(err, "read as %s", reader->title);
}

/* Other forms of the harnesses that are read, which round too much or vary by version. */
static const struct {
    const char *mark;
    const char *advice;
} other_forms[] = {
    {"Score Error (99", "JMH's CSV; run JMH with -rf json"},
    {"BenchmarkDotNet v", "BenchmarkDotNet's summary; run it with --exporters json"},
    {"BenchmarkDotNet=v", "BenchmarkDotNet's summary; run it with --exporters json"},
    {" p995", "Vitest's table; run vitest bench with --reporter=json --outputFile=FILE, or before "
              "version 5 with --outputJson FILE"},
};

static bool refuse_foreign(const struct text *content, const struct import_table *table,
                           struct error *err)
{
    FOR_EACH (form, other_forms, COUNT_OF(other_forms))
        if (strstr(text_string(content), form->mark))
            return error_set(err, "it looks like %s", form->advice);
    if (table->options->format != RESULTS_AUTO)
        return error_set(err, "it is not in the format %s",
                         results_format_names[table->options->format]);
    AUTO(text) names = {0};
    for (int format = RESULTS_AUTO + 1; results_format_names[format]; format++)
        text_append_item(&names, ", ", results_format_names[format]);
    return error_set(err,
                     "it holds no results in a format that benchreg reads: %s. CSV needs a header "
                     "with commit, benchmark, metric and value; hyperfine and Google Benchmark "
                     "must write JSON; perf's files must be as perf wrote them",
                     text_string(&names));
}

static bool has_json_form(const struct import_table *table)
{
    FOR_EACH (row, rows, COUNT_OF(rows))
        if (is_wanted(table, row) && row->reader->read_json)
            return true;
    return false;
}

/* A format that was asked for by name is read even if it is not recognised, for its message. */
static const struct results_reader *choose(const struct import_table *table,
                                           const struct text *content, json_t *root)
{
    const struct results_reader *first = NULL;
    FOR_EACH (row, rows, COUNT_OF(rows)) {
        const struct results_reader *reader = row->reader;
        if (!is_wanted(table, row) || !(root ? !!reader->read_json : !!reader->read_text))
            continue;
        if (root ? reader->recognises_json(root) : reader->recognises_text(content))
            return reader;
        first = first ? first : reader;
    }
    return table->options->format == RESULTS_AUTO || (!root && has_json_form(table)) ? NULL : first;
}

bool results_read_text(const struct text *content, struct import_table *table, struct error *err)
{
    const char *bytes = text_string(content);
    if (strlen(bytes) < content->length)
        return error_set(err, "it holds NUL bytes, so it is binary or UTF-16; save it as UTF-8");
    if (!bytes[strspn(bytes, " \t\r\n")])
        return error_set(err, "it is empty");
    const struct results_reader *reader = choose(table, content, NULL);
    if (reader)
        return read_with(reader, content, NULL, table, err);
    const char *start = loose_json_find(content);
    if (!start)
        return refuse_foreign(content, table, err);
    json_auto_t *root = loose_json_load_document(content, start, &table->notes, err);
    if (!root)
        return false;
    reader = choose(table, content, root);
    return reader ? read_with(reader, content, root, table, err)
                  : refuse_foreign(content, table, err);
}

bool results_read(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(input) input = {0};
    return input_of_bytes(&input, text_string(content), content->length, err) &&
           results_read_text(&input.text, table, err);
}
