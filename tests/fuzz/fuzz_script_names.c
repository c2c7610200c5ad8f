#include <string.h>

#include "adapters/sampler/script_names.h"
#include "adapters/symbols/perf_map.h"
#include "core/base/alloc.h"
#include "tests/fuzz/fuzzer.h"

static void check_function(const struct script_function *function, size_t length)
{
    if (strlen(script_function_module(function)) > strlen(function->file) ||
        strlen(function->name) > length + strlen("(anonymous)"))
        abort();
}

static void read_as_map(const char *bytes, size_t length)
{
    AUTO(code_ranges) entries = {0};
    size_t used = perf_map_parse(&entries, bytes, length);
    if (used > length || (length && memchr(bytes + used, '\n', length - used)))
        abort();
    for (uint64_t address = 0; address < 0x400; address += 0x10) {
        const struct perf_map_entry *entry = code_ranges_find(&entries, address);
        if (entry && (address < entry->range.start || address >= entry->range.end))
            abort();
        if (entry)
            check_function(&entry->function, length);
    }
}

/* Any word of the input may be an id or an address. */
static void read_as_records(const char *bytes, size_t length)
{
    AUTO(script_names) names = {0};
    if (script_names_parse(&names, bytes, length) > length)
        abort();
    FOR_EACH (process, names.processes, names.process_count) {
        for (uint64_t at = 0, word; at + sizeof word <= length; at++) {
            memcpy(&word, bytes + at, sizeof word);
            const struct described_code *code = code_ranges_find(&(*process)->methods, word);
            code = code ? code : code_ranges_find(&names.python_functions, word);
            if (code) {
                check_function(&code->function, length);
                described_line(code, (int64_t)at - 1);
            }
            size_t count = 0;
            if ((code = code_ranges_find(&(*process)->compiled, word)) &&
                described_calls(code, word, &count) + count >
                    code->entries + code->record.entry_count)
                abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    read_as_map((const char *)bytes, length);
    read_as_records((const char *)bytes, length);
    return 0;
}
