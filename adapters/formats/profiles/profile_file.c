#include "adapters/formats/profiles/profile_file.h"

#include <string.h>

#include "adapters/formats/input.h"
#include "adapters/formats/profiles/profile_format.h"
#include "core/run/metric.h"

#define ROW(title, format) {title, &(format)},
static const struct {
    const char *title;
    const struct profile_format *format;
} rows[] = {PROFILE_FORMATS(ROW)};

static bool read_content(const char *name, const struct text *content, const char *event,
                         struct profile *profile, struct error *err)
{
    if (!content->length)
        return error_set(
            err, "%s is empty; a profiled program must end normally to write its profile", name);
    bool binary = strlen(content->data) < content->length;
    AUTO(text) titles = {0};
    FOR_EACH (row, rows, COUNT_OF(rows)) {
        const struct profile_format *format = row->format;
        if ((format->binary || !binary) && format->recognises(content))
            return format->read(content, event, profile, err) ||
                   error_prefix(err, "%s, read as %s", name, row->title);
        text_append_item(&titles, ", ", row->title);
    }
    return error_set(err,
                     "%s is not a profile that benchreg reads, or is cut short; it reads %s, but "
                     "not pprof's protobuf or gperftools' heap profiles",
                     name, titles.data);
}

bool profile_read_event(const char *path, const char *event, struct profile *profile,
                        struct error *err)
{
    AUTO(input) input = {0};
    if (!input_open(&input, path, err) ||
        !input_read_all(&input, INPUT_MOST_FILE_BYTES, "; fold its stacks, to bring it under 1 GiB",
                        err))
        return error_prefix(err, "%s", input.name);
    profile->written_unix_s = S_ISREG(input.status.st_mode) ? input.status.st_mtime : 0;
    if (!read_content(input.name, &input.text, event, profile, err))
        return false;
    return !event || metric_name_is(profile->event, event) ||
           error_set(err, "%s holds %s, not %s; leave out --event", input.name, profile->event,
                     event);
}

bool profile_read_file(const char *path, struct profile *profile, struct error *err)
{
    return profile_read_event(path, NULL, profile, err);
}
