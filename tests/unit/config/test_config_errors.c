/* How a bad config is refused: where, why, and with what advice. */
#include "core/base/text.h"
#include "harness/config/config.h"
#include "stats/random.h"
#include "tests/unit/support/unit.h"

#define ONE "benchmarks: [{name: a, command: x}]\n"
#define ENTRY "benchmarks:\n- name: a\n  command: x\n"

struct refusal {
    const char *yaml;
    const char *position;
    const char *advice;
};

static struct error refusal_of(const char *yaml)
{
    AUTO(config) config = {0};
    struct error err;
    if (config_parse(&config, "b.yaml", yaml, strlen(yaml), &err))
        fail_msg("this was accepted:\n%.300s", yaml);
    return err;
}

static void assert_refusals(const struct refusal *refusals, size_t count)
{
    size_t wrong = 0;
    FOR_EACH (refusal, refusals, count) {
        struct error err = refusal_of(refusal->yaml);
        AUTO_FREE char *prefix = alloc_format("b.yaml:%s: ", refusal->position);
        if (string_starts_with(err.message, prefix) && strstr(err.message, refusal->advice))
            continue;
        print_error("wanted %s...%s\n   got %s\n", prefix, refusal->advice, err.message);
        wrong++;
    }
    assert_int_equal(wrong, 0);
}

TEST(a_wrong_key_gets_the_right_one)
{
    static const struct refusal refusals[] = {
        {"benchmark: []", "1:1", "unknown key 'benchmark'; did you mean 'benchmarks'?"},
        {ONE "build-timeout: 1", "2:1", "did you mean 'build_timeout'?"},
        {ONE "Runs: 1", "2:1", "did you mean 'runs'?"},
        {ENTRY "  wamrup: 1", "4:3", "did you mean 'warmup'?"},
        {"benchmarks:\n- name: a\n  cmd: x", "3:3", "did you mean 'command'?"},
        {ENTRY "  build: make", "4:3", "put it at the top level"},
        {ONE "command: x", "2:1", "put it in an entry of 'benchmarks'"},
        {ONE "colour: red", "2:1", "the keys here are name, build,"},
        {ONE "metrics: {m: {regexp: (.)}}", "2:15", "did you mean 'regex'?"},
        {ONE "notify: [{url_env: A, secret: B}]", "2:23", "did you mean 'secret_env'?"},
        {ONE "thresholds: {cpu_tme: 1%}", "2:14", "did you mean 'cpu_time'?"},
        {ENTRY "  metrics: {size: {file_size: f}}\n  thresholds: {sise: 1%}", "5:16", "'size'?"},
        {ONE "mode: tandom", "2:7", "did you mean 'tandem'?"},
    };
    assert_refusals(refusals, COUNT_OF(refusals));
}

TEST(a_wrong_variant_is_shown_where_it_stands)
{
    static const struct refusal refusals[] = {
        {ONE "variant: {}", "2:1", "did you mean 'variants'?"},
        {ONE "variants: [gcc, clang]", "2:11", "as in {gcc: {env: {CC: gcc}}}"},
        {ONE "variants: {a: CC=gcc}", "2:15", "a variant takes 'env' and 'build'"},
        {ONE "variants: {a: {CC: gcc}}", "2:16", "as in {env: {CC: gcc}}"},
        {ONE "variants: {a: {biuld: make}}", "2:16", "did you mean 'build'?"},
        {ONE "variants: {a: {runs: 3}}", "2:16", "a variant sets only 'env' and 'build'"},
        {ONE "variants: {a: {}, b: {env: [x]}}", "2:28", "env: expected names"},
        {ONE "variants: {'a,b': {}}", "2:12", "cannot name a variant"},
        {ONE "variants: {a2345678901234567890123456789012345678901: {}}", "2:12", "up to 40"},
        {ONE "variants: {a: {}, a: {}}", "2:19", "duplicate"},
        {ENTRY "  variants: {}", "4:3", "put it at the top level"},
    };
    assert_refusals(refusals, COUNT_OF(refusals));
}

