#include "adapters/formats/profiles/perf_script.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/formats/lines.h"
#include "core/run/metric.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

/* COMMAND [PID/]TID [[CPU]] [SECONDS:] [PERIOD] [EVENT:] [ADDRESS SYMBOL (FILE)] */
struct heading {
    char *command;
    int64_t pid;
    int64_t tid;
    double time_s;
    uint64_t period; /* 0 if it is not shown */
    char *event;
    char *rest;
};

struct frame {
    uint64_t address;
    const char *symbol;
    const char *module;
};

struct reader {
    struct lines lines;
    struct profile *profile;
    char *event; /* the one that is read */
    size_t sample_count;
    bool has_chains;

    bool open; /* a heading has been seen, and its sample not yet added */
    bool wanted;
    bool on_heading; /* its only frame so far stood on the heading's line */
    size_t thread;
    double time_s;
    double cost;
    size_t *functions; /* innermost first */
    size_t depth;
    uint64_t address;
    char *source; /* FILE:LINE of the innermost frame, with -F +srcline */
};

static char *skip_space(char *at)
{
    return at + strspn(at, " \t");
}

/* Each of these gives what follows the field, or `at` if the field is not there. */
static char *take_ids(char *at, struct heading *heading)
{
    if (!isdigit((unsigned char)at[*at == '-']))
        return at;
    char *end;
    heading->pid = heading->tid = strtoll(at, &end, 10);
    if (*end == '/')
        heading->tid = strtoll(end + 1, &end, 10);
    return !*end || isblank((unsigned char)*end) ? skip_space(end) : at;
}

static char *take_cpu(char *at)
{
    size_t length = *at == '[' ? strspn(at + 1, "-" DIGITS) : 0;
    return length && at[length + 1] == ']' ? skip_space(at + length + 2) : at;
}

static char *take_time(char *at, struct heading *heading)
{
    size_t length = strspn(at, "." DIGITS);
    heading->time_s = length && at[length] == ':' ? strtod(at, NULL) : NAN;
    if (isfinite(heading->time_s))
        return skip_space(at + length + 1);
    heading->time_s = NAN;
    return at;
}

static char *take_period(char *at, struct heading *heading)
{
    size_t length = strspn(at, DIGITS);
    bool there = length && isblank((unsigned char)at[length]);
    heading->period = there ? strtoull(at, NULL, 10) : 0;
    return there ? skip_space(at + length) : at;
}

static bool take_fields(char *at, struct heading *heading)
{
    char *after_ids = take_ids(at, heading);
    if (after_ids == at)
        return false;
    char *event = take_period(take_time(take_cpu(after_ids), heading), heading);
    size_t length = strcspn(event, " \t");
    bool is_record = string_starts_with(event, "PERF_RECORD_");
    bool named = length > 1 && event[length - 1] == ':' && strspn(event, "." DIGITS) < length - 1;
    if (!named && !is_record && *event)
        return false;
    heading->event = event;
    heading->rest = skip_space(event + length);
    event[length - named] = '\0';
    return true;
}

/* A command may hold spaces and numbers, so each word in turn is tried as the thread's id. */
static bool parse_heading(char *line, struct heading *heading)
{
    heading->command = skip_space(line);
    for (char *end = heading->command; *(end += strcspn(end, " \t")); end = skip_space(end)) {
        if (take_fields(skip_space(end), heading)) {
            *end = '\0';
            return true;
        }
    }
    return false;
}

/* The bracket that the last character closes: a file may be "/a/b (deleted)". */
static char *last_bracket(char *start)
{
    int depth = 0;
    for (char *at = start + strlen(start); at-- > start;) {
        depth += (*at == ')') - (*at == '(');
        if (depth <= 0)
            return *at == '(' && !depth && isblank((unsigned char)at[-1]) ? at : NULL;
    }
    return NULL;
}

/* ADDRESS [SYMBOL[+0xOFFSET]] [(FILE)] */
static bool parse_frame(char *line, bool needs_file, struct frame *frame)
{
    line = skip_space(line);
    size_t digits = strspn(line, HEX_DIGITS);
    if (!digits || !isblank((unsigned char)line[digits]))
        return false;
    char *symbol = skip_space(line + digits);
    char *file = last_bracket(symbol);
    if (!file && needs_file)
        return false;
    *frame = (struct frame){strtoull(line, NULL, 16), UNKNOWN_FUNCTION, ""};
    if (file) {
        file[-1] = file[strlen(file) - 1] = '\0';
        const char *slash = strrchr(file, '/');
        const char *name = slash ? slash + 1 : file + 1;
        if (!string_equal(name, "inlined") && !string_equal(name, "[unknown]"))
            frame->module = name;
    }
    char *offset = strrchr(symbol, '+');
    if (offset && string_starts_with(offset, "+0x") && !offset[3 + strspn(offset + 3, HEX_DIGITS)])
        *offset = '\0';
    if (*symbol && symbol != file)
        frame->symbol = symbol;
    return true;
}

static void add_frame(struct reader *reader, const struct frame *frame)
{
    if (!reader->wanted)
        return;
    if (!reader->depth)
        reader->address = frame->address;
    *ARRAY_PUSH(reader->functions, reader->depth) =
        profile_function(reader->profile, frame->symbol, frame->module);
}

static void charge_spot(struct reader *reader)
{
    size_t position = profile_spot(reader->profile, reader->functions[0], reader->address);
    struct profile_spot *spot = &reader->profile->spots[position];
    spot->self += reader->cost;
    const char *colon = reader->source ? strrchr(reader->source, ':') : NULL;
    unsigned line = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
    if (line && !spot->file) {
        spot->file = alloc_substring(reader->source, (size_t)(colon - reader->source));
        spot->line = line;
    }
}

