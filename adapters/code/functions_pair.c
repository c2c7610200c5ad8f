#include <sys/param.h>

#include "adapters/code/functions.h"

struct pairing {
    struct image *base;
    struct image *head;
    uint32_t *paired; /* the base's functions, in the order in which they were */
    size_t paired_count;
};

static bool pair_instructions(struct pairing *pairing, uint32_t base, uint32_t head)
{
    struct item *a = &pairing->base->instructions.items[base];
    struct item *b = &pairing->head->instructions.items[head];
    if (a->key != b->key || a->reference != b->reference)
        return false;
    a->partner = head;
    b->partner = base;
    return true;
}

/* Of equal length, they are paired one by one; else from each end for as long as they agree. */
static void pair(struct pairing *pairing, uint32_t base, uint32_t head)
{
    struct function *a = &pairing->base->functions[base];
    struct function *b = &pairing->head->functions[head];
    a->partner = head;
    b->partner = base;
    pairing->paired[pairing->paired_count++] = base;
    /* A table of distances within a function may stay the same while their meaning changes. */
    if (a->hash != b->hash && (a->count != b->count || a->extent.size != b->extent.size) &&
        (a->jumps_by_table || b->jumps_by_table))
        return;
    uint32_t common = MIN(a->count, b->count);
    uint32_t done = 0;
    while (done < common &&
           (pair_instructions(pairing, a->first + done, b->first + done) || a->count == b->count))
        done++;
    for (uint32_t back = 1; back <= common - done; back++)
        if (!pair_instructions(pairing, a->first + a->count - back, b->first + b->count - back))
            break;
}

enum criterion { BY_CODE_AND_NAME, BY_NAME, BY_CODE };

struct candidate {
    uint64_t key;
    bool of_head;
    uint32_t index;
};

static int by_key(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    int order = a->key != b->key ? ORDER(a->key, b->key) : a->of_head - b->of_head;
    return order ? order : ORDER(a->index, b->index);
}

/* Functions that are alike are paired in their order; at first only if both sides have as many. */
static void pair_by(struct pairing *pairing, enum criterion criterion)
{
    AUTO_FREE struct candidate *all = NULL;
    size_t count = 0;
    for (int of_head = 0; of_head < 2; of_head++) {
        const struct image *image = of_head ? pairing->head : pairing->base;
        FOR_EACH (function, image->functions, image->function_count) {
            uint64_t name = criterion == BY_CODE ? 0 : function->extent.name;
            if (function->partner == NO_INDEX && (name || criterion != BY_NAME))
                *ARRAY_PUSH(all, count) =
                    (struct candidate){key_mix(criterion == BY_NAME ? 0 : function->hash, name),
                                       of_head, (uint32_t)(function - image->functions)};
        }
    }
    SORT(all, count, by_key);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t bases = 0;
        for (; end < count && all[end].key == all[first].key; end++)
            bases += !all[end].of_head;
        size_t heads = end - first - bases;
        for (size_t i = 0; (bases == heads || criterion == BY_CODE) && i < MIN(bases, heads); i++)
            pair(pairing, all[first + i].index, all[first + bases + i].index);
    }
}

static void propose(struct pairing *pairing, const struct function *a, const struct function *b,
                    bool only_equal)
{
    if (a && b && a->partner == NO_INDEX && b->partner == NO_INDEX &&
        (!only_equal || a->hash == b->hash))
        pair(pairing, (uint32_t)(a - pairing->base->functions),
             (uint32_t)(b - pairing->head->functions));
}

static const struct function *next_function(const struct image *image, uint32_t index)
{
    return index + 1 < image->function_count ? &image->functions[index + 1] : NULL;
}

/* What partners refer to, and then what follows them, are probably partners too. */
static void pair_by_relations(struct pairing *pairing, bool only_equal)
{
    const struct image *base = pairing->base;
    const struct image *head = pairing->head;
    for (size_t callers = 0, neighbours = 0; neighbours < pairing->paired_count;) {
        bool by_calls = callers < pairing->paired_count;
        uint32_t index = pairing->paired[by_calls ? callers++ : neighbours++];
        const struct function *function = &base->functions[index];
        if (!by_calls)
            propose(pairing, next_function(base, index), next_function(head, function->partner),
                    only_equal);
        FOR_EACH (item, &base->instructions.items[function->first], by_calls ? function->count : 0)
            if (item->reference && item->partner != NO_INDEX &&
                item->target - function->extent.address >= function->extent.size)
                propose(pairing, image_function_at(base, item->target),
                        image_function_at(head, head->instructions.items[item->partner].target),
                        only_equal);
    }
}

void functions_pair(struct image *base, struct image *head)
{
    AUTO_FREE uint32_t *paired = alloc_zeroed(base->function_count, sizeof *paired);
    struct pairing pairing = {base, head, paired, 0};
    pair_by(&pairing, BY_CODE_AND_NAME);
    pair_by(&pairing, BY_NAME);
    pair_by_relations(&pairing, true);
    pair_by(&pairing, BY_CODE);
    pair_by_relations(&pairing, false);
}
