#include "adapters/store/outbox.h"

#include <stdlib.h>

#include "adapters/store/database.h"

enum { MOST_ANNOUNCEMENTS = 50000 };

void message_release(struct message *message)
{
    free(message->id);
    free(message->variable);
    free(message->url_digest);
    free(message->suite);
    free(message->format);
    free(message->summary);
}

void messages_release(struct messages *messages)
{
    FOR_EACH (message, messages->items, messages->count)
        message_release(message);
    free(messages->items);
    *messages = (struct messages){0};
}

static bool change(struct store *store, const char *sql, const char *id, struct error *err)
{
    AUTO(query) query = query_prepare(store, sql);
    query_bind_text(&query, id);
    return query_finish(&query, err);
}

bool outbox_list(struct store *store, struct messages *messages, struct error *err)
{
    AUTO(query) query =
        query_prepare(store, "SELECT id, variable, url_digest, suite, format, signed, summary,"
                             " created, not_before, bytes FROM outbox ORDER BY position");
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
    AUTO(query) query = query_prepare(store, "SELECT body FROM outbox WHERE id = ?");
    query_bind_text(&query, id);
    while (query_step(&query))
        text_append(body, query_text(&query));
    return query_ok(&query, err);
}

bool outbox_set_times(struct store *store, const struct message *message, struct error *err)
{
    AUTO(query) query =
        query_prepare(store, "UPDATE outbox SET created = ?, not_before = ? WHERE id = ?");
    query_bind_integer(&query, message->created_s);
    query_bind_integer(&query, message->not_before_s);
    query_bind_text(&query, message->id);
    return query_finish(&query, err);
}

bool outbox_remove(struct store *store, const char *id, bool delivered, struct error *err)
{
    const char *settle = delivered ? "UPDATE announcements SET message = NULL WHERE message = ?"
                                   : "DELETE FROM announcements WHERE message = ?";
    return store_end(store,
                     store_begin(store, err) && change(store, settle, id, err) &&
                         change(store, "DELETE FROM outbox WHERE id = ?", id, err),
                     err);
}

char *outbox_lock_path(const struct store *store)
{
    AUTO_FREE char *real = realpath(store->path, NULL);
    return alloc_format("%s-outbox.lock", real ? real : store->path);
}

bool outbox_add(struct store *store, const struct message *message, const struct text *body,
                struct error *err)
{
    AUTO(query) query =
        query_prepare(store, "INSERT INTO outbox (id, variable, url_digest, suite, format,"
                             " signed, summary, created, bytes, body)"
                             " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING");
    query_bind_text(&query, message->id);
    query_bind_text(&query, message->variable);
    query_bind_text(&query, message->url_digest);
    query_bind_text(&query, message->suite);
    query_bind_text(&query, message->format);
    query_bind_integer(&query, message->is_signed);
    query_bind_text(&query, message->summary);
    query_bind_integer(&query, message->created_s);
    query_bind_integer(&query, (int64_t)body->length);
    query_bind_text(&query, text_string(body));
    return query_finish(&query, err);
}

static void bind_audience(struct query *query, const struct audience *audience)
{
    query_bind_text(query, audience->webhook);
    query_bind_text(query, audience->suite);
    query_bind_text(query, audience->machine);
}

bool outbox_list_announced(struct store *store, const struct audience *audience,
                           struct announcements *announcements, struct error *err)
{
    AUTO(query) query =
        query_prepare(store, "SELECT id, benchmark, metric, news, commit_hash, dirty, undone,"
                             " base, head, low, high FROM announcements"
                             " WHERE webhook = ? AND suite = ? AND machine = ?"
                             " ORDER BY benchmark, id");
    bind_audience(&query, audience);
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

static void insert_announced(struct query *insert, const struct audience *audience,
                             const struct announcement *told, const char *id)
{
    bind_audience(insert, audience);
    query_bind_text(insert, told->benchmark);
    query_bind_text(insert, told->metric);
    query_bind_text(insert, told->news);
    query_bind_text(insert, told->commit);
    query_bind_integer(insert, told->dirty);
    query_bind_real(insert, told->base);
    query_bind_real(insert, told->head);
    query_bind_real(insert, told->low);
    query_bind_real(insert, told->high);
    query_bind_text(insert, id);
    query_step(insert);
}

bool outbox_save_announced(struct store *store, const struct audience *audience,
                           const struct announcements *announcements, const char *id,
                           struct error *err)
{
    AUTO(query) insert =
        query_prepare(store, "INSERT INTO announcements (webhook, suite, machine, benchmark,"
                             " metric, news, commit_hash, dirty, base, head, low, high,"
                             " message) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    AUTO(query) undo =
        query_prepare(store, "UPDATE announcements SET undone = 1 WHERE id = ? AND NOT undone");
    FOR_EACH (told, announcements->items, announcements->count) {
        if (!told->row) {
            insert_announced(&insert, audience, told, id);
        } else if (told->undone) {
            query_bind_integer(&undo, told->row);
            query_step(&undo);
        }
    }
    if (!query_ok(&insert, err) || !query_ok(&undo, err))
        return false;
    AUTO(query) trim = query_prepare(store, "DELETE FROM announcements"
                                            " WHERE id <= (SELECT max(id) FROM announcements) - ?");
    query_bind_integer(&trim, MOST_ANNOUNCEMENTS);
    return query_finish(&trim, err);
}
