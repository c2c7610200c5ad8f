/* Event lists as users write them, against a fixture sysfs. */
#include <linux/perf_event.h>
#include <stdlib.h>

#include "adapters/perf/event.h"
#include "adapters/perf/event_libpfm.h"
#include "tests/unit/support/scripted_kernel.h"
#include "tests/unit/support/unit.h"

static struct pmus pmus;

static int make_sysfs(void **state)
{
    (void)state;
    static const char *const files[][3] = {
        {"cpu", "format/event", "config:0-7,32-35"},
        {"cpu", "format/umask", "config:8-15"},
        {"cpu", "format/edge", "config:18"},
        {"cpu", "format/ldlat", "config1:0-15"},
        {"cpu", "events/mem-loads", "event=0xcd,umask=0x1,ldlat=3"},
        {"cpu", "events/total-slots", "event=0x3c"},
        {"cpu", "events/total-slots.scale", "4"},
        {"power", "type", "20"},
        {"power", "cpumask", "0"},
        {"power", "format/event", "config:0-7"},
        {"power", "events/energy-pkg", "event=2"},
    };
    struct scripted_kernel kernel = {.pmus = {{"cpu", .type = PERF_TYPE_RAW}}};
    scripted_kernel_boot(&kernel);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        scripted_pmu_write(&kernel, files[i][0], files[i][1], files[i][2]);
    pmus_init(&pmus, kernel.system_root);
    return 0;
}

static int release_sysfs(void **state)
{
    (void)state;
    pmus_release(&pmus);
    return 0;
}

static struct events parse(const char *list)
{
    struct events events = {0};
    struct error err;
    if (!events_parse(&events, list, &pmus, &err))
        fail_msg("%s: %s", list, err.message);
    return events;
}

TEST(each_kind_of_name_has_its_code)
{
    static const struct {
        const char *written;
        uint32_t type;
        uint64_t config, config1;
        enum privilege privilege;
    } cases[] = {
        {"cpu-cycles", PERF_TYPE_HARDWARE, 0, 0, PRIVILEGE_ALL},
        {"instructions:u", PERF_TYPE_HARDWARE, 1, 0, PRIVILEGE_USER},
        {"instructions:uk", PERF_TYPE_HARDWARE, 1, 0, PRIVILEGE_ALL},
        {"branch-misses:kpp", PERF_TYPE_HARDWARE, 5, 0, PRIVILEGE_KERNEL},
        {"cs", PERF_TYPE_SOFTWARE, 3, 0, PRIVILEGE_ALL},
        {"L1-dcache-load-misses", PERF_TYPE_HW_CACHE, 0x10000, 0, PRIVILEGE_ALL},
        {"LLC-misses", PERF_TYPE_HW_CACHE, 0x10002, 0, PRIVILEGE_ALL},
        {"l1d-write-miss", PERF_TYPE_HW_CACHE, 0x10100, 0, PRIVILEGE_ALL},
        {"LLC-stores", PERF_TYPE_HW_CACHE, 0x102, 0, PRIVILEGE_ALL},
        {"node-prefetch-misses", PERF_TYPE_HW_CACHE, 0x10206, 0, PRIVILEGE_ALL},
        {"r1000001a0:u", PERF_TYPE_RAW, 0x1000001a0, 0, PRIVILEGE_USER},
        {"r0x3C", PERF_TYPE_RAW, 0x3c, 0, PRIVILEGE_ALL},
        {"cpu/event=0x1a0,umask=30,edge/u", PERF_TYPE_RAW, 0x100041ea0, 0, PRIVILEGE_USER},
        {"cpu/mem-loads,ldlat=30/:k", PERF_TYPE_RAW, 0x1cd, 30, PRIVILEGE_KERNEL},
        {"cpu/config=0x1234,config1=5/", PERF_TYPE_RAW, 0x1234, 5, PRIVILEGE_ALL},
        {"cpu/r1a8/", PERF_TYPE_RAW, 0x1a8, 0, PRIVILEGE_ALL},
        {"cpu/branch-misses/", PERF_TYPE_HARDWARE, 5, 0, PRIVILEGE_ALL},
        {"mem-loads", PERF_TYPE_RAW, 0x1cd, 3, PRIVILEGE_ALL},
        {"PERF_COUNT_HW_CACHE_MISSES:u", PERF_TYPE_HARDWARE, 3, 0, PRIVILEGE_USER},
        {"perf::PERF_COUNT_SW_PAGE_FAULTS", PERF_TYPE_SOFTWARE, 2, 0, PRIVILEGE_ALL},
    };
    FOR_EACH (each, cases, COUNT_OF(cases)) {
        AUTO(events) events = parse(each->written);
        assert_int_equal(events.count, 1);
        assert_string_equal(events.items->name, each->written);
        assert_int_equal(events.items->error, COUNTER_ERROR_NONE);
        assert_int_equal(events.items->codes->type, each->type);
        assert_int_equal(events.items->codes->config[0], each->config);
        assert_int_equal(events.items->codes->config[1], each->config1);
        assert_int_equal(events.items->privilege, each->privilege);
    }
    assert_null(getenv("LIBPFM_ENCODE_INACTIVE"));
}

TEST(spaces_case_and_repeats_do_not_matter)
{
    AUTO(events) events = parse(" Cycles ,, INSTRUCTIONS:u\r\n,cycles, l1-DCACHE-loads,");
    assert_int_equal(events.count, 3);
    assert_string_equal(events.items[0].name, "cycles");
    assert_string_equal(events.items[1].name, "instructions:u");
    assert_string_equal(events.items[2].name, "L1-dcache-loads");
}

