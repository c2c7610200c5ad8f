#include "tests/unit/support/unit.h"

#include <stdlib.h>

#include "adapters/os/files.h"
#include "adapters/os/host.h"

static const int64_t MIB = 1 << 20;

static void put(const char *path, const char *content)
{
    AUTO_FREE char *folder = path_parent(path);
    AUTO(text) bytes = {0};
    text_append(&bytes, content);
    struct error err;
    assert_true(folder_make(folder, &err) && file_write(path, &bytes, &err));
}

static bool same_machine(const char *cpuinfo, const char *other_cpuinfo)
{
    AUTO(machine) one = {0};
    AUTO(machine) other = {0};
    put("one/proc/cpuinfo", cpuinfo);
    put("other/proc/cpuinfo", other_cpuinfo);
    host_describe("one", "lab", &one);
    host_describe("other", "lab", &other);
    return machine_equal(&one, &other);
}

#define XEON "processor\t: 0\nvendor_id\t: GenuineIntel\nmodel\t\t: 85\nmodel name\t: Xeon\n"
#define PI_CORE "processor\t: 0\nCPU implementer\t: 0x41\n"

TEST(a_reboot_or_an_update_keeps_the_fingerprint)
{
    assert_true(same_machine(XEON "cpu MHz\t: 2500\nbogomips\t: 5000.00\nmicrocode\t: 0x1\n",
                             XEON "cpu MHz\t: 1200\nbogomips\t: 4999.98\nmicrocode\t: 0x2\n"
                                  "flags\t: md_clear\n"));
    assert_true(same_machine(PI_CORE "BogoMIPS\t: 108.00\n", PI_CORE "BogoMIPS\t: 270.00\n"));
}

TEST(another_cpu_or_number_of_them_is_another_machine)
{
    assert_false(same_machine(XEON "stepping\t: 4\n", XEON "stepping\t: 7\n"));
    assert_false(same_machine(PI_CORE "CPU part\t: 0xd08\n", PI_CORE "CPU part\t: 0xd0b\n"));
    assert_false(same_machine(XEON, XEON "\nprocessor\t: 1\n"));
}

TEST(a_board_is_named_before_its_cpu)
{
    put("pi/proc/cpuinfo", "model name\t: ARMv7 Processor\n\nModel\t\t: Raspberry Pi 4 Model B\n");
    AUTO(machine) machine = {0};
    host_describe("pi", NULL, &machine);
    assert_string_equal(machine.cpu, "Raspberry Pi 4 Model B");
}

static bool is_named(const char *flag, const char *expected)
{
    AUTO(machine) machine = {0};
    host_describe("absent", flag, &machine);
    return string_equal(machine.name, expected);
}

TEST(a_hosted_runner_is_named_by_its_kind)
{
    setenv("RUNNER_OS", "Linux", 1);
    setenv("RUNNER_ARCH", "ARM64", 1);
    assert_true(is_named(NULL, "Linux-ARM64"));
    assert_true(is_named("mine", "mine"));
    setenv("RUNNER_ENVIRONMENT", "self-hosted", 1);
    assert_false(is_named(NULL, "Linux-ARM64"));

    put("runner/_work/_temp/event.json", "{}");
    setenv("RUNNER_TEMP", "runner/_work/_temp", 1);
    const char *settings[] = {"{\"ephemeral\": false}", "\xef\xbb\xbf{\n  \"ephemeral\": true\n}",
                              "{\"Ephemeral\":\"True\"}", "{}"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        put("runner/.runner", settings[i]);
        assert_int_equal(is_named(NULL, "Linux-ARM64-self-hosted"), i == 1 || i == 2);
    }
    put("pod/var/run/secrets/kubernetes.io/serviceaccount", "");
    AUTO(machine) pod = {0};
    host_describe("pod", NULL, &pod);
    assert_string_equal(pod.name, "Linux-ARM64-self-hosted");
}

TEST(memory_is_the_least_room_under_any_limit)
{
    assert_true(host_available_memory("v2") == -1);
    put("v2/proc/meminfo", "MemTotal:  8388608 kB\nMemAvailable:    1048576 kB\n");
    put("v2/proc/self/cgroup", "0::/jobs/ours\n");
    put("v2/sys/fs/cgroup/jobs/ours/memory.max", "max\n");
    assert_true(host_available_memory("v2") == 1024 * MIB);
    put("v2/sys/fs/cgroup/jobs/memory.max", "314572800\n");
    put("v2/sys/fs/cgroup/jobs/memory.stat", "anon 104857600\nfile 104857600\n");
    assert_true(host_available_memory("v2") == 200 * MIB);

    put("v1/proc/meminfo", "MemAvailable: 1048576 kB\n");
    put("v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "104857600\n");
    assert_true(host_available_memory("v1") == 100 * MIB);
}

TEST(load_governors_and_container)
{
    assert_true(host_load("box") < 0);
    assert_null(host_governors("box"));
    assert_null(host_container("box"));
    put("box/proc/loadavg", "1.25 0.50 0.10 2/300 999\n");
    put("box/sys/devices/system/cpu/cpufreq/policy0/scaling_governor", "powersave\n");
    put("box/sys/devices/system/cpu/cpufreq/policy1/scaling_governor", "ondemand\n");
    put("box/sys/devices/system/cpu/cpufreq/policy2/scaling_governor", "powersave\n");
    put("box/.dockerenv", "");
    AUTO_FREE char *governors = host_governors("box");
    AUTO_FREE char *container = host_container("box");
    assert_near(host_load("box"), 1.25, 0);
    assert_string_equal(governors, "ondemand, powersave");
    assert_string_equal(container, "Docker");
}

TEST(only_the_fastest_allowed_cpus_are_picked)
{
    int first = host_pick_cpu("absent", 0);
    int second = host_pick_cpu("absent", 1);
    if (host_cpu_count() < 2) {
        print_message("skipped: there is only one CPU to pick\n");
        skip();
    }
    assert_true(first < second);
    AUTO_FREE char *big = alloc_format("arm/sys/devices/system/cpu/cpu%d/cpu_capacity", second);
    AUTO_FREE char *little = alloc_format("arm/sys/devices/system/cpu/cpu%d/cpu_capacity", first);
    AUTO_FREE char *efficient = alloc_format("%d-1023\n", second);
    put(big, "1024\n");
    put(little, "446\n");
    put("intel/sys/devices/cpu_atom/cpus", efficient);
    for (uint64_t draw = 0; draw < 8; draw++) {
        assert_int_equal(host_pick_cpu("arm", draw), second);
        assert_int_equal(host_pick_cpu("intel", draw), first);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reboot_or_an_update_keeps_the_fingerprint),
        cmocka_unit_test(another_cpu_or_number_of_them_is_another_machine),
        cmocka_unit_test(a_board_is_named_before_its_cpu),
        cmocka_unit_test(a_hosted_runner_is_named_by_its_kind),
        cmocka_unit_test(memory_is_the_least_room_under_any_limit),
        cmocka_unit_test(load_governors_and_container),
        cmocka_unit_test(only_the_fastest_allowed_cpus_are_picked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
