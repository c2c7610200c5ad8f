/* Finds the instructions in which two builds of a program or library differ, addresses apart. */
#pragma once

#include "adapters/os/mapping.h"
#include "adapters/os/traps.h"

/* If there is no doubt, and neither side reaches one of its traps, both run the same instructions
 * on the same data. */
struct code_diff {
    bool identical; /* in all that is loaded, but for notes such as the build's id */
    bool moved;     /* the same code lies at other addresses, or may */
    bool is_library;
    bool is_native;    /* it is for the machine that benchreg was built for */
    const char *doubt; /* what else differs, or why they cannot be compared; or NULL */
    struct traps traps[2];
};

bool code_is_elf(const struct mapping *file);
/* A quick look, which gives the first three. Both calls change the files' bytes. */
void code_diff_init(struct code_diff *diff, struct mapping *base, struct mapping *head);
void code_diff_search(struct code_diff *diff, struct mapping *base, struct mapping *head);
void code_diff_release(struct code_diff *diff);
