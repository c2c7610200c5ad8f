/* What `doctor` found out about a machine. */
#pragma once

#include "core/base/string_list.h"
#include "harness/report/render/page.h"

struct findings {
    struct finding {
        const char *name;
        char *value;
        enum tone tone;
    } * items;
    size_t count;
    struct string_list advice;
};

void findings_add(struct findings *findings, const char *name, enum tone tone, const char *format,
                  ...) PRINTF_LIKE(4, 5);
void doctor_page(const struct page *page, const struct findings *findings);
void doctor_json(const struct findings *findings, struct text *out);
void findings_release(struct findings *findings);
