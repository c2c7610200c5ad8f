#include "harness/notify/dispatch.h"

#include <string.h>

#include "adapters/git/git.h"
#include "adapters/notify/ci_link.h"
#include "adapters/os/clock.h"
#include "adapters/os/digest.h"
#include "harness/config/notify.h"
#include "harness/judge/notification_dedup.h"
#include "harness/report/result/wording.h"

struct dispatch {
    struct notifier *notifier;
    const struct notice *notice;
    struct history_position position;
    const struct run *head;
    /* whose position that is */ /* its lists are filled when they are first needed */
};

/* A commit that git does not know has the parents that its run names. */
static void list_behind(const char *repository, const struct run *run, struct string_list *commits)
{
    struct error unknown;
    bool is_hash = !run->commit[strspn(run->commit, "0123456789abcdef")];
    if (repository && is_hash)
        git_ancestry(repository, run->commit, false, commits, &unknown);
    string_list_add(commits, run->commit);
    string_list_extend(commits, &run->parents);
    string_list_sort_unique(commits);
}

static void look_back(struct dispatch *dispatch)
{
    const struct result *result = dispatch->notice->result;
    struct history_position *position = &dispatch->position;
    if (position->traced || position->behind_head.count)
        return;
    list_behind(dispatch->notifier->repository, dispatch->head, &position->behind_head);
    FOR_EACH (run, result->runs.items, result->runs.count)
        if (run->role == ROLE_BASE && run->commit && !position->behind_base.count)
            list_behind(dispatch->notifier->repository, run, &position->behind_base);
}

/* The same news for the same webhook gets the same id, in any process and any database. */
static char *make_id(const struct dispatch *dispatch, const struct webhook *webhook)
{
    const struct notice *notice = dispatch->notice;
    const struct result *result = notice->result;
    AUTO(string_list) parts = {0};
    string_list_add_owned(&parts, webhook_identity(webhook));
    if (dispatch->notifier->again || notice->is_test)
        string_list_add_owned(&parts, system_unique_id());
    FOR_EACH (run, result->runs.items, result->runs.count)
        string_list_printf(&parts, "%s\n%s\n%s", run->suite, run->machine.name,
                           notice->commit ? notice->commit
                           : run->id      ? run->id
                                          : "");
    AUTO(findings) findings = result_findings(result);
    FOR_EACH (comparison, findings.items, findings.count) {
        const char *news = dedup_news(comparison, true);
        if (news || !notice->commit)
            string_list_printf(&parts, "%s\n%s", comparison->benchmark, news ? news : "-");
    }
    string_list_sort_unique(&parts);
    AUTO_FREE char *digest = digest_strings(&parts);
    return alloc_format("msg_%s", digest);
}

static struct message make_message(const struct dispatch *dispatch, const struct webhook *webhook)
{
    const struct run *head = result_head(dispatch->notice->result);
    const char *commit = dispatch->position.commit;
    AUTO_FREE char *suite = head ? wording_suite(head->suite, dispatch->notice->project) : NULL;
    return (struct message){
        .id = make_id(dispatch, webhook),
        .variable = alloc_string(webhook->variable),
        .url_digest = alloc_string(webhook->url_digest),
        .suite = alloc_string(dispatch->notifier->suite ? dispatch->notifier->suite : ""),
        .format = alloc_string(notify_format_names[webhook->format]),
        .is_signed = webhook->key.length,
        .summary = head ? alloc_format("%s in %s%s%.10s",
                                       verdict_names[result_verdict(dispatch->notice->result)],
                                       suite, commit ? " at " : "", commit ? commit : "")
                        : alloc_string("a test"),
        .created_s = clock_unix_s(),
    };
}

static bool has_news(const struct result *result, const struct webhook *webhook)
{
    if (result_compares_variants(result))
        return false;
    AUTO(findings) findings = result_findings(result);
    FOR_EACH (comparison, findings.items, findings.count)
        if (dedup_news(comparison, webhook->when != NOTIFY_REGRESSION))
            return true;
    return false;
}

static bool hears_everything(const struct dispatch *dispatch, const struct webhook *webhook)
{
    return dispatch->notice->is_test ||
           (webhook->when == NOTIFY_ALWAYS && !dispatch->position.traced);
}

static bool record_for_machine(struct dispatch *dispatch, const struct webhook *webhook,
                               const char *id, size_t *added, struct error *err)
{
    struct store *store = dispatch->notifier->store;
    const struct result *result = dispatch->notice->result;
    AUTO_FREE char *identity = webhook_identity(webhook);
    struct audience audience = {identity, result_head(result)->suite, dispatch->position.machine};
    AUTO(announcements) told = {0};
    if (!outbox_list_announced(store, &audience, &told, err))
        return false;
    if (told.count)
        look_back(dispatch);
    *added += dedup_update(&told, result, webhook->when != NOTIFY_REGRESSION, &dispatch->position);
    /* A traced step comes back on every pass, and must not go to a dead webhook each time. */
    return dispatch->notifier->preview ||
           outbox_save_announced(store, &audience, &told, dispatch->position.traced ? NULL : id,
                                 err);
}

