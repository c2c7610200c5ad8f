/* cachegrind.out.PID: one process's instructions, by file, function and line. It has no callers. */
#include <limits.h>
#include <string.h>

#include "adapters/formats/lines.h"
#include "adapters/formats/profiles/profile_format.h"
#include "adapters/symbols/symbols.h"
#include "core/run/metric.h"

#define EVENTS "\nevents: Ir"
#define NOT_KNOWN "???"

static const double NOTABLE_SHARE = 0.1;

struct reader {
    struct profile *profile;
    size_t thread;
    char *file;  /* NULL if it is not known */
    size_t node; /* PROFILE_ROOT before the first function */
    double total;
};

static void reader_release(struct reader *reader)
{
    free(reader->file);
}

static bool recognises(const struct text *content)
{
    const char *start = text_string(content);
    return (string_starts_with(start, "desc: ") || string_starts_with(start, "cmd: ")) &&
           strstr(start, EVENTS);
}

/* The command is printed as it is, so a script's own lines can look like anything. */
static const char *find_events(const char *content)
{
    const char *last = NULL;
    for (const char *at = content; (at = strstr(at, EVENTS)); at++)
        last = at + 1;
    return last;
}

static size_t thread_of(struct profile *profile, const char *content)
{
    const char *command = strstr(content, "cmd: ");
    command = command ? command + strlen("cmd: ") : "";
    AUTO_FREE char *program = alloc_substring(command, strcspn(command, " \r\n"));
    return profile_thread(profile, basename(program), 0, 0);
}

static void enter_function(struct reader *reader, char *raw)
{
    raw[strcspn(raw, "@")] = '\0'; /* a symbol's version */
    AUTO_FREE char *name = symbol_demangle(string_equal(raw, NOT_KNOWN) ? UNKNOWN_FUNCTION : raw);
    reader->node = profile_node(reader->profile, reader->thread, PROFILE_ROOT,
                                profile_function(reader->profile, name, ""));
}

/* "LINE COUNT...", where the first count is of instructions, and a dot is none. */
static bool add_cost(struct reader *reader, char *words)
{
    uint64_t line;
    uint64_t count = 0;
    if (reader->node == PROFILE_ROOT || !word_as_count(strsep(&words, " "), &line) ||
        line > UINT_MAX)
        return false;
    const char *first = strsep(&words, " ");
    if (!string_equal(first, ".") && !word_as_count(first, &count))
        return false;
    struct profile *profile = reader->profile;
    profile->nodes[reader->node].self += (double)count;
    reader->total += (double)count;
    if (reader->file && line) {
        size_t entry = profile_line_cost(profile, profile->nodes[reader->node].function, 0,
                                         reader->file, (unsigned)line);
        profile->address_costs[entry].self += (double)count;
    }
    return true;
}

static void note_unnamed(struct profile *profile)
{
    double total = 0;
    double unnamed = 0;
    FOR_EACH (node, profile->nodes, profile->node_count) {
        total += node->self;
        if (string_equal(profile->functions[node->function].name, UNKNOWN_FUNCTION))
            unnamed += node->self;
    }
    caveats_remove(&profile->caveats, CAVEAT_NO_SYMBOLS); /* of the processes before this one */
    if (unnamed > NOTABLE_SHARE * total)
        caveats_add(&profile->caveats, CAVEAT_NO_SYMBOLS,
                    "many of the instructions are in code that has no names: a stripped file, or a "
                    "JIT compiler's. Keep an unstripped build, or install its debug symbols");
}

static bool read_counts(const struct text *content, const char *event, struct profile *profile,
                        struct error *err)
{
    (void)event;
    const char *events = find_events(text_string(content));
    profile_describe(profile, METER_CACHEGRIND, METRIC_INSTRUCTIONS, UNIT_COUNT);
    AUTO(reader) reader = {profile, thread_of(profile, text_string(content)), .node = PROFILE_ROOT};
    AUTO(lines) lines = lines_of(content);
    while (lines.rest <= (events ? events : lines.rest) && lines_next(&lines))
        continue;
    for (char *line; (line = lines_next_filled(&lines));) {
        uint64_t summary;
        if (string_starts_with(line, "fl=") || string_starts_with(line, "fi=") ||
            string_starts_with(line, "fe=")) {
            alloc_replace(&reader.file,
                          string_equal(line + 3, NOT_KNOWN) ? NULL : alloc_string(line + 3));
        } else if (string_starts_with(line, "fn=")) {
            enter_function(&reader, line + 3);
        } else if (string_starts_with(line, "summary: ")) {
            line += strlen("summary: ");
            note_unnamed(profile);
            return (word_as_count(strsep(&line, " "), &summary) &&
                    (double)summary == reader.total) ||
                   error_set(err, "its counts do not add up to its summary; write it again");
        } else if (!add_cost(&reader, line)) {
            return lines_refuse(&lines, "fl=FILE, fn=FUNCTION, or a line's number and counts", err);
        }
    }
    return error_set(err, "it has no summary, so it is cut short; write it again");
}

const struct profile_format cachegrind_format = {false, recognises, read_counts};
