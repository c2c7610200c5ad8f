/* The top-down models: against counts recorded on real CPUs with the results that were published
 * for them (the perf wiki, and posts to the kernel's mailing list), and through scripted kernels.
 */
#include <errno.h>
#include <linux/perf_event.h>

#include "adapters/perf/topdown_model.h"
#include "tests/unit/support/scripted_kernel.h"
#include "tests/unit/support/unit.h"

struct recorded_count {
    uint64_t code;
    double count;
    double clock; /* the cycles or slots of its own group */
};

struct recording {
    const char *model;
    struct recorded_count counts[16];
    double printed_to; /* half the last digit that was published */
    struct {
        const char *node;
        double percent;
    } results[9];
};

static const struct recording recordings[] = {
    {"Skylake",
     {{0x19c, 2928793077, 5357291185},
      {0x10e, 14613100390, 5364230382},
      {0x2c2, 10194062626, 5364230382},
      {0x10d, 608066701, 5364230382}},
     0.5,
     {{"frontend_bound", 14}, {"bad_speculation", 32}, {"retiring", 48}}},
    {"Ice Lake",
     {{0x8000, 18560273, 72813380},
      {0x8200, 17703645, 72813380},
      {0x8300, 31980778, 72813380},
      {0x8100, 4568682, 72813380},
      {0x100d, 43171, 72813380},
      {0x104010d, 55052, 72813380}},
     0.05,
     {{"frontend_bound", 24.3},
      {"bad_speculation", 6.0},
      {"retiring", 25.5},
      {"backend_bound", 44.3}}},
    {"Ice Lake",
     {{0x8000, 18599045, 69746420},
      {0x8200, 17504983, 69746420},
      {0x8300, 29266144, 69746420},
      {0x8100, 4376245, 69746420},
      {0x104010d, 55050, 69746420},
      {0x140014a3, 2934845, 69746420},
      {0x20040a6, 1253770, 69746420},
      {0x40004a3, 6667954, 69746420},
      {0x2a6, 1769443, 69746420},
      {0x4a6, 1775168, 69746420}},
     0.05,
     {{"backend_bound.memory", 17.5}, {"backend_bound.core", 24.9}}},
    /* Sapphire Rapids, published as plain ratios: without the dropped micro-operations. */
    {"Golden Cove",
     {{0x8000, 32976450, 1},
      {0x8100, 4651918, 1},
      {0x8200, 26148695, 1},
      {0x8300, 72515776, 1},
      {0x8400, 6008540, 1},
      {0x8500, 3934049, 1},
      {0x8600, 16655439, 1},
      {0x8700, 41635972, 1},
      {0x10ad, 0, 1}},
     0.05,
     {{"retiring", 24.2},
      {"bad_speculation", 3.4},
      {"frontend_bound", 19.2},
      {"backend_bound", 53.2},
      {"retiring.heavy", 4.4},
      {"bad_speculation.mispredicts", 2.9},
      {"frontend_bound.latency", 12.2},
      {"backend_bound.memory", 30.5}}},
    {"Zen 4",
     {{0x1000001a0, 5543991665, 44116420605},
      {0x7aa, 219730483625, 44116386583},
      {0xc1, 214351198437, 44116386583},
      {0x100001ea0, 39403115284, 44117209499}},
     0.05,
     {{"frontend_bound", 2.1},
      {"bad_speculation", 2.0},
      {"retiring", 81.0},
      {"backend_bound", 14.9}}},
    {"Zen 4",
     {{0x100001ea0, 403173685733, 105021496039},
      {0xa2d6, 5164675949, 105021496039},
      {0x2d6, 74857151606, 105021496039}},
     0.05,
     {{"backend_bound.memory", 4.4}, {"backend_bound.core", 59.6}}},
    /* Published with an older formula, which had no term for mispredicted branches. */
    {"Neoverse N2 before r0p3",
     {{0x3e, 10207186460, 4330308058}, {0x3d, 14979136808, 4316583673}, {0x10, 0, 1}},
     0.05,
     {{"frontend_bound", 27.1}, {"backend_bound", 69.4}}},
};

static double recorded_rate(const struct topdown_term *event, void *context)
{
    const struct recording *recording = context;
    FOR_EACH (count, recording->counts, COUNT_OF(recording->counts))
        if (count->code == event->code)
            return count->count / count->clock;
    return NAN;
}

static const struct topdown_model *model_titled(const char *title)
{
    FOR_EACH (model, topdown_models, topdown_model_count)
        if (string_equal(model->title, title))
            return model;
    return NULL;
}

