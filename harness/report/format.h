/* The formats in which a result can be written. */
#pragma once

#include "core/base/error.h"
#include "core/verdict/result.h"
#include "harness/report/render/page.h"

struct format {
    const char *name;
    const char *extension;
    bool for_people;
    bool markdown;
    bool shows_pictures;
    void (*write)(const struct page *page, const struct result *result);
};

/* By `name` if there is one, else by the extension of `path`, else text. Both may be NULL. */
const struct format *format_choose(const char *name, const char *path, struct error *err);
/* NULL past the last. */
const struct format *format_at(size_t index);
