#include "harness/notify/queued_body.h"

#include <jansson.h>
#include <string.h>

#include "core/base/quotation.h"
#include "core/run/run.h"

/* Chat had a reason's first line in a code span, in which a backtick is an apostrophe. */
static char *clean_chat_text(const char *string)
{
    static const char start[] = "\n↳ `";
    struct text kept = {0};
    for (const char *at; (at = strstr(string, start));) {
        at += strlen(start);
        text_append_bytes(&kept, string, (size_t)(at - string));
        size_t length = strcspn(at, "`");
        AUTO_FREE char *reason = alloc_substring(at, length);
        char *command_end = *reason == '\'' ? strstr(reason, "': ") : NULL;
        if (command_end)
            *command_end = '`';
        AUTO_FREE char *clean = quotation_removed_from_stored(reason);
        for (char *backtick; (backtick = strchr(clean, '`'));)
            *backtick = '\'';
        text_append(&kept, clean);
        string = at + length;
    }
    text_append(&kept, string);
    return text_take(&kept);
}

static char *clean_text(const char *key, const char *string)
{
    static const char *const remarks[] = {"reason", "note", "method", "caveats"};
    bool is_text_run = string_equal(key, "text") && !strchr(string, '\n');
    return is_text_run || name_index(remarks, COUNT_OF(remarks), key) >= 0
               ? quotation_removed_from_stored(string)
               : clean_chat_text(string);
}

/* Says whether anything changed. */
static bool clean(const char *key, json_t *value)
{
    if (json_is_string(value)) {
        AUTO_FREE char *kept = clean_text(key, json_string_value(value));
        return !string_equal(kept, json_string_value(value)) && json_string_set(value, kept) == 0;
    }
    bool changed = false;
    for (size_t i = 0; i < json_array_size(value); i++)
        changed |= clean(key, json_array_get(value, i));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        changed |= clean(json_object_iter_key(at), json_object_iter_value(at));
    return changed;
}

bool queued_body_read(struct store *store, const struct message *message, struct text *body,
                      struct error *err)
{
    AUTO(text) stored = {0};
    if (!outbox_read(store, message->id, &stored, err))
        return false;
    json_auto_t *payload = json_loads(text_string(&stored), 0, NULL);
    AUTO_FREE char *cleaned = clean("", payload) ? json_dumps(payload, 0) : NULL;
    text_append(body, cleaned ? cleaned : text_string(&stored));
    return true;
}
