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
static bool check(struct vigil *vigil, bool ok, const struct error *err)
{
    struct watcher *state = &vigil->state;
    if (ok || signals_received())
        return ok;
    /* An outage of a week should not fill the log with one line. */
    if (!vigil->saw_error || !state->failing || !string_equal(state->error, err->message))
        observer_note(vigil->backfill.bench->observer, NOTE_ERROR, "%s", err->message);
    alloc_replace(&state->error, alloc_string(err->message));
    alloc_replace(&state->erred, clock_timestamp());
    vigil->refused |= err->lasting;
    vigil->saw_error = vigil->erred = state->failing = true;
    return false;
}

static void save_state(struct vigil *vigil)
{
    const struct backfill *backfill = &vigil->backfill;
    if (backfill->commits.count) {
        vigil->state.backlog = backfill_count(backfill, MEASUREMENT_MISSING) +
                               backfill_count(backfill, MEASUREMENT_SET_ASIDE) +
                               backfill_count(backfill, MEASUREMENT_THROTTLED);
        vigil->state.broken = backfill_count(backfill, MEASUREMENT_FAILED);
    }
    struct error err;
    check(vigil, watch_state_save_watcher(vigil->backfill.bench->store, &vigil->state, &err), &err);
}

/* One commit's error must not hold up the others. */
static bool measure(void *context, size_t position, struct error *err)
{
    struct vigil *vigil = context;
    const char *commit = vigil->backfill.commits.items[position];
    AUTO(runs) runs = {0};
    if (!check(vigil, backfill_measure(&vigil->backfill, position, &runs, err), err)) {
        backfill_set_aside(&vigil->backfill, position);
        if (!string_list_contains(&vigil->set_aside, commit))
            string_list_add(&vigil->set_aside, commit);
        vigil->set_aside_grew = true;
    }
    FOR_EACH (run, runs.items, runs.count) {
        bool failed = run_first_failure(run) != NULL;
        observer_note(vigil->backfill.bench->observer, NOTE_STEP, "stored %.10s%s: %s", commit,
                      failed ? ", which fails" : "", run->subject);
        alloc_replace(&vigil->state.measured, alloc_string(commit));
        vigil->saw_failure |= failed;
        vigil->surveyed = vigil->reported = false;
    }
    save_state(vigil);
    return !signals_received() && !vigil->refused;
}

static bool announce_found(void *context, struct notice notice, struct error *err)
{
    struct vigil *vigil = context;
    if (!dispatch_and_deliver(vigil->notifier, notice, err))
        return false;
    vigil->saw_regression |= result_has(notice.result, VERDICT_REGRESSION);
    AUTO_FREE char *headline = wording_headline(notice.result);
    AUTO(text) line = {0};
    page_span(&(struct page){.out = &line}, TONE_PLAIN, "%.10s%s%.10s %s (%s)",
              string_or_empty(notice.after), notice.after ? ".." : "", notice.commit, headline,
              notice.subject);
    text_append_char(&line, '\n');
    struct error unheard; /* a closed output is no reason to stop watching */
    if (vigil->print)
        vigil->print(&line, &unheard);
    return true;
}

static bool wants_improvements(const struct config *config)
{
    FOR_EACH (entry, config->notify, config->notify_count)
        if (entry->when != NOTIFY_REGRESSION)
            return true;
    return false;
}

