/* The expected values are SciPy 1.10.1's; each test names the function that gave them. */
#include "stats/distribution.h"
#include "stats/level.h"
#include "stats/shape.h"
#include "stats/shift.h"
#include "tests/unit/support/scripted_samples.h"
#include "tests/unit/support/simulated_bench.h"
#include "tests/unit/support/unit.h"

#define assert_interval(interval, expected_low, expected_high)                                     \
    do {                                                                                           \
        assert_near((interval).low, expected_low, 1e-7);                                           \
        assert_near((interval).high, expected_high, 1e-7);                                         \
    } while (0)

static const double times[] = {0.612, 0.598, 0.655, 0.601, 0.587, 0.742,
                               0.609, 0.615, 0.593, 0.604, 0.621};
static const double differences[] = {0.4,  4.7,  -1.3, 0,   0.4,  0.2,  -0.7, 0.5, -0.4, -0.3,
                                     -0.6, -0.8, -0.5, 1.8, -0.1, -0.4, -0.2, 0,   0.1,  -0.7};

struct student_case {
    double given;
    size_t freedom;
    double expected;
};

TEST(student_critical_values_match_t_isf)
{
    static const struct student_case cases[] = {
        {0.05, 1, 12.7062047364},   {0.05, 2, 4.30265272991},     {0.05, 3, 3.18244630528},
        {0.05, 4, 2.7764451052},    {0.01, 9, 3.24983554402},     {0.5, 10, 0.699812061312},
        {1e-4, 5, 11.1777100703},   {1e-6, 30, 6.11907562038},    {1e-8, 7, 30.7183821574},
        {0.05, 200, 1.97189622363}, {0.001, 1999, 3.29540057693},
    };
    FOR_EACH (it, cases, COUNT_OF(cases))
        assert_near(student_critical(it->given, it->freedom) / it->expected, 1, 1e-7);
    assert_between(student_critical(0.05, 100000) / 1.95998770753, 1, 1.005);
    assert_between(student_critical(1e-7, 100000) / 5.32711507906, 1, 1.005);
    assert_true(isinf(student_critical(0.05, 0)));
}

TEST(binomial_critical_values_match_binom_isf)
{
    assert_int_equal(binomial_critical(3, 0.25, 0.02), 3);
    assert_int_equal(binomial_critical(3, 0.25, 0.01), 4);
    assert_int_equal(binomial_critical(5, 0.25, 0.02), 4);
    assert_int_equal(binomial_critical(10, 0.25, 0.001), 8);
    assert_int_equal(binomial_critical(40, 0.25, 1e-5), 24);
    assert_int_equal(binomial_critical(20, 0.5, 0.025), 15);
    assert_int_equal(binomial_critical(20000, 0.25, 1e-4), 5230);
}

TEST(a_summary_matches_sem_t_interval_and_median_abs_deviation)
{
    struct summary summary = summary_of(times, COUNT_OF(times));
    assert_near(summary.mean, 0.6215454545454545, 1e-15);
    assert_near(summary.stddev, 0.04383232514107286, 1e-15);
    assert_near(summary.standard_error, 0.013215943289254592, 1e-15);
    assert_true(summary.median == 0.609 && summary.min == 0.587 && summary.max == 0.742);
    assert_near(median_of(times, 10), 0.6065, 1e-15);
    assert_interval(summary_interval(&summary, 0.05), 0.5920984978373011, 0.650992411253608);
    assert_near(robust_spread(times, COUNT_OF(times)), 0.016308624403561636, 1e-15);
}

TEST(large_counts_that_barely_vary_keep_their_deviation)
{
    assert_near(summary_of(VALUES(4e15 + 1, 4e15 + 2, 4e15 + 3)).stddev, 1, 1e-9);
}

TEST(what_too_few_values_cannot_give_is_not_a_number)
{
    struct summary none = summary_of(NULL, 0);
    assert_true(isnan(none.mean) && isnan(none.median) && isnan(none.min) && isnan(none.stddev));
    assert_true(isnan(summary_interval(&none, 0.05).low));
    struct summary one = summary_of(VALUES(3));
    assert_true(one.mean == 3 && one.median == 3 && isnan(one.stddev));
    assert_true(isnan(summary_interval(&one, 0.05).high));
}

/* The standard error is that of ttest_ind(trim=0.2, equal_var=False) against zeros, with t.isf
 * at 9 degrees of freedom for 20 differences, 8 for 16, and 7 for 13. */
TEST(a_shift_matches_trim_mean_and_yuens_test)
{
    assert_near(shift_estimate(differences, 20, UNBLOCKED, LOOK_ONLY), -0.15, 1e-15);
    assert_interval(shift_interval(differences, 20, UNBLOCKED, LOOK_ONLY, 0.05), -0.49228119,
                    0.19228119);
    assert_interval(shift_interval(differences, 13, UNBLOCKED, LOOK_ONLY, 0.01), -0.84066040,
                    0.50732707);
}

