#include "harness/cmd/announce.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/notify/signature.h"
#include "adapters/notify/webhook.h"
#include "adapters/os/clock.h"
#include "harness/config/notify.h"
#include "harness/report/chat.h"
#include "harness/report/document.h"

#define FLAG_SECRET_ENV "BENCHREG_WEBHOOK_SECRET"

/* A shorter one turns up by chance, and would take PATH with it. */
enum { SHORTEST_SOUGHT_SECRET = 8 };

struct receiver {
    char *label; /* stands for the URL in messages */
    char *url;   /* NULL if its variable is not set */
    const char *secret_env;
    enum notify_format format;
    enum notify_when when;
};

struct receivers {
    struct receiver *items;
    size_t count;
};

static void receivers_release(struct receivers *receivers)
{
    FOR_EACH (receiver, receivers->items, receivers->count) {
        free(receiver->label);
        free(receiver->url);
    }
    free(receivers->items);
}

/* NULL if nothing is left. A secret that was pasted or read from a file often ends in a newline. */
static char *trimmed(const char *value)
{
    while (value && isspace((unsigned char)*value))
        value++;
    if (!value || !*value)
        return NULL;
    struct text copy = {0};
    text_append(&copy, value);
    text_trim_end(&copy);
    return text_take(&copy);
}

static char *variable(const char *name)
{
    return trimmed(name ? getenv(name) : NULL);
}

static void add_flag(struct receivers *receivers, const char *webhook)
{
    AUTO_FREE char *url = trimmed(webhook);
    AUTO_FREE char *secret = variable(FLAG_SECRET_ENV);
    struct receiver *same = NULL;
    FOR_EACH (receiver, receivers->items, receivers->count)
        if (url && string_equal(receiver->url, url))
            same = receiver;
    if (!same) {
        same = ARRAY_PUSH(receivers->items, receivers->count);
        *same = (struct receiver){.label = alloc_string("--webhook"), .url = alloc_string(url)};
    }
    same->when = NOTIFY_ALWAYS;
    if (secret && !same->secret_env)
        same->secret_env = FLAG_SECRET_ENV;
}

static struct receivers list_receivers(const struct config *config, const char *webhook)
{
    struct receivers receivers = {0};
    FOR_EACH (entry, config->notify, config->notify_count)
        *ARRAY_PUSH(receivers.items, receivers.count) = (struct receiver){
            .label = entry->url ? alloc_format("notify entry %td", entry - config->notify + 1)
                                : alloc_format("$%s", entry->url_env),
            .url = entry->url ? alloc_string(entry->url) : variable(entry->url_env),
            .secret_env = entry->secret_env,
            .format = entry->format,
            .when = entry->when,
        };
    if (webhook)
        add_flag(&receivers, webhook);
    return receivers;
}

static bool gives_away(const char *assignment, const struct string_list *secrets)
{
    const char *value = assignment + strcspn(assignment, "=");
    FOR_EACH (secret, secrets->items, secrets->count)
        if (strlen(*secret) >= SHORTEST_SOUGHT_SECRET && strstr(value, *secret))
            return true;
    return false;
}

static void add_secret(struct string_list *secrets, const char *value)
{
    AUTO_FREE char *secret = trimmed(value);
    if (secret && string_starts_with(secret, SIGNATURE_SECRET_PREFIX))
        string_list_add(secrets, secret + strlen(SIGNATURE_SECRET_PREFIX));
    else if (secret)
        string_list_add(secrets, secret);
}

void announce_hide_secrets(const struct config *config, const char *webhook,
                           struct string_list *env)
{
    AUTO(string_list) names = {0};
    AUTO(string_list) secrets = {0};
    string_list_add(&names, "GITHUB_TOKEN");
    FOR_EACH (assignment, env->items, env->count)
        if (string_starts_with(*assignment, "BENCHREG_WEBHOOK"))
            string_list_add_owned(&names, alloc_substring(*assignment, strcspn(*assignment, "=")));
    add_secret(&secrets, webhook);
    FOR_EACH (entry, config->notify, config->notify_count) {
        add_secret(&secrets, entry->url);
        if (entry->url_env)
            string_list_add(&names, entry->url_env);
        if (entry->secret_env)
            string_list_add(&names, entry->secret_env);
    }
    FOR_EACH (name, names.items, names.count) {
        add_secret(&secrets, string_list_value(env, *name));
        string_list_unassign(env, *name);
    }
    struct string_list kept = {0};
    FOR_EACH (assignment, env->items, env->count)
        if (!gives_away(*assignment, &secrets))
            string_list_add(&kept, *assignment);
    string_list_release(env);
    *env = kept;
}

