/* What is asked of the perf program, against a stand-in that prints as its versions do. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "adapters/os/files.h"
#include "adapters/perf/perf_output.h"
#include "adapters/perf/perf_program.h"
#include "tests/unit/support/scripted_kernel.h"
#include "tests/unit/support/unit.h"

#define ATTRIBUTES(fields) "------\nperf_event_attr:\n" fields "------\n"
#define ON_EXEC "  enable_on_exec                   1\n"

TEST(a_code_is_read_in_the_old_form_and_the_new)
{
    static const char *const outputs[] = {
        ATTRIBUTES("  type                             4\n  size   128\n  config   0x1b7\n" ON_EXEC
                   "  { bp_addr, config1 }             0x10001\n"),
        ATTRIBUTES("  type   4 (cpu_core)\n  config   0x3c\n  disabled   1\n")
            ATTRIBUTES("  type   10 (cpu_atom)\n  config   0x2b7 (ocr.x)\n" ON_EXEC)
                ATTRIBUTES("  type   4 (PERF_TYPE_RAW)\n  config   0x1b7 (ocr.x)\n" ON_EXEC
                           "  { bp_addr, config1 }             0x10001\n"),
    };
    FOR_EACH (output, outputs, COUNT_OF(outputs)) {
        struct perf_code code;
        assert_true(perf_output_code(*output, 4, &code));
        assert_int_equal(code.config[0], 0x1b7);
        assert_int_equal(code.config[1], 0x10001);
        assert_false(perf_output_code(*output, 5, &code));
    }
}

TEST(a_metric_is_read_however_it_is_quoted)
{
    static const struct {
        const char *value, *unit;
        double fraction;
    } cases[] = {
        {"12.500000", "%  tma_x", 0.125},
        {"\"12.500000\"", "%  tma_x (cpu_core)", 0.125},
        {"\"12,500000\"", "percent of slots  tma_x", 0.125},
        {"0.125000", "tma_x", 0.125},
        {"-3.000000", "%  tma_x", -0.03},
        {"-nan", "%  tma_x", NAN},
        {"\"none\"", "%  tma_x", NAN},
        {"12.500000", "%  tma_x_y", NAN},
    };
    FOR_EACH (each, cases, COUNT_OF(cases)) {
        AUTO_FREE char *output =
            alloc_format("# started\n\n{\"metric-value\" : %s, \"metric-unit\" : \"%s\"}\n",
                         each->value, each->unit);
        double fraction = perf_output_metric(output, "tma_x");
        assert_true(isnan(each->fraction) ? isnan(fraction)
                                          : fabs(fraction - each->fraction) < 1e-9);
    }
}

#define L1 "topdown.backend_bound.memory.l1_bound"
#define COUNT(value)                                                                               \
    "{\"counter-value\" : \"" value "\", \"event-runtime\" : 5000, \"pcnt-running\" : 25.00, "
#define METRIC(name, value) "\"metric-value\" : " value ", \"metric-unit\" : \"%  " name "\"}\n"

static const char stand_in[] =
    "#!/bin/sh\n"
    "case \"$*\" in\n"
    "list*) echo 'cache:\n  retiring\n\nMetric Groups:\n\n"
    "TopdownL1: [Level 1]\n  tma_backend_bound\n       [It is\n        long]\n  tma_info_slots\n\n"
    "tma_backend_bound_group:\n  tma_memory_bound\n\n"
    "tma_l1_bound_group:\n  tma_dtlb_load\n\n"
    "tma_memory_bound_group: [Its parts]\n  tma_dram_bound\n  tma_l1_bound\n';;\n"
    "*tma_dram_bound*) echo 'Error:\nInvalid event (UNC_X) in per-thread mode' >&2; exit 255;;\n"
    "*'-e new_event.any'*) echo 'perf_event_attr:\n  type 4\n  config 0x1234\n" ON_EXEC "' >&2;;\n"
    "esac\n";

static void boot_with_perf(struct scripted_kernel *kernel, const char *cpuinfo)
{
    *kernel = (struct scripted_kernel){.pmus = {{"cpu", PERF_TYPE_RAW, .counters = 4}}};
    scripted_kernel_boot(kernel);
    scripted_kernel_write(kernel, "proc/cpuinfo", cpuinfo);
    scripted_kernel_write(kernel, "bin/perf", stand_in);
    AUTO_FREE char *bin = path_join(kernel->system_root, "bin");
    AUTO_FREE char *perf = path_join(bin, "perf");
    AUTO_FREE char *absolute = realpath(bin, NULL);
    chmod(perf, 0700);
    setenv("PATH", absolute, true);
}

/* Runs the pass again, in which perf wrote that. */
static const struct reading *read_pass(struct scripted_round *round, size_t pass,
                                       const char *output)
{
    scripted_kernel_write(round->kernel, "perf-stat.json", output);
    readings_release(&round->readings);
    round->meter->ops->collect(round->meter, pass, &(struct child_outcome){0}, &round->readings);
    return scripted_reading(round, L1);
}

