/* Which rounds are run, and when measuring stops. */
#include "tests/unit/support/scripted_samples.h"
#include "tests/unit/support/simulated_bench.h"
#include "tests/unit/support/unit.h"

/* A round takes half a second. */
static const struct scenario calm = {
    .tandem = true, .run_s = 0.25, .tandem_spread = 0.001, .solo_spread = 0.1, .budget_s = 30};

static struct simulated outcome_of(struct scenario scenario)
{
    return simulate(&scenario, &(struct random){1});
}

TEST(a_fixed_number_of_runs_is_exact_for_both_kinds_of_round)
{
    for (size_t runs = 1; runs <= 81; runs *= 3)
        for (int tandem = 0; tandem < 2; tandem++) {
            struct scenario scenario = calm;
            scenario.fixed_runs = runs;
            scenario.tandem = tandem;
            AUTO(simulated) outcome = outcome_of(scenario);
            assert_int_equal(outcome.stop, STOP_FIXED);
            assert_int_equal(outcome.rounds[ROUND_SOLO], runs);
            assert_int_equal(outcome.rounds[ROUND_TANDEM], tandem ? runs : 0);
        }
}

TEST(no_tandem_round_follows_a_fall_back_to_turns)
{
    AUTO(benchmark) side = scripted_benchmark();
    struct judge_rules rules = {&(struct thresholds){0}, .suite_size = 1};
    script_swing(&side, "cpu_time", ROUND_SOLO, 100, 1, 0.5);
    struct stopping_rule stopping = {
        &rules, &side, {&side}, 1, .last_mode = ROUND_TANDEM, .budget_s = 9, .limit_s = 9};
    for (stopping.rounds[ROUND_SOLO] = 1; stopping.rounds[ROUND_SOLO] <= 100;
         stopping.rounds[ROUND_SOLO]++)
        assert_int_equal(stopping_rule_next(&stopping).mode, ROUND_SOLO);
}

TEST(no_change_stops_once_every_gate_is_settled)
{
    AUTO(simulated) outcome = outcome_of(calm);
    assert_int_equal(outcome.stop, STOP_EARLY);
    assert_verdict(&outcome.result, "cpu_time", "unchanged");
    assert_verdict(&outcome.result, "wall_time", "unchanged");
    assert_between(outcome.seconds, 0, 10);
}

TEST(a_gross_regression_waits_for_nothing_that_only_follows_it)
{
    struct scenario scenario = calm;
    scenario.more_work = 0.2;
    AUTO(simulated) outcome = outcome_of(scenario);
    assert_overall(&outcome.result, "regression");
    assert_int_equal(outcome.rounds[ROUND_TANDEM], 5);
    assert_int_equal(outcome.rounds[ROUND_SOLO], 1);
}

TEST(a_regression_does_not_hide_added_sleep)
{
    struct scenario scenario = calm;
    scenario.more_work = scenario.more_sleep = 0.2;
    AUTO(simulated) outcome = outcome_of(scenario);
    assert_verdict(&outcome.result, "wall_time", "regression");
}

TEST(the_time_goes_to_the_kind_of_round_that_is_in_doubt)
{
    struct scenario scenario = calm;
    scenario.tandem_spread = 0.2;
    AUTO(simulated) open = outcome_of(scenario);
    assert_int_equal(open.stop, STOP_BUDGET);
    assert_between(open.seconds, 29.5, 30);
    assert_true(open.rounds[ROUND_TANDEM] > 5 * open.rounds[ROUND_SOLO]);
    scenario = calm;
    scenario.more_sleep = 0.051;
    AUTO(simulated) sleepy = outcome_of(scenario);
    assert_true(sleepy.rounds[ROUND_SOLO] > sleepy.rounds[ROUND_TANDEM]);
}

