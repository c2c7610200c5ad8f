#include "harness/report/history/watch_page.h"

#include "harness/report/render/json.h"
#include "harness/report/result/wording.h"

enum { LATEST_STEPS = 10 };

static bool has_culprit(const struct watch_finding *step)
{
    return step->outcome == BISECT_CULPRIT;
}

static void put_steps(const struct page *page, const struct watch_findings *steps)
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
        TABLE_CELLS(&table, TONE_PLAIN, step->benchmark,
                    step->verdict == VERDICT_FAILED ? "" : step->metric,
                    number_change(step->change).text);
        enum tone tone = step->verdict == VERDICT_IMPROVEMENT ? TONE_GOOD : TONE_BAD;
        table_cell(&table, step->accepted ? TONE_PLAIN : tone, "%s%s", verdict_names[step->verdict],
                   step->accepted ? ", accepted" : "");
        table_cell(&table, TONE_FAINT, "%s", wording_subject(step->subject).text);
    }
    page_table(page, &table);
}

static void put_watcher(const struct page *page, const struct watcher *watcher)
{
    AUTO_FREE char *suite = wording_suite(watcher->suite, page->project);
    page_heading(page, TONE_STRONG, "%s on %s, following %s: %s", suite, watcher->machine,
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
    page_end_line(page);
}

static void put_step_json(struct json_writer *json, const struct watch_finding *step)
{
    json_open(json, NULL, '{');
    json_put_text(json, "benchmark", step->benchmark);
    json_put_text(json, "metric", step->verdict == VERDICT_FAILED ? NULL : step->metric);
    json_put_text(json, "verdict", verdict_names[step->verdict]);
    json_put_number(json, "change", step->change);
    json_put_text(json, "outcome", bisect_end_names[step->outcome]);
    json_put_text(json, "culprit", has_culprit(step) ? step->commit : NULL);
    json_put_text(json, "after", step->after);
    json_put_text(json, "commit", step->commit);
    json_put_text(json, "subject", step->subject);
    json_put_text(json, "accepted", step->accepted);
    json_close(json, '}');
}

static void put_watcher_json(struct json_writer *json, const struct watcher *watcher)
{
    json_open(json, NULL, '{');
    json_put_text(json, "suite", watcher->suite);
    json_put_text(json, "machine", watcher->machine);
    json_put_text(json, "following", watcher->source);
    json_put_boolean(json, "running", watcher->running);
    json_put_text(json, "tip", watcher->tip);
    json_put_text(json, "last_success", watcher->succeeded);
    json_put_text(json, "last_stored", watcher->measured);
    json_put_count(json, "backlog", watcher->backlog);
    json_put_count(json, "failed", watcher->broken);
    json_put_count(json, "undelivered", watcher->unsent);
    json_put_text(json, "last_error", watcher->error);
    json_put_text(json, "last_error_time", watcher->erred);
    json_put_boolean(json, "failing", watcher->failing || watcher->disk_full);
    json_open(json, "steps", '[');
    FOR_EACH (step, watcher->steps.items, watcher->steps.count)
        if (step->verdict != VERDICT_UNCHANGED)
            put_step_json(json, step);
    json_close(json, ']');
    json_close(json, '}');
}

void watch_json(const struct watchers *watchers, struct text *out)
{
    struct json_writer json = json_begin(out, JSON_INDENTED);
    json_open(&json, "watchers", '[');
    FOR_EACH (watcher, watchers->items, watchers->count)
        put_watcher_json(&json, watcher);
    json_close(&json, ']');
    json_close(&json, '}');
}
