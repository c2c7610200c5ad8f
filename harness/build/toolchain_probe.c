#include "harness/build/toolchain_probe.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "adapters/os/launcher.h"
#include "core/run/toolchain.h"
#include "harness/build/build.h"
#include "harness/build/variables.h"

enum { LONGEST_VALUE = 200, SHORTEST_SOUGHT_SECRET = 4, LARGEST_WRAPPER = 64 << 10 };

/* Only these are ever asked for their version: another program might act on the question. */
static const char *const versioned =
    "@(?(*-linux-*-)@(cc|c++|gcc|g++|gfortran|gdc)|clang|clang++|rustc|cargo|go|zig|dmd|ldc2|ldmd2|"
    "ghc|ocamlopt|swiftc|javac|java|dotnet|python|pypy|node|deno|bun|ruby|php|julia)?(?(-)+([0-9.])"
    ")";

/* What a build calls without naming it, where the project has this file. */
static const struct {
    const char *program;
    const char *marker;
} implied[] = {
    {"cc", ""},
    {"c++", ""},
    {"rustc", "Cargo.toml"},
    {"go", "go.mod"},
    {"node", "package.json"},
    {"python3", "pyproject.toml"},
    {"python3", "setup.py"},
    {"java", "pom.xml"},
    {"java", "build.gradle"},
    {"java", "build.gradle.kts"},
};

static bool is_versioned(const char *program)
{
    const char *slash = strrchr(program, '/');
    return fnmatch(versioned, slash ? slash + 1 : program, FNM_EXTMATCH) == 0;
}

char *toolchain_ask_version(const char *program, const char *root, const struct string_list *env)
{
    AUTO_FREE char *name = string_file_stem(program);
    AUTO(string_list) argv = {0};
    string_list_add(&argv, program);
    string_list_add(&argv, string_equal(name, "go") || string_equal(name, "zig") ? "version"
                                                                                 : "--version");
    struct text answer = {0};
    struct error absent;
    child_run_checked(&(struct child_spec){.argv = &argv, .env = env, .cwd = root, .timeout_s = 60},
                      &answer, &absent);
    return text_take(&answer);
}

/* A script in front of a compiler passes the question on, whatever flags it adds. */
static char *digest_if_own_script(const char *path)
{
    AUTO(text) content = {0};
    struct error too_large;
    if (string_starts_with(path, "/bin/") || string_starts_with(path, "/usr/bin/") ||
        !file_read(path, LARGEST_WRAPPER, &content, &too_large) ||
        !string_starts_with(text_string(&content), "#!"))
        return NULL;
    return digest_file(path);
}

static void add_program(const char *program, bool builds, const char *root,
                        const struct string_list *env, struct string_list *entries)
{
    if (program[0] != '/' && strchr(program, '/'))
        return; /* the commit's own, or its product */
    AUTO_FREE char *path = path_find_program(program, string_list_value(env, "PATH"), NULL);
    AUTO_FREE char *real = path && path[0] == '/' ? realpath(path, NULL) : NULL;
    AUTO_FREE char *inside = alloc_format("%s/", root);
    if (!real || !path_is_executable(real))
        return;
    AUTO_FREE char *version = is_versioned(program) ? toolchain_ask_version(path, root, env) : NULL;
    AUTO_FREE char *digest =
        builds && !string_starts_with(real, inside) ? digest_if_own_script(real) : NULL;
    AUTO(text) value = {0};
    if (version)
        text_printf(&value, "%.*s", (int)strcspn(version, "\r\n"), version);
    text_truncate(&value, value.length < LONGEST_VALUE ? value.length : LONGEST_VALUE);
    if (digest)
        text_printf(&value, "%s#%s", value.length ? " " : "", digest);
    if (value.length)
        string_list_assign(entries, program, text_string(&value));
}

/* Only a well-known variable's value is shown, and not if a secret may be part of it. */
static bool may_show(const char *name, const char *value, const struct string_list *env)
{
    if (!variable_is_of_toolchain(name) || strlen(value) > LONGEST_VALUE || strpbrk(value, "@\n"))
        return false;
    AUTO(string_list) words = {0};
    command_words(value, &words);
    FOR_EACH (word, words.items, words.count)
        if (variable_seems_secret(*word))
            return false;
    FOR_EACH (variable, env->items, env->count) {
        AUTO_FREE char *other = alloc_substring(*variable, strcspn(*variable, "="));
        const char *secret = string_or_empty(string_list_value(env, other));
        if (variable_seems_secret(other) && strlen(secret) >= SHORTEST_SOUGHT_SECRET &&
            strstr(value, secret))
            return false;
    }
    return true;
}

/* Those that the config sets are part of a benchmark's definition instead. */
static void add_variables(const struct config *config, const char *root,
                          const struct string_list *env, struct string_list *entries,
                          struct string_list *programs)
{
    AUTO(string_list) named = {0};
    variables_named_by_build(config, root, &named);
    FOR_EACH (variable, env->items, env->count) {
        AUTO_FREE char *name = alloc_substring(*variable, strcspn(*variable, "="));
        bool matters = variable_is_of_toolchain(name) ||
                       (string_list_find_sorted(&named, name) && !variable_is_volatile(name) &&
                        !variable_is_ambient(name));
        const char *value = matters ? string_list_value(env, name) : NULL;
        if (!value || variable_seems_secret(name))
            continue;
        bool shown = may_show(name, value, env);
        if (shown)
            command_words(value, programs);
        if (string_list_value(&config->build_env, name))
            continue;
        AUTO_FREE char *digest = digest_strings(&(struct string_list){variable, 1});
        string_list_printf(entries, "$%s=%s%s", name, shown ? "" : "#", shown ? value : digest);
    }
}

char *toolchain_probe(const struct config *config, const char *root,
                      const struct string_list *inherited)
{
    AUTO(string_list) env = {0};
    build_environment(inherited, config->build_inherits_env, &config->build_env, root, &env);
    AUTO(string_list) entries = {0};
    char libc[64] = "unknown";
    confstr(_CS_GNU_LIBC_VERSION, libc, sizeof libc);
    string_list_assign(&entries, "libc", libc);

    AUTO(string_list) building = {0};
    add_variables(config, root, &env, &entries, &building);
    FOR_EACH (step, config->build.items, config->build.count)
        command_words(step->text, &building);
    FOR_EACH (tool, implied, COUNT_OF(implied)) {
        AUTO_FREE char *marker = path_join(root, tool->marker);
        if (file_exists(marker))
            string_list_add(&building, tool->program);
    }
    if (!config->build.count || config->prebuilt)
        string_list_release(&building);
    string_list_sort_unique(&building);
    FOR_EACH (program, building.items, building.count)
        add_program(*program, true, root, &env, &entries);

    /* Of every benchmark, so that a filter or a shard changes nothing. */
    AUTO(string_list) running = {0};
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count + config->filtered_count)
        benchmark_words(benchmark, &running);
    string_list_sort_unique(&running);
    FOR_EACH (program, running.items, running.count)
        if (is_versioned(*program) && !string_list_find_sorted(&building, *program))
            add_program(*program, false, root, &env, &entries);
    return toolchain_of(&entries);
}
