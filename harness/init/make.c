/* Make: each rule that links a program. */
#include <string.h>

#include "harness/init/native.h"

#define MAKEFILE "(?:GNUm|[Mm])akefile"
/* Neither `A := b` nor `target: A = b` is one. */
#define RULE "^( *+[^\\s:=#][^:=#\\n]*+:++(?![\\w\\h]*+[:?+]*=).*+(?:\\n(?:[\\t#].*+|$))*+)"
#define LINKED "^\\t(?!.*\\h-(?:[cESr]|shared|MM?)(?!\\S))[^#\\n]*?\\h-o\\h+[\"']?([^\\s\"';]+)"

enum { MOST_INDIRECTIONS = 6, LONGEST_RULE = 16 << 10, MOST_RULES = 2000 };

/* Conditions are not followed: the last assignment counts, unless it is plainly for Windows. */
static void read_variables(const char *makefile, struct string_list *variables)
{
    AUTO(string_list) lines = {0};
    pattern_find_all(makefile, "^ *+(?:override |export )?(\\w++\\h*[:?+]*=(?!.*\\.exe)[^#\\n]*)",
                     &lines);
    FOR_EACH (line, lines.items, lines.count) {
        AUTO_FREE char *name = alloc_substring(*line, strcspn(*line, " \t:?+="));
        const char *sign = strchr(*line, '=');
        const char *old = string_list_value(variables, name);
        AUTO(text) value = {0};
        text_append(&value, old && sign[-1] == '+' && strlen(old) < LONGEST_RULE ? old : "");
        text_append_item(&value, " ", sign + 1 + strspn(sign + 1, " \t"));
        text_trim_end(&value);
        if (!old || sign[-1] != '?')
            string_list_assign(variables, name, text_string(&value));
    }
}

/* Functions, such as $(wildcard), stay as they are. */
static const char *expand(struct plan *plan, const struct string_list *variables, const char *text)
{
    AUTO_FREE char *current = alloc_substring(text, strnlen(text, LONGEST_RULE));
    for (int pass = 0; pass < MOST_INDIRECTIONS; pass++) {
        struct text next = {0};
        for (const char *at = current; *at && next.length < LONGEST_RULE; at++) {
            size_t length =
                at[0] == '$' && at[1] && strchr("({", at[1]) ? strcspn(at + 2, ")} :$\n") : 0;
            if (!length || !at[2 + length] || !strchr(")}", at[2 + length])) {
                text_append_char(&next, *at);
                continue;
            }
            AUTO_FREE char *name = alloc_substring(at + 2, length);
            text_append(&next, string_or_empty(string_list_value(variables, name)));
            at += length + 2;
        }
        alloc_replace(&current, text_take(&next));
    }
    return plan_format(plan, "%s", current);
}

/* Flags that the Makefile lacks go in front of its own, so that a commit to those still counts. */
static const char *missing_flags(struct plan *plan, const char *makefile,
                                 const struct string_list *variables)
{
    const char *flags =
        plan_format(plan, "%s%s", pattern_matches(makefile, "^[^#\\n]*[\\h=]-O(?!0)") ? "" : " -O2",
                    pattern_matches(makefile, "^[^#\\n]*[\\h=]-g(?:gdb)?\\d?(?!\\S)") ? "" : " -g");
    static const struct compiler {
        const char *variable, *usual, *flags, *sources;
    } compilers[] = {{"CC", "cc", "CFLAGS", "\\.c$"},
                     {"CXX", "c++", "CXXFLAGS", "\\.(?:cc|cpp|cxx)$"}};
    const char *arguments = "";
    FOR_EACH (compiler, compilers, *flags ? COUNT_OF(compilers) : 0) {
        AUTO(string_list) sources = {0};
        pattern_filter(&plan->files, compiler->sources, &sources);
        const char *own = string_list_value(variables, compiler->variable);
        if (!sources.count)
            continue;
        if (!pattern_matches(makefile, "\\b%s\\h*[:?]*=", compiler->flags) &&
            (strstr(makefile, compiler->flags) || !strstr(makefile, compiler->variable)))
            string_list_assign(&plan->env, compiler->flags, flags + 1);
        else if ((!own || pattern_matches(own, "\\A[\\w+./= -]+\\z")) &&
                 !pattern_matches(makefile, "\\w=\\$[({]%s[)}]",
                                  compiler->variable)) /* passed on unquoted */
            arguments = plan_format(plan, "%s %s=\"${%s:-%s}%s\"", arguments, compiler->variable,
                                    compiler->variable, own ? own : compiler->usual, flags);
    }
    if (pattern_matches(makefile, "^[^#\\n]*[\\h=]-O0") ||
        (strstr(flags, "-O2") && pattern_matches(makefile, "^\\t@?(?:g?cc|[cg]\\+\\+|clang)")))
        plan->build_remark = "Check that the Makefile optimises: its own flags come last.";
    return arguments;
}

