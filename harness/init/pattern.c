#include "harness/init/pattern.h"

#include <pcre2.h>
#include <string.h>

#include "core/base/text.h"

struct matcher {
    pcre2_code *regex; /* NULL if a name that was put into the pattern spoilt it */
    pcre2_match_data *match;
};

static struct matcher matcher_of(const char *pattern)
{
    int code;
    PCRE2_SIZE offset;
    return (struct matcher){pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                          PCRE2_MULTILINE, &code, &offset, NULL),
                            pcre2_match_data_create(8, NULL)};
}

static void matcher_release(struct matcher *matcher)
{
    pcre2_match_data_free(matcher->match);
    pcre2_code_free(matcher->regex);
}

/* The ends of the next match and of its groups, or NULL. */
static const PCRE2_SIZE *search(const struct matcher *matcher, const char *text, size_t length,
                                size_t from)
{
    return matcher->regex && from <= length &&
                   pcre2_match(matcher->regex, (PCRE2_SPTR)text, length, from, 0, matcher->match,
                               NULL) >= 0
               ? pcre2_get_ovector_pointer(matcher->match)
               : NULL;
}

static char *first_group(const char *text, const PCRE2_SIZE *ends)
{
    return ends[2] == PCRE2_UNSET ? alloc_string("")
                                  : alloc_substring(text + ends[2], ends[3] - ends[2]);
}

bool pattern_matches(const char *text, const char *pattern_format, ...)
{
    FORMATTED(pattern, pattern_format);
    AUTO(matcher) matcher = matcher_of(pattern);
    return text && search(&matcher, text, strlen(text), 0);
}

char *pattern_find(const char *text, const char *pattern)
{
    AUTO(matcher) matcher = matcher_of(pattern);
    const PCRE2_SIZE *ends = text ? search(&matcher, text, strlen(text), 0) : NULL;
    return ends ? first_group(text, ends) : NULL;
}

void pattern_find_all(const char *text, const char *pattern, struct string_list *found)
{
    if (!text)
        return;
    AUTO(matcher) matcher = matcher_of(pattern);
    size_t length = strlen(text), from = 0;
    for (const PCRE2_SIZE *ends; (ends = search(&matcher, text, length, from));
         from = ends[1] + (ends[0] == ends[1]))
        string_list_add_owned(found, first_group(text, ends));
}

void pattern_filter(const struct string_list *items, const char *pattern,
                    struct string_list *matching)
{
    AUTO(matcher) matcher = matcher_of(pattern);
    FOR_EACH (item, items->items, items->count)
        if (search(&matcher, *item, strlen(*item), 0))
            string_list_add(matching, *item);
}

char *pattern_replace(const char *text, const char *pattern, const char *replacement)
{
    AUTO(matcher) matcher = matcher_of(pattern);
    struct text result = {0};
    size_t length = strlen(text), from = 0;
    for (const PCRE2_SIZE *ends; (ends = search(&matcher, text, length, from)) && ends[1] > from;
         from = ends[1]) {
        text_append_bytes(&result, text + from, ends[0] - from);
        text_append(&result, replacement);
    }
    text_append(&result, text + from);
    return text_take(&result);
}
