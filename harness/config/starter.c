#include "harness/config/starter.h"

#include <string.h>

#include "core/base/text.h"
#include "harness/config/manifest.h"
#include "harness/config/scalar.h"

extern const char embedded_starter_program_yaml[];
extern const char embedded_starter_stand_in_yaml[];
extern const char embedded_starter_generic_yaml[];

#define CMAKE_BUILD                                                                                \
    "cmake -S . -B build/bench -DCMAKE_BUILD_TYPE=Release && cmake --build build/bench -j2"

/* {name} stands for the program's. */
struct recipe {
    const char *build;
    const char *name; /* of the benchmark; NULL: the program's */
    const char *command;
};

/* A Makefile comes last, because it often only wraps one of the others. */
static const struct project_kind {
    const char *manifests[4];
    char *(*find_program)(const struct starter_project *project);
    struct recipe program;
    struct recipe stand_in;
} kinds[] = {
    {{"Cargo.toml"},
     manifest_cargo_program,
     {"cargo build --release --target-dir target", NULL, "target/release/{name}"},
     {"cargo fetch", "build",
      "cargo build --release --target-dir \"$TMPDIR/target\" && rm -r \"$TMPDIR/target\""}},
    {{"go.mod"},
     manifest_go_program,
     {"go build -o bin/{name} .", NULL, "bin/{name}"},
     {"go mod download", "go-benchmarks", "go test -run=NONE -bench=. -benchtime=1x ./..."}},
    {{"CMakeLists.txt"},
     manifest_cmake_program,
     {CMAKE_BUILD, NULL, "build/bench/{name}"},
     {CMAKE_BUILD, "build", "cmake --build build/bench --clean-first"}},
    {{"GNUmakefile", "makefile", "Makefile"},
     manifest_make_program,
     {"make", NULL, "./{name}"},
     {"make", "build", "make --always-make"}},
};

static const struct project_kind *find_kind(const struct string_list *files, const char **manifest)
{
    FOR_EACH (kind, kinds, COUNT_OF(kinds)) {
        for (const char *const *name = kind->manifests; *name; name++) {
            *manifest = *name;
            if (string_list_contains(files, *name))
                return kind;
        }
    }
    *manifest = NULL;
    return NULL;
}

const char *starter_manifest_name(const struct string_list *files)
{
    const char *manifest;
    find_kind(files, &manifest);
    return manifest;
}

static void fill(char **text, const char *placeholder, const char *value)
{
    struct text filled = {0};
    const char *rest = *text;
    for (const char *found; (found = strstr(rest, placeholder)); rest = found + strlen(placeholder))
        text_printf(&filled, "%.*s%s", (int)(found - rest), rest, value);
    text_append(&filled, rest);
    alloc_replace(text, text_take(&filled));
}

/* Only names that mean themselves to both YAML and the shell are written into a starter. */
static bool is_safe_name(const char *name)
{
    AUTO_FREE char *prefixed = alloc_format("_%s", name);
    return *name && !strchr("-/", *name) && scalar_is_identifier(prefixed, "-+./");
}

char *starter_config(const struct starter_project *project)
{
    const char *manifest;
    const struct project_kind *kind = find_kind(project->files, &manifest);
    AUTO_FREE char *program = kind && project->manifest ? kind->find_program(project) : NULL;
    bool known = program && is_safe_name(program);
    char *yaml = alloc_string(!kind   ? embedded_starter_generic_yaml
                              : known ? embedded_starter_program_yaml
                                      : embedded_starter_stand_in_yaml);
    if (kind) {
        const struct recipe *recipe = known ? &kind->program : &kind->stand_in;
        fill(&yaml, "{manifest}", manifest);
        fill(&yaml, "{build}", recipe->build);
        fill(&yaml, "{command}", recipe->command);
        fill(&yaml, "{name}", known ? program : recipe->name);
    }
    AUTO_FREE char *suite = alloc_string(project->folder_name ? project->folder_name : "");
    fill(&suite, " ", "-");
    fill(&yaml, "{suite}", is_safe_name(suite) ? suite : "benchmarks");
    return yaml;
}
