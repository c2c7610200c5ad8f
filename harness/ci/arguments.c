#include "harness/ci/arguments.h"

#include <string.h>

#include "adapters/os/host.h"
#include "harness/cli/config_file.h"
#include "harness/cli/subcommand.h"

static const struct flag flags[] = {SHARED_FLAGS(RUN_FLAGS, COMPARE_FLAGS, SHARD_FLAGS)};

static const struct {
    const char *flag;
    const char *advice;
} refused[] = {
    {"webhook", "it would be shown to all; name a secret's variable in the config's `notify`"},
    {"output", "the outputs `result` and `report` name the files"},
    {"format", "the outputs `result` and `report` name the files"},
    {"db", "use the input `history`"},
    {"shard", "use the input `shard`"},
    {"variant", "use the input `variant`"},
    {"variants", "a job compares revisions; give each variant a job, with the input `variant`"},
    {"help", "see `benchreg compare --help`"},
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
    const struct syntax either = {"compare", .flags = flags};
    const struct syntax *syntax = job_is(job, "mode", "merge") ? &merge_subcommand.syntax : &either;
    AUTO(string_list) words = {0};
    if (!split_words(line, &words, err) || !options_parse(options, syntax, words.items, err))
        return false;
    FOR_EACH (entry, refused, COUNT_OF(refused))
        if (options_has(options, entry->flag))
            return error_set(err, "--%s is not for here: %s", entry->flag, entry->advice);
    return !options->operands.count ||
           error_set(err,
                     "'%s' is not a flag; the revisions come from the event, and the config "
                     "from the input `config`",
                     options->operands.items[0]);
}

bool arguments_parse(const struct job *job, struct options *options, struct error *err)
{
    if (!parse_line(job, string_or_empty(job_get(job, "args")), options, err))
        return error_prefix(err, "the input args");
    options_add(options, "config", job_get(job, "config"));
    const char *variant = job_get(job, "variant");
    options_add(options, "variant", variant);
    return !variant || variant_name_is_valid(variant) ||
           error_set(err, "the input variant is '%s', which cannot name one", variant);
}

bool arguments_prepare(const struct job *job, struct invocation *inner, struct error *err)
{
    if (!arguments_parse(job, &inner->options, err))
        return false;
    AUTO_FREE char *database = job_database_path(job);
    AUTO_FREE char *output = job_saved_path(job, ".json");
    options_add(&inner->options, "db", database);
    options_add(&inner->options, "output", output);
    console_init(&inner->console, &inner->options);
    return true;
}

bool arguments_load_config(const struct job *job, struct invocation *inner)
{
    struct error ignored;
    if (!arguments_prepare(job, inner, &ignored))
        return false;
    enum note_level usual = inner->console.least_level;
    inner->console.least_level = NOTE_ERROR;
    bool loaded = invocation_locate(inner, &ignored) && config_file_load(inner, NULL, &ignored);
    inner->console.least_level = usual;
    return loaded;
}

void arguments_list_measured(const struct job *job, struct string_list *commits)
{
    AUTO(invocation) probe = {0};
    AUTO(runs) runs = {0};
    struct error ignored;
    if (!job_get(job, JOB_HISTORY) || !arguments_load_config(job, &probe) ||
        !invocation_open_store(&probe, STORE_READ, &ignored) ||
        !store_list_runs(probe.store, &runs, &ignored))
        return;
    host_describe("", options_value(&probe.options, "machine"), &probe.machine);
    FOR_EACH (run, runs.items, runs.count)
        if (run->commit && !run->dirty && !run->partial &&
            string_equal(run->suite, probe.config.name) &&
            machine_equal(&run->machine, &probe.machine))
            string_list_add(commits, run->commit);
    string_list_sort_unique(commits);
}

void arguments_narrow(struct options *options, const struct syntax *syntax)
{
    FOR_EACH (option, options->items, options->count)
        if (!flags_find(syntax->flags, option->flag->name))
            string_list_release(&option->values);
}

static void add_flags(const struct job *job, const struct syntax *syntax, struct string_list *argv)
{
    AUTO(options) options = {0};
    struct error checked_by_plan;
    arguments_parse(job, &options, &checked_by_plan);
    arguments_narrow(&options, syntax);
    FOR_EACH (option, options.items, options.count)
        if (!names_contain(NAMES("machine", "variant"), option->flag->name))
            option_repeat(option, argv);
}

/* The first base, if there is one, and then what was judged. */
static void list_commits(const struct result *result, struct string_list *commits)
{
    FOR_EACH (run, result->runs.items, result->runs.count)
        if (run->role == ROLE_BASE && !commits->count)
            string_list_add(commits, string_or_empty(run->commit));
    const struct run *base = result_base(result);
    FOR_EACH (head, base ? base + 1 : result_head(result),
              base ? result_count_heads(result, base) : 1)
        if (!string_list_contains(commits, string_or_empty(head->commit)))
            string_list_add(commits, string_or_empty(head->commit));
}

char *arguments_to_repeat(const struct job *job, const struct result *result)
{
    AUTO(string_list) commits = {0};
    list_commits(result, &commits);
    bool paired = commits.count > 1;
    const struct syntax *syntax = paired ? &compare_subcommand.syntax : &run_subcommand.syntax;
    AUTO(string_list) argv = {0};
    AUTO(text) heads = {0};
    string_list_add(&argv, "benchreg");
    string_list_add(&argv, syntax->command);
    FOR_EACH (commit, commits.items, commits.count) {
        /* People paste these lines, and the result may be a stranger's. */
        if (!is_commit_hash(*commit))
            return NULL;
        if (paired)
            string_list_add_owned(&argv, alloc_substring(*commit, 12));
        if (!paired || commit > commits.items)
            text_append_item(&heads, " ", *commit);
    }
    add_flags(job, syntax, &argv);
    /* From the result, because one job may post those of several variants. */
    AUTO_FREE char *variant = suite_variant(result_head(result)->suite);
    if (!string_equal(variant, DEFAULT_VARIANT) || job_is(job, "variant", DEFAULT_VARIANT))
        string_list_printf(&argv, "--variant=%s", variant);
    AUTO(command) command = {0};
    command_init_argv(&command, &argv);
    return alloc_format("git fetch origin %s\n%s%s", text_string(&heads),
                        paired ? "" : "git switch --detach FETCH_HEAD\n", command.text);
}
