/* Meson: each executable() whose name is plain. */
#include <string.h>

#include "harness/init/native.h"

#define BUILD "ninja -C " BUILD_FOLDER
/* A call's arguments, with the calls among them. */
#define ARGUMENTS "\\s*\\(\\s*((?:[^()]++|\\((?1)\\))*+)\\)"

static const char *read_build(struct plan *plan, const char *file)
{
    return plan_replace(plan, plan_read(plan, "%s", file), "(?<!\\S)#.*", "");
}

static const char *name_in(struct plan *plan, const char *arguments, const char *file)
{
    if (string_starts_with(arguments, "meson.project_name(),"))
        return plan->name;
    const char *variable = plan_find(plan, arguments, "\\A(\\w+)\\s*,");
    return variable ? plan_find(plan, file, "^\\h*%s\\h*=\\h*'([^'\\n]+)'\\h*$", variable)
                    : plan_find(plan, arguments, "\\A'([^'\\n]+)'\\s*,");
}

static const char *benchmark_options(struct plan *plan)
{
    AUTO(string_list) options = {0};
    pattern_find_all(read_build(plan, "meson.options"), "\\boption" ARGUMENTS, &options);
    pattern_find_all(read_build(plan, "meson_options.txt"), "\\boption" ARGUMENTS, &options);
    const char *flags = "";
    FOR_EACH (option, options.items, options.count) {
        const char *name = plan_find(plan, *option, "\\A'([\\w-]+)'");
        const char *type = plan_find(plan, *option, "type\\s*:\\s*'(boolean|feature)'");
        if (name && type && native_enables_benchmarks(name))
            flags = plan_format(plan, "%s -D%s=%s", flags, name, *type == 'b' ? "true" : "enabled");
    }
    return flags;
}

static void propose(struct plan *plan)
{
    const char *project =
        plan_find(plan, read_build(plan, "meson.build"), "\\bproject\\s*\\(\\s*'([^'\\n]+)'");
    plan->name = project ? project : plan->name;
    AUTO(native_suites) suites = {0};
    AUTO(string_list) files = {0};
    native_suites_find(plan, &suites);
    pattern_filter(&plan->files, "(?:^|/)meson\\.build$", &files);
    FOR_EACH (file, files.items, files.count) {
        const char *text = read_build(plan, *file);
        AUTO(string_list) calls = {0};
        pattern_find_all(text, "\\bexecutable" ARGUMENTS, &calls);
        FOR_EACH (call, calls.items, calls.count) {
            const char *name = name_in(plan, *call, text);
            if (!name)
                continue;
            const char *target = plan_format(plan, "%s%s", plan_folder_of(plan, *file), name);
            struct candidate *program = native_add(
                plan, &suites, plan_format(plan, BUILD_FOLDER "/%s", target), *file, *call);
            string_list_printf(&program->build, BUILD " %s", plan_word(plan, "%s", target));
        }
    }
    native_add_stand_in(plan, &suites, BUILD_FOLDER "/", BUILD);
    /* Meson's build folder ignores itself. */
    string_list_printf(&plan->build, "meson setup --buildtype=debugoptimized%s " BUILD_FOLDER,
                       benchmark_options(plan));
    string_list_add(&plan->packages, "meson");
}

const struct project_kind meson_kind = {
    "Meson", "meson\\.build", NATIVE_SOURCES, NATIVE_INPUT, "\\bsubdir\\b", "gcc", propose};
