/* The verdicts on two sides that were measured together. */
#include "core/run/custom_metric.h"
#include "core/run/harness_table.h"
#include "harness/judge/caveat_checks.h"
#include "harness/judge/paired.h"
#include "tests/unit/support/scripted_samples.h"
#include "tests/unit/support/unit.h"

enum { ROUNDS = 20 };
static const double MIB = 1 << 20;

struct pair {
    struct benchmark base;
    struct benchmark head;
    struct thresholds thresholds;
    size_t suite_size;
    struct result result;
};

static struct pair new_pair(void)
{
    return (struct pair){.base = scripted_benchmark(), .head = scripted_benchmark()};
}

static void pair_release(struct pair *pair)
{
    benchmark_release(&pair->base);
    benchmark_release(&pair->head);
    thresholds_release(&pair->thresholds);
    result_release(&pair->result);
}

static const struct result *judged(struct pair *pair)
{
    result_release(&pair->result);
    pair->result.kind = RESULT_COMPARE;
    judge_paired(&(struct judge_rules){&pair->thresholds, .suite_size = pair->suite_size},
                 &pair->base, &pair->head, &pair->result.comparisons);
    return &pair->result;
}

static void script_change(struct pair *pair, const char *metric, double base, double head,
                          double swing)
{
    script_swing(&pair->base, metric, ROUND_SOLO, ROUNDS, base, 0);
    script_swing(&pair->head, metric, ROUND_SOLO, ROUNDS, head, swing);
}

TEST(a_wide_benchmark_shares_out_its_false_alarms)
{
    /* So wide that a pass over all the metrics for each of them would never end. */
    enum { WIDTH = 500000 };
    static const struct {
        char *meter;
        double share;
    } cases[] = {{METER_IMPORTED, 0.2}, {METER_RESULTS, 0.8}, {METER_RESULTS_UNDIRECTED, 0.8}};
    AUTO(thresholds) thresholds = {0};
    thresholds_set(&thresholds, "m", 0.1, false);
    AUTO_FREE struct metric *metrics = alloc_zeroed(WIDTH, sizeof *metrics);
    struct benchmark wide = {.metrics = metrics, .metric_count = WIDTH};
    FOR_EACH (each, cases, COUNT_OF(cases)) {
        FOR_EACH (metric, metrics, WIDTH)
            *metric = (struct metric){"m", UNIT_SECONDS, each->meter, .sample_count = 1};
        struct gate gate =
            gate_of(&(struct judge_rules){&thresholds, .suite_size = 1}, &wide, metrics);
        /* Inner results have a mean, which takes its part. */
        double kept = meter_is_results(metrics->meter) ? 0.95 : 1;
        assert_near(gate.sure_alpha * WIDTH, 0.02 * kept * each->share, 1e-12);
    }
}

TEST(each_default_gate_has_its_threshold)
{
    static const struct {
        const char *metric;
        double worse_by;
    } gates[] = {{"cpu_time", 0.01},      {"wall_time", 0.05},       {"max_rss", 0.05},
                 {"instructions", 0.005}, {"instructions:u", 0.005}, {"size", 0.02},
                 {"rate", -0.02}};
    static const struct {
        double times;
        const char *verdict;
    } changes[] = {{1.1, "regression"},
                   {1, "unchanged"},
                   {0, "unchanged"},
                   {-0.9, "unchanged"},
                   {-1.1, "improvement"}};
    FOR_EACH (gate, gates, COUNT_OF(gates))
        FOR_EACH (change, changes, COUNT_OF(changes)) {
            AUTO(pair) pair = new_pair();
            script_change(&pair, gate->metric, 1e9, 1e9 * (1 + change->times * gate->worse_by), 0);
            assert_overall(judged(&pair), change->verdict);
        }
}

TEST(other_metrics_are_reported_but_not_gated)
{
    AUTO(pair) pair = new_pair();
    script_change(&pair, "cpu_time", 1, 1, 0.001);
    const char *const others[] = {"user_time", "page_faults", "context_switches", "cycles"};
    FOR_EACH (metric, others, COUNT_OF(others))
        script_change(&pair, *metric, 100, 200, 0.001);
    script_change(&pair, "queue_time", 1, 2, 0);
    assert_overall(judged(&pair), "unchanged");
    FOR_EACH (metric, others, COUNT_OF(others)) {
        assert_verdict(&pair.result, *metric, "regression");
        assert_false(comparison_for(&pair.result, *metric)->gated);
    }
    assert_null(comparisons_find(&pair.result.comparisons, "queue_time"));
}

