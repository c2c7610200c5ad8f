/* CSV with a sample a row, as a script writes it or a spreadsheet saves it. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/formats/lines.h"
#include "adapters/formats/results/csv_extras.h"
#include "adapters/formats/results/numeral.h"
#include "adapters/formats/results/reader.h"

struct csv_table {
    struct csv_header header;
    struct csv_rows rows;
    struct csv_extras extras;
    char mark;        /* the decimal mark; 0 if nothing tells */
    size_t mark_line; /* the line that told, or 0 */
};

static void csv_table_release(struct csv_table *csv)
{
    csv_rows_release(&csv->rows);
    csv_extras_release(&csv->extras);
}

static const char *cell(const struct csv_table *csv, enum csv_column column)
{
    return csv_rows_cell(&csv->rows, csv->header.positions[column]);
}

static void start_rows(struct csv_table *csv)
{
    csv_rows_release(&csv->rows);
    csv_rows_init(&csv->rows, csv->header.body, csv->header.delimiter, csv->header.line);
}

static bool is_filled_from(const struct csv_rows *rows, size_t position)
{
    while (position < rows->count && !*csv_rows_cell(rows, position))
        position++;
    return position < rows->count;
}

/* A name may start with '#' too: a commit as "#123" does, and any other as "# of files" does. */
static bool is_comment(const struct csv_table *csv)
{
    const char *first = csv_rows_cell(&csv->rows, 0);
    bool spaced = string_starts_with(first, "# ");
    return (*first == '#' && !is_filled_from(&csv->rows, 1)) ||
           (spaced && (csv->header.positions[COLUMN_COMMIT] == 0 ||
                       csv->rows.count <= csv->header.positions[COLUMN_VALUE]));
}

static bool repeats_header(const struct csv_table *csv)
{
    for (enum csv_column column = 0; column < COLUMN_COUNT; column++)
        if (csv->header.positions[column] != NO_POSITION &&
            strcasecmp(cell(csv, column) + strspn(cell(csv, column), "# "),
                       csv_column_names[column]) != 0)
            return false;
    return true;
}

/* An empty row, a comment, or the same header again where files were joined. */
static bool is_filler(const struct csv_table *csv)
{
    return !is_filled_from(&csv->rows, 0) || is_comment(csv) || repeats_header(csv);
}

/* Sorting a file may move its header down. */
static void note_rows_above(struct csv_table *csv, const struct text *content,
                            struct import_table *table)
{
    AUTO(lines) lines = lines_of(content);
    struct numeral numeral;
    for (const char *line; (line = lines_next(&lines)) && lines.number < csv->header.line;) {
        csv_rows_init(&csv->rows, line, csv->header.delimiter, 0);
        if (csv_rows_next(&csv->rows) && !is_comment(csv) && *cell(csv, COLUMN_METRIC) &&
            numeral_scan(cell(csv, COLUMN_VALUE), &numeral))
            import_table_note_unread(table, lines.number, cell(csv, COLUMN_BENCHMARK));
        csv_rows_release(&csv->rows);
    }
}

