#include "harness/judge/backfill_order.h"
#include "harness/judge/bisect_next_pair.h"
#include "tests/unit/support/simulated_bench.h"
#include "tests/unit/support/unit.h"

enum { MOST_COMMITS = 1025, TRIALS = 500 };
static const double THRESHOLD = 0.01;

/* A made-up history, and a machine that compares its commits. */
struct world {
    size_t count;
    double steps[MOST_COMMITS];        /* what each commit adds */
    unsigned skip_costs[MOST_COMMITS]; /* 0: it can be measured */
    double error;                      /* of one comparison at the usual effort */
    double wild_share;                 /* of comparisons, that are off by far more than that */
    size_t lie_at;                     /* this comparison, counted from 1, says the opposite */
    struct random random;
    size_t comparisons;
    size_t skips;
    unsigned most_effort;
};

static double rise_of(const struct world *world, size_t base, size_t head)
{
    double sum = 0;
    for (size_t i = base + 1; i <= head; i++)
        sum += world->steps[i];
    return sum;
}

static struct estimate compare(struct world *world, const struct bisect_step *step)
{
    double error = world->error / sqrt(step->effort);
    double value = rise_of(world, step->base, step->head);
    if (++world->comparisons == world->lie_at)
        value = value > 0 ? 0 : 0.03;
    if ((double)random_below(&world->random, 1000) < 1000 * world->wild_share)
        value += 6 * error * simulated_normal(&world->random);
    return (struct estimate){value + error * simulated_normal(&world->random), error};
}

static struct bisect_step search(struct world *world)
{
    AUTO(bisection) bisection = {world->count, .threshold = THRESHOLD};
    for (;;) {
        struct bisect_step step = bisection_next(&bisection);
        assert_true(step.base < step.head && step.head < world->count);
        if (step.action == BISECT_STOP)
            return step;
        assert_int_equal(world->skip_costs[step.base], 0);
        if (step.effort > world->most_effort)
            world->most_effort = step.effort;
        if (world->skip_costs[step.head]) {
            assert_true(++world->skips < world->count);
            bisection_skip(&bisection, step.head, world->skip_costs[step.head]);
            continue;
        }
        struct estimate rise = compare(world, &step);
        bisection_record(&bisection, &step, rise,
                         rise.value > step.resolution && rise.value > 2.5 * rise.error);
    }
}

static bool names(struct bisect_step stop, size_t culprit)
{
    return stop.end == BISECT_CULPRIT && stop.base == culprit - 1 && stop.head == culprit;
}

TEST(exact_values_take_one_comparison_a_halving)
{
    const size_t counts[] = {2, 3, 4, 10, 65, 1025};
    FOR_EACH (count, counts, COUNT_OF(counts)) {
        for (size_t culprit = 1; culprit < *count; culprit++) {
            struct world world = {.count = *count};
            world.steps[culprit] = 0.03;
            struct bisect_step stop = search(&world);
            assert_true(names(stop, culprit));
            assert_near(stop.rest, 0, 0);
            assert_between((double)world.comparisons, 2, 2 + ceil(log2((double)*count - 1)));
        }
    }
}

struct rates {
    double right;
    double wrong; /* another commit was named */
    double comparisons;
};

/* 64 commits: one of +3%, and two that do not build, away from it. */
static struct rates rates_at(double error, double wild_share)
{
    struct rates rates = {0};
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        struct world world = {65, .error = error, .wild_share = wild_share, .random = {seed}};
        size_t culprit = 1 + (size_t)random_below(&world.random, 64);
        world.steps[culprit] = 0.03;
        for (int broken = 0; broken < 2;) {
            size_t position = 1 + (size_t)random_below(&world.random, 63);
            if (position != culprit && position != culprit - 1) {
                world.skip_costs[position] = 1;
                broken++;
            }
        }
        struct bisect_step stop = search(&world);
        rates.right += names(stop, culprit) / (double)TRIALS;
        rates.wrong += (stop.end == BISECT_CULPRIT && !names(stop, culprit)) / (double)TRIALS;
        rates.comparisons += (double)world.comparisons / TRIALS;
    }
    print_message("error %g, wild %g: right %.3f, wrong %.3f, %.1f comparisons\n", error,
                  wild_share, rates.right, rates.wrong, rates.comparisons);
    return rates;
}

