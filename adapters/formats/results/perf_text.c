/* `perf stat` as it prints for people. A block is a header, rows, and the elapsed time, whose
 * number alone tells the locale's decimal mark; so the rows wait for it. With -I there are only
 * rows. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "adapters/formats/lines.h"
#include "adapters/formats/results/perf_text_row.h"
#include "adapters/formats/results/reader.h"

#define HEADER "Performance counter stats for "
#define ELAPSED " seconds time elapsed"
#define TABLE "# Table of individual measurements"

struct block {
    struct perf_counts counts;
    bool headed;     /* the file has headers, so all outside a block is the command's output */
    bool open;       /* between a header and its elapsed time */
    bool in_table;   /* --table lists each run's elapsed time */
    bool just_ended; /* user and system time may follow */
    struct string_list rows;
    struct string_list table;
    struct string_list intervals;
    double user_s;
};

static void block_release(struct block *block)
{
    perf_counts_release(&block->counts);
    string_list_release(&block->rows);
    string_list_release(&block->table);
    string_list_release(&block->intervals);
}

static bool add_row(struct block *block, struct perf_text_row *row, char mark, struct error *err)
{
    if (row->count.status != METRIC_OK)
        return perf_counts_add(&block->counts, &row->count, err);
    if (!mark && numeral_is_ambiguous(&row->numeral))
        return error_set(err, "the mark in its number may be a decimal one or may group thousands, "
                              "and no other tells; use --decimal point or --decimal comma");
    if (!numeral_value(&row->numeral, (char)(mark ? mark : '.'), &row->count.value))
        return error_set(err, "that is no number where '%c' is the decimal mark", mark);
    return perf_counts_add(&block->counts, &row->count, err);
}

static bool add_rows(struct block *block, struct string_list *lines, char mark, struct error *err)
{
    AUTO(perf_text_row) row = {0};
    FOR_EACH (line, lines->items, lines->count)
        if (perf_text_row_parse(*line, &row) && !add_row(block, &row, mark, err))
            return error_prefix(err, "'%.60s'", *line);
    string_list_release(lines);
    return perf_counts_flush(&block->counts, err);
}

static bool end_intervals(struct block *block, struct error *err)
{
    char mark = block->counts.table->options->decimal_mark;
    AUTO(perf_text_row) row = {0};
    FOR_EACH (line, block->intervals.items, block->intervals.count)
        if (!mark && perf_text_row_parse(*line, &row) && row.count.status == METRIC_OK)
            mark = numeral_mark(&row.numeral);
    block->counts.run++;
    return add_rows(block, &block->intervals, mark, err);
}

/* Times are never grouped, so the only mark in one is the decimal mark. */
static char read_seconds(const char *line, double *seconds)
{
    return numeral_read_ungrouped(line, seconds, &line);
}

static bool add_seconds(struct block *block, const char *metric, double seconds, struct error *err)
{
    struct perf_count count = {metric, UNIT_SECONDS, "", .value = seconds,
                               .of_table = block->table.count > 0};
    return perf_counts_add(&block->counts, &count, err);
}

static bool end_block(struct block *block, const char *line, struct error *err)
{
    double seconds = 0;
    char mark = read_seconds(line, &seconds);
    if (!mark)
        return error_set(err, "the elapsed time is not a number");
    block->counts.run++;
    if (!block->table.count && !add_seconds(block, METRIC_WALL_TIME, seconds, err))
        return false;
    FOR_EACH (run, block->table.items, block->table.count)
        if (read_seconds(*run, &seconds) && !add_seconds(block, METRIC_WALL_TIME, seconds, err))
            return false;
    string_list_release(&block->table);
    block->open = block->in_table = false;
    block->just_ended = !block->intervals.count; /* after intervals, perf prints those as 0 */
    block->user_s = NAN;
    /* With --summary, the block is the sum of the intervals before it. */
    if (block->intervals.count)
        string_list_add(
            &block->counts.table->notes,
            "a block follows intervals, so it is taken as their summary, in their place");
    string_list_release(&block->intervals);
    return add_rows(block, &block->rows, mark, err);
}

static bool add_cpu_time(struct block *block, const char *line, struct error *err)
{
    double seconds = 0;
    if (!block->just_ended || !read_seconds(line, &seconds))
        return true;
    if (string_ends_with(line, "user")) {
        block->user_s = seconds;
        return add_seconds(block, METRIC_USER_TIME, seconds, err);
    }
    block->just_ended = false;
    return add_seconds(block, METRIC_SYS_TIME, seconds, err) &&
           (isnan(block->user_s) ||
            add_seconds(block, METRIC_CPU_TIME, block->user_s + seconds, err));
}