TEST(looks_share_alpha)
{
    /* 4% for the last; the fifth interim look, at 16 differences, has 6/110 of the other 1%. */
    assert_interval(shift_interval(differences, 20, UNBLOCKED, LOOK_LAST, 0.05), -0.51290195,
                    0.21290195);
    assert_interval(shift_interval(differences, 20, UNBLOCKED, LOOK_INTERIM, 0.05), -1.09439449,
                    0.83439449);
    assert_int_equal(shift_count_used(20, LOOK_INTERIM), 16);
    assert_int_equal(shift_count_used(22, LOOK_INTERIM), 22);
    assert_int_equal(shift_count_used(20, LOOK_LAST), 20);
}

TEST(a_handful_is_trimmed_only_where_that_helps)
{
    assert_interval(shift_interval(VALUES(2.1, 1.7, 2.6, 1.9), UNBLOCKED, LOOK_ONLY, 0.05),
                    1.46043619, 2.68956381);
    assert_interval(shift_interval(VALUES(2.1, 1.7, 2.6, 1.9, 2.3), UNBLOCKED, LOOK_ONLY, 0.05),
                    1.57400014, 2.66599986);
    assert_interval(
        shift_interval(VALUES(2.1, 1.7, 2.6, 1.9, 2.3, 2, 40), UNBLOCKED, LOOK_ONLY, 0.05),
        1.59510672, 2.76489328);
}

TEST(a_few_pairs_that_agree_may_be_the_luck_of_two_clusters)
{
    const double agreeing[] = {3, 3.01, 2.99, 3.02, 2.98, 3, 3.01, 2.99};
    assert_true(isinf(shift_interval(agreeing, 1, UNBLOCKED, LOOK_ONLY, 0.05).low));
    assert_true(isinf(shift_interval(agreeing, 4, UNBLOCKED, LOOK_INTERIM, 0.05).low));
    assert_true(isinf(shift_interval(agreeing, 5, UNBLOCKED, LOOK_LAST, 1e-4).low));
    assert_int_equal(shift_fewest(1e-4), 8);
    assert_between(shift_interval(agreeing, 8, UNBLOCKED, LOOK_LAST, 1e-4).low, 2.5, 3);
    assert_between(shift_interval(agreeing, 3, UNBLOCKED, LOOK_ONLY, 0.01).low, 2.5, 3);
    /* Trimming would hide the one pair that tells of the other cluster. */
    assert_true(shift_interval(VALUES(3, 3, 3, 3, 3, 3, 3, 0), UNBLOCKED, LOOK_LAST, 1e-4).low <=
                0);
}

TEST(intervals_hold_far_out_in_the_tail)
{
    enum { TRIALS = 100000 };
    const double alpha = 1e-3;
    struct random random = {4};
    int misses = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[20]; /* enough that the allowance for clusters plays no part */
        FOR_EACH (value, values, COUNT_OF(values))
            *value = simulated_normal(&random);
        struct interval interval =
            shift_interval(values, COUNT_OF(values), UNBLOCKED, LOOK_ONLY, alpha);
        misses += interval.low > 0 || interval.high < 0;
    }
    assert_between(misses, 0.25 * alpha * TRIALS, alpha * TRIALS + 2.5 * sqrt(alpha * TRIALS));
}

/* Each way that pairs can fall across two clusters is tried, and weighted by its chance, which
 * reaches rates too small to simulate plainly. The gap is in units of a pair's own noise. */
static double two_cluster_alarm_rate(size_t count, double gap, double alpha, struct random *random)
{
    double rate = 0;
    for (size_t up = 0; up <= count; up++)
        for (size_t down = 0; down <= up && up + down <= count; down++) {
            double level = (double)(count - up - down);
            double chance = tgamma((double)count + 1) / tgamma((double)up + 1) /
                            tgamma((double)down + 1) / tgamma(level + 1) * pow(2, level) /
                            pow(4, (double)count);
            int draws = (int)fmin(10 + 20 * chance / alpha, 200);
            for (int draw = 0; draw < draws; draw++) {
                double values[16];
                for (size_t i = 0; i < count; i++)
                    values[i] = simulated_normal(random) + (i < up          ? gap
                                                            : i < up + down ? -gap
                                                                            : 0);
                rate += (shift_interval(values, count, UNBLOCKED, LOOK_LAST, alpha).low > 0) *
                        chance / draws;
            }
        }
    return rate;
}

