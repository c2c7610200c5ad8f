/* Error rates and power of the real stopping rule and judge, on made-up noise with fixed seeds.
 * SIMULATION_SCALE=100 runs a hundred times as many trials, which tightens every bound. */
#include <stdlib.h>

#include "harness/judge/history.h"
#include "harness/judge/suite_mean.h"
#include "tests/unit/support/scripted_samples.h"
#include "tests/unit/support/simulated_bench.h"
#include "tests/unit/support/unit.h"

static const struct scenario usual = {.tandem = true,
                                      .run_s = 0.3,
                                      .tandem_spread = 0.01,
                                      .solo_spread = 0.12,
                                      .queue_share = 0.3,
                                      .budget_s = 20};

struct tally {
    double trials;
    double verdicts[VERDICT_COUNT];
    double wall_regressions;
    double early_stops;
    double misses; /* of cpu_time's interval */
    double seconds;
};

static size_t scaled(size_t trials)
{
    const char *scale = getenv("SIMULATION_SCALE");
    return trials * (scale ? strtoul(scale, NULL, 10) : 1);
}

static bool misses(const struct comparison *row, double truth)
{
    return !(row->low <= truth && truth <= row->high);
}

static void add_trials(struct tally *tally, const struct scenario *scenario, size_t trials,
                       struct random *random)
{
    for (trials = scaled(trials); trials > 0; trials--) {
        AUTO(simulated) outcome = simulate(scenario, random);
        const struct comparison *cpu = comparison_for(&outcome.result, "cpu_time");
        tally->trials++;
        tally->verdicts[result_verdict(&outcome.result)]++;
        tally->wall_regressions +=
            comparison_for(&outcome.result, "wall_time")->verdict == VERDICT_REGRESSION;
        tally->early_stops += outcome.stop == STOP_EARLY;
        tally->misses += misses(cpu, scenario->more_work);
        tally->seconds += outcome.seconds;
    }
}

static struct tally tally_of(struct scenario scenario, size_t trials)
{
    struct tally tally = {0};
    add_trials(&tally, &scenario, trials, &(struct random){1});
    return tally;
}

/* Fails if the count is too high to have come from that rate, by 2.5 standard deviations. */
static void assert_rate_at_most(const char *what, double count, double trials, double rate)
{
    print_message("%s: %.0f of %.0f\n", what, count, trials);
    assert_between(count, 0, rate * trials + 2.5 * sqrt(rate * (1 - rate) * trials));
}

TEST(intervals_cover_at_their_stated_rate_under_adaptive_stopping)
{
    /* At and near the threshold, stopping depends most on luck. */
    const double changes[] = {0, 0.005, 0.01, 0.015, 0.03};
    const double spreads[] = {0.003, 0.01};
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct random random = {noise};
        struct tally tally = {0};
        FOR_EACH (change, changes, COUNT_OF(changes))
            FOR_EACH (spread, spreads, COUNT_OF(spreads)) {
                struct scenario scenario = usual;
                scenario.noise = noise;
                scenario.more_work = *change;
                scenario.tandem_spread = *spread;
                scenario.budget_s = 12;
                add_trials(&tally, &scenario, 80, &random);
            }
        assert_between(tally.early_stops / tally.trials, 0.1, 0.9);
        assert_rate_at_most(noise_names[noise], tally.misses, tally.trials, 0.05);
    }
}

/* Noise far above the threshold, so that the threshold itself gives no protection; slow benchmarks,
 * which have few rounds; and both ways of running the sides. */
static struct tally tally_unchanged(enum noise noise, size_t suite_size, size_t trials,
                                    bool limited)
{
    const double budgets_s[] = {1, 4, 6, 10};
    struct random random = {noise + NOISE_COUNT * suite_size};
    struct tally tally = {0};
    FOR_EACH (budget_s, budgets_s, COUNT_OF(budgets_s)) {
        struct scenario scenario = usual;
        scenario.noise = noise;
        scenario.tandem = *budget_s != 4;
        scenario.tandem_spread = 0.05;
        scenario.budget_s = *budget_s;
        scenario.limit_s = limited ? *budget_s / 2 : 0;
        scenario.suite_size = suite_size;
        add_trials(&tally, &scenario, trials / COUNT_OF(budgets_s), &random);
    }
    return tally;
}

