/* Catch2's console reporter. A test case's title stands between rules, and its table below:
 *
 *     a long name, which                       (only where it is wrapped)
 *     goes on       100        208   7.19 ms   samples, iterations, and their estimated time
 *                344 ns     341 ns    349 ns   the mean and its bounds
 *                 19 ns      11 ns     29 ns   the standard deviation and its bounds
 *
 * With --benchmark-no-analysis, the first row ends in the mean and is the only one. */
#include <ctype.h>
#include <string.h>

#include "adapters/formats/results/printed.h"
#include "adapters/formats/results/reader.h"
#include "adapters/formats/results/reported.h"

#define HEADER "benchmark name  "
#define FAILED "Benchmark failed ("

enum { OTHER_COLUMNS = 44 /* a rule is so much longer than a name's column */, CELL_WIDTH = 13 };
enum place { OUTSIDE, IN_TITLE, IN_HEADER, AT_NAME, AT_MEAN, AT_DEVIATION };

struct scan {
    struct import_table *table;
    size_t line;
    enum place place;
    bool analysed;
    size_t name_width;
    struct text title;
    struct text name;
    size_t first_length; /* of the part of the name that is in its first row's first column */
    bool broken_word;    /* the name so far ends in a hyphen that Catch2 added */
};

static void scan_release(struct scan *scan)
{
    text_release(&scan->title);
    text_release(&scan->name);
}

static bool is_rule(const char *line, const char *character)
{
    size_t length = strspn(line, character);
    return length > OTHER_COLUMNS && !line[length];
}

/* Where the last so many words start; NULL if there are fewer. */
static const char *last_words(const char *line, int count)
{
    const char *at = line + strlen(line);
    for (; count; count--) {
        while (at > line && isblank((unsigned char)at[-1]))
            at--;
        if (at == line)
            return NULL;
        while (at > line && !isblank((unsigned char)at[-1]))
            at--;
    }
    return at;
}

static bool take_time(const char **at, struct amount *time)
{
    static const char *const units[] = {"ns", "us", "ms", "s", "m"};
    return printed_take_amount(at, false, time) &&
           name_index(units, COUNT_OF(units), time->unit) >= 0;
}

/* These give the end of the name's column, or NULL. */
static const char *parse_three_times(const char *line, struct amount *first)
{
    const char *start = last_words(line, 6);
    const char *at = start;
    struct amount bound;
    return at && take_time(&at, first) && take_time(&at, &bound) && take_time(&at, &bound) ? start
                                                                                           : NULL;
}

/* Its padding tells it from a time that the benchmark prints itself. */
static const char *parse_lone_time(const char *line, struct amount *time)
{
    const char *at = line;
    return strlen(line) == CELL_WIDTH && take_time(&at, time) && !*at ? line : NULL;
}

static const char *parse_counts(const char *line, struct amount *time)
{
    const char *start = last_words(line, 4);
    const char *at = last_words(line, 2);
    return start && start + strspn(start, "0123456789,. ") > at && take_time(&at, time) ? start
                                                                                        : NULL;
}

static void extend_name(struct scan *scan, const char *line, const char *end)
{
    AUTO_FREE char *piece = printed_trimmed(line, end);
    AUTO_FREE char *cell = printed_trimmed(piece, printed_column(piece, scan->name_width));
    if (!scan->name.length)
        scan->first_length = strlen(cell);
    if (!*piece || scan->name.length > IMPORT_MOST_NAME_BYTES)
        return;
    if (scan->broken_word && scan->name.length)
        text_truncate(&scan->name, scan->name.length - 1);
    text_append_item(&scan->name, scan->broken_word ? "" : " ", piece);
    scan->broken_word = strlen(piece) == scan->name_width && string_ends_with(piece, "-");
}

/* With no mean, it failed for that reason. */
static bool settle(struct scan *scan, const struct amount *mean, const char *why, struct error *err)
{
    AUTO_FREE char *name = alloc_format("%s%s%s", text_string(&scan->title),
                                        scan->title.length ? "/" : "", text_string(&scan->name));
    struct reported result = {scan->table, name, scan->line};
    scan->place = mean && scan->analysed ? AT_DEVIATION : AT_NAME;
    if (!scan->name.length) {
        import_table_note_unread(scan->table, scan->line, NULL);
        return true;
    }
    text_truncate(&scan->name, 0);
    if (!mean)
        return reported_fail(&result, why, err);
    return reported_add(&result, reported_cost(string_equal(mean->unit, "m") ? "min" : mean->unit),
                        mean->value, err);
}

