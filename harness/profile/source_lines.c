#include "harness/profile/source_lines.h"

#include <string.h>

#include "adapters/formats/input.h"

enum { MOST_SOURCE_BYTES = 64 << 20, MOST_SOURCE_LINE = 200 };

/* The path comes from debug information, and could name a pipe or a device. */
static void read_source(const char *path, struct input *source)
{
    struct stat status;
    struct error ignored;
    input_release(source);
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && input_open(source, path, &ignored))
        input_read_all(source, MOST_SOURCE_BYTES, "", &ignored);
}

static char *line_of(const struct text *source, unsigned number)
{
    const char *line = number ? text_string(source) : NULL;
    for (; line && number > 1; number--)
        if ((line = strchr(line, '\n')))
            line++;
    if (!line)
        return NULL;
    line += strspn(line, " \t");
    size_t length = strcspn(line, "\r\n");
    char *copy = alloc_substring(line, length < MOST_SOURCE_LINE ? length : MOST_SOURCE_LINE);
    for (char *tab = copy; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return copy;
}

void source_lines_add(struct annotation *annotation, struct caveats *caveats)
{
    AUTO(input) source = {0};
    FOR_EACH (line, annotation->lines, annotation->line_count) {
        if (line == annotation->lines || !string_equal(line->file, line[-1].file))
            read_source(line->file, &source);
        if (source.text.length)
            line->source = line_of(&source.text, line->line);
        else
            caveats_add(caveats, CAVEAT_NO_SOURCE, "%s cannot be read", line->file);
    }
}
