#include "adapters/link/offsets.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "adapters/os/digest.h"
#include "core/run/run.h"

enum {
    STRATUM_BYTES = 16,
    LINE_BYTES = STRATUM_BYTES * LAYOUT_STRATA,
    PAGE_BYTES = 4096,
    MODEST_BYTES = 512 << 10,
    SHORTEST_HASH = 12,
};

char *offsets_stable_name(const struct object *object, const char *file_name)
{
    bool is_temporary =
        fnmatch("cc??????.*", file_name, 0) == 0 ||
        fnmatch("*-[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f].o", file_name, 0) == 0;
    const char *at = object->source ? object->source : is_temporary ? "" : file_name;
    struct text name = {0};
    while (*at) {
        size_t length = 0;
        bool has_digit = false;
        for (; isalnum((unsigned char)at[length]); length++)
            has_digit |= isdigit((unsigned char)at[length]) != 0;
        length += !length;
        if (length < SHORTEST_HASH || !has_digit)
            text_append_bytes(&name, at, length);
        at += length;
    }
    return text_take(&name);
}

uint64_t offsets_modulus(size_t object_count, uint64_t code_bytes)
{
    uint64_t budget = code_bytes / 4 > MODEST_BYTES ? code_bytes / 4 : MODEST_BYTES;
    uint64_t modulus = PAGE_BYTES; /* which is also what an object's padding takes on average */
    while (modulus > LINE_BYTES && object_count * modulus > budget)
        modulus /= 2;
    return modulus;
}

static uint64_t hash(const char *name, size_t group, size_t draw)
{
    AUTO(string_list) key = {0};
    string_list_printf(&key, "%s %zu %zu", name, group, draw);
    AUTO_FREE char *digest = digest_strings(&key);
    return strtoull(digest, NULL, 16);
}

static uint64_t modulus_of(enum section_group group, uint64_t modulus)
{
    if (group == GROUP_UNLIKELY)
        return LINE_BYTES;
    return group <= GROUP_TEXT ? modulus : modulus == PAGE_BYTES ? 4 * LINE_BYTES : LINE_BYTES;
}

bool offsets_choose(const struct object *object, const char *name, uint64_t modulus, size_t layout,
                    struct padding paddings[GROUP_COUNT])
{
    bool any = false;
    for (enum section_group group = 0; group < GROUP_COUNT; group++) {
        uint64_t alignment = object->alignments[group];
        paddings[group] = (struct padding){0};
        if (!alignment)
            continue;
        any = true;
        uint64_t stratum = (hash(name, group, 0) % LAYOUT_STRATA + layout) % LAYOUT_STRATA;
        uint64_t fresh = hash(name, group, layout + 1);
        /* The linker would round a misaligned start up, into the next stratum. */
        uint64_t within = fresh % STRATUM_BYTES / alignment * alignment;
        uint64_t own = modulus_of(group, modulus);
        uint64_t offset =
            (fresh / LINE_BYTES * LINE_BYTES + stratum * STRATUM_BYTES + within) % own;
        paddings[group] = (struct padding){own, offset < LEAST_PADDING ? offset + own : offset};
    }
    return any;
}