TEST(a_wrong_value_gets_an_example)
{
    static const struct refusal refusals[] = {
        {ONE "runs: 0", "2:7", "runs: expected a whole number from 1 to 100000"},
        {ONE "runs: -3", "2:7", "not '-3'"},
        {ONE "runs: 2.5", "2:7", "not '2.5'"},
        {ONE "runs: 1,000", "2:7", "without a comma"},
        {ONE "runs: 18446744073709551617", "2:7", "from 1 to 100000"},
        {ONE "runs: [1]", "2:7", "not a list"},
        {ONE "warmup:", "2:8", "the value is empty"},
        {ONE "expect_exit: 256", "2:14", "from 0 to 255"},
        {ONE "topdown: 7", "2:10", "from 0 to 6"},
        {ONE "aslr: maybe", "2:7", "true or false"},
        {ONE "timeout: 5 fortnights", "2:10", "such as 500ms"},
        {ONE "timeout: 1m30", "2:10", "1m30s"},
        {ONE "timeout: nan", "2:10", "a duration"},
        {ONE "timeout: 10001h", "2:10", "past the limit of 10000h"},
        {ONE "budget: 0s", "2:9", "above 0"},
        {ONE "thresholds: {cpu_time: 0.05}", "2:24", "with a percent sign, as in 5%"},
        {ONE "thresholds: {cpu_time: 5}", "2:24", "with a percent sign, as in 5%"},
        {ONE "thresholds: {cpu_time: -1%}", "2:24", "a percentage such as 2%"},
        {ONE "thresholds: {cpu_time: 1,5%}", "2:26", "decimal point"},
        {ONE "thresholds:\n  cpu_time: 1,5%", "3:13", "without a comma"},
        {ONE "env: [A=1]", "2:6", "as in {LC_ALL: C}"},
        {ONE "env: {A=1}", "2:7", "write 'NAME: value'"},
        {ONE "inputs: [../corpus]", "2:10", "inside the repository"},
        {ONE "inputs: [/corpus]", "2:10", "inside the repository"},
        {ONE "inputs: [.git/hooks]", "2:10", "inside the repository"},
        {ONE "build: [make, -j2]", "2:15", "[[make, -j2]]"},
        {ONE "name: \"a\\e[2J\"", "2:7", "one line of text, not 'a?[2J'"},
        {ONE "metrics: {m: {regex: '(['}}", "2:22", "PCRE2"},
        {ONE "metrics: {m: {regex: '[0-9]+'}}", "2:22", "no capture group"},
        {ONE "metrics: {m: {unit: s}}", "2:11", "exactly one of"},
        {ONE "metrics: {m: {regex: (.), file_size: f}}", "2:11", "exactly one of"},
        {ONE "metrics: {cpu_time: {regex: (.)}}", "2:11", "is a built-in metric"},
        {ONE "notify: [{format: slack}]", "2:10", "exactly one of 'url' and 'url_env'"},
        {ONE "notify: [{url: $HOOK}]", "2:16", "write 'url_env: NAME'"},
        {ONE "notify: [{url: 'file:///x'}]", "2:16", "starts with https://"},
        {ONE "notify: [{url_env: $HOOK}]", "2:20", "with no $"},
    };
    assert_refusals(refusals, COUNT_OF(refusals));
}

TEST(a_wrong_shape_says_what_is_missing)
{
    static const struct refusal refusals[] = {
        {"", "1:1", "the config is empty"},
        {"# nothing\n---\n", "1:1", "the config is empty"},
        {"- name: a", "1:1", "'key: value' lines"},
        {"name: a", "1:1", "has no benchmarks"},
        {"benchmarks: []", "1:13", "has no benchmarks"},
        {"benchmarks:\n  a: {command: x}", "2:3", "'- name: NAME'"},
        {"benchmarks: [make]", "1:14", "needs a name and a command"},
        {"benchmarks:\n- command: x", "2:3", "has no name"},
        {"benchmarks:\n- name: a\n- command: x", "2:3", "with no '-' of its own"},
        {"benchmarks:\n- name: a\n  command: ' '", "3:12", "the command is empty"},
        {"benchmarks:\n- name: a\n  command: []", "3:12", "names no program"},
        {"benchmarks:\n- name: a\n  command: [x, {n}]", "3:16", "in quotes"},
        {ENTRY "  params: [1, 2]", "4:11", "as in {size: [10, 100]}"},
        {ENTRY "  params: {n: []}", "4:12", "has no values"},
        {ENTRY "  params: {2: [a]}", "4:12", "cannot name a param"},
        {ENTRY "  params: {n: [[a]]}", "4:16", "text or a number"},
    };
    assert_refusals(refusals, COUNT_OF(refusals));
}

