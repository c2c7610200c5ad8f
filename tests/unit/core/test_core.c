/* The vocabulary: buffers, lists, errors, runs and the overall verdict. */
#include <errno.h>

#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "core/run/threshold.h"
#include "tests/unit/support/scripted_samples.h"
#include "tests/unit/support/unit.h"

#define assert_joined(list, expected)                                                              \
    do {                                                                                           \
        AUTO_FREE char *joined = string_list_join(list, "|");                                      \
        assert_string_equal(joined, expected);                                                     \
    } while (0)

TEST(an_array_grows_shrinks_and_grows_again)
{
    AUTO_FREE size_t *items = NULL;
    size_t count = 0;
    for (size_t kept = 0; kept < 40; kept++)
        for (count = kept; count < 70;) {
            size_t *added = ARRAY_PUSH(items, count);
            assert_int_equal(*added, 0);
            *added = count;
        }
    for (size_t i = 0; i < count; i++)
        assert_int_equal(items[i], i + 1);
}

TEST(a_text_is_always_a_string)
{
    AUTO(text) text = {0};
    text_trim_end(&text);
    text_keep_tail(&text, 0);
    assert_string_equal(text_string(&text), "");
    text_append_item(&text, ", ", "a");
    text_append_item(&text, ", ", "b");
    text_printf(&text, "%5000d \n", 7);
    text_trim_end(&text);
    assert_int_equal(strlen(text.data), 5004);
    assert_true(string_starts_with(text.data, "a, b "));
    text_keep_tail(&text, 2);
    AUTO_FREE char *taken = text_take(&text);
    assert_string_equal(taken, " 7");
    assert_int_equal(text.length, 0);
}

TEST(strings_compare_at_their_edges)
{
    assert_true(string_equal(NULL, NULL));
    assert_false(string_equal(NULL, ""));
    assert_true(string_ends_with("a.yml", ".yml"));
    assert_false(string_ends_with("ml", ".yml"));
    assert_true(metric_name_is("instructions:u", "instructions"));
    assert_false(metric_name_is("instructions_retired", "instructions"));
}

TEST(a_list_splits_sorts_and_ends_in_null)
{
    AUTO(string_list) list = {0};
    string_list_split(&list, "b\0\0a\0b\0cut", 8, '\0');
    assert_joined(&list, "b|a|b|c");
    assert_null(list.items[list.count]);
    string_list_sort_unique(&list);
    assert_joined(&list, "a|b|c");
    assert_null(list.items[list.count]);
    assert_ptr_equal(string_list_find_sorted(&list, "c"), &list.items[2]);
    assert_null(string_list_find_sorted(&list, "d"));
}

TEST(assignments_match_whole_names_and_all_repeats_are_removed)
{
    AUTO(string_list) list = {0};
    string_list_split(&list, "AB=1 A=2 C=x=y A=3", 18, ' ');
    assert_string_equal(string_list_value(&list, "A"), "2");
    assert_string_equal(string_list_value(&list, "C"), "x=y");
    string_list_assign(&list, "C", "");
    string_list_unassign(&list, "A");
    assert_null(list.items[list.count]);
    string_list_assign(&list, "D", "4");
    assert_joined(&list, "AB=1|C=|D=4");
}

TEST(an_error_gathers_context_and_keeps_errno)
{
    struct error err;
    errno = ENOENT;
    assert_false(error_set_errno(&err, "cannot open %s", "x"));
    error_prefix(&err, "loading");
    error_append(&err, "; try %d", 2);
    assert_int_equal(errno, ENOENT);
    assert_string_equal(err.message, "loading: cannot open x: No such file or directory; try 2");
    error_set(&err, "%s%9000s", err.message, "");
    assert_int_equal(strlen(err.message), sizeof err.message - 1);
    assert_true(string_starts_with(err.message, "loading: "));
}

static const char *suggested(const char *typed)
{
    const char *const names[] = {"warmup", "runs", "build", "build_timeout", "timeout"};
    struct suggestion suggestion = {.typed = typed};
    FOR_EACH (name, names, COUNT_OF(names))
        suggestion_offer(&suggestion, *name);
    return suggestion.best ? suggestion.best : "nothing";
}

TEST(only_near_names_are_suggested)
{
    assert_string_equal(suggested("rnus"), "runs");
    assert_string_equal(suggested("warm_up"), "warmup");
    assert_string_equal(suggested("BUILD-TIMEOUT"), "build_timeout");
    assert_string_equal(suggested("colour"), "nothing");
    assert_string_equal(suggested(""), "nothing");
    AUTO_FREE char *endless = alloc_format("%500s", "runs");
    assert_string_equal(suggested(endless), "nothing");
}

