/* The verdicts on one sitting against earlier ones, which are listed nearest first. */
#include "harness/judge/history.h"
#include "tests/unit/support/scripted_samples.h"
#include "tests/unit/support/simulated_bench.h"
#include "tests/unit/support/unit.h"

#define STEADY 100, 100.1, 99.9, 100.2, 99.8, 100, 100.1, 99.9

struct record {
    struct run past;
    struct benchmark now;
    struct recent_medians recent[2];
    struct result result;
};

static void record_release(struct record *record)
{
    run_release(&record->past);
    benchmark_release(&record->now);
    result_release(&record->result);
}

/* Runs within a sitting agree closely, which says nothing of the next sitting. */
static struct benchmark sitting_at(const char *metric, double value)
{
    struct benchmark sitting = scripted_benchmark();
    script_swing(&sitting, metric, ROUND_SOLO, 5, value, strcmp(metric, "size") == 0 ? 0 : 1e-4);
    return sitting;
}

static struct record record_of(const char *metric, double now, const double *past, size_t count)
{
    struct record record = {.now = sitting_at(metric, now)};
    FOR_EACH (value, past, count)
        *ARRAY_PUSH(record.past.benchmarks, record.past.benchmark_count) =
            sitting_at(metric, *value);
    return record;
}

static const struct result *judged(struct record *record)
{
    result_release(&record->result);
    record->result.kind = RESULT_RUN;
    judge_history(&(struct judge_rules){&(struct thresholds){0}, .suite_size = 1},
                  record->past.benchmarks, record->past.benchmark_count, record->recent,
                  &record->now, &record->result.comparisons);
    return &record->result;
}

static bool wants_confirming(const struct record *record)
{
    return history_needs_confirming(&record->result.comparisons);
}

TEST(with_no_ancestor_it_is_new)
{
    AUTO(record) record = record_of("cpu_time", 100, NULL, 0);
    assert_overall(judged(&record), "new");
    assert_false(wants_confirming(&record));
}

TEST(one_ancestor_shows_only_a_gross_change)
{
    AUTO(record) gross = record_of("cpu_time", 300, VALUES(100));
    assert_overall(judged(&gross), "regression");
    const struct comparison *cpu = comparison_for(&gross.result, "cpu_time");
    assert_true(cpu->basis == BASIS_HISTORY && cpu->base == 100 && cpu->head == 300);
    assert_near(cpu->change, 2, 1e-9);
    assert_true(wants_confirming(&gross));

    for (int now = 100; now <= 115; now += 15) {
        AUTO(record) slight = record_of("cpu_time", now, VALUES(100));
        assert_overall(judged(&slight), "inconclusive");
        assert_true(isnan(comparison_for(&slight.result, "cpu_time")->settling_budget));
        assert_true(wants_confirming(&slight));
    }
}

TEST(a_steady_history_settles_small_changes)
{
    static const struct {
        double now;
        const char *verdict;
    } cases[] = {{100.2, "unchanged"}, {102, "regression"}, {98, "improvement"}};
    FOR_EACH (it, cases, COUNT_OF(cases)) {
        AUTO(record) record = record_of("cpu_time", it->now, VALUES(STEADY));
        assert_overall(judged(&record), it->verdict);
        assert_int_equal(wants_confirming(&record), it != cases);
    }
}

TEST(a_noisy_history_does_not_accuse_within_its_noise)
{
    AUTO(record) record = record_of("cpu_time", 112, VALUES(92, 108, 100, 95, 111, 89, 104));
    assert_overall(judged(&record), "inconclusive");
    assert_true(wants_confirming(&record));
    assert_between(comparison_for(&record.result, "cpu_time")->detectable, 0.2, 0.4);
}

TEST(a_freak_baseline_flags_nothing)
{
    AUTO(record) brief = record_of("cpu_time", 100, VALUES(51, 99, 101, 100));
    assert_overall(judged(&brief), "inconclusive");
    assert_near(comparison_for(&brief.result, "cpu_time")->change, 0, 0.001);
    AUTO(record) older = record_of("cpu_time", 100, VALUES(100, 51, STEADY));
    assert_overall(judged(&older), "unchanged");
    AUTO(record) between = record_of("cpu_time", 60, VALUES(51, STEADY));
    assert_overall(judged(&between), "inconclusive");
}

