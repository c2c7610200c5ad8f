/* Standard error: steps, warnings, and on a terminal a progress bar. */
#pragma once

#include "core/base/observer.h"
#include "core/base/string_list.h"
#include "harness/cli/options.h"

struct console {
    struct observer observer;
    enum note_level least_level;
    bool color;
    bool draws_bar;
    bool bar_showing;
    double latest_line_s;
    double silence_s; /* after which a log gets a routine line */
    double next_progress_s;
    struct string_list warned;
};

void console_init(struct console *console, const struct options *options);
void console_release(struct console *console);

/* In a GitHub Actions job, keeps what is bound for standard output from being taken for a command
 * to the runner, and gives `guarded`; elsewhere it gives `content`. console_init() does the same
 * for all that goes to standard error. */
const struct text *console_guard(const struct text *content, struct text *guarded);

/* By --color, else by NO_COLOR and whether `fd` is a terminal. */
bool console_wants_color(const struct options *options, int fd);
/* $COLUMNS, or else the width of the terminal at `fd`, or else 80. */
size_t console_columns(int fd);
