/* How measuring tells the user what it is doing, without printing anything itself. */
#pragma once

#include "core/base/alloc.h"

enum note_level {
    NOTE_DETAIL,  /* for -v */
    NOTE_STEP,    /* what is being done */
    NOTE_WARNING, /* shown once, however often it is noted */
    NOTE_OUTPUT,  /* what a failed command printed, which goes nowhere else */
    NOTE_ERROR,
};

struct progress {
    const char *label;
    double done;   /* from 0 to 1 */
    double left_s; /* NaN if not yet known */
    size_t rounds;
};

struct observer {
    void (*note)(struct observer *observer, enum note_level level, const char *message);
    /* NULL takes the progress bar away. */
    void (*progress)(struct observer *observer, const struct progress *progress);
};

void observer_note(struct observer *observer, enum note_level level, const char *format, ...)
    PRINTF_LIKE(3, 4);
