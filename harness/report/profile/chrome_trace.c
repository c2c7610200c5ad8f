/* A profile's calls on a timeline, in the Trace Event format that Chrome and Perfetto load. */
#include <stdlib.h>

#include "core/run/metric.h"
#include "harness/report/profile/profile_view.h"
#include "harness/report/render/json.h"
#include "harness/report/render/number.h"

/* Viewers nest calls in the order that they come, so a caller goes first. */
static int in_order_of_entry(const void *left, const void *right)
{
    const struct profile_span *a = left;
    const struct profile_span *b = right;
    if (a->start_ns != b->start_ns)
        return ORDER(a->start_ns, b->start_ns);
    return a->duration_ns != b->duration_ns ? ORDER(b->duration_ns, a->duration_ns)
                                            : ORDER(a->node, b->node);
}

static void begin_event(struct json_writer *json, const char *phase,
                        const struct profile_thread *thread, const char *name)
{
    json_open(json, NULL, '{');
    json_put_text(json, "ph", phase);
    json_put_integer(json, "pid", thread->pid);
    json_put_integer(json, "tid", thread->tid);
    json_put_text(json, "name", name);
}

static void write_name(struct json_writer *json, const char *kind,
                       const struct profile_thread *thread)
{
    begin_event(json, "M", thread, kind);
    json_open(json, "args", '{');
    json_put_text(json, "name", thread->command);
    json_close(json, '}');
    json_close(json, '}');
}

static char *describe_omissions(const struct profile *profile)
{
    if (!profile->sure_span_ns)
        return alloc_string("every call is shown");
    if (profile->sure_span_ns == UINT64_MAX)
        return alloc_string("later calls are left out");
    return alloc_format("calls shorter than %s may be left out",
                        number_quantity((double)profile->sure_span_ns / 1e9, UNIT_SECONDS).text);
}

bool chrome_trace_prepare(struct profile *profile, struct error *err)
{
    if (!profile->span_count)
        return error_set(err, "only --sampler calls times each call, as a trace needs; for a "
                              "timeline of samples, use --format perf-script");
    AUTO_FREE char *omissions = describe_omissions(profile);
    if (profile->sure_span_ns)
        caveats_add(&profile->caveats, CAVEAT_NOT_MEASURED, "to bound the trace's size, %s",
                    omissions);
    return true;
}

void chrome_trace_write(const struct page *page, const struct profile_view *view)
{
    const struct profile *profile = view->profile;
    struct json_writer json = {.out = page->out, .layout = JSON_LINE_AN_ITEM};
    AUTO_FREE struct profile_span *spans =
        alloc_copy(profile->spans, profile->span_count, sizeof *spans);
    SORT(spans, profile->span_count, in_order_of_entry);
    AUTO_FREE bool *named = alloc_zeroed(profile->thread_count, sizeof *named);
    AUTO_FREE char *omissions = describe_omissions(profile);

    json_open(&json, NULL, '{');
    json_open(&json, "traceEvents", '[');
    FOR_EACH (span, spans, profile->span_count) {
        const struct profile_node *node = &profile->nodes[span->node];
        const struct profile_thread *thread = &profile->threads[node->thread];
        if (!named[node->thread] && thread->pid == thread->tid)
            write_name(&json, "process_name", thread);
        if (!named[node->thread])
            write_name(&json, "thread_name", thread);
        named[node->thread] = true;
        begin_event(&json, "X", thread, profile->functions[node->function].name);
        json_put_number(&json, "ts", (double)(span->start_ns - spans->start_ns) / 1e3);
        json_put_number(&json, "dur", (double)span->duration_ns / 1e3);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_put_text(&json, "displayTimeUnit", "ns");
    json_open(&json, "otherData", '{');
    json_put_text(&json, "command", view->title);
    json_put_text(&json, "coverage", omissions);
    json_close(&json, '}');
    json_close(&json, '}');
}