TEST(one_unchanged_benchmark_fails_at_most_1_time_in_100)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct tally tally = tally_unchanged(noise, 1, 1000, false);
        assert_rate_at_most(noise_names[noise], tally.verdicts[VERDICT_REGRESSION], tally.trials,
                            0.01);
    }
}

/* There, what noise makes look large is measured further, and so gets another chance. */
TEST(a_tight_total_budget_adds_no_false_alarms)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++)
        for (size_t suite_size = 1; suite_size <= 10; suite_size *= 10) {
            struct tally tally = tally_unchanged(noise, suite_size, 600, true);
            assert_rate_at_most(noise_names[noise], tally.verdicts[VERDICT_REGRESSION],
                                tally.trials / (double)suite_size, 0.01);
        }
}

/* Layouts that cost up to 15% by alignment, with luck that is small or that dwarfs the threshold;
 * one round in each, or blocks, or a few that are used again and again. */
static struct tally tally_over_layouts(enum noise noise, double more_work, size_t trials)
{
    struct random random = {noise};
    struct tally tally = {0};
    for (int kind = 0; kind < 6; kind++) {
        struct scenario scenario = usual;
        scenario.noise = noise;
        scenario.run_s = 0.1;
        scenario.more_work = more_work;
        scenario.alignment_cost = 0.15;
        scenario.layout_noise = kind % 2 ? 0.03 : 0.003;
        scenario.block_rounds = kind / 2 == 1 ? 4 : 0;
        scenario.most_layouts = kind / 2 == 2 ? 8 : 0;
        scenario.budget_s = 12;
        add_trials(&tally, &scenario, trials / 6, &random);
    }
    return tally;
}

TEST(the_luck_of_layouts_raises_no_false_alarms_and_intervals_allow_for_it)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct tally calm = tally_over_layouts(noise, 0, 240);
        struct tally slower = tally_over_layouts(noise, 0.04, 120);
        print_message("%s\n", noise_names[noise]);
        assert_rate_at_most("  regressions", calm.verdicts[VERDICT_REGRESSION], calm.trials, 0.01);
        assert_rate_at_most("  intervals missed", calm.misses + slower.misses,
                            calm.trials + slower.trials, 0.05);
    }
}

TEST(four_percent_is_caught_beside_a_shift)
{
    struct scenario scenario = usual;
    scenario.run_s = 0.1;
    scenario.more_work = 0.04;
    scenario.alignment_cost = 0.15;
    scenario.layout_noise = 0.02;
    struct tally tally = tally_of(scenario, 100);
    assert_between(tally.verdicts[VERDICT_REGRESSION] / tally.trials, 0.95, 1);
}

TEST(a_doubling_is_settled_with_no_time_at_all)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++)
        for (int kind = 0; kind < 6; kind++) {
            struct scenario scenario = usual;
            scenario.noise = noise;
            scenario.tandem = kind % 3 != 0;
            *(kind % 3 == 2 ? &scenario.more_sleep : &scenario.more_work) = 1;
            scenario.solo_spread = 0.05;
            scenario.suite_size = kind < 3 ? 1 : 100;
            scenario.limit_s = 0.01;
            struct tally tally = tally_of(scenario, 25);
            assert_between(tally.verdicts[VERDICT_REGRESSION] / tally.trials, 0.95, 1);
            assert_between(tally.seconds / tally.trials, 0, 25 * 3 * scenario.run_s);
        }
}

static void assert_agreement(const struct comparison *row, size_t *seen)
{
    seen[row->verdict]++;
    assert_false(row->change < -1 || row->low < -1 || row->head < 0);
    assert_false(row->change < row->low || row->change > row->high);
    bool within = row->low >= -row->threshold && row->high <= row->threshold;
    bool up = row->low > 0 && row->change > row->threshold;
    bool down = row->high < 0 && row->change < -row->threshold;
    assert_int_equal(row->verdict == VERDICT_UNCHANGED, within);
    if (row->verdict == VERDICT_REGRESSION)
        assert_true(up);
    else if (row->verdict == VERDICT_IMPROVEMENT)
        assert_true(down);
    else
        assert_false(row->low > row->threshold || row->high < -row->threshold);
    if (row->gated && !row->decides)
        assert_false(row->low < -3 * row->threshold || row->high > 3 * row->threshold);
}

