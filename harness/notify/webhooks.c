#include "harness/notify/webhooks.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/http/http.h"
#include "adapters/notify/signature.h"
#include "adapters/os/digest.h"
#include "adapters/os/environment.h"
#include "harness/config/notify.h"
#include "harness/config/scalar.h"
#include "harness/report/notify/chat.h"

#define FLAG_SECRET_ENV "BENCHREG_WEBHOOK_SECRET"

void receivers_release(struct receivers *receivers)
{
    FOR_EACH (receiver, receivers->items, receivers->count) {
        free(receiver->label);
        free(receiver->url);
        free(receiver->url_digest);
        text_release(&receiver->key);
    }
    free(receivers->items);
    *receivers = (struct receivers){0};
}

void receivers_withhold(const struct config *config)
{
    FOR_EACH (entry, config->notify, config->notify_count) {
        environment_withhold_value(entry->url);
        environment_withhold_variable(entry->url_env);
        environment_withhold_variable(entry->secret_env);
    }
    environment_confine(false);
}

static void read_key(struct receiver *receiver, const char *name, struct observer *observer)
{
    struct error problem;
    error_set(&problem, "it is empty or not set");
    AUTO_FREE char *secret = environment_read(name);
    if (!secret || !signature_key(secret, &receiver->key, &problem))
        observer_note(observer, NOTE_WARNING, "posts to %s will not be signed with $%s: %s",
                      receiver->label, name, problem.message);
}

/* Takes over `label`. */
static struct receiver *add_receiver(struct receivers *receivers, const struct notify_config *entry,
                                     char *label, struct observer *observer)
{
    AUTO_FREE char *url = entry->url ? alloc_string(entry->url) : environment_read(entry->url_env);
    struct receiver *receiver = ARRAY_PUSH(receivers->items, receivers->count);
    *receiver = (struct receiver){
        .label = label,
        .variable = entry->url_env,
        .format = notify_format_of(entry, url),
        .when = entry->when,
        .timeout_s = entry->timeout_s > 0 ? entry->timeout_s : http_usual_retries.total_s,
    };
    struct error problem;
    error_set(&problem, "it is empty or not set");
    if (!url || !http_check_url(url, &problem)) {
        observer_note(observer, NOTE_WARNING, "nothing will be posted to %s: %s", label,
                      problem.message);
        return receiver;
    }
    receiver->url = alloc_string(url);
    receiver->url_digest = digest_strings(&(struct string_list){(char *[]){url, NULL}, 1});
    if (entry->secret_env)
        read_key(receiver, entry->secret_env, observer);
    return receiver;
}

static bool add_flag(struct receivers *receivers, const char *webhook, const char *format,
                     struct observer *observer, struct error *err)
{
    AUTO(text) url = {0};
    text_append(&url, webhook + strspn(webhook, " \t\r\n"));
    text_trim_end(&url);
    if (!http_check_url(text_string(&url), err))
        return error_prefix(err, "--webhook");
    struct receiver *same = NULL;
    FOR_EACH (receiver, receivers->items, receivers->count)
        if (string_equal(receiver->url, url.data))
            same = receiver;
    if (!same)
        same = add_receiver(receivers, &(struct notify_config){.url = url.data},
                            alloc_string("--webhook"), observer);
    same->when = NOTIFY_ALWAYS;
    AUTO_FREE char *secret = environment_read(FLAG_SECRET_ENV);
    if (secret && !same->key.length)
        read_key(same, FLAG_SECRET_ENV, observer);
    return !format || payload_format_named(format, &same->format, err);
}

bool receivers_list(const struct config *config, const char *webhook, const char *format,
                    struct observer *observer, struct receivers *receivers, struct error *err)
{
    FOR_EACH (entry, config->notify, config->notify_count)
        add_receiver(receivers, entry,
                     entry->url ? alloc_format("notify entry %td", entry - config->notify + 1)
                                : alloc_format("$%s", entry->url_env),
                     observer);
    return !webhook || add_flag(receivers, webhook, format, observer, err);
}

char *receiver_identity(const struct receiver *receiver)
{
    return alloc_format("%s %s", receiver->variable ? receiver->variable : receiver->url_digest,
                        notify_format_names[receiver->format]);
}

bool payload_format_named(const char *name, enum notify_format *format, struct error *err)
{
    int index = scalar_choice(name, notify_format_names);
    if (index < 0)
        return error_set(err, "a webhook's --format is json, slack, discord, teams or mattermost");
    *format = (enum notify_format)index;
    return true;
}

void payload_write(enum notify_format format, const struct notice *notice, struct text *body)
{
    static void (*const writers[])(const struct notice *notice, struct text *body) = {
        [NOTIFY_JSON] = notice_write_json,           [NOTIFY_SLACK] = chat_write_slack,
        [NOTIFY_DISCORD] = chat_write_discord,       [NOTIFY_TEAMS] = chat_write_teams,
        [NOTIFY_MATTERMOST] = chat_write_mattermost,
    };
    writers[format](notice, body);
}
