/* CMake: each add_executable() whose name is plain. */
#include <string.h>

#include "harness/init/native.h"

#define PROGRAMS BUILD_FOLDER "/bin"
#define BUILD "cmake --build " BUILD_FOLDER " -j \"$(nproc)\""
/* The start of a call, up to its first argument. */
#define CALL(name) "^\\h*+(?i:" name ")\\h*\\(\\s*\"?"
#define ARGUMENT "([^\\s\")]+)"

enum { MOST_INDIRECTIONS = 4 };

static const char *read_list(struct plan *plan, const char *file)
{
    return plan_replace(plan, plan_read(plan, "%s", file), "(?<!\\S)#.*", "");
}

static const char *value_in(struct plan *plan, const char *list, const char *variable)
{
    if (string_equal(variable, "PROJECT_NAME") || string_equal(variable, "CMAKE_PROJECT_NAME")) {
        const char *name = plan_find(plan, list, CALL("project") ARGUMENT);
        if (name && !strstr(name, "PROJECT_NAME"))
            return name;
    }
    return plan_find(plan, list, CALL("set") "%s\\s+\"?" ARGUMENT, variable);
}

/* With each ${VARIABLE} that this file or the top one sets replaced by its first value. */
static const char *expand(struct plan *plan, const char *word, const char *own, const char *top)
{
    for (int i = 0; i < MOST_INDIRECTIONS; i++) {
        const char *name = plan_find(plan, word, "\\$\\{(\\w+)\\}");
        if (!name)
            break;
        const char *value = string_starts_with(name, "CMAKE_") ? NULL : value_in(plan, own, name);
        value = value ? value : value_in(plan, top, name);
        if (value && strlen(word) + strlen(value) < 256)
            word = plan_replace(plan, word, plan_format(plan, "\\$\\{%s\\}", name), value);
    }
    return word;
}

static void add_programs(struct plan *plan, const struct native_suites *suites, const char *file,
                         const char *top)
{
    const char *own = read_list(plan, file);
    AUTO(string_list) targets = {0};
    pattern_find_all(own, CALL("add_executable") "(?![^)]*\\s(?:IMPORTED|ALIAS)\\b)" ARGUMENT,
                     &targets);
    FOR_EACH (written, targets.items, targets.count) {
        AUTO(string_list) calls = {0};
        pattern_find_all(own, plan_format(plan, "\\(\\s*\"?\\Q%s\\E\"?(\\s[^)]*)", *written),
                         &calls);
        AUTO_FREE char *definition = string_list_join(&calls, "\n");
        const char *target = expand(plan, *written, own, top);
        const char *renamed = plan_find(plan, definition, "OUTPUT_NAME\\s+\"?" ARGUMENT);
        const char *name = renamed ? expand(plan, renamed, own, top) : target;
        if (strchr(target, '$') || strchr(name, '$'))
            continue;
        struct candidate *program =
            native_add(plan, suites, plan_format(plan, PROGRAMS "/%s", name), file, definition);
        string_list_printf(&program->build, BUILD " --target %s", plan_word(plan, "%s", target));
    }
}

static void propose(struct plan *plan)
{
    const char *top = read_list(plan, "CMakeLists.txt");
    const char *name = plan_find(plan, top, CALL("project") "([\\w.+-]+)");
    plan->name = name ? name : plan->name;
    AUTO(native_suites) suites = {0};
    AUTO(string_list) files = {0};
    AUTO(string_list) options = {0};
    native_suites_find(plan, &suites);
    pattern_filter(&plan->files, "(?:^|/)CMakeLists\\.txt$", &files);
    FOR_EACH (file, files.items, files.count) {
        add_programs(plan, &suites, *file, top);
        pattern_find_all(read_list(plan, *file), CALL("(?:cmake_dependent_)?option") ARGUMENT,
                         &options);
    }
    native_add_stand_in(plan, &suites, PROGRAMS "/", BUILD);

    /* The folder for one build type overrides wherever the project puts its programs. */
    const char *configure = "cmake -S . -B " BUILD_FOLDER " -DCMAKE_BUILD_TYPE=Release "
                            "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=\"$PWD/" PROGRAMS "\"";
    string_list_sort_unique(&options);
    FOR_EACH (written, options.items, options.count) {
        const char *option = expand(plan, *written, top, top);
        if (native_enables_benchmarks(option) && pattern_matches(option, "\\A[\\w-]+\\z"))
            configure = plan_format(plan, "%s -D%s=ON", configure, option);
    }
    string_list_add(&plan->build, MAKE_BUILD_FOLDER);
    string_list_add(&plan->build, configure);
    string_list_assign(&plan->env, "CFLAGS", "-g");
    string_list_assign(&plan->env, "CXXFLAGS", "-g");
    string_list_add(&plan->packages, "cmake");
}

const struct project_kind cmake_kind = {"CMake",      "CMakeLists\\.txt",     NATIVE_SOURCES,
                                        NATIVE_INPUT, "(?i)add_subdirectory", "gcc",
                                        propose};
