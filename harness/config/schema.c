#include "harness/config/schema.h"

#include <jansson.h>
#include <stdlib.h>

#include "harness/config/keys.h"
#include "harness/config/metrics.h"
#include "harness/config/notify.h"
#include "harness/config/rename.h"
#include "harness/config/results.h"
#include "harness/config/service.h"
#include "harness/config/variants.h"

/* All that does not come from the table: the kinds of value, and what is required. */
extern const char embedded_kinds_json[];

static const struct {
    read_function *read;
    const char *kind;
} kinds[] = {
    {read_boolean, "boolean"},
    {read_level, "level"},
    {read_duration, "duration"},
    {read_time_limit, "time_limit"},
    {read_size, "size"},
    {read_path, "path"},
    {read_strings, "strings"},
    {read_inputs, "strings"},
    {read_env, "env"},
    {read_command, "command"},
    {read_steps, "steps"},
    {read_thresholds, "thresholds"},
    {read_metrics, "metrics"},
    {read_notify, "notify"},
    {read_renames, "renames"},
    {read_variants, "variants"},
    {read_service, "service_or_command"},
    {read_layouts, "layouts"},
};

static const struct {
    const char *definition;
    unsigned levels;
} objects[] = {
    {"suite", LEVEL_SUITE | LEVEL_SHARED},
    {"benchmark", LEVEL_BENCHMARK | LEVEL_SHARED},
    {"metric", LEVEL_METRIC},
    {"webhook", LEVEL_NOTIFY},
    {"results", LEVEL_RESULTS},
    {"variant", LEVEL_VARIANT},
    {"service", LEVEL_SERVICE},
};

static json_t *value_of(const struct key *key)
{
    if (key->choices) {
        json_t *words = json_array();
        for (const char *const *word = key->choices; *word; word++) {
            json_array_append_new(words, json_string(*word));
            if (string_equal(*word, "null"))
                json_array_append_new(words, json_null());
        }
        json_t *word = json_pack("{so}", "enum", words);
        return key->read != read_results ? word
                                         : json_pack("{s[o{ss}{s[sbn]}]}", "anyOf", word, "$ref",
                                                     "#/definitions/results", "enum", "off", false);
    }
    if (key->read == read_integer) {
        json_t *number = json_pack("{sssisi}", "type", "integer", "minimum", key->minimum,
                                   "maximum", key->maximum);
        /* To YAML 1.1, `off` is false. */
        return !key->word ? number
                          : json_pack("{s[o{s[so*]}]}", "anyOf", number, "enum", key->word,
                                      string_equal(key->word, "off") ? json_false() : NULL);
    }
    const char *kind = key->read ? "text" : key->name;
    FOR_EACH (known, kinds, COUNT_OF(kinds))
        kind = known->read == key->read ? known->kind : kind;
    return json_pack("{s[{ss+}]}", "allOf", "$ref", "#/definitions/", kind);
}

void config_schema(struct text *out)
{
    json_auto_t *schema = json_loads(embedded_kinds_json, 0, NULL);
    FOR_EACH (object, objects, COUNT_OF(objects)) {
        json_t *properties = json_object();
        const struct key *key;
        for (size_t i = 0; (key = keys_at(i)); i++) {
            if (!(key->level & object->levels))
                continue;
            json_t *value = value_of(key);
            json_object_set_new(value, "description", json_string(key->help));
            json_object_set_new(properties, key->name, value);
        }
        json_t *definition =
            json_object_get(json_object_get(schema, "definitions"), object->definition);
        json_object_set_new(definition, "properties", properties);
    }
    AUTO_FREE char *written = json_dumps(schema, JSON_INDENT(1));
    text_printf(out, "%s\n", written);
}
