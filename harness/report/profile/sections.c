#include "harness/report/profile/sections.h"

#include "core/run/metric.h"
#include "harness/report/render/number.h"

enum { SECTIONS_SHOWN = 6 };

static double growth(const struct section_change *section)
{
    return section->head - section->base;
}

void sections_line(const struct page *page, const struct explanation *explanation)
{
    const struct section_change *sections = explanation->sections;
    size_t top = 0;
    size_t bottom = explanation->section_count;
    AUTO(text) line = {0};
    for (size_t shown = 0; top < bottom && (page->verbose || shown < SECTIONS_SHOWN); shown++) {
        bool rise = growth(&sections[top]) >= -growth(&sections[bottom - 1]);
        const struct section_change *section = &sections[rise ? top++ : --bottom];
        text_printf(&line, "%s%s %s", shown ? ", " : "", section->name,
                    number_delta(growth(section), UNIT_BYTES).text);
    }
    if (top < bottom)
        text_printf(&line, ", and %zu more", bottom - top);
    if (line.length)
        page_item(page, TONE_PLAIN, "by section: %s", line.data);
}

void sections_put_json(struct json_writer *json, const struct explanation *explanation)
{
    if (!explanation->section_count)
        return;
    json_open(json, "sections", '[');
    FOR_EACH (section, explanation->sections, explanation->section_count) {
        json_open(json, NULL, '{');
        json_put_text(json, "section", section->name);
        json_put_number(json, "delta", growth(section));
        json_put_number(json, "base", section->base);
        json_put_number(json, "head", section->head);
        json_close(json, '}');
    }
    json_close(json, ']');
}
