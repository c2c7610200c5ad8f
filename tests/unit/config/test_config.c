/* What a valid config means. */
#include "core/base/text.h"
#include "harness/config/config.h"
#include "tests/unit/support/unit.h"

#define ONE "benchmarks: [{name: a, command: x}]\n"

static struct config parse_bytes(const char *yaml, size_t length)
{
    struct config config;
    struct error err;
    if (!config_parse(&config, "configs/my.suite.yaml", yaml, length, &err))
        fail_msg("%s\nin:\n%s", err.message, yaml);
    return config;
}

static struct config parse(const char *yaml)
{
    return parse_bytes(yaml, strlen(yaml));
}

static struct config parse_value(const char *key, const char *value)
{
    AUTO_FREE char *yaml = alloc_format(ONE "%s: %s\n", key, value);
    return parse(yaml);
}

static void assert_list(const struct string_list *list, const char *expected)
{
    AUTO_FREE char *joined = string_list_join(list, "|");
    assert_string_equal(joined, expected);
}

static void assert_names(const struct config *config, const char *expected)
{
    AUTO(string_list) names = {0};
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count)
        string_list_add(&names, benchmark->name);
    assert_list(&names, expected);
}

static double threshold_of(const struct benchmark_config *benchmark, const char *metric)
{
    const struct threshold *threshold = thresholds_find(&benchmark->thresholds, metric);
    return !threshold ? NAN : threshold->off ? -1 : threshold->fraction;
}

TEST(the_least_config_gets_every_default)
{
    AUTO(config) config = parse(ONE);
    const struct benchmark_config *a = config.benchmarks;
    assert_string_equal(config.name, "my.suite");
    assert_true(!config.build.count && !config.notify_count && config.total_budget_s == 0);
    assert_true(config.build_timeout_s == 1800 && a->timeout_s == 600 && a->budget_s == 30);
    assert_true(a->runs == 0 && a->warmup == 1 && a->expect_exit == 0 && a->cpu == CPU_ANY);
    assert_true(a->mode == MODE_AUTO && a->meter == METER_AUTO && a->output == SINK_PIPE);
    assert_true(a->inherit_env && a->aslr && !a->multiplex && !a->topdown);
    assert_true(!a->cwd && !a->stdin_path && !a->events.count && !a->thresholds.count);
}

TEST(the_suites_keys_reach_their_fields)
{
    AUTO(config) config = parse(ONE "name: compiler\n"
                                    "build: [./configure, [make, -j2, 'CC=my cc']]\n"
                                    "build_timeout: 5m\n"
                                    "total_budget: 1h\n"
                                    "inputs: [corpus/, ./data//big.txt]\n"
                                    "env: {CC: clang}\n"
                                    "inherit_env: false\n");
    assert_string_equal(config.name, "compiler");
    assert_int_equal(config.build.count, 2);
    assert_list(&config.build.items[0].argv, "./configure");
    assert_list(&config.build.items[1].argv, "make|-j2|CC=my cc");
    assert_true(config.build_timeout_s == 300 && config.total_budget_s == 3600);
    assert_list(&config.inputs, "corpus|data/big.txt");
    assert_list(&config.build_env, "CC=clang");
    assert_false(config.build_inherits_env);
}

TEST(shared_keys_mean_the_same_at_either_level)
{
    static const char keys[] =
        "runs: 7, warmup: 3, mode: tandem, timeout: 2s, budget: 4s, env: {A: 1}, inherit_env: no, "
        "events: [cycles, branches], thresholds: {max_rss: 3%}, meter: cachegrind, cpu: 1, "
        "aslr: off, output: null, multiplex: yes, topdown: 2, setup: s, prepare: [p, q], "
        "cleanup: c, cwd: src, stdin: in.txt, expect_exit: 9, metrics: {size: {file_size: a.out}, "
        "rate: {regex: '(\\d+)/s', better: higher, unit: ops}}";
    for (int in_benchmark = 0; in_benchmark < 2; in_benchmark++) {
        AUTO_FREE char *yaml =
            in_benchmark ? alloc_format("benchmarks: [{name: a, command: x, %s}]", keys)
                         : alloc_format("{%s, benchmarks: [{name: a, command: x}]}", keys);
        AUTO(config) config = parse(yaml);
        const struct benchmark_config *a = config.benchmarks;
        assert_true(a->runs == 7 && a->warmup == 3 && a->cpu == 1 && a->expect_exit == 9);
        assert_true(a->timeout_s == 2 && a->budget_s == 4 && a->topdown == 2);
        assert_true(a->mode == MODE_TANDEM && string_equal(meter_names[a->meter], "cachegrind"));
        assert_true(a->output == SINK_NULL && !a->inherit_env && !a->aslr && a->multiplex);
        assert_list(&a->env, "A=1");
        assert_list(&a->events, "cycles|branches");
        assert_true(threshold_of(a, "max_rss") == 0.03);
        assert_string_equal(a->setup.items[0].text, "s");
        assert_string_equal(a->prepare.items[1].text, "q");
        assert_string_equal(a->cleanup.items[0].text, "c");
        assert_string_equal(a->cwd, "src");
        assert_string_equal(a->stdin_path, "in.txt");
        const struct custom_metric *size = &a->metrics[0], *rate = &a->metrics[1];
        assert_true(size->source == CUSTOM_FILE_SIZE && !size->higher_is_better && !size->unit);
        assert_true(rate->source == CUSTOM_REGEX && rate->higher_is_better);
        assert_string_equal(size->pattern, "a.out");
        assert_string_equal(rate->pattern, "(\\d+)/s");
        assert_string_equal(rate->unit, "ops");
        assert_int_equal(config.build_env.count, !in_benchmark);
    }
}

