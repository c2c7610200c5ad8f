/* From a function's name and a patch to the lines of source that they mean. */
#include <string.h>

#include "adapters/git/diff.h"
#include "core/profile/definitions.h"
#include "harness/report/profile/short_name.h"
#include "tests/unit/support/unit.h"

static void assert_defines(const char *source, const char *expected)
{
    AUTO(definitions) definitions = {0};
    definitions_find(source, &definitions);
    AUTO(text) found = {0};
    FOR_EACH (each, definitions.items, definitions.count)
        text_printf(&found, "%s%s %u-%u", found.length ? ", " : "", each->name, each->first_line,
                    each->last_line);
    assert_string_equal(text_string(&found), expected);
}

TEST(definitions_are_found_in_each_style_and_calls_are_not)
{
    assert_defines("int declared(void);\n"
                   "static const int table[] = {\n    1,\n};\n"
                   "/* not(this) {\nnor(this) { */\n"
                   "static int\nparse (int a,\n       int b)\n{\n"
                   "#if X\n    call(a,\n         b);\n#endif\nout:\n    if (g(a)) {\n    }\n}\n\n"
                   "__attribute__((noinline)) void brief(void) { call(); }\n"
                   "char buffer[9];\n",
                   "table 2-4, parse 8-18, brief 20-20, buffer 21-21");
    assert_defines("\xef\xbb\xbfvoid f()\r\n{\r\nout:\r\n\tg();\r\n}\r\n\r\n", "f 1-5");
    assert_defines("class A : public B {\npublic:\n    A(int x)\n        : x(x) {}\n"
                   "    std::vector<int> get() const {\n        return f(x);\n    }\n};\n",
                   "A 3-4, get 5-7");
    assert_defines("class A(Base):\n    def run(self):\n        work(1)\n\n        more()\n\n"
                   "def main():\n    A().run()\nmain()\n",
                   "run 2-5, main 7-8");
    assert_defines("impl<T> A<T> {\n    pub(crate) fn get<U>(\n        &self,\n    ) -> u8 {\n"
                   "        if check(1) {\n        }\n    }\n}\nstatic TABLE: [u8; 1] = [0];\n",
                   "get 2-7, TABLE 9-9");
    assert_defines("func (r *Reader) Next(n int) (int, error) {\n\tgo f(n)\n}\n", "Next 1-3");
    assert_defines("const sum = (a) => {\n  a.each(x => {\n  });\n};\nfunction go(a) {\n}\n",
                   "sum 1-4, go 5-6");
    assert_defines("public class A {\n  @Test(1) int run(int a)\n      throws E {\n  }\n}\n",
                   "run 2-4");
}

TEST(a_profiles_name_leads_to_its_own_definition_and_to_no_namesake)
{
    AUTO(definitions) definitions = {0};
    definitions_find(
        "void Lexer::run(int) {}\nstruct Parser {\n  void run() {}\n};\nvoid go() {}\n",
        &definitions);
    static const struct {
        const char *function;
        unsigned line; /* 0: none */
    } cases[] = {{"ns::Lexer<std::pair<int, char>>::run(int) const", 1},
                 {"Parser.run", 3},
                 {"Writer::run()", 0},
                 {"(anonymous namespace)::go()", 5},
                 {"<app::A as core::Go>::go::{{closure}}", 5},
                 {"main.(*T).go", 5},
                 {"go.constprop.0", 5},
                 {"go.isra.0.cold", 5},
                 {"go.llvm.123", 5},
                 {"gone", 0},
                 {"[kernel]", 0}};
    FOR_EACH (each, cases, COUNT_OF(cases)) {
        AUTO(source_name) name = source_name_of(each->function);
        unsigned line = 0;
        FOR_EACH (definition, definitions.items, definitions.count)
            line += source_name_is_of(&name, definition) ? definition->first_line : 0;
        if (line != each->line)
            fail_msg("%s is at line %u", each->function, line);
    }
}

TEST(a_patch_gives_paths_and_lines_whatever_its_lines_say)
{
    AUTO(git_diff) diff = {0};
    git_diff_parse("diff --git a/x b/y\n--- \"a/\\303\\251\\t\\\"x\"\n+++ b/y z\t\n"
                   "@@ -3,2 +3 @@ f\n--- a/no\n-b\n+++ b/no\n@@ -9,0 +9,2 @@\n+d\n+e\n"
                   "@@ -20 +20,0 @@\n-f\n"
                   "diff --git a/gone b/gone\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n",
                   &diff);
    assert_int_equal(diff.count, 2);
    const struct changed_file *file = git_diff_file(&diff, DIFF_NEW, "y z");
    assert_string_equal(file->paths[DIFF_OLD], "é\t\"x");
    assert_null(git_diff_file(&diff, DIFF_OLD, "gone")->paths[DIFF_NEW]);
    static const unsigned follows[][2] = {{2, 2}, {3, 0},   {4, 0},  {5, 4},
                                          {9, 8}, {10, 11}, {20, 0}, {21, 21}};
    FOR_EACH (pair, follows, COUNT_OF(follows))
        assert_int_equal(changed_file_follow(file, (*pair)[0]), (*pair)[1]);
    assert_null(changed_file_hunk(file, DIFF_NEW, 4, 8));
    assert_null(changed_file_hunk(file, DIFF_NEW, 11, 99));
    assert_non_null(changed_file_hunk(file, DIFF_NEW, 10, 10));
}

TEST(a_long_name_keeps_what_tells_it_apart)
{
    static const char *const names[][2] = {
        {"std::vector<int>::at(unsigned long)", "std::vector<int>::at(unsigned long)"},
        {"app::Table<std::basic_string<char, std::char_traits<char>>, std::allocator<app::Row>>::"
         "operator<<(std::basic_string<char> const&)",
         "app::Table<…>::operator<<(…)"},
        {"<hashbrown::map::HashMap<alloc::string::String, fn(u8) -> u8, app::Hasher> as "
         "app::Fill>::fill",
         "<hashbrown::map::HashMap<…> as app::Fill>::fill"},
        {"github.com/Owner/tool/v2/internal/lex.(*Scanner).next", "lex.(*Scanner).next"},
        {"github.com/owner/tool/v2.Parse.func1", "tool/v2.Parse.func1"},
        {"gopkg.in/yaml%2ev3.Marshal", "yaml%2ev3.Marshal"},
        {"example.com/set.Of[example.com/app/rows.Row]", "set.Of[example.com/app/rows.Row]"},
        {"net/http.(*conn).serve", "net/http.(*conn).serve"},
        {"example.com/", "example.com/"},
        {"./src/app.js", "./src/app.js"},
        {"main.operator/(int, int)", "main.operator/(int, int)"},
        {"app.Job$$Lambda/0x1.run", "app.Job$$Lambda/0x1.run"}};
    FOR_EACH (pair, names, COUNT_OF(names))
        assert_string_equal(short_name((*pair)[0]).text, (*pair)[1]);
    AUTO(text) plain = {0};
    text_repeat(&plain, "€", 99);
    text_append(&plain, "_end");
    struct figure shown = short_name(plain.data);
    assert_true(strlen(shown.text) < 80 && strstr(shown.text, "€…€") &&
                string_ends_with(shown.text, "_end"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(definitions_are_found_in_each_style_and_calls_are_not),
        cmocka_unit_test(a_profiles_name_leads_to_its_own_definition_and_to_no_namesake),
        cmocka_unit_test(a_patch_gives_paths_and_lines_whatever_its_lines_say),
        cmocka_unit_test(a_long_name_keeps_what_tells_it_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
