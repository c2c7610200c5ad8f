#include "harness/cli/config_file.h"

#include <stdlib.h>
#include <string.h>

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
    observer_note(invocation_observer(invocation), NOTE_STEP, "using %s%s", path, why);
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

static bool try_configs_folder(struct invocation *invocation, struct error *err)
{
    AUTO_FREE char *folder = path_join(invocation->root, "configs");
    AUTO(string_list) names = {0};
    AUTO(string_list) candidates = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names.items, names.count)
        if (string_ends_with(*name, ".yaml") || string_ends_with(*name, ".yml"))
            string_list_add_owned(&candidates, path_join("configs", *name));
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
    const char *flagged = options_value(&invocation->options, FLAG_CONFIG);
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

bool config_file_parse(struct invocation *invocation, struct error *err)
{
    AUTO(text) yaml = {0};
    if (!file_read(invocation->config_path, MOST_BYTES_READ, &yaml, err) ||
        !config_parse(&invocation->config, invocation->config_path, text_string(&yaml), yaml.length,
                      err))
        return false;
    receivers_withhold(&invocation->config);
    return true;
}

bool config_file_load(struct invocation *invocation, struct error *err)
{
    return config_file_parse(invocation, err) &&
           options_apply(&invocation->options, &invocation->config, err);
}

bool config_file_remember(struct invocation *invocation, struct error *err)
{
    /* A pipe has no path to come back to. */
    AUTO_FREE char *path = realpath(invocation->config_path, NULL);
    return !path || store_set_setting(invocation->store, LAST_CONFIG_SETTING,
                                      from_root(invocation, path), err);
}
