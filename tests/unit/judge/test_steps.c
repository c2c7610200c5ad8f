/* Steps and creep in made-up series. Every simulation is seeded. */
#include <stdlib.h>

#include "core/base/text.h"
#include "harness/judge/steps.h"
#include "tests/unit/support/simulated_bench.h"
#include "tests/unit/support/unit.h"

/* Commit N is called "cN". */
struct history {
    struct commit_line line;
    struct series series;
    struct acceptances acceptances;
    struct steps steps;
};

static void history_release(struct history *history)
{
    commit_line_release(&history->line);
    free(history->series.points);
    acceptances_release(&history->acceptances);
    steps_release(&history->steps);
}

static struct history history_of(char *metric, char *meter)
{
    return (struct history){.series.key = {"suite",
                                           {.name = "here"},
                                           "bench",
                                           "first",
                                           metric,
                                           "",
                                           meter,
                                           "",
                                           .exact = string_equal(meter, METER_FILE_SIZE)}};
}

static struct history timings(void)
{
    return history_of(METRIC_CPU_TIME, METER_RUSAGE);
}

static struct history sizes(void)
{
    return history_of("size", METER_FILE_SIZE);
}

static void pass_over(struct history *history, size_t commits)
{
    struct commit_line *line = &history->line;
    while (commits--) {
        char *hash = alloc_format("c%zu", line->count);
        *ARRAY_PUSH(line->items, line->count) =
            (struct line_commit){hash, alloc_string(""), .date = alloc_string("")};
    }
}

static void measure(struct history *history, double value)
{
    *ARRAY_PUSH(history->series.points, history->series.count) =
        (struct point){history->line.count, value, value, value, .samples = 1};
    pass_over(history, 1);
}

static void hold(struct history *history, size_t commits, double level, double noise,
                 struct random *random)
{
    while (commits--)
        measure(history, level + (noise > 0 ? noise * simulated_normal(random) : 0));
}

static void accept_at(struct history *history, char *commit)
{
    *ARRAY_PUSH(history->acceptances.items, history->acceptances.count) = (struct acceptance){
        alloc_string(""), alloc_string("b*"),   alloc_string(""),
        alloc_string(""), alloc_string(commit), .reason = alloc_string("meant")};
}

/* Returns how many there are. */
static size_t judged(struct history *history)
{
    steps_release(&history->steps);
    judge_steps(&(struct step_rules){&history->line, NULL, &history->acceptances}, &history->series,
                &history->steps);
    return history->steps.count;
}

static size_t count_firm(const struct history *history, enum step_kind kind)
{
    size_t count = 0;
    FOR_EACH (step, history->steps.items, history->steps.count)
        count += step->kind == kind && !step->provisional;
    return count;
}

static const struct step *firm_step_near(const struct history *history, size_t point)
{
    FOR_EACH (step, history->steps.items, history->steps.count)
        if (step->kind == STEP_SUDDEN && !step->provisional && step->point + 5 >= point &&
            step->point <= point + 5)
            return step;
    return NULL;
}

enum kind { NORMAL, OUTLIERS, EVEN_CLUSTERS, RARE_CLUSTER, SKEWED, COARSE, CHANGING, ALIKE, KINDS };

/* Its core has a spread of about 1. */
static double noise_of(enum kind kind, size_t index, double last, struct random *random)
{
    double normal = simulated_normal(random);
    uint64_t percentile = random_below(random, 100);
    const double noises[KINDS] = {
        [NORMAL] = normal,
        [OUTLIERS] = percentile < 5 ? 50 * normal : normal,
        [EVEN_CLUSTERS] = normal + 20 * (percentile < 50),
        [RARE_CLUSTER] = normal + 10 * (percentile < 15),
        [SKEWED] = exp(normal),
        [COARSE] = round(0.4 * normal),
        [CHANGING] = index % 120 < 30 ? 10 * normal : normal,
        [ALIKE] = 0.5 * last + 0.87 * normal,
    };
    return noises[kind];
}

static struct history noisy(enum kind kind, size_t count, size_t at, double spreads,
                            struct random *random)
{
    struct history history = timings();
    double noise = 0;
    for (size_t i = 0; i < count; i++) {
        noise = noise_of(kind, i, noise, random);
        measure(&history, exp(0.01 * (noise + (i >= at ? spreads : 0))));
    }
    judged(&history);
    return history;
}

