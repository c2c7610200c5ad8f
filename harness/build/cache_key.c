#include "harness/build/cache_key.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "harness/build/build.h"
#include "harness/build/toolchain_probe.h"
#include "harness/build/variables.h"

/* A build system calls these without the recipe naming them. Those that are asked are often
 * wrappers (ccache, rustup, a toolchain file) whose own file outlasts an upgrade. */
static const struct tool {
    const char *name;
    bool asked;
    const char *only_with;
} tools[] = {
    {"cc", true, NULL},     {"c++", true, NULL},       {"rustc", true, "Cargo.toml"},
    {"go", true, "go.mod"}, {"gcc", false, NULL},      {"g++", false, NULL},
    {"clang", false, NULL}, {"clang++", false, NULL},  {"as", false, NULL},
    {"ld", false, NULL},    {"gfortran", false, NULL}, {"dmd", false, NULL},
    {"ldc2", false, NULL},  {"gdc", false, NULL},      {"ghc", false, NULL},
    {"javac", false, NULL}, {"python3", false, NULL},  {"node", false, NULL},
    {"zig", false, NULL},   {"ocamlopt", false, NULL}, {"swiftc", false, NULL},
    {"ldd", false, NULL}, /* comes with the C library */
};

/* An upgraded library or header changes what a build makes. */
static void describe_system_packages(struct string_list *description)
{
    static const char *const lists[] = {"/var/lib/dpkg/status", "/lib/apk/db/installed",
                                        "/var/lib/rpm/rpmdb.sqlite"};
    FOR_EACH (list, lists, COUNT_OF(lists)) {
        AUTO_FREE char *digest = digest_file(*list);
        string_list_add(description, string_or_empty(digest));
    }
    AUTO(string_list) packages = {0};
    folder_list("/var/lib/pacman/local", &packages);
    string_list_extend(description, &packages);
}

static void describe_program(const char *name, const struct string_list *env,
                             struct string_list *description)
{
    AUTO_FREE char *path = path_find_program(name, string_list_value(env, "PATH"), NULL);
    AUTO_FREE char *real = path && path[0] == '/' ? realpath(path, NULL) : NULL;
    if (real && path_is_executable(real))
        tree_list_stamped("", real, description);
}

/* Near enough to the shell's way that every variable has its effect. In a form such as ${A:-B},
 * both A's value and B are kept. */
static void expand(const char *at, const struct string_list *env, struct text *expanded)
{
    while (*at) {
        bool braced = string_starts_with(at, "${");
        const char *start = at + 1 + braced;
        size_t length = *at == '$' ? strspn(start, VARIABLE_CHARACTERS) : 0;
        if (length) {
            AUTO_FREE char *name = alloc_substring(start, length);
            text_append(expanded, string_or_empty(string_list_value(env, name)));
            at = start + length;
            text_append(expanded, braced && *at != '}' ? " " : "");
            at += !braced ? 0 : *at == '}' ? 1 : strspn(at, ":-=+?#%");
            continue;
        }
        if (string_starts_with(at, "~/"))
            text_append(expanded, string_or_empty(string_list_value(env, "HOME")));
        else if (*at != '"' && *at != '\'')
            text_append_char(expanded, *at);
        at++;
    }
}

/* Any word may name a program. */
static void describe_words(const char *words, const struct string_list *env,
                           struct string_list *description)
{
    AUTO(text) expanded = {0};
    expand(words, env, &expanded);
    string_list_add(description, text_string(&expanded));
    for (char *rest = expanded.data, *word; (word = strsep(&rest, " \t\n;&|()<>}='\"`"));)
        if (word[0])
            describe_program(word, env, description);
}

static void describe_tool(const struct tool *tool, const char *root, const struct string_list *env,
                          struct string_list *description)
{
    describe_program(tool->name, env, description);
    AUTO_FREE char *marker = path_join(root, tool->only_with ? tool->only_with : "");
    if (!tool->asked || !file_exists(marker))
        return;
    string_list_add_owned(description, toolchain_ask_version(tool->name, root, env));
}

static void describe_toolchain(const struct config *config, const char *root,
                               const struct string_list *inherited, struct string_list *description)
{
    AUTO(string_list) env = {0};
    /* $PWD will be the revision's own folder, whose files the commit decides. */
    build_environment(inherited, config->build_inherits_env, &config->build_env, ".", &env);
    string_list_sort_unique(&env);
    FOR_EACH (step, config->build.items, config->build.count)
        describe_words(step->text, &env, description);
    describe_system_packages(description);
    FOR_EACH (tool, tools, COUNT_OF(tools))
        describe_tool(tool, root, &env, description);
    AUTO(string_list) named = {0};
    variables_named_by_build(config, root, &named);
    /* Nothing tells which variables a build has read, so all count that could be a setting. */
    FOR_EACH (variable, env.items, env.count) {
        AUTO_FREE char *name = alloc_substring(*variable, strcspn(*variable, "="));
        bool own = string_list_contains(&config->build_env, *variable);
        if (own || !variable_is_volatile(name) || string_list_find_sorted(&named, name))
            string_list_add(description, *variable);
        if (own || variable_is_of_toolchain(name))
            describe_words(*variable, &env, description);
    }
}

char *cache_key_settings(const struct config *config, const char *root,
                         const struct string_list *inherited, struct error *err)
{
    AUTO(string_list) description = {0};
    FOR_EACH (input, config->inputs.items, config->inputs.count) {
        AUTO_FREE char *path = path_join(root, *input);
        AUTO_FREE char *real = realpath(path, NULL);
        if (!real) {
            error_set_errno(err, "cannot use '%s', which the config lists under `inputs`", *input);
            return NULL;
        }
        string_list_add(&description, *input);
        tree_list_stamped("", real, &description);
    }
    describe_commands("build", config->build.items, config->build.count, &description);
    if (config->build.count)
        describe_toolchain(config, root, inherited, &description);
    return digest_strings(&description);
}
