/* The text that `perf script` prints, with or without call chains. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/formats/lines.h"
#include "adapters/formats/profiles/perf_script_line.h"
#include "adapters/formats/profiles/profile_format.h"
#include "core/run/metric.h"

/* perf's own warnings may stand above the first sample. */
enum { MOST_LINES_ABOVE = 50 };

struct reader {
    struct lines lines;
    struct profile *profile;
    char *event; /* the one that is read */
    bool asked;  /* for by name, which may lack its modifiers */
    size_t sample_count;
    bool has_frames;
    bool has_chains;
    bool has_files;
    size_t unread_count;
    size_t first_unread; /* a line's number */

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

static void add_function(struct reader *reader, const char *name, const char *module)
{
    *ARRAY_PUSH(reader->functions, reader->depth) =
        profile_function(reader->profile, *name ? name : UNKNOWN_FUNCTION, module);
}

static void add_frame(struct reader *reader, const struct perf_frame *frame)
{
    reader->has_frames = true;
    reader->has_files |= frame->has_file;
    if (!reader->wanted)
        return;
    if (!reader->depth)
        reader->address = frame->address;
    /* A JIT compiler's map gives inlined calls as outer->inner. */
    size_t length = string_ends_with(frame->module, ".map") ? strlen(frame->symbol) : 0;
    for (char *at = frame->symbol + length; at-- > frame->symbol;) {
        if (at > frame->symbol && string_starts_with(at, "->") && isalpha((unsigned char)at[2])) {
            add_function(reader, at + 2, frame->module);
            *at = '\0';
        }
    }
    add_function(reader, frame->symbol, frame->module);
}

static void charge_address(struct reader *reader)
{
    size_t position = profile_address_cost(reader->profile, reader->functions[0], reader->address);
    struct address_cost *entry = &reader->profile->address_costs[position];
    entry->self += reader->cost;
    const char *colon = reader->source ? strrchr(reader->source, ':') : NULL;
    unsigned line = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
    if (line && !entry->file) {
        entry->file = alloc_substring(reader->source, (size_t)(colon - reader->source));
        entry->line = line;
    }
}

static void end_sample(struct reader *reader)
{
    if (reader->open && reader->wanted) {
        if (reader->depth)
            charge_address(reader);
        else
            add_function(reader, UNKNOWN_FUNCTION, "");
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

static void begin_sample(struct reader *reader, const struct perf_heading *heading)
{
    end_sample(reader);
    struct profile *profile = reader->profile;
    const char *event = *heading->event ? heading->event : "samples";
    bool is_record = string_starts_with(event, PERF_RECORD_PREFIX);
    if (string_equal(event, "PERF_RECORD_LOST") && string_starts_with(heading->rest, "lost "))
        profile->lost_samples += strtoull(heading->rest + strlen("lost "), NULL, 10);
    if (!reader->event && !is_record)
        reader->event = alloc_string(event);
    reader->open = true;
    reader->wanted =
        !is_record && (reader->asked ? metric_name_is : string_equal)(event, reader->event);
    if (!reader->wanted && !is_record)
        caveats_add(&profile->caveats, CAVEAT_NOT_MEASURED,
                    "the samples of %s are left out; --event %s reads those", event, event);
    struct perf_frame frame;
    reader->on_heading = perf_heading_frame(heading, &frame);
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
    const char *colon = strrchr(line, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789?") : 0;
    return strspn(line, " ") == 2 &&
           (string_ends_with(line, "]") ||
            (digits && (!colon[1 + digits] || string_equal(colon + 1 + digits, " (inlined)"))));
}

/* Registers, an instruction or branches, which stand in place of the blank line after a chain. */
static bool is_trailer(const char *line)
{
    static const char *const starts[] = {" ABI:", " insn:", " ilen:", " IPC:"};
    FOR_EACH (start, starts, COUNT_OF(starts))
        if (string_starts_with(line, *start))
            return true;
    return string_starts_with(line, " 0x") && strstr(line, "/0x");
}

/* A command such as "dd" is an address too, so where a frame is due, a heading needs its time. */
static bool read_line(struct reader *reader, char *line, struct error *err)
{
    struct perf_heading heading;
    struct perf_frame frame;
    bool frame_due = reader->open && !reader->on_heading && perf_line_has_address(line);
    bool is_source = reader->open && is_source_line(line);
    /* Where frames end in a file's name, one that is cut can be told from a whole one. */
    bool cut = reader->lines.unended && reader->has_files && !string_ends_with(line, ")");
    if (!*line || is_trailer(line)) {
        if (!reader->lines.unended) /* else it may be the start of a frame's line */
            end_sample(reader);
    } else if (strchr("#|", *line) || string_starts_with(line, PERF_RECORD_PREFIX)) {
        return true; /* a comment, a line of source code, or a record with no thread */
    } else if (cut && !is_source) {
        return lines_refuse(&reader->lines, "a sample's heading or one of its frames", err);
    } else if (*line != '\t' && perf_heading_parse(line, frame_due || is_source, &heading)) {
        begin_sample(reader, &heading);
    } else if (is_source) {
        if (reader->depth == 1)
            alloc_replace(&reader->source, alloc_string(line + 2));
    } else if (reader->open && perf_frame_parse(line, &frame)) {
        reader->depth = reader->on_heading ? 0 : reader->depth;
        reader->on_heading = false;
        reader->has_chains = true;
        add_frame(reader, &frame);
    } else if (!reader->unread_count++) {
        reader->first_unread = reader->lines.number;
    }
    return lines_allow_depth(&reader->lines, reader->depth, err);
}

static bool finish(struct reader *reader, struct error *err)
{
    struct caveats *caveats = &reader->profile->caveats;
    if (!reader->has_frames && (reader->sample_count || reader->wanted))
        return error_set(err, "no sample has a frame; the file is cut short, or was printed "
                              "without the fields ip and sym");
    if (reader->unread_count)
        caveats_add(caveats, CAVEAT_NOT_MEASURED,
                    "line %zu is neither a sample's heading nor a frame, and is left out (%zu such "
                    "in all)",
                    reader->first_unread, reader->unread_count);
    if (reader->open && reader->wanted && (reader->has_chains || reader->lines.unended))
        caveats_add(caveats, CAVEAT_PERHAPS_CUT,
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
    AUTO(reader) reader = {lines_of(content), profile, .event = alloc_string(event),
                           .asked = event};
    for (char *line; (line = lines_next(&reader.lines));)
        if (!read_line(&reader, line, err))
            return false;
    return finish(&reader, err);
}

/* "a thing" is a frame too, by its form alone. */
static bool is_plainly_a_frame(const struct perf_frame *frame)
{
    double count;
    return frame->has_file || (frame->address > 0xff && !word_as_amount(frame->symbol, &count));
}

/* Without a time, only a frame tells a heading from prose such as "Chapter 1 Scope:". */
static bool recognises(const struct text *content)
{
    AUTO(lines) lines = lines_of(content);
    bool after_heading = false;
    char *line;
    for (int i = 0; i < MOST_LINES_ABOVE && (line = lines_next_filled(&lines)); i++) {
        struct perf_heading heading;
        struct perf_frame frame;
        bool tabbed = *line == '\t';
        bool is_chain =
            after_heading && (isblank((unsigned char)*line) || string_ends_with(line, ")"));
        if (is_chain && perf_frame_parse(line, &frame) && (tabbed || is_plainly_a_frame(&frame)))
            return true;
        after_heading = perf_heading_parse(line, false, &heading);
        if (after_heading && ((!isnan(heading.time_s) && *heading.event) ||
                              (perf_heading_frame(&heading, &frame) && is_plainly_a_frame(&frame))))
            return true;
    }
    return false;
}

const struct profile_format perf_script_format = {false, recognises, read_samples};
