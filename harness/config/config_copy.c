/* The copy is written from the parsed tree. Editing the text would miss a URL that has escapes or
 * an anchor, and could change a benchmark that names the same server. */
#include "harness/config/config_copy.h"

#include <stdint.h>

#include "adapters/os/files.h"
#include "harness/config/keys.h"
#include "harness/config/reader.h"

/* YAML refuses or folds some characters even in quotes. The parser gives only valid UTF-8. */
static void write_quoted(struct text *out, const char *string)
{
    text_append_char(out, '"');
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        unsigned following = *at >= 0xf0 ? 3 : *at >= 0xe0 ? 2 : *at >= 0x80;
        unsigned code = *at++ & (following ? 0x3fU >> following : 0x7fU);
        while (following--)
            code = code << 6 | (*at++ & 0x3fU);
        if (code < ' ' || code > '~' || code == '"' || code == '\\')
            text_printf(out, "\\U%08x", code);
        else
            text_append_char(out, (char)code);
    }
    text_append_char(out, '"');
}

static void write_member(struct text *out, const struct member *member, size_t depth,
                         bool in_notify)
{
    const struct node *value = member->value;
    text_repeat(out, " ", depth);
    if (in_notify && member->key && string_equal(member->key->text, "url")) {
        text_append(out, "url_env: BENCHREG_WEBHOOK\n");
        return;
    }
    if (member->key)
        write_quoted(out, member->key->text);
    text_append(out, member->key ? ": " : "- ");
    if (node_is_null(value))
        text_append(out, value->text);
    else if (value->kind == NODE_SCALAR)
        write_quoted(out, value->text);
    else if (!value->count)
        text_append(out, value->kind == NODE_MAP ? "{}" : "[]");
    text_append_char(out, '\n');
    FOR_EACH (inner, value->entries, value->count)
        write_member(out, inner, depth + 1, in_notify);
}

static bool has_url(const struct node *root)
{
    const struct node *notify = root ? node_find(root, "notify") : NULL;
    for (size_t i = 0; notify && i < reader_item_count(notify); i++)
        if (node_find(reader_item(notify, i), "url"))
            return true;
    return false;
}

bool config_copy_without_urls(const char *path, struct text *copy, struct error *err)
{
    AUTO(text) yaml = {0};
    AUTO(document) document = {0};
    if (!file_read(path, SIZE_MAX, &yaml, err) ||
        !document_parse(&document, path, text_string(&yaml), yaml.length, err))
        return false;
    if (!has_url(document.root)) {
        text_append_bytes(copy, yaml.data, yaml.length);
        return true;
    }
    /* The other keys only hold anchors. */
    FOR_EACH (member, document.root->entries, document.root->count)
        if (keys_find(member->key->text, LEVEL_SUITE | LEVEL_SHARED))
            write_member(copy, member, 0, string_equal(member->key->text, "notify"));
    return true;
}
