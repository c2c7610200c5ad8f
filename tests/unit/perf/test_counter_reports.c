/* The top-down tree, perf's columns and the plot, from counts that no machine here could give. */
#include <stdlib.h>

#include "harness/report/notify/chat.h"
#include "harness/report/result/perf_columns.h"
#include "harness/report/result/timeline_plot.h"
#include "harness/report/result/topdown_tree.h"
#include "tests/unit/support/unit.h"

struct share {
    const char *name;
    double fraction;
};

static const struct share memory_bound[] = {
    {"topdown.frontend_bound", 0.20},       {"topdown.bad_speculation", 0.05},
    {"topdown.backend_bound", 0.50},        {"topdown.retiring", 0.25},
    {"topdown.backend_bound.memory", 0.35}, {"topdown.backend_bound.core", 0.15},
};

static struct reading reading_of(const char *name, const char *unit, double value)
{
    return (struct reading){.name = name, .unit = unit, .meter = METER_PERF, .value = value};
}

static void record(struct benchmark *benchmark, struct reading reading)
{
    benchmark_record(benchmark, &reading, ROUND_SOLO);
}

static char *tree_of(const struct share *shares, size_t count)
{
    AUTO(benchmark) benchmark = {0};
    FOR_EACH (share, shares, count)
        record(&benchmark, reading_of(share->name, UNIT_FRACTION, share->fraction));
    AUTO(text) out = {0};
    topdown_tree_write(&(struct page){.out = &out}, &benchmark);
    return alloc_string(text_string(&out));
}

TEST(the_tree_marks_the_largest_part_of_the_largest_loss)
{
    AUTO_FREE char *tree = tree_of(memory_bound, COUNT_OF(memory_bound));
    assert_string_equal(
        tree, "  top-down         share\n"
              "  front-end bound  20.0%  ████\n"
              "  bad speculation   5.0%  █\n"
              "  back-end bound   50.0%  ██████████\n"
              "    memory bound   35.0%  ███████     <== bottleneck\n"
              "    core bound     15.0%  ███\n"
              "  retiring         25.0%  █████\n"
              "\n"
              "  Instructions waited for loads and stores: the data is not in a near cache.\n"
              "  To see where: benchreg profile --event cache-misses -- CMD\n");
}

TEST(small_losses_are_no_bottleneck)
{
    struct share tuned[] = {{"topdown.backend_bound", 0.1}, {"topdown.retiring", 0.9}};
    AUTO_FREE char *retiring = tree_of(tuned, COUNT_OF(tuned));
    assert_contains(retiring, "run fewer instructions");
    AUTO_FREE char *stalls = tree_of(&(struct share){"topdown.backend_stalls", 0.1}, 1);
    assert_contains(stalls, "No kind of stall stands out.");
    assert_null(strstr(stalls, "<=="));
}

TEST(without_topdown_metrics_there_is_no_tree)
{
    AUTO_FREE char *tree = tree_of(&(struct share){"cycles", 1}, 1);
    assert_string_equal(tree, "");
}

static void add_shift(struct comparisons *comparisons, const char *benchmark, const char *metric,
                      double base, double head, double doubt)
{
    struct comparison *comparison = comparisons_add(comparisons, benchmark, metric, UNIT_FRACTION);
    comparison->verdict = VERDICT_INCONCLUSIVE;
    comparison->base = base;
    comparison->head = head;
    comparison->low = head / base - 1 - doubt;
    comparison->high = head / base - 1 + doubt;
}

TEST(the_largest_clear_shift_is_told)
{
    AUTO(comparisons) all = {0};
    add_shift(&all, "slower", "topdown.retiring", 0.50, 0.30, 0.01);
    add_shift(&all, "slower", "topdown.frontend_bound", 0.10, 0.15, 0.01);
    add_shift(&all, "slower", "topdown.backend_bound", 0.31, 0.44, 0.01);
    add_shift(&all, "slower", "topdown.backend_bound.memory", 0.2, 0.32, 0.01);
    add_shift(&all, "faster", "topdown.bad_speculation", 0.3, 0.1, 0.01);
    add_shift(&all, "noisy", "topdown.backend_bound", 0.31, 0.44, 0.5);
    add_shift(&all, "steady", "topdown.backend_bound", 0.31, 0.32, 0);
    AUTO_FREE char *slower = topdown_shift_describe(&all, "slower");
    assert_string_equal(slower, "back-end bound rose from 31% to 44%; within it, memory bound rose "
                                "from 20% to 32%");
    AUTO_FREE char *faster = topdown_shift_describe(&all, "faster");
    assert_string_equal(faster, "bad speculation fell from 30% to 10%");
    assert_null(topdown_shift_describe(&all, "noisy"));
    assert_null(topdown_shift_describe(&all, "steady"));
}