TEST(two_clusters_keep_within_a_benchmarks_share_of_false_alarms)
{
    struct random random = {6};
    const double gaps[] = {10, 40};
    for (size_t suite_size = 1; suite_size <= 243; suite_size *= 3) {
        double alpha = 0.016 / (double)suite_size;
        for (size_t count = 5; count <= 13; count++)
            FOR_EACH (gap, gaps, COUNT_OF(gaps))
                assert_between(two_cluster_alarm_rate(count, *gap, alpha, &random), 0, alpha / 2);
    }
}

TEST(a_leaning_interval_covers_wherever_the_centre_is)
{
    enum { TRIALS = 20000 };
    const double centres[] = {-2, -0.3, -0.001, 0, 0.001, 0.6, 2};
    struct random random = {5};
    FOR_EACH (centre, centres, COUNT_OF(centres)) {
        double misses = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double values[13];
            FOR_EACH (value, values, COUNT_OF(values))
                *value = *centre + simulated_normal(&random);
            struct interval interval =
                shift_leaning_interval(values, COUNT_OF(values), UNBLOCKED, 0.05);
            misses += interval.low > *centre || interval.high < *centre;
        }
        assert_between(misses / TRIALS, 0, 0.04 + 2.5 * sqrt(0.04 * 0.96 / TRIALS));
    }
    struct interval leaning = shift_leaning_interval(differences, 20, UNBLOCKED, 0.05);
    struct interval even = shift_interval(differences, 20, UNBLOCKED, LOOK_LAST, 0.05);
    assert_true(leaning.low > even.low && leaning.high < even.high);
}

TEST(a_level_gives_a_prediction_interval_over_n_minus_1)
{
    struct level level = level_of(VALUES(100, 103, 98), NAN);
    assert_near(level.centre, 100.33333333333333, 1e-12);
    assert_near(level.spread, 2.5166114784235836, 1e-12);
    assert_near(level_radius(&level, 0.05), 12.503218959221773, 1e-6);
}

TEST(a_short_history_leans_on_the_assumed_spread)
{
    struct level alone = level_of(VALUES(100), NAN);
    assert_true(isinf(level_radius(&alone, 0.05)));
    assert_near(level_of(VALUES(100), 10).spread, 10, 1e-12);
    assert_between(level_of(VALUES(100, 100.1, 99.9), 10).spread, 5, 10);
    assert_between(level_of(VALUES(100, 100.1, 99.9, 100.2, 99.8), 10).spread, 0.1, 0.2);
}

TEST(a_level_passes_over_a_freak_wherever_it_is)
{
    for (size_t place = 0; place < 8; place++) {
        double values[] = {100, 101, 99, 100.5, 99.5, 100, 101, 99};
        values[place] = 51;
        struct level level = level_of(values, COUNT_OF(values), 10);
        assert_int_equal(level.count, 7);
        assert_near(level.centre, 100, 0.2);
    }
}

TEST(a_level_starts_at_the_latest_step)
{
    for (size_t since = 2; since <= 18; since++) {
        double values[20];
        for (size_t i = 0; i < COUNT_OF(values); i++)
            values[i] = (i < since ? 80 : 100) + differences[i] / 4;
        assert_near(level_of(values, COUNT_OF(values), 10).centre, 80, 1);
    }
    assert_near(level_of(VALUES(120, 121, 119, 110, 111, 109, 110, 100, 101, 99, 100), 1).centre,
                120, 1e-9);
}

TEST(prediction_intervals_cover_at_their_rate)
{
    enum { TRIALS = 2000 };
    struct random random = {1};
    for (size_t count = 5; count <= 20; count *= 2) {
        double misses = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double values[20];
            FOR_EACH (value, values, count)
                *value = simulated_normal(&random);
            struct level level = level_of(values, count, 1);
            misses += fabs(simulated_normal(&random) - level.centre) > level_radius(&level, 0.05);
        }
        assert_near(misses / TRIALS, 0.05, 3 * sqrt(0.05 * 0.95 / TRIALS));
    }
}

TEST(shapes_are_told_apart)
{
    struct shape shape = shape_of(VALUES(10, 10.1, 9.9, 10, 30, 10.2, 9.8, 10, 10.1, 9.9), 0.05);
    assert_true(shape.outliers == 1 && !shape.drifts && !shape.two_clusters);
    shape = shape_of(VALUES(10, 10.3, 10.2, 10.7, 11, 11.2, 11.6, 11.5, 12, 12.4, 12.5, 13), 0.05);
    assert_true(!shape.outliers && shape.drifts && !shape.two_clusters);
    assert_near(shape.drift, 12.45 / 10.25 - 1, 1e-12);
    shape = shape_of(VALUES(10, 20, 10.1, 9.9, 20.1, 10, 19.9, 10.2, 9.8, 20), 0.05);
    assert_true(!shape.outliers && !shape.drifts && shape.two_clusters);
    assert_true(shape.low_cluster == 10 && shape.high_cluster == 20);
}