TEST(memory_must_also_grow_by_a_mebibyte)
{
    AUTO(pair) small = new_pair();
    script_change(&small, "max_rss", 2 * MIB, 2.9 * MIB, 0.001);
    assert_overall(judged(&small), "unchanged");
    AUTO(pair) large = new_pair();
    script_change(&large, "max_rss", 2 * MIB, 3.1 * MIB, 0.001);
    assert_overall(judged(&large), "regression");
}

TEST(thresholds_move_add_and_lift_gates)
{
    AUTO(pair) pair = new_pair();
    script_change(&pair, "cpu_time", 1, 1.03, 0.001);
    script_change(&pair, "cycles:u", 100, 102, 0.001);
    thresholds_set(&pair.thresholds, "cpu_time", 0.05, false);
    assert_overall(judged(&pair), "unchanged");
    thresholds_set(&pair.thresholds, THRESHOLD_PRIMARY, 0.02, false);
    assert_overall(judged(&pair), "regression");
    thresholds_set(&pair.thresholds, THRESHOLD_PRIMARY, 0, true);
    thresholds_set(&pair.thresholds, "cycles", 0.03, false);
    assert_overall(judged(&pair), "unchanged");
    assert_verdict(&pair.result, "cpu_time", "regression");
    thresholds_set(&pair.thresholds, "cycles", 0.01, false);
    assert_overall(judged(&pair), "regression");
}

TEST(the_change_is_robust_and_comes_from_tandem_rounds)
{
    AUTO(pair) pair = new_pair();
    script_change(&pair, "cpu_time", 1, 0.5, 0);
    script_swing(&pair.base, "cpu_time", ROUND_TANDEM, ROUNDS, 2, 0);
    script_swing(&pair.head, "cpu_time", ROUND_TANDEM, ROUNDS, 2.04, 0.004)->samples[3] = 9;
    const struct comparison *cpu = comparison_for(judged(&pair), "cpu_time");
    assert_int_equal(pair.result.comparisons.count, 1);
    assert_true(cpu->basis == BASIS_TANDEM && cpu->primary && cpu->evidence == ROUNDS);
    assert_near(cpu->change, 0.02, 1e-4);
    assert_near(cpu->delta, 0.04, 2e-4);
    assert_near(cpu->head, 2 + cpu->delta, 1e-12);
    assert_between(cpu->low, 0.017, 0.0195);
    assert_between(cpu->high, 0.0205, 0.023);
    assert_overall(&pair.result, "regression");
}

TEST(a_base_of_zero_has_a_delta_but_no_change)
{
    static const struct {
        const char *metric;
        double head;
        const char *verdict;
    } cases[] = {{"size", 0, "unchanged"}, {"size", 5, "regression"}, {"rate", 5, "improvement"}};
    FOR_EACH (it, cases, COUNT_OF(cases)) {
        AUTO(pair) pair = new_pair();
        script_change(&pair, it->metric, 0, it->head, 0);
        assert_overall(judged(&pair), it->verdict);
        const struct comparison *comparison = comparison_for(&pair.result, it->metric);
        assert_true(isnan(comparison->change) && isnan(comparison->low));
        assert_true(comparison->delta == it->head);
    }
}

TEST(values_that_reach_zero_or_go_below_keep_their_direction)
{
    AUTO(pair) pair = new_pair();
    script_change(&pair, "size", 5, 0, 0);
    script_change(&pair, "rate", -10, -12, 0);
    assert_verdict(judged(&pair), "size", "improvement");
    assert_near(comparison_for(&pair.result, "size")->change, -1, 1e-12);
    assert_verdict(&pair.result, "rate", "regression");
    assert_near(comparison_for(&pair.result, "rate")->delta, -2, 1e-12);
}

TEST(a_failed_head_is_never_faster)
{
    AUTO(pair) pair = new_pair();
    script_change(&pair, "cpu_time", 1, 0.1, 0);
    benchmark_fail(&pair.head, BENCHMARK_TIMEOUT, "it hung");
    assert_overall(judged(&pair), "failed");
    const struct comparison *cpu = comparison_for(&pair.result, "cpu_time");
    assert_true(isnan(cpu->change) && isnan(cpu->head) && isnan(cpu->delta));
    assert_string_equal(cpu->note, "it hung");
    benchmark_fail(&pair.base, BENCHMARK_FAILED, "it crashed");
    assert_overall(judged(&pair), "failed");
}

