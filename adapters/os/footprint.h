/* What a command touched, and whether two commands could get in each other's way. */
#pragma once

#include "core/base/string_list.h"

enum touch {
    TOUCH_READ,
    TOUCH_LIST, /* opened a folder, and so may see what is made in it */
    TOUCH_WRITE,
    TOUCH_COUNT
};

/* Names are canonical paths, or words such as "port 8080" for what has no path. */
struct footprint {
    struct string_list names[TOUCH_COUNT];
    size_t unsorted;
    char *blind_spot; /* why the lists may be incomplete; NULL if they are whole */
};

void footprint_add(struct footprint *footprint, enum touch touch, const char *name);
void footprint_mark_blind(struct footprint *footprint, const char *why);
/* Something that one writes and the other uses, borrowed from a footprint; NULL if nothing. */
const char *footprint_conflict(struct footprint *a, struct footprint *b);
void footprint_release(struct footprint *footprint);
