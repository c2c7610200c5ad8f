/* GHC's heap profile, as +RTS -h writes it. Each band is a node, whose cost is its size when the
 * whole heap was largest. */
#include <ctype.h>
#include <string.h>

#include "adapters/formats/lines.h"
#include "adapters/formats/profiles/profile_format.h"
#include "core/run/metric.h"

#define NO_NODE PROFILE_ROOT

struct reader {
    struct profile *profile;
    size_t thread;
    bool in_snapshot;
    double time_s;
    size_t first; /* the first band of this snapshot */
    double bytes;
    size_t peak_first;
    size_t peak_count;
    double peak_bytes;
};

/* A name may itself be an operator with a slash in it, but no operator holds a letter. */
static bool separates_names(const char *at)
{
    return *at == '/' && at[1] && (isalpha((unsigned char)at[1]) || !strchr("/<>=\\", at[-1]));
}

/* "(251)inner/outer/Main.CAF" */
static size_t add_band(const struct reader *reader, char *name)
{
    struct profile *profile = reader->profile;
    size_t digits = *name == '(' ? strspn(name + 1, "0123456789") : 0;
    bool is_stack = digits && name[digits + 1] == ')' && name[digits + 2];
    if (is_stack)
        name += digits + 2;
    size_t node = PROFILE_ROOT;
    for (char *at = name + strlen(name) - 1; is_stack && at > name; at--) {
        if (separates_names(at)) {
            node =
                profile_node(profile, reader->thread, node, profile_function(profile, at + 1, ""));
            *at = '\0';
        }
    }
    return profile_node(profile, reader->thread, node, profile_function(profile, name, ""));
}

static void add_snapshot(const struct reader *reader, size_t node, double bytes)
{
    *ARRAY_PUSH(reader->profile->snapshots, reader->profile->snapshot_count) =
        (struct heap_snapshot){node, reader->time_s, bytes};
}

static void end_snapshot(struct reader *reader)
{
    size_t count = reader->profile->snapshot_count - reader->first;
    if (!count)
        add_snapshot(reader, NO_NODE, 0);
    if (reader->bytes > reader->peak_bytes) {
        reader->peak_bytes = reader->bytes;
        reader->peak_first = reader->first;
        reader->peak_count = count;
    }
    reader->in_snapshot = false;
}

static bool read_heading(struct reader *reader, char *line)
{
    if (string_starts_with(line, "JOB \"")) {
        line += strlen("JOB \"");
        line[strcspn(line, " \"")] = '\0';
        reader->thread = profile_thread(reader->profile, line, 0, 0);
        return true;
    }
    return string_starts_with(line, "DATE ") || string_starts_with(line, "MARK ") ||
           string_equal(line, "SAMPLE_UNIT \"seconds\"") ||
           string_equal(line, "VALUE_UNIT \"bytes\"");
}

static bool read_line(struct reader *reader, char *line)
{
    if (!reader->in_snapshot && read_heading(reader, line))
        return true;
    double number;
    if (!word_as_amount(word_take_last(line), &number) || !*line ||
        reader->in_snapshot == string_equal(line, "BEGIN_SAMPLE"))
        return false;
    if (!reader->in_snapshot) {
        reader->in_snapshot = true;
        reader->time_s = number;
        reader->first = reader->profile->snapshot_count;
        reader->bytes = 0;
    } else if (string_equal(line, "END_SAMPLE")) {
        end_snapshot(reader);
    } else {
        add_snapshot(reader, add_band(reader, line), number);
        reader->bytes += number;
    }
    return true;
}

static bool read_snapshots(const struct text *content, const char *event, struct profile *profile,
                           struct error *err)
{
    (void)event;
    if (profile->snapshot_count)
        return error_set(err, "two heap profiles cannot be added up; give one at a time");
    profile_describe(profile, METER_GHC, GHC_HEAP, UNIT_BYTES);
    AUTO(lines) lines = lines_of(content);
    struct reader reader = {.profile = profile};
    for (char *line; (line = lines_next(&lines));)
        if (*line && !read_line(&reader, line))
            return lines_refuse(
                &lines, reader.in_snapshot ? "a name and its bytes, or END_SAMPLE" : "BEGIN_SAMPLE",
                err);
    if (reader.in_snapshot || !profile->snapshot_count)
        return error_set(err, "it does not end in END_SAMPLE; the file is cut short, or the "
                              "program is still running");
    if (!reader.peak_count || !profile->thread_count)
        return error_set(err,
                         "it has no census, because the program ended before the first; run "
                         "it longer, or with +RTS -i0.001 (--freq 1000), which needs -rtsopts");
    /* The runtime ends with an empty one. */
    if (profile->snapshots[profile->snapshot_count - 1].node != NO_NODE)
        caveats_add(&profile->caveats, CAVEAT_PERHAPS_CUT,
                    "the closing sample is missing, so the file may be cut short");
    FOR_EACH (band, profile->snapshots + reader.peak_first, reader.peak_count)
        profile->nodes[band->node].self += band->bytes;
    return true;
}

static bool recognises(const struct text *content)
{
    AUTO(lines) lines = lines_of(content);
    const char *line = lines_next_filled(&lines);
    return line && string_starts_with(line, "JOB \"");
}

const struct profile_format ghc_heap_format = {false, recognises, read_snapshots};
