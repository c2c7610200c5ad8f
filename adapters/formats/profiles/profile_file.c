#include "adapters/formats/profiles/profile_file.h"

#include <string.h>
#include <sys/stat.h>

#include "adapters/formats/input_limits.h"
#include "adapters/formats/profiles/folded.h"
#include "adapters/formats/profiles/ghc_heap.h"
#include "adapters/formats/profiles/ghc_prof.h"
#include "adapters/formats/profiles/gperftools.h"
#include "adapters/formats/profiles/perf_script.h"
#include "adapters/os/files.h"
#include "core/run/metric.h"

/* The least particular comes last. */
static const struct profile_format *const formats[] = {
    &ghc_prof_format, &ghc_heap_format, &gperftools_format, &perf_script_format, &folded_format,
};

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

/* What people bring by mistake. */
static const struct {
    const char *magic;
    size_t length;
    const char *advice;
} lookalikes[] = {
    {MAGIC("PERFILE2"), "perf's own recording; give the text that `perf script` prints"},
    {MAGIC("\x1f\x8b"), "compressed; run gunzip on it, unless it is a pprof protobuf, which "
                        "cannot be read"},
    {MAGIC("\xff\xfe"), "UTF-16; save it as UTF-8"},
    {MAGIC("\xfe\xff"), "UTF-16; save it as UTF-8"},
    {MAGIC("\177ELF"), "a program; to profile it, put it after --"},
    {MAGIC("\x81rforpl\xff"), "a raw LLVM profile; run the program under --sampler llvm"},
    {MAGIC("heap profile:"), "a gperftools heap profile; only its CPU profiles can be read"},
};

static bool refuse_foreign(const char *path, struct error *err)
{
    AUTO(text) names = {0};
    FOR_EACH (format, formats, COUNT_OF(formats))
        text_append_item(&names, ", ", (*format)->name);
    return error_set(err, "%s is not a profile that benchreg reads, or is cut short; it reads %s",
                     path, text_string(&names));
}

static const struct profile_format *recognise(const char *path, const struct text *content,
                                              struct error *err)
{
    if (!content->length) {
        error_set(err, "%s is empty; a profiled program must end normally to write its profile",
                  path);
        return NULL;
    }
    FOR_EACH (other, lookalikes, COUNT_OF(lookalikes)) {
        if (content->length >= other->length &&
            !memcmp(content->data, other->magic, other->length)) {
            error_set(err, "%s is %s", path, other->advice);
            return NULL;
        }
    }
    bool binary = strlen(content->data) < content->length;
    FOR_EACH (format, formats, COUNT_OF(formats))
        if (((*format)->binary || !binary) && (*format)->recognises(content))
            return *format;
    refuse_foreign(path, err);
    return NULL;
}

bool profile_read_event(const char *path, const char *event, struct profile *profile,
                        struct error *err)
{
    if (string_equal(path, "-"))
        path = "/dev/stdin";
    struct stat status = {0};
    if (stat(path, &status) == 0 && status.st_size > INPUT_MOST_FILE_BYTES)
        return error_set(err, "%s is larger than the limit of 1 GiB; fold its stacks first", path);
    AUTO(text) content = {0};
    bool regular = S_ISREG(status.st_mode);
    if (!file_read(path, regular ? INPUT_MOST_FILE_BYTES : INPUT_MOST_PIPED_BYTES, &content, err))
        return !regular && content.length &&
               error_append(err, "; save it to a file, which may have 1 GiB");
    const struct profile_format *format = recognise(path, &content, err);
    if (!format)
        return false;
    profile->written_unix_s = regular ? status.st_mtime : 0;
    if (!format->read(&content, event, profile, err))
        return error_prefix(err, "%s, read as %s", path, format->name);
    if (event && !metric_name_is(profile->event, event))
        return error_set(err, "%s holds %s, not %s; leave out --event", path, profile->event,
                         event);
    return true;
}

bool profile_read_file(const char *path, struct profile *profile, struct error *err)
{
    return profile_read_event(path, NULL, profile, err);
}