TEST(noise_costs_more_comparisons_and_seldom_the_answer)
{
    struct rates calm = rates_at(0.003, 0);
    struct rates noisy = rates_at(0.008, 0);
    assert_between(calm.right, 0.995, 1.001);
    assert_between(calm.comparisons, 7, 9);
    assert_between(noisy.right, 0.95, 1.001);
    assert_between(noisy.wrong, 0, 0.02);
    assert_true(noisy.comparisons > calm.comparisons + 1);
}

TEST(comparisons_that_are_further_off_than_they_admit_are_survived)
{
    struct rates rates = rates_at(0.004, 0.05);
    assert_between(rates.right, 0.95, 1.001);
    assert_between(rates.wrong, 0, 0.02);
}

TEST(noise_that_drowns_the_change_gives_no_culprit_rather_than_a_wrong_one)
{
    struct rates rates = rates_at(0.03, 0);
    assert_between(rates.wrong, 0, 0.05);
}

TEST(any_one_false_answer_on_the_way_is_recovered_from)
{
    for (size_t culprit = 1; culprit <= 64; culprit++) {
        for (size_t lie = 2; lie <= 8; lie++) {
            struct world world = {65, .error = 0.002, .lie_at = lie, .random = {culprit}};
            world.steps[culprit] = 0.03;
            if (!names(search(&world), culprit))
                fail_msg("culprit %zu was lost to a lie at comparison %zu", culprit, lie);
            assert_true(world.comparisons > 8);
        }
    }
}

TEST(a_difference_that_was_a_fluke_is_taken_back)
{
    size_t accused = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        struct world world = {65, .error = 0.002, .lie_at = 1, .random = {seed}};
        accused += search(&world).end != BISECT_NO_DIFFERENCE;
    }
    assert_between((double)accused, 0, 0.02 * TRIALS);
}

TEST(ends_that_do_not_differ_take_one_comparison_and_doubtful_ones_more_effort)
{
    struct world same = {65, .error = 0.001};
    assert_int_equal(search(&same).end, BISECT_NO_DIFFERENCE);
    assert_int_equal(same.comparisons, 1);

    struct world drowned = {65, .error = 0.2};
    assert_int_equal(search(&drowned).end, BISECT_INCONCLUSIVE);
    assert_int_equal(drowned.comparisons, 3);
    assert_int_equal(drowned.most_effort, 4);
}

TEST(of_several_steps_the_largest_is_named_and_the_rest_is_owned_up_to)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct world world = {65, .error = 0.001, .random = {seed}};
        size_t largest = 1 + (size_t)random_below(&world.random, 64);
        world.steps[1 + (largest + 6) % 64] = 0.03;
        world.steps[1 + (largest + 40) % 64] = 0.03;
        world.steps[largest] = 0.05;
        struct bisect_step stop = search(&world);
        assert_true(names(stop, largest));
        assert_near(stop.rest, 0.06, 0.01);
    }
}

TEST(of_two_equal_steps_one_is_named)
{
    struct world world = {65, .steps = {[10] = 0.04, [50] = 0.04}};
    struct bisect_step stop = search(&world);
    assert_true(names(stop, 10) || names(stop, 50));
}

TEST(creep_has_no_culprit)
{
    struct world world = {.count = 65};
    for (size_t i = 1; i < world.count; i++)
        world.steps[i] = 0.0008;
    assert_int_equal(search(&world).end, BISECT_SPREAD);

    world.error = 0.003;
    for (uint64_t seed = 0; seed < 100; seed++) {
        world.random.state = seed;
        struct bisect_step stop = search(&world);
        assert_true(stop.end == BISECT_SPREAD || stop.end == BISECT_UNDECIDED);
        assert_true(rise_of(&world, stop.base, stop.head) > rise_of(&world, 0, 64) / 2);
    }
}

TEST(commits_that_cannot_be_measured_hide_the_culprit_in_the_narrowest_range)
{
    struct world world = {65, .steps = {[21] = 0.03}, .skip_costs = {[20] = 1, 1, 1, [32] = 1}};
    struct bisect_step stop = search(&world);
    assert_int_equal(stop.end, BISECT_HIDDEN);
    assert_int_equal(stop.base, 19);
    assert_int_equal(stop.head, 23);
}

TEST(a_commit_that_works_among_broken_ones_is_found)
{
    struct world world = {65, .steps = {[31] = 0.03}};
    for (size_t i = 24; i < 40; i++)
        world.skip_costs[i] = i != 30 && i != 31;
    assert_true(names(search(&world), 31));
}

