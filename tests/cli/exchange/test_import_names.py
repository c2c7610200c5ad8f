"""Different results with one name stay apart, repetitions pool, and no result vanishes."""

import json

import pytest

from support.importing import Imported, read, refusal, save

HEADER = "commit,benchmark,metric,value"


def hyperfine(*results, **more):
    return {"results": [{"command": name, "times": times, **more} for name, times in results]}


def google(*rows, **context):
    return {"context": context, "benchmarks": [
        {"name": "a", "real_time": time, "cpu_time": 9, "time_unit": "s", **more}
        for time, more in rows]}


def repetition(index, family=0, **more):
    return {"run_type": "iteration", "family_index": family, "repetition_index": index, **more}


def aggregate(kind, family=0):
    return {"name": f"a_{kind}", "run_name": "a", "aggregate_name": kind, "family_index": family}


def benches(*rows):
    return [{"name": name, "value": value, "unit": "s", "extra": extra}
            for name, value, extra in rows]


def data_js(tool, items):
    entry = {"commit": {"id": "c"}, "tool": tool, "benches": items}
    return "window.BENCHMARK_DATA = " + json.dumps({"entries": {"s": [entry]}})


def perf(*rows):
    return ("Performance counter stats for 'a':\n\n" + "".join(f"{row}\n" for row in rows)
            + "\n0.5 seconds time elapsed\n\n")


def of(metric, imported):
    return {name: samples for (name, own), samples in imported.samples.items() if own == metric}


@pytest.mark.parametrize("content, metric", [
    (hyperfine(("a", [1, 2]), ("a", [3])), "wall_time"),
    (google((1, repetition(0)), (2, repetition(1)), (3, repetition(0, family=1))), "wall_time"),
    (google((1, repetition(0)), (2, repetition(1)), (3, repetition(0))), "wall_time"),
    (google((1, {"threads": 1}), (2, {"threads": 1}), (3, {"threads": 8})), "wall_time"),
    (google((1, repetition(0)), (2, repetition(1)), (7, aggregate("median")),
            (3, aggregate("median", family=1))), "wall_time"),
    (data_js("googlecpp", benches(("a", 1, ""), ("a", 2, ""), ("b", 5, ""), ("a", 3, ""))),
     "value"),
    (data_js("go", benches(("a", 1, "9 times\n2 procs"), ("a", 2, "8 times\n2 procs"),
                           ("a", 3, "9 times\n4 procs"))), "value"),
], ids=range(7))
def test_repetitions_pool_and_another_result_does_not(project, content, metric):
    imported = read(project, content)
    found = of(metric, imported)
    assert (found["a"], found["a #2"]) == ([1, 2], [3]) and "'a #2'" in imported.err


@pytest.mark.parametrize("content", [
    benches(("a", 1, ""), ("a", 2, "")),
    data_js("cargo", benches(("a", 1, ""), ("a", 2, ""))),
    '{"a": {"value": {"value": 1}}, "a": {"value": {"value": 2}}}',
    {"a": [{"measures": {"value": {"value": value}}} for value in (1, 2)]},
], ids=range(4))
def test_a_format_with_no_repetitions_pools_nothing(project, content):
    assert of("value", read(project, content)) == {"a": [1], "a #2": [2]}


def test_a_numbered_name_is_not_one_that_the_file_has(project):
    content = hyperfine(("a #2", [1]), ("a", [2]), ("a", [3]), ("a #3", [4]))
    assert of("wall_time", read(project, content)) == {
        "a #2": [1], "a": [2], "a #3": [3], "a #3 #2": [4]}
    assert "one benchmark" in refusal(project, hyperfine(("a", [1]), ("a", [2])), "--name", "b")


def test_a_failure_does_not_hide_its_namesake(project):
    content = hyperfine(("a", [1]), ("a", [2]))
    content["results"][0]["exit_codes"] = [1]
    assert of("wall_time", read(project, content)) == {"a #2": [2]}


