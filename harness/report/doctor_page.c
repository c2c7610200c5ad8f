#include "harness/report/doctor_page.h"

#include <stdlib.h>

#include "harness/report/render/json.h"

void findings_add(struct findings *findings, const char *name, enum tone tone, const char *format,
                  ...)
{
    FORMATTED(value, format);
    *ARRAY_PUSH(findings->items, findings->count) =
        (struct finding){name, alloc_string(value), tone};
}

void doctor_page(const struct page *page, const struct findings *findings)
{
    AUTO(table) table = table_with_columns("check,finding", "ll");
    FOR_EACH (finding, findings->items, findings->count) {
        table_cell(&table, TONE_PLAIN, "%s", finding->name);
        table_cell(&table, finding->tone, "%s", finding->value);
    }
    page_table(page, &table);
    if (findings->advice.count)
        page_heading(page, TONE_STRONG, "To measure more, or better:");
    FOR_EACH (paragraph, findings->advice.items, findings->advice.count) {
        page_gap(page);
        page_item(page, TONE_PLAIN, "%s", *paragraph);
    }
    page_end_line(page);
}

void doctor_json(const struct findings *findings, struct text *out)
{
    struct json_writer json = json_begin(out, JSON_INDENTED);
    json_open(&json, "checks", '{');
    FOR_EACH (finding, findings->items, findings->count)
        json_put_text(&json, finding->name, finding->value);
    json_close(&json, '}');
    json_put_texts(&json, "advice", &findings->advice);
    json_close(&json, '}');
}

void findings_release(struct findings *findings)
{
    FOR_EACH (finding, findings->items, findings->count)
        free(finding->value);
    free(findings->items);
    string_list_release(&findings->advice);
}
