/* CSV with a sample a row, as a script writes it or a spreadsheet saves it. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/formats/lines.h"
#include "adapters/formats/results/csv_extras.h"
#include "adapters/formats/results/numeral.h"
#include "adapters/formats/results/reader.h"

struct table {
    struct csv_header header;
    struct csv_rows rows;
    struct csv_extras extras;
    char mark;        /* the decimal mark; 0 if nothing tells */
    size_t mark_line; /* the line that told, or 0 */
};

static void table_release(struct table *table)
{
    csv_rows_release(&table->rows);
    csv_extras_release(&table->extras);
}

static const char *cell(const struct table *table, enum csv_column column)
{
    return csv_rows_cell(&table->rows, table->header.positions[column]);
}

static void start_rows(struct table *table)
{
    csv_rows_release(&table->rows);
    csv_rows_init(&table->rows, table->header.body, table->header.delimiter, table->header.line);
}

static bool is_filled_from(const struct csv_rows *rows, size_t position)
{
    while (position < rows->count && !*csv_rows_cell(rows, position))
        position++;
    return position < rows->count;
}

/* A name may start with '#' too: a commit as "#123" does, and any other as "# of files" does. */
static bool is_comment(const struct table *table)
{
    const char *first = csv_rows_cell(&table->rows, 0);
    bool spaced = string_starts_with(first, "# ");
    return (*first == '#' && !is_filled_from(&table->rows, 1)) ||
           (spaced && (table->header.positions[COLUMN_COMMIT] == 0 ||
                       table->rows.count <= table->header.positions[COLUMN_VALUE]));
}

static bool repeats_header(const struct table *table)
{
    for (enum csv_column column = 0; column < COLUMN_COUNT; column++)
        if (table->header.positions[column] != NO_POSITION &&
            strcasecmp(cell(table, column) + strspn(cell(table, column), "# "),
                       csv_column_names[column]) != 0)
            return false;
    return true;
}

/* An empty row, a comment, or the same header again where files were joined. */
static bool is_filler(const struct table *table)
{
    return !is_filled_from(&table->rows, 0) || is_comment(table) || repeats_header(table);
}

/* Sorting a file may move its header down. */
static void note_rows_above(struct table *table, const struct text *content, struct sheet *sheet)
{
    AUTO(lines) lines = lines_of(content);
    struct numeral numeral;
    for (const char *line; (line = lines_next(&lines)) && lines.number < table->header.line;) {
        csv_rows_init(&table->rows, line, table->header.delimiter, 0);
        if (csv_rows_next(&table->rows) && !is_comment(table) && *cell(table, COLUMN_METRIC) &&
            numeral_scan(cell(table, COLUMN_VALUE), &numeral))
            sheet_note_unread(sheet, lines.number, cell(table, COLUMN_BENCHMARK));
        csv_rows_release(&table->rows);
    }
}

static void find_mark(struct table *table)
{
    start_rows(table);
    struct numeral numeral;
    while (!table->mark && csv_rows_next(&table->rows)) {
        if (!is_comment(table) && numeral_scan(cell(table, COLUMN_VALUE), &numeral))
            table->mark = numeral_mark(&numeral);
        table->mark_line = table->mark ? table->rows.line : 0;
    }
}

static bool stands_for_no_number(const char *text)
{
    static const char *const words[] = {"",         "-",         "\u2013", "\u2014", "na",
                                        "n/a",      "nan",       "-nan",   "null",   "none",
                                        "infinity", "-infinity", "inf",    "-inf",   "+inf"};
    FOR_EACH (word, words, COUNT_OF(words))
        if (!strcasecmp(text, *word))
            return true;
    return text[0] == '#' && isupper((unsigned char)text[1]); /* #N/A, #DIV/0!, in any language */
}

static bool refuse_number(const struct table *table, const char *text, struct error *err)
{
    error_set(err, "the value '%.40s' is not a number", text);
    struct numeral numeral;
    if (table->mark_line && numeral_scan(text, &numeral) && strpbrk(numeral.body, ".,"))
        error_append(err, " where '%c' is the decimal mark, as it is on line %zu", table->mark,
                     table->mark_line);
    return error_append(err, "; correct it, or leave it empty if it is missing");
}

