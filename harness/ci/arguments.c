#include "harness/ci/arguments.h"

#include <string.h>

#include "harness/cli/subcommand.h"

static const struct {
    int flag;
    const char *advice;
} refused[] = {
    {FLAG_WEBHOOK, "it would be shown to all; name a secret's variable in the config's `notify`"},
    {FLAG_OUTPUT, "the outputs `result` and `report` name the files"},
    {FLAG_FORMAT, "the outputs `result` and `report` name the files"},
    {FLAG_DB, "use the input `history`"},
    {FLAG_SHARD, "use the input `shard`"},
    {FLAG_HELP, "see `benchreg compare --help`"},
};

/* Quotes and backslashes work as in a shell. Nothing is expanded. */
static bool split_words(const char *line, struct string_list *words, struct error *err)
{
    static const char spaces[] = " \t\r\n";
    for (const char *c = line + strspn(line, spaces); *c; c += strspn(c, spaces)) {
        AUTO(text) word = {0};
        char quote = '\0';
        bool quoted = false;
        for (; *c && (quote || !strchr(spaces, *c)); c++) {
            if (*c == '\\' && c[1] && (!quote || (quote == '"' && strchr("\"\\", c[1])))) {
                if (*++c != '\n')
                    text_append_char(&word, *c);
            } else if (quote ? *c == quote : *c == '"' || *c == '\'') {
                quote = (char)(quote ? '\0' : *c);
                quoted = true;
            } else {
                text_append_char(&word, *c);
            }
        }
        if (quote)
            return error_set(err, "a %c is never closed", quote);
        if (word.length || quoted)
            string_list_add(words, text_string(&word));
    }
    return true;
}

static bool parse_line(const struct job *job, const char *line, struct options *options,
                       struct error *err)
{
    struct syntax either = compare_subcommand.syntax;
    either.groups |= run_subcommand.syntax.groups;
    const struct syntax *syntax = job_is(job, "mode", "merge") ? &merge_subcommand.syntax : &either;
    AUTO(string_list) words = {0};
    if (!split_words(line, &words, err) ||
        (words.count && !options_parse(options, syntax, words.items, err)))
        return false;
    FOR_EACH (entry, refused, COUNT_OF(refused))
        if (options_has(options, entry->flag))
            return error_set(err, "--%s is not for here: %s", flags[entry->flag].name,
                             entry->advice);
    return !options->operands.count ||
           error_set(err,
                     "'%s' is not a flag; the revisions come from the event, and the config "
                     "from the input `config`",
                     options->operands.items[0]);
}

bool arguments_parse(const struct job *job, struct options *options, struct error *err)
{
    const char *line = job_get(job, "args");
    if (line && !parse_line(job, line, options, err))
        return error_prefix(err, "the input args");
    if (job_get(job, "config"))
        string_list_add(&options->values[FLAG_CONFIG], job_get(job, "config"));
    return true;
}

void arguments_narrow(struct options *options, const struct syntax *syntax)
{
    for (int id = 0; id < FLAG_COUNT; id++)
        if (!syntax_flag(syntax, id))
            string_list_release(&options->values[id]);
}

static void add_flags(const struct job *job, const struct syntax *syntax, struct string_list *argv)
{
    AUTO(options) options = {0};
    struct error checked_by_plan;
    arguments_parse(job, &options, &checked_by_plan);
    arguments_narrow(&options, syntax);
    string_list_release(&options.values[FLAG_MACHINE]);
    for (int id = 0; id < FLAG_OWN; id++)
        options_repeat(&options, id, argv);
}

char *arguments_to_repeat(const struct job *job, const struct result *result)
{
    const char *base = result->runs.items[0].commit;
    const char *head = result_head(result)->commit;
    /* People paste these lines, and the result may be a stranger's. */
    if (!is_commit_hash(base) || !is_commit_hash(head))
        return NULL;
    bool paired = !string_equal(base, head);
    const struct syntax *syntax = paired ? &compare_subcommand.syntax : &run_subcommand.syntax;
    AUTO(string_list) argv = {0};
    string_list_add(&argv, "benchreg");
    string_list_add(&argv, syntax->command);
    if (paired) {
        string_list_add_owned(&argv, alloc_substring(base, 12));
        string_list_add_owned(&argv, alloc_substring(head, 12));
    }
    add_flags(job, syntax, &argv);
    AUTO(command) command = {0};
    command_init_argv(&command, &argv);
    return alloc_format("git fetch origin %s\n%s%s", head,
                        paired ? "" : "git switch --detach FETCH_HEAD\n", command.text);
}