/* A benchmark's own output follows its name, and then only the name's first row is certain. */
static bool read_row(struct scan *scan, const char *line, struct error *err)
{
    struct amount time;
    const char *end = strstr(line, FAILED);
    if (end) {
        if (scan->place == AT_NAME)
            extend_name(scan, line, end);
        return settle(scan, NULL, end, err);
    }
    end = scan->analysed ? parse_three_times(line, &time) : parse_lone_time(line, &time);
    if (end) {
        if (scan->place == AT_DEVIATION) {
            scan->place = AT_NAME;
            return true;
        }
        if (scan->place == AT_MEAN)
            extend_name(scan, line, end);
        else if (scan->name.length)
            text_truncate(&scan->name, scan->first_length);
        return settle(scan, &time, NULL, err);
    }
    if (!(end = parse_counts(line, &time))) {
        if (scan->place == AT_NAME)
            extend_name(scan, line, line + strlen(line));
        return true;
    }
    if (scan->place == AT_MEAN && !settle(scan, NULL, REPORTED_NO_RESULT, err))
        return false;
    if (end == printed_skip_blanks(line) && scan->name.length)
        text_truncate(&scan->name, scan->first_length);
    extend_name(scan, line, end);
    scan->place = AT_MEAN;
    return scan->analysed || settle(scan, &time, NULL, err);
}

static bool leave_table(struct scan *scan, struct error *err)
{
    bool ok = scan->place != AT_MEAN || settle(scan, NULL, REPORTED_NO_RESULT, err);
    text_truncate(&scan->name, 0);
    scan->place = OUTSIDE;
    return ok;
}

static bool is_header(const char *line)
{
    return string_starts_with(line, HEADER) && strstr(line, " iterations ");
}

static bool read_line(struct scan *scan, const char *line, struct error *err)
{
    bool ok = true;
    if (is_rule(line, "-") && (scan->place == IN_TITLE || scan->place == IN_HEADER)) {
        scan->name_width = strlen(line) - OTHER_COLUMNS;
        scan->place = scan->place == IN_HEADER ? AT_NAME : OUTSIDE;
    } else if (is_rule(line, "-")) {
        ok = leave_table(scan, err);
        text_truncate(&scan->title, 0);
        scan->place = IN_TITLE;
    } else if (is_header(line)) {
        ok = leave_table(scan, err);
        scan->analysed = !string_ends_with(line, " mean");
        scan->place = IN_HEADER;
    } else if (scan->place == IN_TITLE) { /* a section is indented by two */
        if (*line && scan->title.length <= IMPORT_MOST_NAME_BYTES)
            text_append_item(&scan->title, strspn(line, " ") == 2 ? "/" : " ",
                             printed_skip_blanks(line));
    } else if (string_ends_with(line, ": FAILED:") && scan->title.length) {
        ok = leave_table(scan, err) &&
             reported_fail(&(struct reported){scan->table, scan->title.data, 0},
                           "Catch2 says that the test failed", err);
    } else if (is_rule(line, "=")) {
        ok = leave_table(scan, err);
    } else if (scan->place >= AT_NAME) {
        ok = read_row(scan, line, err);
    }
    return ok;
}

static bool read_text(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(lines) lines = lines_of(content);
    AUTO(scan) scan = {.table = table};
    for (const char *line; (line = printed_next(&lines));) {
        scan.line = lines.number;
        if (lines.unended && scan.place == AT_NAME && string_ends_with(line, " m"))
            return lines_refuse(&lines, "a whole row", err); /* or ms would be minutes */
        if (!read_line(&scan, line, err))
            return error_prefix(err, "line %zu", lines.number);
    }
    return leave_table(&scan, err);
}

static bool recognises(const struct text *content)
{
    return printed_any(content, HEADER, is_header);
}

const struct results_reader catch2_console_reader = {"Catch2", .recognises_text = recognises,
                                                     .read_text = read_text};