TEST(noise_of_any_kind_and_length_seldom_shows_a_step_or_creep)
{
    static const size_t lengths[] = {12, 30, 120, 120, 1000};
    struct random random = {1};
    for (enum kind kind = 0; kind < KINDS; kind++) {
        size_t alarms = 0;
        for (size_t trial = 0; trial < 100; trial++) {
            AUTO(history) history = noisy(kind, lengths[trial % COUNT_OF(lengths)], 0, 0, &random);
            alarms += count_firm(&history, STEP_SUDDEN) || count_firm(&history, STEP_CREEP);
        }
        if (alarms > 2)
            fail_msg("noise %d alarmed %zu series in 100", kind, alarms);
    }
}

TEST(a_step_shows_through_noise_of_any_kind)
{
    struct random random = {2};
    for (enum kind kind = 0; kind < KINDS; kind++) {
        size_t found = 0;
        for (size_t trial = 0; trial < 50; trial++) {
            /* Clusters widen the spread between sittings, and the step grows to match. */
            double size = kind == EVEN_CLUSTERS ? 50 : kind == RARE_CLUSTER ? 12 : 5;
            double spreads = trial % 2 ? size : -size;
            AUTO(history) history = noisy(kind, 120, 75, spreads, &random);
            found += firm_step_near(&history, 75) && count_firm(&history, STEP_SUDDEN) == 1;
        }
        if (found < 45)
            fail_msg("noise %d let %zu steps in 50 show", kind, found);
    }
}

TEST(intervals_and_ranges_hold_the_truth)
{
    enum { TRIALS = 300 };
    struct random random = {3};
    double found = 0;
    double sized = 0;
    double placed = 0;
    double suspects = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        AUTO(history) history = noisy(trial % 2 ? NORMAL : OUTLIERS, 90, 50, 2.5, &random);
        const struct step *step = firm_step_near(&history, 50);
        if (!step)
            continue;
        found++;
        sized += step->low < expm1(0.025) && expm1(0.025) < step->high;
        placed += step->good_point < 50 && step->bad_point >= 50;
        suspects += (double)step->suspects;
    }
    assert_between(found / TRIALS, 0.9, 1);
    assert_between(sized / found, 0.92, 0.995);
    assert_between(placed / found, 0.93, 1);
    assert_between(suspects / found, 1, 6);
}

TEST(a_long_history_shows_a_step_smaller_than_its_noise)
{
    struct random random = {4};
    for (size_t trial = 0; trial < 5; trial++) {
        AUTO(history) history = noisy(NORMAL, 1500, 700, 0.8, &random);
        assert_int_equal(count_firm(&history, STEP_SUDDEN), 1);
        assert_near((double)history.steps.items->point, 700, 50);
        assert_near(history.steps.items->change, 0.008, 0.003);
    }
}

TEST(unmeasured_commits_are_all_suspects)
{
    struct random random = {5};
    AUTO(history) history = timings();
    hold(&history, 20, 100, 0.5, &random);
    pass_over(&history, 7);
    hold(&history, 20, 110, 0.5, &random);
    assert_int_equal(judged(&history), 1);
    const struct step *step = history.steps.items;
    assert_string_equal(step->good, "c19");
    assert_string_equal(step->bad, "c27");
    assert_string_equal(step->commit, "c27");
    assert_int_equal(step->suspects, 8);
    assert_near(step->change, 0.1, 0.01);
    assert_true(step->verdict == VERDICT_REGRESSION && step_alerts(step));
    history.series.key.higher_is_better = true;
    judged(&history);
    assert_true(history.steps.items->verdict == VERDICT_IMPROVEMENT);
}

TEST(a_fresh_step_is_provisional_until_it_has_lasted)
{
    struct random random = {6};
    AUTO(history) history = timings();
    hold(&history, 30, 100, 1, &random);
    for (size_t age = 1; age <= 8; age++) {
        hold(&history, 1, 120, 1, &random);
        assert_int_equal(judged(&history), 1);
        assert_string_equal(history.steps.items->commit, "c30");
        assert_int_equal(step_alerts(history.steps.items), age >= 6);
        assert_int_equal(judge_level_start(&history.series), age >= 6 ? 30 : 0);
    }
}

