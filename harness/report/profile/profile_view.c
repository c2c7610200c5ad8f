#include "harness/report/profile/profile_view.h"

#include <string.h>
#include <strings.h>

enum {
    SHOWS_ALL = SHOWS_CAVEATS | SHOWS_ANNOTATION | SHOWS_DIFFERENCE | SHOWS_THREADS | SHOWS_ROWS,
    TABLE_ROWS = 25,
};

static void picture_write(const struct page *page, const struct profile_view *view)
{
    (view->profile->snapshot_count && !view->base ? heap_plot_write : flame_graph_write)(page,
                                                                                         view);
}

static const struct profile_writer writers[] = {
    {"text", ".txt", SHOWS_ALL, TABLE_ROWS, .write = profile_page},
    {"markdown", ".md", SHOWS_ALL, TABLE_ROWS, .markdown = true, .write = profile_page},
    {"json", ".json", SHOWS_ALL, .write = profile_json_write},
    {"csv", ".csv", SHOWS_DIFFERENCE | SHOWS_ROWS, .write = profile_csv_write},
    {"svg", ".svg", SHOWS_CAVEATS | SHOWS_DIFFERENCE | SHOWS_THREADS, .write = picture_write},
    {"folded", ".folded", SHOWS_DIFFERENCE | SHOWS_THREADS, .write = folded_write},
    {"perf-script", ".perf", SHOWS_THREADS, .write = perf_script_write},
    {"chrome-trace", ".trace", SHOWS_THREADS, .prepare = chrome_trace_prepare,
     .write = chrome_trace_write},
};

char *profile_writers_able(enum writer_ability ability)
{
    struct text names = {0};
    FOR_EACH (writer, writers, COUNT_OF(writers))
        if ((writer->abilities & ability) == ability)
            text_append_item(&names, ", ", writer->name);
    return text_take(&names);
}

const struct profile_writer *profile_writer_choose(const char *name, const char *path,
                                                   struct error *err)
{
    const char *extension = path ? strrchr(path, '.') : NULL;
    FOR_EACH (writer, writers, COUNT_OF(writers))
        if (name ? strcasecmp(name, writer->name) == 0
                 : extension && strcasecmp(extension, writer->extension) == 0)
            return writer;
    if (!name)
        return &writers[0];
    AUTO_FREE char *names = profile_writers_able(0);
    error_set(err, "--format: a profile has no format '%s'; use one of %s", name, names);
    return NULL;
}
