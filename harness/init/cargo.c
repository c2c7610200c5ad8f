/* Cargo: the benchmarks, programs and examples of each package. */
#include <string.h>

#include "harness/init/plan.h"

#define TARGET_FOLDER " --target-dir " BUILD_FOLDER
#define PROGRAMS BUILD_FOLDER "/release/"

struct package {
    const char *folder;
    const char *manifest;
    const char *name;
    const char *default_run;
    const char *flags; /* that choose it, in a workspace or outside one */
};

/* Those without which Cargo passes over the targets of these tables. */
static const char *feature_flag(struct plan *plan, char *const *tables, size_t count)
{
    AUTO(string_list) features = {0};
    FOR_EACH (table, tables, count)
        pattern_find_all(plan_find(plan, *table, "^\\h*required-features\\h*=\\h*" TOML_ITEMS),
                         TOML_ITEM, &features);
    string_list_sort_unique(&features);
    AUTO_FREE char *list = string_list_join(&features, ",");
    return features.count ? plan_format(plan, " --features %s", plan_word(plan, "%s", list)) : "";
}

static bool has_source(struct plan *plan, const struct package *package, const char *text)
{
    AUTO(string_list) files = {0};
    plan_grep(plan, plan_format(plan, "\\A\\Q%s\\E.*\\.rs$", package->folder), text, &files);
    FOR_EACH (file, files.items, files.count)
        if (string_equal(plan_owner_of(plan, *file, "Cargo.toml"), package->folder))
            return true;
    return false;
}

static void add_suite(struct plan *plan, const struct package *package)
{
    bool criterion = has_source(plan, package, "\\bcriterion_main!|\\bCriterion::default\\b");
    bool nightly = strstr(plan_read(plan, "rust-toolchain.toml"), "nightly") ||
                   strstr(plan_read(plan, "rust-toolchain"), "nightly");
    if (!criterion &&
        !has_source(plan, package,
                    nightly ? "\\bbenchmark_main!|#\\[bench\\]" : "\\bbenchmark_main!"))
        return;
    AUTO(string_list) tables = {0};
    pattern_find_all(package->manifest, TOML_TABLE("\\[bench\\]"), &tables);
    const char *command = plan_format(plan, "cargo bench%s%s", package->flags,
                                      feature_flag(plan, tables.items, tables.count));
    struct candidate *suite =
        plan_add(plan, package->name, plan_format(plan, "%sCargo.toml", package->folder), command);
    *(criterion ? &suite->harness : &suite->results) = criterion ? "criterion" : "libtest";
    string_list_printf(&suite->build, "%s --no-run", command);
}

/* `sort` is bin or example. */
static void add_program(struct plan *plan, const struct package *package, const char *sort,
                        const char *name, const char *features)
{
    const char *folder = string_equal(sort, "bin") ? "" : "examples/";
    struct candidate *program =
        plan_add(plan, name, plan_format(plan, "%s%s%s", package->folder, folder, name),
                 plan_word(plan, PROGRAMS "%s%s", folder, name));
    program->is_default = string_equal(name, package->default_run);
    if (!program->build.count)
        string_list_printf(&program->build, "cargo build --release%s%s --%s %s", package->flags,
                           features, sort, plan_word(plan, "%s", name));
}

static void add_programs(struct plan *plan, const struct package *package)
{
    AUTO(string_list) tables = {0};
    AUTO(string_list) claimed = {0};
    pattern_find_all(package->manifest, TOML_TABLE("\\[bin\\]"), &tables);
    FOR_EACH (table, tables.items, tables.count) {
        const char *name = plan_find(plan, *table, TOML_STRING("name"));
        const char *path = plan_find(plan, *table, TOML_STRING("path"));
        if (name)
            add_program(plan, package, "bin", name, feature_flag(plan, table, 1));
        string_list_printf(&claimed, "%s%s", package->folder, path ? path : "");
    }
    AUTO(string_list) files = {0};
    pattern_filter(&plan->files,
                   plan_format(plan,
                               "\\A\\Q%s\\E(?:src/main|(?:src/bin|examples)/[^/]+(?:/main)?)\\.rs$",
                               package->folder),
                   &files);
    FOR_EACH (file, files.items, files.count) {
        const char *inner = *file + strlen(package->folder);
        const char *name = plan_find(plan, inner, "(?:bin|examples)/([^/]+?)(?:/main)?\\.rs$");
        if (!string_list_contains(&claimed, *file))
            add_program(plan, package, inner[0] == 'e' ? "example" : "bin",
                        name ? name : package->name, "");
    }
}

static void propose(struct plan *plan)
{
    AUTO(string_list) manifests = {0};
    pattern_filter(&plan->files, "(?:^|/)Cargo\\.toml$", &manifests);
    FOR_EACH (file, manifests.items, manifests.count) {
        struct package package = {plan_folder_of(plan, *file),
                                  .manifest = plan_read(plan, "%s", *file)};
        const char *table = plan_find(plan, package.manifest, TOML_TABLE("package"));
        if (!(package.name = plan_find(plan, table, TOML_STRING("name"))))
            continue;
        package.default_run = plan_find(plan, table, TOML_STRING("default-run"));
        package.flags = *package.folder ? plan_format(plan, TARGET_FOLDER " --manifest-path %s",
                                                      plan_word(plan, "%s", *file))
                                        : TARGET_FOLDER;
        plan->name = *package.folder ? plan->name : package.name;
        add_suite(plan, &package);
        add_programs(plan, &package);
    }
    struct candidate *stand_in = plan_add_stand_in(
        plan, PROGRAMS "examples/" CONFIG_BLANK,
        "the name of a program that you add to examples/, which uses the library");
    string_list_add(&stand_in->build, "cargo build --release" TARGET_FOLDER " --examples");
    string_list_add(&plan->build, MAKE_BUILD_FOLDER);
    string_list_assign(&plan->env, "CARGO_PROFILE_RELEASE_DEBUG", "1");
    string_list_assign(&plan->env, "CARGO_PROFILE_RELEASE_STRIP", "none");
}

const struct project_kind cargo_kind = {"Cargo",
                                        "Cargo\\.toml",
                                        "\\.rs$",
                                        "\\b(?:args(?:_os)?\\s*\\(|(?:stdin|clap|structopt|argh|"
                                        "lexopt|pico_args|bpaf|gumdrop|xflags|docopt|TcpListener|"
                                        "serve|HttpServer)\\b)",
                                        .image = "rust",
                                        .propose = propose};