/* Whether there is a URL to post to. Warns of what is amiss, in the same words each time. */
static bool prepare(const struct receiver *receiver, struct text *key, struct observer *observer)
{
    struct error problem;
    error_set(&problem, "it is empty or not set");
    if (!receiver->url || !webhook_check_url(receiver->url, &problem)) {
        observer_note(observer, NOTE_WARNING, "nothing will be posted to %s: %s", receiver->label,
                      problem.message);
        return false;
    }
    AUTO_FREE char *secret = variable(receiver->secret_env);
    if (receiver->secret_env && (!secret || !signature_key(secret, key, &problem)))
        observer_note(observer, NOTE_WARNING, "posts to %s will not be signed with $%s: %s",
                      receiver->label, receiver->secret_env, problem.message);
    return true;
}

bool announce_check(const struct config *config, const char *webhook, struct observer *observer,
                    struct error *err)
{
    AUTO_FREE char *url = trimmed(webhook);
    if (webhook && !webhook_check_url(url ? url : "", err))
        return error_prefix(err, "--webhook");
    AUTO(receivers) receivers = list_receivers(config, webhook);
    FOR_EACH (receiver, receivers.items, receivers.count) {
        AUTO(text) key = {0};
        prepare(receiver, &key, observer);
    }
    return true;
}

static bool is_due(enum notify_when when, const struct result *result)
{
    bool bad = result_has(result, VERDICT_REGRESSION) || result_verdict(result) == VERDICT_FAILED;
    return bad || when == NOTIFY_ALWAYS ||
           (when == NOTIFY_CHANGE && result_has(result, VERDICT_IMPROVEMENT));
}

static void write_event(const struct result *result, struct text *body)
{
    AUTO_FREE char *now = clock_timestamp();
    text_printf(body, "{\"type\": \"benchreg.%s\", \"timestamp\": \"%s\", \"data\": ",
                verdict_names[result_verdict(result)], now);
    document_write(result, false, body);
    text_trim_end(body);
    text_append_char(body, '}');
}

static void post(const struct receiver *receiver, const struct text *key,
                 const struct result *result, struct observer *observer)
{
    static void (*const writers[])(const struct result *result, struct text *body) = {
        [NOTIFY_JSON] = write_event,
        [NOTIFY_SLACK] = chat_write_slack,
        [NOTIFY_DISCORD] = chat_write_discord,
        [NOTIFY_TEAMS] = chat_write_teams,
        [NOTIFY_MATTERMOST] = chat_write_mattermost,
    };
    enum notify_format format =
        receiver->format == NOTIFY_JSON ? notify_format_for_url(receiver->url) : receiver->format;
    AUTO(text) body = {0};
    writers[format](result, &body);
    AUTO(text) url = {0};
    text_append(&url, receiver->url);
    /* Without it, Discord answers 204 even for a message that it drops. */
    if (format == NOTIFY_DISCORD && !strstr(url.data, "wait="))
        text_append(&url, strchr(url.data, '?') ? "&wait=true" : "?wait=true");
    struct error problem;
    if (webhook_post(&(struct webhook){url.data, key, &webhook_usual_patience}, &body, &problem))
        observer_note(observer, NOTE_STEP, "posted to %s", receiver->label);
    else
        observer_note(observer, NOTE_WARNING, "could not post to %s: %s", receiver->label,
                      problem.message);
}

void announce(const struct config *config, const char *webhook, const struct result *result,
              struct observer *observer)
{
    AUTO(receivers) receivers = list_receivers(config, webhook);
    FOR_EACH (receiver, receivers.items, receivers.count) {
        AUTO(text) key = {0};
        if (is_due(receiver->when, result) && prepare(receiver, &key, observer))
            post(receiver, &key, result, observer);
    }
}