@pytest.mark.parametrize("content, metric", [
    ("BenchmarkA 9 1000 link-ms/op 2 link-sec/op\n", "link-sec/op"),
    (google((1, {"wall_time": 2})), "wall_time"),
    (json.dumps(google((1, {"x": 1, "y": 2}))).replace('"y"', '"x"'), "x"),
    ({"a": {"Build Time": {"value": 1}, "build-time": {"value": 2}}}, "build-time"),
    (perf("1      mine", "2      mine"), "mine"),
    (perf("CPU0  1      mine", "CPU0  2      mine"), "mine"),
    ("# started on Monday\n1,,mine,9,100.00,,\n2,,mine,9,100.00,,\n", "mine"),
], ids=range(7))
def test_a_metric_that_one_result_has_twice(project, content, metric):
    found = {name: samples for (_, name), samples in read(project, content).samples.items()}
    assert (found[metric], found[f"{metric} #2"]) == ([1], [2])


@pytest.mark.parametrize("run", [
    "{},,cycles,9,100.00,,\n", "# started on Monday\n{},,cycles,9,100.00,,\n",
    "CPU0,{},,cycles,9,100.00,,\nCPU1,0,,cycles,9,100.00,,\n",
    "1.00000000{0},{0},,cycles,9,100.00,,\n2.00000000{0},0,,cycles,9,100.00,,\n"], ids=range(4))
def test_appended_runs_of_perf_are_samples(project, run):
    content = run.format(1) + run.format(2).replace(",", ";")
    assert read(project, content).samples == {("results", "cycles"): [1, 2]}


def test_perf_keeps_each_pmu_apart(project):
    found = read(project, perf("1      cas [imc_0]", "2      cas [imc_1]")).samples
    assert (found["a", "cas [imc_0]"], found["a", "cas [imc_1]"]) == ([1], [2])


def test_go_settings_that_come_late_or_are_long(project):
    line, long = "BenchmarkA 9 {} wins\n", "x" * 300
    assert of("wins", read(project, line.format(1) + "gc: off\n" + line.format(2))) == {
        "BenchmarkA": [1], "BenchmarkA/gc=off": [2]}
    content = "".join(f"flags: {long}{value}\n" + line.format(value) for value in (1, 2))
    assert list(of("wins", read(project, content)).values()) == [[1], [2]]


def test_a_column_that_tells_rows_apart_is_refused(project):
    rows = "c,b,m,1,1\nc,b,m,2,8\n"
    for column in ("threads", "Input size", "mode"):
        assert f"line 3: m of b has '8' in the column '{column}'" in refusal(
            project, f"{HEADER},{column}\n{rows}")
    for column in ("Iteration", "run_id", "Notes", "load sample", "#"):
        assert read(project, f"{HEADER},{column}\n{rows}").samples == {("b", "m"): [1, 2]}
    assert read(project, f"{HEADER},branch\nc,b,m,1,x\nd,b,m,2,y\n").commits == ["c", "d"]


def together(project, first, second, *flags):
    paths = save(project, first, "one/out"), save(project, second, "two/out")
    return Imported(project.benchreg_json("import", "--dry-run", "--commit", "v1", *flags, *paths))


@pytest.mark.parametrize("first, second, flags", [
    (hyperfine(("a 10", [1]), parameters={"n": "1"}),
     hyperfine(("a 10", [2]), parameters={"n": "10"}), []),
    (hyperfine(("a", [1])), hyperfine(("b", [2])), ["--name", "c"]),
    (google((1, {}), executable="./x"), google((2, {}), executable="./y"), []),
    ("goarch: arm\nBenchmarkA 9 1 x\n", "goarch: amd64\nBenchmarkA 9 2 x\n", []),
    ("1,,cycles,9,100.00,,\n", "2,,cycles,9,100.00,,\n", []),
], ids=range(5))
def test_files_of_one_import_that_differ(project, first, second, flags):
    name, other = together(project, first, second, *flags).benchmarks
    assert other == f"{name} #2"


