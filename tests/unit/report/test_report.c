/* Reports against the files in tests/golden. With BENCHREG_WRITE_GOLDEN set, it writes them. */
#include <stdlib.h>

#include "adapters/os/files.h"
#include "harness/judge/limit.h"
#include "harness/judge/rank.h"
#include "harness/report/format.h"
#include "harness/report/render/escape.h"
#include "harness/report/render/fit.h"
#include "harness/report/render/number.h"
#include "harness/report/result/pull_request_comment.h"
#include "harness/report/result/result_html.h"
#include "harness/report/result/suite_mean_page.h"
#include "harness/report/result/verdict_page.h"
#include "harness/report/result/wording.h"
#include "tests/unit/support/unit.h"

#define HOSTILE "=a|b `c` <img src=x> @here \"q\"\033[31m\n\xff"

static struct benchmark *add_benchmark(struct run *run, const char *name)
{
    struct benchmark *benchmark = ARRAY_PUSH(run->benchmarks, run->benchmark_count);
    *benchmark = (struct benchmark){.name = alloc_string(name),
                                    .command = alloc_string("./parser big.json"),
                                    .definition = alloc_string("d1"),
                                    .sink = alloc_string("pipe"),
                                    .seconds = 4.25};
    return benchmark;
}

static void add_samples(struct benchmark *benchmark, struct reading reading, double step)
{
    reading.meter = METER_PERF;
    for (int i = 0; i < 3; i++, reading.value += step)
        benchmark_record(benchmark, &reading, ROUND_SOLO);
}

static struct run *add_run(struct result *result, const char *commit, const char *subject)
{
    struct run run = {.id = alloc_string(subject),
                      .sitting = alloc_string("s1"),
                      .suite = alloc_string("parser"),
                      .commit = alloc_string(commit),
                      .subject = alloc_string(subject),
                      .started = alloc_string("2026-01-31T12:00:00Z")};
    if (result->kind == RESULT_COMPARE)
        run.role = result->runs.count ? ROLE_HEAD : ROLE_BASE;
    machine_copy(&run.machine, &(struct machine){"ci", "f00d", "Test CPU", "Linux"});
    runs_take(&result->runs, &run);
    return &result->runs.items[result->runs.count - 1];
}

static struct comparison *add_comparison(struct result *result, const char *benchmark,
                                         enum verdict verdict, double change, double radius)
{
    struct comparison *row =
        comparisons_add(&result->comparisons, benchmark, METRIC_CPU_TIME, UNIT_SECONDS);
    row->verdict = verdict;
    row->gated = row->decides = row->primary = true;
    row->base = 0.5;
    row->head = 0.5 * (1 + change);
    row->change = change;
    row->delta = 0.5 * change;
    row->low = change - radius;
    row->high = change + radius;
    return row;
}

static void assert_golden(const struct result *result, const char *name)
{
    struct error err;
    AUTO(text) actual = {0};
    AUTO(text) expected = {0};
    const struct format *format = format_choose(NULL, name, &err);
    format->write(&(struct page){.out = &actual, .markdown = format->markdown}, result);
    AUTO_FREE char *path = alloc_format("%s/tests/golden/%s", getenv("BENCHREG_SOURCE"), name);
    if (getenv("BENCHREG_WRITE_GOLDEN"))
        assert_true(file_write(path, &actual, &err));
    assert_true(file_read(path, 1 << 20, &expected, &err));
    assert_string_equal(text_string(&actual), text_string(&expected));
}

