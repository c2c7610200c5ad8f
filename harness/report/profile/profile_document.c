#include "harness/report/profile/profile_document.h"

#include <inttypes.h>
#include <jansson.h>

#include "core/profile/function_totals.h"
#include "harness/report/profile/explanation_page.h"
#include "harness/report/profile/unreached.h"
#include "harness/report/render/escape.h"
#include "harness/report/render/json.h"
#include "harness/report/result/document.h"

static json_t *functions_json(const struct profile_view *view, const struct tally *tally,
                              double whole)
{
    const struct profile *profile = view->profile;
    json_t *functions = json_array();
    FOR_EACH (row, tally->rows, profile_view_rows(view, tally->row_count)) {
        const struct profile_function *function = &profile->functions[row->function];
        json_t *object =
            json_pack("{sososososososo}", "function", json_from_text(function->name), "module",
                      json_from_text(*function->module ? function->module : NULL), "self",
                      json_from_number(row->self), "total", json_from_number(row->total),
                      "self_share", json_from_number(row->self / whole), "total_share",
                      json_from_number(row->total / whole), "samples",
                      json_from_number((double)row->samples));
        if (profile->counts_calls)
            json_set_number(object, "calls", (double)row->calls);
        json_array_append_new(functions, object);
    }
    return functions;
}

static json_t *threads_json(const struct profile_view *view, double whole)
{
    const struct profile *profile = view->profile;
    AUTO_FREE double *costs = alloc_zeroed(profile->thread_count + 1, sizeof *costs);
    FOR_EACH (node, profile->nodes, profile->node_count)
        costs[node->thread] += node->self;
    json_t *threads = json_array();
    for (size_t i = 0; i < profile->thread_count; i++) {
        const struct profile_thread *thread = &profile->threads[i];
        json_t *object = json_pack("{sosIsIso}", "command", json_from_text(thread->command), "pid",
                                   (json_int_t)thread->pid, "tid", (json_int_t)thread->tid, "total",
                                   json_from_number(costs[i]));
        if (view->by_thread) {
            AUTO(tally) own = tally_of(profile, i);
            json_object_set_new(object, "functions", functions_json(view, &own, whole));
        }
        json_array_append_new(threads, object);
    }
    return threads;
}

void profile_json_write(const struct page *page, const struct profile_view *view)
{
    const struct profile *profile = view->profile;
    AUTO(tally) tally = tally_of(profile, ALL_THREADS);
    json_t *document = json_pack(
        "{sisosososososososososo}", "schema", DOCUMENT_SCHEMA, "title", json_from_text(view->title),
        "source", json_from_text(profile->source), "event", json_from_text(profile->event), "unit",
        json_from_text(profile->unit), "total", json_from_number(tally.cost), "samples",
        json_from_number((double)tally.samples), "lost_samples",
        json_from_number((double)profile->lost_samples), "caveats",
        json_from_caveats(&profile->caveats), "functions", functions_json(view, &tally, tally.cost),
        "threads", threads_json(view, tally.cost));
    if (profile->lists_unreached)
        json_object_set_new(document, "unreached", unreached_json(profile));
    if (profile->allocated_bytes > 0)
        json_set_number(document, "allocated", profile->allocated_bytes);
    if (profile->census_count)
        json_set_number(document, "peak_heap", tally.cost);
    if (view->annotation)
        json_object_set_new(document, "annotation", annotation_json(view->annotation));
    if (view->explanation)
        explanation_add_json(document, view->explanation);
    json_write(document, true, page->out);
}

static void begin_csv_row(struct text *out, const char *function, const char *module,
                          const char *unit)
{
    const char *fields[] = {function, module, unit};
    FOR_EACH (field, fields, COUNT_OF(fields)) {
        escape_csv(out, *field);
        text_append_char(out, ',');
    }
}

static void write_changes_csv(struct text *out, const struct profile_view *view)
{
    const struct explanation *explanation = view->explanation;
    text_append(out, "function,module,unit,base,head,noise,beyond_noise\n");
    FOR_EACH (change, explanation->changes, profile_view_rows(view, explanation->change_count)) {
        begin_csv_row(out, change->function, change->module, explanation->unit);
        text_printf(out, "%.15g,%.15g,%.6g,%s\n", change->base, change->head, change->margin,
                    change->certain ? "true" : "false");
    }
}

void profile_csv_write(const struct page *page, const struct profile_view *view)
{
    if (view->explanation) {
        write_changes_csv(page->out, view);
        return;
    }
    const struct profile *profile = view->profile;
    AUTO(tally) tally = tally_of(profile, ALL_THREADS);
    text_append(page->out, "function,module,unit,self,total,samples,calls\n");
    FOR_EACH (row, tally.rows, profile_view_rows(view, tally.row_count)) {
        const struct profile_function *function = &profile->functions[row->function];
        begin_csv_row(page->out, function->name, function->module, profile->unit);
        text_printf(page->out, "%.15g,%.15g,%" PRIu64 ",", row->self, row->total, row->samples);
        if (profile->counts_calls)
            text_printf(page->out, "%" PRIu64, row->calls);
        text_append_char(page->out, '\n');
    }
}
