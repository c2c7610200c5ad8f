#include "harness/notify/dispatch.h"

#include <string.h>

#include "adapters/git/git.h"
#include "adapters/notify/ci_link.h"
#include "adapters/os/clock.h"
#include "adapters/os/digest.h"
#include "harness/config/notify.h"
#include "harness/judge/notification_dedup.h"

struct errand {
    struct courier *courier;
    const struct notice *notice;
    struct history_position position; /* its lists are filled when they are first needed */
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

static void look_back(struct errand *errand)
{
    const struct result *result = errand->notice->result;
    struct history_position *position = &errand->position;
    if (position->traced || position->behind_head.count)
        return;
    list_behind(errand->courier->repository, result_head(result), &position->behind_head);
    if (result->runs.count > 1 && result->runs.items->commit)
        list_behind(errand->courier->repository, result->runs.items, &position->behind_base);
}

/* The same news for the same webhook gets the same id, in any process and any database. */
static char *make_id(const struct errand *errand, const struct receiver *receiver)
{
    const struct notice *notice = errand->notice;
    const struct result *result = notice->result;
    AUTO(string_list) parts = {0};
    string_list_add_owned(&parts, receiver_identity(receiver));
    if (errand->courier->again || notice->is_test)
        string_list_add_owned(&parts, system_unique_id());
    FOR_EACH (run, result->runs.items, result->runs.count)
        string_list_printf(&parts, "%s\n%s\n%s", run->suite, run->machine.name,
                           notice->commit ? notice->commit
                           : run->id      ? run->id
                                          : "");
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count) {
        const char *news = dedup_news(comparison, true);
        if (news || !notice->commit)
            string_list_printf(&parts, "%s\n%s", comparison->benchmark, news ? news : "-");
    }
    string_list_sort_unique(&parts);
    AUTO_FREE char *digest = digest_strings(&parts);
    return alloc_format("msg_%s", digest);
}

static struct message make_message(const struct errand *errand, const struct receiver *receiver)
{
    const struct run *head = result_head(errand->notice->result);
    const char *commit = errand->position.commit;
    return (struct message){
        .id = make_id(errand, receiver),
        .variable = alloc_string(receiver->variable),
        .url_digest = alloc_string(receiver->url_digest),
        .suite = alloc_string(errand->courier->suite ? errand->courier->suite : ""),
        .format = alloc_string(notify_format_names[receiver->format]),
        .is_signed = receiver->key.length,
        .summary = head ? alloc_format("%s in %s%s%.10s",
                                       verdict_names[result_verdict(errand->notice->result)],
                                       head->suite, commit ? " at " : "", commit ? commit : "")
                        : alloc_string("a test"),
        .created_s = clock_unix_s(),
    };
}

static bool has_news(const struct result *result, const struct receiver *receiver)
{
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count)
        if (dedup_news(comparison, receiver->when != NOTIFY_REGRESSION))
            return true;
    return false;
}

static bool hears_everything(const struct errand *errand, const struct receiver *receiver)
{
    return errand->notice->is_test || (receiver->when == NOTIFY_ALWAYS && !errand->position.traced);
}

static bool record_for_machine(struct errand *errand, const struct receiver *receiver,
                               const char *id, size_t *added, struct error *err)
{
    struct store *store = errand->courier->store;
    const struct result *result = errand->notice->result;
    AUTO_FREE char *identity = receiver_identity(receiver);
    struct audience audience = {identity, result_head(result)->suite, errand->position.machine};
    AUTO(announcements) told = {0};
    if (!outbox_list_announced(store, &audience, &told, err))
        return false;
    if (told.count)
        look_back(errand);
    *added += dedup_update(&told, result, receiver->when != NOTIFY_REGRESSION, &errand->position);
    /* A traced step comes back on every pass, and must not go to a dead webhook each time. */
    return errand->courier->preview ||
           outbox_save_announced(store, &audience, &told, errand->position.traced ? NULL : id, err);
}

/* Inside a transaction, so that of two processes with one step only one finds it new. */
static bool record_steps(struct errand *errand, const struct receiver *receiver, const char *id,
                         bool *is_new, struct error *err)
{
    const struct result *result = errand->notice->result;
    AUTO(string_list) machines = {0};
    size_t added = 0;
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count) {
        errand->position.machine = dedup_machine(result, comparison);
        if (string_list_contains(&machines, errand->position.machine))
            continue;
        string_list_add(&machines, errand->position.machine);
        if (!record_for_machine(errand, receiver, id, &added, err))
            return false;
    }
    *is_new = added;
    return true;
}

/* *due is false on return if the webhook has heard it all. */
static bool file_message(struct errand *errand, const struct receiver *receiver,
                         const struct message *message, bool *due, struct error *err)
{
    struct store *store = errand->courier->store;
    bool is_new = true;
    bool ok = store_begin(store, err) &&
              (hears_everything(errand, receiver) || !errand->position.commit ||
               record_steps(errand, receiver, message->id, &is_new, err));
    if (ok && *due && !is_new && !errand->courier->again) {
        observer_note(errand->courier->observer, errand->position.traced ? NOTE_DETAIL : NOTE_STEP,
                      "%s has been told of this already", receiver->label);
        *due = false;
    }
    AUTO(text) body = {0};
    if (ok && *due && !errand->courier->preview) {
        payload_write(receiver->format, errand->notice, &body);
        ok = outbox_add(store, message, &body, err);
    }
    return store_end(store, ok, err);
}

static bool dispatch_to(struct errand *errand, const struct receiver *receiver, struct error *err)
{
    struct courier *courier = errand->courier;
    struct text *preview = courier->preview;
    bool due = hears_everything(errand, receiver) || has_news(errand->notice->result, receiver);
    if (!due)
        observer_note(courier->observer, courier->was_asked ? NOTE_STEP : NOTE_DETAIL,
                      "the `when` of %s does not ask for this", receiver->label);
    if (preview)
        payload_write(receiver->format, errand->notice, preview);
    if (!receiver->url)
        return true;
    AUTO(message) message = make_message(errand, receiver);
    bool keeps = courier->store && !errand->notice->is_test;
    bool ok = !keeps || file_message(errand, receiver, &message, &due, err);
    if (due && preview) {
        observer_note(courier->observer, NOTE_STEP, "would post to %s, as %s", receiver->label,
                      message.format);
    } else if (due && (!keeps || (!ok && !errand->position.traced))) {
        AUTO(text) body = {0};
        payload_write(receiver->format, errand->notice, &body);
        courier_post(courier, receiver, &message, &body);
    }
    return ok;
}

bool dispatch_notice(struct courier *courier, struct notice notice, struct error *err)
{
    AUTO_FREE char *timestamp = clock_timestamp();
    AUTO_FREE char *link = ci_link();
    notice.timestamp = timestamp;
    notice.link = link;
    const struct run *head = result_head(notice.result);
    struct errand errand = {courier, &notice, .position = {.traced = notice.commit}};
    if (head) {
        errand.position.commit = notice.commit ? notice.commit : head->commit;
        errand.position.dirty = !notice.commit && head->dirty;
    }
    bool ok = true;
    FOR_EACH (receiver, courier->receivers.items, courier->receivers.count)
        ok = dispatch_to(&errand, receiver, err) && ok;
    history_position_release(&errand.position);
    return ok;
}

bool dispatch_and_deliver(struct courier *courier, struct notice notice, struct error *err)
{
    bool ok = dispatch_notice(courier, notice, err);
    courier_deliver(courier);
    return ok;
}
