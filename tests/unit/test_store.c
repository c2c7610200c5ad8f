#include "tests/unit/support/unit.h"

#include <float.h>
#include <stdlib.h>

#include "adapters/store/store.h"

static const double awkward[] = {0, 0.1, 1.0 / 3, -2.5, 9007199254740993.0, DBL_MAX, DBL_MIN, 1e-9};

static struct benchmark *add_benchmark(struct run *run, const char *name)
{
    struct benchmark *benchmark = ARRAY_PUSH(run->benchmarks, run->benchmark_count);
    benchmark->name = alloc_string(name);
    benchmark->definition = alloc_string("definition");
    struct reading reading = {"score", "points", METER_REGEX, "user", .higher_is_better = true};
    FOR_EACH (value, awkward, COUNT_OF(awkward)) {
        reading.value = *value;
        benchmark_record(benchmark, &reading, ROUND_TANDEM);
    }
    return benchmark;
}

static struct run make_run(const char *id)
{
    struct run run = {.id = alloc_string(id),
                      .sitting = alloc_string("sitting"),
                      .suite = alloc_string("suite"),
                      .started = alloc_string("2000-01-01T00:00:00Z")};
    machine_copy(&run.machine, &(struct machine){"lab", "fingerprint", "cpu", "Linux"});
    add_benchmark(&run, "first");
    return run;
}

static struct runs load_all(const char *path)
{
    struct error err;
    struct runs runs = {0};
    struct store *store = store_open(path, STORE_READ, &err);
    assert_true(store && store_list_runs(store, &runs, &err));
    FOR_EACH (run, runs.items, runs.count)
        assert_true(store_load_benchmarks(store, run, NULL, &err));
    store_close(store);
    return runs;
}

static bool save(const char *path, struct run *runs, size_t count)
{
    struct error err;
    struct store *store = store_open(path, STORE_WRITE, &err);
    bool saved = store && store_save(store, runs, count, &err);
    store_close(store);
    return saved;
}

TEST(samples_come_back_bit_for_bit_and_gaps_stay_gaps)
{
    AUTO(run) run = make_run("a");
    string_list_add(&run.parents, "left");
    string_list_add(&run.parents, "right");
    caveats_add(&run.benchmarks->caveats, "from-the-future", "100%% \xff");
    benchmark_record(run.benchmarks,
                     &(struct reading){"cycles", UNIT_COUNT, METER_PERF,
                                       .status = METRIC_UNSUPPORTED, .reason = "no PMU"},
                     ROUND_SOLO);
    assert_true(save("exact.db", &run, 1));

    AUTO(runs) runs = load_all("exact.db");
    assert_int_equal(runs.count, 1);
    assert_null(runs.items->commit);
    assert_int_equal(runs.items->parents.count, 2);
    const struct benchmark *benchmark = runs.items->benchmarks;
    assert_string_equal(benchmark->caveats.items->message, "100% \xff");
    const struct metric *score = benchmark_metric(benchmark, "score", ROUND_TANDEM);
    assert_true(metric_same_series(score, run.benchmarks->metrics) && score->higher_is_better);
    assert_int_equal(score->sample_count, COUNT_OF(awkward));
    assert_memory_equal(score->samples, awkward, sizeof awkward);
    const struct metric *cycles = benchmark_metric(benchmark, "cycles", ROUND_SOLO);
    assert_int_equal(cycles->status, METRIC_UNSUPPORTED);
    assert_int_equal(cycles->sample_count, 0);
    assert_string_equal(cycles->reason, "no PMU");
}

TEST(saving_a_run_again_replaces_it)
{
    AUTO(run) run = make_run("a");
    run.partial = true;
    assert_true(save("again.db", &run, 1));
    run.partial = false;
    add_benchmark(&run, "second");
    benchmark_drop_metrics(add_benchmark(&run, "not yet measured"), ROUND_TANDEM);
    assert_true(save("again.db", &run, 1));

    AUTO(runs) runs = load_all("again.db");
    assert_int_equal(runs.count, 1);
    assert_false(runs.items->partial);
    assert_int_equal(runs.items->benchmark_count, 2);
    assert_int_equal(runs.items->benchmarks->metric_count, 1);
}

TEST(a_save_that_fails_changes_nothing)
{
    struct run sides[] = {make_run("base"), make_run("head")};
    assert_true(save("atomic.db", sides, 2));
    add_benchmark(&sides[0], "second");
    add_benchmark(&sides[1], "first");
    assert_false(save("atomic.db", sides, 2));

    AUTO(runs) runs = load_all("atomic.db");
    assert_int_equal(runs.count, 2);
    FOR_EACH (run, runs.items, runs.count)
        assert_int_equal(run->benchmark_count, 1);
    FOR_EACH (side, sides, COUNT_OF(sides))
        run_release(side);
}

TEST(a_setting_holds_its_latest_value)
{
    struct error err;
    struct store *store = store_open("settings.db", STORE_WRITE, &err);
    AUTO_FREE char *value = NULL;
    assert_true(store_get_setting(store, "config", &value, &err));
    assert_null(value);
    assert_true(store_set_setting(store, "config", "old", &err) &&
                store_set_setting(store, "config", "it's new", &err) &&
                store_get_setting(store, "config", &value, &err));
    assert_string_equal(value, "it's new");
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_come_back_bit_for_bit_and_gaps_stay_gaps),
        cmocka_unit_test(saving_a_run_again_replaces_it),
        cmocka_unit_test(a_save_that_fails_changes_nothing),
        cmocka_unit_test(a_setting_holds_its_latest_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