static void end_sample(struct reader *reader)
{
    if (reader->open && reader->wanted) {
        if (reader->depth)
            charge_spot(reader);
        else
            add_frame(reader, &(struct frame){0, UNKNOWN_FUNCTION, ""});
        size_t node = PROFILE_ROOT;
        while (reader->depth)
            node = profile_node(reader->profile, reader->thread, node,
                                reader->functions[--reader->depth]);
        profile_add_sample(reader->profile, node, reader->cost, reader->time_s);
        reader->sample_count++;
    }
    alloc_replace(&reader->source, NULL);
    reader->open = false;
}

static void begin_sample(struct reader *reader, const struct heading *heading)
{
    struct profile *profile = reader->profile;
    const char *event = *heading->event ? heading->event : "samples";
    bool is_record = string_starts_with(event, "PERF_RECORD_");
    if (string_equal(event, "PERF_RECORD_LOST") && string_starts_with(heading->rest, "lost "))
        profile->lost_samples += strtoull(heading->rest + strlen("lost "), NULL, 10);
    if (!reader->event && !is_record)
        reader->event = alloc_string(event);
    reader->open = true;
    reader->wanted = !is_record && metric_name_is(event, reader->event);
    if (!reader->wanted && !is_record)
        caveats_add(&profile->caveats, CAVEAT_NOT_MEASURED,
                    "the samples of %s are left out; --event %s reads those", event, event);
    struct frame frame;
    reader->on_heading = parse_frame(heading->rest, false, &frame);
    if (!reader->wanted)
        return;
    bool in_nanoseconds =
        heading->period && (strstr(event, "cpu-clock") || strstr(event, "task-clock"));
    if (!reader->sample_count)
        profile_describe(profile, "perf-script", event, in_nanoseconds ? UNIT_SECONDS : UNIT_COUNT);
    reader->cost = heading->period ? (double)heading->period / (in_nanoseconds ? 1e9 : 1) : 1;
    reader->time_s = heading->time_s;
    reader->thread = profile_thread(profile, heading->command, heading->pid, heading->tid);
    if (reader->on_heading)
        add_frame(reader, &frame);
}

/* FILE:LINE or FILE[ADDRESS], behind two spaces. */
static bool is_source_line(const char *line)
{
    return strspn(line, " ") == 2 && (strchr(line, ':') || string_ends_with(line, "]"));
}

static bool read_line(struct reader *reader, char *line, struct error *err)
{
    struct heading heading;
    struct frame frame;
    /* A whole line ends in a file's name, so one that is cut can be told from it. */
    bool whole = !reader->lines.unended || string_ends_with(line, ")");
    if (!*line) {
        if (!reader->lines.unended) /* else it may be the start of a frame's line */
            end_sample(reader);
    } else if (*line == '#' || string_starts_with(line, "PERF_RECORD_")) {
        return true;
    } else if (whole && *line != '\t' && parse_heading(line, &heading)) {
        end_sample(reader);
        begin_sample(reader, &heading);
    } else if (reader->open && isblank((unsigned char)*line) &&
               parse_frame(line, reader->lines.unended, &frame)) {
        reader->depth = reader->on_heading ? 0 : reader->depth;
        reader->on_heading = false;
        reader->has_chains = true;
        add_frame(reader, &frame);
        return lines_allow_depth(&reader->lines, reader->depth, err);
    } else if (whole && reader->open && is_source_line(line)) {
        if (reader->depth == 1)
            alloc_replace(&reader->source, alloc_string(skip_space(line)));
    } else {
        return lines_refuse(&reader->lines, "a sample's heading or one of its frames", err);
    }
    return true;
}

static bool finish(struct reader *reader, struct error *err)
{
    if (reader->open && reader->wanted && !reader->depth)
        return error_set(err, "the last sample has no frame; the file is cut short, or was printed "
                              "without the fields ip and sym");
    if (reader->open && reader->wanted && reader->has_chains)
        caveats_add(&reader->profile->caveats, CAVEAT_PERHAPS_CUT,
                    "no blank line follows the last sample, so the file may be cut short");
    end_sample(reader);
    if (reader->sample_count)
        return true;
    error_set(err, "there is no sample of %s", reader->event ? reader->event : "any event");
    FOR_EACH (caveat, reader->profile->caveats.items, reader->profile->caveats.count)
        error_append(err, "; %s", caveat->message);
    return false;
}

static void reader_release(struct reader *reader)
{
    lines_release(&reader->lines);
    free(reader->event);
    free(reader->functions);
    free(reader->source);
}

static bool read_samples(const struct text *content, const char *event, struct profile *profile,
                         struct error *err)
{
    AUTO(reader) reader = {lines_of(content), profile, .event = alloc_string(event)};
    for (char *line; (line = lines_next(&reader.lines));)
        if (!read_line(&reader, line, err))
            return false;
    return finish(&reader, err);
}

static bool recognises(const struct text *content)
{
    AUTO(lines) lines = lines_of(content);
    char *line = lines_next_filled(&lines);
    struct heading heading;
    if (!line || !parse_heading(line, &heading))
        return false;
    /* Without a time, only a frame tells a heading from prose such as "Chapter 1 Scope:". */
    struct frame frame;
    return !isnan(heading.time_s) || parse_frame(heading.rest, true, &frame) ||
           ((line = lines_next(&lines)) && parse_frame(line, true, &frame));
}

const struct profile_format perf_script_format = {"perf script text", false, recognises,
                                                  read_samples};
