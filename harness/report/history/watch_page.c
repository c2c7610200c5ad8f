#include "harness/report/history/watch_page.h"

#include <jansson.h>

#include "harness/report/render/json.h"
#include "harness/report/result/document.h"
#include "harness/report/result/wording.h"

enum { LATEST_STEPS = 10 };

static bool has_culprit(const struct sighted_step *step)
{
    return step->outcome == TRAIL_CULPRIT;
}

static void put_steps(const struct page *page, const struct sighted_steps *steps)
{
    AUTO(table) table =
        table_with_columns("commit,benchmark,metric,change,verdict,subject", "lllrll");
    size_t shown = 0;
    FOR_EACH (step, steps->items, steps->count) {
        if (step->verdict == VERDICT_UNCHANGED || (shown++ >= LATEST_STEPS && !page->verbose))
            continue;
        if (has_culprit(step))
            table_cell(&table, TONE_PLAIN, "%.10s", step->commit);
        else
            table_cell(&table, TONE_PLAIN, "%.10s..%.10s", step->after, step->commit);
        table_cell(&table, TONE_PLAIN, "%s", step->benchmark);
        table_cell(&table, TONE_PLAIN, "%s", step->verdict == VERDICT_FAILED ? "" : step->metric);
        table_cell(&table, TONE_PLAIN, "%s", number_change(step->change).text);
        enum tone tone = step->verdict == VERDICT_IMPROVEMENT ? TONE_GOOD : TONE_BAD;
        table_cell(&table, step->accepted ? TONE_PLAIN : tone, "%s%s", verdict_names[step->verdict],
                   step->accepted ? ", accepted" : "");
        table_cell(&table, TONE_FAINT, "%s", wording_subject(step->subject).text);
    }
    page_table(page, &table);
}

static void put_watcher(const struct page *page, const struct watcher *watcher)
{
    page_heading(page, TONE_STRONG, "%s on %s, following %s: %s", watcher->suite, watcher->machine,
                 watcher->source, watcher->running ? "running" : "not running");
    page_item(page, TONE_PLAIN, "last success: %s",
              watcher->succeeded ? watcher->succeeded : "none yet");
    if (watcher->tip)
        page_item(page, TONE_PLAIN, "tip: %.10s", watcher->tip);
    if (watcher->measured)
        page_item(page, TONE_PLAIN, "last stored: %.10s", watcher->measured);
    page_item(page, TONE_PLAIN, "backlog: %zu commit%s", watcher->backlog,
              watcher->backlog == 1 ? "" : "s");
    if (watcher->broken)
        page_item(page, TONE_DOUBTFUL, "failed: %zu commit%s, which `backfill --retry` tries again",
                  watcher->broken, watcher->broken == 1 ? "" : "s");
    if (watcher->unsent)
        page_item(page, TONE_DOUBTFUL, "undelivered: %zu message%s", watcher->unsent,
                  watcher->unsent == 1 ? "" : "s");
    if (watcher->disk_full)
        page_item(page, TONE_BAD, "the database's disk is full, so this may be out of date");
    if (watcher->error)
        page_item(page, watcher->failing ? TONE_BAD : TONE_FAINT, "last error: %s%s: %s",
                  watcher->erred, watcher->failing ? "" : " (it has passed)", watcher->error);
    else
        page_item(page, TONE_PLAIN, "last error: none");
    put_steps(page, &watcher->steps);
}

void watch_page(const struct page *page, const struct watchers *watchers, const char *database)
{
    if (!watchers->count)
        page_heading(page, TONE_PLAIN, "no watch has used %s yet", database);
    FOR_EACH (watcher, watchers->items, watchers->count)
        put_watcher(page, watcher);
    text_trim_end(page->out);
    text_append_char(page->out, '\n');
}

static json_t *step_json(const struct sighted_step *step)
{
    json_t *object = json_object();
    json_set_text(object, "benchmark", step->benchmark);
    json_set_text(object, "metric", step->verdict == VERDICT_FAILED ? NULL : step->metric);
    json_set_text(object, "verdict", verdict_names[step->verdict]);
    json_set_number(object, "change", step->change);
    json_set_text(object, "outcome", trail_end_names[step->outcome]);
    json_set_text(object, "culprit", has_culprit(step) ? step->commit : NULL);
    json_set_text(object, "after", step->after);
    json_set_text(object, "commit", step->commit);
    json_set_text(object, "subject", step->subject);
    json_set_text(object, "accepted", step->accepted);
    return object;
}

static json_t *watcher_json(const struct watcher *watcher)
{
    json_t *object = json_object();
    json_set_text(object, "suite", watcher->suite);
    json_set_text(object, "machine", watcher->machine);
    json_set_text(object, "following", watcher->source);
    json_object_set_new(object, "running", json_boolean(watcher->running));
    json_set_text(object, "tip", watcher->tip);
    json_set_text(object, "last_success", watcher->succeeded);
    json_set_text(object, "last_stored", watcher->measured);
    json_set_number(object, "backlog", (double)watcher->backlog);
    json_set_number(object, "failed", (double)watcher->broken);
    json_set_number(object, "undelivered", (double)watcher->unsent);
    json_set_text(object, "last_error", watcher->error);
    json_set_text(object, "last_error_time", watcher->erred);
    json_object_set_new(object, "failing", json_boolean(watcher->failing || watcher->disk_full));
    json_t *steps = json_array();
    FOR_EACH (step, watcher->steps.items, watcher->steps.count)
        if (step->verdict != VERDICT_UNCHANGED)
            json_array_append_new(steps, step_json(step));
    json_object_set_new(object, "steps", steps);
    return object;
}

void watch_json(const struct watchers *watchers, struct text *out)
{
    json_t *document = json_object();
    json_set_number(document, "schema", DOCUMENT_SCHEMA);
    json_t *list = json_array();
    FOR_EACH (watcher, watchers->items, watchers->count)
        json_array_append_new(list, watcher_json(watcher));
    json_object_set_new(document, "watchers", list);
    json_write(document, true, out);
}
