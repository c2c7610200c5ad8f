/* The copy is written from the parsed tree. Editing the text would miss a URL that has escapes or
 * an anchor, and could change a benchmark that names the same server. */
#include "harness/cluster/config_copy.h"

#include <stdint.h>
#include <yaml.h>

#include "adapters/os/files.h"
#include "harness/config/keys.h"
#include "harness/config/reader.h"

/* Quotes keep a text such as "null" a text. */
static int add_scalar(yaml_document_t *copy, const char *text, bool is_null)
{
    return yaml_document_add_scalar(copy, NULL, (yaml_char_t *)text, -1,
                                    is_null ? YAML_PLAIN_SCALAR_STYLE
                                            : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

static int add_node(yaml_document_t *copy, const struct node *node, bool is_root, bool in_notify)
{
    if (node->kind == NODE_SCALAR)
        return add_scalar(copy, node->text, node_is_null(node));
    int id = node->kind == NODE_MAP
                 ? yaml_document_add_mapping(copy, NULL, YAML_BLOCK_MAPPING_STYLE)
                 : yaml_document_add_sequence(copy, NULL, YAML_BLOCK_SEQUENCE_STYLE);
    FOR_EACH (member, node->entries, node->count) {
        const char *key = member->key ? member->key->text : NULL;
        /* The root's other keys only hold anchors. */
        if (is_root && !keys_find(key, LEVEL_SUITE | LEVEL_SHARED))
            continue;
        bool secret = in_notify && string_equal(key, "url");
        int value = secret ? add_scalar(copy, "BENCHREG_WEBHOOK", false)
                           : add_node(copy, member->value, false,
                                      is_root ? string_equal(key, "notify") : in_notify);
        if (key)
            yaml_document_append_mapping_pair(
                copy, id, add_scalar(copy, secret ? "url_env" : key, false), value);
        else
            yaml_document_append_sequence_item(copy, id, value);
    }
    return id;
}

static int append(void *text, unsigned char *bytes, size_t size)
{
    text_append_bytes(text, bytes, size);
    return true;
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
    yaml_document_t tree;
    yaml_emitter_t emitter;
    if (!yaml_document_initialize(&tree, NULL, NULL, NULL, true, true) ||
        !yaml_emitter_initialize(&emitter))
        alloc_failed();
    add_node(&tree, document.root, true, false);
    yaml_emitter_set_output(&emitter, append, copy);
    bool ok = yaml_emitter_dump(&emitter, &tree); /* which frees the tree */
    yaml_emitter_delete(&emitter);
    return ok || error_set(err, "cannot write a copy of %s", path);
}
