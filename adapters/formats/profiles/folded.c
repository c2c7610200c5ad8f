/* Folded stacks: one `outer;inner COUNT` a line. */
#include <string.h>

#include "adapters/formats/lines.h"
#include "adapters/formats/profiles/profile_format.h"
#include "core/run/metric.h"

static bool take_count(char *line, double *count)
{
    return word_as_amount(word_take_last(line), count) && line[strspn(line, "; \t")];
}

static bool recognises(const struct text *content)
{
    AUTO(lines) lines = lines_of(content);
    char *line = lines_next_filled(&lines);
    double count;
    return line && take_count(line, &count);
}

/* A name may end in a number too, as "Thread 1" does, but not the last name of every stack. */
static bool is_differential(const struct text *content)
{
    AUTO(lines) lines = lines_of(content);
    double count;
    for (char *line; (line = lines_next_filled(&lines));)
        for (int column = 0; column < 2; column++)
            if (!take_count(line, &count))
                return false;
    return true;
}

static bool read_stacks(const struct text *content, const char *event, struct profile *profile,
                        struct error *err)
{
    (void)event;
    if (is_differential(content))
        return error_set(err, "each line has two counts, as a difference of two profiles has; "
                              "give one of the two");
    profile_describe(profile, "folded", "samples", UNIT_COUNT);
    size_t thread = profile_thread(profile, "", 0, 0);
    AUTO(lines) lines = lines_of(content);
    for (char *line; (line = lines_next_filled(&lines));) {
        double count;
        if (!take_count(line, &count))
            return lines_refuse(&lines, "a stack and a count, such as 'main;parse 42'", err);
        size_t node = PROFILE_ROOT;
        size_t depth = 0;
        for (char *name; (name = strsep(&line, ";"));) {
            if (!lines_allow_depth(&lines, ++depth, err))
                return false;
            name += strspn(name, " \t");
            if (*name)
                node = profile_node(profile, thread, node, profile_function(profile, name, ""));
        }
        profile->nodes[node].self += count;
        profile->nodes[node].samples += (uint64_t)count;
        if (lines.unended)
            caveats_add(&profile->caveats, CAVEAT_PERHAPS_CUT,
                        "the last line has no line end, so the file may be cut short");
    }
    return true;
}

const struct profile_format folded_format = {false, recognises, read_stacks};
