/* Node: node_modules in each revision's own tree, with a suite, a script or a `bin` entry. */
#include <jansson.h>
#include <string.h>

#include "harness/init/plan.h"

#define SOURCES "\\.[cm]?[jt]sx?$"
#define INPUT                                                                                      \
    "\\b(?:argv|parseArgs|commander|yargs|meow|cac|oclif|citty|clipanion|cleye|stdin)\\b|"         \
    "\\.listen\\(|readFileSync\\(0"
/* A module that only exports things would seem to run well. */
#define ONLY_EXPORTS                                                                               \
    "(?s)\\A(?!.*(?:require\\.main|import\\.meta\\.main)).*(?:^export\\b|\\bexports\\b)"

/* By the file that shows which is in use. The last needs none. */
static const struct manager {
    const char *file;
    const char *name;
    const char *install;
    const char *exec;
    const char *build_all; /* every package of a workspace that has a build script */
    const char *installer;
} managers[] = {
    {"pnpm-lock.yaml", "pnpm", "install --frozen-lockfile", "pnpm exec",
     "pnpm -r --if-present run build", "npm install --global pnpm"},
    {".yarnrc.yml", "yarn", "install --immutable", "yarn",
     "yarn workspaces foreach --all --topological run build", "corepack enable"},
    {"yarn.lock", "yarn", "install --frozen-lockfile", "yarn -s", "yarn workspaces run build",
     NULL},
    {"package-lock.json", "npm", "ci --no-audit --no-fund", "npx --no --",
     "npm run build --workspaces --if-present", NULL},
    {NULL, "npm", "install --no-package-lock --no-audit --no-fund", "npx --no --",
     "npm run build --workspaces --if-present", NULL},
};

static void add_file(struct plan *plan, const char *name, const char *folder, const char *file)
{
    const char *path =
        plan_format(plan, "%s%s", folder, file + (string_starts_with(file, "./") ? 2 : 0));
    plan_add(plan, name, path, plan_format(plan, "node %s", plan_word(plan, "%s", path)));
}

static void add_scripts(struct plan *plan)
{
    AUTO(string_list) files = {0};
    plan_grep(plan, "\\.[cm]?js$", "(?:require\\(|from\\h*)[\"']benchmark[\"']", &files);
    FOR_EACH (file, files.items, files.count)
        plan_add(plan, plan_find(plan, *file, "([^/]*)\\.\\w+$"), *file,
                 plan_format(plan, "node %s", plan_word(plan, "%s", *file)))
            ->results = "benchmarkjs";
    string_list_release(&files);
    plan_grep(plan, "\\A(?:bench\\w*/[^/]+|bench[^/]*|(?:src/)?(?:main|cli|index|app))\\.[cm]?js$",
              "(?s)\\A(?!" ONLY_EXPORTS "|.*vitest).*\\S", &files);
    FOR_EACH (file, files.items, files.count)
        add_file(plan, plan_find(plan, *file, "([^/]*)\\.\\w+$"), "", *file);
    plan_add_stand_in(plan, "node " CONFIG_BLANK,
                      "a script that uses the package, or -e and a line of JavaScript");
}

static void add_bins(struct plan *plan, json_t *package, const char *folder)
{
    const char *name = json_string_value(json_object_get(package, "name"));
    name = name ? plan_format(plan, "%s", basename(name)) : plan_name_of(plan, folder);
    plan->name = *folder ? plan->name : name;
    json_t *bin = json_object_get(package, "bin"), *value;
    if (json_is_string(bin))
        add_file(plan, name, folder, json_string_value(bin));
    const char *key;
    json_object_foreach (bin, key, value) {
        if (json_is_string(value))
            add_file(plan, key, folder, json_string_value(value));
    }
    json_t *scripts = json_object_get(package, "scripts");
    json_object_foreach (scripts, key, value) {
        const char *file =
            plan_find(plan, json_string_value(value), "\\Anode ([\\w./][\\w./-]*)\\z");
        if (file && (pattern_matches(key, BENCHMARK_PATH) || string_equal(key, "start")) &&
            !pattern_matches(plan_read(plan, "%s%s", folder, file), ONLY_EXPORTS))
            add_file(plan, string_equal(key, "start") ? name : key, folder, file);
    }
}

/* Version 5 has another flag, and gives `bench` to a test as a fixture. A manifest may leave the
 * version to a catalogue. */
static const char *vitest_flag(struct plan *plan, const char *package, const char *file)
{
    return pattern_matches(plan_read(plan, "%spackage.json", package),
                           "\"vitest\"\\s*:\\s*\"[~^>=]*(?:[5-9]|\\d\\d)") ||
                   pattern_matches(plan_read(plan, "%s", file),
                                   "\\(\\s*\\{[^{}]*\\bbench\\b[^{}]*\\}\\s*\\)\\s*=>")
               ? "--reporter=json --outputFile"
               : "--outputJson";
}

static void add_vitest(struct plan *plan, const struct manager *manager)
{
    AUTO(string_list) files = {0};
    AUTO(string_list) packages = {0};
    plan_grep(plan, "\\.bench(?:mark)?" SOURCES, "\\bbench\\b", &files);
    FOR_EACH (file, files.items, files.count) {
        const char *package = string_or_empty(plan_owner_of(plan, *file, "package.json"));
        if (!strstr(plan_read(plan, "%spackage.json", package), "\"vitest\""))
            package = "";
        if (string_list_contains(&packages, package) ||
            !strstr(plan_read(plan, "%spackage.json", package), "\"vitest\""))
            continue;
        string_list_add(&packages, package);
        struct candidate *suite =
            plan_add(plan, plan_name_of(plan, package), *file,
                     plan_format(plan, "%s vitest bench --run %s \"$TMPDIR/vitest.json\"",
                                 manager->exec, vitest_flag(plan, package, *file)));
        suite->cwd = package;
        suite->results = "vitest";
        suite->results_file = "$TMPDIR/vitest.json";
    }
}

static void propose(struct plan *plan)
{
    const struct manager *manager = managers;
    while (manager->file && !plan_has(plan, "%s", manager->file))
        manager++;
    plan->installer = manager->installer;
    string_list_printf(&plan->build, "%s %s", manager->name, manager->install);

    bool is_workspace = plan_has(plan, "pnpm-workspace.yaml") ||
                        strstr(plan_read(plan, "package.json"), "\"workspaces\"");
    AUTO(string_list) manifests = {0};
    pattern_filter(&plan->files, is_workspace ? "(?:^|/)package\\.json$" : "\\Apackage\\.json$",
                   &manifests);
    const char *build = NULL;
    FOR_EACH (file, manifests.items, manifests.count) {
        json_t *package = json_loads(plan_read(plan, "%s", *file), 0, NULL);
        bool is_top = !strchr(*file, '/');
        if (json_object_get(json_object_get(package, "scripts"), "build") && (is_top || !build))
            build = is_top ? plan_format(plan, "%s run build", manager->name) : manager->build_all;
        add_bins(plan, package, plan_folder_of(plan, *file));
        json_decref(package);
    }
    if (build)
        string_list_add(&plan->build, build);
    add_vitest(plan, manager);
    add_scripts(plan);
}

const struct project_kind node_kind = {"Node",
                                       "package\\.json|pnpm-workspace\\.yaml",
                                       SOURCES,
                                       INPUT,
                                       "\"workspaces\"|^packages:",
                                       "node:lts",
                                       propose};
const struct project_kind node_scripts_kind = {
    "Node", NULL, SOURCES, INPUT, .image = "node:lts", .propose = add_scripts};