TEST(a_failed_or_absent_base_makes_it_new)
{
    AUTO(pair) pair = new_pair();
    script_change(&pair, "cpu_time", 1, 2, 0);
    benchmark_fail(&pair.base, BENCHMARK_FAILED, "it crashed");
    assert_overall(judged(&pair), "new");
    assert_true(isnan(comparison_for(&pair.result, "cpu_time")->change));
    result_release(&pair.result);
    judge_paired(&(struct judge_rules){&pair.thresholds, .suite_size = 1}, NULL, &pair.head,
                 &pair.result.comparisons);
    assert_verdict(&pair.result, "cpu_time", "new");
}

TEST(a_gated_metric_that_has_gone_does_not_pass)
{
    AUTO(pair) pair = new_pair();
    script_change(&pair, "cpu_time", 1, 1, 0.001);
    script_absence(&pair.base, "instructions", METRIC_UNSUPPORTED, "no PMU");
    script_absence(&pair.head, "instructions", METRIC_UNSUPPORTED, "no PMU");
    assert_overall(judged(&pair), "unchanged");
    script_swing(&pair.base, "rate", ROUND_SOLO, ROUNDS, 5, 0);
    assert_verdict(judged(&pair), "rate", "removed");
    script_absence(&pair.head, "rate", METRIC_MISSING, "the regex did not match");
    assert_overall(judged(&pair), "failed");
    assert_contains(comparison_for(&pair.result, "rate")->note, "gone now: the regex did not");
    thresholds_set(&pair.thresholds, "rate", 0, true);
    thresholds_set(&pair.thresholds, "instructions", 0.01, false);
    assert_overall(judged(&pair), "inconclusive");
}

TEST(another_meter_or_scope_is_not_compared)
{
    AUTO(pair) pair = new_pair();
    script_change(&pair, "instructions", 100, 200, 0);
    alloc_replace(&pair.base.metrics->scope, alloc_string("user"));
    assert_overall(judged(&pair), "new");
    assert_contains(comparison_for(&pair.result, "instructions")->note, "another way");
}

TEST(a_multiplexed_count_on_either_side_is_never_judged)
{
    for (int side = 0; side < 2; side++) {
        AUTO(pair) pair = new_pair();
        script_change(&pair, "instructions", 100, 200, 0);
        script_change(&pair, "cpu_time", 1, 1, 0);
        (side ? &pair.head : &pair.base)->metrics->uncounted_share = 0.4;
        assert_overall(judged(&pair), "unchanged");
        assert_contains(comparison_for(&pair.result, "instructions")->note, "scaled from 60%");
        thresholds_set(&pair.thresholds, "instructions", 0.01, false);
        assert_overall(judged(&pair), "inconclusive");
        assert_true(isnan(comparison_for(&pair.result, "instructions")->low));
        assert_false(result_lacks_usable_gate(&pair.result));
        thresholds_set(&pair.thresholds, "cpu_time", 0, true);
        assert_true(result_lacks_usable_gate(judged(&pair)));
    }
}

TEST(exact_metrics_need_no_repeats)
{
    AUTO(pair) pair = new_pair();
    pair.head.stop = STOP_EARLY;
    struct metric *counts[] = {
        script_samples(&pair.base, "instructions", ROUND_SOLO, VALUES(1000)),
        script_samples(&pair.head, "instructions", ROUND_SOLO, VALUES(1006))};
    assert_verdict(judged(&pair), "instructions", "inconclusive");
    FOR_EACH (count, counts, COUNT_OF(counts)) {
        (*count)->exact = true;
        alloc_replace(&(*count)->meter, alloc_string(METER_CACHEGRIND));
    }
    assert_overall(judged(&pair), "regression");
    const struct comparison *comparison = comparison_for(&pair.result, "instructions");
    assert_true(comparison->primary && comparison->low == comparison->high);
}

