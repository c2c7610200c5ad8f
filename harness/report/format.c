#include "harness/report/format.h"

#include <string.h>
#include <strings.h>

#include "harness/report/history/history_page.h"
#include "harness/report/result/csv.h"
#include "harness/report/result/document.h"
#include "harness/report/result/junit.h"
#include "harness/report/result/result_html.h"
#include "harness/report/result/stat_page.h"
#include "harness/report/result/verdict_page.h"

static void write_page(const struct page *page, const struct result *result)
{
    if (result->kind == RESULT_HISTORY)
        history_page(page, result);
    else if (result->kind == RESULT_STAT)
        stat_page(page, result);
    else
        verdict_page(page, result);
    page_end_line(page);
}

static void write_json(const struct page *page, const struct result *result)
{
    document_put(&(struct json_writer){.out = page->out, .layout = JSON_INDENTED}, NULL, result,
                 true);
}

static void write_html(const struct page *page, const struct result *result)
{
    AUTO(text) plain = {0};
    write_page(&(struct page){.out = &plain, .verbose = true, .project = page->project}, result);
    result_html(
        &(struct page){
            .out = page->out, .html = true, .verbose = page->verbose, .project = page->project},
        result, plain.data);
}

static const struct format formats[] = {
    {"text", ".txt", .for_people = true, .write = write_page},
    {"json", ".json", .write = write_json},
    {"markdown", ".md", .for_people = true, .markdown = true, .write = write_page},
    {"csv", ".csv", .write = csv_write},
    {"junit", ".xml", .write = junit_write},
    {"html", ".html", .shows_pictures = true, .write = write_html},
};

const struct format *format_choose(const char *name, const char *path, struct error *err)
{
    const char *extension = path ? strrchr(path, '.') : NULL;
    if (extension && strcasecmp(extension, ".htm") == 0)
        extension = ".html";
    AUTO(text) names = {0};
    FOR_EACH (format, formats, COUNT_OF(formats)) {
        if (name ? strcasecmp(name, format->name) == 0
                 : extension && strcasecmp(extension, format->extension) == 0)
            return format;
        text_append_item(&names, ", ", format->name);
    }
    if (!name)
        return &formats[0];
    error_set(err, "--format: there is no format '%s'; use one of %s", name, text_string(&names));
    return NULL;
}

const struct format *format_at(size_t index)
{
    return index < COUNT_OF(formats) ? &formats[index] : NULL;
}
