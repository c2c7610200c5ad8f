/* A profile's functions, for programs. */
#include <math.h>

#include "core/profile/function_totals.h"
#include "harness/report/profile/explanation_page.h"
#include "harness/report/profile/profile_view.h"
#include "harness/report/profile/unreached.h"
#include "harness/report/render/csv_row.h"

static void put_functions(struct json_writer *json, const struct profile_view *view,
                          const struct function_totals *totals, double whole)
{
    const struct profile *profile = view->profile;
    json_open(json, "functions", '[');
    FOR_EACH (row, totals->rows, profile_view_rows(view, totals->row_count)) {
        const struct profile_function *function = &profile->functions[row->function];
        json_open(json, NULL, '{');
        json_put_text(json, "function", function->name);
        json_put_text(json, "module", *function->module ? function->module : NULL);
        json_put_number(json, "self", row->self);
        json_put_number(json, "total", row->total);
        json_put_number(json, "self_share", row->self / whole);
        json_put_number(json, "total_share", row->total / whole);
        json_put_count(json, "samples", row->samples);
        if (profile->counts_calls)
            json_put_count(json, "calls", row->calls);
        if (profile->is_of_waits)
            json_put_text(json, "waits_in", function->waits_in);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_threads(struct json_writer *json, const struct profile_view *view, double whole)
{
    const struct profile *profile = view->profile;
    AUTO_FREE double *costs = alloc_zeroed(profile->thread_count + 1, sizeof *costs);
    FOR_EACH (node, profile->nodes, profile->node_count)
        costs[node->thread] += node->self;
    json_open(json, "threads", '[');
    for (size_t i = 0; i < profile->thread_count; i++) {
        json_open(json, NULL, '{');
        json_put_text(json, "command", profile->threads[i].command);
        json_put_integer(json, "pid", profile->threads[i].pid);
        json_put_integer(json, "tid", profile->threads[i].tid);
        json_put_number(json, "total", costs[i]);
        if (view->by_thread) {
            AUTO(function_totals) own = function_totals_of(profile, i);
            put_functions(json, view, &own, whole);
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}

void profile_json_write(const struct page *page, const struct profile_view *view)
{
    const struct profile *profile = view->profile;
    AUTO(function_totals) totals = function_totals_of(profile, ALL_THREADS);
    struct json_writer json = json_begin(page->out, JSON_INDENTED);
    json_put_text(&json, "title", view->title);
    json_put_text(&json, "source", profile->source);
    json_put_text(&json, "event", profile->event);
    json_put_text(&json, "unit", profile->unit);
    json_put_number(&json, "total", totals.cost);
    json_put_count(&json, "samples", totals.samples);
    json_put_count(&json, "lost_samples", profile->lost_samples);
    json_put_caveats(&json, &profile->caveats);
    put_functions(&json, view, &totals, totals.cost);
    put_threads(&json, view, totals.cost);
    if (profile->lists_unreached)
        unreached_put_json(&json, profile);
    if (profile->allocated_bytes > 0)
        json_put_number(&json, "allocated", profile->allocated_bytes);
    if (profile->snapshot_count)
        json_put_number(&json, "peak_heap", totals.cost);
    if (view->annotation)
        annotation_put_json(&json, view->annotation);
    if (view->explanation)
        explanation_put_json(&json, view->explanation, NULL);
    json_close(&json, '}');
}

static void write_changes_csv(struct text *out, const struct profile_view *view)
{
    const struct explanation *explanation = view->explanation;
    text_append(out, "function,module,unit,base,head,noise,beyond_noise\n");
    FOR_EACH (change, explanation->changes, profile_view_rows(view, explanation->change_count)) {
        CSV_TEXTS(out, change->function, change->module, explanation->unit);
        text_printf(out, "%.15g,%.15g,%.6g,%s\n", change->base, change->head, change->margin,
                    csv_truth(change->certain));
    }
}

void profile_csv_write(const struct page *page, const struct profile_view *view)
{
    if (view->explanation) {
        write_changes_csv(page->out, view);
        return;
    }
    const struct profile *profile = view->profile;
    AUTO(function_totals) totals = function_totals_of(profile, ALL_THREADS);
    text_append(page->out, "function,module,unit,self,total,samples,calls\n");
    FOR_EACH (row, totals.rows, profile_view_rows(view, totals.row_count)) {
        const struct profile_function *function = &profile->functions[row->function];
        CSV_TEXTS(page->out, function->name, function->module, profile->unit);
        CSV_NUMBERS(page->out, row->self, row->total, (double)row->samples,
                    profile->counts_calls ? (double)row->calls : NAN);
        csv_end_row(page->out);
    }
}