TEST(small_counts_that_tie_are_no_sure_change)
{
    static const struct {
        size_t rounds;
        double base, head;
        const char *verdict;
    } cases[] = {{2, 1, 2, "inconclusive"},   {3, 0, 1, "inconclusive"},  {3, 2, 1, "inconclusive"},
                 {2, 49, 52, "inconclusive"}, {2, 49, 500, "regression"}, {20, 1, 2, "regression"},
                 {20, 0, 1, "regression"},    {2, 1, 1, "unchanged"},     {2, 0, 0, "unchanged"}};
    static const char *const counts[] = {"context_switches", "page_faults", "cpu-migrations"};
    FOR_EACH (metric, counts, COUNT_OF(counts))
        FOR_EACH (each, cases, COUNT_OF(cases)) {
            AUTO(pair) pair = new_pair();
            script_swing(&pair.base, *metric, ROUND_SOLO, each->rounds, each->base, 0);
            script_swing(&pair.head, *metric, ROUND_SOLO, each->rounds, each->head, 0);
            assert_verdict(judged(&pair), *metric, each->verdict);
        }

    AUTO(pair) loop = new_pair();
    alloc_replace(&script_swing(&loop.base, "instructions", ROUND_SOLO, 3, 12, 0)->scope,
                  alloc_string(SCOPE_ITERATION));
    alloc_replace(&script_swing(&loop.head, "instructions", ROUND_SOLO, 3, 13, 0)->scope,
                  alloc_string(SCOPE_ITERATION));
    assert_overall(judged(&loop), "regression");
}

TEST(at_the_end_a_sure_change_estimated_past_the_threshold_counts)
{
    static const struct {
        double head;
        double swing;
        enum benchmark_stop stop;
        const char *verdict;
    } cases[] = {
        {1.012, 0.01, STOP_EARLY, "inconclusive"},  {1.012, 0.01, STOP_BUDGET, "regression"},
        {1.012, 0.01, STOP_FIXED, "regression"},    {0.988, 0.01, STOP_BUDGET, "improvement"},
        {1.009, 0.01, STOP_BUDGET, "inconclusive"}, {1.02, 0.1, STOP_BUDGET, "inconclusive"},
    };
    FOR_EACH (it, cases, COUNT_OF(cases)) {
        AUTO(pair) pair = new_pair();
        script_change(&pair, "cpu_time", 1, it->head, it->swing);
        pair.head.stop = it->stop;
        assert_overall(judged(&pair), it->verdict);
    }
}

TEST(a_larger_suite_needs_more_evidence)
{
    AUTO(pair) pair = new_pair();
    script_change(&pair, "cpu_time", 1, 1.04, 0.05);
    assert_overall(judged(&pair), "regression");
    pair.suite_size = 100;
    assert_overall(judged(&pair), "inconclusive");
}

TEST(an_open_verdict_says_what_could_be_seen_and_what_would_settle_it)
{
    AUTO(pair) pair = new_pair();
    script_change(&pair, "cpu_time", 1, 1, 0.1);
    pair.head.stop = STOP_BUDGET;
    assert_overall(judged(&pair), "inconclusive");
    struct comparison cpu = *comparison_for(&pair.result, "cpu_time");

    const double sizes[] = {0.9, 1.1};
    FOR_EACH (size, sizes, COUNT_OF(sizes)) {
        AUTO(pair) slower = new_pair();
        script_change(&slower, "cpu_time", 1, 1 + *size * cpu.detectable, 0.1);
        slower.head.stop = STOP_BUDGET;
        assert_overall(judged(&slower), *size > 1 ? "regression" : "inconclusive");
    }
    for (int more = 1; more < cpu.settling_budget / pair.head.seconds; more++)
        script_change(&pair, "cpu_time", 1, 1, 0.1);
    assert_overall(judged(&pair), "unchanged");
}

TEST(too_few_rounds_say_so)
{
    AUTO(pair) pair = new_pair();
    script_samples(&pair.base, "cpu_time", ROUND_SOLO, VALUES(1));
    script_samples(&pair.head, "cpu_time", ROUND_SOLO, VALUES(3));
    assert_overall(judged(&pair), "inconclusive");
    const struct comparison *cpu = comparison_for(&pair.result, "cpu_time");
    assert_true(isnan(cpu->low) && isnan(cpu->detectable) && cpu->settling_budget == 50);
    assert_contains(cpu->note, "1 round is too few");
}

TEST(an_open_lesser_metric_is_a_caveat_while_it_stays_near_its_threshold)
{
    AUTO(pair) pair = new_pair();
    script_change(&pair, "rate", 100, 100, 0.1);
    assert_overall(judged(&pair), "unchanged");
    script_change(&pair, "cpu_time", 1, 1, 0.001);
    assert_overall(judged(&pair), "unchanged");
    caveats_check_unsettled(&pair.head, &pair.result.comparisons);
    assert_int_equal(pair.head.caveats.count, 1);
    assert_contains(pair.head.caveats.items->message, "not settled: rate");
    script_change(&pair, "instructions", 100, 100, 0.3);
    assert_overall(judged(&pair), "inconclusive");
}

