#include "harness/config/words.h"

#include <string.h>

#include "core/base/text.h"

void command_words(const char *text, struct string_list *words)
{
    AUTO_FREE char *copy = alloc_string(text);
    for (char *rest = copy, *word; (word = strsep(&rest, " \t\r\n;&|()<>{}='\"`"));)
        if (word[0])
            string_list_add(words, word);
}

void benchmark_words(const struct benchmark_config *benchmark, struct string_list *words)
{
    FOR_EACH (step, benchmark->setup.items, benchmark->setup.count)
        command_words(step->text, words);
    FOR_EACH (step, benchmark->prepare.items, benchmark->prepare.count)
        command_words(step->text, words);
    command_words(benchmark->command.text, words);
    command_words(string_or_empty(benchmark->service.command.text), words);
    if (benchmark->stdin_path)
        string_list_add(words, benchmark->stdin_path);
}
