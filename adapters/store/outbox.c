#include "adapters/store/outbox.h"

#include <stdlib.h>

#include "adapters/store/database.h"

enum { MOST_ANNOUNCEMENTS = 50000 };

void message_release(struct message *message)
{
    FREE_EACH(message->id, message->variable, message->url_digest, message->suite, message->format,
              message->summary);
}

void messages_release(struct messages *messages)
{
    FOR_EACH (message, messages->items, messages->count)
        message_release(message);
    free(messages->items);
    *messages = (struct messages){0};
}

bool outbox_list(struct store *store, struct messages *messages, struct error *err)
{
    AUTO(query) query =
        query_prepare(store,
                      "SELECT id, variable, url_digest, suite, format, signed, summary,"
                      " created, not_before, bytes FROM outbox ORDER BY position",
                      NULL);
    while (query_step(&query)) {
        struct message *message = ARRAY_PUSH(messages->items, messages->count);
        message->id = alloc_string(query_text(&query));
        message->variable = alloc_string(query_text(&query));
        message->url_digest = alloc_string(query_text(&query));
        message->suite = alloc_string(query_text(&query));
        message->format = alloc_string(query_text(&query));
        message->is_signed = query_integer(&query);
        message->summary = alloc_string(query_text(&query));
        message->created_s = query_integer(&query);
        message->not_before_s = query_integer(&query);
        message->bytes = (size_t)query_integer(&query);
    }
    return query_ok(&query, err);
}

bool outbox_read(struct store *store, const char *id, struct text *body, struct error *err)
{
    AUTO(query) query =
        query_prepare(store, "SELECT body FROM outbox WHERE id = ?", BIND(TEXT(id)));
    while (query_step(&query))
        text_append(body, query_text(&query));
    return query_ok(&query, err);
}

bool outbox_set_times(struct store *store, const struct message *message, struct error *err)
{
    return database_write(
        store, "UPDATE outbox SET created = ?, not_before = ? WHERE id = ?",
        BIND(INTEGER(message->created_s), INTEGER(message->not_before_s), TEXT(message->id)), err);
}

bool outbox_remove(struct store *store, const char *id, bool delivered, struct error *err)
{
    const char *settle = delivered ? "UPDATE announcements SET message = NULL WHERE message = ?"
                                   : "DELETE FROM announcements WHERE message = ?";
    bool ok = store_begin(store, err) && database_write(store, settle, BIND(TEXT(id)), err) &&
              database_write(store, "DELETE FROM outbox WHERE id = ?", BIND(TEXT(id)), err);
    return store_end(store, ok, err);
}

char *outbox_lock_path(const struct store *store)
{
    AUTO_FREE char *real = realpath(store->path, NULL);
    return alloc_format("%s-outbox.lock", real ? real : store->path);
}

bool outbox_add(struct store *store, const struct message *message, const struct text *body,
                struct error *err)
{
    return database_write(store,
                          "INSERT INTO outbox (id, variable, url_digest, suite, format,"
                          " signed, summary, created, bytes, body)"
                          " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
                          BIND(TEXT(message->id), TEXT(message->variable),
                               TEXT(message->url_digest), TEXT(message->suite),
                               TEXT(message->format), INTEGER(message->is_signed),
                               TEXT(message->summary), INTEGER(message->created_s),
                               INTEGER(body->length), TEXT(text_string(body))),
                          err);
}

bool outbox_list_announced(struct store *store, const struct audience *audience,
                           struct announcements *announcements, struct error *err)
{
    AUTO(query) query = query_prepare(
        store,
        "SELECT id, benchmark, metric, news, commit_hash, dirty, undone,"
        " base, head, low, high FROM announcements"
        " WHERE webhook = ? AND suite = ? AND machine = ?"
        " ORDER BY benchmark, id",
        BIND(TEXT(audience->webhook), TEXT(audience->suite), TEXT(audience->machine)));
    while (query_step(&query)) {
        struct announcement *told = ARRAY_PUSH(announcements->items, announcements->count);
        told->row = query_integer(&query);
        told->benchmark = alloc_string(query_text(&query));
        told->metric = alloc_string(query_text(&query));
        told->news = alloc_string(query_text(&query));
        told->commit = alloc_string(query_text(&query));
        told->dirty = query_integer(&query);
        told->undone = query_integer(&query);
        told->base = query_real_or_nan(&query);
        told->head = query_real_or_nan(&query);
        told->low = query_real_or_nan(&query);
        told->high = query_real_or_nan(&query);
    }
    return query_ok(&query, err);
}

static bool save_announced(struct store *store, const struct audience *audience,
                           const struct announcement *told, const char *id, struct error *err)
{
    if (told->row)
        return !told->undone ||
               database_write(store,
                              "UPDATE announcements SET undone = 1 WHERE id = ? AND NOT undone",
                              BIND(INTEGER(told->row)), err);
    return database_write(store,
                          "INSERT INTO announcements (webhook, suite, machine, benchmark,"
                          " metric, news, commit_hash, dirty, base, head, low, high,"
                          " message) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                          BIND(TEXT(audience->webhook), TEXT(audience->suite),
                               TEXT(audience->machine), TEXT(told->benchmark), TEXT(told->metric),
                               TEXT(told->news), TEXT(told->commit), INTEGER(told->dirty),
                               REAL(told->base), REAL(told->head), REAL(told->low),
                               REAL(told->high), TEXT(id)),
                          err);
}

bool outbox_save_announced(struct store *store, const struct audience *audience,
                           const struct announcements *announcements, const char *id,
                           struct error *err)
{
    FOR_EACH (told, announcements->items, announcements->count)
        if (!save_announced(store, audience, told, id, err))
            return false;
    return database_write(store,
                          "DELETE FROM announcements"
                          " WHERE id <= (SELECT max(id) FROM announcements) - ?",
                          BIND(INTEGER(MOST_ANNOUNCEMENTS)), err);
}
