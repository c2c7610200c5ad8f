/* Python: a venv in each revision's own tree, with pytest-benchmark's tests or a program. */
#include <string.h>

#include "harness/init/plan.h"

#define VENV BUILD_FOLDER "/venv"
#define PYTHON VENV "/bin/python"
#define PLUGIN "pytest[-_]benchmark"
#define INPUT                                                                                      \
    "\\b(?:argv|argparse|optparse|click|typer|fire|docopt|absl|cleo|cyclopts|plac|argh|hydra|"     \
    "stdin|fileinput|flask|uvicorn|django|serve_forever)\\b|\\binput\\(|\\bopen\\(0"
/* What the sources alone do not give: dependencies, extensions or generated files. */
#define NEEDS_INSTALLING                                                                           \
    "^\\h*dependencies\\h*=\\s*\\[(?:\\s|#.*)*+[\"']|install_requires(?!\\h*=\\h*\\[\\h*\\])|"     \
    "tool\\.poetry\\.dependencies|^\\h*dynamic\\h*=|ext[-_]modules|maturin|scikit.build|mesonpy|"  \
    "(?i:cython)|setuptools.scm|cffi"

static bool add_suite(struct plan *plan, const char *python)
{
    AUTO(string_list) files = {0};
    AUTO(string_list) places = {0};
    plan_grep(plan, "\\.py$", "\\bdef (?:test|bench)\\w*\\((?:[^)]*?[\\s,])??benchmark\\s*[,:)]",
              &files);
    /* Collecting a folder of ordinary tests takes time, and needs what those import. */
    FOR_EACH (file, files.items, files.count) {
        const char *folder = plan_folder_of(plan, *file);
        bool whole = pattern_matches(folder, BENCHMARK_PATH) &&
                     pattern_matches(*file, "/test_[^/]*$|_test\\.py$");
        string_list_add(&places, plan_word(plan, "%s", whole ? folder : *file));
    }
    string_list_sort_unique(&places);
    AUTO_FREE char *list = string_list_join(&places, " ");
    if (files.count)
        plan_add(plan, plan->name, files.items[0],
                 plan_format(plan, "%s -m pytest %s", python, list))
            ->harness = "pytest-benchmark";
    return files.count;
}

static void add_entry_points(struct plan *plan, const char *manifests, bool installed)
{
    AUTO(string_list) tables = {0};
    AUTO(string_list) entries = {0};
    pattern_find_all(manifests, TOML_TABLE("(?:project|tool\\.poetry)\\.scripts"), &tables);
    pattern_find_all(manifests, "console_scripts[\"']?\\h*[:=]\\s*(\\[[^]]*|.*(?:\\n\\h+.*)*)",
                     &tables);
    FOR_EACH (table, tables.items, tables.count)
        pattern_find_all(*table, "#.*+(*SKIP)(*F)|([\\w.-]++[\"']?\\h*=\\h*[\"']?[\\w.]+:[\\w.]+)",
                         &entries);
    FOR_EACH (entry, entries.items, entries.count) {
        const char *name = plan_find(plan, *entry, "\\A([\\w.-]+)");
        const char *function = strrchr(*entry, ':') + 1;
        const char *command =
            installed ? plan_word(plan, VENV "/bin/%s", name)
                      : plan_format(plan, PYTHON " -c \"from %s import %.*s; exit(%s())\"",
                                    plan_find(plan, *entry, "([\\w.]+):"),
                                    (int)strcspn(function, "."), function, function);
        plan_add(plan, name, name, command)->is_default = entries.count == 1;
    }
}

static void add_scripts(struct plan *plan, const char *python)
{
    AUTO(string_list) files = {0};
    pattern_filter(&plan->files, "\\A(?:src/)?\\w+/__main__\\.py$", &files);
    FOR_EACH (file, files.items, files.count) {
        const char *name = plan_name_of(plan, plan_folder_of(plan, *file));
        plan_add(plan, name, *file, plan_format(plan, "%s -m %s", python, name));
    }
    string_list_release(&files);
    /* A module that only defines things would seem to run well. */
    plan_grep(plan, "\\A(?:src/|bench\\w*/)?(?!setup\\.py|__|conftest|noxfile)[^/]+\\.py$",
              "^if __name__\\h*==|^(?:print|main)\\(|^for\\h", &files);
    AUTO(string_list) sources = {0};
    pattern_filter(&plan->files, "\\.py$", &sources);
    FOR_EACH (file, files.items, files.count) {
        const char *name = plan_find(plan, *file, "([^/]+)\\.py$");
        /* Any other may be a chore, such as making a release. */
        if (sources.count == 1 || string_equal(name, plan->name) ||
            pattern_matches(name, "\\A(?:main|cli|app)\\z") ||
            pattern_matches(*file, BENCHMARK_PATH))
            plan_add(plan, name, *file,
                     plan_format(plan, "%s %s", python, plan_word(plan, "%s", *file)));
    }
    plan_add_stand_in(plan, plan_format(plan, "%s " CONFIG_BLANK, python),
                      "a script that uses the package, or -c and a line of Python");
}

static bool has_src(const struct plan *plan)
{
    AUTO(string_list) files = {0};
    pattern_filter(&plan->files, "\\Asrc/.*\\.py$", &files);
    return files.count && !plan_has(plan, "src/__init__.py");
}

