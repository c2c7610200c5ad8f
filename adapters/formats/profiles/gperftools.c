/* The binary file that gperftools' libprofiler writes to $CPUPROFILE.
 * The file is made of words of the profiled program's size and byte order: a header, records of a
 * count, a depth and that many addresses, and a trailer. The text of /proc/self/maps follows. */
#include <string.h>

#include "adapters/formats/lines.h"
#include "adapters/formats/profiles/profile_format.h"
#include "adapters/symbols/symbols.h"
#include "core/run/metric.h"

enum { WORD_HEADER_LENGTH = 1, WORD_VERSION, WORD_PERIOD_US, LEAST_HEADER_LENGTH = 3 };
enum { MOST_HEADER_LENGTH = 255 };

#define WHY_CUT "the program must end by exit() or by returning from main to finish the file"

struct words {
    const unsigned char *bytes;
    size_t count;
    size_t width;
    bool big_endian;
};

struct record {
    uint64_t samples;
    size_t depth;
    size_t first; /* the position of its innermost address */
};

static uint64_t word_at(const struct words *words, size_t position)
{
    const unsigned char *bytes = words->bytes + position * words->width;
    uint64_t word = 0;
    for (size_t i = 0; i < words->width; i++)
        word = word << 8 | bytes[words->big_endian ? i : words->width - 1 - i];
    return word;
}

static bool find_layout(const struct text *content, struct words *words)
{
    for (size_t layout = 0; layout < 4; layout++) {
        size_t width = layout < 2 ? 8 : 4;
        *words =
            (struct words){(const void *)content->data, content->length / width, width, layout % 2};
        if (words->count <= WORD_VERSION || word_at(words, 0) || word_at(words, WORD_VERSION))
            continue;
        uint64_t length = word_at(words, WORD_HEADER_LENGTH);
        if (length >= LEAST_HEADER_LENGTH && length <= MOST_HEADER_LENGTH)
            return true;
    }
    return false;
}

static bool recognises(const struct text *content)
{
    struct words words;
    return find_layout(content, &words);
}

static size_t first_record(const struct words *words)
{
    return 2 + (size_t)word_at(words, WORD_HEADER_LENGTH);
}

/* Moves *position past it. The trailer is a record of no samples. */
static bool read_record(const struct words *words, size_t *position, struct record *record,
                        struct error *err)
{
    if (*position + 2 > words->count)
        return error_set(err, "it is cut short; " WHY_CUT);
    uint64_t samples = word_at(words, *position);
    uint64_t depth = word_at(words, *position + 1);
    if (!depth || depth > DEEPEST_STACK_IN_FILE || samples > UINT32_MAX || (!samples && depth != 1))
        return error_set(err, "it is damaged at byte %zu; profile the program again",
                         *position * words->width);
    *record = (struct record){samples, (size_t)depth, *position + 2};
    *position = record->first + record->depth;
    return *position <= words->count || error_set(err, "it is cut short; " WHY_CUT);
}

/* Where libprofiler misjudges how many frames its signal handler has, they follow the first. */
static size_t first_caller(const struct words *words, const struct record *record,
                           struct address_space *space, struct profile *scratch)
{
    size_t at = 1;
    for (; at < record->depth; at++) {
        uint64_t address = word_at(words, record->first + at);
        size_t position = address_space_function(space, address, scratch);
        const struct profile_function *function = &scratch->functions[position];
        if (address == word_at(words, record->first))
            return at + 1;
        if (!string_starts_with(function->module, "libprofiler.so") &&
            !string_equal(function->name, "__restore_rt"))
            break;
    }
    return at;
}

static void add_record(const struct words *words, const struct record *record, size_t callers_from,
                       struct address_space *space, struct profile *profile)
{
    size_t thread = profile_thread(profile, "", 0, 0);
    size_t node = PROFILE_ROOT;
    for (size_t i = record->depth; i-- > callers_from;)
        node = profile_node(
            profile, thread, node,
            address_space_function(space, word_at(words, record->first + i) - 1, profile));
    uint64_t address = word_at(words, record->first);
    node = profile_node(profile, thread, node, address_space_function(space, address, profile));
    double cost = (double)record->samples * (double)word_at(words, WORD_PERIOD_US) / 1e6;
    profile->nodes[node].self += cost;
    profile->nodes[node].samples += record->samples;
    address_space_charge_address(space, address, cost, profile);
}

static bool read_samples(const struct text *content, const char *event, struct profile *profile,
                         struct error *err)
{
    (void)event;
    struct words words;
    find_layout(content, &words);
    struct record record = {0};
    size_t position = first_record(&words);
    do {
        if (!read_record(&words, &position, &record, err))
            return false;
    } while (record.samples);
    if (!word_at(&words, WORD_PERIOD_US))
        return error_set(err, "its header is damaged; profile the program again");
    const char *maps = content->data + position * words.width;
    if (!string_ends_with(maps, "\n"))
        return error_set(err, "it is cut short in its list of libraries; " WHY_CUT);
    /* The stack comes after all code, so a list that lacks it may have lost some. */
    if (!strstr(maps, "[stack]"))
        caveats_add(&profile->caveats, CAVEAT_PERHAPS_CUT,
                    "its list of libraries ends early, so the file may be cut short");

    profile_describe(profile, "gperftools", "cpu-clock", UNIT_SECONDS);
    struct symbols *symbols = symbols_new();
    struct address_space *space = address_space_new(symbols);
    address_space_map_listed(space, maps);
    AUTO(profile) scratch = {0};
    position = first_record(&words);
    while (read_record(&words, &position, &record, err) && record.samples)
        add_record(&words, &record, first_caller(&words, &record, space, &scratch), space, profile);
    symbols_note_unnamed(profile);
    if (profile->written_unix_s)
        symbols_note_newer(symbols, profile->written_unix_s, &profile->caveats);
    address_space_free(space);
    symbols_free(symbols);
    return true;
}

const struct profile_format gperftools_format = {true, recognises, read_samples};
