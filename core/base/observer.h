/* How measuring tells the user what it is doing, without printing anything itself. */
#pragma once

#include "core/base/alloc.h"
#include "core/base/string_list.h"

enum note_level {
    NOTE_DETAIL,  /* for -v */
    NOTE_ROUTINE, /* shown for a moment on a terminal, and now and then in a log */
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

/* Passes notes on, but holds back what commands printed until it is known to matter. */
struct held_output {
    struct observer observer;
    struct observer *next;
    struct string_list messages;
    bool passing;
};

void held_output_init(struct held_output *held, struct observer *next);
/* Shows what it holds, and holds nothing back from then on. */
void held_output_show(struct held_output *held);
/* Drops what it holds. */
void held_output_release(struct held_output *held);
