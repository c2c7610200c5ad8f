/* Messages that wait for a webhook, and what each webhook has been told. */
#pragma once

#include "adapters/store/store.h"
#include "core/base/text.h"
#include "core/verdict/announcement.h"

struct message {
    char *id;
    char *variable; /* the name of the one that held its URL, or NULL */
    char *url_digest;
    char *suite;
    char *format;
    bool is_signed;
    char *summary;
    int64_t created_s;
    int64_t not_before_s;
    size_t bytes; /* of its body */
};

struct messages {
    struct message *items;
    size_t count;
};

void message_release(struct message *message);
void messages_release(struct messages *messages);

/* Does nothing if a message with this id is waiting. */
bool outbox_add(struct store *store, const struct message *message, const struct text *body,
                struct error *err);
/* Oldest first. */
bool outbox_list(struct store *store, struct messages *messages, struct error *err);
/* Appends nothing if another process has removed the message. */
bool outbox_read(struct store *store, const char *id, struct text *body, struct error *err);
bool outbox_set_times(struct store *store, const struct message *message, struct error *err);
/* Unless it was delivered, the steps in it count as never announced. */
bool outbox_remove(struct store *store, const char *id, bool delivered, struct error *err);
/* The file that a process locks while it delivers. The caller frees it. */
char *outbox_lock_path(const struct store *store);

/* Whose announcements are meant. */
struct audience {
    const char *webhook;
    const char *suite;
    const char *machine;
};

bool outbox_list_announced(struct store *store, const struct audience *audience,
                           struct announcements *announcements, struct error *err);
/* Adds those that have no row, and marks those that are undone. The new ones stand or fall with
 * the message `id`, unless that is NULL. */
bool outbox_save_announced(struct store *store, const struct audience *audience,
                           const struct announcements *announcements, const char *id,
                           struct error *err);
