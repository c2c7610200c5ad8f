/* Stacks as the text that other viewers load. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/profile/function_totals.h"
#include "core/run/metric.h"
#include "harness/report/profile/call_tree.h"
#include "harness/report/profile/profile_view.h"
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

static bool is_whole(double count)
{
    return fabs(count - round(count)) <= 1e-9 * count;
}

/* Samples can be counted only where all cost the same. */
static bool costs_alike(const struct profile *profile, double quantum)
{
    FOR_EACH (node, profile->nodes, profile->node_count)
        if (fabs(node->self / quantum - (double)node->samples) > 1e-9 * (double)node->samples)
            return false;
    return profile_least_unit(profile) < 1 || is_whole(quantum);
}

/* Some viewers take only whole numbers, so only a file's own fractions stay fractions. */
static void append_count(struct text *line, double count, bool timed)
{
    if (timed || is_whole(count))
        text_printf(line, " %.0f", count > 0 ? fmax(1, count) : 0);
    else
        text_printf(line, " %.15g", count);
}

void folded_write(const struct page *page, const struct profile_view *view)
{
    AUTO(call_tree) tree = {0};
    call_tree_init(&tree, view);
    double quantum = profile_quantum(view->profile);
    if (!costs_alike(view->profile, quantum) || (view->base && !costs_alike(view->base, quantum)))
        quantum = profile_least_unit(view->profile);
    bool timed = profile_least_unit(view->profile) < 1;
    AUTO(string_list) lines = {0};
    FOR_EACH (frame, tree.frames, tree.frame_count) {
        if (fmax(frame->self, frame->base_self) <= 0)
            continue;
        AUTO_FREE char *stack = folded_stack(&tree, frame);
        struct text line = {0};
        text_append(&line, stack);
        if (view->base)
            append_count(&line, frame->base_self / quantum, timed);
        append_count(&line, frame->self / quantum, timed);
        text_append_char(&line, '\n');
        string_list_add_owned(&lines, text_take(&line));
    }
    SORT(lines.items, lines.count, by_bytes);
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
                         const struct timed_sample *sample)
{
    const struct profile_thread *thread = &profile->threads[profile->nodes[sample->node].thread];
    const char *command = thread->command + strspn(thread->command, " #{");
    escape_line(out, *command ? command : "thread");
    bool timed = string_equal(profile->unit, UNIT_SECONDS);
    /* Two spaces, because speedscope wants two characters before the last. */
    text_printf(out, "  %" PRId64 "/%" PRId64 " %.6f: %.0f ", thread->pid, thread->tid,
                sample->time_s, fmax(1, sample->cost * (timed ? 1e9 : 1)));
    append_field(out, profile->event, " ", '-');
    text_append(out, timed && !strstr(profile->event, "-clock") ? "-ns:\n" : ":\n");
    for (size_t at = sample->node; at != PROFILE_ROOT; at = profile->nodes[at].parent) {
        const struct profile_function *function = &profile->functions[profile->nodes[at].function];
        text_append(out, "\t0 ");
        append_symbol(out, function->name);
        text_append(out, " (");
        append_field(out, *function->module ? function->module : "[unknown]", " ()", '_');
        text_append(out, ")\n");
    }
    text_append_char(out, '\n');
}

/* The viewers count samples and ignore their periods, so all are made nearly alike. Each stack has
 * at least one, and its periods add up to its cost. */
static void invent_samples(struct text *out, const struct profile *profile, double cost,
                           double samples)
{
    double unit = profile_least_unit(profile);
    double period = fmax(
        unit, cost / (samples > 0 ? fmin(samples, MOST_INVENTED_SAMPLES) : MOST_INVENTED_SAMPLES));
    double time_s = 0;
    for (size_t i = 0; i < profile->node_count; i++) {
        double rest = profile->nodes[i].self;
        for (size_t left = rest > 0 ? (size_t)fmax(1, round(rest / period)) : 0; left; left--) {
            double share = round(rest / (double)left / unit) * unit;
            rest -= share;
            time_s += unit < 1 ? share : 1e-3;
            write_sample(out, profile, &(struct timed_sample){i, time_s, share});
        }
    }
}

static int earlier_first(const void *left, const void *right)
{
    const struct timed_sample *a = left;
    const struct timed_sample *b = right;
    return ORDER(a->time_s, b->time_s);
}

void perf_script_write(const struct page *page, const struct profile_view *view)
{
    const struct profile *profile = view->profile;
    AUTO(function_totals) totals = function_totals_of(profile, ALL_THREADS);
    if (!profile->timed_sample_count || profile->timed_sample_count != totals.samples) {
        if (totals.cost > 0)
            invent_samples(page->out, profile, totals.cost, (double)totals.samples);
        return;
    }
    AUTO_FREE struct timed_sample *timed_samples =
        alloc_copy(profile->timed_samples, profile->timed_sample_count, sizeof *timed_samples);
    SORT(timed_samples, profile->timed_sample_count, earlier_first);
    FOR_EACH (sample, timed_samples, profile->timed_sample_count)
        write_sample(page->out, profile, sample);
}