static bool load(struct vigil *vigil, struct error *err)
{
    struct backfill *backfill = &vigil->backfill;
    if (!patrol_load(backfill, vigil->state.tip, vigil->depth, err)) {
        backfill_release(backfill);
        return false;
    }
    for (size_t position = 0; position < backfill->commits.count; position++)
        if (string_list_contains(&vigil->set_aside, backfill->commits.items[position]))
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
static bool work(struct vigil *vigil)
{
    struct backfill *backfill = &vigil->backfill;
    struct inquest inquest = {backfill, wants_improvements(backfill->config), measure,
                              announce_found, vigil};
    double deadline_s = clock_now_s() + vigil->interval_s;
    struct error err;
    if (!check(vigil, load(vigil, &err), &err))
        return false;
    save_state(vigil);
    size_t position = backfill->commits.count - 1;
    bool progressed = backfill_has(backfill, position, MEASUREMENT_MISSING);
    if (progressed)
        measure(vigil, position, &err);
    bool judging = true;
    while (!signals_received() && !vigil->refused) {
        judging = judging && check(vigil, patrol_commits(&inquest, &err), &err);
        if (vigil->refused || !backfill_next(backfill, &position))
            break;
        if (progressed && clock_now_s() > deadline_s)
            return true;
        progressed = measure(vigil, position, &err);
    }
    if (vigil->refused)
        return false;
    /* One a pass, and not straight after other work, so that the board has had time to cool. */
    if (!progressed && find_throttled(backfill, &position) && measure(vigil, position, &err))
        judging = judging && check(vigil, patrol_commits(&inquest, &err), &err);
    if (judging && !vigil->surveyed && !signals_received())
        vigil->surveyed = check(vigil, patrol_history(&inquest, &err), &err);
    vigil->settled = !vigil->erred && !vigil->state.backlog;
    return false;
}

static void refresh_report(struct vigil *vigil)
{
    struct html_export_request request = {
        .filter = {.repository = vigil->backfill.repository, .tip = vigil->state.tip},
        .config = vigil->backfill.config,
        .remote = vigil->upstream.remote};
    struct error err;
    vigil->reported = check(
        vigil, html_export_write(vigil->backfill.bench->store, &request, vigil->report_path, &err),
        &err);
}

static void publish(struct vigil *vigil, const char *folder, const struct data_branch *branch)
{
    struct publication publication = {vigil->backfill.bench->store, vigil->state.suite,
                                      vigil->state.machine, folder, branch};
    size_t count = 0;
    struct error err;
    check(vigil, publish_pending(&publication, &count, &err), &err);
    if (count)
        observer_note(vigil->backfill.bench->observer, NOTE_STEP, "published %zu run%s to %s",
                      count, count == 1 ? "" : "s", branch ? branch->name : folder);
}

/* True if the remote could be reached. Without it, what was fetched before is still worked on. */
static bool follow(struct vigil *vigil)
{
    const char *root = vigil->backfill.repository;
    struct watcher *state = &vigil->state;
    struct error err;
    bool online = check(vigil, upstream_fetch(&vigil->upstream, root, state->id, &err), &err);
    char *tip = upstream_tip(root, state->id);
    if (!string_equal(tip, state->tip)) {
        vigil->settled = vigil->reported = false;
        if (tip)
            observer_note(vigil->backfill.bench->observer, NOTE_STEP, "%s is at %.10s",
                          vigil->upstream.label, tip);
    }
    alloc_replace(&state->tip, tip);
    return online;
}

bool vigil_pass(struct vigil *vigil)
{
    struct watcher *state = &vigil->state;
    vigil->erred = false;
    bool online = follow(vigil);
    vigil->backfill.doubt_failures = !online;
    if (online && !vigil->set_aside_grew && !vigil->once)
        string_list_release(&vigil->set_aside);
    vigil->set_aside_grew = false;
    notifier_deliver(vigil->notifier);

    bool more = state->tip && !vigil->settled && work(vigil);
    if (signals_received())
        return false;
    if (state->tip && !vigil->reported)
        refresh_report(vigil);
    if (vigil->publish_folder)
        publish(vigil, vigil->publish_folder, NULL);
    if (vigil->publish_branch && online)
        publish(vigil, NULL,
                &(struct data_branch){vigil->backfill.repository, vigil->upstream.remote,
                                      vigil->publish_branch, .folder = vigil->publish_workspace});
    if (!vigil->erred && !vigil->set_aside.count && !signals_received()) {
        alloc_replace(&state->succeeded, clock_timestamp());
        state->failing = false;
    }
    save_state(vigil);
    return more;
}

void vigil_release(struct vigil *vigil)
{
    upstream_release(&vigil->upstream);
    watcher_release(&vigil->state);
    backfill_release(&vigil->backfill);
    string_list_release(&vigil->set_aside);
    free(vigil->report_path);
    free(vigil->publish_folder);
    free(vigil->publish_workspace);
}