/* A unit may follow the number. */
static bool read_value(const struct table *table, double *value, const char **unit,
                       struct error *err)
{
    const char *text = cell(table, COLUMN_VALUE);
    struct numeral numeral;
    *value = NAN;
    if (!numeral_scan(text, &numeral))
        return stands_for_no_number(text) || refuse_number(table, text, err);
    /* Semicolons are the sign of a locale in which a point groups thousands. */
    if (!table->mark && numeral_is_ambiguous(&numeral) &&
        (table->header.delimiter == ';' || strchr(numeral.body, ',')))
        return error_set(err,
                         "in '%.40s' the mark may be a decimal one or may group thousands, and no "
                         "other value tells; use --decimal point or --decimal comma",
                         text);
    const char *suffix = numeral.rest + strspn(numeral.rest, " ");
    if (string_starts_with(suffix, "\u00a0") || string_starts_with(suffix, "\u202f"))
        suffix += suffix[0] == '\xc2' ? 2 : 3;
    bool is_unit = isalpha((unsigned char)*suffix) || *suffix == '%' ||
                   string_starts_with(suffix, "\u00b5") || string_starts_with(suffix, "\u03bc");
    if (!numeral_value(&numeral, (char)(table->mark ? table->mark : '.'), value) ||
        (*suffix && (!is_unit || strpbrk(suffix, "0123456789"))))
        return refuse_number(table, text, err);
    if (*suffix && **unit && strcasecmp(suffix, *unit) != 0)
        return error_set(err, "the value '%.40s' has one unit and its row another, '%.40s'", text,
                         *unit);
    *unit = *suffix ? suffix : *unit;
    return true;
}

static bool read_truth(const struct table *table, enum csv_column column, bool *truth,
                       struct error *err)
{
    const char *word = cell(table, column);
    *truth = !strcasecmp(word, "true") || !strcasecmp(word, "yes") || string_equal(word, "1");
    return *truth || !*word || !strcasecmp(word, "false") || !strcasecmp(word, "no") ||
           string_equal(word, "0") ||
           error_set(err, "%s should be true or false, but is '%.40s'", csv_column_names[column],
                     word);
}

/* A row that is marked as bad may well hold a 0, so a word that is not known is refused. */
static bool read_status(const char *word, struct sheet_entry *entry, struct error *err)
{
    static const struct {
        const char *start;
        enum benchmark_status outcome;
        enum metric_status status;
    } words[] = {
        {"ok", BENCHMARK_OK, METRIC_OK},
        {"pass", BENCHMARK_OK, METRIC_OK},
        {"success", BENCHMARK_OK, METRIC_OK},
        {"fail", BENCHMARK_FAILED, METRIC_OK},
        {"error", BENCHMARK_FAILED, METRIC_OK},
        {"crash", BENCHMARK_FAILED, METRIC_OK},
        {"timeout", BENCHMARK_TIMEOUT, METRIC_OK},
        {"skip", BENCHMARK_OK, METRIC_MISSING},
        {"missing", BENCHMARK_OK, METRIC_MISSING},
        {"unsupported", BENCHMARK_OK, METRIC_UNSUPPORTED},
        {"not_counted", BENCHMARK_OK, METRIC_NOT_COUNTED},
    };
    FOR_EACH (known, words, COUNT_OF(words)) {
        if (!*word || !strncasecmp(word, known->start, strlen(known->start))) {
            entry->outcome = known->outcome;
            entry->status = known->status;
            return true;
        }
    }
    return error_set(err,
                     "status should be ok, failed, timeout or skipped, but is '%.40s'; correct it, "
                     "or rename the column",
                     word);
}

static bool read_entry(const struct table *table, struct sheet_entry *entry, struct error *err)
{
    const char *mode = cell(table, COLUMN_MODE);
    const char *better = cell(table, COLUMN_BETTER);
    *entry = (struct sheet_entry){
        .benchmark = cell(table, COLUMN_BENCHMARK),
        .metric = cell(table, COLUMN_METRIC),
        .unit = cell(table, COLUMN_UNIT),
        .direction = direction_named(better),
        .reason = cell(table, COLUMN_REASON),
        .meter = cell(table, COLUMN_METER),
        .scope = cell(table, COLUMN_SCOPE),
        .definition = cell(table, COLUMN_DEFINITION),
        .caveats = cell(table, COLUMN_CAVEATS),
        .mode = strcasecmp(mode, round_mode_names[ROUND_TANDEM]) ? ROUND_SOLO : ROUND_TANDEM,
    };
    if (*better && !entry->direction)
        return error_set(err, "better should be lower or higher, but is '%.40s'", better);
    if (*mode && strcasecmp(mode, round_mode_names[entry->mode]) != 0)
        return error_set(err, "mode should be solo or tandem, but is '%.40s'", mode);
    return read_status(cell(table, COLUMN_STATUS), entry, err) &&
           read_truth(table, COLUMN_EXACT, &entry->exact, err);
}

