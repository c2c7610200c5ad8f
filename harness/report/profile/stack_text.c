#include "harness/report/profile/stack_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/profile/function_totals.h"
#include "core/run/metric.h"
#include "harness/report/profile/call_tree.h"
#include "harness/report/render/escape.h"

/* Of a profile that has no samples of its own, or a great many. */
static const double MOST_INVENTED_SAMPLES = 20000;

/* Neither format has escapes, so what would end a field gives way to `stand_in`. */
static void append_field(struct text *out, const char *field, const char *banned, char stand_in)
{
    size_t start = out->length;
    escape_line(out, field);
    for (size_t i = start; i < out->length; i++)
        if (strchr(banned, out->data[i]))
            out->data[i] = stand_in;
}

static char *folded_stack(const struct call_tree *tree, const struct call_frame *frame)
{
    size_t depth = frame->depth + 1;
    AUTO_FREE const char **names = alloc_zeroed(depth, sizeof *names);
    for (; frame->parent != PROFILE_ROOT; frame = &tree->frames[frame->parent])
        names[frame->depth] = frame->name;
    names[0] = frame->name;
    struct text stack = {0};
    for (size_t i = 0; i < depth; i++) {
        text_append(&stack, i ? ";" : "");
        append_field(&stack, names[i], ";", ':');
    }
    return text_take(&stack);
}

static int by_bytes(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void folded_write(const struct page *page, const struct profile_view *view)
{
    AUTO(call_tree) tree = {0};
    call_tree_init(&tree, view);
    double quantum = profile_quantum(view->profile);
    AUTO(string_list) lines = {0};
    FOR_EACH (frame, tree.frames, tree.frame_count) {
        if (fmax(frame->self, frame->base_self) <= quantum / 2)
            continue;
        AUTO_FREE char *stack = folded_stack(&tree, frame);
        struct text line = {0};
        text_append(&line, stack);
        if (view->base)
            text_printf(&line, " %.0f", frame->base_self / quantum);
        text_printf(&line, " %.0f\n", frame->self / quantum);
        string_list_add_owned(&lines, text_take(&line));
    }
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, by_bytes);
    FOR_EACH (line, lines.items, lines.count)
        text_append(page->out, *line);
}

/* Firefox Profiler drops a frame that starts with a bracket, as "(anonymous namespace)::f" does. */
static void append_symbol(struct text *out, const char *name)
{
    size_t start = out->length;
    escape_line(out, name);
    char *close = *name == '(' ? strchr(out->data + start, ')') : NULL;
    if (*name == '(')
        out->data[start] = '{';
    if (close)
        *close = '}';
}

static void write_sample(struct text *out, const struct profile *profile,
                         const struct profile_moment *moment)
{
    const struct profile_thread *thread = &profile->threads[profile->nodes[moment->node].thread];
    const char *command = thread->command + strspn(thread->command, " #{");
    escape_line(out, *command ? command : "thread");
    bool timed = string_equal(profile->unit, UNIT_SECONDS);
    /* Two spaces, because speedscope wants two characters before the last. */
    text_printf(out, "  %" PRId64 "/%" PRId64 " %.6f: %.0f ", thread->pid, thread->tid,
                moment->time_s, fmax(1, moment->cost * (timed ? 1e9 : 1)));
    append_field(out, profile->event, " ", '-');
    text_append(out, timed && !strstr(profile->event, "-clock") ? "-ns:\n" : ":\n");
    for (size_t at = moment->node; at != PROFILE_ROOT; at = profile->nodes[at].parent) {
        const struct profile_function *function = &profile->functions[profile->nodes[at].function];
        text_append(out, "\t0 ");
        append_symbol(out, function->name);
        text_append(out, " (");
        append_field(out, *function->module ? function->module : "[unknown]", " ()", '_');
        text_append(out, ")\n");
    }
    text_append_char(out, '\n');
}

/* The viewers count samples and ignore their periods, so all are made alike. */
static void invent_samples(struct text *out, const struct profile *profile, double cost,
                           double samples)
{
    bool timed = string_equal(profile->unit, UNIT_SECONDS);
    double period =
        cost / (samples > 0 ? fmin(samples, MOST_INVENTED_SAMPLES) : MOST_INVENTED_SAMPLES);
    period = timed ? period : ceil(period);
    double covered = 0;
    double written = 0;
    for (size_t i = 0; i < profile->node_count; i++) {
        covered += profile->nodes[i].self;
        while (written + 0.5 < covered / period)
            write_sample(out, profile,
                         &(struct profile_moment){i, ++written * (timed ? period : 1e-3), period});
    }
}

static int earlier_first(const void *left, const void *right)
{
    const struct profile_moment *a = left;
    const struct profile_moment *b = right;
    return (a->time_s > b->time_s) - (a->time_s < b->time_s);
}

void perf_script_write(const struct page *page, const struct profile_view *view)
{
    const struct profile *profile = view->profile;
    AUTO(tally) tally = tally_of(profile, ALL_THREADS);
    if (!profile->moment_count || profile->moment_count != tally.samples) {
        if (tally.cost > 0)
            invent_samples(page->out, profile, tally.cost, (double)tally.samples);
        return;
    }
    AUTO_FREE struct profile_moment *moments =
        alloc_copy(profile->moments, profile->moment_count, sizeof *moments);
    qsort(moments, profile->moment_count, sizeof *moments, earlier_first);
    FOR_EACH (moment, moments, profile->moment_count)
        write_sample(page->out, profile, moment);
}