static double pick(struct random *random, const double *values, size_t count)
{
    return values[random_below(random, count)];
}

static void judge_random_history(const struct scenario *scenario, struct random *random,
                                 struct comparisons *comparisons)
{
    struct benchmark sittings[9];
    size_t count = 2 + (size_t)random_below(random, COUNT_OF(sittings) - 1);
    FOR_EACH (sitting, sittings, count) {
        *sitting = scripted_benchmark();
        double level = sitting == sittings ? 1 + scenario->more_work : 1;
        level *= exp(scenario->tandem_spread * simulated_normal(random));
        script_swing(sitting, "cpu_time", ROUND_SOLO, 5, level, 0.002);
        script_swing(sitting, "wall_time", ROUND_SOLO, 5, level, 0.002);
    }
    judge_history(&(struct judge_rules){&scenario->thresholds, .suite_size = scenario->suite_size},
                  sittings + 1, count - 1, NULL, sittings, comparisons);
    FOR_EACH (sitting, sittings, count)
        benchmark_release(sitting);
}

TEST(an_interval_and_its_verdict_agree)
{
    struct random random = {7};
    size_t seen[VERDICT_COUNT] = {0};
    for (int trial = 0; trial < 2000; trial++) {
        struct scenario scenario = usual;
        scenario.noise = (enum noise)random_below(&random, NOISE_COUNT);
        scenario.tandem = random_below(&random, 2);
        scenario.more_work = pick(&random, VALUES(-0.99, -0.3, -0.02, 0, 0.012, 0.04, 0.15, 1));
        scenario.more_sleep = pick(&random, VALUES(0, 0, 0.06, 0.5));
        scenario.tandem_spread = pick(&random, VALUES(0.001, 0.01, 0.1));
        scenario.solo_spread = pick(&random, VALUES(0.01, 0.1, 0.5));
        scenario.budget_s = pick(&random, VALUES(1, 8));
        scenario.limit_s = pick(&random, VALUES(0, 0.1, 3));
        scenario.fixed_runs = (size_t)pick(&random, VALUES(0, 0, 0, 1, 2, 3, 5, 9));
        scenario.suite_size = (size_t)pick(&random, VALUES(1, 6, 1000));
        AUTO(simulated) outcome = simulate(&scenario, &random);
        struct comparisons *all = &outcome.result.comparisons;
        judge_random_history(&scenario, &random, all);
        FOR_EACH (row, all->items, all->count)
            assert_agreement(row, seen);
    }
    for (enum verdict verdict = VERDICT_REGRESSION; verdict <= VERDICT_UNCHANGED; verdict++)
        assert_true(seen[verdict] > 500);
}

/* Each false alarm is counted as a failed suite, though two could fall in the same one. */
TEST(a_suite_of_100_unchanged_benchmarks_fails_at_most_1_time_in_100)
{
    double failures = 0;
    double suites = 0;
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct tally tally = tally_unchanged(noise, 100, 2500, false);
        assert_rate_at_most(noise_names[noise], tally.verdicts[VERDICT_REGRESSION],
                            tally.trials / 100, 0.01);
        failures += tally.verdicts[VERDICT_REGRESSION];
        suites += tally.trials / 100;
    }
    assert_rate_at_most("all", failures, suites, 0.01);
}

TEST(two_percent_is_caught_in_20_seconds)
{
    static const struct {
        double run_s;
        double spread;
    } workloads[] = {{0.25, 0.004}, {0.6, 0.011}, {0.3, 0.018}};
    FOR_EACH (workload, workloads, COUNT_OF(workloads)) {
        struct scenario scenario = usual;
        scenario.run_s = workload->run_s;
        scenario.tandem_spread = workload->spread;
        scenario.more_work = 0.02;
        struct tally tally = tally_of(scenario, 100);
        assert_between(tally.verdicts[VERDICT_REGRESSION] / tally.trials, 0.95, 1);
    }
}