/* A spreadsheet takes a hash such as 1234e56 for a number, and saves it as 1.23E+59. */
static bool is_mangled(const char *commit)
{
    struct numeral numeral;
    return strstr(commit, "E+") && numeral_scan(commit, &numeral) && !*numeral.rest;
}

static bool read_origin(const struct table *table, const struct sheet *sheet,
                        struct sheet_origin *origin, struct error *err)
{
    *origin = (struct sheet_origin){
        .suite = cell(table, COLUMN_SUITE),
        .machine = cell(table, COLUMN_MACHINE),
        .commit = cell(table, COLUMN_COMMIT),
        .started = cell(table, COLUMN_STARTED),
        .id = cell(table, COLUMN_RUN),
        .sitting = cell(table, COLUMN_SITTING),
        .fingerprint = cell(table, COLUMN_FINGERPRINT),
    };
    /* If a spreadsheet has rounded it, the order of the rows serves. */
    char *end;
    long long order = strtoll(cell(table, COLUMN_ORDER), &end, 10);
    origin->order = *end || order < 0 || order > INT64_MAX / 2 ? 0 : order;
    if (!*origin->commit && !*origin->id && !sheet->options->has_commit)
        return error_set(err, "the commit is empty; fill it in, or name one with --commit");
    if (is_mangled(origin->commit))
        return error_set(err,
                         "the commit '%.40s' is a hash that a spreadsheet took for a number; "
                         "format the column as text, and fill it in again",
                         origin->commit);
    return read_truth(table, COLUMN_DIRTY, &origin->dirty, err);
}

static bool check_width(const struct table *table, struct error *err)
{
    const struct csv_rows *rows = &table->rows;
    double number;
    /* An unquoted 1,5 spills into the next column. */
    if (is_filled_from(rows, table->header.width) ||
        (numeral_read_plain(cell(table, COLUMN_UNIT), &number) &&
         table->header.positions[COLUMN_UNIT] > table->header.positions[COLUMN_VALUE]))
        return error_set(err,
                         "its cells do not line up with the header's %zu; put a name or a number "
                         "that holds '%c' in quotes",
                         table->header.width, table->header.delimiter);
    for (size_t column = 0; column <= COLUMN_COMMIT; column++) {
        size_t position = table->header.positions[column];
        if (position != NO_POSITION && position >= rows->count)
            return error_set(err,
                             "it ends before its %s; complete or remove that line, or write the "
                             "file again if it is cut short",
                             csv_column_names[column]);
    }
    return true;
}

static bool read_row(struct table *table, struct sheet *sheet, struct error *err)
{
    struct sheet_origin origin;
    struct sheet_entry entry;
    double value;
    if (!strcasecmp(cell(table, COLUMN_VALUE), csv_column_names[COLUMN_VALUE]))
        return error_set(err, "it is a header with other columns than the first; split the file");
    return check_width(table, err) && read_origin(table, sheet, &origin, err) &&
           read_entry(table, &entry, err) && read_value(table, &value, &entry.unit, err) &&
           sheet_add(sheet, &origin, &entry, value, err) &&
           csv_extras_check(&table->extras, &table->rows, sheet, err);
}

static bool read_table(const struct text *content, struct sheet *sheet, struct error *err)
{
    AUTO(table) table = {.mark = sheet->options->decimal_mark};
    if (!csv_header_find(content, &table.header))
        return error_set(err, "it has no header with commit, benchmark, metric and value, between "
                              "commas, semicolons or tabs");
    if (!csv_header_check(&table.header, !sheet->options->has_commit, err))
        return false;
    csv_extras_init(&table.extras, &table.header);
    note_rows_above(&table, content, sheet);
    find_mark(&table);
    start_rows(&table);
    while (csv_rows_next(&table.rows))
        if (!is_filler(&table) && !read_row(&table, sheet, err))
            return error_prefix(err, "line %zu", table.rows.line);
    return !table.rows.bad || error_set(err, "line %zu: %s", table.rows.line, table.rows.bad);
}

static bool recognises(const struct text *content)
{
    struct csv_header header;
    return csv_header_find(content, &header);
}

const struct results_reader csv_reader = {"CSV", .recognises_text = recognises,
                                          .read_text = read_table};
