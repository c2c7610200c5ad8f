#include "adapters/symbols/perf_map.h"
#include "core/base/alloc.h"
#include "tests/unit/support/unit.h"

static void parse(struct code_ranges *entries, const char *text)
{
    assert_int_equal(perf_map_parse(entries, text, strlen(text)), strlen(text));
}

static const char *name_at(const struct code_ranges *entries, uint64_t address)
{
    const struct perf_map_entry *entry = code_ranges_find(entries, address);
    return entry ? entry->function.name : "";
}

TEST(a_function_has_one_name_in_every_tier)
{
    static const struct {
        const char *text, *name, *file, *module;
        unsigned line;
        bool is_standard;
    } cases[] = {
        {"JS:~parse /app/a.js:12:15", "parse", "/app/a.js", "a.js", .line = 12},
        {"JS:*'parse /app/a.js:12:15", "parse", "/app/a.js", "a.js", .line = 12},
        {"JS:o+open /app/a.js:3:1", "open", "/app/a.js", "a.js", .line = 3},
        {"LazyCompile:^open /app/a.js:3", "open", "/app/a.js", "a.js", .line = 3},
        {"JS:+get size /my app/index.js:2:9", "get size", "/my app/index.js", "my app/index.js",
         .line = 2},
        {"Eval:~ file:///my%20app/a.mjs:1:1", "(anonymous)", "/my app/a.mjs", "a.mjs", .line = 1},
        {"JS:*join node:path:1170:7", "join", "node:path", "node:path", .line = 1170,
         .is_standard = true},
        {"JS:sum-3-liftoff", "sum-3", "", "", .line = 0},
        {"py::A.b:/app/a.py", "A.b", "/app/a.py", "a.py", .line = 0},
        {"py::dumps:/usr/lib/python3.12/a.py", "dumps", "/usr/lib/python3.12/a.py", "a.py",
         .is_standard = true},
        {"void [Shop] Till::Spin()[QuickJitted]", "void [Shop] Till::Spin()", "", "", .line = 0},
        {"void [Shop] Till::Spin()[OptimizedTier1]\r", "void [Shop] Till::Spin()", "", "",
         .line = 0},
        {"TRACE_3::a.lua:7", "TRACE_3::a.lua:7", "", "", .line = 0},
    };
    FOR_EACH (each, cases, COUNT_OF(cases)) {
        AUTO(code_ranges) entries = {0};
        AUTO_FREE char *line = alloc_format("0x100 10 %s\n", each->text);
        parse(&entries, line);
        const struct perf_map_entry *entry = code_ranges_find(&entries, 0x10f);
        assert_non_null(entry);
        assert_string_equal(entry->function.name, each->name);
        assert_string_equal(entry->function.file, each->file);
        assert_string_equal(script_function_module(&entry->function), each->module);
        assert_int_equal(entry->function.line, each->line);
        assert_int_equal(entry->function.is_standard, each->is_standard);
    }
}

TEST(new_code_replaces_what_it_overlaps)
{
    AUTO(code_ranges) entries = {0};
    parse(&entries, "100 10 first\n110 10 second\n120 10 third\n108 10 new\n");
    assert_string_equal(name_at(&entries, 0x100), "");
    assert_string_equal(name_at(&entries, 0x117), "new");
    assert_string_equal(name_at(&entries, 0x118), "");
    assert_string_equal(name_at(&entries, 0x120), "third");
    assert_string_equal(name_at(&entries, 0x130), "");
}

TEST(bad_lines_are_passed_over_and_an_unfinished_one_is_left)
{
    AUTO(code_ranges) entries = {0};
    parse(&entries,
          "100 10 kept\n\n100\n100 10\n100 0 empty\nx 10 y\n101 ffffffffffffffff wraps\n");
    assert_int_equal(perf_map_parse(&entries, "100 10 unfini", strlen("100 10 unfini")), 0);
    assert_string_equal(name_at(&entries, 0x101), "kept");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_has_one_name_in_every_tier),
        cmocka_unit_test(new_code_replaces_what_it_overlaps),
        cmocka_unit_test(bad_lines_are_passed_over_and_an_unfinished_one_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
