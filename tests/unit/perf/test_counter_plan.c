/* Plans and readings, against scripted kernels. */
#include <errno.h>
#include <linux/perf_event.h>

#include "adapters/perf/counter_survey.h"
#include "tests/unit/support/scripted_kernel.h"
#include "tests/unit/support/unit.h"

#define ROUND(kernel, events, ...)                                                                 \
    AUTO(scripted_round) round =                                                                   \
        scripted_round_run(kernel, events, (struct counter_request){__VA_ARGS__})
#define READING(name) scripted_reading(&round, name)
#define INTEL(count) .pmus = {{"cpu", PERF_TYPE_RAW, .counters = (count)}}
#define HYBRID(atom_share)                                                                         \
    .pmus = {{"cpu_core", PERF_TYPE_RAW, "0-7", 8, .time_share = 1 - (atom_share)},                \
             {"cpu_atom", 10, "8-15", 3, .time_share = (atom_share)}}

static const char ten_events[] = "branch-misses,r1,r2,r3,cache-misses,branches,r4,cycles,"
                                 "cache-references,instructions";

static void assert_exact(const struct reading *reading, uint64_t config)
{
    assert_int_equal(reading->status, METRIC_OK);
    assert_near(reading->value, (double)scripted_count(config), 0);
    assert_near(reading->uncounted_share, 0, 0);
}

static void assert_unsupported(const struct reading *reading, const char *reason)
{
    assert_int_equal(reading->status, METRIC_UNSUPPORTED);
    assert_contains(reading->reason, reason);
}

static bool in_first_pass(const struct scripted_round *round, const char *name)
{
    return scripted_reading(round, name) < round->readings.items + round->first_pass_count;
}

TEST(the_default_set_is_perf_stats)
{
    struct scripted_kernel kernel = {INTEL(6)};
    ROUND(&kernel, NULL, 0);
    AUTO(string_list) names = {0};
    counter_plan_metric_names(round.plan, &names);
    AUTO_FREE char *joined = string_list_join(&names, " ");
    assert_string_equal(joined, "task-clock context-switches cpu-migrations page-faults cycles "
                                "instructions branches branch-misses");
    assert_int_equal(round.meter->pass_count, 1);
    assert_string_equal(round.advice, "");
    assert_exact(READING("instructions"), PERF_COUNT_HW_INSTRUCTIONS);
    assert_null(READING("instructions")->scope);
    assert_string_equal(READING("task-clock")->unit, UNIT_SECONDS);
    assert_near(READING("task-clock")->value, 6, 1e-6);
    FOR_EACH (reading, round.readings.items, round.readings.count)
        assert_int_equal(reading->tandem_safe,
                         !strstr("context-switches cpu-migrations branch-misses", reading->name));
}

TEST(any_number_of_counters_gives_exact_counts)
{
    for (int counters = 1; counters <= 10; counters++) {
        struct scripted_kernel kernel = {INTEL(counters)};
        ROUND(&kernel, ten_events, 0);
        assert_int_equal(round.meter->pass_count, (10 + counters - 1) / counters);
        assert_int_equal(round.readings.count, 10);
        FOR_EACH (reading, round.readings.items, round.readings.count)
            assert_true(reading->status == METRIC_OK && reading->uncounted_share == 0);
        assert_exact(READING("r3"), 3);
        assert_exact(READING("cache-misses"), PERF_COUNT_HW_CACHE_MISSES);
        assert_string_equal(round.advice, "");
    }
}

TEST(the_parts_of_a_ratio_share_a_pass_and_instructions_come_first)
{
    struct scripted_kernel kernel = {INTEL(5)};
    AUTO_FREE char *events = alloc_format("%s,minor-faults", ten_events);
    ROUND(&kernel, events, 0);
    assert_true(in_first_pass(&round, "instructions") && in_first_pass(&round, "cycles"));
    assert_true(in_first_pass(&round, "minor-faults"));
    assert_int_equal(in_first_pass(&round, "branches"), in_first_pass(&round, "branch-misses"));
    assert_int_equal(in_first_pass(&round, "cache-references"),
                     in_first_pass(&round, "cache-misses"));
}

TEST(a_counter_that_the_nmi_watchdog_holds_is_not_planned_on)
{
    struct scripted_kernel kernel = {INTEL(4), .pmus[0].taken = 1};
    ROUND(&kernel, "{r1,r2,r3,r4}", 0);
    assert_int_equal(round.meter->pass_count, 2);
    assert_exact(READING("r4"), 4);
    assert_contains(round.advice, "nmi_watchdog=0");
}

TEST(a_group_that_fits_is_never_split)
{
    struct scripted_kernel kernel = {INTEL(4)};
    ROUND(&kernel, "r1,r2,{r3,task-clock,r4,r5}", 0);
    assert_false(in_first_pass(&round, "r3") || in_first_pass(&round, "r5"));
    assert_true(in_first_pass(&round, "task-clock"));
    assert_string_equal(round.advice, "");
}

