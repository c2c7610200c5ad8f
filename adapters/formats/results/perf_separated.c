/* `perf stat -x SEP`:
 *
 *     [TIME] [ID [CPUS]] VALUE UNIT EVENT [CGROUP] [NOISE%] NANOSECONDS PERCENT ...
 *
 * Nothing is quoted, so an event's commas, and a locale's decimal commas, make more fields. The
 * unit and the event, two fields that are no numbers, anchor the rest. */
#include <ctype.h>
#include <string.h>

#include "adapters/formats/lines.h"
#include "adapters/formats/results/numeral.h"
#include "adapters/formats/results/perf_counts.h"
#include "adapters/formats/results/reader.h"

enum { MOST_FIELDS = 64, MOST_LINE_BYTES = 4096 };

struct row {
    char bytes[MOST_LINE_BYTES];
    const char *fields[MOST_FIELDS + 4]; /* "" past the last, so that a look ahead is safe */
    size_t count;
    char separator;
    struct text event;
    struct text place;
    struct perf_count parsed;
};

static void row_release(struct row *row)
{
    text_release(&row->event);
    text_release(&row->place);
}

static bool split(struct row *row, const struct text *line)
{
    if (line->length >= sizeof row->bytes || !strchr(line->data, row->separator))
        return false;
    char *rest = memcpy(row->bytes, line->data, line->length + 1);
    for (row->count = 0; rest && row->count < MOST_FIELDS;) {
        const char *field = strsep(&rest, (char[]){row->separator, '\0'});
        row->fields[row->count++] = field + strspn(field, " ");
    }
    for (size_t i = row->count; i < COUNT_OF(row->fields); i++)
        row->fields[i] = "";
    return true;
}

static bool is_digits(const char *field)
{
    return *field && !field[strspn(field, "0123456789")];
}

static bool is_number(const char *field)
{
    return isdigit((unsigned char)*field) && !field[strspn(field, "0123456789.,%")];
}

/* A number with decimals, in one field or two. Moves past it. */
static bool take_decimal(const struct row *row, size_t *at, bool split_in_two, double *value)
{
    AUTO_FREE char *joined = alloc_format("%s%s%s", row->fields[*at], split_in_two ? "," : "",
                                          split_in_two ? row->fields[*at + 1] : "");
    *at += 1 + (size_t)split_in_two;
    const char *rest;
    return numeral_read_ungrouped(joined, value, &rest) && !*rest;
}

static bool take_place_and_value(struct row *row, size_t unit)
{
    size_t at = 0;
    text_truncate(&row->place, 0);
    if (unit > 1 && (perf_time_length(row->fields[0]) || string_equal(row->fields[0], "summary")))
        text_append(&row->place, row->fields[at++]);
    if (at + 1 < unit && !is_number(row->fields[at])) {
        if (!*row->fields[at])
            return false;
        text_append_item(&row->place, " ", row->fields[at]);
        at += perf_id_has_cpus(row->fields[at]) ? 2 : 1;
    }
    row->parsed.status = perf_status_of(row->fields[at]);
    if (row->parsed.status != METRIC_OK)
        return at + 1 == unit;
    bool in_two = at + 2 == unit && row->separator == ',';
    return take_decimal(row, &at, in_two, &row->parsed.value) && at == unit;
}

static bool has_open_terms(const char *event)
{
    bool open = false;
    for (; *event; event++)
        open ^= *event == '/';
    return open;
}

/* Gives the position after the event and its cgroup. */
static size_t take_event(struct row *row, size_t at)
{
    AUTO(text) joined = {0};
    text_append(&joined, row->fields[at++]);
    while (at < row->count && has_open_terms(joined.data) && !is_number(row->fields[at]))
        text_printf(&joined, "%c%s", row->separator, row->fields[at++]);
    if (at < row->count && !is_number(row->fields[at]))
        text_printf(&joined, " %s", row->fields[at++]);
    text_trim_end(&joined);
    text_truncate(&row->event, 0);
    FOR_EACH (character, joined.data, joined.length)
        if (*character != '"') /* benchreg's own -x quotes */
            text_append_char(&row->event, *character);
    return at;
}

