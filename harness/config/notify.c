#include "harness/config/notify.h"

#include <fnmatch.h>
#include <string.h>

#include "harness/config/config.h"
#include "harness/config/keys.h"
#include "harness/config/scalar.h"

const char *const notify_format_names[] = {"json", "slack", "discord", "teams", "mattermost", NULL};

/* The first match counts. */
static const struct {
    const char *host;
    const char *path;
    enum notify_format format;
} known_services[] = {
    {"hooks.slack.com", "/services/*", NOTIFY_SLACK},
    {"hooks.slack-gov.com", "/services/*", NOTIFY_SLACK},
    {"?(*.)discord?(app).com", "/api/?(v*/)webhooks/*/slack?(\\?*)", NOTIFY_SLACK},
    {"?(*.)discord?(app).com", "/api/?(v*/)webhooks/*", NOTIFY_DISCORD},
    {"*.webhook.office.com", "/*", NOTIFY_TEAMS},
    {"*.logic.azure.com", "/workflows/*", NOTIFY_TEAMS},
    {"*.api.powerplatform.com", "/powerautomate/*", NOTIFY_TEAMS},
};

/* Mattermost is on any host, and its keys are 26 lower-case letters and digits. */
static bool is_mattermost(const char *path)
{
    const char *hooks = strstr(path, "/hooks/");
    const char *key = hooks ? hooks + strlen("/hooks/") : "";
    return strlen(key) == 26 && strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789") == 26;
}

/* The format of the chat service that the URL belongs to; NOTIFY_JSON for any other. */
static enum notify_format notify_format_for_url(const char *url)
{
    const char *start = strstr(url, "://");
    const char *path = start ? strchr(start + 3, '/') : NULL;
    if (!path)
        return NOTIFY_JSON;
    AUTO_FREE char *host = alloc_substring(start + 3, strcspn(start + 3, ":/?#"));
    FOR_EACH (service, known_services, COUNT_OF(known_services))
        if (fnmatch(service->host, host, FNM_CASEFOLD | FNM_EXTMATCH) == 0 &&
            fnmatch(service->path, path, FNM_EXTMATCH) == 0)
            return service->format;
    return is_mattermost(path) ? NOTIFY_MATTERMOST : NOTIFY_JSON;
}

enum notify_format notify_format_of(const struct notify_config *entry, const char *url)
{
    if (entry->format != NOTIFY_JSON || !url)
        return entry->format;
    /* Slack and Discord take no body but their own. The other URLs may lead to any program. */
    enum notify_format known = notify_format_for_url(url);
    bool certain =
        known == NOTIFY_SLACK || known == NOTIFY_DISCORD || strcasestr(url, ".webhook.office.com/");
    return certain || !entry->names_format ? known : NOTIFY_JSON;
}

bool read_url(const struct reader *reader, const struct node *value, void *field)
{
    const char *url = value->kind == NODE_SCALAR ? value->text : "";
    if (url[0] == '$' || strstr(url, "${"))
        return reader_fail(reader, value,
                           "variables do not expand here; write 'url_env: NAME' instead");
    bool is_http = fnmatch("http://?*", url, FNM_CASEFOLD) == 0 ||
                   fnmatch("https://?*", url, FNM_CASEFOLD) == 0;
    if (!is_http || !scalar_is_label(url) || strchr(url, ' '))
        return reader_fail(reader, value,
                           "expected a URL that starts with https:// or http:// and has no spaces");
    alloc_replace(field, alloc_string(url));
    return true;
}

bool read_variable_name(const struct reader *reader, const struct node *value, void *field)
{
    if (value->kind != NODE_SCALAR || !scalar_is_identifier(value->text, ""))
        return reader_fail(reader, value,
                           "expected the name of an environment variable, such as "
                           "BENCHREG_WEBHOOK, with no $ and not its value");
    alloc_replace(field, alloc_string(value->text));
    return true;
}

static bool read_webhook(const struct reader *reader, const struct node *map,
                         struct notify_config *webhook)
{
    if (map->kind != NODE_MAP)
        return reader_fail(reader, map, "expected an entry such as '- url_env: BENCHREG_WEBHOOK'");
    if (!keys_check(map, LEVEL_NOTIFY, reader->err) ||
        !keys_read(reader, map, LEVEL_NOTIFY, webhook))
        return false;
    if (!webhook->url == !webhook->url_env)
        return reader_fail(reader, map, "each entry needs exactly one of 'url' and 'url_env'");
    webhook->names_format = node_find(map, "format");
    webhook->format = notify_format_of(webhook, webhook->url);
    return true;
}

bool read_notify(const struct reader *reader, const struct node *value, void *field)
{
    struct config *config = field;
    for (size_t i = 0; i < reader_item_count(value); i++)
        if (!read_webhook(reader, reader_item(value, i),
                          ARRAY_PUSH(config->notify, config->notify_count)))
            return false;
    return true;
}