TEST(nothing_may_be_given_twice)
{
    static const struct refusal refusals[] = {
        {"runs: 1\n" ONE "runs: 2", "3:1", "duplicate key 'runs', first given on line 1"},
        {ENTRY "  'command': y", "4:3", "duplicate key 'command', first given on line 3"},
        {ONE "env: {A: 1, A: 2}", "2:13", "duplicate key 'A'"},
        {"x-a: &a {}\n<<: *a\n<<: *a", "3:1", "'<<: [*first, *second]'"},
        {ENTRY "- name: a\n  command: y", "4:9", "name 'a', first given on line 2"},
        {"benchmarks:\n- &a {name: a, command: x}\n- <<: *a", "3:3", "first given on line 2"},
        {ENTRY "  params: {n: [1, 2]}", "2:9", "add {n} to the name"},
        {"benchmarks:\n- {name: 'a{n}', command: x, params: {n: [1, 1]}}", "2:10", "repeated"},
        {ONE "---\n" ONE, "2:1", "a second YAML document"},
    };
    assert_refusals(refusals, COUNT_OF(refusals));
}

TEST(bad_yaml_gets_advice)
{
    static const struct refusal refusals[] = {
        {"benchmarks:\n\t- name: a", "2:1", "this line has a tab"},
        {ENTRY "  setup: echo a: b", "4:16", "holds ': ' in quotes"},
        {ENTRY "  runs:3\n  warmup: 1", "4:3", "a space after the colon"},
        {ENTRY "  setup: 'echo\n", "5:1", "from line 4; close the quote"},
        {ENTRY "  setup: \"grep \\d\"", "4:16", "use single quotes"},
        {ENTRY "  setup: @echo", "4:10", "in quotes"},
        {ENTRY "  setup: *.sh", "4:11", "starts with * or & in quotes"},
        {ENTRY "  setup: ! grep x f", "4:10", "starts with ! in quotes"},
        {ENTRY "  setup: !include f", "4:10", "tags are not supported"},
        {ONE "env: {A: !!binary aGk=}", "2:10", "tags are not supported"},
        {ONE "env: !!set {A}", "2:6", "tags are not supported"},
        {ENTRY "  setup: {tool} -x", "4:17", "starts with a bracket"},
        {ENTRY "  setup: \"a\\0b\"", "4:10", "cannot hold a NUL"},
        {ENTRY "  <<: *later", "4:7", "no anchor 'later'"},
        {"x-a: &a [*a]", "1:10", "no anchor 'a' is complete"},
        {ENTRY "  <<: 3", "4:3", "merges a mapping"},
        {ONE "env: {A: x,y}", "2:12", "a comma ends the value"},
        {ONE "<<<<<<< HEAD\nruns: 1\n", "2:1", "merge conflict"},
        {ONE "name: caf\xe9 noir", "2:11", "save the file with the encoding UTF-8"},
        {ONE "name: a\x1b[0m", "2:8", "a control character; remove it"},
        {ONE "name: a\x7f", "2:8", "a control character; remove it"},
        {ONE "name: a\xc2\x9b", "2:8", "a control character; remove it"},
        {ONE "name: \"\\ud83d\\ude00\"", "2:10", "write the character itself"},
        {ENTRY "\u00a0\u00a0runs: 1", "4:1", "no-break space"},
        {"name:\u00a0a\n" ONE, "2:11", "the line above has a no-break space"},
        {ONE "name:\u00a0a\nruns: 1", "2:1", "no-break space"},
        {"```yaml\n" ONE "```\n", "1:1", "Markdown's code fence"},
    };
    assert_refusals(refusals, COUNT_OF(refusals));
}

TEST(a_secret_in_the_wrong_place_is_not_repeated)
{
    static const char *const files[] = {
        ONE "notify: https://example.invalid/SECRET",
        ONE "notify: [{url_env: 'https://example.invalid/SECRET'}]",
        ONE "notify: [{url: example.invalid/SECRET}]",
        ONE "notify: [{url:https://example.invalid/SECRET}]",
        ONE "notify: [{url_env: A, secret_env: SECRET/==}]",
        ONE "notify: [{url_env: A, format: 'https://example.invalid/SECRET'}]",
        ONE "env: {TOKEN=SECRET}",
        ONE "env: TOKEN=SECRET",
    };
    FOR_EACH (file, files, COUNT_OF(files)) {
        struct error err = refusal_of(*file);
        if (strstr(err.message, "SECRET"))
            fail_msg("%s", err.message);
    }
}

static void assert_past_limit(struct text *yaml, const char *limit)
{
    struct error err = refusal_of(text_string(yaml));
    assert_contains(err.message, limit);
    text_release(yaml);
}