TEST(an_event_that_needs_its_leader_opens_in_a_group_only)
{
    struct scripted_kernel kernel = {INTEL(4)};
    ROUND(&kernel, "{r400,r8000},r8100,{r1,r8200}", 0);
    assert_exact(READING("r8000"), 0x8000);
    assert_exact(READING("r1"), 1);
    assert_unsupported(READING("r8100"), "does not count");
    assert_unsupported(READING("r8200"), "does not count");
    assert_contains(round.advice, "counted apart");
}

TEST(multiplexed_counts_are_scaled_and_marked)
{
    struct scripted_kernel kernel = {INTEL(5)};
    ROUND(&kernel, ten_events, .multiplex = true);
    assert_int_equal(round.meter->pass_count, 1);
    assert_near(READING("r2")->value, (double)scripted_count(2), 2);
    assert_near(READING("r2")->uncounted_share, 0.5, 1e-6);
}

TEST(a_multiplexed_event_whose_turn_never_came_is_not_zero)
{
    struct scripted_kernel kernel = {INTEL(2), .short_run = true};
    ROUND(&kernel, "r1,r2,r3", .multiplex = true);
    assert_exact(READING("r2"), 2);
    assert_int_equal(READING("r3")->status, METRIC_NOT_COUNTED);
}

TEST(hybrid_cores_add_up_unscaled_and_the_smaller_pmu_sets_the_passes)
{
    struct scripted_kernel kernel = {HYBRID(0.25)};
    ROUND(&kernel, "instructions,cycles,r5,r6", 0);
    assert_int_equal(round.meter->pass_count, 2);
    assert_exact(READING("instructions"), PERF_COUNT_HW_INSTRUCTIONS);
    assert_exact(READING("r6"), 6);
    assert_string_equal(round.advice, "");
}

TEST(an_event_of_one_named_core_type_is_not_scaled)
{
    struct scripted_kernel kernel = {HYBRID(0.25)};
    ROUND(&kernel, "cpu_atom/cycles/", 0);
    assert_near(READING("cpu_atom/cycles/")->value, (double)scripted_count(0) / 4, 1);
    assert_near(READING("cpu_atom/cycles/")->uncounted_share, 0, 0);
}

TEST(an_event_that_some_cores_lack_counts_only_when_pinned)
{
    for (int pinned = 0; pinned <= 1; pinned++) {
        struct scripted_kernel kernel = {HYBRID(pinned ? 0 : 0.25)};
        kernel.pmus[1].lacks = PERF_COUNT_HW_BUS_CYCLES + 1;
        ROUND(&kernel, "bus-cycles", 0);
        assert_int_equal(READING("bus-cycles")->status, pinned ? METRIC_OK : METRIC_NOT_COUNTED);
        assert_contains(round.advice, "Pin the command");
    }
}

TEST(big_little_uses_each_pmus_own_names)
{
    struct scripted_kernel kernel = {
        .pmus = {{"armv8_cortex_a55", 8, "0-3", 6, .time_share = 0.5},
                 {"armv8_cortex_a76", 9, "4-7", 6, .time_share = 0.5}},
    };
    scripted_kernel_boot(&kernel);
    FOR_EACH (pmu, kernel.pmus, 2) {
        scripted_pmu_write(&kernel, pmu->name, "format/event", "config:0-15");
        scripted_pmu_write(&kernel, pmu->name, "events/inst_retired", "event=0x0008");
        scripted_pmu_write(&kernel, pmu->name, "events/l2d_cache", "event=0x0016");
    }
    ROUND(&kernel, "instructions,L2D_CACHE", 0);
    assert_exact(READING("instructions"), 8);
    assert_exact(READING("L2D_CACHE"), 0x16);
}

TEST(at_paranoid_2_the_kernel_is_left_out_and_nothing_reads_a_false_zero)
{
    struct scripted_kernel kernel = {INTEL(6), .paranoid = 2};
    ROUND(&kernel, "task-clock,cs,migrations,faults,faults:u,instructions,cycles:k", 0);
    assert_exact(READING("instructions"), PERF_COUNT_HW_INSTRUCTIONS);
    assert_string_equal(READING("instructions")->scope, "user");
    assert_string_equal(READING("task-clock")->meter, METER_PERF);
    assert_null(READING("task-clock")->scope);
    assert_string_equal(READING("cs")->meter, METER_RUSAGE);
    assert_near(READING("cs")->value, 5, 0);
    assert_near(READING("faults")->value, 77, 0);
    assert_exact(READING("faults:u"), PERF_COUNT_SW_PAGE_FAULTS);
    assert_unsupported(READING("migrations"), "kernel");
    assert_unsupported(READING("cycles:k"), "kernel");
    assert_int_equal(counter_plan_advice(round.plan)->count, 1);
    assert_contains(round.advice, "kernel.perf_event_paranoid = 1");
}

