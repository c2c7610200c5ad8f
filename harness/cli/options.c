#include "harness/cli/options.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "harness/cluster/shard_split.h"
#include "harness/config/scalar.h"

/* Not getopt_long, which takes abbreviations: each new flag would break some script. */
static struct option *find_typed(const struct options *options, const char *word, struct error *err)
{
    bool is_long = word[1] == '-';
    AUTO_FREE char *typed = alloc_substring(word, is_long ? strcspn(word, "=") : 2);
    struct suggestion suggestion = {.typed = typed + 2};
    FOR_EACH (option, options->items, options->count) {
        const struct flag *flag = option->flag;
        if (is_long ? string_equal(typed + 2, flag->name) : typed[1] == flag->letter)
            return option;
        if (is_long)
            suggestion_offer(&suggestion, flag->name);
    }
    error_set(err, "%s has no flag %s", options->command, typed);
    if (suggestion.best)
        error_append(err, "; did you mean --%s?", suggestion.best);
    else
        error_append(err, "; see `benchreg %s --help`", options->command);
    return NULL;
}

/* Takes the flag at **argv, and its value, and leaves *argv at the last word used. */
static bool take_flag(struct options *options, char ***argv, struct error *err)
{
    char *word = **argv;
    struct option *option = find_typed(options, word, err);
    if (!option)
        return false;
    const struct flag *flag = option->flag;
    char *value = word[1] == '-' ? strchr(word, '=') : word[2] ? word + 1 : NULL;
    value = value ? value + 1 : NULL;
    if (value && !flag->argument)
        return error_set(err, "--%s takes no value", flag->name);
    if (!value && flag->argument && (!flag->implied || names_contain(flag->choices, (*argv)[1])))
        if (!(value = *++*argv))
            return error_set(err, "%s needs a value: %s %s", word, word, flag->argument);
    if (value && !*value)
        return error_set(err, "--%s needs a value, and was given an empty one", flag->name);
    if (value && flag->choices && !names_contain(flag->choices, value))
        return error_set(err, "--%s must be %s", flag->name, flag->help);
    string_list_add(&option->values, value ? value : flag->implied ? flag->implied : "");
    if (value && flag->kind == VALUE_SECRET)
        memset(value, 'x', strlen(value));
    return true;
}

bool options_parse(struct options *options, const struct syntax *syntax, char **argv,
                   struct error *err)
{
    options->command = syntax->command;
    FOR_EACH_FLAG(flag, syntax->flags)
    ARRAY_PUSH(options->items, options->count)->flag = flag;
    for (bool flags_ended = false; argv && *argv; argv++) {
        if (flags_ended || (*argv)[0] != '-' || !(*argv)[1]) {
            string_list_add(&options->operands, *argv);
            options->operands_after_dashes += flags_ended;
            flags_ended |= syntax->wraps_command;
        } else if (string_equal(*argv, "--")) {
            flags_ended = !syntax->wraps_subcommand;
        } else if (!take_flag(options, &argv, err)) {
            return false;
        }
    }
    return true;
}

struct option *options_find(const struct options *options, const char *name)
{
    FOR_EACH (option, options->items, options->count)
        if (string_equal(option->flag->name, name))
            return option;
    return NULL;
}

const struct string_list *options_values(const struct options *options, const char *name)
{
    static const struct string_list none;
    const struct option *option = options_find(options, name);
    return option ? &option->values : &none;
}

const char *options_value(const struct options *options, const char *name)
{
    const struct string_list *values = options_values(options, name);
    return values->count ? values->items[values->count - 1] : NULL;
}

bool options_has(const struct options *options, const char *name)
{
    return options_values(options, name)->count > 0;
}

const char *options_first(const struct options *options, const char *const *names)
{
    FOR_EACH (option, options->items, options->count)
        if (option->values.count && names_contain(names, option->flag->name))
            return option->flag->name;
    return NULL;
}

bool options_integer(const struct options *options, const char *name, int least, int most,
                     int *number, struct error *err)
{
    const char *typed = options_value(options, name);
    if (!typed || scalar_integer(typed, least, most, number))
        return true;
    AUTO_FREE char *range = most == INT_MAX ? alloc_format("of at least %d", least)
                                            : alloc_format("from %d to %d", least, most);
    return error_set(err, "--%s takes a whole number %s, not '%s'", name, range, typed);
}

bool options_count(const struct options *options, const char *name, size_t *count,
                   struct error *err)
{
    int number = -1;
    bool ok = options_integer(options, name, 0, INT_MAX, &number, err);
    if (ok && number >= 0)
        *count = (size_t)number;
    return ok;
}

char *options_shift(struct options *options)
{
    struct string_list *operands = &options->operands;
    char *first = operands->count ? operands->items[0] : NULL;
    if (first) /* the rest move up, with the NULL that ends them */
        memmove(operands->items, operands->items + 1, operands->count-- * sizeof *operands->items);
    return first;
}

void options_add(struct options *options, const char *name, const char *value)
{
    struct option *option = options_find(options, name);
    if (option && value)
        string_list_add(&option->values, value);
}

void option_repeat(const struct option *option, struct string_list *argv)
{
    const struct flag *flag = option->flag;
    FOR_EACH (value, option->values.items, option->values.count)
        string_list_printf(argv, "--%s%s%s", flag->name, flag->argument ? "=" : "",
                           flag->argument ? *value : "");
}

bool options_apply(const struct options *options, struct config *config, struct error *err)
{
    FOR_EACH (option, options->items, options->count) {
        const struct flag *flag = option->flag;
        const struct string_list *values = &option->values;
        AUTO_FREE char *joined = flag->kind == VALUE_LIST ? string_list_join(values, ",") : NULL;
        FOR_EACH (value, values->items, values->count)
            if (flag->key && !config_override(config, flag->key, joined ? joined : *value, err))
                return error_prefix(err, "--%s", flag->name);
    }
    const char *shard = options_value(options, "shard");
    return config_filter(config, options_values(options, "filter"), err) &&
           (!shard || shard_split(config, shard, err) || error_prefix(err, "--shard"));
}

void options_release(struct options *options)
{
    FOR_EACH (option, options->items, options->count)
        string_list_release(&option->values);
    free(options->items);
    string_list_release(&options->operands);
    *options = (struct options){0};
}
