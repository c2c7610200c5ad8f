#include "harness/isolation/output_folders.h"

#include <fnmatch.h>
#include <regex.h>
#include <string.h>

#include "adapters/os/files.h"
#include "harness/isolation/path_kinds.h"

#define PREFIX_PATHS                                                                               \
    {                                                                                              \
        "PATH=bin", "LD_LIBRARY_PATH=lib", "PKG_CONFIG_PATH=lib/pkgconfig"                         \
    }

static const struct output_folder output_folders[] = {
    {"CARGO_TARGET_DIR", true, "*/.cargo-lock", {NULL}},
    {"CARGO_BUILD_TARGET_DIR", true, NULL, {NULL}},
    {"CARGO_BUILD_BUILD_DIR", true, NULL, {NULL}},
    {"DUNE_BUILD_DIR", true, NULL, {NULL}},
    {"CABAL_BUILDDIR", true, NULL, {NULL}},
    {"KBUILD_OUTPUT", false, NULL, {NULL}},
    {"MAKEOBJDIRPREFIX", false, NULL, {NULL}},
    {"BUILD_DIR", false, NULL, {NULL}},
    {"BUILDDIR", false, NULL, {NULL}},
    {"DESTDIR", false, NULL, {NULL}},
    {"UV_PROJECT_ENVIRONMENT", false, NULL, {"PATH=bin"}},
    /* PIP_TARGET would also reach the pip that fetches the build's requirements, and break it. */
    {PIP_PREFIX, false, "*/[sd]i[ts][et]-packages/*", {"PYTHONPATH=" PIP_MODULES, "PATH=bin"}},
    {"npm_config_prefix",
     false,
     "*/lib/node_modules/*",
     {"PATH=bin", "NODE_PATH=lib/node_modules"}},
    {"GOBIN", false, "*/go/bin/*", {"PATH="}},
    {"CARGO_INSTALL_ROOT", false, "*/bin/cargo-install*", {"PATH=bin"}},
    {"PREFIX", false, NULL, PREFIX_PATHS},
    {"CMAKE_INSTALL_PREFIX", false, NULL, PREFIX_PATHS},
};

#define WORDS "([^;&|\n]*[[:space:]])?"
static const char make_installs[] = "(make|ninja|meson|cmake)[[:space:]]" WORDS "(--)?install";
static const char pip_installs[] = "(^|[[:space:]])pip3?[[:space:]]+install[[:space:]]" WORDS "\\.";
/* The script chooses the place itself. */
static const char names_a_place[] = "PWD|pwd|TMPDIR|DESTDIR|prefix|PREFIX=|--target|venv";

static bool mentions(const char *script, const char *pattern)
{
    regex_t compiled;
    if (!script || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, script, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static const char *shared_value(const struct output_folder *folder, const struct string_list *env)
{
    const char *value = string_list_value(env, folder->variable);
    return value && value[0] == '/' ? value : NULL;
}

/* pip removes a package's scripts before anything else of it. */
static bool is_pip_script(const char *path)
{
    AUTO(text) script = {0};
    struct error ignored;
    return strstr(path, "/bin/") && path_is_executable(path) &&
           file_read(path, 4096, &script, &ignored) &&
           string_starts_with(text_string(&script), "#!") && strstr(script.data, "sys.argv[0] = ");
}

const struct output_folder *output_folder_of(const char *path, const struct string_list *env)
{
    FOR_EACH (folder, output_folders, COUNT_OF(output_folders))
        if (path_within(path, shared_value(folder, env)) ||
            (folder->sign && fnmatch(folder->sign, path, 0) == 0))
            return folder;
    return is_pip_script(path) ? output_folder_named(PIP_PREFIX) : NULL;
}

const struct output_folder *output_folder_named(const char *variable)
{
    FOR_EACH (folder, output_folders, COUNT_OF(output_folders))
        if (string_equal(folder->variable, variable))
            return folder;
    return NULL;
}

void output_folders_foresee(const char *script, const struct string_list *env,
                            struct string_list *variables)
{
    bool installs = mentions(script, make_installs);
    FOR_EACH (folder, output_folders, COUNT_OF(output_folders)) {
        bool is_destination = string_ends_with(folder->variable, "PREFIX") ||
                              string_equal(folder->variable, "DESTDIR");
        if (shared_value(folder, env) && (folder->always || (installs && is_destination)))
            string_list_add(variables, folder->variable);
    }
    if (mentions(script, pip_installs) && !mentions(script, names_a_place))
        string_list_add(variables, PIP_PREFIX);
}

bool script_installs_in_place(const char *script, const struct string_list *env)
{
    return mentions(script, make_installs) && !mentions(script, names_a_place) &&
           !string_list_value(env, "PREFIX") && !string_list_value(env, "CMAKE_INSTALL_PREFIX");
}
