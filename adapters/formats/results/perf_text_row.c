#include "adapters/formats/results/perf_text_row.h"

#include <ctype.h>
#include <string.h>

#define BLANKS " \t"

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

static const char *take_word(const char *text, struct text *into)
{
    size_t length = strcspn(text, BLANKS);
    text_repeat(into, " ", into->length > 0);
    text_append_bytes(into, text, length);
    return skip_blanks(text + length);
}

static bool starts_a_value(const char *text)
{
    return isdigit((unsigned char)*text) || perf_status_of(text) != METRIC_OK;
}

static const char *take_place(const char *text, struct perf_text_row *row)
{
    row->timed = perf_time_length(text) > 0;
    if (row->timed)
        text = take_word(text, &row->place);
    if (!*text || *text == '#' || starts_a_value(text))
        return text;
    bool has_cpus = perf_id_has_cpus(text);
    text = take_word(text, &row->place);
    return has_cpus ? take_word(text, &row->place) : text;
}

static bool ends_the_names(const char *text)
{
    return !*text || strchr("#([", *text);
}

/* One space comes before a unit, and more before an event that has none. */
static bool take_names(const char *after_value, struct perf_text_row *row)
{
    const char *text = skip_blanks(after_value);
    if (text == after_value || ends_the_names(text))
        return false;
    bool close = text == after_value + 1;
    text = take_word(text, &row->event);
    AUTO(unit) unit = unit_of(row->event.data);
    if (!ends_the_names(text) && (close || string_equal(unit.name, UNIT_SECONDS))) {
        text_append(&row->unit, row->event.data);
        text_truncate(&row->event, 0);
        text = take_word(text, &row->event);
    }
    if (!ends_the_names(text))
        text = take_word(text, &row->event);
    if (*text == '[' && isalpha((unsigned char)text[1])) /* its PMU, with --no-merge */
        text = take_word(text, &row->event);
    if (string_starts_with(text, "(msec)") && !row->unit.length)
        text_append(&row->unit, "msec");
    struct numeral numeral;
    return ends_the_names(text) &&
           !(numeral_scan(row->event.data, &numeral) && strchr(BLANKS "%", *numeral.rest));
}

/* The last bracket, unless it has "+-" in it. Old versions have square ones. */
static double running_percent(const char *line)
{
    const char *open = line + strlen(line);
    while (open > line && !strchr("([", open[-1]))
        open--;
    double percent;
    bool read = open > line && numeral_read_ungrouped(skip_blanks(open), &percent, &open);
    return read && (string_equal(open, "%)") || string_equal(open, "%]")) ? percent : 100;
}

bool perf_text_row_parse(const char *line, struct perf_text_row *row)
{
    struct text *texts[] = {&row->place, &row->unit, &row->event};
    FOR_EACH (text, texts, COUNT_OF(texts))
        text_truncate(*text, 0);
    const char *value = take_place(skip_blanks(line), row);
    enum metric_status status = perf_status_of(value);
    if (!starts_a_value(value) || (status == METRIC_OK && !numeral_scan(value, &row->numeral)) ||
        !take_names(status == METRIC_OK ? row->numeral.rest : strchr(value, '>') + 1, row))
        return false;
    row->count = (struct perf_count){.event = row->event.data,
                                     .unit = text_string(&row->unit),
                                     .place = text_string(&row->place),
                                     .status = status,
                                     .running_percent = running_percent(line)};
    return true;
}

void perf_text_row_release(struct perf_text_row *row)
{
    text_release(&row->place);
    text_release(&row->unit);
    text_release(&row->event);
}
