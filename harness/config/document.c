#include "harness/config/document.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <yaml.h>

#include "core/base/intern.h"
#include "core/base/text.h"
#include "harness/config/syntax_advice.h"

/* Nodes by name: a file may hold very many keys or anchors. */
struct index {
    struct intern_table names;
    const struct node **nodes;
    size_t count;
};

/* The slot holds NULL when the name is new. */
static const struct node **index_slot(struct index *index, const char *name)
{
    size_t number = intern_add(&index->names, TUPLE(name));
    return number < index->count ? &index->nodes[number] : ARRAY_PUSH(index->nodes, index->count);
}

static void index_release(struct index *index)
{
    intern_table_release(&index->names);
    free(index->nodes);
}

struct loader {
    struct document *document;
    const char *path;
    const char *yaml;
    size_t length;
    yaml_parser_t parser;
    yaml_event_t event;
    struct index anchors;
    size_t weight;
    struct error *err;
};

static void loader_release(struct loader *loader)
{
    yaml_event_delete(&loader->event);
    yaml_parser_delete(&loader->parser);
    index_release(&loader->anchors);
}

static struct position position_of(const struct loader *loader, yaml_mark_t mark)
{
    return (struct position){loader->path, (unsigned)mark.line + 1, (unsigned)mark.column + 1};
}

static struct position here(const struct loader *loader)
{
    return position_of(loader, loader->event.start_mark);
}

static bool explain_syntax_error(const struct loader *loader)
{
    const yaml_parser_t *parser = &loader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR) {
        struct position position = position_of_offset(loader->path, loader->yaml,
                                                      MIN(parser->problem_offset, loader->length));
        if (strstr(problem, "control characters"))
            return error_at(
                loader->err, position,
                "this is a control character; remove it, or write it as an escape in double "
                "quotes, as in \"\\e\". If the file is UTF-16, save it as UTF-8");
        return error_at(loader->err, position,
                        "this is not UTF-8 text (%s); save the file with the encoding UTF-8",
                        problem);
    }
    /* A missing colon is noticed only on the line after it. */
    bool noticed_late = strstr(problem, "expected ':'");
    struct position position =
        position_of(loader, noticed_late ? parser->context_mark : parser->problem_mark);
    error_at(loader->err, position, "invalid YAML: %s", problem);
    if (parser->context && parser->context_mark.line + 1 != position.line)
        error_append(loader->err, " %s from line %zu", parser->context,
                     parser->context_mark.line + 1);
    return error_append(loader->err, "; %s",
                        syntax_advice(loader->yaml, loader->length, position, problem));
}

static bool advance(struct loader *loader)
{
    yaml_event_delete(&loader->event);
    return yaml_parser_parse(&loader->parser, &loader->event) || explain_syntax_error(loader);
}

static bool add_weight(struct loader *loader, size_t weight)
{
    loader->weight += weight;
    return loader->weight <= DOCUMENT_MAX_WEIGHT ||
           error_at(loader->err, here(loader),
                    "with its aliases expanded, the config is past the limit of %d MiB; use fewer "
                    "aliases, or split it into several configs",
                    DOCUMENT_MAX_WEIGHT >> 20);
}

static const struct node *load_node(struct loader *loader, int depth);

/* Whether it is one of YAML's own, and among the `names`, which are a pattern. */
static bool tag_is(const yaml_char_t *tag, const char *names)
{
    AUTO_FREE char *pattern = tag ? alloc_format("tag:yaml.org,2002:@(%s)", names) : NULL;
    return tag && fnmatch(pattern, (const char *)tag, FNM_EXTMATCH) == 0;
}

static bool load_scalar(struct loader *loader, struct node *node)
{
    const char *text = (const char *)loader->event.data.scalar.value;
    size_t length = loader->event.data.scalar.length;
    node->kind = NODE_SCALAR;
    node->plain = loader->event.data.scalar.plain_implicit ||
                  tag_is(loader->event.data.scalar.tag, "null|merge");
    node->text = alloc_string(text);
    if (strlen(text) != length)
        return error_at(loader->err, node->position,
                        "a value cannot hold a NUL; to keep \\0 as typed, use single quotes");
    return add_weight(loader, length);
}

