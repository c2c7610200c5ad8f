#include "core/run/cause.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

#define TEXTS_OF(cause)                                                                            \
    (cause)->metric, (cause)->against, (cause)->function, (cause)->caller, (cause)->event,         \
        (cause)->unit, (cause)->file, (cause)->touched_caller

void causes_add(struct causes *causes, const struct cause *cause)
{
    struct cause *copy = ARRAY_PUSH(causes->items, causes->count);
    *copy = *cause;
    char **texts[] = {&copy->metric, &copy->against, &copy->function, &copy->caller,
                      &copy->event,  &copy->unit,    &copy->file,     &copy->touched_caller};
    FOR_EACH (text, texts, COUNT_OF(texts))
        **text = alloc_string(**text);
}

void causes_extend(struct causes *causes, const struct causes *more)
{
    FOR_EACH (cause, more->items, more->count)
        causes_add(causes, cause);
}

static int compare_causes(const struct cause *a, const struct cause *b)
{
    const char *texts[][8] = {{TEXTS_OF(a)}, {TEXTS_OF(b)}};
    for (size_t i = 0; i < COUNT_OF(*texts); i++) {
        int order = strcmp(string_or_empty(texts[0][i]), string_or_empty(texts[1][i]));
        if (order)
            return order;
    }
    const int orders[] = {ORDER(a->delta, b->delta), ORDER(!isnan(a->change), !isnan(b->change)),
                          ORDER(a->change, b->change), ORDER(a->line, b->line),
                          ORDER(a->touched, b->touched)};
    FOR_EACH (order, orders, COUNT_OF(orders))
        if (*order != 0)
            return *order;
    return 0;
}

int causes_compare(const struct causes *a, const struct causes *b)
{
    int order = ORDER(a->count, b->count);
    for (size_t i = 0; !order && i < a->count; i++)
        order = compare_causes(&a->items[i], &b->items[i]);
    return order;
}

void causes_release(struct causes *causes)
{
    FOR_EACH (cause, causes->items, causes->count)
        FREE_EACH(TEXTS_OF(cause));
    free(causes->items);
    *causes = (struct causes){0};
}