TEST(half_a_percent_is_caught_at_a_threshold_of_a_quarter)
{
    struct scenario scenario = usual;
    scenario.tandem_spread = 0.004;
    scenario.more_work = 0.005;
    scenario.budget_s = 30;
    thresholds_set(&scenario.thresholds, THRESHOLD_PRIMARY, 0.0025, false);
    struct tally tally = tally_of(scenario, 50);
    thresholds_release(&scenario.thresholds);
    assert_between(tally.verdicts[VERDICT_REGRESSION] / tally.trials, 0.9, 1);
}

TEST(twenty_percent_is_settled_in_a_few_rounds)
{
    struct scenario scenario = usual;
    scenario.more_work = 0.2;
    struct tally tally = tally_of(scenario, 100);
    assert_true(tally.verdicts[VERDICT_REGRESSION] == tally.trials);
    assert_between(tally.seconds / tally.trials, 0, 5);
}

TEST(added_sleep_and_lost_parallelism_are_caught_under_load)
{
    struct scenario sleepy = usual;
    sleepy.more_sleep = 0.1;
    struct tally tally = tally_of(sleepy, 100);
    assert_between(tally.wall_regressions / tally.trials, 0.95, 1);
    struct scenario serial = usual;
    serial.tandem = false;
    serial.base_threads = 2;
    tally = tally_of(serial, 100);
    assert_between(tally.wall_regressions / tally.trials, 0.95, 1);
}

/* The heads share their base, so one unlucky base misleads all four at once. */
TEST(five_unchanged_sides_fail_at_most_1_time_in_100)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct random random = {noise};
        struct tally tally = {0};
        for (int kind = 0; kind < 3; kind++) {
            struct scenario scenario = usual;
            scenario.noise = noise;
            scenario.other_heads = 3;
            scenario.tandem = kind != 1;
            scenario.tandem_spread = 0.05;
            scenario.budget_s = 3 + 10 * kind;
            add_trials(&tally, &scenario, 100, &random);
        }
        assert_rate_at_most(noise_names[noise], tally.verdicts[VERDICT_REGRESSION], tally.trials,
                            0.01);
    }
}

/* Each head is measured until the last one is settled, which must not spoil its interval. */
TEST(of_five_sides_the_changed_one_is_caught_and_all_are_covered)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct random random = {noise};
        struct scenario scenario = usual;
        scenario.noise = noise;
        scenario.other_heads = 3;
        scenario.run_s = 0.2;
        scenario.tandem_spread = 0.004;
        scenario.more_work = 0.02;
        scenario.budget_s = 30;
        double trials = (double)scaled(50);
        double caught = 0;
        double blamed = 0;
        double missed = 0;
        for (size_t left = scaled(50); left > 0; left--) {
            AUTO(simulated) outcome = simulate(&scenario, &random);
            FOR_EACH (row, outcome.result.comparisons.items, outcome.result.comparisons.count) {
                if (!row->primary)
                    continue;
                *(row->side ? &blamed : &caught) += row->verdict == VERDICT_REGRESSION;
                missed += misses(row, row->side ? 0 : scenario.more_work);
            }
        }
        print_message("%s\n", noise_names[noise]);
        assert_rate_at_most("  not caught", trials - caught, trials, 0.05);
        assert_rate_at_most("  another blamed", blamed, trials, 0.01);
        assert_rate_at_most("  intervals missed", missed, 4 * trials, 0.05);
    }
}

struct suite_tally {
    double suites;
    double misses; /* of the interval of cpu_time's mean */
    double regressions;
    double sure_means;
    double sure_benchmarks;
    double unsure;         /* suites in which no single benchmark regressed */
    double caught_by_mean; /* of those */
};

