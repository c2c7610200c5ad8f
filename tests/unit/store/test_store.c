#include "tests/unit/support/unit.h"

#include <float.h>
#include <stdlib.h>

#include "adapters/store/store.h"
#include "core/base/decimal.h"
#include "harness/exchange/merge.h"
#include "harness/history/series_walk.h"
#include "stats/random.h"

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

static void put_point(struct store *store, const char *id, const char *commit, double value)
{
    AUTO(run) run = make_run(id);
    run.commit = alloc_string(commit);
    for (int offset = -2; offset <= 2; offset++)
        benchmark_record(run.benchmarks,
                         &(struct reading){"size", UNIT_BYTES, "m", .value = value + offset},
                         ROUND_SOLO);
    if (isnan(value))
        benchmark_fail(run.benchmarks, BENCHMARK_TIMEOUT, "slow");
    struct error err;
    assert_true(merge_add(store, &(struct runs){&run, 1}, NULL, NULL, &err));
}

/* Commit b has three sittings and a failure; c has only a failure. */
static struct store *short_history(const char *path)
{
    struct error err;
    struct store *store = store_open(path, STORE_WRITE, &err);
    const char *commits[] = {"a", "b", "b", "b", "b", "c", "d"};
    const double values[] = {10, 90, NAN, 20, 30, NAN, 40};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        put_point(store, (char[]){(char)('z' - i), '\0'}, commits[i], values[i]);
    return store;
}

TEST(a_series_has_one_point_a_commit_and_a_failure_is_a_gap)
{
    struct error err;
    struct store *store = short_history("walk.db");
    struct series_walk *walk = series_walk_open(store, &(struct history_filter){0}, &err);
    put_point(store, "late", "a", 1000);
    const struct series *series;
    assert_true(series_walk_next(walk, &series, &err));
    assert_string_equal(series->key.metric, "size");
    assert_int_equal(series->count, 3);
    assert_near(series->points[0].value, 10, 0);
    const struct point *joint = &series->points[1];
    assert_string_equal(series_walk_line(walk)->items[joint->commit].hash, "b");
    assert_true(joint->low == 29 && joint->value == 30 && joint->high == 31);
    assert_true(joint->samples == 15 && joint->sittings == 3);
    assert_true(series->gap_count == 1 && series->gaps->commit == 2 && series->current);
    assert_true(series_walk_next(walk, &series, &err));
    assert_null(series); /* tandem samples make none */
    series_walk_close(walk);
    store_close(store);
}

TEST(the_points_behind_a_commit_are_the_nearest_ones)
{
    struct error err;
    struct store *store = short_history("behind.db");
    AUTO(runs) runs = {0};
    assert_true(store_list_runs(store, &runs, &err));
    struct run *nearest_first[7];
    for (size_t i = 0; i < COUNT_OF(nearest_first); i++)
        nearest_first[i] = &runs.items[runs.count - 1 - i];
    AUTO(series_list) list = {0};
    assert_true(series_behind(store, nearest_first, runs.count, "absent", NULL, 2, &list, &err));
    assert_true(series_behind(store, nearest_first, runs.count, "first", NULL, 2, &list, &err));
    assert_true(list.count == 1 && list.items->count == 2);
    const struct point *points = list.items->points;
    assert_true(points[0].value == 30 && points[0].commit == 2);
    assert_true(points[1].value == 40 && points[1].commit == 0);
    assert_int_equal(list.items->gaps->commit, 1);
    store_close(store);
}

TEST(an_inner_transaction_can_fail_alone_and_a_snapshot_has_what_was_committed)
{
    struct error err;
    struct store *store = store_open("nested.db", STORE_WRITE, &err);
    assert_true(store_begin(store, &err) && store_begin(store, &err));
    put_point(store, "undone", "a", 1);
    put_point(store, "undone too", "a", 1);
    assert_false(store_end(store, false, &err));
    put_point(store, "kept", "b", 2);
    assert_true(store_end(store, true, &err) && store_snapshot(store, "snapshot.db", &err));
    assert_false(store_snapshot(store, "no/such/folder.db", &err));
    store_close(store);

    store = store_open("snapshot.db", STORE_PEEK, &err);
    AUTO(series_list) list = {0};
    assert_true(series_list_latest(store, &list, &err));
    assert_true(list.count == 1 && list.items->points->value == 2);
    assert_false(store_set_setting(store, "name", "value", &err));
    store_close(store);
    AUTO(runs) runs = load_all("snapshot.db");
    assert_int_equal(runs.count, 1);
}

TEST(a_clock_that_is_set_back_reorders_nothing)
{
    struct run runs[] = {make_run("z"), make_run("y"), make_run("x")};
    alloc_replace(&runs[1].started, alloc_string("1970-01-01T00:00:00Z"));
    assert_true(save("clock.db", runs, COUNT_OF(runs)));
    assert_true(save("clock.db", runs, 1));
    AUTO(runs) stored = load_all("clock.db");
    assert_int_equal(stored.count, COUNT_OF(runs));
    FOR_EACH (run, stored.items, stored.count)
        assert_string_equal(run->id, runs[run - stored.items].id);
    FOR_EACH (run, runs, COUNT_OF(runs))
        run_release(run);
}

TEST(every_number_is_written_so_that_it_reads_back)
{
    struct random random = {1};
    for (int i = 0; i < 100000; i++) {
        double digits = (double)random_below(&random, (uint64_t)pow(10, i % 19));
        double number = (i % 2 ? digits : -digits) / pow(10, i % 23);
        AUTO(text) text = {0};
        decimal_append_exact(&text, number);
        char *end;
        assert_near(strtod(text.data, &end), number, 0);
        const char *rest;
        assert_near(decimal_read(text.data, &rest), number, 0);
        assert_true(rest == end && !*end && text.data[text.data[0] == '-'] != '.' &&
                    end[-1] != '.');
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_come_back_bit_for_bit_and_gaps_stay_gaps),
        cmocka_unit_test(saving_a_run_again_replaces_it),
        cmocka_unit_test(a_save_that_fails_changes_nothing),
        cmocka_unit_test(a_setting_holds_its_latest_value),
        cmocka_unit_test(a_series_has_one_point_a_commit_and_a_failure_is_a_gap),
        cmocka_unit_test(the_points_behind_a_commit_are_the_nearest_ones),
        cmocka_unit_test(an_inner_transaction_can_fail_alone_and_a_snapshot_has_what_was_committed),
        cmocka_unit_test(a_clock_that_is_set_back_reorders_nothing),
        cmocka_unit_test(every_number_is_written_so_that_it_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