TEST(a_benchmark_overrides_the_top_level_and_maps_merge)
{
    AUTO(config) config = parse("benchmarks:\n"
                                "  - name: own\n"
                                "    command: x\n"
                                "    runs: adaptive\n"
                                "    cpu: any\n"
                                "    cwd:\n"
                                "    prepare: []\n"
                                "    events: [branches]\n"
                                "    env: {B: own, C: own}\n"
                                "    thresholds: {max_rss: off}\n"
                                "    metrics: {size: {regex: (.)}}\n"
                                "  - {name: heir, command: x}\n"
                                "runs: 5\ncpu: 0\ncwd: src\nprepare: p\nevents: [cycles]\n"
                                "env: {A: top, B: top}\n"
                                "thresholds: {cpu_time: 2%, max_rss: 4%}\n"
                                "metrics: {size: {file_size: f, unit: kB}, other: {file_size: g}}");
    const struct benchmark_config *own = &config.benchmarks[0], *heir = &config.benchmarks[1];
    assert_true(own->runs == 0 && own->cpu == CPU_ANY && !own->cwd && !own->prepare.count);
    assert_true(heir->runs == 5 && heir->cpu == 0 && heir->cwd && heir->prepare.count == 1);
    assert_list(&own->events, "branches");
    assert_list(&own->env, "A=top|B=own|C=own");
    assert_list(&heir->env, "A=top|B=top");
    assert_true(threshold_of(own, "cpu_time") == 0.02 && threshold_of(own, "max_rss") == -1);
    assert_true(threshold_of(heir, "max_rss") == 0.04);
    assert_true(own->metric_count == 2 && own->metrics[0].source == CUSTOM_REGEX);
    assert_null(own->metrics[0].unit);
}

TEST(a_matrix_expands_in_order_into_every_text)
{
    AUTO(config) config = parse("prepare: rm -f {n}.o\n"
                                "benchmarks:\n"
                                "  - name: c{opt}-{n}\n"
                                "    params: {opt: [-O, -g], n: [1, 2, 3], fixed: z}\n"
                                "    command: [cc, '{opt}', '{fixed}']\n"
                                "    cwd: dir{n}\n"
                                "    stdin: in{n}\n"
                                "    env: {N: '{n}'}\n"
                                "    metrics: {size: {file_size: '{n}.o'}}\n");
    assert_names(&config, "c-O-1|c-O-2|c-O-3|c-g-1|c-g-2|c-g-3");
    const struct benchmark_config *last = &config.benchmarks[5];
    assert_list(&last->command.argv, "cc|-g|z");
    assert_list(&last->prepare.items[0].argv, "rm|-f|3.o");
    assert_list(&last->env, "N=3");
    assert_string_equal(last->cwd, "dir3");
    assert_string_equal(last->stdin_path, "in3");
    assert_string_equal(last->metrics[0].pattern, "3.o");
}

TEST(only_declared_params_expand_and_only_once)
{
    AUTO(config) config = parse("benchmarks:\n"
                                "  - name: a\n"
                                "    params: {n: ['{m}'], m: [2]}\n"
                                "    command: awk '{print}' ${HOME} {} {a,b} {{m}} {n} {m\n");
    assert_string_equal(config.benchmarks->command.text,
                        "awk '{print}' ${HOME} {} {a,b} {2} {m} {m");
}

TEST(values_stay_as_they_were_typed)
{
    AUTO(config) config = parse("env: {A: no, B: 010, C: 1.10, D: 12:30, E: '', F: ~}\n"
                                "benchmarks:\n"
                                "  - {name: '{v}', command: true, params: {v: [3.10, NO, 1e3]}}\n");
    assert_names(&config, "3.10|NO|1e3");
    assert_list(&config.benchmarks->env, "A=no|B=010|C=1.10|D=12:30|E=|F=~");
    assert_list(&config.benchmarks->command.argv, "true");
}

