#include "adapters/formats/profiles/llvm_text.h"

#include <string.h>

#include "adapters/formats/lines.h"
#include "adapters/symbols/symbols.h"
#include "core/run/metric.h"

/* A static function has its file in front: behind ':' up to LLVM 17, then ';'. */
static size_t add_function(struct profile *profile, char *name)
{
    char *end = strrchr(name, ';');
    if (!end && !strchr(name, '[')) /* Objective-C's -[A b:] */
        end = strrchr(name, ':');
    if (end)
        *end = '\0';
    AUTO_FREE char *plain = symbol_demangle(end ? end + 1 : name);
    return profile_function(profile, plain, end ? basename(name) : "");
}

static bool next_count(struct lines *lines, uint64_t *count, struct error *err)
{
    return word_as_count(lines_next_filled(lines), count) || lines_refuse(lines, "a number", err);
}

/* NAME, its hash, how many counters, each of them, and more that ends at a blank line. */
static bool read_record(struct lines *lines, bool by_blocks, struct profile *profile,
                        struct llvm_totals *totals, struct error *err)
{
    size_t function = add_function(profile, lines->line.data);
    uint64_t hash = 0;
    uint64_t counters = 0;
    if (!next_count(lines, &hash, err) || !next_count(lines, &counters, err))
        return false;
    uint64_t calls = 0;
    double blocks = 0;
    for (uint64_t i = 0, count = 0; i < counters; i++) {
        if (!next_count(lines, &count, err))
            return false;
        calls = i == 0 && profile->counts_calls ? count : calls;
        blocks += (double)count;
    }
    for (const char *line; (line = lines_next(lines)) && *line;) {
    }
    totals->blocks += blocks;
    totals->calls += (double)calls;
    if (blocks > 0) {
        size_t node =
            profile_node(profile, profile_thread(profile, "", 0, 0), PROFILE_ROOT, function);
        profile->nodes[node].self += by_blocks ? blocks : (double)calls;
        profile->nodes[node].calls += calls;
    }
    return true;
}

bool llvm_text_read(const struct text *content, bool by_blocks, struct profile *profile,
                    struct llvm_totals *totals, struct error *err)
{
    AUTO(lines) lines = lines_of(content);
    profile->counts_calls = profile->lists_unreached = true;
    char *line;
    while ((line = lines_next_filled(&lines)) && *line == ':') {
        /* PGO's counters are on whichever edges make them fewest, and seldom on the entry. */
        if (string_equal(line, ":ir") || string_equal(line, ":csir"))
            profile->counts_calls = false;
        profile->counts_calls |= string_equal(line, ":entry_first");
    }
    by_blocks |= !profile->counts_calls;
    profile_describe(profile, METER_LLVM, by_blocks ? METRIC_BLOCKS : METRIC_CALLS, UNIT_COUNT);
    if (!profile->counts_calls)
        caveats_add(&profile->caveats, CAVEAT_NOT_MEASURED,
                    "a build for PGO counts blocks, but not calls; for those, use "
                    "-fprofile-instr-generate or -Cinstrument-coverage");
    for (; line; line = lines_next_filled(&lines))
        if (!read_record(&lines, by_blocks, profile, totals, err))
            return false;
    totals->unreached = (double)(profile->function_count - profile->node_count);
    return true;
}
