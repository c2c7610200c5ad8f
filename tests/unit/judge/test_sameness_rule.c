/* Verdicts where it is known whether both sides ran the same code. */
#include "harness/judge/paired.h"
#include "harness/judge/suite_mean.h"
#include "tests/unit/support/scripted_samples.h"
#include "tests/unit/support/unit.h"

struct trial {
    enum sameness_finding finding;
    const char *metric;
    double change;
    double swing;
    size_t rounds;
    bool one_layout;
    const char *verdict;
};

static void judge(const struct trial *trial, const char *name, struct result *result)
{
    AUTO(benchmark) base = scripted_benchmark();
    AUTO(benchmark) head = scripted_benchmark();
    alloc_replace(&head.name, alloc_string(name));
    head.stop = STOP_EARLY;
    head.sameness = (struct sameness){trial->finding, trial->finding != SAMENESS_FILES, NULL};
    if (trial->one_layout)
        caveats_add(&head.caveats, CAVEAT_ONE_LAYOUT, "it cannot be relinked");
    script_swing(&base, trial->metric, ROUND_SOLO, trial->rounds, 1e9, 0);
    script_swing(&head, trial->metric, ROUND_SOLO, trial->rounds, 1e9 * (1 + trial->change),
                 trial->swing);
    result->kind = RESULT_COMPARE;
    judge_paired(&(struct judge_rules){&(struct thresholds){0}, .suite_size = 1}, &base, &head,
                 &result->comparisons);
}

TEST(evidence_settles_only_what_it_can_explain)
{
    static const struct trial trials[] = {
        {SAMENESS_FILES, "cpu_time", 0.02, 0.2, 5, false, "unchanged"},
        {SAMENESS_FILES, "cpu_time", 0.04, 0.001, 4, false, "inconclusive"},
        {SAMENESS_FILES, "cpu_time", 0.015, 0, 1, false, "unchanged"},
        {SAMENESS_CODE, "cpu_time", 0.015, 0.001, 4, false, "inconclusive"},
        {SAMENESS_FILES, "cpu_time", 0.09, 0.4, 5, false, "inconclusive"},
        {SAMENESS_FILES, "cpu_time", 0.03, 0.001, 22, false, "regression"},
        {SAMENESS_CODE, "cpu_time", 0.08, 0.001, 22, true, "unchanged"},
        {SAMENESS_CODE, "cpu_time", -0.08, 0.001, 22, true, "unchanged"},
        {SAMENESS_CODE, "cpu_time", 0.16, 0.1, 22, true, "inconclusive"},
        {SAMENESS_CODE, "cpu_time", 0.25, 0.001, 22, true, "regression"},
        {SAMENESS_CODE, "page_faults", 0.08, 0.001, 22, true, "regression"},
        {SAMENESS_CODE, "instructions", 0.01, 0.0001, 22, true, "regression"},
        {SAMENESS_CODE, "size", 0.08, 0, 1, true, "regression"},
        {SAMENESS_DIFFERS, "cpu_time", 0.03, 0.001, 22, true, "regression"},
        {SAMENESS_UNKNOWN, "cpu_time", 0.03, 0.001, 22, false, "regression"},
        {SAMENESS_UNKNOWN, "cpu_time", 0.03, 0.001, 22, true, "inconclusive"},
        {SAMENESS_UNKNOWN, "cpu_time", -0.03, 0.001, 22, true, "inconclusive"},
        {SAMENESS_UNKNOWN, "cpu_time", 0.002, 0.001, 22, true, "unchanged"},
        {SAMENESS_UNKNOWN, "cpu_time", 0.12, 0.001, 22, true, "regression"},
        {SAMENESS_UNKNOWN, "instructions", 0.01, 0.0001, 22, true, "regression"},
    };
    FOR_EACH (trial, trials, COUNT_OF(trials)) {
        AUTO(result) result = {0};
        judge(trial, "b", &result);
        const char *verdict = verdict_names[comparison_for(&result, trial->metric)->verdict];
        if (strcmp(verdict, trial->verdict) != 0)
            fail_msg("trial %td is %s", trial - trials, verdict);
    }
}

TEST(a_library_that_cannot_be_relinked_does_not_excuse_a_program_that_was)
{
    AUTO(benchmark) base = scripted_benchmark();
    AUTO(benchmark) head = scripted_benchmark();
    head.sameness = (struct sameness){SAMENESS_UNKNOWN, true, NULL};
    base.layouts.count = head.layouts.count = 22;
    caveats_add(&head.caveats, CAVEAT_ONE_LAYOUT, "./vendor.so was not linked by the build");
    script_swing(&base, "cpu_time", ROUND_SOLO, 22, 1, 0);
    script_swing(&head, "cpu_time", ROUND_SOLO, 22, 1.06, 0.001);
    AUTO(result) result = {.kind = RESULT_COMPARE};
    judge_paired(&(struct judge_rules){&(struct thresholds){0}, .suite_size = 1}, &base, &head,
                 &result.comparisons);
    assert_verdict(&result, "cpu_time", "regression");
}

TEST(one_round_of_a_slow_command_does_not_get_past_the_evidence)
{
    for (enum sameness_finding finding = SAMENESS_CODE; finding <= SAMENESS_DIFFERS; finding++) {
        AUTO(benchmark) base = scripted_benchmark();
        AUTO(benchmark) head = scripted_benchmark();
        head.stop = STOP_EARLY;
        head.sameness = (struct sameness){finding, true, NULL};
        for (enum round_mode mode = 0; mode < ROUND_MODE_COUNT; mode++) {
            script_samples(&base, "cpu_time", mode, VALUES(20));
            script_samples(&head, "cpu_time", mode, VALUES(22.5));
        }
        script_samples(&base, "wall_time", ROUND_SOLO, VALUES(20));
        script_samples(&head, "wall_time", ROUND_SOLO, VALUES(22.5));
        AUTO(result) result = {.kind = RESULT_COMPARE};
        judge_paired(&(struct judge_rules){&(struct thresholds){0}, .suite_size = 1}, &base, &head,
                     &result.comparisons);
        assert_verdict(&result, "cpu_time", finding == SAMENESS_CODE ? "unchanged" : "regression");
    }
}

TEST(layout_does_not_add_up_to_a_regression_of_the_mean)
{
    for (enum sameness_finding finding = SAMENESS_CODE; finding < SAMENESS_COUNT; finding++) {
        AUTO(result) result = {0};
        struct trial trial = {finding, "cpu_time", 0.06, 0.001, 22, true, NULL};
        judge(&trial, "a", &result);
        judge(&trial, "b", &result);
        suite_means_judge(&result);
        assert_int_equal(result.summary.count, finding != SAMENESS_UNKNOWN);
        FOR_EACH (mean, result.summary.items, result.summary.count)
            assert_int_equal(mean->verdict,
                             finding == SAMENESS_CODE ? VERDICT_UNCHANGED : VERDICT_REGRESSION);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(evidence_settles_only_what_it_can_explain),
        cmocka_unit_test(a_library_that_cannot_be_relinked_does_not_excuse_a_program_that_was),
        cmocka_unit_test(one_round_of_a_slow_command_does_not_get_past_the_evidence),
        cmocka_unit_test(layout_does_not_add_up_to_a_regression_of_the_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
