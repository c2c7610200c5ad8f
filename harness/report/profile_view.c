#include "harness/report/profile_view.h"

#include <string.h>
#include <strings.h>

#include "harness/report/profile_page.h"
#include "harness/report/stack_text.h"

static const struct profile_writer formats[] = {
    {"text", ".txt", .for_people = true, .write = profile_page},
    {"markdown", ".md", .for_people = true, .markdown = true, .write = profile_page},
    {"folded", ".folded", .write = folded_write},
};

const struct profile_writer *profile_writer_choose(const char *name, const char *path,
                                                   struct error *err)
{
    const char *extension = path ? strrchr(path, '.') : NULL;
    AUTO(text) names = {0};
    FOR_EACH (format, formats, COUNT_OF(formats)) {
        if (name ? strcasecmp(name, format->name) == 0
                 : extension && strcasecmp(extension, format->extension) == 0)
            return format;
        text_append_item(&names, ", ", format->name);
    }
    if (!name)
        return &formats[0];
    error_set(err, "--format: a profile has no format '%s'; use one of %s", name, names.data);
    return NULL;
}