TEST(a_long_run_of_timeouts_is_not_walked_one_by_one)
{
    struct world world = {1025, .steps = {[500] = 0.03}};
    for (size_t i = 300; i < 700; i++)
        world.skip_costs[i] = 4;
    struct bisect_step stop = search(&world);
    assert_int_equal(stop.end, BISECT_HIDDEN);
    assert_int_equal(stop.base, 299);
    assert_int_equal(stop.head, 700);
    assert_between((double)world.skips, 1, 20);
}

TEST(comparisons_that_tell_nothing_come_to_an_end)
{
    AUTO(bisection) bisection = {65, .threshold = THRESHOLD};
    struct bisect_step step = bisection_next(&bisection);
    bisection_record(&bisection, &step, (struct estimate){0.03, 0.001}, true);
    while ((step = bisection_next(&bisection)).action != BISECT_STOP) {
        assert_true(bisection.observation_count < 10);
        bisection_record(&bisection, &step, (struct estimate){0, INFINITY}, true);
    }
    assert_int_equal(step.end, BISECT_UNDECIDED);
}

TEST(a_search_step_gets_the_time_that_its_noise_needs_and_a_confirmation_all_of_it)
{
    struct pacing pacing = {0};
    struct bisect_step step = {BISECT_SEARCH, .expected = 0.03, .effort = 1};
    assert_true(isinf(pacing_budget_s(&pacing, &step)));
    pacing_add(&pacing, (struct estimate){0.03, 0.0025}, 100, 10);
    assert_near(pacing_budget_s(&pacing, &step), 2.5, 1e-9);
    step.expected = 3;
    assert_near(pacing_budget_s(&pacing, &step), 0.8, 1e-9);
    step.action = BISECT_CONFIRM;
    assert_true(isinf(pacing_budget_s(&pacing, &step)));
}

TEST(a_loop_of_differences_shares_out_its_misclosure_by_variance)
{
    const struct difference loop[] = {{0, 1, {1, 1}}, {1, 2, {1, 1}}, {0, 2, {8, 2}}};
    AUTO(network) network = {0};
    network_fit(&network, 3, loop, COUNT_OF(loop));
    assert_near(network_rise(&network, 0, 1).value, 2, 1e-12);
    assert_near(network_rise(&network, 0, 2).value, 4, 1e-12);
    assert_near(network_rise(&network, 1, 2).error, sqrt(5.0 / 6), 1e-12);
    assert_near(network.misfit, 6, 1e-12);
    assert_int_equal(network.freedom, 1);
}

TEST(spacing_goes_from_coarse_to_fine)
{
    bool missing[9];
    memset(missing, true, sizeof missing);
    const size_t order[] = {8, 0, 4, 6, 2, 7, 5, 3, 1};
    size_t position;
    FOR_EACH (expected, order, COUNT_OF(order)) {
        assert_true(spacing_next(missing, COUNT_OF(missing), &position));
        assert_int_equal(position, *expected);
        missing[position] = false;
    }
    assert_false(spacing_next(missing, COUNT_OF(missing), &position));
    assert_false(spacing_next(missing, 0, &position));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_values_take_one_comparison_a_halving),
        cmocka_unit_test(noise_costs_more_comparisons_and_seldom_the_answer),
        cmocka_unit_test(comparisons_that_are_further_off_than_they_admit_are_survived),
        cmocka_unit_test(noise_that_drowns_the_change_gives_no_culprit_rather_than_a_wrong_one),
        cmocka_unit_test(any_one_false_answer_on_the_way_is_recovered_from),
        cmocka_unit_test(a_difference_that_was_a_fluke_is_taken_back),
        cmocka_unit_test(ends_that_do_not_differ_take_one_comparison_and_doubtful_ones_more_effort),
        cmocka_unit_test(of_several_steps_the_largest_is_named_and_the_rest_is_owned_up_to),
        cmocka_unit_test(of_two_equal_steps_one_is_named),
        cmocka_unit_test(creep_has_no_culprit),
        cmocka_unit_test(commits_that_cannot_be_measured_hide_the_culprit_in_the_narrowest_range),
        cmocka_unit_test(a_commit_that_works_among_broken_ones_is_found),
        cmocka_unit_test(a_long_run_of_timeouts_is_not_walked_one_by_one),
        cmocka_unit_test(comparisons_that_tell_nothing_come_to_an_end),
        cmocka_unit_test(
            a_search_step_gets_the_time_that_its_noise_needs_and_a_confirmation_all_of_it),
        cmocka_unit_test(a_loop_of_differences_shares_out_its_misclosure_by_variance),
        cmocka_unit_test(spacing_goes_from_coarse_to_fine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