TEST(a_freak_that_has_passed_is_no_step)
{
    struct random random = {7};
    AUTO(history) history = timings();
    hold(&history, 30, 100, 1, &random);
    hold(&history, 2, 300, 1, &random);
    hold(&history, 3, 100, 1, &random);
    assert_int_equal(judged(&history), 0);
}

TEST(ranks_show_a_step_smaller_than_the_gap_between_clusters)
{
    struct random random = {16};
    double found = 0;
    for (size_t trial = 0; trial < 100; trial++) {
        AUTO(history) history = timings();
        for (size_t i = 0; i < 120; i++)
            hold(&history, 1, 100 + 3 * (i >= 60) + 10 * (random_below(&random, 100) < 30), 1,
                 &random);
        judged(&history);
        found += firm_step_near(&history, 60) != NULL;
    }
    assert_between(found, 20, 100);
}

TEST(zeros_and_negatives_have_steps_too)
{
    struct random random = {8};
    AUTO(history) history = timings();
    hold(&history, 15, 0, 0, &random);
    hold(&history, 15, -40, 0.1, &random);
    hold(&history, 15, -30, 0.1, &random);
    assert_int_equal(judged(&history), 2);
    const struct step *steps = history.steps.items;
    assert_true(isnan(steps[0].change) && steps[0].verdict == VERDICT_IMPROVEMENT);
    assert_near(steps[0].delta, -40, 0.1);
    assert_near(steps[1].change, 0.25, 0.01);
    assert_true(steps[1].verdict == VERDICT_REGRESSION);
}

TEST(a_nearly_exact_count_shows_a_tiny_step)
{
    struct random random = {9};
    for (int noise = 0; noise <= 10000; noise += 10000) {
        AUTO(history) history = history_of(METRIC_INSTRUCTIONS, METER_PERF);
        hold(&history, 25, 1e10, noise, &random);
        hold(&history, 25, 1.0001e10, noise, &random);
        assert_int_equal(judged(&history), 1);
        assert_int_equal(history.steps.items->point, 25);
        assert_near(history.steps.items->change, 1e-4, 2e-6);
        assert_false(history.steps.items->matters);
    }
}

TEST(each_change_of_an_exact_count_is_a_step_at_once)
{
    static const double values[] = {1000, 1000, 1001, 1500, 1001, 0, 5};
    AUTO(history) history = sizes();
    FOR_EACH (value, values, COUNT_OF(values))
        measure(&history, *value);
    assert_int_equal(judged(&history), 5);
    FOR_EACH (step, history.steps.items, history.steps.count) {
        assert_true(step->before == values[step->point - 1] && step->after == values[step->point]);
        assert_int_equal(step_alerts(step), step->point > 2);
    }
}

TEST(an_exact_count_that_always_jitters_shows_what_stands_out)
{
    struct random random = {10};
    AUTO(history) history = sizes();
    hold(&history, 300, 1e6, 10, &random);
    hold(&history, 300, 1.001e6, 10, &random);
    assert_int_equal(judged(&history), 1);
    assert_int_equal(history.steps.items->point, 300);
}

TEST(small_exact_steps_add_up_to_creep_until_it_is_accepted)
{
    AUTO(history) history = sizes();
    for (size_t i = 0; i < 7; i++)
        hold(&history, 2, 1000 + 9 * (double)i, 0, NULL);
    size_t count = judged(&history);
    const struct step *creep = &history.steps.items[count - 1];
    assert_true(creep->kind == STEP_CREEP && step_alerts(creep));
    assert_true(creep->before == 1000 && creep->after == 1054);
    assert_string_equal(creep->good, "c1");
    assert_string_equal(creep->commit, "c6");
    assert_string_equal(creep->bad, "c12");

    accept_at(&history, "c12");
    measure(&history, 1063);
    judged(&history);
    FOR_EACH (step, history.steps.items, history.steps.count)
        assert_false(step_alerts(step));
    measure(&history, 1072);
    measure(&history, 1081);
    count = judged(&history);
    creep = &history.steps.items[count - 1];
    assert_true(creep[-1].accepted && creep[-1].after == 1054);
    assert_true(step_alerts(creep) && creep->before == 1054 && creep->after == 1081);
}

