#include "harness/watch/pass.h"

#include <stdlib.h>

#include "adapters/os/clock.h"
#include "adapters/os/signals.h"
#include "adapters/store/watch_state.h"
#include "harness/exchange/html_export.h"
#include "harness/exchange/publish.h"
#include "harness/report/result/wording.h"
#include "harness/watch/scan.h"

/* Notes the error unless `ok`, which it passes on. */
static bool check(struct watch *watch, bool ok, const struct error *err)
{
    struct watcher *state = &watch->state;
    if (ok || signals_received())
        return ok;
    /* An outage of a week should not fill the log with one line. */
    if (!watch->saw_error || !state->failing || !string_equal(state->error, err->message))
        observer_note(watch->backfill.context->observer, NOTE_ERROR, "%s", err->message);
    alloc_replace(&state->error, alloc_string(err->message));
    alloc_replace(&state->erred, clock_timestamp());
    watch->refused |= err->lasting;
    watch->saw_error = watch->erred = state->failing = true;
    return false;
}

static void save_state(struct watch *watch)
{
    const struct backfill *backfill = &watch->backfill;
    if (backfill->commits.count) {
        watch->state.backlog = backfill_count(backfill, MEASUREMENT_MISSING) +
                               backfill_count(backfill, MEASUREMENT_SET_ASIDE) +
                               backfill_count(backfill, MEASUREMENT_THROTTLED);
        watch->state.broken = backfill_count(backfill, MEASUREMENT_FAILED);
    }
    struct error err;
    check(watch, watch_state_save_watcher(watch->backfill.context->store, &watch->state, &err),
          &err);
}

/* One commit's error must not hold up the others. */
static bool measure(void *context, size_t position, struct error *err)
{
    struct watch *watch = context;
    const char *commit = watch->backfill.commits.items[position];
    AUTO(runs) runs = {0};
    if (!check(watch, backfill_measure(&watch->backfill, position, &runs, err), err)) {
        backfill_set_aside(&watch->backfill, position);
        if (!string_list_contains(&watch->set_aside, commit))
            string_list_add(&watch->set_aside, commit);
        watch->set_aside_grew = true;
    }
    FOR_EACH (run, runs.items, runs.count) {
        bool failed = run_first_failure(run) != NULL;
        observer_note(watch->backfill.context->observer, NOTE_STEP, "stored %.10s%s: %s", commit,
                      failed ? ", which fails" : "", run->subject);
        alloc_replace(&watch->state.measured, alloc_string(commit));
        watch->saw_failure |= failed;
        watch->surveyed = watch->reported = false;
    }
    save_state(watch);
    return !signals_received() && !watch->refused;
}

static bool announce_found(void *context, struct notice notice, struct error *err)
{
    struct watch *watch = context;
    if (!dispatch_and_deliver(watch->notifier, notice, err))
        return false;
    watch->saw_regression |= result_has(notice.result, VERDICT_REGRESSION);
    AUTO_FREE char *headline = wording_headline(notice.result);
    AUTO(text) line = {0};
    page_span(&(struct page){.out = &line}, TONE_PLAIN, "%.10s%s%.10s %s (%s)",
              string_or_empty(notice.after), notice.after ? ".." : "", notice.commit, headline,
              notice.subject);
    text_append_char(&line, '\n');
    struct error unheard; /* a closed output is no reason to stop watching */
    if (watch->print)
        watch->print(&line, &unheard);
    return true;
}

static bool wants_improvements(const struct config *config)
{
    FOR_EACH (entry, config->notify, config->notify_count)
        if (entry->when != NOTIFY_REGRESSION)
            return true;
    return false;
}

static bool load(struct watch *watch, struct error *err)
{
    struct backfill *backfill = &watch->backfill;
    if (!scan_load(backfill, watch->state.tip, watch->depth, err)) {
        backfill_release(backfill);
        return false;
    }
    for (size_t position = 0; position < backfill->commits.count; position++)
        if (string_list_contains(&watch->set_aside, backfill->commits.items[position]))
            backfill_set_aside(backfill, position);
    return true;
}

static bool find_throttled(const struct backfill *backfill, size_t *position)
{
    for (*position = backfill->commits.count; (*position)-- > 0;)
        if (backfill_has(backfill, *position, MEASUREMENT_THROTTLED))
            return true;
    return false;
}

