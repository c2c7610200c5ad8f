/* Numerals, and the readers of other tools' results on damaged input. */
#include <stdlib.h>

#include "adapters/formats/results/numeral.h"
#include "adapters/formats/results/results.h"
#include "adapters/formats/results/table_runs.h"
#include "stats/random.h"
#include "tests/unit/support/unit.h"

TEST(numerals_prove_a_mark_or_are_ambiguous)
{
    static const struct {
        const char *text;
        char mark;
        double with_point; /* NaN: it is no number then */
        double with_comma;
    } cases[] = {
        {"12", 0, 12, 12},
        {"-1.234", 0, -1.234, -1234},
        {"1,234", 0, 1234, 1.234},
        {"0,234", ',', NAN, 0.234},
        {"1234.567", '.', 1234.567, NAN},
        {".5", '.', 0.5, NAN},
        {"1.234.567", ',', NAN, 1234567},
        {"1,234.5", '.', 1234.5, NAN},
        {"1 234,567", ',', 1234567, 1234.567},
        {"2,04,07,428", '.', 20407428, NAN},
        {"1,23,45", '.', NAN, NAN},
        {"1,5E-3", ',', NAN, 0.0015},
        {"1e999", 0, NAN, NAN},
    };
    FOR_EACH (each, cases, COUNT_OF(cases)) {
        struct numeral numeral;
        assert_true(numeral_scan(each->text, &numeral));
        assert_string_equal(numeral.rest, "");
        assert_int_equal(numeral_mark(&numeral), each->mark);
        for (const char *mark = ".,"; *mark; mark++) {
            double expected = *mark == '.' ? each->with_point : each->with_comma;
            double value;
            if (numeral_value(&numeral, *mark, &value) ? value != expected : !isnan(expected))
                fail_msg("%s is not %g where the mark is '%c'", each->text, expected, *mark);
        }
    }
}

static const char *const files[] = {
    "Title\ncommit;benchmark;metric;value;unit\nc1;\"a;b\";time;1.234,5;ms\nc2;a;time;;ms\n",
    "pkg: a\nUnit x better=higher\nn: 1\nBenchmarkA-2 \t9\t1 ns/op 2 x\nn: 2\n"
    "BenchmarkA-2 \tlog\n9\t2 b-ns/op\n--- FAIL: BenchmarkB\n",
    " Performance counter stats for 'a' (2 runs):\n1,5 msec task-clock # 1 x (50,00%)\n"
    "S0 2 5.057      cycles\n<not counted>      b\n0,5 seconds time elapsed\n1,0 seconds user\n"
    "1,0 seconds sys\n",
    "1.000000001,S0,2,10,92,msec,a/b=1,c=2/,8,56%,109,100,00,0,x\n<not counted>,,b,0,100,00,,\n",
    "{\"cpu\" : \"0\", \"counter-value\" : \"1,5\", \"event\" : \"a\", \"pcnt-running\" : 9,50}\n",
    "{\"results\":[{\"command\":\"a\",\"times\":[1,2],\"user\":1,\"system\":2,\"exit_codes\":[0],"
    "\"parameters\":{\"n\":\"1\"}}]}",
    "{\"context\":{},\"benchmarks\":[{\"name\":\"a_mean\",\"real_time\":1,\"cpu_time\":NaN,"
    "\"time_unit\":\"us\",\"n\":3},{\"name\":\"a_stddev\"}]}",
    "{\"a\":{\"latency\":{\"value\":1}},\"b\":[{\"parameters\":{\"n\":1},\"measures\":{\"m\":{"
    "\"value\":\"2\"}}}]}",
    "window.BENCHMARK_DATA = {\"entries\":{\"s\":[{\"commit\":{\"id\":\"c\",\"message\":\"m\"},"
    "\"date\":1e12,\"tool\":\"go\",\"benches\":[{\"name\":\"a\",\"value\":1,\"unit\":\"ns/op 1 "
    "B/op\"}]}]}}",
};

/* Whatever is read must make sound runs; whatever is not must say why. */
static bool reads_soundly(const struct text *content)
{
    struct import_options options = {.fallback_name = "perf"};
    AUTO(import_table) table = {.options = &options};
    struct error err = {0};
    if (!results_read(content, &table, &err)) {
        assert_true(strlen(err.message) > 0);
        return false;
    }
    AUTO(table_runs) runs = table_runs_of(&table, "a", "b");
    for (struct run run = {0}; table_runs_next(&runs, &run); run_release(&run)) {
        FOR_EACH (benchmark, run.benchmarks, run.benchmark_count) {
            assert_true(*benchmark->name && !benchmark_is_blank(benchmark));
            FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
                assert_int_equal(metric->status == METRIC_OK, metric->sample_count > 0);
                FOR_EACH (sample, metric->samples, metric->sample_count)
                    assert_true(isfinite(*sample));
            }
        }
    }
    return true;
}

/* Replaces a stretch, which may be empty, with a stretch of any of the files. */
static void splice(struct text *content, struct random *random)
{
    const char *donor = files[random_below(random, COUNT_OF(files))];
    donor += random_below(random, strlen(donor));
    size_t at = (size_t)random_below(random, content->length + 1);
    AUTO_FREE char *tail = alloc_string(content->data + at);
    text_truncate(content, at);
    text_append_bytes(content, donor, strnlen(donor, (size_t)random_below(random, 6)));
    text_append(content, tail + strnlen(tail, (size_t)random_below(random, 6)));
}

TEST(damaged_files_are_read_soundly_or_refused)
{
    struct random random = {1};
    FOR_EACH (file, files, COUNT_OF(files)) {
        AUTO(text) content = {0};
        text_append(&content, *file);
        assert_true(reads_soundly(&content));
        while (content.length) {
            text_truncate(&content, content.length - 1);
            reads_soundly(&content);
        }
        size_t accepted = 0;
        const size_t trials = 1500;
        for (size_t trial = 0; trial < trials; trial++) {
            text_truncate(&content, 0);
            text_append(&content, *file);
            for (size_t i = 0; i <= trial % 3; i++)
                splice(&content, &random);
            accepted += reads_soundly(&content);
        }
        assert_in_range(accepted, 1, trials - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numerals_prove_a_mark_or_are_ambiguous),
        cmocka_unit_test(damaged_files_are_read_soundly_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