TEST(own_keys_beat_merged_ones_and_earlier_merges_beat_later)
{
    AUTO(config) config = parse("x-slow: &slow {runs: 2, warmup: 2}\n"
                                ".fast: &fast {<<: *slow, runs: 9, command: &run go}\n"
                                "benchmarks:\n"
                                "  - {name: a, warmup: 0, <<: *fast}\n"
                                "  - {<<: [*slow, *fast], name: b, setup: *run}\n");
    const struct benchmark_config *a = &config.benchmarks[0], *b = &config.benchmarks[1];
    assert_true(a->runs == 9 && a->warmup == 0 && b->runs == 2 && b->warmup == 2);
    assert_string_equal(b->command.text, "go");
    assert_string_equal(b->setup.items[0].text, "go");
}

TEST(the_standard_tags_keep_their_meaning)
{
    AUTO(config) config = parse("x-slow: &slow !!map {runs: !!int 2, aslr: !!bool false}\n"
                                "benchmarks: !!seq\n"
                                "  - !!merge <<: *slow\n"
                                "    name: !!float 1.10\n"
                                "    command: !!str null\n"
                                "    setup: !!null null\n"
                                "    cleanup: !!null ''\n");
    const struct benchmark_config *only = config.benchmarks;
    assert_names(&config, "1.10");
    assert_string_equal(only->command.text, "null");
    assert_true(only->runs == 2 && !only->aslr && !only->setup.count && !only->cleanup.count);
}

TEST(a_shell_is_used_only_where_it_is_needed)
{
    static const struct {
        const char *yaml;
        const char *argv;
    } cases[] = {
        {"./cc  -O2 --x=1,2 a/b.c", "./cc|-O2|--x=1,2|a/b.c"},
        {"|\n  make all", "make|all"},
        {"cat données", "cat|données"},
        {"[echo, $HOME, '*', '']", "echo|$HOME|*|"},
        {"a > b", "/bin/sh|-c|a > b"},
        {"echo $HOME", "/bin/sh|-c|echo $HOME"},
        {"ls *.c", "/bin/sh|-c|ls *.c"},
        {"ls ~/src", "/bin/sh|-c|ls ~/src"},
        {"echo 'a b'", "/bin/sh|-c|echo 'a b'"},
        {"CC=gcc make", "/bin/sh|-c|CC=gcc make"},
        {"exit 1", "/bin/sh|-c|exit 1"},
        {"|\n  a\n  b", "/bin/sh|-c|set -e; a\nb\n"},
        {"cd a && b || c", "/bin/sh|-c|cd a && b || c"},
    };
    FOR_EACH (each, cases, COUNT_OF(cases)) {
        AUTO_FREE char *yaml = alloc_format("benchmarks: [{name: a, command: x}]\n"
                                            "build:\n- %s\n",
                                            each->yaml);
        AUTO(config) config = parse(yaml);
        assert_list(&config.build.items->argv, each->argv);
        assert_int_equal(config.build.items->uses_shell, string_starts_with(each->argv, "/bin/sh"));
    }
}

TEST(durations_and_percentages_are_read_as_people_write_them)
{
    static const struct {
        const char *text;
        double value;
    } durations[] = {{"90", 90},      {"500ms", 0.5},    {"1.5s", 1.5},
                     {"1m30s", 90},   {"2H", 7200},      {"5 minutes", 300},
                     {"1h 1m", 3660}, {"10\u00a0s", 10}, {"off", 0},
                     {"0", 0}},
      percentages[] = {{"0.7%", 0.007}, {"'5 %'", 0.05}, {".5%", 0.005}, {"0%", 0}, {"OFF", -1}};
    FOR_EACH (duration, durations, COUNT_OF(durations)) {
        AUTO(config) config = parse_value("timeout", duration->text);
        assert_near(config.benchmarks->timeout_s, duration->value, 0);
    }
    FOR_EACH (percentage, percentages, COUNT_OF(percentages)) {
        AUTO(config) config = parse_value("thresholds", percentage->text);
        assert_near(threshold_of(config.benchmarks, THRESHOLD_PRIMARY), percentage->value, 0);
    }
}

TEST(webhooks_take_their_format_from_the_key_or_else_the_url)
{
    AUTO(config) config = parse(ONE "notify:\n"
                                    "  - {url_env: HOOK, secret_env: KEY, when: change}\n"
                                    "  - url: https://hooks.slack.com/services/x\n"
                                    "  - url: https://hooks.slack.com/services/x\n"
                                    "    format: mattermost\n"
                                    "    when: always\n");
    const struct notify_config *hooks = config.notify;
    assert_int_equal(config.notify_count, 3);
    assert_string_equal(hooks[0].url_env, "HOOK");
    assert_string_equal(hooks[0].secret_env, "KEY");
    assert_true(hooks[0].format == NOTIFY_JSON && hooks[0].when == NOTIFY_CHANGE);
    assert_true(hooks[1].format == NOTIFY_SLACK && hooks[1].when == NOTIFY_REGRESSION);
    assert_true(hooks[2].format == NOTIFY_MATTERMOST && hooks[2].when == NOTIFY_ALWAYS);
}

