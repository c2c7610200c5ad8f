#include "adapters/formats/results/load_report.h"
#include "tests/unit/support/unit.h"

#define WRK(median, tail)                                                                          \
    "Running 1s test @ http://127.0.0.1:1/\r\n  1 threads and 2 connections\r\n"                   \
    "  Thread Stats   Avg      Stdev     Max   +/- Stdev\r\n"                                      \
    "    Latency   205.12us  128.87us   2.03ms   94.38%\r\n  Latency Distribution\r\n"             \
    "     50%  " median "\r\n     99%  " tail "\r\n  1100 requests in 1.10s, 1.01MB read\r\n"      \
    "  Socket errors: connect 1, read 2, write 3, timeout 4\r\n"                                   \
    "  Non-2xx or 3xx responses: 25\r\nRequests/sec:   1000.00\r\n"

static bool near(double value, double expected)
{
    return fabs(value / expected - 1) < 1e-9;
}

TEST(wrk_is_read_in_each_of_its_units)
{
    struct load_report report = load_report_read(WRK("185.00us", "1.50ms"));
    assert_string_equal(report.generator, "wrk");
    assert_true(report.fixed_duration && near(report.seconds, 1.1));
    assert_true(report.requests == 1100 && report.rejected == 25 && report.broken == 10);
    assert_true(near(report.latency_s[LATENCY_MEAN], 205.12e-6));
    assert_true(near(report.latency_s[LATENCY_P50], 185e-6));
    assert_true(isnan(report.latency_s[LATENCY_P90]));
    assert_true(near(report.latency_s[LATENCY_P99], 1.5e-3));
    report = load_report_read(WRK("1.25s ", "1.50m "));
    assert_true(near(report.latency_s[LATENCY_P50], 1.25));
    assert_true(near(report.latency_s[LATENCY_P99], 90));
}

TEST(several_reports_add_up)
{
    struct load_report report = load_report_read(WRK("3.00ms", "4.00ms") WRK("1.00ms", "9.00ms"));
    assert_true(report.requests == 2200 && near(report.seconds, 2.2) && !report.fixed_duration);
    assert_true(near(report.latency_s[LATENCY_P50], 3e-3));
    assert_true(near(report.latency_s[LATENCY_P99], 9e-3));
}

TEST(answers_of_another_length_are_no_failures)
{
    struct load_report report =
        load_report_read("This is ApacheBench, Version 2.3\nComplete requests:      20\n"
                         "Failed requests:        19\n"
                         "   (Connect: 0, Receive: 1, Length: 18, Exceptions: 0)\n"
                         "Requests per second:    4000.00 [#/sec] (mean)\n"
                         "Time per request:       0.500 [ms] (mean)\n"
                         "Time per request:       0.250 [ms] (mean, across all concurrent)\n"
                         "  99%      7\n");
    assert_true(report.requests == 20 && report.broken == 1);
    assert_true(near(report.latency_s[LATENCY_MEAN], 5e-4));
    assert_true(near(report.latency_s[LATENCY_P99], 7e-3));
}

TEST(hey_has_statuses_and_errors)
{
    struct load_report report = load_report_read(
        "Summary:\n  Total:\t0.1000 secs\n  Requests/sec:\t100.0\n  0.001 [45]\t|\n"
        "  99% in 0.0013 secs\n  0% in 0.0000 secs\nStatus code distribution:\n"
        "  [200]\t5 responses\n  [503]\t3 responses\nError distribution:\n  [2]\tGet: EOF\n");
    assert_true(report.requests == 8 && report.rejected == 3 && report.broken == 2);
    assert_true(near(report.latency_s[LATENCY_P99], 0.0013));
}

TEST(other_output_is_no_report)
{
    assert_null(load_report_read("").generator);
    assert_null(load_report_read("Summary:\n  Total: 3 secs\n").generator);
    assert_null(load_report_read("  1 threads and 2 connections\n  9 requests in 1s\n").generator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrk_is_read_in_each_of_its_units),
        cmocka_unit_test(several_reports_add_up),
        cmocka_unit_test(answers_of_another_length_are_no_failures),
        cmocka_unit_test(hey_has_statuses_and_errors),
        cmocka_unit_test(other_output_is_no_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
