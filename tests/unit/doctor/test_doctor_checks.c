/* What `doctor` says of machines that are fixture trees. */
#include "adapters/os/files.h"
#include "harness/doctor/checks.h"
#include "tests/unit/support/unit.h"

static void put(const char *path, const char *content)
{
    struct error err;
    AUTO_FREE char *folder = path_parent(path);
    AUTO(text) text = {0};
    text_append(&text, content);
    assert_true(folder_make(folder, &err) && file_write(path, &text, &err));
}

static char *report_on(const char *root)
{
    AUTO(doctor_report) report = {0};
    AUTO(text) out = {0};
    doctor_check_machine(root, "box", &report);
    doctor_json(&report, &out);
    return text_take(&out);
}

TEST(each_hindrance_comes_with_its_remedy)
{
    put("locked/proc/sys/kernel/perf_event_paranoid", "4\n");
    put("locked/proc/sys/kernel/kptr_restrict", "1\n");
    put("locked/proc/loadavg", "9000.00 1.00 1.00 1/100 42\n");
    put("locked/sys/devices/system/cpu/cpufreq/policy0/scaling_governor", "powersave\n");
    put("locked/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave\n");
    AUTO_FREE char *report = report_on("locked");
    assert_contains(report, "\"perf_event_paranoid\": \"4\"");
    assert_contains(report, "/etc/sysctl.d/");
    assert_contains(report, "kernel.perf_event_paranoid");
    assert_contains(report, "kernel.kptr_restrict = 0");
    assert_contains(report, "frequency-set -g performance");
    assert_contains(report, "verdicts will take longer");
}

TEST(what_cannot_be_read_is_not_made_up)
{
    AUTO_FREE char *report = report_on("empty");
    assert_contains(report, "\"kptr_restrict\": \"unreadable\"");
    assert_contains(report, "\"load\": \"unreadable\"");
    assert_null(strstr(report, "kernel.kptr_restrict"));
}

TEST(a_clock_in_1970_is_named_with_what_it_breaks)
{
    AUTO(doctor_report) report = {0};
    doctor_check_board("empty", INT64_C(1800000000), &report);
    assert_int_equal(report.count, 0);
    doctor_check_board("empty", 600, &report);
    assert_string_equal(report.items[0].name, "clock");
    assert_contains(report.advice.items[0], "TLS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_hindrance_comes_with_its_remedy),
        cmocka_unit_test(what_cannot_be_read_is_not_made_up),
        cmocka_unit_test(a_clock_in_1970_is_named_with_what_it_breaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