static bool record_for_head(struct dispatch *dispatch, const struct webhook *webhook,
                            const char *id, size_t *added, struct error *err)
{
    const struct result *result = dispatch->notice->result;
    AUTO(string_list) machines = {0};
    AUTO(findings) findings = result_findings(result);
    FOR_EACH (comparison, findings.items, findings.count) {
        dispatch->position.machine = dedup_machine(result, comparison);
        if (string_list_contains(&machines, dispatch->position.machine))
            continue;
        string_list_add(&machines, dispatch->position.machine);
        if (!record_for_machine(dispatch, webhook, id, added, err))
            return false;
    }
    return true;
}

/* Inside a transaction, so that of two processes with one step only one finds it new. */
static bool record_steps(struct dispatch *dispatch, const struct webhook *webhook, const char *id,
                         bool *is_new, struct error *err)
{
    const struct result *result = dispatch->notice->result;
    const struct run *base = result_base(result);
    size_t heads = result_count_heads(result, base);
    size_t added = 0;
    bool ok = heads > 1 || record_for_head(dispatch, webhook, id, &added, err);
    /* Each of several heads has its own place in history. */
    for (size_t i = 1; ok && heads > 1 && i <= heads; i++) {
        const struct run *head = &base[i];
        struct dispatch own = {dispatch->notifier, dispatch->notice,
                               .position = {head->commit, head->dirty, .side = head->side},
                               .head = head};
        ok = !head->commit || record_for_head(&own, webhook, id, &added, err);
        history_position_release(&own.position);
    }
    *is_new = added;
    return ok;
}

/* *due is false on return if the webhook has heard it all. */
static bool file_message(struct dispatch *dispatch, const struct webhook *webhook,
                         const struct message *message, bool *due, struct error *err)
{
    struct store *store = dispatch->notifier->store;
    bool is_new = true;
    bool ok = store_begin(store, err) &&
              (hears_everything(dispatch, webhook) || !dispatch->position.commit ||
               record_steps(dispatch, webhook, message->id, &is_new, err));
    if (ok && *due && !is_new && !dispatch->notifier->again) {
        observer_note(dispatch->notifier->observer,
                      dispatch->position.traced ? NOTE_DETAIL : NOTE_STEP,
                      "%s has been told of this already", webhook->label);
        *due = false;
    }
    AUTO(text) body = {0};
    if (ok && *due && !dispatch->notifier->preview) {
        payload_write(webhook->format, dispatch->notice, &body);
        ok = outbox_add(store, message, &body, err);
    }
    return store_end(store, ok, err);
}

static bool dispatch_to(struct dispatch *dispatch, const struct webhook *webhook, struct error *err)
{
    struct notifier *notifier = dispatch->notifier;
    struct text *preview = notifier->preview;
    bool due = hears_everything(dispatch, webhook) || has_news(dispatch->notice->result, webhook);
    if (!due)
        observer_note(notifier->observer, notifier->was_asked ? NOTE_STEP : NOTE_DETAIL,
                      "the `when` of %s does not ask for this", webhook->label);
    if (preview)
        payload_write(webhook->format, dispatch->notice, preview);
    if (!webhook->url)
        return true;
    AUTO(message) message = make_message(dispatch, webhook);
    bool keeps = notifier->store && !dispatch->notice->is_test;
    bool ok = !keeps || file_message(dispatch, webhook, &message, &due, err);
    if (due && preview) {
        observer_note(notifier->observer, NOTE_STEP, "would post to %s, as %s", webhook->label,
                      message.format);
    } else if (due && (!keeps || (!ok && !dispatch->position.traced))) {
        AUTO(text) body = {0};
        payload_write(webhook->format, dispatch->notice, &body);
        notifier_post(notifier, webhook, &message, &body);
    }
    return ok;
}

bool dispatch_notice(struct notifier *notifier, struct notice notice, struct error *err)
{
    AUTO_FREE char *timestamp = clock_timestamp();
    AUTO_FREE char *link = ci_link();
    notice.timestamp = timestamp;
    notice.link = link;
    notice.project = notifier->project;
    const struct run *head = result_head(notice.result);
    struct dispatch dispatch = {notifier, &notice, .position = {.traced = notice.commit},
                                .head = head};
    if (head && !result_compares_variants(notice.result)) {
        dispatch.position.commit = notice.commit ? notice.commit : head->commit;
        dispatch.position.dirty = !notice.commit && head->dirty;
    }
    bool ok = true;
    FOR_EACH (webhook, notifier->webhooks.items, notifier->webhooks.count)
        ok = dispatch_to(&dispatch, webhook, err) && ok;
    history_position_release(&dispatch.position);
    return ok;
}

bool dispatch_and_deliver(struct notifier *notifier, struct notice notice, struct error *err)
{
    bool ok = dispatch_notice(notifier, notice, err);
    notifier_deliver(notifier);
    return ok;
}
