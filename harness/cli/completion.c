#include "harness/cli/completion.h"

#include <string.h>

#include "harness/cli/output.h"
#include "harness/cli/subcommand.h"
#include "harness/config/keys.h"

static bool needs_value(const struct flag *flag)
{
    return flag->argument && !flag->implied;
}

/* The words that the flag takes, with spaces between; "" if they are not known. */
static char *words_for(const struct flag *flag)
{
    struct text words = {0};
    const struct key *key = flag->key ? keys_find(flag->key, ~0U) : NULL;
    for (const char *const *word = key ? key->choices : NULL; word && *word; word++)
        text_append_item(&words, " ", *word);
    const struct format *format;
    for (size_t i = 0; (format = format_at(i)); i++)
        if (flag->kind == VALUE_FORMAT ||
            (flag->kind == VALUE_PLAIN_FORMAT && output_is_plain(format)))
            text_append_item(&words, " ", format->name);
    return text_take(&words);
}

/* Within double quotes, where all three shells escape alike but for the backtick. */
static void append_quoted(struct text *out, const char *words, const char *also)
{
    for (; *words; words++) {
        if (strchr("\"$\\", *words) || strchr(also, *words))
            text_append_char(out, '\\');
        text_append_char(out, (char)(*words == '`' ? '\'' : *words));
    }
}

void completion_bash(struct text *out)
{
    text_append(out, "_benchreg() {\n"
                     "    local words= flags= typed=${COMP_WORDS[COMP_CWORD]}\n"
                     "    case ${COMP_WORDS[1]} in\n");
    AUTO(text) names = {0};
    FOR_EACH (subcommand, subcommands, subcommand_count) {
        text_append_item(&names, " ", (*subcommand)->syntax.command);
        text_printf(out, "    %s) flags='", (*subcommand)->syntax.command);
        FOR_EACH_FLAG(flag, (*subcommand)->syntax.flags)
        text_printf(out, " --%s", flag->name);
        text_append(out, "'\n");
        FOR_EACH_FLAG(flag, (*subcommand)->syntax.flags)
        {
            AUTO_FREE char *words = words_for(flag);
            if (*words)
                text_printf(out, "        [[ $3 != --%s ]] || words='%s'\n", flag->name, words);
        }
        text_append(out, "        ;;\n");
    }
    text_printf(out,
                "    esac\n"
                "    [[ $typed != -* ]] || words=$flags\n"
                "    ((COMP_CWORD > 1)) || words='%s'\n"
                "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$typed\")\n"
                "}\n"
                "complete -o default -F _benchreg benchreg\n",
                text_string(&names));
}

static void zsh_flag(const struct flag *flag, const char *spelling, struct text *out)
{
    text_printf(out, " \\\n        \"*%s[", spelling);
    append_quoted(out, flag->help, "[]");
    text_append(out, "]");
    AUTO_FREE char *words = words_for(flag);
    if (needs_value(flag))
        text_printf(out, *words ? ":value:(%s)" : ":value:_files%s", words);
    text_append(out, "\"");
}

void completion_zsh(struct text *out)
{
    text_append(out, "#compdef benchreg\n"
                     "if ((CURRENT == 2)); then\n"
                     "    local -a names=(\n");
    FOR_EACH (subcommand, subcommands, subcommand_count) {
        text_printf(out, "        \"%s:", (*subcommand)->syntax.command);
        append_quoted(out, (*subcommand)->summary, "");
        text_append(out, "\"\n");
    }
    text_append(out, "    )\n"
                     "    _describe command names\n"
                     "    return\n"
                     "fi\n"
                     "shift words\n"
                     "((CURRENT--))\n"
                     "case $words[1] in\n");
    FOR_EACH (subcommand, subcommands, subcommand_count) {
        text_printf(out, "%s)\n    _arguments -S '*:operand:_files'",
                    (*subcommand)->syntax.command);
        FOR_EACH_FLAG(flag, (*subcommand)->syntax.flags)
        {
            AUTO_FREE char *name = alloc_format("--%s%s", flag->name, needs_value(flag) ? "=" : "");
            AUTO_FREE char *letter =
                alloc_format("-%c%s", flag->letter, needs_value(flag) ? "+" : "");
            zsh_flag(flag, name, out);
            if (flag->letter)
                zsh_flag(flag, letter, out);
        }
        text_append(out, "\n    ;;\n");
    }
    text_append(out, "esac\n");
}

void completion_fish(struct text *out)
{
    FOR_EACH (subcommand, subcommands, subcommand_count) {
        const char *name = (*subcommand)->syntax.command;
        text_printf(out, "complete -c benchreg -f -n __fish_use_subcommand -a %s -d \"", name);
        append_quoted(out, (*subcommand)->summary, "");
        text_append(out, "\"\n");
        FOR_EACH_FLAG(flag, (*subcommand)->syntax.flags)
        {
            text_printf(out, "complete -c benchreg -n '__fish_seen_subcommand_from %s' -l %s", name,
                        flag->name);
            if (flag->letter)
                text_printf(out, " -s %c", flag->letter);
            AUTO_FREE char *words = words_for(flag);
            if (needs_value(flag))
                text_printf(out, *words ? " -x -a '%s'" : " -r%s", words);
            text_append(out, " -d \"");
            append_quoted(out, flag->help, "");
            text_append(out, "\"\n");
        }
    }
}
