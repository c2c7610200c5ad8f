/* What `doctor` found out about a machine. */
#pragma once

#include "core/base/string_list.h"
#include "harness/report/render/page.h"

struct doctor_report {
    struct doctor_row {
        const char *name;
        char *value;
        enum tone tone;
    } * items;
    size_t count;
    struct string_list advice;
};

void doctor_report_add(struct doctor_report *report, const char *name, enum tone tone,
                       const char *format, ...) PRINTF_LIKE(4, 5);
void doctor_page(const struct page *page, const struct doctor_report *report);
void doctor_json(const struct doctor_report *report, struct text *out);
void doctor_report_release(struct doctor_report *report);
