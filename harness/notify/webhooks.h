/* The webhooks that one use of benchreg can post to, with their URLs and keys looked up. */
#pragma once

#include "core/base/observer.h"
#include "core/base/text.h"
#include "harness/config/config.h"
#include "harness/report/notify/notice.h"

struct webhook {
    char *label;          /* stands for the URL in messages */
    const char *variable; /* that holds the URL, or NULL */
    char *url;            /* NULL if it is unset or malformed */
    char *url_digest;
    struct text key; /* empty: its messages are not signed */
    enum notify_format format;
    enum notify_when when;
    double timeout_s;
};

struct webhooks {
    struct webhook *items;
    size_t count;
};

/* `flag_url` is --webhook, or NULL, and `format` its format's name, or NULL. Either is an error if
 * it is malformed. A variable that is unset or malformed only warns. */
bool webhooks_list(const struct config *config, const char *flag_url, const char *format,
                   struct observer *observer, struct webhooks *webhooks, struct error *err);
void webhooks_release(struct webhooks *webhooks);

/* Keeps the config's URLs and secrets from all children, who may then see the rest. */
void webhooks_withhold(const struct config *config);

/* Names it in the database: by its variable, so that its URL may be replaced. Caller frees. */
char *webhook_identity(const struct webhook *webhook);

bool payload_format_named(const char *name, enum notify_format *format, struct error *err);
/* On one line, with a line end. */
void payload_write(enum notify_format format, const struct notice *notice, struct text *body);