TEST(a_chat_message_tells_the_shift_too)
{
    AUTO(result) result = {0};
    add_shift(&result.comparisons, "b", "topdown.backend_bound", 0.31, 0.44, 0.01);
    struct comparison *time = comparisons_add(&result.comparisons, "b", METRIC_CPU_TIME, "s");
    time->verdict = VERDICT_REGRESSION;
    time->primary = time->gated = time->decides = true;
    AUTO(text) body = {0};
    chat_write_mattermost(&(struct notice){.result = &result}, &body);
    assert_contains(body.data, "back-end bound rose from 31% to 44%");
}

TEST(the_columns_are_perfs)
{
    AUTO(benchmark) benchmark = {0};
    record(&benchmark, reading_of(METRIC_WALL_TIME, UNIT_SECONDS, 4));
    record(&benchmark, reading_of(METRIC_CPU_TIME, UNIT_SECONDS, 2));
    struct reading events[] = {
        reading_of("task-clock", UNIT_SECONDS, 2),
        reading_of("cycles", UNIT_COUNT, 6e9),
        reading_of("instructions", UNIT_COUNT, 9e9),
        reading_of("cpu/event=1,umask=2/", UNIT_COUNT, 3000),
        reading_of("topdown.retiring", UNIT_FRACTION, 0.315),
        {.name = "branches", .unit = UNIT_COUNT, .status = METRIC_UNSUPPORTED},
    };
    events[2].scope = "user";
    events[3].uncounted_share = 0.75;
    FOR_EACH (event, events, COUNT_OF(events)) {
        event->counted_s = 2 * (1 - event->uncounted_share);
        record(&benchmark, *event);
    }
    AUTO(text) out = {0};
    perf_columns_write(&benchmark, NULL, ",", &out);
    assert_string_equal(out.data,
                        "2000.00,msec,task-clock,2000000000,100.00,0.500,CPUs utilized\n"
                        "6000000000,,cycles,2000000000,100.00,3.000,GHz\n"
                        "9000000000,,instructions:u,2000000000,100.00,1.50,insn per cycle\n"
                        "3000,,\"cpu/event=1,umask=2/\",500000000,25.00,1.500,K/sec\n"
                        "31.50,%,topdown.retiring,2000000000,100.00,,\n"
                        "<not supported>,,branches,0,100.00,,\n");
}

/* Slices of 10 ms. In the second half, the command never runs. */
static char *plot_of(size_t slice_count)
{
    AUTO(timeline) timeline = {0};
    for (size_t i = 0; i < slice_count; i++) {
        struct time_slice slice = {.end_s = 0.01 * (double)(i + 1), .duration_s = 0.01};
        readings_add(&slice.readings, reading_of("a<b", UNIT_COUNT, 50));
        FOR_EACH (share, memory_bound, COUNT_OF(memory_bound))
            readings_add(&slice.readings, reading_of(share->name, UNIT_FRACTION, share->fraction));
        FOR_EACH (reading, slice.readings.items, slice.readings.count)
            reading->status = i < slice_count / 2 ? METRIC_OK : METRIC_NOT_COUNTED;
        timeline_add(&timeline, &slice);
        readings_release(&slice.readings);
    }
    AUTO(text) out = {0};
    timeline_plot_write(&timeline, "title", &out);
    return text_take(&out);
}

TEST(the_plot_stacks_each_level_and_shows_gaps)
{
    AUTO_FREE char *svg = plot_of(2);
    assert_contains(svg, "top-down, level 1");
    assert_contains(svg, "top-down, level 2");
    assert_null(strstr(svg, "level 3"));
    assert_contains(svg, "topdown.backend_bound.memory, 0.000 to 0.010 s: 35.0%");
    assert_contains(svg, "a&#60;b, 0.000 to 0.010 s: 5 k");
    assert_contains(svg, "a&#60;b, 0.010 to 0.020 s: not counted");
    assert_null(strstr(svg, "nan"));
}

TEST(a_long_run_is_plotted_in_wider_bars_at_the_same_rate)
{
    AUTO_FREE char *svg = plot_of(23000);
    assert_true(strlen(svg) < 400000);
    assert_contains(svg, "topdown.retiring, 0.000 to 1.000 s: 25.0%");
    const char *bar = strstr(svg, "a&#60;b, 0.000 to 1.000 s: ");
    assert_non_null(bar);
    assert_near(strtod(strstr(bar, ": ") + 2, NULL), 5, 0.001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_marks_the_largest_part_of_the_largest_loss),
        cmocka_unit_test(small_losses_are_no_bottleneck),
        cmocka_unit_test(without_topdown_metrics_there_is_no_tree),
        cmocka_unit_test(the_largest_clear_shift_is_told),
        cmocka_unit_test(a_chat_message_tells_the_shift_too),
        cmocka_unit_test(the_columns_are_perfs),
        cmocka_unit_test(the_plot_stacks_each_level_and_shows_gaps),
        cmocka_unit_test(a_long_run_is_plotted_in_wider_bars_at_the_same_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
