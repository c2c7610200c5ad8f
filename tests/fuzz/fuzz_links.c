#include <stdlib.h>
#include <string.h>

#include "adapters/link/command.h"
#include "core/base/text.h"
#include "tests/fuzz/fuzzer.h"

/* Without slashes, and in a folder that is not there, the words name no file. */
static void parse_words(enum linker linker, const char *bytes, size_t length)
{
    AUTO_FREE char *line = alloc_substring(bytes, length);
    for (char *at = line; (at = strchr(at, '/'));)
        *at = '_';
    AUTO(string_list) words = {0};
    link_words_split(line, &words);
    AUTO(link_command) command = {.linker = linker, .cwd = alloc_string("/nonexistent")};
    link_command_parse(&command, &words);
    link_command_find_inputs(&command);

    AUTO(string_list) spelt = {0};
    FOR_EACH (argument, command.arguments, command.argument_count)
        link_argument_spell(argument, argument->value, &spelt);
    size_t found = 0; /* what is kept is as it was given, and in its order */
    FOR_EACH (word, words.items, words.count)
        found += found < spelt.count && string_equal(*word, spelt.items[found]);
    if (found != spelt.count)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    parse_words(LINKER_BFD, (const char *)bytes, length);
    parse_words(LINKER_GO, (const char *)bytes, length);
    AUTO_FREE char *copy = alloc_copy(bytes, length, 1);
    AUTO(input_file) archive = {.bytes = copy, .size = length};
    archive_list_members(&archive);
    archive_rename_namesakes(&archive);
    archive.bytes = NULL; /* they are not mapped */
    return 0;
}