TEST(a_slope_is_creep_and_blames_no_commit)
{
    struct random random = {11};
    size_t creeps = 0;
    size_t blamed = 0;
    for (size_t trial = 0; trial < 40; trial++) {
        AUTO(history) history = timings();
        for (size_t i = 0; i < 200; i++)
            hold(&history, 1, 100 + 0.03 * (double)i, 0.5, &random);
        judged(&history);
        creeps += count_firm(&history, STEP_CREEP) > 0;
        blamed += count_firm(&history, STEP_SUDDEN) > 0;
    }
    assert_between((double)creeps, 38, 40);
    assert_between((double)blamed, 0, 4);
}

TEST(accepting_steep_creep_at_its_end_leaves_none_over)
{
    struct random random = {14};
    AUTO(history) history = timings();
    for (size_t i = 0; i < 400; i++)
        hold(&history, 1, 100 + 0.2 * (double)i, 0.3, &random);
    assert_int_equal(judged(&history), 1);
    accept_at(&history, history.steps.items->bad);
    assert_int_equal(judged(&history), 1);
    assert_false(step_alerts(history.steps.items));
}

TEST(one_step_is_not_creep_as_well)
{
    struct random random = {12};
    for (size_t trial = 0; trial < 40; trial++) {
        AUTO(history) history = timings();
        hold(&history, 60, 100, 0.1, &random);
        hold(&history, 60, 101, 0.1, &random);
        judged(&history);
        assert_int_equal(count_firm(&history, STEP_CREEP), 0);
    }
}

TEST(an_acceptance_covers_only_the_step_whose_range_has_its_commit)
{
    AUTO(history) history = sizes();
    measure(&history, 100);
    pass_over(&history, 2);
    measure(&history, 200);
    measure(&history, 300);
    accept_at(&history, "c0");
    accept_at(&history, "c2");
    assert_int_equal(judged(&history), 2);
    assert_string_equal(history.steps.items[0].accepted, "meant");
    assert_false(step_alerts(&history.steps.items[0]));
    assert_true(step_alerts(&history.steps.items[1]));
}

TEST(any_numbers_give_steps_that_are_in_order_and_in_bounds)
{
    static const double odd[] = {0, -0.0, 1, -1, 1e-300, 1e300, -1e300, 5e-324, 1.7e308, 1 + 1e-15};
    struct random random = {13};
    for (size_t trial = 0; trial < 400; trial++) {
        AUTO(history) history = trial % 4 ? timings() : sizes();
        for (uint64_t runs = 1 + random_below(&random, 12); runs > 0; runs--)
            hold(&history, 1 + (size_t)random_below(&random, trial % 3 ? 5 : 60),
                 odd[random_below(&random, COUNT_OF(odd))], trial % 5 ? 0 : 0.01, &random);
        judged(&history);
        FOR_EACH (step, history.steps.items, history.steps.count)
            assert_true(step->good_point < step->point && step->point <= step->bad_point &&
                        step->bad_point < history.series.count);
    }
}

/* Each commit has five samples, whose quartiles are `within` apart. */
static void hold_sampled(struct history *history, size_t commits, double level, double between,
                         double within, struct random *random)
{
    while (commits--) {
        hold(history, 1, level, level * between, random);
        struct point *point = &history->series.points[history->series.count - 1];
        *point = (struct point){point->commit, point->value, point->value * (1 - within / 2),
                                point->value * (1 + within / 2), .samples = 5};
    }
}

static void a_young_history_shows_a_step_that_dwarfs_its_samples_spread(void **state)
{
    (void)state;
    struct random random = {7};
    for (size_t before = 1; before <= 6; before++)
        for (size_t after = 1; after <= 40; after += after < 8 ? 1 : 16) {
            AUTO(history) history = timings();
            hold_sampled(&history, before, 7, 0.002, 0.003, &random);
            hold_sampled(&history, after, 24.5, 0.002, 0.003, &random);
            assert_true(judged(&history) >= 1);
            const struct step *step = history.steps.items;
            assert_int_equal(step->point, before);
            assert_int_equal(step->provisional, before < 2 || after < 3);
            assert_true(step->low < 2.5 * 1.01 && 2.5 / 1.01 < step->high);
            assert_int_equal(history.steps.too_short, 0);
        }
}

