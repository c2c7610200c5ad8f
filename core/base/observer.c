#include "core/base/observer.h"

void observer_note(struct observer *observer, enum note_level level, const char *format, ...)
{
    FORMATTED(message, format);
    observer->note(observer, level, message);
}

static void hold_note(struct observer *observer, enum note_level level, const char *message)
{
    struct held_output *held = (struct held_output *)observer;
    if (level == NOTE_OUTPUT && !held->passing)
        string_list_add(&held->messages, message);
    else
        held->next->note(held->next, level, message);
}

static void pass_progress(struct observer *observer, const struct progress *progress)
{
    struct observer *next = ((struct held_output *)observer)->next;
    next->progress(next, progress);
}

void held_output_init(struct held_output *held, struct observer *next)
{
    *held = (struct held_output){.observer = {hold_note, pass_progress}, .next = next};
}

void held_output_show(struct held_output *held)
{
    FOR_EACH (message, held->messages.items, held->messages.count)
        held->next->note(held->next, NOTE_OUTPUT, *message);
    held_output_release(held);
    held->passing = true;
}

void held_output_release(struct held_output *held)
{
    string_list_release(&held->messages);
}
