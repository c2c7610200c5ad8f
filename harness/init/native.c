#include "harness/init/native.h"

#include <string.h>

#define CXX_SOURCES "\\.(?:cc|cpp|cxx)$"

void native_suites_find(const struct plan *plan, struct native_suites *suites)
{
    plan_grep(plan, CXX_SOURCES, "benchmark/benchmark\\.h|\\bbenchmark::State\\b", &suites->google);
    plan_grep(plan, CXX_SOURCES, "^\\h*+BENCHMARK(?:_ADVANCED)?\\h*\\(\\h*\"", &suites->catch2);
}

void native_suites_release(struct native_suites *suites)
{
    string_list_release(&suites->google);
    string_list_release(&suites->catch2);
}

/* The source that the definition names, or whose object it does. */
static const char *named_source(struct plan *plan, const struct string_list *sources,
                                const char *manifest, const char *definition)
{
    const char *folder = plan_folder_of(plan, manifest);
    FOR_EACH (source, sources->items, sources->count) {
        const char *inner = *source + (string_starts_with(*source, folder) ? strlen(folder) : 0);
        if (pattern_matches(definition, "(?:^|[\\s\"'(]|[}.]/)\\Q%.*s\\E\\.(?:o|c)",
                            (int)(strrchr(inner, '.') - inner), inner))
            return *source;
    }
    return NULL;
}

static void use_google_benchmark(struct plan *plan, struct candidate *suite)
{
    suite->harness = "google-benchmark";
    if (!string_list_contains(&plan->packages, "libbenchmark-dev"))
        string_list_add(&plan->packages, "libbenchmark-dev");
}

struct candidate *native_add(struct plan *plan, const struct native_suites *suites,
                             const char *path, const char *manifest, const char *definition)
{
    const char *command = plan_word(plan, "%s%s", strchr(path, '/') ? "" : "./", path);
    const char *catch2 = named_source(plan, &suites->catch2, manifest, definition);
    if (catch2) /* That tag hides a test until it is asked for. */
        command = plan_format(
            plan, "%s%s --benchmark-samples 20", command,
            strstr(plan_read(plan, "%s", catch2), "[!benchmark]") ? " '[!benchmark]'" : "");
    const char *place = plan_format(plan, "%s%s", plan_folder_of(plan, manifest), basename(path));
    struct candidate *program = plan_add(plan, basename(path), place, command);
    if (catch2)
        program->results = "catch2";
    else if (named_source(plan, &suites->google, manifest, definition) ||
             (suites->google.count && pattern_matches(place, BENCHMARK_PATH) &&
              pattern_matches(definition, "benchmark::|-lbenchmark|benchmark_(?:main|dep)")))
        use_google_benchmark(plan, program);
    return program;
}

void native_add_stand_in(struct plan *plan, const struct native_suites *suites, const char *folder,
                         const char *build)
{
    bool lacks_suite = suites->google.count;
    FOR_EACH (candidate, plan->candidates, plan->candidate_count)
        lacks_suite &= !candidate->harness;
    struct candidate *stand_in =
        plan_add_stand_in(plan, plan_format(plan, "%s" CONFIG_BLANK, folder),
                          lacks_suite ? plan_format(plan, "the program that is built from %s",
                                                    suites->google.items[0])
                                      : "a program that the build makes, and its arguments");
    string_list_add(&stand_in->build, build);
    if (lacks_suite) {
        stand_in->source = plan_format(plan, "%s", suites->google.items[0]);
        use_google_benchmark(plan, stand_in);
    }
}

bool native_enables_benchmarks(const char *option)
{
    return pattern_matches(option, "(?i)bench") &&
           !pattern_matches(option, "(?i)(?<![a-z])(?:no|disable|skip|without|system|external|"
                                    "install|only)(?![a-z])|^BENCHMARK_");
}
