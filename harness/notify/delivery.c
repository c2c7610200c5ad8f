#include "harness/notify/delivery.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "adapters/notify/webhook.h"
#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "harness/config/notify.h"
#include "harness/notify/queued_body.h"

enum {
    DAY_S = 24 * 60 * 60,
    MOST_DAYS = 30,
    MOST_MESSAGES = 200,
    MOST_MEBIBYTES = 64,
    /* One message that a server chokes on must not hold up those behind it. */
    MOST_FAILURES = 3,
};

/* One webhook's turn. */
struct posting {
    struct notifier *notifier;
    const struct webhook *webhook;
    double end_s;
    size_t failures;
};

char *message_describe(const struct message *message)
{
    return alloc_format("%s for %s%s (%s)", message->id, message->variable ? "$" : "",
                        message->variable ? message->variable : "a URL", message->summary);
}

bool notifier_warn(struct notifier *notifier, const struct error *problem)
{
    observer_note(notifier->observer, NOTE_WARNING, "cannot use the outbox: %s", problem->message);
    notifier->failures++;
    return false;
}

static bool drop(struct notifier *notifier, const struct message *message, const char *why,
                 struct error *err)
{
    /* Said first, so that not even a kill can make it silent. */
    AUTO_FREE char *name = message_describe(message);
    observer_note(notifier->observer, NOTE_WARNING, "dropped %s: %s", name, why);
    notifier->failures++;
    return outbox_remove(notifier->store, message->id, false, err);
}

/* From the newest, which is kept whatever its size. */
static bool keep_within_bounds(struct notifier *notifier, struct messages *messages,
                               struct error *err)
{
    AUTO_FREE char *too_old = alloc_format("it has waited for more than %d days", MOST_DAYS);
    AUTO_FREE char *too_many = alloc_format("the outbox holds no more than %d messages or %d MiB",
                                            MOST_MESSAGES, MOST_MEBIBYTES);
    int64_t now_s = clock_unix_s();
    uint64_t bytes = 0;
    bool ok = true;
    for (size_t newer = 0; ok && newer < messages->count; newer++) {
        struct message *message = &messages->items[messages->count - 1 - newer];
        bytes += message->bytes;
        bool misdated =
            !clock_is_plausible(message->created_s) || message->created_s > now_s + DAY_S;
        if (newer >= MOST_MESSAGES || (newer && bytes > (uint64_t)MOST_MEBIBYTES << 20)) {
            ok = drop(notifier, message, too_many, err);
        } else if (misdated && clock_is_plausible(now_s)) {
            message->created_s = now_s;
            ok = outbox_set_times(notifier->store, message, err);
        } else if (!misdated && now_s - message->created_s > (int64_t)MOST_DAYS * DAY_S) {
            ok = drop(notifier, message, too_old, err);
        }
    }
    return ok;
}

/* The URL that it was written for; or the same variable of the same suite, whose URL has been
 * replaced. NULL if neither is at hand, or if it could not be signed as it should be. */
static const struct webhook *webhook_for(const struct notifier *notifier,
                                         const struct message *message)
{
    const struct webhook *best = NULL;
    int best_fit = 0;
    FOR_EACH (webhook, notifier->webhooks.items, notifier->webhooks.count) {
        if (!webhook->url || (message->is_signed && !webhook->key.length))
            continue;
        bool same_format = string_equal(notify_format_names[webhook->format], message->format);
        bool same_variable = message->variable &&
                             string_equal(webhook->variable, message->variable) &&
                             string_equal(notifier->suite, message->suite);
        int fit = string_equal(webhook->url_digest, message->url_digest)
                      ? 2 + same_format + same_variable
                      : same_variable && same_format;
        if (fit > best_fit) {
            best = webhook;
            best_fit = fit;
        }
    }
    return best;
}

static bool post(const struct posting *posting, const struct message *message,
                 const struct text *body, struct http_reply *reply, struct error *err)
{
    const struct webhook *webhook = posting->webhook;
    AUTO(text) url = {0};
    text_append_bytes(&url, webhook->url, strcspn(webhook->url, "#"));
    /* Without it, Discord answers 204 even for a message that it drops. */
    if (string_equal(message->format, notify_format_names[NOTIFY_DISCORD]) &&
        !strstr(url.data, "wait="))
        text_append(&url, strchr(url.data, '?') ? "&wait=true" : "?wait=true");
    struct http_retry_policy retries = http_usual_retries;
    retries.total_s = posting->end_s - clock_now_s();
    retries.attempt_s = webhook->timeout_s / 2;
    retries.attempts = posting->failures ? 1 : retries.attempts;
    struct webhook_post sending = {url.data, &webhook->key, message->id, body, &retries};
    if (!webhook_send(&sending, reply, err))
        return false;
    observer_note(posting->notifier->observer, NOTE_STEP, "posted to %s: %s", webhook->label,
                  message->summary);
    return true;
}

void notifier_post(struct notifier *notifier, const struct webhook *webhook,
                   const struct message *message, const struct text *body)
{
    struct posting posting = {notifier, webhook, .end_s = clock_now_s() + webhook->timeout_s};
    AUTO(http_reply) reply = {0};
    struct error problem;
    if (post(&posting, message, body, &reply, &problem))
        return;
    observer_note(notifier->observer, NOTE_WARNING,
                  "could not post to %s: %s; the message is not kept", webhook->label,
                  problem.message);
    notifier->failures++;
}

