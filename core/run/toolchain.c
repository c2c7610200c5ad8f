#include "core/run/toolchain.h"

#include <string.h>

#include "core/base/text.h"

void toolchain_entries(const char *toolchain, struct string_list *entries)
{
    if (toolchain)
        string_list_split(entries, toolchain, strlen(toolchain), '\n');
}

char *toolchain_of(struct string_list *entries)
{
    string_list_sort_unique(entries);
    return entries->count ? string_list_join(entries, "\n") : NULL;
}

static void add_unmatched(const struct string_list *own, const struct string_list *other,
                          struct string_list *names)
{
    FOR_EACH (entry, own->items, own->count) {
        AUTO_FREE char *name = alloc_substring(*entry, strcspn(*entry, "="));
        const char *theirs = string_list_value(other, name);
        if (theirs ? !string_equal(theirs, string_list_value(own, name)) : name[0] == '$')
            string_list_add(names, name);
    }
}

char *toolchain_difference(const char *a, const char *b)
{
    if (!a || !b || string_equal(a, b))
        return NULL;
    AUTO(string_list) of_a = {0};
    AUTO(string_list) of_b = {0};
    AUTO(string_list) names = {0};
    toolchain_entries(a, &of_a);
    toolchain_entries(b, &of_b);
    add_unmatched(&of_a, &of_b, &names);
    add_unmatched(&of_b, &of_a, &names);
    string_list_sort_unique(&names);
    return names.count ? string_list_join(&names, ", ") : NULL;
}

bool toolchains_agree(const char *a, const char *b)
{
    AUTO_FREE char *difference = toolchain_difference(a, b);
    return !difference;
}