static void assert_mean_agrees(const struct comparison *mean)
{
    assert_false(mean->change < mean->low || mean->change > mean->high);
    assert_int_equal(mean->verdict == VERDICT_REGRESSION, mean->low > mean->threshold);
    assert_int_equal(mean->verdict == VERDICT_IMPROVEMENT, mean->high < -mean->threshold);
    assert_int_equal(mean->verdict == VERDICT_UNCHANGED,
                     mean->low >= -mean->threshold && mean->high <= mean->threshold);
    assert_int_equal(mean->decides, mean->gated && mean->verdict == VERDICT_REGRESSION);
}

static void tally_suite(struct suite_tally *tally, const struct result *result, double truth)
{
    FOR_EACH (mean, result->summary.items, result->summary.count)
        assert_mean_agrees(mean);
    const struct comparison *cpu = comparisons_find(&result->summary, "cpu_time");
    bool regressed = result_verdict(result) == VERDICT_REGRESSION;
    double sure = 0;
    FOR_EACH (row, result->comparisons.items, result->comparisons.count)
        sure += row->decides && row->verdict == VERDICT_REGRESSION;
    bool unsure = sure == 0;
    tally->sure_benchmarks += sure;
    tally->sure_means += cpu->decides;
    tally->suites++;
    tally->misses += cpu->low > truth || cpu->high < truth;
    tally->regressions += regressed;
    tally->unsure += unsure;
    tally->caught_by_mean += unsure && regressed;
}

static void add_suites(struct suite_tally *tally, const struct scenario *scenario, size_t suites,
                       struct random *random)
{
    for (suites = scaled(suites); suites > 0; suites--) {
        AUTO(simulated) suite = simulate_suite(scenario, random);
        assert_true(comparisons_find(&suite.result.summary, "cpu_time")->low > -1);
        tally_suite(tally, &suite.result, scenario->more_work);
    }
}

/* Like benchmarks are all biased the same way by their stopping, and a large suite shows it. */
TEST(the_interval_of_the_mean_covers_however_the_benchmarks_stop)
{
    static const struct {
        double change;
        double spread;
        double budget_s;
    } cases[] = {{0.005, 0.002, 12}, {0.015, 0.002, 12}, {0.03, 0.01, 12}, {0.08, 0.05, 1}};
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++)
        for (size_t size = 2; size <= 50; size *= 25) {
            struct random random = {noise};
            struct suite_tally tally = {0};
            FOR_EACH (each, cases, COUNT_OF(cases)) {
                struct scenario scenario = usual;
                scenario.noise = noise;
                scenario.more_work = each->change;
                scenario.tandem_spread = each->spread;
                scenario.budget_s = each->budget_s;
                scenario.suite_size = size;
                add_suites(&tally, &scenario, size == 2 ? 30 : 4, &random);
            }
            assert_rate_at_most(noise_names[noise], tally.misses, tally.suites, 0.05);
        }
}

TEST(the_means_and_the_benchmarks_together_fail_at_most_1_time_in_100)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct random random = {noise};
        struct suite_tally tally = {0};
        for (int kind = 0; kind < 6; kind++) {
            struct scenario scenario = usual;
            scenario.noise = noise;
            scenario.tandem = kind % 3 != 1;
            scenario.tandem_spread = 0.1;
            scenario.budget_s = 1 + 4 * (kind % 3);
            scenario.suite_size = kind < 3 ? 2 : 6;
            scenario.other_heads = kind == 0 ? 3 : 0;
            add_suites(&tally, &scenario, kind < 3 ? 60 : 20, &random);
        }
        assert_rate_at_most(noise_names[noise], tally.regressions, tally.suites, 0.01);
        assert_rate_at_most("  by a mean alone", tally.caught_by_mean, tally.suites, 0.0005);
    }
}