TEST(perf_gives_the_levels_that_the_tables_lack)
{
    static const char *const cpus[] = {"vendor_id: GenuineIntel\ncpu family: 6\nmodel: 85\n",
                                       "vendor_id: GenuineIntel\ncpu family: 6\nmodel: 79\n"};
    FOR_EACH (cpu, cpus, COUNT_OF(cpus)) {
        struct scripted_kernel kernel;
        boot_with_perf(&kernel, *cpu);
        AUTO(scripted_round) round =
            scripted_round_run(&kernel, "task-clock", (struct counter_request){.topdown_level = 5});
        assert_contains(round.advice, "goes no deeper than level 4");
        assert_contains(round.advice, "lacks tma_dram_bound");
        assert_int_equal(scripted_reading(&round, "topdown.backend_bound.memory")->status,
                         cpu == cpus ? METRIC_OK : METRIC_NOT_COUNTED);
        assert_int_equal(scripted_reading(&round, L1 ".dtlb_load")->status, METRIC_NOT_COUNTED);

        size_t pass = round.meter->pass_count - 2;
        const struct reading *part =
            read_pass(&round, pass, COUNT("7.0") METRIC("tma_l1_bound", "31.0"));
        assert_near(part->value, 0.31, 1e-9);
        assert_near(part->uncounted_share, 0.75, 1e-9);
        assert_int_equal(
            scripted_reading(&round, "topdown.backend_bound.memory.dram_bound")->status,
            METRIC_UNSUPPORTED);
        part = read_pass(&round, pass, COUNT("<not counted>") METRIC("tma_l1_bound", "0.0"));
        assert_int_equal(part->status, METRIC_NOT_COUNTED);
    }
}

TEST(perf_names_what_libpfm4_cannot_and_its_ignorance_is_not_the_hardwares)
{
    struct scripted_kernel kernel;
    boot_with_perf(&kernel, "");
    AUTO(pmus) pmus = {0};
    pmus_init(&pmus, kernel.system_root);
    AUTO(events) events = {0};
    struct error err;
    assert_true(events_parse(&events, "new_event:any:u", &pmus, &err));
    assert_int_equal(events.items->codes->config[0], 0x1234);
    assert_int_equal(events.items->privilege, PRIVILEGE_USER);
    assert_false(events_parse(&events, "no_event.any", &pmus, &err));
    assert_contains(err.message, "libpfm4 does not know this CPU");
#ifdef __x86_64__
    assert_true(events_parse(&events, "UOPS_ISSUED:ANY", &pmus, &err));
    assert_int_equal(events.items[events.count - 1].error, COUNTER_ERROR_NO_CODE);
#endif
}

int main(void)
{
    /* It then has no table for this CPU, as if that were newer than the library. */
    setenv("LIBPFM_FORCE_PMU", "ix86arch", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_code_is_read_in_the_old_form_and_the_new),
        cmocka_unit_test(a_metric_is_read_however_it_is_quoted),
        cmocka_unit_test(perf_gives_the_levels_that_the_tables_lack),
        cmocka_unit_test(perf_names_what_libpfm4_cannot_and_its_ignorance_is_not_the_hardwares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