struct program {
    double cpu;
    double sleep;
    double threads;
    double load; /* scales its waits for a CPU */
};

/* The machine's speed swings by 15% and the wait by more than a whole run, out of step. */
static void script_program(struct benchmark *side, struct program program, size_t phase)
{
    static const double speeds[] = {1, 1.15, 0.9, 1.05, 0.85, 1.1, 0.95};
    static const double waits[] = {0, 1.2, 0.1, 0.6, 0.3};
    for (size_t i = phase; i < phase + ROUNDS; i++) {
        double cpu = program.cpu * speeds[i % COUNT_OF(speeds)];
        double queue = program.load * waits[i % COUNT_OF(waits)];
        script_samples(side, "cpu_time", ROUND_SOLO, VALUES(cpu));
        script_samples(side, "queue_time", ROUND_SOLO, VALUES(queue));
        script_samples(side, "wall_time", ROUND_SOLO,
                       VALUES((cpu + queue) / program.threads + program.sleep));
    }
}

static struct pair pair_of_programs(struct program base, struct program head)
{
    struct pair pair = new_pair();
    script_program(&pair.base, base, 0);
    script_program(&pair.head, head, 3);
    if (base.threads == 1) {
        script_swing(&pair.base, "cpu_time", ROUND_TANDEM, ROUNDS, base.cpu, 0);
        script_swing(&pair.head, "cpu_time", ROUND_TANDEM, ROUNDS, head.cpu, 0.005);
    }
    return pair;
}

TEST(a_slowdown_that_vanishes_on_one_cpu_shows_in_wall_time)
{
    AUTO(pair) pair = new_pair();
    script_program(&pair.base, (struct program){1, 0, 1, 1}, 0);
    script_program(&pair.head, (struct program){2, 0, 1, 1}, 3);
    script_swing(&pair.base, "cpu_time", ROUND_TANDEM, ROUNDS, 1, 0);
    script_swing(&pair.head, "cpu_time", ROUND_TANDEM, ROUNDS, 1, 0.005);
    assert_verdict(judged(&pair), "cpu_time", "unchanged");
    assert_verdict(&pair.result, "wall_time", "regression");
}

TEST(wall_time_is_judged_by_its_parts)
{
    static const struct {
        struct program base;
        struct program head;
        double change;
        const char *verdict;
    } cases[] = {
        {{1, 0, 1, 1}, {1, 0, 1, 1}, 0, "unchanged"},
        {{1, 0, 1, 1}, {1, 0.1, 1, 1}, 0.1, "regression"},
        {{1, 0.25, 1, 1}, {1, 0, 1, 1}, -0.2, "improvement"},
        {{1, 0, 1, 0}, {1, 0, 1, 2}, 0, "unchanged"},      /* only the load differs */
        {{1, 1, 1, 1}, {1.2, 1, 1, 1}, 0.1, "regression"}, /* CPU time is half of it */
        {{1, 0.2, 1, 1}, {1.2, 0, 1, 1}, 0, "unchanged"},  /* sleep traded for work */
    };
    FOR_EACH (it, cases, COUNT_OF(cases)) {
        AUTO(pair) pair = pair_of_programs(it->base, it->head);
        assert_verdict(judged(&pair), "wall_time", it->verdict);
        assert_near(comparison_for(&pair.result, "wall_time")->change, it->change, 0.005);
        assert_null(comparison_for(&pair.result, "wall_time")->note);
    }
}

TEST(the_head_that_is_shown_agrees_with_the_change_however_few_the_solo_rounds)
{
    for (size_t rounds = 1; rounds <= 3; rounds++) {
        AUTO(pair) pair = new_pair();
        struct benchmark *sides[] = {&pair.base, &pair.head};
        for (size_t i = 0; i < 2; i++) {
            script_swing(sides[i], "wall_time", ROUND_SOLO, rounds, 1 + 0.19 * (double)i, 0);
            script_swing(sides[i], "cpu_time", ROUND_SOLO, rounds, 1 + 0.19 * (double)i, 0);
            script_swing(sides[i], "cpu_time", ROUND_TANDEM, ROUNDS, 1 + 0.1 * (double)i, 0.005);
        }
        const struct comparison *wall = comparison_for(judged(&pair), "wall_time");
        assert_near(wall->head / wall->base - 1, wall->change, 1e-9);
    }
}

