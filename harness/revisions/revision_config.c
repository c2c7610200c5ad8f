#include "harness/revisions/revision_config.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/git/committed.h"
#include "adapters/os/digest.h"
#include "harness/config/inner.h"
#include "harness/config/words.h"
#include "harness/measure/sitting.h"

static const struct benchmark_config *named(const struct config *config, const char *name,
                                            size_t hint)
{
    size_t count = config->benchmark_count + config->filtered_count;
    for (size_t step = 0; step < count; step++)
        if (string_equal(config->benchmarks[(hint + step) % count].name, name))
            return &config->benchmarks[(hint + step) % count];
    return NULL;
}

/* The benchmark as the committed config has it: by its name, or by its command if it was renamed.
 * Another value of a param is another workload, and no new name. */
static const struct benchmark_config *counterpart(const struct config *committed,
                                                  const struct config *given,
                                                  const struct benchmark_config *benchmark)
{
    AUTO_FREE char *name = benchmark_entry_name(benchmark);
    const struct benchmark_config *found =
        named(committed, name, (size_t)(benchmark - given->benchmarks));
    if (found || benchmark->has_params)
        return found;
    FOR_EACH (old, committed->benchmarks, committed->benchmark_count) {
        if (!string_equal(old->command.text, benchmark->command.text) || named(given, old->name, 0))
            continue;
        if (found)
            return NULL;
        found = old;
    }
    return found;
}

static bool mentions(const struct benchmark_config *benchmark, const char *name)
{
    AUTO(string_list) words = {0};
    benchmark_words(benchmark, &words);
    size_t length = strlen(name);
    FOR_EACH (word, words.items, words.count)
        for (const char *at = *word; (at = strstr(at, name)); at += length)
            if ((at == *word || !strchr(VARIABLE_CHARACTERS, at[-1])) &&
                !strspn(at + length, VARIABLE_CHARACTERS))
                return true;
    return false;
}

/* A variable that came with a new benchmark or a new command is part of that workload. */
static struct string_list env_under(const struct config *committed, const struct config *given,
                                    const struct benchmark_config *benchmark)
{
    const struct benchmark_config *old = counterpart(committed, given, benchmark);
    struct string_list env = {0};
    string_list_extend(&env, old ? &old->env : &committed->build_env);
    FOR_EACH (variable, benchmark->env.items, benchmark->env.count) {
        AUTO_FREE char *name = alloc_substring(*variable, strcspn(*variable, "="));
        if ((!old && !string_list_contains(&given->build_env, *variable)) ||
            (!string_list_value(&env, name) && mentions(benchmark, name) &&
             !(old && mentions(old, name))))
            string_list_assign(&env, name, *variable + strlen(name) + 1);
    }
    return env;
}

static void drop_recipe(struct revision_config *own)
{
    if (!own->source)
        return;
    FOR_EACH (benchmark, own->config.benchmarks, own->config.benchmark_count)
        string_list_release(&benchmark->env);
    free(own->config.benchmarks);
    own->source = NULL;
}

/* Nothing else is taken, so an old config names no webhook, and cannot widen `inherit_env`. */
static void take_recipe(struct revision_config *own, const struct config *given,
                        const struct config *source)
{
    drop_recipe(own);
    own->config = *given;
    own->source = source;
    if (!source)
        return;
    own->config.build = source->build;
    own->config.prebuilt = source->prebuilt;
    own->config.build_env = source->build_env;
    own->config.benchmarks =
        alloc_copy(given->benchmarks, given->benchmark_count + given->filtered_count,
                   sizeof *given->benchmarks);
    for (size_t i = 0; i < given->benchmark_count; i++)
        own->config.benchmarks[i].env = env_under(source, given, &given->benchmarks[i]);
}

static char *recipe_of(const struct config *config)
{
    AUTO(string_list) parts = {0};
    string_list_extend(&parts, &config->build_env);
    string_list_sort_unique(&parts);
    string_list_add(&parts, config->prebuilt ? "prebuilt" : "build");
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count)
        string_list_add_owned(&parts, sitting_definition(config, benchmark));
    return digest_strings(&parts);
}