TEST(the_formulas_reproduce_the_published_results)
{
    FOR_EACH (recording, recordings, COUNT_OF(recordings)) {
        for (size_t i = 0; recording->results[i].node; i++) {
            AUTO_FREE char *name = alloc_format(TOPDOWN_PREFIX "%s", recording->results[i].node);
            double fraction;
            assert_true(topdown_evaluate(model_titled(recording->model), topdown_node_find(name),
                                         recorded_rate, (void *)recording, &fraction));
            assert_near(100 * fraction, recording->results[i].percent, recording->printed_to);
        }
    }
}

/* Arm's formulas make the four sum to 1 whenever stall_slot is the sum of its two parts. */
TEST(every_neoverse_splits_all_of_its_slots)
{
    struct recording run = {.counts = {{0x3e, 1.6, 1},
                                       {0x3d, 1.4, 1},
                                       {0x3f, 3, 1},
                                       {0x3a, 1.5, 1},
                                       {0x3b, 2, 1},
                                       {0x10, 0.01, 1},
                                       {0x8162, 0.03, 1}}};
    static const struct {
        const char *model;
        double frontend_bound;
    } cases[] = {
        {"Neoverse V1", 1.6 / 8 - 0.04}, {"Neoverse V2", 1.6 / 8 - 0.01},
        {"Neoverse N2", 1.6 / 5 - 0.01}, {"Neoverse N2 before r0p3", 0.6 / 5 - 0.01},
        {"Neoverse N3", 1.6 / 5 - 0.03}, {"Neoverse V3", 1.6 / 10 - 0.03},
    };
    FOR_EACH (each, cases, COUNT_OF(cases)) {
        double sum = 0;
        double fraction;
        const struct topdown_model *model = model_titled(each->model);
        FOR_EACH (node, topdown_nodes, topdown_node_count)
            if (topdown_is_child(node->name, TOPDOWN_ROOT) &&
                topdown_evaluate(model, node, recorded_rate, &run, &fraction))
                sum += fraction;
        assert_near(sum, 1, 1e-9);
        topdown_evaluate(model, topdown_nodes, recorded_rate, &run, &fraction);
        assert_near(fraction, each->frontend_bound, 1e-9);
    }
}

#define X86(vendor, family, model)                                                                 \
    "processor\t: 0\nvendor_id\t: " vendor "\ncpu family\t: " #family "\nmodel\t\t: " #model       \
    "\nmodel name\t: x\n"
#define ARM(cpu, part, revision)                                                                   \
    "processor\t: " #cpu "\nCPU implementer\t: 0x41\nCPU variant\t: 0x0\nCPU part\t: " #part       \
    "\nCPU revision\t: " #revision "\n\n"

static struct scripted_round run_on(struct scripted_kernel *kernel, const char *cpuinfo, int level)
{
    if (!*kernel->system_root)
        scripted_kernel_boot(kernel);
    scripted_kernel_write(kernel, "proc/cpuinfo", cpuinfo);
    return scripted_round_run(kernel, "task-clock",
                              (struct counter_request){.topdown_level = level});
}

TEST(each_cpu_gets_its_model_and_all_of_its_nodes)
{
    static const struct {
        const char *cpuinfo, *smt, *model;
        size_t nodes;
    } cases[] = {
        {X86("GenuineIntel", 6, 85), "0", "Skylake", 12},
        {X86("GenuineIntel", 6, 142), "1", "Skylake with SMT", 12},
        {X86("GenuineIntel", 6, 106), "1", "Ice Lake", 12},
        {X86("GenuineIntel", 6, 143), "1", "Golden Cove", 12},
        {X86("GenuineIntel", 19, 1), "0", "Intel with PERF_METRICS", 12},
        {X86("AuthenticAMD", 25, 17), "1", "Zen 4", 13},
        {X86("AuthenticAMD", 26, 2), "1", "Zen 5", 13},
        {ARM(0, 0xd0b, 1), "0", "Cortex-A76", 2},
        {ARM(0, 0xd0c, 1), "0", "Neoverse N1", 2},
        {ARM(0, 0xd40, 1), "0", "Neoverse V1", 4},
        {ARM(0, 0xd49, 0), "0", "Neoverse N2 before r0p3", 4},
        {ARM(0, 0xd49, 3), "0", "Neoverse N2", 4},
        {ARM(0, 0xd4f, 1), "0", "Neoverse V2", 4},
        {ARM(0, 0xd8e, 0), "0", "Neoverse N3", 8},
        {ARM(0, 0xd84, 0), "0", "Neoverse V3", 8},
    };
    assert_int_equal(COUNT_OF(cases), topdown_model_count);
    FOR_EACH (each, cases, COUNT_OF(cases)) {
        struct scripted_kernel kernel = {.pmus = {{"cpu", PERF_TYPE_RAW, .counters = 4}}};
        scripted_kernel_boot(&kernel);
        scripted_kernel_write(&kernel, "sys/devices/system/cpu/smt/active", each->smt);
        scripted_pmu_write(&kernel, "cpu", "events/topdown-mem-bound", "event=0x00,umask=0x87");
        AUTO(scripted_round) round = run_on(&kernel, each->cpuinfo, 3);
        AUTO_FREE char *advice = alloc_format("of %s goes no deeper than level", each->model);
        assert_contains(round.advice, advice);
        assert_int_equal(round.readings.count, 1 + each->nodes);
        FOR_EACH (reading, round.readings.items + 1, each->nodes) {
            assert_int_equal(reading->status, METRIC_OK);
            assert_string_equal(reading->unit, UNIT_FRACTION);
            assert_between(reading->value, 0, 1);
        }
    }
}