TEST(context_switches_in_user_code_are_refused)
{
    struct scripted_kernel kernel = {.root = true};
    ROUND(&kernel, "cs:u", 0);
    assert_unsupported(READING("cs:u"), "only in the kernel");
}

TEST(each_way_of_forbidding_falls_back_to_rusage_with_its_own_advice)
{
    static const struct {
        int paranoid, refusal;
        const char *advice;
    } cases[] = {
        {3, 0, "kernel.perf_event_paranoid = 2` in /etc/sysctl.d/"},
        {4, 0, "perf_event_paranoid at 4"},
        {2, EACCES, "SELinux"},
        {2, EPERM, "--cap-add PERFMON"},
        {2, ENOSYS, "CONFIG_PERF_EVENTS"},
        {2, ENOENT, "CONFIG_PERF_EVENTS"},
        {2, EMFILE, "ulimit -n"},
        {2, EIO, "strace"},
    };
    FOR_EACH (each, cases, COUNT_OF(cases)) {
        struct scripted_kernel kernel = {INTEL(6), .paranoid = each->paranoid,
                                         .refusal = each->refusal};
        ROUND(&kernel, NULL, 0);
        assert_int_equal(counter_plan_advice(round.plan)->count, 1);
        assert_contains(round.advice, each->advice);
        assert_near(READING("task-clock")->value, 3, 0);
        assert_string_equal(READING("task-clock")->meter, METER_RUSAGE);
        assert_near(READING("page-faults")->value, 77, 0);
        assert_unsupported(READING("instructions"), "");
    }
}

TEST(an_event_that_needs_more_privilege_says_so)
{
    struct scripted_kernel kernel = {INTEL(4), .paranoid = 1, .pmu_refusal = EACCES};
    ROUND(&kernel, "r20003c", 0);
    assert_unsupported(READING("r20003c"), "privilege");
    assert_contains(round.advice, "kernel.perf_event_paranoid = 0");
}

TEST(no_pmu_is_said_once)
{
    struct scripted_kernel kernel = {.root = true};
    ROUND(&kernel, "task-clock,cycles,r8,LLC-loads,inst_retired,cpu/event=1/", 0);
    FOR_EACH (reading, round.readings.items + 1, 5)
        assert_unsupported(reading, "no PMU");
    assert_int_equal(counter_plan_advice(round.plan)->count, 1);
    assert_contains(round.advice, "device tree");
}

TEST(a_partial_pmu_counts_what_it_can)
{
    struct scripted_kernel kernel = {INTEL(6),
                                     .pmus[0].lacks = PERF_COUNT_HW_BRANCH_INSTRUCTIONS + 1};
    ROUND(&kernel, NULL, 0);
    assert_unsupported(READING("branches"), "does not count");
    assert_exact(READING("branch-misses"), PERF_COUNT_HW_BRANCH_MISSES);
    assert_contains(round.advice, "benchreg events");
}

TEST(a_pmu_without_exclude_bits_counts_all_or_nothing)
{
    static const int refusals[] = {EINVAL, EOPNOTSUPP, EPERM};
    FOR_EACH (refusal, refusals, COUNT_OF(refusals)) {
        for (int root = 0; root <= 1; root++) {
            struct scripted_kernel kernel = {.pmus = {{"armv6_1176", 6, "0", .counters = 3}},
                                             .paranoid = 2,
                                             .root = root,
                                             .filter_refusal = *refusal};
            ROUND(&kernel, "cycles,instructions:u", 0);
            assert_int_equal(READING("cycles")->status, root ? METRIC_OK : METRIC_UNSUPPORTED);
            assert_unsupported(READING("instructions:u"), "cannot tell user code");
            assert_contains(round.advice, "Raspberry Pi 1");
        }
    }
}

TEST(a_pmu_that_opens_but_does_not_count_is_unsupported)
{
    struct scripted_kernel kernels[] = {
        {INTEL(4), .counts_nothing = true},
        {INTEL(4), .counts_wildly = true},
        {INTEL(4), .pmus[0].taken = 4},
        {INTEL(4), .pmu_refusal = EBUSY},
    };
    const char *reasons[] = {"impossible", "impossible", "is free", "is free"};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        ROUND(&kernels[i], "instructions,branches", 0);
        assert_unsupported(READING("branches"), reasons[i]);
        assert_unsupported(READING("instructions"), reasons[i]);
        assert_int_equal(counter_plan_advice(round.plan)->count, 1);
    }
}

