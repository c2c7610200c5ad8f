#include "harness/profile/source_lines.h"

#include <string.h>

#include "adapters/symbols/disassemble.h"

#define CAVEAT_NO_INSTRUCTIONS "no-instructions"

enum { MOST_SOURCE_BYTES = 64 << 20, MOST_SOURCE_LINE = 200 };

/* The path comes from debug information, and could name a pipe, a device, or a file of /proc
 * such as our own environment. Those have no size. */
const char *source_file_text(struct source_file *source, const char *path)
{
    struct stat status;
    struct error ignored;
    if (!string_equal(source->path, path)) {
        source_file_release(source);
        source->path = alloc_string(path);
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
            status.st_size <= MOST_SOURCE_BYTES &&
            input_open(&source->input, source->path, &ignored))
            input_read_all(&source->input, MOST_SOURCE_BYTES, "", &ignored);
    }
    return text_string(&source->input.text);
}

char *source_file_line(struct source_file *source, const char *path, unsigned number)
{
    const char *line = source_file_text(source, path);
    if (!*line || !number)
        return NULL;
    for (; number > 1; number--, line++)
        if (!(line = strchr(line, '\n')))
            return NULL;
    line += strspn(line, " \t");
    size_t length = strcspn(line, "\r\n");
    char *copy = alloc_substring(line, length < MOST_SOURCE_LINE ? length : MOST_SOURCE_LINE);
    for (char *tab = copy; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return copy;
}

void source_file_release(struct source_file *source)
{
    input_release(&source->input);
    free(source->path);
    *source = (struct source_file){0};
}

static void add_instructions(struct annotation *annotation, struct caveats *caveats)
{
    AUTO_FREE uint64_t *addresses =
        alloc_zeroed(annotation->address_cost_count + 1, sizeof *addresses);
    size_t count = 0;
    FOR_EACH (entry, annotation->address_costs, annotation->address_cost_count)
        if (entry->address)
            addresses[count++] = entry->address;
    struct error err;
    if (count && !annotation->binary)
        caveats_add(
            caveats, CAVEAT_NO_INSTRUCTIONS,
            "there are no instructions, because the profile leads to no file with the code");
    else if (count &&
             !disassemble(annotation->binary, addresses, count, &annotation->instructions, &err))
        caveats_add(caveats, CAVEAT_NO_INSTRUCTIONS, "there are no instructions: %s", err.message);
}

void source_lines_add(struct annotation *annotation, struct caveats *caveats)
{
    AUTO(source_file) source = {0};
    FOR_EACH (line, annotation->lines, annotation->line_count) {
        line->source = source_file_line(&source, line->file, line->line);
        if (!*source_file_text(&source, line->file))
            caveats_add(caveats, CAVEAT_NO_SOURCE, "%s cannot be read", line->file);
    }
    add_instructions(annotation, caveats);
}
