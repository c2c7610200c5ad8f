/* The readers of values that have parts: lists, the environment and commands. */
#include "harness/config/reader.h"

#include <string.h>

#include "harness/config/blank.h"
#include "harness/config/config.h"
#include "harness/config/lifetime.h"
#include "harness/config/scalar.h"

bool read_strings(const struct reader *reader, const struct node *value, void *field)
{
    string_list_release(field);
    for (size_t i = 0; i < reader_item_count(value); i++) {
        const struct node *item = reader_item(value, i);
        if (item->kind != NODE_SCALAR || !scalar_is_label(item->text))
            return reader_expected(reader, item, "a name");
        string_list_add(field, item->text);
    }
    return true;
}

/* Without "./", doubled slashes or a final one. NULL unless it is below the root. */
static char *path_inside_repository(const char *path)
{
    AUTO(string_list) parts = {0};
    AUTO(text) tidy = {0};
    string_list_split(&parts, path, strlen(path), '/');
    FOR_EACH (part, parts.items, parts.count)
        if (!string_equal(*part, "."))
            text_append_item(&tidy, "/", *part);
    bool outside = path[0] == '/' || string_starts_with(path, "~/") ||
                   string_list_contains(&parts, "..") || string_list_contains(&parts, ".git");
    return outside || !tidy.length ? NULL : text_take(&tidy);
}

bool read_inputs(const struct reader *reader, const struct node *value, void *field)
{
    string_list_release(field);
    for (size_t i = 0; i < reader_item_count(value); i++) {
        const struct node *item = reader_item(value, i);
        char *path = item->kind == NODE_SCALAR ? path_inside_repository(item->text) : NULL;
        if (!path)
            return reader_expected(reader, item,
                                   "a path inside the repository, from its root, such as corpus/");
        string_list_add_owned(field, path);
    }
    return true;
}

bool read_env(const struct reader *reader, const struct node *value, void *field)
{
    const char *expected = "names with their values, as in {LC_ALL: C}";
    /* Wrong text is never shown here, because what follows a '=' may be a secret. */
    if (value->kind == NODE_SCALAR && !node_is_null(value))
        return reader_fail(reader, value, "expected %s", expected);
    if (!reader_expect_names(reader, value, expected))
        return false;
    FOR_EACH (entry, value->entries, value->count) {
        const char *name = entry->key->text;
        if (!scalar_is_identifier(name, ".-"))
            return reader_fail(reader, entry->key,
                               "this cannot name a variable; write 'NAME: value', with a space "
                               "after the colon");
        AUTO_FREE char *text = reader_text(reader, entry->value, "text");
        if (!text)
            return false;
        string_list_assign(field, name, text);
    }
    return true;
}

static bool read_argv(const struct reader *reader, const struct node *list, struct command *command)
{
    AUTO(string_list) argv = {0};
    FOR_EACH (entry, list->entries, list->count) {
        char *word = reader_text(reader, entry->value, "an argument");
        if (!word)
            return false;
        string_list_add_owned(&argv, word);
    }
    if (!argv.count || !*argv.items[0])
        return reader_fail(reader, list, "the list names no program; write [program, argument]");
    command_init_argv(command, &argv);
    return true;
}

bool read_command(const struct reader *reader, const struct node *value, void *field)
{
    command_release(field);
    if (value->kind == NODE_LIST)
        return read_argv(reader, value, field);
    AUTO_FREE char *string = reader_text(reader, value, "a command");
    if (!string)
        return false;
    if (node_is_null(value) || !string[strspn(string, " \t\r\n")])
        return reader_fail(reader, value, "the command is empty; write what to run");
    if (strstr(string, CONFIG_BLANK))
        return reader_fail(reader, value,
                           "it is not complete; replace " CONFIG_BLANK " as the comment above it "
                           "says");
    command_init_string(field, string);
    return true;
}

bool read_steps(const struct reader *reader, const struct node *value, void *field)
{
    struct command_list *steps = field;
    command_list_release(steps);
    for (size_t i = 0; i < reader_item_count(value); i++) {
        const struct node *step = reader_item(value, i);
        if (i > 0 && step->kind == NODE_SCALAR && step->text[0] == '-')
            return reader_fail(reader, step,
                               "each item of this list is a whole command, and %s is an option; "
                               "write one string, or an argv inside the list: [[make, -j2]]",
                               QUOTED(step->text));
        if (!read_command(reader, step, ARRAY_PUSH(steps->items, steps->count)))
            return false;
    }
    return true;
}