TEST(a_threshold_is_replaced_and_a_caveat_is_said_once)
{
    AUTO(thresholds) thresholds = {0};
    thresholds_set(&thresholds, "cpu_time", 0.01, false);
    thresholds_set(&thresholds, "cpu_time", 0, true);
    assert_true(thresholds.count == 1 && thresholds_find(&thresholds, "cpu_time")->off);
    AUTO(caveats) caveats = {0};
    for (int i = 0; i < 4; i++)
        caveats_add(&caveats, i < 3 ? CAVEAT_DRIFT : CAVEAT_OUTLIERS, "%d", i / 2);
    assert_int_equal(caveats.count, 3);
    caveats_remove(&caveats, CAVEAT_DRIFT);
    assert_int_equal(caveats.count, 1);
    assert_string_equal(caveats.items->kind, CAVEAT_OUTLIERS);
}

TEST(one_missing_value_spoils_a_metric_for_good)
{
    AUTO(benchmark) benchmark = scripted_benchmark();
    script_samples(&benchmark, "rate", ROUND_SOLO, VALUES(1, 2));
    script_absence(&benchmark, "rate", METRIC_MISSING, "no match");
    const struct metric *rate = script_samples(&benchmark, "rate", ROUND_SOLO, VALUES(3));
    assert_false(metric_has_samples(rate));
    assert_string_equal(rate->reason, "no match");
}

TEST(tandem_and_solo_samples_stay_apart)
{
    AUTO(benchmark) benchmark = scripted_benchmark();
    script_samples(&benchmark, "cpu_time", ROUND_SOLO, VALUES(1));
    script_samples(&benchmark, "cpu_time", ROUND_TANDEM, VALUES(2, 2));
    assert_false(metric_same_series(&benchmark.metrics[0], &benchmark.metrics[1]));
    assert_int_equal(benchmark_leading_metric(&benchmark, "cpu_time")->sample_count, 2);
    benchmark_drop_metrics(&benchmark, ROUND_TANDEM);
    assert_int_equal(benchmark_leading_metric(&benchmark, "cpu_time")->sample_count, 1);
    benchmark_fail(&benchmark, BENCHMARK_FAILED, "it crashed");
    assert_true(!benchmark.metric_count && !benchmark_is_blank(&benchmark));
}

static struct comparison *add(struct result *result, const char *benchmark, enum verdict verdict,
                              bool gated)
{
    struct comparison *comparison = comparisons_add(&result->comparisons, benchmark, "m", "");
    comparison->verdict = verdict;
    comparison->gated = comparison->decides = gated;
    return comparison;
}

TEST(the_overall_verdict_is_the_worst_that_a_gate_has)
{
    AUTO(result) result = {.kind = RESULT_COMPARE};
    add(&result, "ungated", VERDICT_REGRESSION, false);
    add(&result, "gone", VERDICT_REMOVED, true);
    const char *const order[] = {"new",          "unchanged",  "improvement",
                                 "inconclusive", "regression", "failed"};
    FOR_EACH (name, order, COUNT_OF(order)) {
        add(&result, "gated", (enum verdict)name_index(verdict_names, VERDICT_COUNT, *name), true);
        assert_overall(&result, *name);
    }
}

TEST(an_interrupted_run_is_not_called_unchanged)
{
    AUTO(result) result = {.kind = RESULT_COMPARE};
    runs_take(&result.runs, &(struct run){.role = ROLE_HEAD, .partial = true});
    add(&result, "a", VERDICT_UNCHANGED, true);
    assert_overall(&result, "inconclusive");
    add(&result, "b", VERDICT_REGRESSION, true);
    assert_overall(&result, "regression");
}

TEST(the_worst_comparison_comes_first)
{
    AUTO(result) result = {0};
    add(&result, "ungated", VERDICT_REGRESSION, false)->change = 9;
    add(&result, "same10", VERDICT_UNCHANGED, true);
    add(&result, "same9", VERDICT_UNCHANGED, true);
    add(&result, "slower", VERDICT_REGRESSION, true)->change = 0.1;
    add(&result, "slowest", VERDICT_REGRESSION, true)->change = 0.5;
    add(&result, "broken", VERDICT_FAILED, true);
    comparisons_sort_worst_first(&result.comparisons);
    AUTO(string_list) names = {0};
    FOR_EACH (comparison, result.comparisons.items, result.comparisons.count)
        string_list_add(&names, comparison->benchmark);
    assert_joined(&names, "broken|slowest|slower|same9|same10|ungated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_grows_shrinks_and_grows_again),
        cmocka_unit_test(a_text_is_always_a_string),
        cmocka_unit_test(strings_compare_at_their_edges),
        cmocka_unit_test(a_list_splits_sorts_and_ends_in_null),
        cmocka_unit_test(assignments_match_whole_names_and_all_repeats_are_removed),
        cmocka_unit_test(an_error_gathers_context_and_keeps_errno),
        cmocka_unit_test(only_near_names_are_suggested),
        cmocka_unit_test(a_threshold_is_replaced_and_a_caveat_is_said_once),
        cmocka_unit_test(one_missing_value_spoils_a_metric_for_good),
        cmocka_unit_test(tandem_and_solo_samples_stay_apart),
        cmocka_unit_test(the_overall_verdict_is_the_worst_that_a_gate_has),
        cmocka_unit_test(an_interrupted_run_is_not_called_unchanged),
        cmocka_unit_test(the_worst_comparison_comes_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