void revision_config_read(const struct config_sources *sources, const char *commit,
                          struct revision_config *own)
{
    AUTO_FREE char *path = alloc_string(sources->given->origin);
    AUTO(text) yaml = {0};
    struct error err;
    take_recipe(own, sources->given, NULL);
    if (!path || !commit || !git_read_committed(sources->repository, commit, &path, &yaml))
        return;
    own->committed = alloc_zeroed(1, sizeof *own->committed);
    const struct variant *wanted = sources->given->variant;
    struct variant_choice choice = {wanted ? wanted->name : DEFAULT_VARIANT, true, wanted};
    if (!config_parse_variant(own->committed, path, text_string(&yaml), yaml.length, choice,
                              &err)) {
        observer_note(sources->observer, NOTE_WARNING,
                      "the config of %.10s cannot be read, so its own `build` and `env` are not "
                      "used: %s",
                      commit, err.message);
        revision_config_release(own);
        take_recipe(own, sources->given, NULL);
        return;
    }
    take_recipe(own, sources->given, own->committed);
    own->recipe = recipe_of(&own->config);
}

static void settle(const struct config_sources *sources, const struct revision *revision,
                   const struct config *source, struct revision_config *own)
{
    if (source != own->source)
        take_recipe(own, sources->given, source);
    if (!own->recipe)
        return;
    AUTO_FREE char *used = recipe_of(&own->config);
    AUTO_FREE char *given = recipe_of(sources->given);
    bool overridden = !string_equal(used, own->recipe);
    const struct variant *variant = sources->given->variant;
    bool borrowed = variant && own->committed->variant == variant;
    own->config.recipe_source = overridden || borrowed ? RECIPE_OVERRIDDEN : RECIPE_COMMITTED;
    if (borrowed && !revision->working_tree)
        observer_note(sources->observer, NOTE_STEP,
                      "the config of %.10s has no variant %s, so it gets yours", revision->commit,
                      variant->name);
    else if (!string_equal(used, given))
        observer_note(sources->observer, NOTE_STEP, "%.10s gets its own config's `build` and `env`",
                      revision->commit);
    else if (overridden && !revision->working_tree)
        observer_note(sources->observer, NOTE_STEP,
                      "%.10s gets your uncommitted edits to `build` and `env`", revision->commit);
}

/* They do so only where that hides no difference between commits: among sides that have one
 * recipe, or for a commit that is measured alone, if it has the recipe that was edited. */
static bool edits_apply(const struct config_sources *sources, struct revision_config *configs,
                        size_t count)
{
    const char *shared = configs[count - 1].recipe;
    AUTO_FREE char *given = shared ? recipe_of(sources->given) : NULL;
    if (string_equal(shared, given))
        return false;
    FOR_EACH (other, configs, count)
        if (other->recipe && !string_equal(other->recipe, shared))
            return false;
    AUTO(revision_config) checked_out = {0};
    revision_config_read(sources, "HEAD", &checked_out);
    return checked_out.recipe && !string_equal(checked_out.recipe, given) &&
           (count > 1 || string_equal(checked_out.recipe, shared));
}

static void settle_beside(const struct config_sources *sources, const struct revision *revision,
                          const struct revision_config *head, struct revision_config *own)
{
    bool follows = !own->recipe || (head->edits_apply && string_equal(own->recipe, head->recipe));
    settle(sources, revision, follows ? head->source : own->source, own);
}

void revision_configs_load(const struct config_sources *sources,
                           const struct revision *const *revisions, size_t count,
                           struct revision_config *configs)
{
    for (size_t i = 0; i < count; i++)
        revision_config_read(sources, revisions[i]->commit, &configs[i]);
    struct revision_config *head = &configs[count - 1];
    bool as_it_is = revisions[count - 1]->working_tree;
    head->edits_apply = !as_it_is && edits_apply(sources, configs, count);
    settle(sources, revisions[count - 1], as_it_is || head->edits_apply ? NULL : head->source,
           head);
    for (size_t i = 0; i + 1 < count; i++)
        settle_beside(sources, revisions[i], head, &configs[i]);
}

void revision_config_load_beside(const struct config_sources *sources,
                                 const struct revision *revision,
                                 const struct revision_config *head, struct revision_config *own)
{
    revision_config_read(sources, revision->commit, own);
    settle_beside(sources, revision, head, own);
}

bool revision_config_lacks(const struct revision_config *config, const struct config *given,
                           const struct benchmark_config *benchmark)
{
    return config->committed && !counterpart(config->committed, given, benchmark);
}

void revision_config_release(struct revision_config *config)
{
    drop_recipe(config);
    if (config->committed)
        config_release(config->committed);
    free(config->committed);
    free(config->recipe);
    *config = (struct revision_config){0};
}