/* In two clusters, most rounds lie close to the change, so some benchmark is always sure. */
TEST(a_suite_that_is_a_little_slower_throughout_is_caught_by_its_mean)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct scenario scenario = usual;
        scenario.noise = noise;
        scenario.more_work = 0.02;
        scenario.tandem_spread = noise == NOISE_TWO_CLUSTERS ? 0.04 : 0.08;
        scenario.suite_size = 60;
        struct suite_tally tally = {0};
        add_suites(&tally, &scenario, 5, &(struct random){noise});
        print_message("%s: no benchmark is sure in %.0f of %.0f\n", noise_names[noise],
                      tally.unsure, tally.suites);
        assert_true(tally.unsure > 0 || noise == NOISE_TWO_CLUSTERS);
        assert_between(tally.sure_benchmarks / tally.suites, 0, 12);
        assert_rate_at_most("  the mean is not sure", tally.suites - tally.sure_means, tally.suites,
                            0.1);
        assert_rate_at_most("  nothing is sure", tally.unsure - tally.caught_by_mean, tally.unsure,
                            0.1);
    }
}

/* A slow day makes every benchmark of a sitting slow, and is no change of the code. */
TEST(by_history_the_mean_allows_for_noise_that_a_sitting_shares)
{
    struct random random = {3};
    struct suite_tally tally = {0};
    for (size_t left = scaled(200); left > 0; left--) {
        AUTO(result) result = {.kind = RESULT_RUN};
        struct benchmark sittings[11];
        double days[COUNT_OF(sittings)];
        FOR_EACH (day, days, COUNT_OF(days))
            *day = 0.05 * simulated_normal(&random);
        const struct judge_rules rules = {&(struct thresholds){0}, .suite_size = 10};
        for (size_t i = 0; i < rules.suite_size; i++) {
            FOR_EACH (sitting, sittings, COUNT_OF(sittings)) {
                *sitting = scripted_benchmark();
                alloc_replace(&sitting->name, alloc_format("benchmark %zu", i));
                script_swing(sitting, "cpu_time", ROUND_SOLO, 5,
                             exp(days[sitting - sittings] + 0.02 * simulated_normal(&random)),
                             0.002);
            }
            judge_history(&rules, sittings + 1, COUNT_OF(sittings) - 1, NULL, sittings,
                          &result.comparisons);
            FOR_EACH (sitting, sittings, COUNT_OF(sittings))
                benchmark_release(sitting);
        }
        suite_means_judge(&result);
        tally_suite(&tally, &result, 0);
    }
    assert_rate_at_most("missed", tally.misses, tally.suites, 0.05);
    assert_rate_at_most("false alarms of the mean", tally.sure_means, tally.suites, 0.0005);
    /* Single benchmarks, until they are confirmed, are a little over the allowance. */
    print_message("false alarms in all: %.0f of %.0f\n", tally.regressions, tally.suites);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_cover_at_their_stated_rate_under_adaptive_stopping),
        cmocka_unit_test(one_unchanged_benchmark_fails_at_most_1_time_in_100),
        cmocka_unit_test(a_suite_of_100_unchanged_benchmarks_fails_at_most_1_time_in_100),
        cmocka_unit_test(a_tight_total_budget_adds_no_false_alarms),
        cmocka_unit_test(the_luck_of_layouts_raises_no_false_alarms_and_intervals_allow_for_it),
        cmocka_unit_test(four_percent_is_caught_beside_a_shift),
        cmocka_unit_test(a_doubling_is_settled_with_no_time_at_all),
        cmocka_unit_test(an_interval_and_its_verdict_agree),
        cmocka_unit_test(two_percent_is_caught_in_20_seconds),
        cmocka_unit_test(half_a_percent_is_caught_at_a_threshold_of_a_quarter),
        cmocka_unit_test(twenty_percent_is_settled_in_a_few_rounds),
        cmocka_unit_test(added_sleep_and_lost_parallelism_are_caught_under_load),
        cmocka_unit_test(five_unchanged_sides_fail_at_most_1_time_in_100),
        cmocka_unit_test(of_five_sides_the_changed_one_is_caught_and_all_are_covered),
        cmocka_unit_test(the_interval_of_the_mean_covers_however_the_benchmarks_stop),
        cmocka_unit_test(the_means_and_the_benchmarks_together_fail_at_most_1_time_in_100),
        cmocka_unit_test(a_suite_that_is_a_little_slower_throughout_is_caught_by_its_mean),
        cmocka_unit_test(by_history_the_mean_allows_for_noise_that_a_sitting_shares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
