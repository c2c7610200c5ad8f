/* `tune` on a fixture sysfs, where one policy has no CPU online. */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/os/tuning.h"
#include "tests/unit/support/unit.h"

#define GOVERNOR(policy) "root/sys/devices/system/cpu/cpufreq/policy" #policy "/scaling_governor"

static int failure;

/* In place of libc's. No ordinary file can be made to answer as sysfs does. */
ssize_t read(int fd, void *buf, size_t nbytes)
{
    ssize_t got = syscall(SYS_read, fd, buf, nbytes);
    if (!failure || got != (ssize_t)strlen("offline") || memcmp(buf, "offline", (size_t)got) != 0)
        return got;
    errno = failure;
    return -1;
}

static void put(const char *path, const char *value)
{
    struct error err;
    AUTO_FREE char *folder = path_parent(path);
    AUTO(text) content = {0};
    text_append(&content, value);
    assert_true(folder_make(folder, &err) && file_write(path, &content, &err));
}

static void assert_holds(const char *path, const char *expected)
{
    AUTO_FREE char *value = file_read_value("%s", path);
    assert_string_equal(value, expected);
}

TEST(an_offline_cpu_is_passed_over_and_no_other_failure_is)
{
    put(GOVERNOR(0), "ondemand");
    put(GOVERNOR(1), "offline");
    struct tuning tuning = {0};
    struct error err;
    failure = EIO;
    assert_false(tuning_apply(&tuning, "root", "journal", &err));
    failure = EBUSY;
    assert_true(tuning_apply(&tuning, "root", "journal", &err));
    assert_holds(GOVERNOR(0), "performance");
    tuning_release(&tuning);
    failure = 0;
    assert_holds(GOVERNOR(0), "ondemand");
    assert_holds(GOVERNOR(1), "offline");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_offline_cpu_is_passed_over_and_no_other_failure_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
