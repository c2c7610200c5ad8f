#include "adapters/formats/profiles/perf_script_line.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

#define BLANKS " \t"
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

/* Where other fields are left out, only its column's width tells what a number is. Each width
 * includes the space before it. */
enum { PERIOD_WIDTH = 11, ADDRESS_WIDTH = 17, MOST_COMMAND_BYTES = 256 };

static char *skip_space(char *at)
{
    return at + strspn(at, BLANKS);
}

/* Of the number that follows `at`, with the space before it; 0 if that word is no number. */
static size_t width_of(const char *at, const char *digits)
{
    size_t space = strspn(at, BLANKS);
    size_t length = strspn(at + space, digits);
    return length && strchr(BLANKS, at[space + length]) ? space + length : 0;
}

/* Each of these gives the end of its field, or `at` if the field is not there. */
static char *take_ids(char *at, struct perf_heading *heading)
{
    char *end = skip_space(at);
    if (!isdigit((unsigned char)end[*end == '-']))
        return at;
    int64_t pid = strtoll(end, &end, 10);
    int64_t tid = *end == '/' ? strtoll(end + 1, &end, 10) : pid;
    if (!strchr(BLANKS, *end))
        return at;
    heading->pid = pid;
    heading->tid = tid;
    return end;
}

static char *take_cpu(char *at)
{
    char *open = skip_space(at);
    size_t length = *open == '[' ? strspn(open + 1, "-" DIGITS) : 0;
    return length && open[length + 1] == ']' ? open + length + 2 : at;
}

static char *take_time(char *at, struct perf_heading *heading)
{
    char *start = skip_space(at + width_of(at, "KUHGgMESp"));
    if (strspn(start, "-" DIGITS) == strlen("2000-01-01") && start[4] == '-')
        start = skip_space(start + 10 + width_of(start + 10, ":." DIGITS));
    size_t length = strspn(start, "." DIGITS);
    if (!length || start[length] != ':' || !strchr(BLANKS, start[length + 1]) ||
        !isfinite(strtod(start, NULL)))
        return at;
    heading->time_s = strtod(start, NULL);
    return start + length + 1;
}

static char *take_period(char *at, size_t least_width, struct perf_heading *heading)
{
    size_t width = width_of(at, DIGITS);
    if (!width || width < least_width || width >= ADDRESS_WIDTH)
        return at;
    heading->period = strtoull(at, NULL, 10);
    return at + width;
}

static bool take_fields(char *start, bool timed, struct perf_heading *heading)
{
    *heading = (struct perf_heading){.time_s = NAN, .event = ""};
    char *after_ids = take_ids(start, heading);
    char *at = take_cpu(after_ids);
    at = timed ? take_time(at, heading) : at;
    if (timed ? isnan(heading->time_s) : at == start)
        return false;
    /* In "pool 2 4100 cycles:", 4100 is the thread. */
    bool after_number = !timed && at == after_ids && !memchr(start, '/', (size_t)(at - start));
    at = take_period(at, after_number ? PERIOD_WIDTH : 0, heading);
    if (after_number && at == after_ids && width_of(start, DIGITS) >= PERIOD_WIDTH) {
        heading->pid = heading->tid = 0;
        take_period(start, PERIOD_WIDTH, heading);
    }
    char *event = skip_space(at);
    size_t length = strcspn(event, BLANKS);
    bool named = length > 1 && event[length - 1] == ':' && strspn(event, "." DIGITS) < length - 1;
    heading->rest = at;
    if (!named && !string_starts_with(event, PERF_RECORD_PREFIX))
        return !*event || (timed && after_ids != start) ||
               width_of(at, HEX_DIGITS) >= ADDRESS_WIDTH;
    heading->event = event;
    heading->rest = event + length + (!named && event[length]);
    event[length - named] = '\0';
    return true;
}

/* A command may hold spaces and numbers, so each word in turn is tried as the first field. */
bool perf_heading_parse(char *line, bool needs_time, struct perf_heading *heading)
{
    char *command = skip_space(line);
    for (int timed = 1; timed >= (needs_time ? 1 : 0); timed--) {
        char *end = timed ? command : command + strcspn(command, BLANKS);
        for (; *end && end - command < MOST_COMMAND_BYTES;
             end = skip_space(end), end += strcspn(end, BLANKS)) {
            if (take_fields(end, timed, heading)) {
                heading->command = end == command ? "" : command;
                *end = '\0';
                return true;
            }
        }
    }
    return false;
}

/* The bracket that `close` ends, if a blank stands before it: a file may be "/a/b (deleted)". */
static char *opening_of(const char *start, char *close)
{
    int depth = 0;
    for (char *at = close; at >= start; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth)
            return isblank((unsigned char)at[-1]) ? at : NULL;
    }
    return NULL;
}

static void cut_offset(char *name)
{
    char *offset = strrchr(name, '+');
    if (offset && string_starts_with(offset, "+0x") && !offset[3 + strspn(offset + 3, HEX_DIGITS)])
        *offset = '\0';
}

bool perf_line_has_address(const char *line)
{
    line += strspn(line, BLANKS);
    return width_of(line + (string_starts_with(line, "0x") ? 2 : 0), HEX_DIGITS);
}

bool perf_frame_parse(char *line, struct perf_frame *frame)
{
    if (!perf_line_has_address(line))
        return false;
    line = skip_space(line);
    char *symbol = skip_space(line + strcspn(line, BLANKS));
    *frame = (struct perf_frame){strtoull(line, NULL, 16), symbol, "", false};
    char *close = strrchr(symbol, ')');
    char *file = close ? opening_of(symbol, close) : NULL;
    /* More fields may follow a file, and more of a name may follow "void (int)". */
    if (file && (!close[1] || strchr("/[", file[1]))) {
        *file = *close = '\0';
        for (char *end = file; end > symbol && isblank((unsigned char)end[-1]);)
            *--end = '\0';
        cut_offset(file + 1);
        const char *name = basename(file + 1);
        frame->has_file = true;
        if (!string_equal(name, "inlined") && !string_equal(name, "[unknown]"))
            frame->module = name;
    }
    cut_offset(symbol);
    return true;
}

/* A data address, or a tracepoint's arguments, may stand before it. */
bool perf_heading_frame(const struct perf_heading *heading, struct perf_frame *frame)
{
    char *address = heading->rest;
    for (char *at = address; *at; at = skip_space(at), at += strcspn(at, BLANKS))
        if (width_of(at, HEX_DIGITS) >= ADDRESS_WIDTH)
            address = at;
    return perf_frame_parse(address, frame);
}
