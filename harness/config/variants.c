#include "harness/config/variants.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "harness/config/keys.h"
#include "harness/config/lifetime.h"

bool read_variants(const struct reader *reader, const struct node *value, void *field)
{
    struct variants *variants = field;
    if (!reader_expect_names(reader, value,
                             "names with their settings, as in {gcc: {env: {CC: gcc}}}"))
        return false;
    FOR_EACH (entry, value->entries, value->count) {
        const struct node *settings = entry->value;
        if (!variant_name_is_valid(entry->key->text))
            return reader_fail(reader, entry->key,
                               "%s cannot name a variant; use up to %d letters, digits and _ . + -",
                               QUOTED(entry->key->text), LONGEST_VARIANT_NAME);
        /* Wrong text is not shown, as it may be a variable with a secret. */
        if (settings->kind != NODE_MAP && !node_is_null(settings))
            return reader_fail(reader, settings,
                               "a variant takes 'env' and 'build', as in {env: {CC: gcc}}");
        struct variant *variant = ARRAY_PUSH(variants->items, variants->count);
        variant->name = alloc_string(entry->key->text);
        variant->sets_build = node_find(settings, "build") != NULL;
        variant->weight = settings->weight;
        if (!keys_check(settings, LEVEL_VARIANT, reader->err) ||
            !keys_read(reader, settings, LEVEL_VARIANT, variant))
            return false;
    }
    return true;
}

void variants_release(struct variants *variants)
{
    FOR_EACH (variant, variants->items, variants->count) {
        free(variant->name);
        command_list_release(&variant->build);
        string_list_release(&variant->env);
    }
    free(variants->items);
    *variants = (struct variants){0};
}

static const struct variant *named(const struct config *config, const char *name)
{
    FOR_EACH (variant, config->variants.items, config->variants.count)
        if (string_equal(variant->name, name))
            return variant;
    return NULL;
}

bool config_require_variant(const struct config *config, const char *name, struct error *err)
{
    if (named(config, name))
        return true;
    error_set(err, "the config has no variant %s", QUOTED(name));
    if (!config->variants.count)
        return error_append(err, "; it lists none under 'variants'");
    struct suggestion suggestion = {.typed = name};
    AUTO(text) names = {0};
    FOR_EACH (variant, config->variants.items, config->variants.count) {
        suggestion_offer(&suggestion, variant->name);
        text_append_item(&names, ", ", variant->name);
    }
    if (!suggestion_explain(&suggestion, err))
        error_append(err, "; the variants are %s", text_string(&names));
    return false;
}

static void copy_steps(struct command_list *copy, const struct command_list *steps)
{
    command_list_release(copy);
    FOR_EACH (step, steps->items, steps->count) {
        struct command *added = ARRAY_PUSH(copy->items, copy->count);
        *added = *step;
        added->text = alloc_string(step->text);
        added->argv = (struct string_list){0};
        string_list_extend(&added->argv, &step->argv);
    }
}

bool variant_choose(struct config *config, struct variant_choice choice, struct error *err)
{
    if (!config->variants.count && string_equal(choice.name, DEFAULT_VARIANT))
        return true;
    const struct variant *variant =
        choice.name ? named(config, choice.name) : config->variants.items;
    if (!variant && choice.may_lack)
        variant = choice.stand_in ? choice.stand_in : config->variants.items;
    if (!variant)
        return !choice.name || choice.may_lack || config_require_variant(config, choice.name, err);
    config->variant = variant;
    alloc_replace(&config->name, suite_with_variant(config->name, variant->name));
    if (variant->sets_build) {
        copy_steps(&config->build, &variant->build);
        config->prebuilt = false;
    }
    return true;
}

bool variant_add_env(const struct variant *variant, const struct reader *reader,
                     const struct node *where, struct string_list *env)
{
    for (size_t i = 0; variant && i < variant->env.count; i++) {
        struct node written = {.position = where->position, .text = variant->env.items[i]};
        AUTO_FREE char *variable = reader_text(reader, &written, "text");
        if (!variable)
            return false;
        char *equals = strchr(variable, '=');
        *equals = '\0';
        string_list_assign(env, variable, equals + 1);
    }
    return true;
}
