/* Go: the benchmarks and the main packages of each module. */
#include <string.h>

#include "harness/init/plan.h"

/* Go passes over a folder whose name starts with _. */
#define BUILT "\\A(?!(?:.*/)?_)"

/* The last part of its path, but for a version, as in tool/v2. */
static const char *module_name(struct plan *plan, const char *module)
{
    const char *name =
        plan_find(plan, plan_read(plan, "%sgo.mod", module),
                  "^module\\h+\"?(?:\\S*?/){0,1}?([^\\s/\"]+)(?:/v\\d+)?(?![^\\s\"])");
    return name ? name : plan_name_of(plan, module);
}

static void add_suites(struct plan *plan)
{
    AUTO(string_list) files = {0};
    AUTO(string_list) modules = {0};
    plan_grep(plan, BUILT ".*_test\\.go$", "^func Benchmark\\w*\\(\\w+ \\*testing\\.B\\)", &files);
    FOR_EACH (file, files.items, files.count) {
        const char *module = plan_owner_of(plan, *file, "go.mod");
        if (!module || string_list_contains(&modules, module))
            continue;
        string_list_add(&modules, module);
        struct candidate *suite =
            plan_add(plan, module_name(plan, module), *file, "go test -bench=. ./...");
        suite->cwd = module;
        suite->harness = "go";
    }
}

static void add_programs(struct plan *plan)
{
    AUTO(string_list) files = {0};
    plan_grep(plan, BUILT ".*(?<!_test)\\.go$",
              "(?s)\\A(?!.*^//(?:go:build| \\+build) (?:ignore|tools))"
              "(?=.*^package main\\b).*^func main\\(",
              &files);
    FOR_EACH (file, files.items, files.count) {
        const char *module = plan_owner_of(plan, *file, "go.mod");
        /* Only a workspace can build another module from here. */
        if (!module || (*module && !plan_has(plan, "go.work")))
            continue;
        const char *package = plan_folder_of(plan, *file + strlen(module));
        const char *name = *package ? plan_name_of(plan, package) : module_name(plan, module);
        const char *path = plan_word(plan, BUILD_FOLDER "/%s", name);
        struct candidate *program = plan_add(plan, name, *file, path);
        if (program->build.count)
            continue;
        string_list_add(&program->build, MAKE_BUILD_FOLDER);
        /* With no commit stamped in it, the same code gives the same program. */
        string_list_printf(&program->build, "go build -buildvcs=false -o %s %s", path,
                           plan_word(plan, "./%s%s", module, package));
    }
}

static void propose(struct plan *plan)
{
    plan->name = module_name(plan, "");
    add_suites(plan);
    add_programs(plan);
    plan_add_stand_in(plan, "go test -bench=" CONFIG_BLANK " ./...",
                      "a dot, once a _test.go file has a `func BenchmarkName(b *testing.B)`")
        ->harness = "go";
}

const struct project_kind go_kind = {
    "Go",
    "go\\.(?:mod|work)",
    "\\.go$",
    "\\bos\\.(?:Args|Stdin)\\b|\\bfmt\\.Scan|flag\"|/"
    "(?:cobra|kong|kingpin|go-flags|go-arg|docopt-go)\\b|urfave/cli|"
    "\\.Listen|gin-gonic|labstack/echo",
    .image = "golang",
    .propose = propose};
