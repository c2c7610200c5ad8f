/* Commands: which strings need a shell, and how an argv is shown. */
#include "harness/config/config.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "harness/config/script.h"

/* Keywords, and builtins that may have no program of the same name. */
static const char *const shell_words[] = {
    ".",        ":",       "alias", "bg",      "break", "builtin", "case",    "cd",     "command",
    "continue", "declare", "do",    "done",    "elif",  "else",    "esac",    "eval",   "exec",
    "exit",     "export",  "fc",    "fg",      "fi",    "for",     "getopts", "hash",   "if",
    "function", "in",      "jobs",  "kill",    "let",   "local",   "read",    "return", "readonly",
    "select",   "set",     "shift", "source",  "then",  "time",    "times",   "trap",   "type",
    "typeset",  "ulimit",  "umask", "unalias", "unset", "until",   "wait",    "while",
};

/* Lists what is known to be harmless, because the shell is always right for the rest. */
static bool is_literal(const char *word)
{
    for (const unsigned char *c = (const unsigned char *)word; *c; c++)
        if (*c < 0x80 && !isalnum(*c) && !strchr("_-+./,:@%=", *c))
            return false;
    return *word;
}

static bool names_a_program(const char *word)
{
    FOR_EACH (shell_word, shell_words, COUNT_OF(shell_words))
        if (string_equal(word, *shell_word))
            return false;
    return !strchr(word, '=');
}

/* False where only a shell can tell what the words are. */
static bool split_words(struct string_list *words, const char *string)
{
    AUTO_FREE char *copy = alloc_string(string);
    char *rest = NULL;
    for (char *word = strtok_r(copy, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
        if (!is_literal(word))
            return false;
        string_list_add(words, word);
    }
    return words->count && names_a_program(words->items[0]);
}

void command_init_string(struct command *command, const char *string)
{
    /* A YAML block ends in a newline, which is no reason to start a shell. */
    size_t length = strlen(string);
    while (length && string[length - 1] == '\n')
        length--;
    *command = (struct command){.text = alloc_substring(string, length),
                                .final_newlines = strlen(string) - length};
    if (split_words(&command->argv, command->text))
        return;
    command->uses_shell = true;
    command_expect_exit(command, 0);
}

void command_written_argv(const struct command *command, struct string_list *argv)
{
    if (!command->uses_shell) {
        string_list_extend(argv, &command->argv);
        return;
    }
    struct text script = {0};
    text_append(&script, command->text);
    text_repeat(&script, "\n", command->final_newlines);
    string_list_add(argv, "/bin/sh");
    string_list_add(argv, "-c");
    string_list_add_owned(argv, text_take(&script));
}

void command_expect_exit(struct command *command, int status)
{
    if (!command->uses_shell)
        return;
    string_list_release(&command->argv);
    command_written_argv(command, &command->argv);
    char **script = &command->argv.items[command->argv.count - 1];
    alloc_replace(script, script_with_checks(*script, status));
}

void command_init_argv(struct command *command, const struct string_list *argv)
{
    *command = (struct command){0};
    string_list_extend(&command->argv, argv);
    struct text text = {0};
    FOR_EACH (word, argv->items, argv->count) {
        if (word != argv->items)
            text_append_char(&text, ' ');
        if (is_literal(*word))
            text_append(&text, *word);
        else
            text_append_quoted(&text, *word);
    }
    command->text = text_take(&text);
}

char *command_summary(const struct command *command)
{
    int length = (int)strcspn(command->text, "\n");
    return alloc_format("%.*s%s", length, command->text, command->text[length] ? " ..." : "");
}

void command_release(struct command *command)
{
    free(command->text);
    string_list_release(&command->argv);
    *command = (struct command){0};
}