TEST(a_groups_modifier_reaches_the_members_that_have_none)
{
    AUTO(events) events = parse("cs,{cycles,cpu/event=1,umask=2/,branches:k}:u,{cycles:u,r1}");
    assert_int_equal(events.count, 6);
    assert_string_equal(events.items[1].name, "cycles:u");
    assert_int_equal(events.items[2].privilege, PRIVILEGE_USER);
    assert_int_equal(events.items[3].privilege, PRIVILEGE_KERNEL);
    assert_true(events.items[4].hidden);
    const size_t groups[] = {0, 1, 1, 1, 2, 2};
    for (size_t i = 0; i < events.count; i++)
        assert_int_equal(events.items[i].group, groups[i]);
}

TEST(sysfs_gives_a_scale_and_a_term_gives_a_name)
{
    AUTO(events) events = parse("total-slots,cpu/total-slots,name=width/");
    assert_near(events.items[0].scale * events.items[1].scale, 16, 0);
    assert_string_equal(events.items[1].name, "width");
}

TEST(a_right_name_for_another_machine_is_no_error)
{
    AUTO(events) events = parse("armv8_cortex_a72/inst_retired/u,cpu_atom/cycles/,stall_slot,"
                                "cpu/topdown-retiring/,energy-pkg,power/energy-pkg/");
    for (size_t i = 0; i < events.count; i++)
        assert_int_equal(events.items[i].error,
                         i < 4 ? COUNTER_ERROR_NO_SUCH_EVENT : COUNTER_ERROR_SYSTEM_WIDE);
#ifdef __x86_64__
    /* No x86-64 machine that runs this has the first Xeon Phi's events. */
    AUTO(events) foreign = parse("knc::CPU_CLK_UNHALTED,VPU_ELEMENTS_ACTIVE:u");
    assert_int_equal(foreign.items[0].error, COUNTER_ERROR_NO_SUCH_EVENT);
    assert_int_equal(foreign.items[1].error,
                     libpfm_knows_this_cpu() ? COUNTER_ERROR_NO_SUCH_EVENT : COUNTER_ERROR_NO_CODE);
#endif
}

TEST(a_wrong_name_says_what_to_write)
{
    static const char *const cases[][2] = {
        {"instrutcions", "did you mean 'instructions'?"},
        {"cycels:u", "did you mean 'cycles'?"},
        {"branch_misses", "did you mean 'branch-misses'?"},
        {"L1-dcache-load-mises", "did you mean 'L1-dcache-load-misses'?"},
        {"LLC-loads-", "did you mean 'LLC-loads'?"},
        {"page_faults", "did you mean 'page-faults'?"},
        {"mem-laods", "did you mean 'mem-loads'?"},
        {"cpu/mem-laods/", "did you mean 'mem-loads'?"},
        {"cpu/umsak=1/", "did you mean 'umask'?"},
        {"cup/event=1/", "did you mean 'cpu'?"},
        {"nothing-like-it", "benchreg events"},
        {"cycles:x", "unknown modifier"},
        {"cycles:", "unknown modifier"},
        {"cpu/event=1/x", "unknown modifier"},
        {"{cycles}:x", "unknown modifier"},
        {"cpu/umask=0x100/", "does not fit"},
        {"cpu/umask=-1/", "needs a number"},
        {"cpu/umask=/", "needs a number"},
        {"cpu/event=1", "both slashes"},
        {"cpu/../type/", "both slashes"},
        {"cpu/event=1,name=cpu_time/", "built-in"},
        {"r12345678123456789", "unknown event"},
        {":u", "event"},
        {"{cycles,instructions", "pair up"},
        {"cycles}", "pair up"},
        {"{{cycles}}", "pair up"},
        {"{cycles}branches", "comma"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(events) events = {0};
        struct error err;
        if (events_parse(&events, cases[i][0], &pmus, &err))
            fail_msg("%s was accepted", cases[i][0]);
        assert_contains(err.message, cases[i][1]);
    }
}

TEST(too_many_events_are_refused)
{
    AUTO(text) list = {0};
    for (int i = 0; i <= EVENT_LIMIT; i++)
        text_printf(&list, "r%x,", i);
    AUTO(events) events = {0};
    struct error err;
    assert_false(events_parse(&events, text_string(&list), &pmus, &err));
    assert_contains(err.message, "more than 256");
}

TEST(any_string_is_parsed_or_refused)
{
    static const char *const pieces[] = {"cycles", "cpu",   "/", "/",   ",",  "{", "}",    ":",
                                         "u",      "event", "=", "0x1", "r8", " ", "name", "::"};
    unsigned seed = 1;
    for (int trial = 0; trial < 2000; trial++) {
        AUTO(text) list = {0};
        for (int i = rand_r(&seed) % 9; i >= 0; i--)
            text_append(&list, pieces[(size_t)rand_r(&seed) % COUNT_OF(pieces)]);
        AUTO(events) events = {0};
        struct error err = {0};
        if (!events_parse(&events, text_string(&list), &pmus, &err)) {
            assert_true(*err.message);
            continue;
        }
        FOR_EACH (event, events.items, events.count)
            assert_true(*event->name && (event->core_types || event->error));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_name_has_its_code),
        cmocka_unit_test(spaces_case_and_repeats_do_not_matter),
        cmocka_unit_test(a_groups_modifier_reaches_the_members_that_have_none),
        cmocka_unit_test(sysfs_gives_a_scale_and_a_term_gives_a_name),
        cmocka_unit_test(a_right_name_for_another_machine_is_no_error),
        cmocka_unit_test(a_wrong_name_says_what_to_write),
        cmocka_unit_test(too_many_events_are_refused),
        cmocka_unit_test(any_string_is_parsed_or_refused),
    };
    return cmocka_run_group_tests(tests, make_sysfs, release_sysfs);
}