static bool refuse_cut(struct error *err)
{
    return error_set(err, "a block has no 'seconds time elapsed'; the file is cut short, so write "
                          "it again");
}

/* perf prints the command as it is, with any line ends. */
static char *take_subject(struct lines *lines, const char *start)
{
    struct text subject = {0};
    text_append(&subject, start);
    while (*text_string(&subject) == '\'' && !string_ends_with(text_string(&lines->line), "':") &&
           !string_ends_with(text_string(&lines->line), " runs):") && lines_next(lines))
        text_printf(&subject, "\n%s", text_string(&lines->line));
    return text_take(&subject);
}

static bool begin_block(struct block *block, struct lines *lines, const char *start,
                        struct error *err)
{
    if (block->open)
        return refuse_cut(err);
    AUTO_FREE char *subject = take_subject(lines, start);
    /* A process's id is another on each run, and so is no name. */
    const char *end = strrchr(subject, '\'');
    bool named = *subject == '\'' && end > subject + 1;
    alloc_replace(&block->counts.benchmark,
                  named ? alloc_substring(subject + 1, (size_t)(end - subject - 1)) : NULL);
    block->open = true;
    return true;
}

static bool keep_row(struct block *block, const struct lines *lines, const char *line,
                     struct error *err)
{
    AUTO(perf_text_row) row = {0};
    bool parsed = perf_text_row_parse(line, &row);
    if (parsed && row.timed)
        string_list_add(&block->intervals, line);
    else if (block->in_table && isdigit((unsigned char)*line))
        string_list_add(&block->table, line);
    else if (parsed && (block->open || !block->headed))
        string_list_add(&block->rows, line);
    else if (block->open && (isdigit((unsigned char)*line) || *line == '<'))
        return lines_refuse(lines, "a count and its event (--metric-only prints none)", err);
    else if (perf_time_length(line) || (isdigit((unsigned char)*line) && strstr(line, ELAPSED)) ||
             (block->open && !strchr("#(", *line)))
        import_table_note_unread(block->counts.table, lines->number, NULL);
    return true;
}

static bool read_line(struct block *block, struct lines *lines, struct error *err)
{
    const char *line = lines->line.data + strspn(lines->line.data, " \t");
    bool ok = true;
    if (string_starts_with(line, HEADER))
        ok = begin_block(block, lines, line + strlen(HEADER), err);
    else if (strstr(line, ELAPSED) && (block->open || !block->headed))
        ok = end_block(block, line, err);
    else if (string_ends_with(line, " seconds user") || string_ends_with(line, " seconds sys"))
        ok = add_cpu_time(block, line, err);
    else if (string_starts_with(line, PERF_STARTED))
        ok = end_intervals(block, err);
    else if (string_starts_with(line, TABLE))
        block->in_table = true;
    else
        return keep_row(block, lines, line, err);
    return ok || error_prefix(err, "at line %zu", lines->number);
}

static bool read_lines(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(lines) lines = lines_of(content);
    AUTO(block) block = {{.table = table}, .headed = strstr(text_string(content), HEADER)};
    while (lines_next(&lines))
        if (!read_line(&block, &lines, err))
            return false;
    if (block.rows.count && !block.intervals.count)
        string_list_add(&table->notes, "its last rows have no 'seconds time elapsed' below them, "
                                       "and are left out");
    return block.open ? refuse_cut(err) : end_intervals(&block, err);
}

static bool recognises(const struct text *content)
{
    const char *text = text_string(content);
    if (!strstr(text, HEADER) && !strstr(text, ELAPSED) && !strstr(text, " counts "))
        return false;
    AUTO(lines) lines = lines_of(content);
    for (const char *line; (line = lines_next(&lines));) {
        line += strspn(line, " \t");
        if (string_starts_with(line, HEADER) ||
            (isdigit((unsigned char)*line) && strstr(line, ELAPSED)) ||
            (*line == '#' && strstr(line, " time ") && string_ends_with(line, " events")))
            return true;
    }
    return false;
}

const struct results_reader perf_text_reader = {"perf stat", .recognises_text = recognises,
                                                .read_text = read_lines};