TEST(a_lone_nearest_ancestor_may_be_a_gain_that_is_being_undone)
{
    const char *const metrics[] = {"cpu_time", "instructions"};
    FOR_EACH (metric, metrics, COUNT_OF(metrics)) {
        AUTO(record) record = record_of(*metric, 100, VALUES(80, STEADY));
        assert_verdict(judged(&record), *metric, "inconclusive");
        assert_true(wants_confirming(&record));
    }
}

TEST(a_step_that_is_already_in_is_the_new_level)
{
    AUTO(record) next = record_of("cpu_time", 120.1, VALUES(120, STEADY));
    assert_overall(judged(&next), "unchanged");
    AUTO(record) later = record_of("cpu_time", 120, VALUES(120, 120.1, 119.9, STEADY));
    assert_overall(judged(&later), "unchanged");
    AUTO(record) undone = record_of("cpu_time", 100, VALUES(80, 80.1, STEADY));
    assert_overall(judged(&undone), "regression");
    assert_near(comparison_for(&undone.result, "cpu_time")->change, 0.25, 0.005);
    AUTO(record) halfway = record_of(
        "cpu_time", 110, VALUES(STEADY, 120, 120.1, 119.9, 120.2, 120, 119.8, 120.1, 119.9));
    assert_overall(judged(&halfway), "regression");
}

TEST(a_known_step_sets_the_level_and_what_came_before_it_the_spread)
{
    /* Too small a step for the judge to see by itself, in one sitting. */
    AUTO(record) record = record_of("cpu_time", 101.2, VALUES(100.4, STEADY));
    assert_overall(judged(&record), "regression");
    record.recent->since = 1;
    assert_near(comparison_for(judged(&record), "cpu_time")->base, 100.4, 1e-9);
    assert_between(comparison_for(&record.result, "cpu_time")->high, 0.008, 0.015);
    assert_string_not_equal(verdict_names[result_verdict(&record.result)], "regression");
}

TEST(a_throttled_sitting_is_no_baseline)
{
    AUTO(record) record = record_of("size", 100, VALUES(1, 100));
    caveats_add(&record.past.benchmarks[0].caveats, CAVEAT_THROTTLED, "it was hot");
    assert_overall(judged(&record), "unchanged");
}

TEST(an_exact_metric_is_held_against_the_nearest_ancestor_alone)
{
    AUTO(record) record = record_of("size", 103, VALUES(100, 150, 90, 103));
    assert_overall(judged(&record), "regression");
    assert_near(comparison_for(&record.result, "size")->change, 0.03, 1e-12);
    assert_false(wants_confirming(&record));
}

TEST(a_history_of_zero_has_a_delta_but_no_change)
{
    AUTO(record) same = record_of("size", 0, VALUES(0, 0));
    assert_overall(judged(&same), "unchanged");
    AUTO(record) grown = record_of("size", 5, VALUES(0, 0));
    assert_overall(judged(&grown), "regression");
    const struct comparison *size = comparison_for(&grown.result, "size");
    assert_true(isnan(size->change) && size->delta == 5);
}

TEST(a_change_from_zero_needs_confirming_unless_it_is_exact)
{
    AUTO(record) exact = record_of("size", 5, VALUES(0));
    assert_overall(judged(&exact), "regression");
    assert_false(wants_confirming(&exact));
    AUTO(record) timed = record_of("cpu_time", 5, VALUES(0));
    assert_overall(judged(&timed), "regression");
    assert_true(wants_confirming(&timed));
}

TEST(a_redefined_benchmark_starts_afresh_and_says_so)
{
    AUTO(record) record = record_of("cpu_time", 300, VALUES(STEADY));
    alloc_replace(&record.now.definition, alloc_string("second"));
    assert_overall(judged(&record), "new");
    assert_int_equal(record.now.caveats.count, 1);
    assert_string_equal(record.now.caveats.items->kind, CAVEAT_REDEFINED);
}

