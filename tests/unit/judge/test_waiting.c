/* Verdicts from few rounds, and from a suite's spare time: how soon they come, and how often they
 * are wrong. The noise is made up, with fixed seeds. SIMULATION_SCALE multiplies the trials. */
#include <stdlib.h>

#include "harness/judge/paired.h"
#include "tests/unit/support/scripted_samples.h"
#include "tests/unit/support/simulated_bench.h"
#include "tests/unit/support/unit.h"

static const struct scenario brief = {.tandem = true,
                                      .run_s = 0.3,
                                      .tandem_spread = 0.004,
                                      .solo_spread = 0.12,
                                      .queue_share = 0.3,
                                      .budget_s = 30};
static const struct scenario slow = {
    .tandem = true, .run_s = 20, .tandem_spread = 0.01, .solo_spread = 0.04, .budget_s = 30};

struct rates {
    double verdicts[VERDICT_COUNT];
    double in_time; /* with the expected verdict */
    double misses;  /* of cpu_time's interval */
};

static struct rates rates_of(const struct scenario *scenario, size_t trials, enum verdict expected,
                             size_t most_rounds)
{
    const char *scale = getenv("SIMULATION_SCALE");
    trials *= scale ? strtoul(scale, NULL, 10) : 1;
    struct random random = {scenario->noise + 1};
    struct rates rates = {0};
    double each = 1 / (double)trials;
    for (size_t i = 0; i < trials; i++) {
        AUTO(simulated) outcome = simulate(scenario, &random);
        const struct comparison *cpu = comparison_for(&outcome.result, "cpu_time");
        enum verdict verdict = result_verdict(&outcome.result);
        rates.verdicts[verdict] += each;
        rates.misses += each * (cpu->low > scenario->more_work || cpu->high < scenario->more_work);
        rates.in_time +=
            each * (verdict == expected &&
                    outcome.rounds[ROUND_SOLO] + outcome.rounds[ROUND_TANDEM] <= most_rounds);
    }
    print_message("%s, spread %.1f%%, change %.0f%%: in time %.3f, regression %.4f, unchanged "
                  "%.3f, missed %.3f\n",
                  noise_names[scenario->noise], 100 * scenario->tandem_spread,
                  100 * scenario->more_work, rates.in_time, rates.verdicts[VERDICT_REGRESSION],
                  rates.verdicts[VERDICT_UNCHANGED], rates.misses);
    return rates;
}

/* With the warm-up, 14 rounds are 30 runs. */
TEST(no_change_is_shown_within_30_runs)
{
    assert_between(rates_of(&brief, 200, VERDICT_UNCHANGED, 13).in_time, 0.85, 1);
}

TEST(a_change_at_the_threshold_is_seldom_called_unchanged)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct scenario scenario = brief;
        scenario.noise = noise;
        scenario.more_work = 0.01;
        scenario.budget_s = 12;
        assert_between(rates_of(&scenario, 400, 0, 0).verdicts[VERDICT_UNCHANGED], 0, 0.07);
    }
}

/* The warm-up is the solo round. */
TEST(ten_percent_in_a_slow_command_takes_one_tandem_round)
{
    struct scenario scenario = slow;
    scenario.more_work = 0.1;
    struct rates rates = rates_of(&scenario, 200, VERDICT_REGRESSION, 2);
    assert_between(rates.in_time, 0.85, 1);
    assert_between(rates.verdicts[VERDICT_REGRESSION], 0.99, 1.01);
}

TEST(an_unchanged_slow_command_fails_at_most_1_time_in_100)
{
    const double spreads[] = {0.005, 0.01, 0.02, 0.03};
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        double alarms = 0;
        FOR_EACH (spread, spreads, COUNT_OF(spreads)) {
            struct scenario scenario = slow;
            scenario.noise = noise;
            /* Two clusters have twice the spread that is asked for. */
            scenario.tandem_spread = noise == NOISE_TWO_CLUSTERS ? *spread / 2 : *spread;
            alarms += rates_of(&scenario, 500, 0, 0).verdicts[VERDICT_REGRESSION];
        }
        const size_t kinds = COUNT_OF(spreads);
        assert_between(alarms / (double)kinds, 0, 0.01);
    }
}