static bool load_list(struct loader *loader, struct node *list, int depth)
{
    list->kind = NODE_LIST;
    while (advance(loader)) {
        if (loader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        const struct node *item = load_node(loader, depth + 1);
        if (!item)
            return false;
        ARRAY_PUSH(list->entries, list->count)->value = item;
    }
    return false;
}

/* A key that the map already has wins, so earlier merges win over later ones. */
static bool merge_map(struct node *map, struct index *keys, const struct node *source)
{
    if (source->kind != NODE_MAP)
        return false;
    FOR_EACH (entry, source->entries, source->count) {
        const struct node **slot = index_slot(keys, entry->key->text);
        if (!*slot) {
            *slot = entry->key;
            *ARRAY_PUSH(map->entries, map->count) = *entry;
        }
    }
    return true;
}

static bool merge(struct node *map, struct index *keys, struct member merged, struct error *err)
{
    bool ok = merged.value->kind == NODE_LIST || merge_map(map, keys, merged.value);
    if (merged.value->kind == NODE_LIST)
        FOR_EACH (item, merged.value->entries, merged.value->count)
            ok = ok && merge_map(map, keys, item->value);
    return ok || error_at(err, merged.key->position,
                          "'<<' merges a mapping or a list of them; write '<<: *name' or "
                          "'<<: [*first, *second]'");
}

static bool is_merge_key(const struct node *key)
{
    return key->plain && string_equal(key->text, "<<");
}

static bool claim_key(struct index *keys, const struct node *key, struct error *err)
{
    if (key->kind != NODE_SCALAR)
        return error_at(err, key->position,
                        "a key must be a word; put text that starts with a bracket in quotes");
    const struct node **first = index_slot(keys, key->text);
    if (*first)
        return error_at(err, key->position, "duplicate key %s, first given on line %u; %s",
                        QUOTED(key->text), (*first)->position.line,
                        is_merge_key(key) ? "write '<<: [*first, *second]'" : "remove one of them");
    *first = key;
    return true;
}

/* To YAML, {a: 1,5%} is {a: 1, 5%: null}. Nobody means that. */
static bool refuse_split_value(const struct node *key, struct error *err)
{
    if (isdigit((unsigned char)key->text[0]))
        return error_at(err, key->position,
                        "inside { } a comma ends the value; write a number with a decimal point, "
                        "as in 1.5, and put other text in quotes");
    return error_at(err, key->position,
                    "this is read as a key with no value, because inside { } a comma ends the "
                    "value before it; put that value in quotes, or write 'key: value'");
}

static bool load_map(struct loader *loader, struct node *map, int depth)
{
    bool braced = loader->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    AUTO(index) keys = {0};
    struct member merged = {0};
    map->kind = NODE_MAP;
    while (advance(loader)) {
        if (loader->event.type == YAML_MAPPING_END_EVENT)
            return !merged.key || merge(map, &keys, merged, loader->err);
        const struct node *key = load_node(loader, depth + 1);
        if (!key || !claim_key(&keys, key, loader->err) || !advance(loader))
            return false;
        const struct node *value = load_node(loader, depth + 1);
        if (!value)
            return false;
        if (braced && map->count && node_is_null(value) && !*value->text)
            return refuse_split_value(key, loader->err);
        *(is_merge_key(key) ? &merged : ARRAY_PUSH(map->entries, map->count)) =
            (struct member){key, value};
    }
    return false;
}

static const struct node *load_alias(struct loader *loader)
{
    const char *name = (const char *)loader->event.data.alias.anchor;
    const struct node *node = *index_slot(&loader->anchors, name);
    if (!node)
        error_at(loader->err, here(loader),
                 "no anchor %s is complete above this alias; define it first with &, or put a "
                 "value that starts with * in quotes",
                 QUOTED(name));
    return node && add_weight(loader, node->weight) ? node : NULL;
}

static bool load_content(struct loader *loader, struct node *node, int depth)
{
    /* Scalars, lists and maps all start with an anchor and a tag, so any member reads them. */
    const yaml_char_t *tag = loader->event.data.scalar.tag;
    if (tag && !tag_is(tag, "str|int|float|bool|null|seq|map|merge"))
        return error_at(loader->err, node->position,
                        "YAML tags are not supported; put a value that starts with ! in quotes");
    if (depth > DOCUMENT_MAX_DEPTH)
        return error_at(loader->err, node->position,
                        "nesting is past the limit of %d levels; close the brackets above",
                        DOCUMENT_MAX_DEPTH);
    if (loader->event.type == YAML_SCALAR_EVENT)
        return load_scalar(loader, node);
    if (loader->event.type == YAML_SEQUENCE_START_EVENT)
        return load_list(loader, node, depth);
    return load_map(loader, node, depth);
}

/* From the node's first event to its last. */
static const struct node *load_node(struct loader *loader, int depth)
{
    if (loader->event.type == YAML_ALIAS_EVENT)
        return load_alias(loader);
    struct node *node = alloc_zeroed(1, sizeof *node);
    *ARRAY_PUSH(loader->document->nodes, loader->document->node_count) = node;
    node->position = here(loader);
    AUTO_FREE char *anchor = alloc_string((const char *)loader->event.data.scalar.anchor);
    size_t weight_before = loader->weight;
    if (!add_weight(loader, NODE_WEIGHT) || !load_content(loader, node, depth))
        return NULL;
    node->weight = loader->weight - weight_before;
    if (anchor) /* only now, so that no node can contain itself */
        *index_slot(&loader->anchors, anchor) = node;
    return node;
}

static bool load_document(struct loader *loader)
{
    struct position start = here(loader);
    const struct node *root = advance(loader) ? load_node(loader, 1) : NULL;
    if (!root || node_is_null(root))
        return root != NULL;
    if (loader->document->root)
        return error_at(loader->err, start,
                        "a second YAML document starts here; remove the '---', or give each "
                        "suite a file of its own");
    loader->document->root = root;
    return true;
}

bool document_parse(struct document *document, const char *path, const char *yaml, size_t length,
                    struct error *err)
{
    *document = (struct document){0};
    if (length > DOCUMENT_MAX_BYTES)
        return error_at(err, (struct position){path, 1, 1},
                        "the file is past the limit of %d MiB; use params, or split it into "
                        "several configs",
                        DOCUMENT_MAX_BYTES >> 20);
    AUTO(loader) loader = {document, path, length ? yaml : "", length, .err = err};
    if (!yaml_parser_initialize(&loader.parser))
        return error_set(err, "out of memory");
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)loader.yaml, length);
    while (advance(&loader)) {
        if (loader.event.type == YAML_STREAM_END_EVENT)
            return true;
        if (loader.event.type == YAML_DOCUMENT_START_EVENT && !load_document(&loader))
            return false;
    }
    return false;
}

void document_release(struct document *document)
{
    FOR_EACH (node, document->nodes, document->node_count) {
        free((*node)->text);
        free((*node)->entries);
        free(*node);
    }
    free(document->nodes);
    *document = (struct document){0};
}
