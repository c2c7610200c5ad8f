#include "adapters/formats/results/distinct_names.h"

#include <stdlib.h>

size_t repeats_add(struct repeats *repeats, const char *const *strings, size_t count)
{
    size_t known = repeats->keys.count;
    size_t number = intern_add(&repeats->keys, strings, count);
    if (number == known)
        *ARRAY_PUSH(repeats->counts, known) = 0;
    return ++repeats->counts[number];
}

void repeats_release(struct repeats *repeats)
{
    intern_table_release(&repeats->keys);
    free(repeats->counts);
    repeats->counts = NULL;
}

size_t distinct_name(struct distinct_names *names, const char *scope, const char **name,
                     const char *identity, struct string_list *notes)
{
    size_t number = intern_add(&names->things, TUPLE(scope, *name, identity));
    while (number == names->given.count) {
        size_t nth = repeats_add(&names->wanted, TUPLE(scope, *name));
        AUTO_FREE char *numbered = nth > 1 ? alloc_format("%s #%zu", *name, nth) : NULL;
        if (intern_add(&names->given, TUPLE(numbered ? numbered : *name, scope)) == number &&
            numbered)
            string_list_printf(notes,
                               "'%.200s' names different results, so a later "
                               "one becomes '%.220s'; name them apart",
                               *name, numbered);
    }
    *name = names->given.items[number].bytes;
    return number;
}

void distinct_names_release(struct distinct_names *names)
{
    intern_table_release(&names->things);
    intern_table_release(&names->given);
    repeats_release(&names->wanted);
}