TEST(lost_parallelism_shows_in_wall_time)
{
    AUTO(pair) pair = pair_of_programs((struct program){1, 0, 2, 1}, (struct program){1, 0, 1, 1});
    assert_near(judge_parallelism(&pair.base), 2, 0.02);
    assert_near(judge_parallelism(&pair.head), 1, 0.02);
    assert_verdict(judged(&pair), "wall_time", "regression");
    assert_near(comparison_for(&pair.result, "wall_time")->change, 1, 0.3);
    assert_contains(comparison_for(&pair.result, "wall_time")->note, "2.0 in the base, 1.0 in the");
}

TEST(queue_time_is_not_taken_off_one_side_alone)
{
    AUTO(pair) pair = pair_of_programs((struct program){1, 0, 1, 1}, (struct program){1, 0, 1, 1});
    script_absence(&pair.head, "queue_time", METRIC_UNSUPPORTED, "one reading was lost");
    assert_verdict(judged(&pair), "wall_time", "inconclusive");
}

TEST(doubtful_samples_get_caveats)
{
    AUTO(benchmark) benchmark = scripted_benchmark();
    script_swing(&benchmark, "wall_time", ROUND_SOLO, ROUNDS, 1, 0.1);
    script_absence(&benchmark, "cycles", METRIC_UNSUPPORTED, "no PMU");
    caveats_check_samples(&benchmark);
    assert_int_equal(benchmark.caveats.count, 0);
    script_samples(&benchmark, "wall_time", ROUND_SOLO, VALUES(5));
    script_samples(&benchmark, "rate", ROUND_SOLO, VALUES(1, 9, 1, 1, 9, 9, 1, 9, 1, 9));
    script_absence(&benchmark, "size", METRIC_MISSING, "there is no such file");
    caveats_check_samples(&benchmark);
    assert_int_equal(benchmark.caveats.count, 3);
    assert_string_equal(benchmark.caveats.items[0].kind, CAVEAT_OUTLIERS);
    assert_string_equal(benchmark.caveats.items[1].kind, CAVEAT_TWO_CLUSTERS);
    assert_contains(benchmark.caveats.items[2].message, "size has no value: there is no such");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wide_benchmark_shares_out_its_false_alarms),
        cmocka_unit_test(each_default_gate_has_its_threshold),
        cmocka_unit_test(other_metrics_are_reported_but_not_gated),
        cmocka_unit_test(memory_must_also_grow_by_a_mebibyte),
        cmocka_unit_test(thresholds_move_add_and_lift_gates),
        cmocka_unit_test(the_change_is_robust_and_comes_from_tandem_rounds),
        cmocka_unit_test(a_base_of_zero_has_a_delta_but_no_change),
        cmocka_unit_test(values_that_reach_zero_or_go_below_keep_their_direction),
        cmocka_unit_test(a_failed_head_is_never_faster),
        cmocka_unit_test(a_failed_or_absent_base_makes_it_new),
        cmocka_unit_test(a_gated_metric_that_has_gone_does_not_pass),
        cmocka_unit_test(another_meter_or_scope_is_not_compared),
        cmocka_unit_test(a_multiplexed_count_on_either_side_is_never_judged),
        cmocka_unit_test(exact_metrics_need_no_repeats),
        cmocka_unit_test(small_counts_that_tie_are_no_sure_change),
        cmocka_unit_test(at_the_end_a_sure_change_estimated_past_the_threshold_counts),
        cmocka_unit_test(a_larger_suite_needs_more_evidence),
        cmocka_unit_test(an_open_verdict_says_what_could_be_seen_and_what_would_settle_it),
        cmocka_unit_test(too_few_rounds_say_so),
        cmocka_unit_test(an_open_lesser_metric_is_a_caveat_while_it_stays_near_its_threshold),
        cmocka_unit_test(a_slowdown_that_vanishes_on_one_cpu_shows_in_wall_time),
        cmocka_unit_test(wall_time_is_judged_by_its_parts),
        cmocka_unit_test(the_head_that_is_shown_agrees_with_the_change_however_few_the_solo_rounds),
        cmocka_unit_test(lost_parallelism_shows_in_wall_time),
        cmocka_unit_test(queue_time_is_not_taken_off_one_side_alone),
        cmocka_unit_test(doubtful_samples_get_caveats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