/* *go_on: whether the next message has a chance. */
static bool deliver(struct posting *posting, struct message *message, bool *go_on,
                    struct error *err)
{
    struct notifier *notifier = posting->notifier;
    AUTO(text) body = {0};
    if (!queued_body_read(notifier->store, message, &body, err))
        return false;
    if (!body.length)
        return true;
    AUTO(http_reply) reply = {0};
    struct error problem;
    if (post(posting, message, &body, &reply, &problem))
        return outbox_remove(notifier->store, message->id, true, err);
    observer_note(notifier->observer, NOTE_WARNING, "could not post to %s: %s",
                  posting->webhook->label, problem.message);
    if (reply.outlook == HTTP_HOPELESS) {
        *go_on = reply.status != 404 && reply.status != 410;
        return drop(notifier, message, "trying again cannot help", err);
    }
    *go_on = ++posting->failures < MOST_FAILURES && reply.wait_s <= 0 &&
             (reply.status == 500 || reply.status == 403);
    message->not_before_s = clock_unix_s() + (int64_t)ceil(fmin(reply.wait_s, DAY_S));
    return reply.wait_s <= 0 || outbox_set_times(notifier->store, message, err);
}

static bool is_held_back(const struct posting *posting, const struct messages *messages)
{
    int64_t now_s = clock_unix_s();
    FOR_EACH (message, messages->items, messages->count) {
        int64_t wait_s = message->not_before_s - now_s;
        /* More than was ever stored: the clock has been set back. */
        if (webhook_for(posting->notifier, message) != posting->webhook || wait_s <= 0 ||
            wait_s > DAY_S)
            continue;
        observer_note(posting->notifier->observer, NOTE_STEP, "%s asked to be left for %d s more",
                      posting->webhook->label, (int)wait_s);
        return true;
    }
    return false;
}

static bool deliver_all(struct posting *posting, struct error *err)
{
    struct notifier *notifier = posting->notifier;
    AUTO(messages) messages = {0};
    if (!outbox_list(notifier->store, &messages, err))
        return false;
    bool go_on = notifier->was_asked || !is_held_back(posting, &messages);
    FOR_EACH (message, messages.items, messages.count)
        if (go_on && clock_now_s() < posting->end_s && !signals_received() &&
            webhook_for(notifier, message) == posting->webhook &&
            !deliver(posting, message, &go_on, err))
            return false;
    return true;
}

/* A lock on a file, because the kernel frees that when its holder is killed. Where there can be
 * none, a message may be sent twice, under its one id. */
static bool deliver_under_lock(struct posting *posting, struct error *err)
{
    struct observer *observer = posting->notifier->observer;
    AUTO_FREE char *path = outbox_lock_path(posting->notifier->store);
    AUTO_CLOSE int lock = -1;
    struct error no_lock;
    for (bool said = false; file_try_lock(path, &lock, &no_lock) && lock < 0; said = true) {
        if (!said)
            observer_note(observer, NOTE_STEP, "waiting for another benchreg to finish posting");
        if (clock_now_s() >= posting->end_s || signals_received())
            return true;
        clock_sleep(0.05);
    }
    if (lock < 0)
        observer_note(observer, NOTE_DETAIL, "posting without a lock: %s", no_lock.message);
    bool ok = deliver_all(posting, err);
    if (lock >= 0)
        unlink(path);
    return ok;
}

static size_t count_for(const struct notifier *notifier, const struct messages *messages,
                        const struct webhook *webhook)
{
    size_t count = 0;
    FOR_EACH (message, messages->items, messages->count)
        count += webhook_for(notifier, message) == webhook;
    return count;
}

static void tell_what_waits(const struct notifier *notifier, const struct messages *messages)
{
    FOR_EACH (webhook, notifier->webhooks.items, notifier->webhooks.count) {
        size_t count = count_for(notifier, messages, webhook);
        if (count)
            observer_note(notifier->observer, NOTE_WARNING,
                          "%zu message%s for %s will wait for the next run, or `benchreg notify%s`",
                          count, count == 1 ? "" : "s", webhook->label,
                          webhook->label[0] == '-' ? " --webhook URL" : "");
    }
    size_t strays = count_for(notifier, messages, NULL);
    if (strays)
        observer_note(notifier->observer, notifier->was_asked ? NOTE_WARNING : NOTE_STEP,
                      "%zu message%s for a webhook whose URL or secret is not given here; "
                      "`benchreg notify --dry-run` shows what waits, and --discard drops it",
                      strays, strays == 1 ? " waits" : "s wait");
}

size_t notifier_deliver(struct notifier *notifier)
{
    AUTO(messages) messages = {0};
    struct error problem;
    if (!notifier->store ||
        !(outbox_list(notifier->store, &messages, &problem) || notifier_warn(notifier, &problem)))
        return 0;
    if (!messages.count)
        return 0;
    if (!keep_within_bounds(notifier, &messages, &problem))
        notifier_warn(notifier, &problem);
    FOR_EACH (webhook, notifier->webhooks.items, notifier->webhooks.count) {
        struct posting posting = {notifier, webhook, .end_s = clock_now_s() + webhook->timeout_s};
        if (count_for(notifier, &messages, webhook) && !deliver_under_lock(&posting, &problem))
            notifier_warn(notifier, &problem);
    }
    AUTO(messages) left = {0};
    if (!outbox_list(notifier->store, &left, &problem))
        notifier_warn(notifier, &problem);
    tell_what_waits(notifier, &left);
    return left.count;
}

bool notifier_discard(struct notifier *notifier, struct error *err)
{
    AUTO(messages) messages = {0};
    if (!outbox_list(notifier->store, &messages, err))
        return false;
    FOR_EACH (message, messages.items, messages.count)
        if (!drop(notifier, message, "as --discard asks", err))
            return false;
    return true;
}