static bool take_running_percent(struct row *row, size_t at)
{
    bool commas = row->separator == ',';
    if (string_ends_with(row->fields[at], "%"))
        at++;
    else if (commas && is_number(row->fields[at + 1]) && string_ends_with(row->fields[at + 1], "%"))
        at += 2;
    if (!is_digits(row->fields[at++]))
        return false;
    bool in_two = commas && is_digits(row->fields[at]);
    const char *decimals = in_two ? row->fields[at + 1] : strpbrk(row->fields[at], ".,");
    return decimals && strlen(decimals) == (in_two ? 2 : 3) &&
           take_decimal(row, &at, in_two, &row->parsed.running_percent);
}

/* The position of the unit, or 0. */
static size_t find_anchor(struct row *row, const struct text *line)
{
    if (!split(row, line))
        return 0;
    for (size_t unit = 1; unit + 1 < row->count; unit++) {
        const char *value = row->fields[unit - 1];
        const char *event = row->fields[unit + 1];
        if ((is_number(value) || perf_status_of(value) != METRIC_OK) &&
            !is_number(row->fields[unit]) && !strchr(row->fields[unit], '"') && *event &&
            !is_number(event) && perf_status_of(event) == METRIC_OK &&
            perf_status_of(row->fields[unit]) == METRIC_OK)
            return unit;
    }
    return 0;
}

static bool parse(struct row *row, const struct text *line)
{
    size_t unit = find_anchor(row, line);
    row->parsed = (struct perf_count){.unit = row->fields[unit]};
    if (!unit || !take_place_and_value(row, unit) ||
        !take_running_percent(row, take_event(row, unit + 1)))
        return false;
    row->parsed.event = text_string(&row->event);
    row->parsed.place = text_string(&row->place);
    return true;
}

/* Tries each separator, and leaves the one that fits. */
static bool parse_any(struct row *row, const struct text *line)
{
    for (const char *separator = ";\t|,"; *separator; separator++) {
        row->separator = *separator;
        if (parse(row, line))
            return true;
    }
    return false;
}

/* That of the first line that is a count, or 0. */
static char find_separator(const struct text *content)
{
    AUTO(lines) lines = lines_of(content);
    AUTO(row) row = {0};
    while (lines_next_filled(&lines))
        if (parse_any(&row, &lines.line))
            return row.separator;
    return 0;
}

/* Of a line that is no count: whether it was meant as one. The rest are the command's own output,
 * or more of perf's derived metrics, whose first fields are empty. */
static bool is_damaged(const struct lines *lines, char separator)
{
    const char *line = lines->line.data;
    if (lines->unended && (isdigit((unsigned char)*line) || *line == '<'))
        return true;
    size_t separators = 0;
    for (const char *at = line; *at; at++)
        separators += *at == separator;
    return separators >= 4 && !strstr(line, (char[]){separator, separator, separator, '\0'});
}

static bool read_lines(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(row) row = {0};
    char separator = find_separator(content);
    if (!separator)
        return error_set(err, "no line is a count; perf prints them to standard error, or to -o "
                              "FILE. With -x, separate them by a comma, semicolon, tab or |");
    AUTO(lines) lines = lines_of(content);
    AUTO(perf_counts) counts = {.table = table};
    for (const char *line; (line = lines_next(&lines));) {
        if (string_starts_with(line, PERF_STARTED) && !perf_counts_start_run(&counts, err))
            return false;
        if (!*line || *line == '#')
            continue;
        if (parse_any(&row, &lines.line)) {
            if (!perf_counts_add(&counts, &row.parsed, err))
                return error_prefix(err, "line %zu", lines.number);
            continue;
        }
        if (is_damaged(&lines, separator))
            return lines_refuse(&lines, "a count as perf writes it", err);
        row.separator = separator;
        size_t unit = find_anchor(&row, &lines.line);
        if (unit && (unit == 1 || *row.fields[unit - 2]))
            import_table_note_unread(table, lines.number, NULL);
    }
    return perf_counts_flush(&counts, err);
}

static bool recognises(const struct text *content)
{
    return find_separator(content) != 0;
}

const struct results_reader perf_separated_reader = {"perf stat -x", .recognises_text = recognises,
                                                     .read_text = read_lines};
