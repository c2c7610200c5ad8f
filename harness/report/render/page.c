#include "harness/report/render/page.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/base/string_list.h"
#include "harness/report/render/escape.h"
#include "harness/report/render/fit.h"
#include "harness/report/render/html.h"

enum { INDENT = 2, LEAST_SHORTENED = 12 };

const char *const tone_names[] = {
    [TONE_PLAIN] = "plain", [TONE_FAINT] = "faint",       [TONE_STRONG] = "strong",
    [TONE_GOOD] = "good",   [TONE_DOUBTFUL] = "doubtful", [TONE_BAD] = "bad"};

static bool starts_block(const struct text *out)
{
    size_t end = out->length;
    if (end >= 2 && string_equal(out->data + end - 2, "- "))
        end -= 2;
    return !end || out->data[end - 1] == '\n';
}

static void put(const struct page *page, enum tone tone, const char *string)
{
    static const char *const colors[] = {[TONE_FAINT] = "2",
                                         [TONE_STRONG] = "1",
                                         [TONE_GOOD] = "32",
                                         [TONE_DOUBTFUL] = "33",
                                         [TONE_BAD] = "1;31"};
    if (page->html) {
        html_element(page->out, "span", tone_names[tone], "%s", string);
        return;
    }
    if (page->markdown) {
        const char *mark = *string && (tone == TONE_BAD || tone == TONE_STRONG) ? "**" : "";
        text_append(page->out, mark);
        (starts_block(page->out) ? escape_markdown_block : escape_markdown)(page->out, string);
        text_append(page->out, mark);
        return;
    }
    bool colored = page->color && tone != TONE_PLAIN && *string;
    if (colored)
        text_printf(page->out, "\033[%sm", colors[tone]);
    escape_line(page->out, string);
    if (colored)
        text_append(page->out, "\033[0m");
}

/* Goes on from column `at`. */
static void put_wrapped(const struct page *page, enum tone tone, const char *string, size_t at)
{
    if (!page->columns) {
        put(page, tone, string);
        return;
    }
    AUTO(string_list) lines = {0};
    fit_wrap(string, page->columns - at, page->columns - at - INDENT, &lines);
    FOR_EACH (line, lines.items, lines.count) {
        if (line > lines.items) {
            page_end_line(page);
            text_repeat(page->out, " ", at + INDENT);
        }
        put(page, tone, *line);
    }
}

struct page page_fitted(const struct page *page)
{
    struct page fitted = *page;
    if (!page->markdown && !page->html && !page->verbose)
        fitted.columns = MAX(page->screen_columns, USUAL_COLUMNS);
    return fitted;
}

void page_span(const struct page *page, enum tone tone, const char *format, ...)
{
    FORMATTED(string, format);
    put(page, tone, string);
}

void page_end_line(const struct page *page)
{
    text_trim_end(page->out);
    text_append_char(page->out, '\n');
}

void page_gap(const struct page *page)
{
    text_trim_end(page->out);
    if (page->out->length)
        text_append(page->out, "\n\n");
}

void page_heading(const struct page *page, enum tone tone, const char *format, ...)
{
    FORMATTED(string, format);
    page_gap(page);
    if (page->html) {
        html_element(page->out, "h3", tone_names[tone], "%s", string);
        return;
    }
    if (page->markdown)
        text_append(page->out, "### ");
    put_wrapped(page, page->markdown ? TONE_PLAIN : tone, string, 0);
    text_append(page->out, page->markdown ? "\n\n" : "\n");
}

void page_title(const struct page *page, const char *format, ...)
{
    FORMATTED(string, format);
    page_gap(page);
    put_wrapped(page, TONE_STRONG, string, 0);
    text_append_char(page->out, '\n');
}

void page_short_item(const struct page *page, enum tone tone, const char *format, ...)
{
    FORMATTED(string, format);
    if (page->columns)
        alloc_replace(&string, fit_shorten(string, page->columns - INDENT, false));
    page_item(page, tone, "%s", string);
}

void page_item(const struct page *page, enum tone tone, const char *format, ...)
{
    FORMATTED(string, format);
    char *rest = strchr(string, '\n');
    if (rest)
        *rest++ = '\0';
    if (page->html) {
        html_element(page->out, "p", tone_names[tone], "%s", string);
        if (rest)
            html_preformatted(page->out, rest);
        return;
    }
    text_append(page->out, page->markdown ? "- " : "  ");
    put_wrapped(page, tone, string, INDENT);
    if (rest) {
        /* Unlike a fence, an indented block has no end that the text could supply. */
        const char *indent = page->markdown ? "      " : "  ";
        text_printf(page->out, "%s%s", page->markdown ? "\n\n" : "\n", indent);
        escape_lines(page->out, rest, indent);
    }
    text_append_char(page->out, '\n');
}

struct table table_with_columns(const char *titles, const char *alignment)
{
    struct table table = {.alignment = alignment};
    AUTO(string_list) list = {0};
    string_list_split(&list, titles, strlen(titles), ',');
    FOR_EACH (title, list.items, list.count)
        table_cell(&table, TONE_FAINT, "%s", *title);
    return table;
}

