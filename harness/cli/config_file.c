#include "harness/cli/config_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "harness/notify/webhooks.h"

#define LAST_CONFIG_SETTING "config"

/* The parser has a lower limit, and a better message. */
enum { MOST_BYTES_READ = 16 << 20 };

/* Relative to the root if it is inside, so that the repository can move. */
static const char *from_root(const struct invocation *invocation, const char *path)
{
    size_t length = strlen(invocation->root);
    return string_starts_with(path, invocation->root) && path[length] == '/' ? path + length + 1
                                                                             : path;
}

static bool try_path(struct invocation *invocation, const char *path, const char *why)
{
    AUTO_FREE char *full = path_join(invocation->root, path);
    if (!file_exists(full))
        return false;
    invocation_note(invocation, string_equal(path, "benchreg.yaml") ? NOTE_ROUTINE : NOTE_STEP,
                    "using %s%s", path, why);
    AUTO_FREE char *here = realpath(".", NULL);
    invocation->config_path = alloc_string(string_equal(here, invocation->root) ? path : full);
    return true;
}

static bool read_last_config(const struct invocation *invocation, char **last, struct error *err)
{
    AUTO_FREE char *database = invocation_database_path(invocation);
    if (!file_exists(database))
        return true;
    struct store *store = store_open(database, STORE_READ, err);
    bool ok = store && store_get_setting(store, LAST_CONFIG_SETTING, last, err);
    store_close(store);
    return ok;
}

static void list_configs_folder(const char *root, struct string_list *paths)
{
    AUTO_FREE char *folder = path_join(root, "configs");
    AUTO(string_list) names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names.items, names.count)
        if (string_ends_with(*name, ".yaml") || string_ends_with(*name, ".yml"))
            string_list_add_owned(paths, path_join("configs", *name));
}

static bool try_configs_folder(struct invocation *invocation, struct error *err)
{
    AUTO(string_list) candidates = {0};
    list_configs_folder(invocation->root, &candidates);
    if (candidates.count == 1 &&
        try_path(invocation, candidates.items[0], ", the only config in configs/"))
        return true;
    if (candidates.count < 2)
        return error_set(err,
                         "there is no " DEFAULT_CONFIG " in %s; write one with `benchreg init`, "
                         "or name a config with -c",
                         invocation->root);
    AUTO_FREE char *list = string_list_join(&candidates, ", ");
    return error_set(err, "there are several configs; name one with -c: %s", list);
}

bool config_file_find(struct invocation *invocation, const char *operand, struct error *err)
{
    const char *flagged = options_value(&invocation->options, "config");
    if (operand && flagged && !string_equal(operand, flagged))
        return error_set(err, "two configs are named, %s and %s; name one", operand, flagged);
    invocation->config_path = alloc_string(operand ? operand : flagged);
    if (invocation->config_path || try_path(invocation, DEFAULT_CONFIG, "") ||
        try_path(invocation, "benchreg.yml", ""))
        return true;
    AUTO_FREE char *last = NULL;
    return read_last_config(invocation, &last, err) &&
           ((last && try_path(invocation, last, ", the config that was last run")) ||
            try_configs_folder(invocation, err));
}

static char *origin_of(const struct invocation *invocation)
{
    const char *named = options_value(&invocation->options, "origin");
    if (named || !invocation->repository)
        return alloc_string(named);
    AUTO_FREE char *path = realpath(invocation->config_path, NULL);
    const char *inside = path ? from_root(invocation, path) : NULL;
    return inside == path ? NULL : alloc_string(inside);
}

bool config_file_parse_variant(struct invocation *invocation, const char *variant,
                               struct config *config, struct error *err)
{
    const char *path = invocation->config_path;
    struct text *yaml = &invocation->config_text;
    if ((!yaml->length && !file_read(path, MOST_BYTES_READ, yaml, err)) ||
        !config_parse_variant(config, path, text_string(yaml), yaml->length,
                              (struct variant_choice){.name = variant}, err))
        return false;
    config->origin = origin_of(invocation);
    webhooks_withhold(config);
    return true;
}

bool config_file_parse(struct invocation *invocation, struct error *err)
{
    return config_file_parse_variant(invocation, options_value(&invocation->options, "variant"),
                                     &invocation->config, err);
}

/* Without git, which `stat` does not otherwise need. */
static char *nearest_root(void)
{
    char *here = getcwd(NULL, 0);
    AUTO_FREE char *folder = alloc_string(here);
    for (; folder && folder[1]; alloc_replace(&folder, path_parent(folder))) {
        AUTO_FREE char *marker = path_join(folder, ".git");
        if (file_exists(marker)) {
            alloc_replace(&here, alloc_string(folder));
            break;
        }
    }
    return here;
}

void config_files_withhold_secrets(void)
{
    AUTO_FREE char *root = nearest_root();
    if (!root)
        return;
    AUTO(string_list) names = {0};
    string_list_add(&names, DEFAULT_CONFIG);
    string_list_add(&names, "benchreg.yml");
    list_configs_folder(root, &names);
    FOR_EACH (name, names.items, names.count) {
        AUTO_FREE char *path = path_join(root, *name);
        struct stat status;
        AUTO(text) yaml = {0};
        AUTO(config) config = {0};
        struct error ignored;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
            file_read(path, MOST_BYTES_READ, &yaml, &ignored) &&
            strstr(text_string(&yaml), "notify") &&
            config_parse(&config, path, yaml.data, yaml.length, &ignored))
            webhooks_withhold(&config);
    }
}

bool config_file_prepare(struct invocation *invocation, const char *operand, struct error *err)
{
    return config_file_load(invocation, operand, err) &&
           invocation_prepare_measuring(invocation, err) &&
           invocation_open_store(invocation, STORE_WRITE, err) &&
           config_file_remember(invocation, err);
}

bool config_file_load(struct invocation *invocation, const char *operand, struct error *err)
{
    return config_file_find(invocation, operand, err) && config_file_parse(invocation, err) &&
           options_apply(&invocation->options, &invocation->config, err);
}

bool config_file_remember(struct invocation *invocation, struct error *err)
{
    /* A pipe has no path to come back to. */
    AUTO_FREE char *path = realpath(invocation->config_path, NULL);
    return !path || store_set_setting(invocation->store, LAST_CONFIG_SETTING,
                                      from_root(invocation, path), err);
}
