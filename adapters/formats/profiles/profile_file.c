#include "adapters/formats/profiles/profile_file.h"

#include <string.h>

#include "adapters/formats/input.h"
#include "adapters/formats/profiles/folded.h"
#include "adapters/formats/profiles/ghc_heap.h"
#include "adapters/formats/profiles/ghc_prof.h"
#include "adapters/formats/profiles/gperftools.h"
#include "adapters/formats/profiles/perf_script.h"
#include "core/run/metric.h"

/* The least particular comes last. */
static const struct profile_format *const formats[] = {
    &ghc_prof_format, &ghc_heap_format, &gperftools_format, &perf_script_format, &folded_format,
};

static bool read_content(const char *name, const struct text *content, const char *event,
                         struct profile *profile, struct error *err)
{
    if (!content->length)
        return error_set(
            err, "%s is empty; a profiled program must end normally to write its profile", name);
    bool binary = strlen(content->data) < content->length;
    AUTO(text) titles = {0};
    FOR_EACH (entry, formats, COUNT_OF(formats)) {
        const struct profile_format *format = *entry;
        if ((format->binary || !binary) && format->recognises(content))
            return format->read(content, event, profile, err) ||
                   error_prefix(err, "%s, read as %s", name, format->name);
        text_append_item(&titles, ", ", format->name);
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
