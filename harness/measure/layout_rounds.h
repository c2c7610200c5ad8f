/* Which code layout each side of a benchmark runs, block by block. */
#pragma once

#include "harness/layout/layouts.h"
#include "harness/measure/runner.h"

/* The size, as built, of a file that a metric measures and a layout may take the place of. */
struct built_size {
    const struct runner *runner;
    const char *metric;
    char *path;
    uint64_t inode;
    double bytes;
};

/* It outlives the runners, so that a benchmark can be taken up again. */
struct layout_rounds {
    size_t most;      /* after so many, the first is used again; under 2, all run as built */
    double budget_s;  /* for linking */
    double linking_s; /* so far */
    size_t made;
    bool abandoned; /* they made the program fail, so the rounds so far are void */
    /* While it is open: */
    struct runner *runners;
    size_t side_count;
    struct layouts *sides[MOST_SIDES];
    size_t placed; /* the layout, from 1; 0: they are as built */
    struct built_size *sizes;
    size_t size_count;
};

/* After the warm-up, which has shown what each side runs. If a side should be relinked and cannot,
 * the heads get a caveat. */
void layout_rounds_open(struct layout_rounds *rounds, struct runner *runners, size_t count);
/* Links what the block needs, and gives its layout as `placed` counts them. */
bool layout_rounds_make(struct layout_rounds *rounds, size_t block, size_t *layout,
                        struct error *err);
/* With `base_alone`, the heads are left as built. */
bool layout_rounds_place(struct layout_rounds *rounds, size_t layout, bool base_alone,
                         struct error *err);
/* What making one more layout of every side takes. */
double layout_rounds_link_s(const struct layout_rounds *rounds);
/* Gives the latest solo round's file sizes the values of the binaries as built. */
void layout_rounds_correct_sizes(const struct layout_rounds *rounds);
/* After a round. If a side that failed fails in this layout again, and works as built, the round's
 * failures are taken back, and layouts are abandoned. */
bool layout_rounds_review_failures(struct layout_rounds *rounds, const struct progress_timer *timer,
                                   struct error *err);
/* Puts the binaries back. */
void layout_rounds_close(struct layout_rounds *rounds);
