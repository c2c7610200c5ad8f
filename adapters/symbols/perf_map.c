#include "adapters/symbols/perf_map.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"

enum { LONGEST_NAME = 4096 };

#define DIGITS "0123456789"

static char *after_any(char *text, const char *const *prefixes, size_t count)
{
    FOR_EACH (prefix, prefixes, count)
        if (string_starts_with(text, *prefix))
            return text + strlen(*prefix);
    return NULL;
}

/* Cuts ":NUMBER" off the end. */
static unsigned cut_number(char *text)
{
    char *colon = strrchr(text, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, DIGITS)])
        return 0;
    *colon = '\0';
    return (unsigned)strtoul(colon + 1, NULL, 10);
}

static void decode_url(char *text)
{
    for (const char *from = text; *from; text++) {
        bool is_escape =
            *from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        *text = *from;
        if (is_escape)
            *text = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
        from += is_escape ? 3 : 1;
    }
    *text = '\0';
}

/* Both a name ("get size") and a path may hold spaces. */
static char *space_before_file(char *text)
{
    static const char *const starts[] = {" /", " file:", " node:"};
    for (char *at = text; (at = strchr(at, ' ')); at++)
        if (after_any(at, starts, COUNT_OF(starts)))
            return at;
    return strrchr(text, ' ');
}

/* WebAssembly's are NAME-INDEX-TIER. */
static void cut_wasm_tier(char *name)
{
    if (string_ends_with(name, "-liftoff") || string_ends_with(name, "-turbofan"))
        *strrchr(name, '-') = '\0';
}

/* KIND:TIER NAME FILE:LINE:COLUMN, with no space after the tier's mark. */
static bool read_v8_name(char *text, struct script_function *function)
{
    static const char *const kinds[] = {
        "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
    char *name = after_any(text, kinds, COUNT_OF(kinds));
    if (!name)
        return false;
    name += *name == 'o' && name[1] && strchr("+*", name[1]); /* entered in the midst of a loop */
    name += strspn(name, "~^+*'");
    char *file = space_before_file(name);
    if (file) {
        *file++ = '\0';
        unsigned last = cut_number(file);
        unsigned line = cut_number(file);
        function->line = line ? line : last;
        if (string_starts_with(file, "file://"))
            decode_url(file += strlen("file://"));
        function->file = file;
        function->is_standard = string_starts_with(file, "node:");
    } else {
        cut_wasm_tier(name);
    }
    function->name = *name ? name : "(anonymous)";
    return true;
}

/* py::NAME:FILE, from Python's own -X perf. */
static bool read_python_name(char *text, struct script_function *function)
{
    char *colon = string_starts_with(text, "py::") ? strchr(text + strlen("py::"), ':') : NULL;
    if (!colon)
        return false;
    *colon = '\0';
    *function = (struct script_function){text + strlen("py::"), colon + 1,
                                         .is_standard = python_file_is_standard(colon + 1)};
    return true;
}

static void cut_dotnet_tier(char *name)
{
    static const char *const tiers[] = {"[QuickJitted]", "[PreJIT]",      "[MinOptJitted]",
                                        "[Optimized",    "[Instrumented", "[Tier"};
    char *bracket = strrchr(name, '[');
    if (bracket && bracket > name && after_any(bracket, tiers, COUNT_OF(tiers)))
        *bracket = '\0';
}

static bool read_hex(const char **at, uint64_t *value)
{
    char *end;
    if (!isxdigit((unsigned char)**at))
        return false;
    *value = strtoull(*at, &end, 16);
    *at = end + strspn(end, " \t");
    return *at > end;
}

/* The line ends in a line feed, at which every scan stops. */
static void add_line(struct code_ranges *entries, const char *at, const char *end)
{
    uint64_t start, size;
    if (!read_hex(&at, &start) || !read_hex(&at, &size))
        return;
    while (end > at && isspace((unsigned char)end[-1]))
        end--;
    size_t length = end - at < LONGEST_NAME ? (size_t)(end - at) : LONGEST_NAME;
    if (!length)
        return;
    struct perf_map_entry *entry = alloc_zeroed(1, sizeof *entry + length + 1);
    char *text = memcpy(entry->strings, at, length);
    entry->range = (struct code_range){start, start + size};
    entry->function = (struct script_function){.name = text, .file = ""};
    entry->is_script =
        read_v8_name(text, &entry->function) || read_python_name(text, &entry->function);
    if (!entry->is_script)
        cut_dotnet_tier(text);
    code_ranges_add(entries, &entry->range);
}

size_t perf_map_parse(struct code_ranges *entries, const char *bytes, size_t size)
{
    size_t used = 0;
    for (const char *end; used < size && (end = memchr(bytes + used, '\n', size - used));) {
        add_line(entries, bytes + used, end);
        used = (size_t)(end + 1 - bytes);
    }
    return used;
}