static bool is_program_name(const char *path)
{
    return pattern_matches(path, "\\A(?!/|.*[$%%*`])(?:.*/)?[^/.]+(?:\\.(?:out|bin|elf))?\\z");
}

struct makefile {
    const char *file;
    const char *make; /* the command that reads it */
    const struct native_suites *suites;
    struct string_list rules; /* expanded */
};

static void add_program(struct plan *plan, const struct makefile *makefile, const char *path,
                        const char *goal, const char *definition)
{
    if (!is_program_name(path) || pattern_matches(goal, "[$%%=]|\\A[-.][^/]"))
        return;
    const char *folder = plan_folder_of(plan, makefile->file);
    path = plan_format(plan, "%s%s", folder, path + (string_starts_with(path, "./") ? 2 : 0));
    struct candidate *program =
        native_add(plan, makefile->suites, path, makefile->file, definition);
    if (program->build.count)
        return;
    /* One in a subfolder may need what the top one builds. */
    if (*folder)
        string_list_add(&program->build, makefile->make);
    string_list_printf(&program->build, "%s%s%s %s", makefile->make, *folder ? " -C " : "",
                       *folder ? plan_word(plan, "%s", folder) : "", plan_word(plan, "%s", goal));
}

/* Make's own rules link a program from the source of the same name. */
static void add_implicit(struct plan *plan, const struct makefile *makefile, const char *all_rules,
                         const char *word)
{
    static const char *const suffixes[] = {"c", "cc", "cpp"};
    const char *folder = plan_folder_of(plan, makefile->file);
    FOR_EACH (suffix, suffixes, COUNT_OF(suffixes))
        if (plan_has(plan, "%s%s.%s", folder, word, *suffix) &&
            !pattern_matches(all_rules, "^\\Q%s\\E\\h*:.*\\n\\t", word))
            add_program(plan, makefile, word, word, plan_format(plan, "%s.%s", word, *suffix));
}

static void add_programs(struct plan *plan, const struct makefile *makefile)
{
    AUTO_FREE char *all_rules = string_list_join(&makefile->rules, "\n");
    FOR_EACH (rule, makefile->rules.items, makefile->rules.count) {
        const char *goal = plan_find(plan, *rule, "\\A *([^\\s:]+)");
        if (!goal || string_equal(goal, ".PHONY"))
            continue;
        AUTO(string_list) outputs = {0};
        pattern_find_all(*rule, LINKED, &outputs);
        FOR_EACH (output, outputs.items, outputs.count)
            add_program(plan, makefile, plan_replace(plan, *output, "\\$@", goal), goal, *rule);
        AUTO(string_list) words = {0};
        pattern_find_all(plan_find(plan, *rule, "\\A(.*)"), "([^\\s:]+)", &words);
        FOR_EACH (word, words.items, words.count)
            if (!strchr(*word, '.'))
                add_implicit(plan, makefile, all_rules, *word);
    }
}

static const char *read_makefile(struct plan *plan, const char *file)
{
    return plan_replace(plan, plan_read(plan, "%s", file), "\\\\\\n\\h*", " ");
}

static void propose(struct plan *plan)
{
    AUTO(native_suites) suites = {0};
    AUTO(string_list) files = {0};
    AUTO(string_list) settings = {0};
    native_suites_find(plan, &suites);
    pattern_filter(&plan->files, "\\A(?:" MAKEFILE "|[^/]*\\.mk)$", &files);
    const char *top = "";
    FOR_EACH (file, files.items, files.count)
        top = plan_format(plan, "%s\n%s", read_makefile(plan, *file), top);
    read_variables(top, &settings);
    const char *make = plan_format(plan, "make%s", missing_flags(plan, top, &settings));

    string_list_release(&files);
    pattern_filter(&plan->files, "\\A(?:[^/]*/){0,2}" MAKEFILE "$", &files);
    FOR_EACH (file, files.items, files.count) {
        const char *text = strchr(*file, '/') ? read_makefile(plan, *file) : top;
        AUTO(string_list) variables = {0};
        AUTO(string_list) written = {0};
        struct makefile makefile = {*file, make, .suites = &suites};
        read_variables(text, &variables);
        pattern_find_all(text, RULE, &written);
        FOR_EACH (rule, written.items, written.count < MOST_RULES ? written.count : MOST_RULES)
            string_list_add(&makefile.rules, expand(plan, &variables, *rule));
        add_programs(plan, &makefile);
        string_list_release(&makefile.rules);
    }
    native_add_stand_in(plan, &suites, "./", make);
}

const struct project_kind make_kind = {"Make",       MAKEFILE,       NATIVE_SOURCES,
                                       NATIVE_INPUT, .image = "gcc", .propose = propose};
