/* Which sampler a change in wall time gets. */
#include "adapters/sampler/choice.h"
#include "harness/profile/sampler_for_metric.h"
#include "tests/unit/support/unit.h"

/* The base takes 1 s of CPU time and never sleeps. Others keep both sides waiting for a CPU. */
static bool gets_the_cpu_sampler(double cpu_s, double asleep_s, double load)
{
    AUTO(benchmark) head = {0};
    const struct reading readings[] = {
        {METRIC_WALL_TIME, UNIT_SECONDS, METER_RUSAGE, .value = cpu_s * (1 + load) + asleep_s},
        {METRIC_CPU_TIME, UNIT_SECONDS, METER_RUSAGE, .value = cpu_s},
        {METRIC_QUEUE_TIME, UNIT_SECONDS, METER_RUSAGE, .value = cpu_s * load}};
    FOR_EACH (reading, readings, COUNT_OF(readings))
        benchmark_record(&head, reading, ROUND_SOLO);
    double change = cpu_s + asleep_s - 1;
    struct comparison wall = {
        .verdict = VERDICT_REGRESSION, .change = change, .delta = change * (1 + load)};
    struct comparison cpu = {
        .verdict = VERDICT_REGRESSION, .gated = true, .change = cpu_s - 1, .delta = cpu_s - 1};
    struct sampler_wish wish = {.sampling.kind = &timer_sampler};
    AUTO(sampler_choice) choice =
        sampler_for_metric(&wish, &(struct changed_metric){&head.metrics[0], &wall, &cpu, &head});
    /* Where waits cannot be sampled, it says that it fell back. */
    return choice.sampling.kind == &timer_sampler && !choice.fallback;
}

TEST(wall_time_that_follows_cpu_time_is_not_taken_for_waiting_under_any_load)
{
    static const double loads[] = {0, 1, 10};
    FOR_EACH (load, loads, COUNT_OF(loads)) {
        assert_true(gets_the_cpu_sampler(1.1, 0, *load));
        assert_true(gets_the_cpu_sampler(5, 0.5, *load));
        assert_false(gets_the_cpu_sampler(1.1, 0.1, *load));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wall_time_that_follows_cpu_time_is_not_taken_for_waiting_under_any_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