TEST(departures_within_the_tolerance_have_no_shape)
{
    struct shape shape = shape_of(VALUES(10, 10, 10, 10, 10, 10.1, 10.1, 10.1, 10.1, 10.1), 0.05);
    assert_true(!shape.outliers && !shape.drifts && !shape.two_clusters);
    shape = shape_of(VALUES(0, 0, 0, 0, 0, 0, 0, 0, 0, 0), 0.05);
    assert_true(!shape.outliers && !shape.drifts && !shape.two_clusters);
    assert_int_equal(shape_of(NULL, 0, 0.05).outliers, 0);
}

TEST(plain_noise_seldom_has_a_shape)
{
    struct random random = {2};
    for (size_t count = 10; count <= 90; count *= 3) {
        int warnings = 0;
        for (int trial = 0; trial < 300; trial++) {
            double values[90];
            FOR_EACH (value, values, count)
                *value = 1 + 0.1 * simulated_normal(&random);
            struct shape shape = shape_of(values, count, 0.05);
            warnings += shape.outliers || shape.drifts || shape.two_clusters;
        }
        assert_between(warnings / 300.0, 0, 0.03);
    }
}

TEST(the_generator_is_splitmix64)
{
    struct random random = {0};
    assert_true(random_next(&random) == 0xe220a8397b1dcdaf);
    assert_true(random_next(&random) == 0x6e789e6aa1b965f4);
}

TEST(a_block_counts_as_one_difference)
{
    const double centres[] = {1, 2.5, 2, 4, 3};
    double rounds[15];
    for (size_t i = 0; i < COUNT_OF(rounds); i++)
        rounds[i] = centres[i / 3] + 0.1 * ((double)(i % 3) - 1);
    struct interval plain = shift_interval(centres, 5, UNBLOCKED, LOOK_ONLY, 0.05);
    assert_interval(shift_interval(rounds, 15, (struct blocking){.size = 3}, LOOK_ONLY, 0.05),
                    plain.low, plain.high);
    for (size_t i = 0; i < COUNT_OF(rounds); i++)
        rounds[i] = centres[i % 5];
    assert_interval(shift_interval(rounds, 15, (struct blocking){.most = 5}, LOOK_ONLY, 0.05),
                    plain.low, plain.high);
}

/* Trimming alone would put the centre of these at 2. */
TEST(strata_weigh_the_same_and_their_distance_is_no_error)
{
    const double strata[] = {3, 3, 3, -9};
    double changes[22];
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        changes[i] = strata[i % 4] + (i / 4 % 2 ? 0.01 : -0.01);
    struct blocking blocking = {.strata = 4};
    assert_near(shift_estimate(changes, 22, blocking, LOOK_ONLY), 0, 0.01);
    struct interval interval = shift_interval(changes, 22, blocking, LOOK_INTERIM, 0.05);
    assert_between(interval.low, -0.1, 0);
    assert_between(interval.high, 0, 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(student_critical_values_match_t_isf),
        cmocka_unit_test(binomial_critical_values_match_binom_isf),
        cmocka_unit_test(a_summary_matches_sem_t_interval_and_median_abs_deviation),
        cmocka_unit_test(large_counts_that_barely_vary_keep_their_deviation),
        cmocka_unit_test(what_too_few_values_cannot_give_is_not_a_number),
        cmocka_unit_test(a_shift_matches_trim_mean_and_yuens_test),
        cmocka_unit_test(looks_share_alpha),
        cmocka_unit_test(a_block_counts_as_one_difference),
        cmocka_unit_test(strata_weigh_the_same_and_their_distance_is_no_error),
        cmocka_unit_test(a_handful_is_trimmed_only_where_that_helps),
        cmocka_unit_test(a_few_pairs_that_agree_may_be_the_luck_of_two_clusters),
        cmocka_unit_test(intervals_hold_far_out_in_the_tail),
        cmocka_unit_test(two_clusters_keep_within_a_benchmarks_share_of_false_alarms),
        cmocka_unit_test(a_leaning_interval_covers_wherever_the_centre_is),
        cmocka_unit_test(a_level_gives_a_prediction_interval_over_n_minus_1),
        cmocka_unit_test(a_short_history_leans_on_the_assumed_spread),
        cmocka_unit_test(a_level_passes_over_a_freak_wherever_it_is),
        cmocka_unit_test(a_level_starts_at_the_latest_step),
        cmocka_unit_test(prediction_intervals_cover_at_their_rate),
        cmocka_unit_test(shapes_are_told_apart),
        cmocka_unit_test(departures_within_the_tolerance_have_no_shape),
        cmocka_unit_test(plain_noise_seldom_has_a_shape),
        cmocka_unit_test(the_generator_is_splitmix64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