static void find_mark(struct csv_table *csv)
{
    start_rows(csv);
    struct numeral numeral;
    while (!csv->mark && csv_rows_next(&csv->rows)) {
        if (!is_comment(csv) && numeral_scan(cell(csv, COLUMN_VALUE), &numeral))
            csv->mark = numeral_mark(&numeral);
        csv->mark_line = csv->mark ? csv->rows.line : 0;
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

static bool refuse_number(const struct csv_table *csv, const char *text, struct error *err)
{
    error_set(err, "the value '%.40s' is not a number", text);
    struct numeral numeral;
    if (csv->mark_line && numeral_scan(text, &numeral) && strpbrk(numeral.body, ".,"))
        error_append(err, " where '%c' is the decimal mark, as it is on line %zu", csv->mark,
                     csv->mark_line);
    return error_append(err, "; correct it, or leave it empty if it is missing");
}

/* A unit may follow the number. */
static bool read_value(const struct csv_table *csv, double *value, const char **unit,
                       struct error *err)
{
    const char *text = cell(csv, COLUMN_VALUE);
    struct numeral numeral;
    *value = NAN;
    if (!numeral_scan(text, &numeral))
        return stands_for_no_number(text) || refuse_number(csv, text, err);
    /* Semicolons are the sign of a locale in which a point groups thousands. */
    if (!csv->mark && numeral_is_ambiguous(&numeral) &&
        (csv->header.delimiter == ';' || strchr(numeral.body, ',')))
        return error_set(err,
                         "in '%.40s' the mark may be a decimal one or may group thousands, and no "
                         "other value tells; use --decimal point or --decimal comma",
                         text);
    const char *suffix = numeral.rest + strspn(numeral.rest, " ");
    if (string_starts_with(suffix, "\u00a0") || string_starts_with(suffix, "\u202f"))
        suffix += suffix[0] == '\xc2' ? 2 : 3;
    bool is_unit = isalpha((unsigned char)*suffix) || *suffix == '%' ||
                   string_starts_with(suffix, "\u00b5") || string_starts_with(suffix, "\u03bc");
    if (!numeral_value(&numeral, (char)(csv->mark ? csv->mark : '.'), value) ||
        (*suffix && (!is_unit || strpbrk(suffix, "0123456789"))))
        return refuse_number(csv, text, err);
    if (*suffix && **unit && strcasecmp(suffix, *unit) != 0)
        return error_set(err, "the value '%.40s' has one unit and its row another, '%.40s'", text,
                         *unit);
    *unit = *suffix ? suffix : *unit;
    return true;
}

static bool read_truth(const struct csv_table *csv, enum csv_column column, bool *truth,
                       struct error *err)
{
    const char *word = cell(csv, column);
    *truth = !strcasecmp(word, "true") || !strcasecmp(word, "yes") || string_equal(word, "1");
    return *truth || !*word || !strcasecmp(word, "false") || !strcasecmp(word, "no") ||
           string_equal(word, "0") ||
           error_set(err, "%s should be true or false, but is '%.40s'", csv_column_names[column],
                     word);
}

/* A row that is marked as bad may well hold a 0, so a word that is not known is refused. */
static bool read_status(const char *word, struct import_entry *entry, struct error *err)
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

static bool read_entry(const struct csv_table *csv, struct import_entry *entry, struct error *err)
{
    const char *mode = cell(csv, COLUMN_MODE);
    const char *better = cell(csv, COLUMN_BETTER);
    *entry = (struct import_entry){
        .benchmark = cell(csv, COLUMN_BENCHMARK),
        .metric = cell(csv, COLUMN_METRIC),
        .unit = cell(csv, COLUMN_UNIT),
        .direction = direction_named(better),
        .reason = cell(csv, COLUMN_REASON),
        .meter = cell(csv, COLUMN_METER),
        .scope = cell(csv, COLUMN_SCOPE),
        .definition = cell(csv, COLUMN_DEFINITION),
        .caveats = cell(csv, COLUMN_CAVEATS),
        .mode = strcasecmp(mode, round_mode_names[ROUND_TANDEM]) ? ROUND_SOLO : ROUND_TANDEM,
    };
    if (*better && !entry->direction)
        return error_set(err, "better should be lower or higher, but is '%.40s'", better);
    if (*mode && strcasecmp(mode, round_mode_names[entry->mode]) != 0)
        return error_set(err, "mode should be solo or tandem, but is '%.40s'", mode);
    return read_status(cell(csv, COLUMN_STATUS), entry, err) &&
           read_truth(csv, COLUMN_EXACT, &entry->exact, err);
}

/* A spreadsheet takes a hash such as 1234e56 for a number, and saves it as 1.23E+59. */
static bool is_mangled(const char *commit)
{
    struct numeral numeral;
    return strstr(commit, "E+") && numeral_scan(commit, &numeral) && !*numeral.rest;
}

static bool read_origin(const struct csv_table *csv, const struct import_table *table,
                        struct import_origin *origin, struct error *err)
{
    *origin = (struct import_origin){
        .suite = cell(csv, COLUMN_SUITE),
        .machine = cell(csv, COLUMN_MACHINE),
        .commit = cell(csv, COLUMN_COMMIT),
        .started = cell(csv, COLUMN_STARTED),
        .id = cell(csv, COLUMN_RUN),
        .sitting = cell(csv, COLUMN_SITTING),
        .role = cell(csv, COLUMN_ROLE),
        .side = cell(csv, COLUMN_SIDE),
        .fingerprint = cell(csv, COLUMN_FINGERPRINT),
    };
    /* If a spreadsheet has rounded it, the order of the rows serves. */
    char *end;
    long long order = strtoll(cell(csv, COLUMN_ORDER), &end, 10);
    origin->order = *end || order < 0 || order > INT64_MAX / 2 ? 0 : order;
    if (!*origin->commit && !*origin->id && !table->options->has_commit)
        return error_set(err, "the commit is empty; fill it in, or name one with --commit");
    if (*origin->role && run_role_named(origin->role) == ROLE_COUNT)
        return error_set(err, "role should be single, base or head, but is '%.40s'", origin->role);
    if (is_mangled(origin->commit))
        return error_set(err,
                         "the commit '%.40s' is a hash that a spreadsheet took for a number; "
                         "format the column as text, and fill it in again",
                         origin->commit);
    return read_truth(csv, COLUMN_DIRTY, &origin->dirty, err);
}

static bool check_width(const struct csv_table *csv, struct error *err)
{
    const struct csv_rows *rows = &csv->rows;
    double number;
    /* An unquoted 1,5 spills into the next column. */
    if (is_filled_from(rows, csv->header.width) ||
        (numeral_read_plain(cell(csv, COLUMN_UNIT), &number) &&
         csv->header.positions[COLUMN_UNIT] > csv->header.positions[COLUMN_VALUE]))
        return error_set(err,
                         "its cells do not line up with the header's %zu; put a name or a number "
                         "that holds '%c' in quotes",
                         csv->header.width, csv->header.delimiter);
    for (size_t column = 0; column <= COLUMN_COMMIT; column++) {
        size_t position = csv->header.positions[column];
        if (position != NO_POSITION && position >= rows->count)
            return error_set(err,
                             "it ends before its %s; complete or remove that line, or write the "
                             "file again if it is cut short",
                             csv_column_names[column]);
    }
    return true;
}

static bool read_row(struct csv_table *csv, struct import_table *table, struct error *err)
{
    struct import_origin origin;
    struct import_entry entry;
    double value;
    if (!strcasecmp(cell(csv, COLUMN_VALUE), csv_column_names[COLUMN_VALUE]))
        return error_set(err, "it is a header with other columns than the first; split the file");
    return check_width(csv, err) && read_origin(csv, table, &origin, err) &&
           read_entry(csv, &entry, err) && read_value(csv, &value, &entry.unit, err) &&
           import_table_add(table, &origin, &entry, value, err) &&
           csv_extras_check(&csv->extras, &csv->rows, table, err);
}

static bool read_table(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(csv_table) csv = {.mark = table->options->decimal_mark};
    if (!csv_header_find(content, &csv.header))
        return error_set(err, "it has no header with commit, benchmark, metric and value, between "
                              "commas, semicolons or tabs");
    if (!csv_header_check(&csv.header, !table->options->has_commit, err))
        return false;
    csv_extras_init(&csv.extras, &csv.header);
    note_rows_above(&csv, content, table);
    find_mark(&csv);
    start_rows(&csv);
    while (csv_rows_next(&csv.rows))
        if (!is_filler(&csv) && !read_row(&csv, table, err))
            return error_prefix(err, "line %zu", csv.rows.line);
    return !csv.rows.bad || error_set(err, "line %zu: %s", csv.rows.line, csv.rows.bad);
}

static bool recognises(const struct text *content)
{
    struct csv_header header;
    return csv_header_find(content, &header);
}

const struct results_reader csv_reader = {"CSV", .recognises_text = recognises,
                                          .read_text = read_table};
