#include "harness/config/rename.h"

#include <ctype.h>
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAME_BYTES = 1 << 20 };

struct rename_rule {
    pcre2_code *regex;
    char *text; /* as pcre2_substitute() reads it */
};

static char *apply_rule(const struct rename_rule *rule, const char *name)
{
    for (size_t room = 2 * strlen(name) + 64; room < MOST_NAME_BYTES;) {
        AUTO_FREE char *result = alloc_zeroed(room, 1);
        int count = pcre2_substitute(rule->regex, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0,
                                     PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY |
                                         PCRE2_SUBSTITUTE_OVERFLOW_LENGTH,
                                     NULL, NULL, (PCRE2_SPTR)rule->text, PCRE2_ZERO_TERMINATED,
                                     (PCRE2_UCHAR *)result, &room);
        if (count > 0 && *result)
            return alloc_string(result);
        if (count != PCRE2_ERROR_NOMEMORY)
            break;
    }
    return alloc_string(name);
}

static char *apply_rules(const struct renamer *renamer, const char *name)
{
    const struct renames *renames = (const struct renames *)renamer;
    char *result = alloc_string(name);
    FOR_EACH (rule, renames->rules, renames->count)
        alloc_replace(&result, apply_rule(rule, result));
    return result;
}

/* $1 and \1 are groups. Any other $ is itself, as it is in many generated names. */
static char *replacement_of(const char *text, uint32_t groups, char *missing_group)
{
    struct text replacement = {0};
    for (const char *at = text; *at; at++) {
        if (strchr("$\\", *at) && isdigit((unsigned char)at[1])) {
            text_printf(&replacement, "${%c}", *++at);
            if ((uint32_t)(*at - '0') > groups)
                *missing_group = *at;
        } else if (*at == '$') {
            text_append(&replacement, "$$");
        } else {
            text_append_char(&replacement, *at);
        }
    }
    return text_take(&replacement);
}

static bool add_rule(const struct reader *reader, const struct node *node, const char *pattern,
                     const char *text, struct renames *renames)
{
    if (renames->count >= READER_MAX_NAMES)
        return reader_fail(reader, node, "there may be at most %d rules", READER_MAX_NAMES);
    uint32_t groups = 0;
    pcre2_code *regex = reader_regex(reader, node, pattern, &groups);
    if (!regex)
        return false;
    char missing_group = 0;
    *ARRAY_PUSH(renames->rules, renames->count) =
        (struct rename_rule){regex, replacement_of(text, groups, &missing_group)};
    renames->renamer = (struct renamer){apply_rules};
    return !missing_group || reader_fail(reader, node, "%s has no group %c; put it in parentheses",
                                         QUOTED(pattern), missing_group);
}

bool read_renames(const struct reader *reader, const struct node *value, void *field)
{
    const char *expected = "REGEX=TEXT, such as '<.*>=<>'";
    if (value->kind == NODE_MAP) {
        FOR_EACH (entry, value->entries, value->count) {
            AUTO_FREE char *text = reader_text(reader, entry->value, "the text to put in");
            if (!text || !add_rule(reader, entry->key, entry->key->text, text, field))
                return false;
        }
        return true;
    }
    for (size_t i = 0; i < reader_item_count(value); i++) {
        const struct node *item = reader_item(value, i);
        /* The last, because a pattern has its own, as in (?=...). */
        const char *equals = item->kind == NODE_SCALAR ? strrchr(item->text, '=') : NULL;
        if (!equals || equals == item->text)
            return reader_expected(reader, item, expected);
        AUTO_FREE char *pattern = alloc_substring(item->text, (size_t)(equals - item->text));
        if (!add_rule(reader, item, pattern, equals + 1, field))
            return false;
    }
    return true;
}

const struct renamer *renames_renamer(const struct renames *renames)
{
    return renames->count ? &renames->renamer : NULL;
}

void renames_release(struct renames *renames)
{
    FOR_EACH (rule, renames->rules, renames->count) {
        pcre2_code_free(rule->regex);
        free(rule->text);
    }
    free(renames->rules);
    *renames = (struct renames){0};
}