static void ten_single_samples_tell_the_noise_around_an_early_step(void **state)
{
    (void)state;
    struct random random = {11};
    for (size_t before = 2; before <= 6; before++)
        for (size_t count = before + 1; count <= 40; count++) {
            AUTO(history) history = timings();
            hold(&history, before, 7, 0.014, &random);
            hold(&history, count - before, 24.5, 0.049, &random);
            judged(&history);
            if (count < 10) {
                assert_true(history.steps.count || history.steps.too_short);
                continue;
            }
            assert_int_equal(count_firm(&history, STEP_SUDDEN), 1);
            assert_int_equal(history.steps.items->point, before);
        }
}

static void a_young_history_shows_two_steps_but_no_burst(void **state)
{
    (void)state;
    struct random random = {8};
    for (size_t stay = 1; stay <= 4; stay++) {
        AUTO(history) history = timings();
        hold_sampled(&history, 2, 1, 0.002, 0.003, &random);
        hold_sampled(&history, stay, 3, 0.002, 0.003, &random);
        hold_sampled(&history, 4, 1, 0.002, 0.003, &random);
        judged(&history);
        assert_int_equal(count_firm(&history, STEP_SUDDEN), stay < 3 ? 0 : 2);
    }
}

static void sittings_that_differ_far_more_than_their_samples_seldom_show_a_step(void **state)
{
    (void)state;
    struct random random = {9};
    size_t alarms = 0;
    for (size_t trial = 0; trial < 2000; trial++) {
        AUTO(history) history = timings();
        size_t count = 2 + trial % 8;
        hold_sampled(&history, count, 1, 0.1, 0.002, &random);
        bool has_none = !judged(&history);
        alarms += count_firm(&history, STEP_SUDDEN);
        assert_int_equal(history.steps.too_short, has_none);
    }
    assert_true(alarms <= 4);
}

static void a_large_suspicion_ranks_above_a_small_step(void **state)
{
    (void)state;
    struct step items[] = {{.change = 0.026},
                           {.change = 0.04, .provisional = true},
                           {.change = 2.5, .provisional = true}};
    FOR_EACH (step, items, COUNT_OF(items))
        step->gated = step->matters = true;
    steps_sort_worst_first(&(struct steps){items, .count = COUNT_OF(items)});
    assert_true(items[0].change > 1 && !items[1].provisional);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_of_any_kind_and_length_seldom_shows_a_step_or_creep),
        cmocka_unit_test(a_step_shows_through_noise_of_any_kind),
        cmocka_unit_test(intervals_and_ranges_hold_the_truth),
        cmocka_unit_test(a_long_history_shows_a_step_smaller_than_its_noise),
        cmocka_unit_test(unmeasured_commits_are_all_suspects),
        cmocka_unit_test(a_fresh_step_is_provisional_until_it_has_lasted),
        cmocka_unit_test(a_freak_that_has_passed_is_no_step),
        cmocka_unit_test(ranks_show_a_step_smaller_than_the_gap_between_clusters),
        cmocka_unit_test(zeros_and_negatives_have_steps_too),
        cmocka_unit_test(a_nearly_exact_count_shows_a_tiny_step),
        cmocka_unit_test(each_change_of_an_exact_count_is_a_step_at_once),
        cmocka_unit_test(an_exact_count_that_always_jitters_shows_what_stands_out),
        cmocka_unit_test(small_exact_steps_add_up_to_creep_until_it_is_accepted),
        cmocka_unit_test(a_slope_is_creep_and_blames_no_commit),
        cmocka_unit_test(accepting_steep_creep_at_its_end_leaves_none_over),
        cmocka_unit_test(one_step_is_not_creep_as_well),
        cmocka_unit_test(an_acceptance_covers_only_the_step_whose_range_has_its_commit),
        cmocka_unit_test(any_numbers_give_steps_that_are_in_order_and_in_bounds),
        cmocka_unit_test(a_young_history_shows_a_step_that_dwarfs_its_samples_spread),
        cmocka_unit_test(ten_single_samples_tell_the_noise_around_an_early_step),
        cmocka_unit_test(a_young_history_shows_two_steps_but_no_burst),
        cmocka_unit_test(sittings_that_differ_far_more_than_their_samples_seldom_show_a_step),
        cmocka_unit_test(a_large_suspicion_ranks_above_a_small_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
