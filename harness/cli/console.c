#include "harness/cli/console.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "harness/report/render/escape.h"
#include "harness/report/render/number.h"
#include "harness/report/render/page.h"

enum { BAR_WIDTH = 24 };
static const double REDRAW_S = 0.1;
static const double LOG_LINE_S = 30;
/* CI services end a job that has been silent for ten minutes. */
static const double LONGEST_SILENCE_S = 240;

static void emit(const struct text *text)
{
    (void)fputs(text_string(text), stderr);
}

static void erase_bar(struct console *console, struct text *out)
{
    if (console->bar_showing)
        text_append(out, "\r\033[K");
    console->bar_showing = false;
}

static size_t columns_of(int fd)
{
    struct winsize size = {0};
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

static size_t terminal_columns(void)
{
    return columns_of(STDERR_FILENO);
}

size_t console_columns(int fd)
{
    long asked = strtol(string_or_empty(getenv("COLUMNS")), NULL, 10);
    return asked > 0 ? (size_t)asked : columns_of(fd);
}

/* Returns whether it has had what it needs, which may be nothing. */
static bool note_routine(struct console *console, const char *message)
{
    if (!console->draws_bar) {
        bool due = clock_now_s() >= console->latest_line_s + console->silence_s;
        if (due)
            console->silence_s = fmin(2 * console->silence_s, LONGEST_SILENCE_S);
        return !due;
    }
    AUTO(text) words = {0};
    escape_line(&words, message);
    AUTO(text) line = {0};
    text_printf(&line, "\r%s\033[K",
                display_width(text_string(&words)) < terminal_columns() ? text_string(&words) : "");
    emit(&line);
    return console->bar_showing = true;
}

static void note(struct observer *observer, enum note_level level, const char *message)
{
    struct console *console = (struct console *)observer;
    if (level < console->least_level ||
        (level == NOTE_ROUTINE && console->least_level == level && note_routine(console, message)))
        return;
    console->latest_line_s = clock_now_s();
    if (level == NOTE_WARNING) {
        if (string_list_contains(&console->warned, message))
            return;
        string_list_add(&console->warned, message);
    }
    AUTO(text) line = {0};
    erase_bar(console, &line);
    struct page page = {.out = &line, .color = console->color};
    text_append(&line, "benchreg: ");
    if (level == NOTE_WARNING || level == NOTE_ERROR)
        page_span(&page, level == NOTE_ERROR ? TONE_BAD : TONE_DOUBTFUL,
                  level == NOTE_ERROR ? "error: " : "warning: ");
    escape_lines(&line, message, "");
    text_append_char(&line, '\n');
    emit(&line);
}

/* A line that wraps cannot be drawn over, so the label goes where there is no room for it. */
static void draw_bar(const struct progress *progress, const char *status, struct text *line)
{
    size_t columns = terminal_columns();
    size_t filled = (size_t)lround(progress->done * BAR_WIDTH);
    AUTO(text) bar = {0};
    text_repeat(&bar, "█", filled);
    text_repeat(&bar, "░", BAR_WIDTH - filled);
    text_printf(&bar, " %s", status);
    size_t bare_length = bar.length;
    text_append(&bar, "  ");
    escape_line(&bar, progress->label);
    if (display_width(bar.data) >= columns)
        text_truncate(&bar, bare_length);
    text_printf(line, "\r%s\033[K", display_width(bar.data) < columns ? bar.data : "");
}

static void show_progress(struct observer *observer, const struct progress *progress)
{
    struct console *console = (struct console *)observer;
    AUTO(text) line = {0};
    double now_s = clock_now_s();
    if (!progress || (!console->draws_bar && console->next_progress_s == 0)) {
        erase_bar(console, &line);
        emit(&line);
        console->next_progress_s = progress ? now_s + LOG_LINE_S : 0;
        return;
    }
    if (console->least_level > NOTE_STEP || now_s < console->next_progress_s)
        return;
    AUTO(text) status = {0};
    text_printf(&status, "round %zu", progress->rounds + 1);
    if (isfinite(progress->left_s))
        text_printf(&status, ", up to %s left", number_duration(progress->left_s).text);
    console->next_progress_s = now_s + (console->draws_bar ? REDRAW_S : LOG_LINE_S);
    if (!console->draws_bar) {
        observer_note(observer, NOTE_ROUTINE, "%s: %s", progress->label, status.data);
        return;
    }
    draw_bar(progress, status.data, &line);
    console->bar_showing = true;
    emit(&line);
}

static bool is_terminal(int fd)
{
    return isatty(fd) && !string_equal(getenv("TERM"), "dumb");
}

bool console_wants_color(const struct options *options, int fd)
{
    const char *when = options_value(options, "color");
    if (when && !string_equal(when, "auto"))
        return string_equal(when, "always");
    const char *no_color = getenv("NO_COLOR");
    return !(no_color && *no_color) && is_terminal(fd);
}

static bool runner_reads_log(void)
{
    return string_equal(getenv("GITHUB_ACTIONS"), "true");
}

const struct text *console_guard(const struct text *content, struct text *guarded)
{
    if (!runner_reads_log())
        return content;
    escape_log(guarded, content->data, content->length, &(struct log_position){0});
    return guarded;
}

static ssize_t write_guarded(void *position, const char *bytes, size_t length)
{
    AUTO(text) guarded = {0};
    escape_log(&guarded, bytes, length, position);
    for (size_t done = 0; done < guarded.length;) {
        ssize_t written =
            TEMP_FAILURE_RETRY(write(STDERR_FILENO, guarded.data + done, guarded.length - done));
        if (written <= 0)
            return 0;
        done += (size_t)written;
    }
    return (ssize_t)length;
}

/* In the stream itself, because --show-output copies a child's output there from a lower layer. */
static void guard_standard_error(void)
{
    bool guarded_already = fileno(stderr) < 0;
    if (guarded_already || !runner_reads_log())
        return;
    static struct log_position position; /* lasts as long as the stream */
    FILE *guarded = fopencookie(&position, "w", (cookie_io_functions_t){.write = write_guarded});
    if (!guarded)
        alloc_failed();
    (void)setvbuf(guarded, NULL, _IONBF, 0);
    stderr = guarded;
}

void console_init(struct console *console, const struct options *options)
{
    guard_standard_error();
    *console = (struct console){
        .observer = {note, show_progress},
        .least_level = options_has(options, "quiet")     ? NOTE_WARNING
                       : options_has(options, "verbose") ? NOTE_DETAIL
                                                         : NOTE_ROUTINE,
        .latest_line_s = clock_now_s(),
        .silence_s = LOG_LINE_S,
        .color = console_wants_color(options, STDERR_FILENO),
        .draws_bar = is_terminal(STDERR_FILENO) && !options_has(options, "show-output"),
    };
}

void console_release(struct console *console)
{
    show_progress(&console->observer, NULL);
    string_list_release(&console->warned);
}