TEST(a_run_opens_each_counter_once_and_a_late_refusal_is_an_error)
{
    struct scripted_kernel kernel = {INTEL(6)};
    ROUND(&kernel, NULL, 0);
    int before = kernel.opens;
    struct error err;
    assert_true(round.meter->ops->attach(round.meter, 0, 1, &err));
    assert_int_equal(kernel.opens - before, 8);
    kernel.pmu_refusal = EMFILE;
    assert_false(round.meter->ops->attach(round.meter, 0, 1, &err));
    assert_contains(err.message, "cannot count cycles");
    assert_contains(err.message, "ulimit -n");
}

TEST(intervals_are_differences_and_never_come_from_rusage)
{
    struct scripted_kernel kernel = {INTEL(6), .paranoid = 2};
    ROUND(&kernel, "instructions,page-faults,cs", .over_time = true);
    struct error err;
    assert_true(round.meter->ops->attach(round.meter, 0, 1, &err));
    for (int tick = 0; tick < 3; tick++) {
        readings_release(&round.readings);
        counter_meter_read_interval(round.meter, &round.readings);
        assert_exact(READING("instructions"), PERF_COUNT_HW_INSTRUCTIONS);
        assert_string_equal(READING("page-faults")->scope, "user");
        assert_unsupported(READING("cs"), "kernel");
    }
}

TEST(doctor_learns_what_this_user_can_count)
{
    for (int paranoid = 1; paranoid <= 3; paranoid++) {
        struct scripted_kernel kernel = {HYBRID(0.5), .paranoid = paranoid};
        scripted_kernel_boot(&kernel);
        AUTO(counter_access) access = {0};
        counter_access_init(&access, kernel.system_root, &kernel.kernel);
        assert_int_equal(access.cpu_pmus.count, 2);
        assert_int_equal(access.paranoid, paranoid);
        assert_int_equal(access.kernel, paranoid == 1);
        assert_int_equal(access.hardware, paranoid <= 2);
        assert_int_equal(access.software, paranoid <= 2);
        assert_int_equal(access.advice.count, paranoid > 1);
    }
}

TEST(the_survey_probes_each_event)
{
    struct scripted_kernel kernel = {INTEL(6),
                                     .pmus[0].lacks = PERF_COUNT_HW_BRANCH_INSTRUCTIONS + 1};
    scripted_kernel_boot(&kernel);
    AUTO(string_list) globs = {0};
    string_list_add(&globs, "branches");
    string_list_add(&globs, "branch-mis*");
    AUTO(event_survey) survey = {0};
    event_survey_init(&survey, &globs, kernel.system_root, &kernel.kernel);
    assert_true(survey.count >= 2);
    assert_string_equal(survey.items[0].name, "branches");
    assert_non_null(survey.items[0].reason);
    assert_null(survey.items[1].reason);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_set_is_perf_stats),
        cmocka_unit_test(any_number_of_counters_gives_exact_counts),
        cmocka_unit_test(the_parts_of_a_ratio_share_a_pass_and_instructions_come_first),
        cmocka_unit_test(a_counter_that_the_nmi_watchdog_holds_is_not_planned_on),
        cmocka_unit_test(a_group_that_fits_is_never_split),
        cmocka_unit_test(an_event_that_needs_its_leader_opens_in_a_group_only),
        cmocka_unit_test(multiplexed_counts_are_scaled_and_marked),
        cmocka_unit_test(a_multiplexed_event_whose_turn_never_came_is_not_zero),
        cmocka_unit_test(hybrid_cores_add_up_unscaled_and_the_smaller_pmu_sets_the_passes),
        cmocka_unit_test(an_event_of_one_named_core_type_is_not_scaled),
        cmocka_unit_test(an_event_that_some_cores_lack_counts_only_when_pinned),
        cmocka_unit_test(big_little_uses_each_pmus_own_names),
        cmocka_unit_test(at_paranoid_2_the_kernel_is_left_out_and_nothing_reads_a_false_zero),
        cmocka_unit_test(context_switches_in_user_code_are_refused),
        cmocka_unit_test(each_way_of_forbidding_falls_back_to_rusage_with_its_own_advice),
        cmocka_unit_test(an_event_that_needs_more_privilege_says_so),
        cmocka_unit_test(no_pmu_is_said_once),
        cmocka_unit_test(a_partial_pmu_counts_what_it_can),
        cmocka_unit_test(a_pmu_without_exclude_bits_counts_all_or_nothing),
        cmocka_unit_test(a_pmu_that_opens_but_does_not_count_is_unsupported),
        cmocka_unit_test(a_run_opens_each_counter_once_and_a_late_refusal_is_an_error),
        cmocka_unit_test(intervals_are_differences_and_never_come_from_rusage),
        cmocka_unit_test(doctor_learns_what_this_user_can_count),
        cmocka_unit_test(the_survey_probes_each_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