TEST(failed_sittings_are_no_baseline)
{
    AUTO(record) record = record_of("size", 100, VALUES(1, 100));
    benchmark_fail(&record.past.benchmarks[0], BENCHMARK_FAILED, "it crashed");
    assert_overall(judged(&record), "unchanged");
    benchmark_fail(&record.now, BENCHMARK_FAILED, "it crashed");
    assert_overall(judged(&record), "failed");
    assert_false(wants_confirming(&record));
}

TEST(another_meter_or_a_scaled_count_is_no_baseline)
{
    AUTO(record) record = record_of("instructions", 300, VALUES(100, 100));
    alloc_replace(&record.past.benchmarks[0].metrics->meter, alloc_string(METER_CACHEGRIND));
    record.past.benchmarks[1].metrics->uncounted_share = 0.5;
    assert_overall(judged(&record), "new");
    assert_contains(comparison_for(&record.result, "instructions")->note, "another way");
}

TEST(tandem_times_never_enter_the_series)
{
    AUTO(record) record = record_of("cpu_time", 100, VALUES(STEADY));
    FOR_EACH (sitting, record.past.benchmarks, record.past.benchmark_count)
        script_swing(sitting, "cpu_time", ROUND_TANDEM, 5, 117, 0);
    assert_overall(judged(&record), "unchanged");
}

TEST(a_lost_metric_does_not_pass_silently)
{
    AUTO(record) record = record_of("cpu_time", 100, VALUES(STEADY));
    script_swing(&record.past.benchmarks[0], "instructions", ROUND_SOLO, 5, 1e9, 0);
    assert_verdict(judged(&record), "instructions", "removed");
    assert_true(isnan(comparison_for(&record.result, "instructions")->head));
    script_absence(&record.now, "instructions", METRIC_UNSUPPORTED, "no PMU");
    assert_overall(judged(&record), "inconclusive");
    assert_contains(comparison_for(&record.result, "instructions")->note, "gone now: no PMU");
}

TEST(noise_between_sittings_seldom_cries_wolf)
{
    enum { TRIALS = 1000 };
    struct random random = {3};
    int alarms = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        double values[1 + HISTORY_WINDOW];
        FOR_EACH (value, values, COUNT_OF(values))
            *value = exp(0.08 * simulated_normal(&random));
        AUTO(record) record =
            record_of("cpu_time", values[0], values + 1, 1 + trial % HISTORY_WINDOW);
        alarms += result_verdict(judged(&record)) == VERDICT_REGRESSION;
    }
    assert_between(alarms, 0, 0.01 * TRIALS + 3 * sqrt(0.01 * TRIALS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_ancestor_it_is_new),
        cmocka_unit_test(one_ancestor_shows_only_a_gross_change),
        cmocka_unit_test(a_steady_history_settles_small_changes),
        cmocka_unit_test(a_noisy_history_does_not_accuse_within_its_noise),
        cmocka_unit_test(a_freak_baseline_flags_nothing),
        cmocka_unit_test(a_lone_nearest_ancestor_may_be_a_gain_that_is_being_undone),
        cmocka_unit_test(a_step_that_is_already_in_is_the_new_level),
        cmocka_unit_test(a_known_step_sets_the_level_and_what_came_before_it_the_spread),
        cmocka_unit_test(a_throttled_sitting_is_no_baseline),
        cmocka_unit_test(an_exact_metric_is_held_against_the_nearest_ancestor_alone),
        cmocka_unit_test(a_history_of_zero_has_a_delta_but_no_change),
        cmocka_unit_test(a_change_from_zero_needs_confirming_unless_it_is_exact),
        cmocka_unit_test(a_redefined_benchmark_starts_afresh_and_says_so),
        cmocka_unit_test(failed_sittings_are_no_baseline),
        cmocka_unit_test(another_meter_or_a_scaled_count_is_no_baseline),
        cmocka_unit_test(tandem_times_never_enter_the_series),
        cmocka_unit_test(a_lost_metric_does_not_pass_silently),
        cmocka_unit_test(noise_between_sittings_seldom_cries_wolf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