void table_cell(struct table *table, enum tone tone, const char *format, ...)
{
    FORMATTED(string, format);
    *ARRAY_PUSH(table->cells, table->cell_count) = (struct cell){alloc_string(string), tone};
}

void table_cells(struct table *table, enum tone tone, const char *const *texts, size_t count)
{
    FOR_EACH (text, texts, count)
        table_cell(table, tone, "%s", string_or_empty(*text));
}

/* 0 for a column that has nothing but its title. */
static size_t *column_widths(const struct table *table, size_t columns)
{
    size_t *widths = alloc_zeroed(columns, sizeof *widths);
    for (size_t i = table->cell_count; i-- > 0;) {
        size_t width = fit_width(table->cells[i].text);
        if (width > widths[i % columns] && (i >= columns || widths[i]))
            widths[i % columns] = width;
    }
    return widths;
}

/* Takes from the widest of the columns that give way, until the table fits or none can. */
static void narrow_columns(const struct table *table, size_t *widths, size_t room)
{
    size_t columns = strlen(table->alignment);
    size_t total = 0;
    for (size_t i = 0; i < columns; i++) {
        if (strchr("mew", table->alignment[i]))
            widths[i] = MIN(widths[i], room - INDENT);
        total += widths[i] ? INDENT + widths[i] : 0;
    }
    for (; total > room; total--) {
        size_t *widest = NULL;
        for (size_t i = 0; i < columns; i++) {
            char kind = table->alignment[i];
            size_t least = MAX(fit_width(table->cells[i].text), kind == 'w' ? 0U : LEAST_SHORTENED);
            if (strchr("mew", kind) && widths[i] > least && (!widest || widths[i] >= *widest))
                widest = &widths[i];
        }
        if (!widest)
            return;
        --*widest;
    }
}

/* A cell whose place is taken, or lies past the margin, starts another line. */
static void put_text_row(const struct page *page, const struct cell *row, const char *alignment,
                         const size_t *widths)
{
    size_t at = 0;
    size_t edge = 0;
    for (size_t i = 0; alignment[i]; i++) {
        if (!widths[i])
            continue;
        size_t room = !page->columns               ? 0
                      : strchr("me", alignment[i]) ? widths[i]
                                                   : page->columns - INDENT;
        AUTO_FREE char *shown = fit_shorten(row[i].text, room, alignment[i] != 'e');
        size_t width = display_width(shown);
        size_t start = edge + INDENT + (alignment[i] == 'r' ? widths[i] - width : 0);
        edge += INDENT + widths[i];
        if (!*shown)
            continue;
        if (page->columns)
            start = MIN(start, page->columns - width);
        if (start < at + INDENT) {
            page_end_line(page);
            at = 0;
        }
        text_repeat(page->out, " ", start - at);
        put(page, row[i].tone, shown);
        at = start + width;
    }
    page_end_line(page);
}

/* A NULL row is the rule under the header. */
static void put_markdown_row(const struct page *page, const struct cell *row, const char *alignment,
                             const size_t *widths)
{
    for (size_t i = 0; alignment[i]; i++) {
        if (!widths[i])
            continue;
        text_append(page->out, "| ");
        if (row)
            put(page, row[i].tone, row[i].text);
        else
            text_append(page->out, alignment[i] == 'r' ? "--:" : "---");
        text_append_char(page->out, ' ');
    }
    text_append(page->out, "|\n");
}

static void put_html_table(const struct page *page, const struct table *table, const size_t *widths)
{
    size_t columns = strlen(table->alignment);
    text_append(page->out, "<div class=\"scroller\" tabindex=\"0\"><table>");
    for (size_t i = 0; i < table->cell_count; i++) {
        AUTO_FREE char *classes =
            alloc_format("%s%s", tone_names[table->cells[i].tone],
                         table->alignment[i % columns] == 'r' ? " figure" : "");
        if (i % columns == 0)
            text_append(page->out, "\n<tr>");
        if (widths[i % columns])
            html_element(page->out, i < columns ? "th" : "td", classes, "%s", table->cells[i].text);
    }
    text_append(page->out, "</table></div>\n");
}

void page_table(const struct page *page, const struct table *table)
{
    size_t columns = strlen(table->alignment);
    if (!columns || table->cell_count <= columns)
        return;
    AUTO_FREE size_t *widths = column_widths(table, columns);
    page_gap(page);
    if (page->html) {
        put_html_table(page, table, widths);
        return;
    }
    if (page->columns)
        narrow_columns(table, widths, page->columns);
    for (size_t first = 0; first + columns <= table->cell_count; first += columns) {
        (page->markdown ? put_markdown_row : put_text_row)(page, &table->cells[first],
                                                           table->alignment, widths);
        if (page->markdown && !first)
            put_markdown_row(page, NULL, table->alignment, widths);
    }
    page_gap(page);
}

void table_release(struct table *table)
{
    FOR_EACH (cell, table->cells, table->cell_count)
        free(cell->text);
    free(table->cells);
    *table = (struct table){0};
}
