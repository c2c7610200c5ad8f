#include "harness/cli/options.h"

#include <limits.h>
#include <string.h>

#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "harness/cluster/shard_split.h"
#include "harness/config/scalar.h"

static bool is_hidden(const struct syntax *syntax, const struct flag *shared)
{
    FOR_EACH (own, syntax->own_flags, syntax->own_flags ? FLAG_COUNT - FLAG_OWN : 0)
        if (string_equal(own->name, shared->name))
            return true;
    return false;
}

const struct flag *syntax_flag(const struct syntax *syntax, int id)
{
    if (id >= FLAG_OWN) {
        const struct flag *own = syntax->own_flags ? &syntax->own_flags[id - FLAG_OWN] : NULL;
        return own && own->name ? own : NULL;
    }
    bool taken = flags[id].groups & (syntax->groups | FLAGS_ALWAYS);
    return taken && !is_hidden(syntax, &flags[id]) ? &flags[id] : NULL;
}

const struct flag *syntax_next_flag(const struct syntax *syntax, const struct flag *flag)
{
    bool passed = !flag;
    for (int i = 0; i < FLAG_COUNT; i++) {
        const struct flag *next = syntax_flag(syntax, (i + FLAG_OWN) % FLAG_COUNT);
        if (next && passed)
            return next;
        passed |= next == flag;
    }
    return NULL;
}

/* Not getopt_long, which takes abbreviations: each new flag would break some script. */
static const struct flag *find_flag(const struct syntax *syntax, const char *word, int *id,
                                    struct error *err)
{
    bool is_long = word[1] == '-';
    AUTO_FREE char *typed = alloc_substring(word, is_long ? strcspn(word, "=") : 2);
    struct suggestion suggestion = {.typed = typed + 2};
    for (*id = 0; *id < FLAG_COUNT; ++*id) {
        const struct flag *flag = syntax_flag(syntax, *id);
        if (flag && (is_long ? string_equal(typed + 2, flag->name) : typed[1] == flag->letter))
            return flag;
        if (flag && is_long)
            suggestion_offer(&suggestion, flag->name);
    }
    error_set(err, "%s has no flag %s", syntax->command, typed);
    if (suggestion.best)
        error_append(err, "; did you mean --%s?", suggestion.best);
    else
        error_append(err, "; see `benchreg %s --help`", syntax->command);
    return NULL;
}

static bool is_color_choice(const char *word)
{
    return string_equal(word, "always") || string_equal(word, "never") ||
           string_equal(word, "auto");
}

/* Takes the flag at **argv, and its value, and leaves *argv at the last word used. */
static bool take_flag(struct options *options, const struct syntax *syntax, char ***argv,
                      struct error *err)
{
    char *word = **argv;
    int id;
    const struct flag *flag = find_flag(syntax, word, &id, err);
    if (!flag)
        return false;
    char *value = word[1] == '-' ? strchr(word, '=') : word[2] ? word + 1 : NULL;
    value = value ? value + 1 : NULL;
    if (value && !flag->argument)
        return error_set(err, "--%s takes no value", flag->name);
    if (!value && flag->argument &&
        (!flag->implied || (id == FLAG_COLOR && is_color_choice((*argv)[1]))))
        if (!(value = *++*argv))
            return error_set(err, "%s needs a value: %s %s", word, word, flag->argument);
    if (value && !*value)
        return error_set(err, "--%s needs a value, and was given an empty one", flag->name);
    if (value && id == FLAG_COLOR && !is_color_choice(value))
        return error_set(err, "--color must be always, never or auto");
    string_list_add(&options->values[id], value ? value : flag->implied ? flag->implied : "");
    if (value && id == FLAG_WEBHOOK)
        memset(value, 'x', strlen(value));
    return true;
}

bool options_parse(struct options *options, const struct syntax *syntax, char **argv,
                   struct error *err)
{
    options->own_flags = syntax->own_flags;
    for (bool flags_ended = false; *argv; argv++) {
        if (flags_ended || (*argv)[0] != '-' || !(*argv)[1]) {
            string_list_add(&options->operands, *argv);
            options->operands_after_dashes += flags_ended;
            flags_ended |= syntax->wraps_command;
        } else if (string_equal(*argv, "--")) {
            flags_ended = !syntax->wraps_subcommand;
        } else if (!take_flag(options, syntax, &argv, err)) {
            return false;
        }
    }
    return true;
}

const char *options_value(const struct options *options, int flag)
{
    const struct string_list *values = &options->values[flag];
    return values->count ? values->items[values->count - 1] : NULL;
}

bool options_has(const struct options *options, int flag)
{
    return options->values[flag].count > 0;
}

static const struct flag *flag_given(const struct options *options, int flag)
{
    return flag < FLAG_OWN ? &flags[flag] : &options->own_flags[flag - FLAG_OWN];
}

bool options_integer(const struct options *options, int flag, int least, int most, int *number,
                     struct error *err)
{
    const char *typed = options_value(options, flag);
    if (!typed || scalar_integer(typed, least, most, number))
        return true;
    AUTO_FREE char *range = most == INT_MAX ? alloc_format("of at least %d", least)
                                            : alloc_format("from %d to %d", least, most);
    return error_set(err, "--%s takes a whole number %s, not '%s'", flag_given(options, flag)->name,
                     range, typed);
}

bool options_count(const struct options *options, int flag, size_t *count, struct error *err)
{
    int number = -1;
    bool ok = options_integer(options, flag, 0, INT_MAX, &number, err);
    if (ok && number >= 0)
        *count = (size_t)number;
    return ok;
}

void options_repeat(const struct options *options, int flag, struct string_list *argv)
{
    FOR_EACH (value, options->values[flag].items, options->values[flag].count) {
        const struct flag *given = flag_given(options, flag);
        string_list_add_owned(argv, given->argument ? alloc_format("--%s=%s", given->name, *value)
                                                    : alloc_format("--%s", given->name));
    }
}

bool options_apply(const struct options *options, struct config *config, struct error *err)
{
    FOR_EACH (flag, flags, FLAG_OWN) {
        const struct string_list *values = &options->values[flag - flags];
        if (!flag->key || !values->count)
            continue;
        /* A second -e adds to the first, as in perf. */
        AUTO_FREE char *joined = flag == &flags[FLAG_EVENTS] ? string_list_join(values, ",") : NULL;
        FOR_EACH (value, values->items, values->count)
            if (!config_override(config, flag->key, joined ? joined : *value, err))
                return error_prefix(err, "--%s", flag->name);
    }
    const char *shard = options_value(options, FLAG_SHARD);
    return config_filter(config, &options->values[FLAG_FILTER], err) &&
           (!shard || shard_split(config, shard, err) || error_prefix(err, "--shard"));
}

void options_release(struct options *options)
{
    FOR_EACH (values, options->values, FLAG_COUNT)
        string_list_release(values);
    string_list_release(&options->operands);
}
