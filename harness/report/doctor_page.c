#include "harness/report/doctor_page.h"

#include <stdlib.h>

#include "harness/report/render/json.h"

void doctor_report_add(struct doctor_report *report, const char *name, enum tone tone,
                       const char *format, ...)
{
    FORMATTED(value, format);
    *ARRAY_PUSH(report->items, report->count) =
        (struct doctor_row){name, alloc_string(value), tone};
}

void doctor_page(const struct page *page, const struct doctor_report *report)
{
    AUTO(table) table = table_with_columns("check,finding", "ll");
    FOR_EACH (row, report->items, report->count) {
        table_cell(&table, TONE_PLAIN, "%s", row->name);
        table_cell(&table, row->tone, "%s", row->value);
    }
    page_table(page, &table);
    if (report->advice.count)
        page_heading(page, TONE_STRONG, "To measure more, or better:");
    FOR_EACH (paragraph, report->advice.items, report->advice.count) {
        page_gap(page);
        page_item(page, TONE_PLAIN, "%s", *paragraph);
    }
    page_end_line(page);
}

void doctor_json(const struct doctor_report *report, struct text *out)
{
    struct json_writer json = json_begin(out, JSON_INDENTED);
    json_open(&json, "checks", '{');
    FOR_EACH (row, report->items, report->count)
        json_put_text(&json, row->name, row->value);
    json_close(&json, '}');
    json_put_texts(&json, "advice", &report->advice);
    json_close(&json, '}');
}

void doctor_report_release(struct doctor_report *report)
{
    FOR_EACH (row, report->items, report->count)
        free(row->value);
    free(report->items);
    string_list_release(&report->advice);
}