TEST(a_slow_benchmark_gets_the_rounds_that_a_verdict_needs)
{
    static const struct {
        double more_work;
        double more_sleep;
        const char *verdict;
    } cases[] = {{0, 0, "unchanged"},
                 {0.2, 0, "regression"},
                 {-0.2, 0, "improvement"},
                 {0, 0.2, "regression"}};
    FOR_EACH (it, cases, COUNT_OF(cases))
        for (size_t suite_size = 1; suite_size <= 1000; suite_size *= 10) {
            struct scenario scenario = calm;
            scenario.run_s = 60;
            scenario.more_work = it->more_work;
            scenario.more_sleep = it->more_sleep;
            scenario.suite_size = suite_size;
            AUTO(simulated) outcome = outcome_of(scenario);
            assert_overall(&outcome.result, it->verdict);
            assert_in_range(outcome.rounds[ROUND_TANDEM], it->more_work > 0 ? 1 : 5,
                            it == cases ? 5 : 16); /* 16: wall time, among 1000 */
        }
}

TEST(the_total_budget_gives_way_to_one_round_of_each_kind_and_to_a_large_change)
{
    struct scenario scenario = calm;
    scenario.more_work = 0.02;
    scenario.limit_s = 0.01;
    AUTO(simulated) outcome = outcome_of(scenario);
    assert_true(outcome.rounds[ROUND_SOLO] == 1 && outcome.rounds[ROUND_TANDEM] == 1);
    assert_overall(&outcome.result, "inconclusive");
    scenario.more_work = 0.2;
    AUTO(simulated) large = outcome_of(scenario);
    assert_true(large.rounds[ROUND_SOLO] == 1 && large.rounds[ROUND_TANDEM] == 5);
    assert_overall(&large.result, "regression");
}

static size_t lone_runs(const char *metric, double swing, double budget_s)
{
    AUTO(benchmark) head = scripted_benchmark();
    struct judge_rules rules = {&(struct thresholds){0}, .suite_size = 1};
    struct stopping_rule stopping = {.rules = &rules,
                                     .heads = {&head},
                                     .head_count = 1,
                                     .round_s = 1,
                                     .budget_s = budget_s,
                                     .limit_s = INFINITY};
    while (!stopping_rule_next(&stopping).stop) {
        double sign = stopping.rounds[ROUND_SOLO]++ % 2 ? 1 : -1;
        script_samples(&head, metric, ROUND_SOLO, VALUES(1 + sign * swing));
        stopping.spent_s++;
    }
    assert_true(stopping.rounds[ROUND_SOLO] <= stopping_rule_most_rounds(&stopping));
    return stopping.rounds[ROUND_SOLO];
}

TEST(a_lone_sitting_stops_when_more_runs_would_not_help)
{
    assert_int_equal(lone_runs("size", 0, 30), 1);
    assert_int_equal(lone_runs("cpu_time", 0.001, 30), 5);
    assert_int_equal(lone_runs("cpu_time", 0.1, 30), 20);
    assert_int_equal(lone_runs("cpu_time", 0.1, 8), 8);
    assert_int_equal(lone_runs("cpu_time", 0.1, 2), 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fixed_number_of_runs_is_exact_for_both_kinds_of_round),
        cmocka_unit_test(no_tandem_round_follows_a_fall_back_to_turns),
        cmocka_unit_test(no_change_stops_once_every_gate_is_settled),
        cmocka_unit_test(a_gross_regression_waits_for_nothing_that_only_follows_it),
        cmocka_unit_test(a_regression_does_not_hide_added_sleep),
        cmocka_unit_test(the_time_goes_to_the_kind_of_round_that_is_in_doubt),
        cmocka_unit_test(a_slow_benchmark_gets_the_rounds_that_a_verdict_needs),
        cmocka_unit_test(
            the_total_budget_gives_way_to_one_round_of_each_kind_and_to_a_large_change),
        cmocka_unit_test(a_lone_sitting_stops_when_more_runs_would_not_help),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
