/* Which command a starter picks for a manifest. tests/cli/config/test_init.py runs them. */
#include "core/base/text.h"
#include "harness/config/config.h"
#include "harness/config/starter.h"
#include "tests/unit/support/unit.h"

struct guess {
    const char *files; /* separated by spaces */
    const char *manifest;
    const char *command; /* its start */
};

static struct config starter_for(const char *folder, const char *files, const char *manifest)
{
    AUTO(string_list) names = {0};
    string_list_split(&names, files, strlen(files), ' ');
    AUTO_FREE char *yaml = starter_config(&(struct starter_project){folder, &names, manifest});
    struct config config;
    struct error err;
    if (!config_parse(&config, "benchreg.yaml", yaml, strlen(yaml), &err))
        fail_msg("%s\nin:\n%s", err.message, yaml);
    return config;
}

static void assert_guesses(const struct guess *guesses, size_t count)
{
    FOR_EACH (guess, guesses, count) {
        AUTO(config) config = starter_for("tool", guess->files, guess->manifest);
        if (!string_starts_with(config.benchmarks->command.text, guess->command))
            fail_msg("`%s` is not `%s`, for:\n%s", config.benchmarks->command.text, guess->command,
                     guess->manifest);
    }
}

TEST(a_makefile_gives_the_program_that_its_first_goal_links)
{
    static const struct guess guesses[] = {
        {"Makefile", "app: a.o\n\tcc -o app a.o\n", "./app"},
        {"Makefile", "\ufeff# it\r\napp: a.o\r\n\tcc a.o -o $@\r\n", "./app"},
        {"GNUmakefile",
         ".PHONY: all\nB := out\nP = $(B)/app\nall: $(P)\n$(P): a.o\n\tcc -o $@ $^\n", "./out/app"},
        {"Makefile app.c", "all: app\n", "./app"},
        {"Makefile", "libx.a: a.o\n\tar rc $@ $^\n", "make --always-make"},
        {"Makefile", "all:\n\t$(MAKE) -C src\n", "make --always-make"},
        {"Makefile", "A = $(A)\nall: $(A)\n", "make --always-make"},
        {"Makefile", "a: b\nb: a\n", "make --always-make"},
        {"Makefile", "all: $(", "make --always-make"},
        {"Makefile", "", "make --always-make"},
        {"Makefile", NULL, "make --always-make"},
    };
    assert_guesses(guesses, COUNT_OF(guesses));
}

TEST(other_manifests_give_their_program_or_a_stand_in)
{
    static const struct guess guesses[] = {
        {"CMakeLists.txt Makefile", "add_executable(app a.c)", "build/bench/app"},
        {"CMakeLists.txt", "PROJECT(app C)\nADD_EXECUTABLE(\n  ${PROJECT_NAME}\n  a.c)",
         "build/bench/app"},
        {"CMakeLists.txt", "if(TESTS)\n  add_executable(t t.c)\nendif()", "cmake --build"},
        {"CMakeLists.txt", "add_executable(${NAME} a.c)", "cmake --build"},
        {"CMakeLists.txt", "add_executable(", "cmake --build"},
        {"Cargo.toml src/main.rs", "[package]\nname = \"my-app\"", "target/release/my-app"},
        {"Cargo.toml", "[package]\nname = \"x\"\n[[bin]]\nname='cli'", "target/release/cli"},
        {"Cargo.toml", "[package]\nname = \"library\"", "cargo build"},
        {"Cargo.toml", "[workspace]\nmembers = [\"a\"]", "cargo build"},
        {"go.mod main.go", "module example.invalid/x/app/v2\n", "bin/app"},
        {"go.mod", "module example.invalid/library\n", "go test"},
        {"README.md", NULL, "seq"},
    };
    assert_guesses(guesses, COUNT_OF(guesses));
}

TEST(no_name_from_the_project_becomes_yaml_or_shell_syntax)
{
    static const char *const names[] = {"a: b",   "$(id)", "`id`", "#a",  "*a",
                                        "{name}", "-a",    "",     "a\nb"};
    FOR_EACH (name, names, COUNT_OF(names)) {
        AUTO_FREE char *manifest = alloc_format("module %s", *name);
        AUTO(config) config = starter_for(*name, "go.mod main.go", manifest);
        assert_string_equal(config.name, "benchmarks");
        assert_false(config.benchmarks->command.uses_shell);
        assert_false(config.build.items->uses_shell);
    }
    AUTO(config) spaced = starter_for("My Tool", "", NULL);
    assert_string_equal(spaced.name, "My-Tool");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_makefile_gives_the_program_that_its_first_goal_links),
        cmocka_unit_test(other_manifests_give_their_program_or_a_stand_in),
        cmocka_unit_test(no_name_from_the_project_becomes_yaml_or_shell_syntax),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