TEST(a_comment_names_and_ranks_several_heads)
{
    AUTO(result) result = {.kind = RESULT_COMPARE};
    const char *const names[] = {"v1", "a|b", "<v3>"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_samples(add_benchmark(add_run(&result, "c", names[i]), "parse"),
                    (struct reading){METRIC_CPU_TIME, UNIT_SECONDS, .value = 3 - (double)i}, 0);
    run_name_sides(result.runs.items, names, COUNT_OF(names));
    FOR_EACH (name, names + 1, 2)
        add_comparison(&result, "parse", VERDICT_IMPROVEMENT, -0.5, 0)->side = alloc_string(*name);
    rank_sides(&result);
    AUTO(text) comment = {0};
    pull_request_comment_write(&(struct pull_request_comment){.result = &result}, 60000, &comment);
    const char *ranking = strstr(comment.data, "Ranking");
    assert_non_null(ranking);
    assert_true(strstr(comment.data, "parse \\[a\\|b") < ranking);
    assert_non_null(strstr(comment.data, "parse \\[a\\|b"));
    assert_true(strstr(ranking, "v3") && strstr(ranking, "v3") < strstr(ranking, "v1"));
    assert_null(strstr(comment.data, "<v3>"));
}

TEST(a_comparison_in_every_format)
{
    AUTO(result) result = {.kind = RESULT_COMPARE};
    add_run(&result, "1111111111aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "Before");
    struct run *head = add_run(&result, "2222222222bbbbbbbbbbbbbbbbbbbbbbbbbbbbbb", "After <b>");
    struct benchmark *slow = add_benchmark(head, "slow");
    slow->method = alloc_string("taking turns: as asked");
    add_samples(slow, (struct reading){METRIC_CPU_TIME, UNIT_SECONDS, .value = 0.5}, 0.125);
    caveats_add(&slow->caveats, CAVEAT_DRIFT, "it drifts");
    benchmark_fail(add_benchmark(head, "broken"), BENCHMARK_FAILED, "it crashed\n  | ``` <b>");

    add_comparison(&result, "steady", VERDICT_UNCHANGED, 0, 0.004);
    add_comparison(&result, HOSTILE, VERDICT_IMPROVEMENT, -0.25, 0.01);
    add_comparison(&result, "slow", VERDICT_REGRESSION, 0.021, 0.004);
    add_comparison(&result, "broken", VERDICT_FAILED, NAN, NAN)->base = NAN;
    struct comparison *open = add_comparison(&result, "漢字", VERDICT_INCONCLUSIVE, 0.008, 0.02);
    open->detectable = 0.031;
    open->settling_budget = 150;
    open->evidence = 12;
    open->limit = LIMIT_BUDGET;
    struct comparison *from_zero = add_comparison(&result, "zero", VERDICT_REGRESSION, NAN, NAN);
    from_zero->base = 0;
    from_zero->head = from_zero->delta = 5;
    comparisons_sort_worst_first(&result.comparisons);

    const char *names[] = {"compare.txt", "compare.md", "compare.csv", "compare.json",
                           "compare.xml"};
    FOR_EACH (name, names, COUNT_OF(names))
        assert_golden(&result, *name);
}

TEST(counters_with_their_derived_columns)
{
    AUTO(result) result = {.kind = RESULT_STAT};
    struct benchmark *benchmark = add_benchmark(add_run(&result, NULL, "stat"), "stat");
    const struct reading readings[] = {
        {METRIC_WALL_TIME, UNIT_SECONDS, .value = 1},
        {METRIC_CPU_TIME, UNIT_SECONDS, .value = 2},
        {"task-clock", UNIT_SECONDS, .value = 2},
        {"cycles", UNIT_COUNT, .value = 6e9},
        {"instructions", UNIT_COUNT, .value = 9e9, .uncounted_share = 0.25},
        {"branches", UNIT_COUNT, .value = 1e9, .scope = "user"},
        {"branch-misses", UNIT_COUNT, .value = 1.2e8, .scope = "user"},
        {"cache-misses", UNIT_COUNT, .status = METRIC_UNSUPPORTED, .reason = "no such event"},
        {"ref-cycles", UNIT_COUNT, .status = METRIC_NOT_COUNTED, .reason = "it never ran"},
    };
    FOR_EACH (reading, readings, COUNT_OF(readings))
        add_samples(benchmark, *reading, reading->value / 100);
    assert_golden(&result, "stat.txt");

    AUTO(text) colored = {0};
    struct error err;
    format_choose(NULL, NULL, &err)->write(&(struct page){&colored, .color = true}, &result);
    assert_contains(colored.data, "\033[1;31m  12.00%");
}

TEST(a_budget_of_days_is_not_offered_as_advice)
{
    AUTO(result) result = {0};
    struct comparison *open = add_comparison(&result, "noisy", VERDICT_INCONCLUSIVE, 0, 0.5);
    open->detectable = 0.6;
    open->settling_budget = 500000;
    open->evidence = 30;
    AUTO_FREE char *advice = wording_explanation(open);
    assert_contains(advice, "threshold");
    assert_null(strstr(advice, "--budget"));
    open->settling_budget = 1200;
    open->limit = LIMIT_BUDGET;
    AUTO_FREE char *either = wording_explanation(open);
    assert_contains(either, "--budget 20m");
    assert_contains(either, "threshold");
}

TEST(the_words_for_an_open_mean_agree_with_its_interval)
{
    for (int sign = -1; sign <= 1; sign++) {
        AUTO(result) result = {0};
        AUTO_FREE char *words = suite_mean_figures(
            add_comparison(&result, "mean", VERDICT_INCONCLUSIVE, 0.05 * sign, 0.045));
        assert_int_equal(strstr(words, "no sure change") != NULL, !sign);
    }
}

static char *advice_under(enum limit limit, size_t rounds, double detectable)
{
    AUTO(result) result = {0};
    struct comparison *open = add_comparison(&result, "b", VERDICT_INCONCLUSIVE, 0.01, 0.02);
    open->limit = limit;
    open->evidence = rounds;
    open->threshold = 0.01;
    open->detectable = detectable;
    open->settling_budget = rounds > 2 ? 120 : 1e9;
    return wording_explanation(open);
}

TEST(advice_names_only_a_setting_that_would_help)
{
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        AUTO_FREE char *advice = advice_under(limit, 30, 0.03);
        assert_int_equal(!!strstr(advice, "--budget 2m"), limit == LIMIT_BUDGET);
        assert_int_equal(!!strstr(advice, "--total-budget"),
                         limit == LIMIT_TOTAL_BUDGET || limit == LIMIT_EITHER_BUDGET);
        assert_int_equal(!!strstr(advice, " -r "), limit == LIMIT_RUNS);
        assert_int_equal(!!strstr(advice, "threshold"),
                         limit == LIMIT_ROUNDS || limit == LIMIT_LAYOUTS);
    }
}

TEST(two_rounds_give_no_huge_figure_and_no_forecast)
{
    AUTO_FREE char *advice = advice_under(LIMIT_TOTAL_BUDGET, 2, 1.185e9);
    assert_contains(advice, "--total-budget");
    assert_null(strpbrk(advice, "0123456789%"));
    assert_null(strpbrk(wording_interval(-1, 1.185e9).text, "0123456789"));
}

TEST(no_budget_beats_the_spread_of_layouts_or_the_most_rounds)
{
    AUTO(result) result = {0};
    struct comparison *open = add_comparison(&result, "b", VERDICT_INCONCLUSIVE, 0.005, 0.02);
    open->threshold = 0.01;
    open->evidence = 1000;
    open->settling_budget = 60;
    struct benchmark head = {.stop = STOP_BUDGET,
                             .seconds = 30,
                             .limits = {LIMIT_BUDGET, 20000, 64},
                             .layouts = {.count = 64, .probed = true, .spread = 0.01}};
    assert_int_equal(limit_of(&head, open), LIMIT_BUDGET);
    open->settling_budget = 900;
    assert_int_equal(limit_of(&head, open), LIMIT_ROUNDS);
    head.limits.most_layouts = 4;
    assert_int_equal(limit_of(&head, open), LIMIT_LAYOUTS);
    open->evidence = 4;
    assert_int_equal(limit_of(&head, open), LIMIT_BUDGET);
}

TEST(text_of_any_script_is_fitted_to_any_width)
{
    const char *string = "a漢字漢字漢字 e\xcc\x81" HOSTILE " one_word_that_is_longer_than_a_line";
    for (size_t columns = 2; columns < 120; columns++) {
        for (int keep_end = 0; keep_end < 2; keep_end++) {
            AUTO_FREE char *shown = fit_shorten(string, columns, keep_end);
            assert_true(fit_width(shown) <= columns);
            assert_int_equal(!!strstr(shown, "…"), fit_width(string) > columns);
        }
        AUTO(string_list) lines = {0};
        fit_wrap(string, columns, columns, &lines);
        size_t kept = 0;
        FOR_EACH (line, lines.items, lines.count) {
            assert_true(fit_width(*line) <= columns);
            kept += fit_width(*line) + 1; /* a break takes at most one space */
        }
        assert_true(kept > fit_width(string));
    }
}

TEST(numbers_keep_their_size_and_sign)
{
    assert_string_equal(number_grouped(-123456789.5, 1).text, "-123,456,789.5");
    assert_string_equal(number_grouped(999, 0).text, "999");
    assert_string_equal(number_grouped(1e300, 2).text, "1e+300");
    assert_string_equal(number_quantity(0.000012345, UNIT_SECONDS).text, "12.35 µs");
    assert_string_equal(number_quantity(4000, UNIT_SECONDS).text, "4,000 s");
    assert_string_equal(number_quantity(3 << 20, UNIT_BYTES).text, "3.000 MiB");
    assert_string_equal(number_quantity(500550344, "bytes/s").text, "477.4 MiB/s");
    assert_string_equal(number_quantity(500550344, "items/s").text, "500.6 M items/s");
    assert_string_equal(number_quantity(0.000125, "ratio").text, "0.000125 ratio");
    assert_string_equal(number_quantity(NAN, UNIT_SECONDS).text, "-");
    assert_string_equal(number_delta(-0.002, UNIT_SECONDS).text, "-2.000 ms");
    assert_string_equal(number_change(-1e-9).text, "+0.00%");
    assert_string_equal(number_percent(0.1).text, "10%");
    assert_string_equal(number_percent(0.0025).text, "0.25%");
}

TEST(no_spreadsheet_takes_a_field_for_a_formula)
{
    const char *fields[] = {"=1", "+1", "-1", "@a", "  =1", "\t=1", "\r=1"};
    FOR_EACH (field, fields, COUNT_OF(fields)) {
        AUTO(text) out = {0};
        escape_csv(&out, *field);
        assert_non_null(strchr("'\\", out.data[0]));
    }
}

TEST(nothing_that_steers_a_display_survives)
{
    AUTO(text) out = {0};
    escape_line(&out, "a\177\302\233\342\200\256\342\200\254\300\257é");
    assert_string_equal(out.data, "a\\x7f\\u009b\\u202e\\u202c\\xc0\\xafé");
}

TEST(no_name_in_markdown_starts_a_block_or_an_emoji)
{
    const char *cases[][2] = {
        {"1. a", "1\\. a"},
        {"12) a", "12\\) a"},
        {"- a", "\\- a"},
        {"+", "\\+"},
        {"---", "\\---"},
        {"  a", "&nbsp;&nbsp;a"},
        {"> a", "\\> a"},
        {"std::thread::spawn", "std::&#8203;thread::spawn"},
        {"a.js:100:4", "a.js:&#8203;100:4"},
        {"-O2: 1.5 s", "-O2: 1.5 s"},
        {"1.5 s", "1.5 s"},
        {"a::B::c", "a::B::c"},
        {"/close", "\\/close"},
        {"%v1 %\"a b\" 5% up", "\\%v1 \\%\"a b\" 5% up"},
        {"{+a+} {-b-}", "{+a+&#8203;} {-b-&#8203;}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(text) out = {0};
        page_item(&(struct page){&out, .markdown = true}, TONE_PLAIN, "%s\n<b>", cases[i][0]);
        AUTO_FREE char *expected = alloc_format("- %s\n\n      <b>\n", cases[i][1]);
        assert_string_equal(out.data, expected);
    }
}

TEST(a_shards_title_is_one_bold_span)
{
    AUTO(result) result = {.kind = RESULT_RUN};
    add_run(&result, NULL, "run")->shard = (struct shard){.index = 1, .count = 2};
    AUTO(text) out = {0};
    verdict_sides(&(struct page){&out, .markdown = true}, &result);
    assert_string_equal(out.data, "**parser on ci, shard 1/2**\n");
}

static bool shows_wall_time(double wall_change, enum verdict cpu_verdict)
{
    AUTO(result) result = {.kind = RESULT_COMPARE};
    *ARRAY_PUSH(result.runs.items, result.runs.count) = (struct run){
        .role = ROLE_HEAD, .suite = alloc_string("s"), .machine.name = alloc_string("m")};
    const char *metrics[] = {METRIC_CPU_TIME, METRIC_WALL_TIME};
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        struct comparison *row =
            comparisons_add(&result.comparisons, "b", metrics[i], UNIT_SECONDS);
        row->gated = row->decides = true;
        row->primary = !i;
        row->verdict = i ? VERDICT_INCONCLUSIVE : cpu_verdict;
        row->change = i ? wall_change : 0.08;
        row->threshold = 0.05;
    }
    AUTO(text) out = {0};
    verdict_page(&(struct page){.out = &out}, &result);
    bool shown = strstr(text_string(&out), "  wall_time") != NULL;
    AUTO(text) html = {0};
    result_html(&(struct page){.out = &html}, &result, "");
    assert_int_equal(strstr(text_string(&html), "<td class=\"metric\">wall_time") != NULL, shown);
    return shown;
}

static void an_open_wall_time_is_shown_only_if_it_adds_something(void **state)
{
    (void)state;
    assert_false(shows_wall_time(0.09, VERDICT_REGRESSION));
    assert_true(shows_wall_time(0.3, VERDICT_REGRESSION));
    assert_true(shows_wall_time(0.09, VERDICT_IMPROVEMENT)); /* it then decides the verdict */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_open_wall_time_is_shown_only_if_it_adds_something),
        cmocka_unit_test(the_words_for_an_open_mean_agree_with_its_interval),
        cmocka_unit_test(a_comment_names_and_ranks_several_heads),
        cmocka_unit_test(a_comparison_in_every_format),
        cmocka_unit_test(advice_names_only_a_setting_that_would_help),
        cmocka_unit_test(two_rounds_give_no_huge_figure_and_no_forecast),
        cmocka_unit_test(no_budget_beats_the_spread_of_layouts_or_the_most_rounds),
        cmocka_unit_test(text_of_any_script_is_fitted_to_any_width),
        cmocka_unit_test(counters_with_their_derived_columns),
        cmocka_unit_test(a_budget_of_days_is_not_offered_as_advice),
        cmocka_unit_test(numbers_keep_their_size_and_sign),
        cmocka_unit_test(no_spreadsheet_takes_a_field_for_a_formula),
        cmocka_unit_test(nothing_that_steers_a_display_survives),
        cmocka_unit_test(no_name_in_markdown_starts_a_block_or_an_emoji),
        cmocka_unit_test(a_shards_title_is_one_bold_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
