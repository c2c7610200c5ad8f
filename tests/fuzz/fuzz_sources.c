#include "adapters/git/diff.h"
#include "adapters/symbols/disassemble.h"
#include "core/profile/definitions.h"
#include "harness/report/profile/short_name.h"
#include "tests/fuzz/fuzzer.h"

/* The input is taken for a patch, a source file, a function's name and objdump's listing. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO_FREE char *text = alloc_substring((const char *)bytes, length);
    AUTO(git_diff) diff = {0};
    git_diff_parse(text, &diff);
    FOR_EACH (file, diff.files, diff.count)
        changed_file_follow(file, (unsigned)length % 50);

    AUTO(definitions) definitions = {0};
    AUTO(source_name) name = source_name_of(text);
    definitions_find(text, &definitions);
    FOR_EACH (definition, definitions.items, definitions.count) {
        source_name_is_of(&name, definition);
        if (definitions_at(&definitions, definition->first_line) != definition)
            abort();
    }
    source_name_is_called(&name, text);
    short_name(text);

    AUTO(instructions) instructions = {0};
    disassembly_parse(text, UINT64_MAX, &instructions);
    FOR_EACH (instruction, instructions.items, instructions.count)
        if (instructions_find(&instructions, instruction->address) != instruction)
            abort();
    return 0;
}