TEST(a_file_means_the_same_however_it_was_saved)
{
    static const char *const files[] = {
        "\ufeffbenchmarks:\n- name: é\n  command: |\n    a\n    b\n",
        "benchmarks:\r\n- name: é\r\n  command: |\r\n    a\r\n    b\r\n",
        "benchmarks:\r- name: é\r  command: |\r    a\r    b\r",
        "%YAML 1.1\n---\nbenchmarks: # all\n\n- name: é  \n  command: |\n    a\n    b\n...\n---\n",
        "{\n\t\"benchmarks\": [{\"name\":\"\\u00e9\",\"command\":\"a\\nb\"}]\n}",
    };
    FOR_EACH (file, files, COUNT_OF(files)) {
        AUTO(config) config = parse(*file);
        assert_names(&config, "é");
        assert_string_equal(config.benchmarks->command.text, "a\nb");
    }
    static const uint16_t utf16[] = u"\ufeffbenchmarks: [{name: é, command: x}]";
    AUTO(config) config = parse_bytes((const char *)utf16, sizeof utf16 - sizeof *utf16);
    assert_names(&config, "é");
}

TEST(flags_override_every_benchmark)
{
    AUTO(config) config =
        parse("thresholds: {max_rss: 9%}\nevents: [cycles]\n"
              "benchmarks: [{name: a, command: x, runs: 2}, {name: b, command: x}]");
    static const char *const flags[][2] = {
        {"runs", "4"},       {"events", "branches,r3c"},           {"total_budget", "2m"},
        {"thresholds", "3"}, {"thresholds", "cpu/event=0x3c/=1%"}, {"thresholds", "wall_time=off"},
    };
    struct error err;
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        assert_true(config_override(&config, flags[i][0], flags[i][1], &err));
    assert_true(config.total_budget_s == 120);
    FOR_EACH (each, config.benchmarks, config.benchmark_count) {
        assert_int_equal(each->runs, 4);
        assert_list(&each->events, "branches,r3c");
        assert_true(threshold_of(each, THRESHOLD_PRIMARY) == 0.03);
        assert_true(threshold_of(each, "cpu/event=0x3c/") == 0.01);
        assert_true(threshold_of(each, "wall_time") == -1 && threshold_of(each, "max_rss") == 0.09);
    }
    assert_false(config_override(&config, "runs", "0", &err));
    assert_string_equal(err.message,
                        "expected a whole number from 1 to 100000 or 'adaptive', not '0'");
}

TEST(a_filter_keeps_what_matches_and_must_match_something)
{
    AUTO(config) config =
        parse("benchmarks:\n"
              "- {name: '{n}', command: x, params: {n: [parse, print, 'x[1]', y]}}");
    AUTO(string_list) globs = {0};
    struct error err;
    string_list_add(&globs, "prase");
    assert_false(config_filter(&config, &globs, &err));
    assert_string_equal(err.message, "no benchmark matches 'prase'; did you mean 'parse'?");
    string_list_add(&globs, "p*");
    string_list_add(&globs, "x[1]");
    assert_true(config_filter(&config, &globs, &err));
    assert_names(&config, "parse|print|x[1]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_config_gets_every_default),
        cmocka_unit_test(the_suites_keys_reach_their_fields),
        cmocka_unit_test(shared_keys_mean_the_same_at_either_level),
        cmocka_unit_test(a_benchmark_overrides_the_top_level_and_maps_merge),
        cmocka_unit_test(a_matrix_expands_in_order_into_every_text),
        cmocka_unit_test(only_declared_params_expand_and_only_once),
        cmocka_unit_test(values_stay_as_they_were_typed),
        cmocka_unit_test(own_keys_beat_merged_ones_and_earlier_merges_beat_later),
        cmocka_unit_test(the_standard_tags_keep_their_meaning),
        cmocka_unit_test(a_shell_is_used_only_where_it_is_needed),
        cmocka_unit_test(durations_and_percentages_are_read_as_people_write_them),
        cmocka_unit_test(webhooks_take_their_format_from_the_key_or_else_the_url),
        cmocka_unit_test(a_file_means_the_same_however_it_was_saved),
        cmocka_unit_test(flags_override_every_benchmark),
        cmocka_unit_test(a_filter_keeps_what_matches_and_must_match_something),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
