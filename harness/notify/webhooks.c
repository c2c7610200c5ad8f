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

void webhooks_release(struct webhooks *webhooks)
{
    FOR_EACH (webhook, webhooks->items, webhooks->count) {
        free(webhook->label);
        free(webhook->url);
        free(webhook->url_digest);
        text_release(&webhook->key);
    }
    free(webhooks->items);
    *webhooks = (struct webhooks){0};
}

void webhooks_withhold(const struct config *config)
{
    FOR_EACH (entry, config->notify, config->notify_count) {
        environment_withhold_value(entry->url);
        environment_withhold_variable(entry->url_env);
        environment_withhold_variable(entry->secret_env);
    }
    environment_confine(false);
}

static void read_key(struct webhook *webhook, const char *name, struct observer *observer)
{
    struct error problem;
    error_set(&problem, "it is empty or not set");
    AUTO_FREE char *secret = environment_read(name);
    if (!secret || !signature_key(secret, &webhook->key, &problem))
        observer_note(observer, NOTE_WARNING, "posts to %s will not be signed with $%s: %s",
                      webhook->label, name, problem.message);
}

/* Takes over `label`. */
static struct webhook *add_webhook(struct webhooks *webhooks, const struct notify_config *entry,
                                   char *label, struct observer *observer)
{
    AUTO_FREE char *url = entry->url ? alloc_string(entry->url) : environment_read(entry->url_env);
    struct webhook *webhook = ARRAY_PUSH(webhooks->items, webhooks->count);
    *webhook = (struct webhook){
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
        return webhook;
    }
    webhook->url = alloc_string(url);
    webhook->url_digest = digest_strings(&(struct string_list){(char *[]){url, NULL}, 1});
    if (entry->secret_env)
        read_key(webhook, entry->secret_env, observer);
    return webhook;
}

static bool add_flag(struct webhooks *webhooks, const char *flag_url, const char *format,
                     struct observer *observer, struct error *err)
{
    AUTO(text) url = {0};
    text_append(&url, flag_url + strspn(flag_url, " \t\r\n"));
    text_trim_end(&url);
    if (!http_check_url(text_string(&url), err))
        return error_prefix(err, "--webhook");
    struct webhook *same = NULL;
    FOR_EACH (webhook, webhooks->items, webhooks->count)
        if (string_equal(webhook->url, url.data))
            same = webhook;
    if (!same)
        same = add_webhook(webhooks, &(struct notify_config){.url = url.data},
                           alloc_string("--webhook"), observer);
    same->when = NOTIFY_ALWAYS;
    AUTO_FREE char *secret = environment_read(FLAG_SECRET_ENV);
    if (secret && !same->key.length)
        read_key(same, FLAG_SECRET_ENV, observer);
    return !format || payload_format_named(format, &same->format, err);
}

bool webhooks_list(const struct config *config, const char *flag_url, const char *format,
                   struct observer *observer, struct webhooks *webhooks, struct error *err)
{
    FOR_EACH (entry, config->notify, config->notify_count)
        add_webhook(webhooks, entry,
                    entry->url ? alloc_format("notify entry %td", entry - config->notify + 1)
                               : alloc_format("$%s", entry->url_env),
                    observer);
    return !flag_url || add_flag(webhooks, flag_url, format, observer, err);
}

char *webhook_identity(const struct webhook *webhook)
{
    return alloc_format("%s %s", webhook->variable ? webhook->variable : webhook->url_digest,
                        notify_format_names[webhook->format]);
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
