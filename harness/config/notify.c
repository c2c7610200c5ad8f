#include "harness/config/notify.h"

#include <fnmatch.h>
#include <string.h>

#include "harness/config/config.h"
#include "harness/config/keys.h"
#include "harness/config/scalar.h"

/* These services refuse any body but their own. The first match counts. */
static const struct {
    const char *glob;
    enum notify_format format;
} known_services[] = {
    {"https://hooks.slack.com/services/*", NOTIFY_SLACK},
    {"https://discord.com/api/webhooks/*/slack", NOTIFY_SLACK},
    {"https://discord.com/api/webhooks/*", NOTIFY_DISCORD},
    {"https://discordapp.com/api/webhooks/*", NOTIFY_DISCORD},
    {"https://*.webhook.office.com/*", NOTIFY_TEAMS},
};

enum notify_format notify_format_for_url(const char *url)
{
    FOR_EACH (service, known_services, COUNT_OF(known_services))
        if (fnmatch(service->glob, url, FNM_CASEFOLD) == 0)
            return service->format;
    return NOTIFY_JSON;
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
    if (webhook->url && !node_find(map, "format"))
        webhook->format = notify_format_for_url(webhook->url);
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
