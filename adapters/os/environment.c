#include "adapters/os/environment.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"

/* A shorter one turns up by chance, and would take PATH with it. */
enum { SHORTEST_SOUGHT_SECRET = 8 };

static const char *const secret_names[] = {
    "BENCHREG_WEBHOOK*", "BENCHREG_*TOKEN",     "GITHUB_TOKEN",
    "GH_TOKEN",          "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
    "INPUT_*TOKEN",      "INPUT_WEBHOOK*",      "ACTIONS_*_TOKEN",
};

static const char *const needed_by_git[] = {
    "PATH",      "HOME",   "USER",    "LOGNAME",     "SUDO_UID",       "TMPDIR",
    "LANG",      "LC_*",   "LD_*",    "XDG_*",       "GIT_*",          "GCM_*",
    "SSH_*",     "KRB5*",  "*_proxy", "*_PROXY",     "CURL_CA_BUNDLE", "*SSL_CERT_*",
    "GNUPGHOME", "DBUS_*", "WSL*",    "RUNNER_TEMP", /* where actions/checkout keeps an SSH key */
};

static struct {
    bool confined;
    struct string_list names;
    struct string_list values;
} rules;

static bool matches(const char *const *globs, size_t count, const char *name)
{
    FOR_EACH (glob, globs, count)
        if (fnmatch(*glob, name, 0) == 0)
            return true;
    return false;
}

static char *trimmed(const char *value)
{
    struct text copy = {0};
    text_append(&copy, value + strspn(value, " \t\r\n"));
    text_trim_end(&copy);
    return text_take(&copy);
}

char *environment_read(const char *name)
{
    const char *value = name ? getenv(name) : NULL;
    return value && value[strspn(value, " \t\r\n")] ? trimmed(value) : NULL;
}

static void add_sought(struct string_list *sought, const char *value)
{
    static const char prefix[] = "whsec_"; /* a signing key is as good without it */
    AUTO_FREE char *secret = trimmed(value);
    const char *core = secret + (string_starts_with(secret, prefix) ? strlen(prefix) : 0);
    if (strlen(core) >= SHORTEST_SOUGHT_SECRET && !string_list_contains(sought, core))
        string_list_add(sought, core);
}

void environment_withhold_variable(const char *name)
{
    if (name && !string_list_contains(&rules.names, name))
        string_list_add(&rules.names, name);
}

void environment_withhold_value(const char *value)
{
    if (value)
        add_sought(&rules.values, value);
}

char *environment_take(const char *name)
{
    char *secret = environment_read(name);
    size_t length = secret ? strlen(secret) : 0;
    environment_withhold_variable(name);
    if (length < SHORTEST_SOUGHT_SECRET)
        return secret;
    /* What takes its place marks the copies, as it did. */
    for (char **variable = environ; *variable; variable++)
        for (char *at = *variable; (at = strstr(at, secret)); at += length)
            memset(at, '*', length);
    return secret;
}

void environment_confine(bool confined)
{
    rules.confined = confined;
}

static bool is_secret(const char *name)
{
    return matches(secret_names, COUNT_OF(secret_names), name) ||
           string_list_contains(&rules.names, name);
}

static bool gives_away(const char *value, const struct string_list *sought)
{
    FOR_EACH (secret, sought->items, sought->count)
        if (strstr(value, *secret))
            return true;
    return false;
}

/* git refuses to start if one of its numbered settings is missing, so a blank takes its place. */
static void blank_git_setting(struct string_list *env, const char *name)
{
    const char *number = strrchr(name, '_') + 1;
    AUTO_FREE char *key = alloc_format("GIT_CONFIG_KEY_%s", number);
    AUTO_FREE char *value = alloc_format("GIT_CONFIG_VALUE_%s", number);
    string_list_assign(env, key, "benchreg.withheld");
    string_list_assign(env, value, "");
}

void environment_inherit(struct string_list *env)
{
    AUTO(string_list) sought = {0};
    string_list_extend(&sought, &rules.values);
    for (char **variable = environ; *variable; variable++) {
        AUTO_FREE char *name = alloc_substring(*variable, strcspn(*variable, "="));
        if (is_secret(name) && (*variable)[strlen(name)])
            add_sought(&sought, *variable + strlen(name) + 1);
    }
    AUTO(string_list) git_settings = {0};
    for (char **variable = environ; *variable; variable++) {
        AUTO_FREE char *name = alloc_substring(*variable, strcspn(*variable, "="));
        if (rules.confined && !matches(needed_by_git, COUNT_OF(needed_by_git), name))
            continue;
        if (!is_secret(name) && !gives_away(*variable + strlen(name), &sought))
            string_list_add(env, *variable);
        else if (fnmatch("GIT_CONFIG_[KV]*_[0-9]*", name, 0) == 0)
            string_list_add(&git_settings, name);
    }
    FOR_EACH (name, git_settings.items, git_settings.count)
        blank_git_setting(env, *name);
}
