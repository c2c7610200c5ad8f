/* Looking at a document's nodes, and pointing at them in messages. */
#include "harness/config/document.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "core/base/text.h"

bool node_is_null(const struct node *node)
{
    return node->kind == NODE_SCALAR && node->plain &&
           (!*node->text || string_equal(node->text, "~") || strcasecmp(node->text, "null") == 0);
}

const struct node *node_find(const struct node *map, const char *key)
{
    FOR_EACH (entry, map->entries, map->count)
        if (entry->key && string_equal(entry->key->text, key))
            return entry->value;
    return NULL;
}

bool error_at(struct error *err, struct position position, const char *format, ...)
{
    FORMATTED(message, format);
    if (!position.path)
        return error_set(err, "%s", message);
    return error_set(err, "%s:%u:%u: %s", position.path, position.line, position.column, message);
}

struct excerpt excerpt_of(const char *text)
{
    if (strstr(text, "://"))
        return (struct excerpt){"(a URL)"};
    size_t length = strnlen(text, 80);
    while (length && (text[length] & 0xc0) == 0x80) /* never cut a character in two */
        length--;
    struct excerpt excerpt;
    snprintf(excerpt.text, sizeof excerpt.text, "'%.*s%s'", (int)length, text,
             text[length] ? "..." : "");
    for (char *c = excerpt.text; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    return excerpt;
}