TEST(the_luck_of_one_layout_is_no_regression)
{
    struct scenario scenario = slow;
    scenario.alignment_cost = 0.1;
    scenario.layout_noise = 0.03;
    assert_between(rates_of(&scenario, 1000, 0, 0).verdicts[VERDICT_REGRESSION], 0, 0.015);
    scenario.more_work = 0.5;
    assert_between(rates_of(&scenario, 100, VERDICT_REGRESSION, 2).in_time, 0.9, 1.01);
}

static enum verdict after_one_round(double seconds, double solo_ratio, double tandem_faults)
{
    AUTO(benchmark) base = scripted_benchmark();
    AUTO(benchmark) head = scripted_benchmark();
    base.stop = head.stop = STOP_EARLY;
    script_samples(&base, "cpu_time", ROUND_SOLO, VALUES(seconds));
    script_samples(&head, "cpu_time", ROUND_SOLO, VALUES(seconds * solo_ratio));
    script_samples(&base, "cpu_time", ROUND_TANDEM, VALUES(seconds));
    script_samples(&head, "cpu_time", ROUND_TANDEM, VALUES(seconds * 1.1));
    script_samples(&head, "page_faults", ROUND_SOLO, VALUES(50000));
    script_samples(&head, "page_faults", ROUND_TANDEM, VALUES(tandem_faults));
    AUTO(comparisons) rows = {0};
    judge_paired(&(struct judge_rules){&(struct thresholds){0}, .suite_size = 1}, &base, &head,
                 &rows);
    return comparisons_find(&rows, "cpu_time")->verdict;
}

TEST(one_round_counts_only_if_it_is_long_and_the_other_evidence_agrees)
{
    assert_int_equal(after_one_round(20, 1.08, 50100), VERDICT_REGRESSION);
    assert_int_equal(after_one_round(2, 1.08, 50100), VERDICT_INCONCLUSIVE);
    assert_int_equal(after_one_round(20, 1.01, 50100), VERDICT_INCONCLUSIVE);
    assert_int_equal(after_one_round(20, 1.08, 56000), VERDICT_INCONCLUSIVE);
}

TEST(spare_time_settles_what_the_budget_left_open)
{
    struct scenario scenario = brief;
    scenario.tandem_spread = 0.018;
    scenario.budget_s = 12;
    scenario.suite_size = 10;
    double without = rates_of(&scenario, 100, 0, 0).verdicts[VERDICT_UNCHANGED];
    scenario.spare_s = 100;
    assert_between(rates_of(&scenario, 100, 0, 0).verdicts[VERDICT_UNCHANGED], without + 0.15,
                   1.01);
}

/* It gives noise a second chance. Of a suite of two, this one has half of the allowance. */
TEST(spare_time_keeps_false_alarms_within_the_allowance)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct scenario scenario = brief;
        scenario.noise = noise;
        scenario.tandem_spread = 0.03;
        scenario.budget_s = 8;
        scenario.suite_size = 2;
        scenario.spare_s = 100;
        assert_between(rates_of(&scenario, 500, 0, 0).verdicts[VERDICT_REGRESSION], 0, 0.0125);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_change_is_shown_within_30_runs),
        cmocka_unit_test(a_change_at_the_threshold_is_seldom_called_unchanged),
        cmocka_unit_test(ten_percent_in_a_slow_command_takes_one_tandem_round),
        cmocka_unit_test(an_unchanged_slow_command_fails_at_most_1_time_in_100),
        cmocka_unit_test(the_luck_of_one_layout_is_no_regression),
        cmocka_unit_test(one_round_counts_only_if_it_is_long_and_the_other_evidence_agrees),
        cmocka_unit_test(spare_time_settles_what_the_budget_left_open),
        cmocka_unit_test(spare_time_keeps_false_alarms_within_the_allowance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