static void append_numbered(struct text *yaml, const char *before, const char *after, int count)
{
    for (int i = 0; i < count; i++)
        text_printf(yaml, "%s%d%s", before, i, after);
}

TEST(each_limit_is_named_when_it_is_passed)
{
    struct text yaml = {0};
    text_repeat(&yaml, "# filler\n", 500000);
    assert_past_limit(&yaml, "limit of 4 MiB");

    text_repeat(&yaml, "[", 100000);
    assert_past_limit(&yaml, "limit of 32 levels");

    text_append(&yaml, "x-0: &a0 [x]\n");
    for (int i = 1; i < 60; i++)
        text_printf(&yaml, "x-%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_past_limit(&yaml, "aliases expanded, the config is past the limit of 64 MiB");

    text_append(&yaml, ENTRY "  params:\n");
    append_numbered(&yaml, "    p", ": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, a, b, c, d, e, f]\n", 16);
    assert_past_limit(&yaml, "limit of 50000 benchmarks");

    text_append(&yaml, ENTRY "  params:\n");
    append_numbered(&yaml, "    p", ": 1\n", 100);
    assert_past_limit(&yaml, "params: past the limit of");

    text_append(&yaml, ONE "env:\n");
    append_numbered(&yaml, "  V", ": 1\n", 257);
    assert_past_limit(&yaml, "limit of 256 names");

    text_append(&yaml, ENTRY "  params: {n: ");
    text_repeat(&yaml, "x", 100000);
    text_append(&yaml, "}\n  cwd: x");
    text_repeat(&yaml, "{n}", 100000);
    assert_past_limit(&yaml, "shared keys expanded, the config is past the limit of 64 MiB");
}

TEST(the_largest_suite_is_accepted)
{
    AUTO(text) yaml = {0};
    text_append(&yaml, "benchmarks:\n- name: a{m}-{n}\n  command: x\n  params:\n    m:\n");
    append_numbered(&yaml, "    - ", "\n", 250);
    text_append(&yaml, "    n:\n");
    append_numbered(&yaml, "    - ", "\n", 200);
    AUTO(config) config = {0};
    struct error err;
    assert_true(config_parse(&config, "b.yaml", yaml.data, yaml.length, &err));
    assert_int_equal(config.benchmark_count, 50000);
}

TEST(a_damaged_config_is_usable_or_refused_with_a_position)
{
    static const char sound[] = "x-base: &base {runs: 3, env: {A: '{n}'}}\n"
                                "build: [a, [b, c]]\n"
                                "thresholds: {size: 1%}\n"
                                "benchmarks:\n"
                                "  - <<: *base\n"
                                "    name: a{n}\n"
                                "    params: {n: [1, 2]}\n"
                                "    command: |\n      x {n}\n"
                                "    metrics: {size: {regex: '(.)', better: higher}}\n"
                                "notify: [{url_env: HOOK, when: always}]\n";
    static const char damage[] = "[]{}:,-&*!|>'\"#~ \n\n\t\\%<?\xff";
    struct random random = {1};
    size_t accepted = 0;
    for (int trial = 0; trial < 20000; trial++) {
        AUTO_FREE char *yaml = alloc_string(sound);
        for (int edits = trial % 3; edits >= 0; edits--)
            yaml[random_below(&random, sizeof sound - 1)] =
                damage[random_below(&random, sizeof damage)];
        AUTO(config) config = {0};
        struct error err;
        if (!config_parse(&config, "b.yaml", yaml, sizeof sound - 1, &err)) {
            assert_true(string_starts_with(err.message, "b.yaml:") && !strchr(err.message, '\n'));
            continue;
        }
        accepted++;
        assert_true(config.benchmark_count);
        FOR_EACH (benchmark, config.benchmarks, config.benchmark_count)
            assert_true(*benchmark->name && benchmark->command.argv.count);
    }
    assert_between((double)accepted, 100, 19000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_key_gets_the_right_one),
        cmocka_unit_test(a_wrong_variant_is_shown_where_it_stands),
        cmocka_unit_test(a_wrong_value_gets_an_example),
        cmocka_unit_test(a_wrong_shape_says_what_is_missing),
        cmocka_unit_test(nothing_may_be_given_twice),
        cmocka_unit_test(bad_yaml_gets_advice),
        cmocka_unit_test(a_secret_in_the_wrong_place_is_not_repeated),
        cmocka_unit_test(each_limit_is_named_when_it_is_passed),
        cmocka_unit_test(the_largest_suite_is_accepted),
        cmocka_unit_test(a_damaged_config_is_usable_or_refused_with_a_position),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