@pytest.mark.parametrize("first, second, flags", [
    (hyperfine(("a", [1])), hyperfine(("a", [2])), []),
    ("a: 1\nb: 2\nBenchmarkA 9 1 x\n", "b: 2\na: 1\nBenchmarkA 9 2 x\n", []),
    ("1,,cycles,9,100.00,,\n", "2,,cycles,9,100.00,,\n", ["--name", "c"]),
], ids=range(3))
def test_files_of_one_import_that_repeat(project, first, second, flags):
    imported = together(project, first, second, *flags)
    assert list(imported.samples.values()) == [[1, 2]] and "repetitions" in imported.err


def test_what_is_read_though_it_is_unusual(project):
    assert of("x", read(project, "Benchmarking 3 things\nBenchmarklower_case 1 2 x\n")) == {
        "Benchmarklower_case": [2]}
    assert of("user_time", read(project, hyperfine(("a", [1]), user=2))) == {"a": [2]}
    assert of("e", read(project, 'done{"counter-value" : "2", "event" : "e"}\n')) == {
        "results": [2]}


GO = "BenchmarkA 9 1 ns/op\n"


@pytest.mark.parametrize("content, named", [
    (GO + "12:00:01 BenchmarkB 9 2 ns/op\n", "line 2 looks like a result of BenchmarkB"),
    (GO + "BenchmarkB 9 1,5 wins\n", "BenchmarkB"),
    (GO + "BenchmarkB 1,000 2 wins\n", "BenchmarkB"),
    (GO + "Benchmarklower 9 2\n", "Benchmarklower"),
    (GO + "   9\t 2 ns/op\n", "line 2"),
    (GO + perf("1      cycles"), "perf stat"),
    (GO + json.dumps(hyperfine(("a", [1]))), "hyperfine"),
    (google((1, {}), (2, {"name": "b_BigO", "run_name": "b", "aggregate_name": "BigO"})), "b_BigO"),
    (data_js("go", [{"name": "b", "value": 1, "unit": "ns/op\t 8 B/op"}]), "unit of 'b'"),
    (f"c,early,m,1\n{HEADER}\nc,b,m,2\n", "line 1 looks like a result of early"),
    ("1,,cycles,9,100.00,,\n2,,faults\n", "line 2"),
    (perf("1      cycles", "my app-12   2      faults"), "line 4"),
    (perf("1      cycles") + "2      cycles\n0.5 seconds time elapsed\n", "line 8"),
    ("1      cycles\n0.5 seconds time elapsed\n2      cycles\n", "last rows"),
], ids=range(14))
def test_what_is_left_out_is_named(project, content, named):
    assert named in read(project, content).err


def test_a_log_draws_no_warning(project):
    content = ("Benchmarking 3 things\nBenchmarkA\nBenchmarkA-2 \t3 rows\n    9\t 1 ns/op\n"
               "    a_test.go:7: about 5 ns/op\nPASS\n")
    assert "warning:" not in read(project, content, "--commit", "v1").err


def test_joined_tables_with_other_columns_are_refused(project):
    content = f"{HEADER}\nc,b,m,1\nbenchmark,commit,metric,value\nb,c,m,2\n"
    assert "line 3: it is a header" in refusal(project, content)


@pytest.mark.parametrize("output, metrics, caveat", [
    (json.dumps(hyperfine(("a", [1]), ("a", [2]))),
     {"a wall_time": [1, 1], "a #2 wall_time": [2, 2]}, "a #2"),
    (json.dumps({"a b": {"c": {"value": 1}}, "a": {"b c": {"value": 2}}}),
     {"a b c": [1, 1], "a b c #2": [2, 2]}, "a b c #2"),
    (GO + "BenchmarkB 9 1,5 ns/op\n", {"BenchmarkA wall_time": [1e-9, 1e-9]}, "BenchmarkB"),
], ids=range(3))
def test_a_benchmark_that_reports_its_results(project, output, metrics, caveat):
    project.write("output", output)
    project.config({"name": "micro", "command": "cat output", "results": "auto"}, warmup=0)
    benchmark = project.benchreg_json("run", "-r", 2).benchmark()
    assert {name: metric["samples"] for name, metric in benchmark["metrics"].items()} == metrics
    assert caveat in json.dumps(benchmark["caveats"])
