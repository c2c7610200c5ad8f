#include "core/verdict/acceptance_rule.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/text.h"

#define BLANKS " \t\r\n"

/* With each run of white space made one space, and none at the ends. */
static char *one_line(const char *words)
{
    AUTO(text) line = {0};
    for (words += strspn(words, BLANKS); *words; words += strspn(words, BLANKS)) {
        size_t length = strcspn(words, BLANKS);
        text_append(&line, line.length ? " " : "");
        text_append_bytes(&line, words, length);
        words += length;
    }
    return alloc_string(text_string(&line));
}

struct acceptance_rule *acceptance_rules_add(struct acceptance_rules *rules, const char *words)
{
    words += strspn(words, BLANKS);
    const char *closing = *words && strchr("'\"`", *words) ? strchr(words + 1, *words) : NULL;
    const char *start = closing ? words + 1 : words;
    size_t length = closing ? (size_t)(closing - start) : strcspn(words, BLANKS);
    if (!length)
        return NULL;
    struct acceptance_rule *rule = ARRAY_PUSH(rules->items, rules->count);
    rule->glob = alloc_substring(start, length);
    rule->reason = one_line(closing ? closing + 1 : start + length);
    return rule;
}

/* With the indented lines that continue it. */
static size_t folded_length(const char *line)
{
    size_t length = strcspn(line, "\n");
    while (line[length] && (line[length + 1] == ' ' || line[length + 1] == '\t'))
        length += 1 + strcspn(line + length + 1, "\n");
    return length;
}

void acceptance_rules_add_trailers(struct acceptance_rules *rules, const char *commit,
                                   const char *message)
{
    for (const char *line = message, *end; *line; line = end + (*end != '\0')) {
        end = line + folded_length(line);
        if (strncasecmp(line, ACCEPTANCE_TRAILER, strlen(ACCEPTANCE_TRAILER)) != 0)
            continue;
        const char *colon = line + strlen(ACCEPTANCE_TRAILER);
        colon += strspn(colon, " \t");
        if (*colon != ':')
            continue;
        AUTO_FREE char *words = alloc_substring(colon + 1, (size_t)(end - colon - 1));
        struct acceptance_rule *rule = acceptance_rules_add(rules, words);
        if (!rule)
            continue;
        rule->commit = alloc_string(commit);
        if (!*rule->reason)
            alloc_replace(&rule->reason, alloc_substring(message, strcspn(message, "\r\n")));
    }
}

bool acceptance_rule_covers(const struct acceptance_rule *rule, const char *benchmark,
                            const char *metric)
{
    AUTO_FREE char *both =
        strchr(rule->glob, ':') ? alloc_format("%s:%s", benchmark, metric) : NULL;
    return string_matches(benchmark, rule->glob) || (both && string_matches(both, rule->glob));
}

const struct acceptance_rule *acceptance_rules_find(const struct acceptance_rules *rules,
                                                    const char *benchmark, const char *metric)
{
    FOR_EACH (rule, rules->items, rules->count)
        if (acceptance_rule_covers(rule, benchmark, metric))
            return rule;
    return NULL;
}

void acceptance_rules_release(struct acceptance_rules *rules)
{
    FOR_EACH (rule, rules->items, rules->count) {
        free(rule->glob);
        free(rule->reason);
        free(rule->commit);
    }
    free(rules->items);
    *rules = (struct acceptance_rules){0};
}
