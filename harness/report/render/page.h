/* Headings, lines and tables, written as terminal text, Markdown or HTML. All text is escaped here.
 */
#pragma once

#include "core/base/intern.h"
#include "core/base/text.h"

enum tone { TONE_PLAIN, TONE_FAINT, TONE_STRONG, TONE_GOOD, TONE_DOUBTFUL, TONE_BAD };
/* The CSS class of each. */
extern const char *const tone_names[];

struct page {
    struct text *out;
    bool markdown;
    bool html;
    bool color;
    bool verbose;
    const char *separator; /* of `stat -x`, or NULL */
    const char *project;   /* what a suite with no name is called, or NULL */
    size_t screen_columns; /* if there is room for more than the usual */
    size_t columns;        /* that headings, items and tables keep within; 0: no limit */
};

/* The same page with `columns` set, if it is terminal text and not verbose. */
struct page page_fitted(const struct page *page);

/* Adds to the current line. */
void page_span(const struct page *page, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
/* Ends the current line, less any space at its end. */
void page_end_line(const struct page *page);
/* Leaves one empty line, unless the page is empty. */
void page_gap(const struct page *page);
void page_heading(const struct page *page, enum tone tone, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* A strong line that items follow directly. */
void page_title(const struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
/* An item that loses its end rather than take a second line. */
void page_short_item(const struct page *page, enum tone tone, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* An item of a list. Lines after the first, such as a command's output, are set off as they are. */
void page_item(const struct page *page, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);

/* Cells fill the rows from left to right. The first row is the header. */
struct table {
    /* A letter for each column: l or r; or for one on the left that gives way in a table that is
     * too wide, m (a cell loses its middle), e (its end) or w (it stays whole, and ends the line).
     */
    const char *alignment;
    struct cell {
        char *text;
        enum tone tone;
    } * cells;
    size_t cell_count;
};

/* The titles are separated by commas. */
struct table table_with_columns(const char *titles, const char *alignment);
void table_cell(struct table *table, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
/* A cell for each string. */
#define TABLE_CELLS(table, tone, ...) table_cells(table, tone, TUPLE(__VA_ARGS__))
void table_cells(struct table *table, enum tone tone, const char *const *texts, size_t count);
/* Leaves out columns that are empty, and the whole table if it has no rows. */
void page_table(const struct page *page, const struct table *table);
void table_release(struct table *table);
