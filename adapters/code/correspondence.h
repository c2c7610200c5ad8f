/* Whether an address in the base's image means the same as one in the head's. */
#pragma once

#include "adapters/code/constants.h"

enum likeness {
    ALIKE,
    OTHER_DATA, /* it is in the same place, but what is there differs, or may */
    OTHER_PLACE,
};

struct section_pair {
    const struct section *head; /* NULL: there is none of that name */
    bool differs;
    struct pieces pieces[2]; /* of both, where they are not alike byte for byte */
};

struct correspondence {
    const struct image *base;
    const struct image *head;
    struct section_pair *sections; /* for each of the base's */
    bool data_differs;
};

/* Compares the data of two images whose functions have been paired. */
void correspondence_init(struct correspondence *map, const struct image *base,
                         const struct image *head);
/* An instruction that has no partner counts as any other, since neither may run. */
enum likeness correspondence_of(const struct correspondence *map, const struct item *base,
                                const struct item *head);
bool correspondence_of_all(const struct correspondence *map, const struct items *base,
                           const struct items *head);
void correspondence_release(struct correspondence *map);