/* True if it stopped only to look for newer commits. */
static bool work(struct watch *watch)
{
    struct backfill *backfill = &watch->backfill;
    struct investigation investigation = {backfill, wants_improvements(backfill->config),
                                          measure,  announce_found,
                                          watch,    watch->explain};
    double deadline_s = clock_now_s() + watch->interval_s;
    struct error err;
    if (!check(watch, load(watch, &err), &err))
        return false;
    save_state(watch);
    size_t position = backfill->commits.count - 1;
    bool progressed = backfill_has(backfill, position, MEASUREMENT_MISSING);
    if (progressed)
        measure(watch, position, &err);
    bool judging = true;
    while (!signals_received() && !watch->refused) {
        judging = judging && check(watch, scan_commits(&investigation, &err), &err);
        if (watch->refused || !backfill_next(backfill, &position))
            break;
        if (progressed && clock_now_s() > deadline_s)
            return true;
        progressed = measure(watch, position, &err);
    }
    if (watch->refused)
        return false;
    /* One a pass, and not straight after other work, so that the board has had time to cool. */
    if (!progressed && find_throttled(backfill, &position) && measure(watch, position, &err))
        judging = judging && check(watch, scan_commits(&investigation, &err), &err);
    if (judging && !watch->surveyed && !signals_received())
        watch->surveyed = check(watch, scan_history(&investigation, &err), &err);
    watch->settled = !watch->erred && !watch->state.backlog;
    return false;
}

static void refresh_report(struct watch *watch)
{
    struct html_export_request request = {
        .filter = {.repository = watch->backfill.repository, .tip = watch->state.tip},
        .config = watch->backfill.config,
        .remote = watch->upstream.remote};
    struct error err;
    watch->reported =
        check(watch,
              html_export_write(watch->backfill.context->store, &request, watch->report_path, &err),
              &err);
}

static void publish(struct watch *watch, const char *folder, const struct data_branch *branch)
{
    struct publication publication = {watch->backfill.context->store, watch->state.suite,
                                      watch->state.machine, folder, branch};
    size_t count = 0;
    struct error err;
    check(watch, publish_pending(&publication, &count, &err), &err);
    if (count)
        observer_note(watch->backfill.context->observer, NOTE_STEP, "published %zu run%s to %s",
                      count, count == 1 ? "" : "s", branch ? branch->name : folder);
}

/* True if the remote could be reached. Without it, what was fetched before is still worked on. */
static bool follow(struct watch *watch)
{
    const char *root = watch->backfill.repository;
    struct watcher *state = &watch->state;
    struct error err;
    bool online = check(watch, upstream_fetch(&watch->upstream, root, state->id, &err), &err);
    char *tip = upstream_tip(root, state->id);
    if (!string_equal(tip, state->tip)) {
        watch->settled = watch->reported = false;
        if (tip)
            observer_note(watch->backfill.context->observer, NOTE_STEP, "%s is at %.10s",
                          watch->upstream.label, tip);
    }
    alloc_replace(&state->tip, tip);
    return online;
}

bool watch_pass(struct watch *watch)
{
    struct watcher *state = &watch->state;
    watch->erred = false;
    bool online = follow(watch);
    watch->backfill.doubt_failures = !online;
    if (online && !watch->set_aside_grew && !watch->once)
        string_list_release(&watch->set_aside);
    watch->set_aside_grew = false;
    notifier_deliver(watch->notifier);

    bool more = state->tip && !watch->settled && work(watch);
    if (signals_received())
        return false;
    if (state->tip && !watch->reported)
        refresh_report(watch);
    if (watch->publish_folder)
        publish(watch, watch->publish_folder, NULL);
    if (watch->publish_branch && online)
        publish(watch, NULL,
                &(struct data_branch){watch->backfill.repository, watch->upstream.remote,
                                      watch->publish_branch, .folder = watch->publish_workspace});
    if (!watch->erred && !watch->set_aside.count && !signals_received()) {
        alloc_replace(&state->succeeded, clock_timestamp());
        state->failing = false;
    }
    save_state(watch);
    return more;
}

void watch_release(struct watch *watch)
{
    upstream_release(&watch->upstream);
    watcher_release(&watch->state);
    backfill_release(&watch->backfill);
    string_list_release(&watch->set_aside);
    free(watch->report_path);
    free(watch->publish_folder);
    free(watch->publish_workspace);
}