/* pytest-benchmark, with whatever the project lists beside it for its tests. */
static const char *test_requirements(struct plan *plan, const char *manifests)
{
    AUTO(string_list) files = {0};
    plan_grep(plan, "requirements[^/]*(?:/[^/]*)?\\.txt$", PLUGIN, &files);
    if (files.count)
        return string_equal(files.items[0], "requirements.txt")
                   ? ""
                   : plan_format(plan, " -r %s", plan_word(plan, "%s", files.items[0]));
    AUTO(string_list) arrays = {0};
    AUTO(string_list) listing = {0};
    AUTO(string_list) items = {0};
    pattern_find_all(manifests, "[=:]\\h*" TOML_ITEMS, &arrays);
    pattern_filter(&arrays, PLUGIN, &listing);
    if (listing.count)
        pattern_find_all(plan_replace(plan, listing.items[0], "\\{[^}]*\\}", ""), TOML_ITEM,
                         &items);
    const char *words = "";
    FOR_EACH (item, items.items, items.count)
        if (!string_starts_with(*item, plan_format(plan, "%s[", plan->name)))
            words = plan_format(plan, "%s %s", words, plan_word(plan, "%s", *item));
    return *words ? words : " pytest-benchmark";
}

static bool needs_installing(struct plan *plan, const char *manifests)
{
    AUTO(string_list) sources = {0};
    pattern_filter(&plan->files, "\\.py$", &sources);
    return (plan_has(plan, "setup.py") ||
            pattern_matches(manifests, "^\\[(?:project|build-system|tool\\.poetry)\\]")) &&
           (pattern_matches(manifests, NEEDS_INSTALLING) ||
            (!has_src(plan) && pattern_matches(manifests, "package[-_]dir|\\bwhere\\h*=")) ||
            plan_any_mentions(plan, &sources, "importlib(?:[._]| import )metadata|pkg_resources"));
}

/* Returns whether the project itself gets installed. That is editable, from the side's own tree. */
static bool add_build(struct plan *plan, const char *manifests, const char *for_tests)
{
    struct string_list *build = &plan->build;
    string_list_add(build, MAKE_BUILD_FOLDER);
    if (plan_has(plan, "uv.lock")) {
        plan->installer = "python3 -m pip install uv";
        string_list_add(build, "UV_PROJECT_ENVIRONMENT=\"$PWD/" VENV "\" uv sync --frozen");
        if (*for_tests)
            string_list_printf(build, "uv pip install --python " PYTHON "%s", for_tests);
        return pattern_matches(manifests, "^\\[build-system\\]|^package\\h*=\\h*true");
    }
    if (plan_has(plan, "poetry.lock")) {
        plan->installer = "python3 -m pip install poetry";
        string_list_add(build, "python3 -m venv " VENV);
        string_list_add(build, ". " VENV "/bin/activate && poetry install --no-interaction");
        if (*for_tests)
            string_list_printf(build, PYTHON " -m pip install%s", for_tests);
        return !pattern_matches(manifests, "^package-mode\\h*=\\h*false");
    }
    bool installed = needs_installing(plan, manifests);
    const char *wanted = plan_format(
        plan, "%s%s%s", plan_has(plan, "requirements.txt") ? " -r requirements.txt" : "",
        installed ? " -e ." : "", for_tests);
    string_list_printf(build, "python3 -m venv --system-site-packages%s " VENV,
                       *wanted ? "" : " --without-pip");
    if (*wanted)
        string_list_printf(build, PYTHON " -m pip install%s", wanted);
    if (!installed)
        plan->build_remark = "The project runs from its sources. If it comes to need installing, "
                             "give the venv pip, and add `" PYTHON " -m pip install -e .`";
    return installed;
}

static void run_from_sources(struct plan *plan)
{
    string_list_assign(&plan->env, "PYTHONPATH", has_src(plan) ? "src:." : ".");
}

static void propose(struct plan *plan)
{
    const char *manifests = plan_format(plan, "%s\n%s\n%s", plan_read(plan, "pyproject.toml"),
                                        plan_read(plan, "setup.cfg"), plan_read(plan, "setup.py"));
    const char *name = plan_find(plan, manifests, "(?:^|\\()\\h*name\\h*=\\h*[\"']?([\\w.-]+)");
    plan->name = name ? name : plan->name;
    bool has_suite = add_suite(plan, PYTHON);
    bool installed =
        add_build(plan, manifests, has_suite ? test_requirements(plan, manifests) : "");
    if (!installed)
        run_from_sources(plan);
    add_entry_points(plan, manifests, installed);
    add_scripts(plan, PYTHON);
}

/* Nothing says what they need, so they get the user's own interpreter. */
static void propose_scripts(struct plan *plan)
{
    run_from_sources(plan);
    add_suite(plan, "python3");
    add_scripts(plan, "python3");
}

const struct project_kind python_kind = {
    "Python",          "pyproject\\.toml|setup\\.(?:py|cfg)|requirements\\.txt",
    "\\.py$",          INPUT,
    .image = "python", .propose = propose};
const struct project_kind python_scripts_kind = {
    "Python", NULL, "\\.py$", INPUT, .image = "python", .propose = propose_scripts};
