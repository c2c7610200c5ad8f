/* What a command touched, and whether two commands could get in each other's way. */
#pragma once

#include "core/base/string_list.h"

enum touch {
    TOUCH_LOOK, /* asked whether it is there, or what it is */
    TOUCH_READ, /* opened or executed it, or tried to */
    TOUCH_LIST, /* opened a folder, and so may see what is made in it */
    TOUCH_WRITE,
    TOUCH_BIND, /* tried to listen at this address, which is also listed as written */
    /* These two tell apart the ways in which an executable file was read: */
    TOUCH_EXECUTE,
    TOUCH_OPEN_PROGRAM,
    TOUCH_COUNT
};

/* Names are canonical paths, or words such as "port 8080" for what has no path. */
struct footprint {
    struct string_list names[TOUCH_COUNT];
    struct string_list own_files; /* a few of those written; see own_files.h */
    size_t unsorted;
    bool full;
    bool ran_setuid;  /* such a program gains no privileges while it is traced */
    char *blind_spot; /* why the lists may be incomplete; NULL if they are whole */
};

void footprint_add(struct footprint *footprint, enum touch touch, const char *name);
void footprint_add_own_file(struct footprint *footprint, const char *path);
void footprint_mark_blind(struct footprint *footprint, const char *why);
/* Sorts the lists and drops repeats, as the functions below need. Returns how many are left. */
size_t footprint_sort(struct footprint *footprint);
bool footprint_has(const struct footprint *footprint, enum touch touch, const char *name);
/* Something that one writes and the other uses, borrowed from a footprint; NULL if nothing. */
const char *footprint_conflict(const struct footprint *a, const struct footprint *b);
void footprint_release(struct footprint *footprint);