static uint64_t ice_lake_count(uint64_t config)
{
    FOR_EACH (count, recordings[1].counts, 6)
        if (count->code == config)
            return (uint64_t)count->count;
    return (uint64_t)recordings[1].counts->clock;
}

TEST(the_result_is_the_same_in_any_number_of_passes)
{
    for (int counters = 2; counters <= 3; counters++) {
        struct scripted_kernel kernel = {.pmus = {{"cpu", PERF_TYPE_RAW, .counters = counters}},
                                         .paranoid = 2,
                                         .count_of = ice_lake_count};
        AUTO(scripted_round) round = run_on(&kernel, X86("GenuineIntel", 6, 126), 1);
        assert_int_equal(round.meter->pass_count, 4 - counters);
        assert_int_equal(round.first_pass_count, counters == 2 ? 1 : 5);
        const struct reading *backend = scripted_reading(&round, "topdown.backend_bound");
        assert_near(backend->value, 0.443, 0.0005);
        assert_string_equal(backend->scope, "user");
        assert_true(scripted_reading(&round, "topdown.retiring")->higher_is_better);
    }
}

TEST(on_mixed_cores_it_covers_the_type_that_has_a_model_and_says_so)
{
    struct scripted_kernel kernels[] = {
        {.pmus = {{"cpu_core", PERF_TYPE_RAW, "0-7", 8, .time_share = 0.75},
                  {"cpu_atom", 10, "8-15", 6, .time_share = 0.25}}},
        {.pmus = {{"armv8_cortex_a76", 9, "1", 6, .time_share = 0.75},
                  {"armv8_cortex_a55", 8, "0", 6, .time_share = 0.25}}},
    };
    const char *cpuinfos[] = {X86("GenuineIntel", 6, 151), ARM(0, 0xd05, 0) ARM(1, 0xd0b, 0)};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        AUTO(scripted_round) round = run_on(&kernels[i], cpuinfos[i], 1);
        assert_contains(round.advice, kernels[i].pmus[0].name);
        assert_near(round.readings.items[1].uncounted_share, 0.25, 1e-6);
    }
}

static uint64_t only_cycles(uint64_t config)
{
    return config == 0x11 ? 1000 : 0;
}

TEST(where_it_cannot_work_it_says_why)
{
    struct scripted_kernel kernels[] = {
        {.root = true},
        {.pmus = {{"cpu", PERF_TYPE_RAW, .counters = 6}}, .paranoid = 4},
        {.pmus = {{"cpu", PERF_TYPE_RAW, .counters = 6}}},
        {.pmus = {{"cpu", PERF_TYPE_RAW, .counters = 6}}, .pmu_refusal = EINVAL},
    };
    const char *advice[] = {"but this machine exposes no PMU", "but perf_event_paranoid forbids",
                            "no top-down model for this CPU (AuthenticAMD-25-01)", "refuses"};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        const char *cpuinfo = i == 2 ? X86("AuthenticAMD", 25, 1) : X86("AuthenticAMD", 25, 17);
        AUTO(scripted_round) round = run_on(&kernels[i], cpuinfo, 2);
        assert_contains(round.advice, advice[i]);
        assert_int_equal(scripted_reading(&round, "topdown.retiring")->status, METRIC_UNSUPPORTED);
    }

    struct scripted_kernel emulator = {.pmus = {{"armv8_pmuv3", 8, "0", .counters = 6}},
                                       .count_of = only_cycles};
    AUTO(scripted_round) round = run_on(&emulator, ARM(0, 0xd0c, 1), 1);
    assert_int_equal(round.readings.items[1].status, METRIC_NOT_COUNTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_formulas_reproduce_the_published_results),
        cmocka_unit_test(every_neoverse_splits_all_of_its_slots),
        cmocka_unit_test(each_cpu_gets_its_model_and_all_of_its_nodes),
        cmocka_unit_test(the_result_is_the_same_in_any_number_of_passes),
        cmocka_unit_test(on_mixed_cores_it_covers_the_type_that_has_a_model_and_says_so),
        cmocka_unit_test(where_it_cannot_work_it_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
