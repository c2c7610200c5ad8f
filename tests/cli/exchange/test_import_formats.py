"""Each tool's format but perf's and CSV, on inputs of our own."""

import json
import shutil

import pytest

from support.importing import read, read_file, refusal


def hyperfine(command="sleep 1", **more):
    return {"command": command, "mean": 1.5, "stddev": None, "user": 0.25, "system": 0.5,
            "times": [1, 2], "exit_codes": [0, 0], **more}


def test_hyperfine(project):
    imported = read(project, {"results": [hyperfine(memory_usage_byte=[9, 9], exit_codes=["0"])]})
    assert imported.samples == {("sleep 1", "wall_time"): [1, 2], ("sleep 1", "cpu_time"): [0.75],
                                ("sleep 1", "user_time"): [0.25], ("sleep 1", "sys_time"): [0.5]}


@pytest.mark.parametrize("codes", [[0, 139], [None, 0], [1, 1]])
def test_hyperfine_runs_that_failed_are_no_samples(project, codes):
    imported = read(project, {"results": [hyperfine(exit_codes=codes), hyperfine("true")]})
    assert [b["status"] for b in imported.benchmarks.values()] == ["failed", "ok"]
    assert not imported.benchmarks["sleep 1"]["metrics"]


def test_hyperfine_with_another_status_for_success(project):
    imported = read(project, {"results": [hyperfine(exit_codes=[1, 1])]}, "--expect-exit", 1)
    assert imported.metric("sleep 1", "wall_time")["samples"] == [1, 2]


def test_hyperfine_parameters_that_the_command_lacks_keep_results_apart(project):
    results = [hyperfine("make -j4", parameters={"jobs": "4", "cc": cc}) for cc in ("gcc", "tcc")]
    assert list(read(project, {"results": results}).benchmarks) == [
        "make -j4 (cc=gcc)", "make -j4 (cc=tcc)"]


@pytest.mark.skipif(not shutil.which("hyperfine"), reason="hyperfine is not installed")
def test_the_real_hyperfine(project):
    project.shell("hyperfine", "-N", "-r", 3, "--style", "none", "--export-json", "h.json", "true")
    (result,) = json.loads((project.path / "h.json").read_text())["results"]
    assert read_file(project, "h.json").metric("true", "wall_time")["samples"] == result["times"]


def row(name, time=2, unit="us", **more):
    return {"name": name, "iterations": 9, "real_time": time, "cpu_time": time / 2,
            "time_unit": unit, **more}


def aggregate(name, kind, time):
    return row(f"{name}_{kind}", time, run_name=name, run_type="aggregate", aggregate_name=kind)


def google(*rows):
    return {"context": {}, "benchmarks": rows}


def wall_times(imported):
    return {name: samples for (name, metric), samples in imported.samples.items()
            if metric == "wall_time"}


def test_google_benchmark_takes_repetitions_else_the_median_else_the_mean(project):
    imported = read(project, google(
        row("a", 990, run_type="iteration"), row("a", 1.25, "ms", run_type="iteration"),
        aggregate("a", "mean", 5), aggregate("a", "cv", 0.1),
        aggregate("b", "mean", 5), aggregate("b", "median", 4), aggregate("b", "stddev", 1),
        aggregate("c", "mean", 5),
        row("old", 1), row("old_mean", 7), row("old_stddev", 7), row("geometric_mean", 3)))
    assert wall_times(imported) == {"a": [0.00099, 0.00125], "b": [4e-6], "c": [5e-6],
                                    "old": [1e-6], "geometric_mean": [3e-6]}
    assert imported.facts("b", "cpu_time") == ([2e-6], "s", "lower")


@pytest.mark.parametrize("word", ["NaN", "-nan", "Infinity", "-Infinity", "inf"])
def test_a_number_that_is_not_finite_is_missing(project, word):
    content = json.dumps(google(row(f"is {word}", odd=0, bytes_per_second=8, hits=3)))
    imported = read(project, content.replace('"odd": 0', f'"odd": {word}'))
    assert imported.metric(f"is {word}", "odd")["status"] == "missing"
    assert imported.facts(f"is {word}", "bytes_per_second") == ([8], "bytes/s", "higher")
    assert set(imported.benchmarks[f"is {word}"]["metrics"]) == {
        "wall_time", "cpu_time", "odd", "bytes_per_second", "hits"}


def test_google_benchmark_rows_that_failed_or_were_skipped_have_no_times(project):
    imported = read(project, google(row("bad", 0, error_occurred=True, error_message="no disk"),
                                    row("off", 0, skipped=True, skip_message="no AVX")))
    assert (imported.benchmarks["bad"]["status"], imported.benchmarks["bad"]["reason"]) == (
        "failed", "no disk")
    assert wall_times(imported) == {"off": [None]}


def test_go_keeps_apart_packages_and_names_that_differ_by_a_suffix(project):
    imported = read(project, "pkg: a/x\nBenchmarkAdd 9 1 ns/op\nBenchmarkAdd-1 9 2 ns/op\n"
                             "BenchmarkAdd-1-4 9 3 ns/op\nBenchmarkAdd-1-4 9 4 ns/op\nPASS\n"
                             "pkg: a/y\nBenchmarkAdd 9 5 ns/op\n")
    assert wall_times(imported) == {
        "a/x.BenchmarkAdd": [1e-9], "a/x.BenchmarkAdd-1": [2e-9],
        "a/x.BenchmarkAdd-1-4": [3e-9, 4e-9], "a/y.BenchmarkAdd": [5e-9]}


def test_go_units(project):
    imported = read(project, "BenchmarkA 1 2 MB/s 0 B/op 3 allocs/op 6000000000 link-ns/op "
                             "7 text-bytes 8 wins\nUnit wins better=higher assume=exact\n")
    assert {name: imported.facts("BenchmarkA", name) for _, name in imported.samples} == {
        "throughput": ([2e6], "bytes/s", "higher"), "B/op": ([0], "bytes", "lower"),
        "allocs/op": ([3], "count", "lower"), "link-sec/op": ([6], "s", "lower"),
        "text-bytes": ([7], "bytes", "lower"), "wins": ([8], "wins", "higher")}
    assert imported.metric("BenchmarkA", "wins")["exact"]
    assert not imported.metric("BenchmarkA", "B/op")["exact"]


def test_go_among_logs(project):
    imported = read(project, "Benchmarking now\nBenchmark results follow\nBenchmarkA\n"
                             "BenchmarkA-2 \t 9\t 1 ns/op\n--- BENCH: BenchmarkA-2\n    a.go:3: x\n"
                             "BenchmarkB-2 \tseed: 4\n3 rows\nseed: 5\n     9\t 2 ns/op\n"
                             "BenchmarkB-2 \tseed: 6\nseed: 7\n     9\t 3 ns/op\n")
    assert wall_times(imported) == {"BenchmarkA-2": [1e-9], "BenchmarkB-2": [2e-9, 3e-9]}


def test_go_among_output_that_has_no_line_end(project):
    imported = read(project, "BenchmarkA-2 \thello 5      10\t 1 ns/op\n"
                             ".BenchmarkB-2 \t.      10\t 2 ns/op\t 4 B/op\n"
                             "1BenchmarkC-2 \t10      10\t 3 ns/op\n"
                             "BenchmarkD-2 \tone\ntwo      10\t 4 ns/op\n"
                             "BenchmarkE\n..BenchmarkE-2 \t      10\t 5 ns/op\n"
                             "#BenchmarkF-2 \t 10\t 6 ns/op\nwas BenchmarkG-2 \t 10\t 7 ns/op\n")
    assert wall_times(imported) == {f"Benchmark{name}-2": [nanoseconds / 1e9]
                                    for nanoseconds, name in enumerate("ABCDE", 1)}


def test_go_gives_no_benchmark_the_result_of_the_next(project):
    imported = read(project, "BenchmarkA-2 \tBenchmarkB-2 \t 10\t 5 ns/op\n")
    assert imported.benchmarks["BenchmarkA-2"]["status"] == "failed"


def test_go_failures(project):
    imported = read(project, "--- FAIL: BenchmarkA\nBenchmarkB-2 \t--- FAIL: BenchmarkB-2\n"
                             "BenchmarkS-2 \t--- SKIP: BenchmarkS-2\nBenchmarkC-2 \t 9\t 1 ns/op\n"
                             "BenchmarkD-2 \tpanic: oh\n\ngoroutine 1\nFAIL\n")
    assert {name: b["status"] for name, b in imported.benchmarks.items()} == {
        "BenchmarkA": "failed", "BenchmarkB-2": "failed", "BenchmarkC-2": "ok",
        "BenchmarkD-2": "failed"}


def test_go_settings_that_change_are_not_pooled_and_commits_are_followed(project):
    imported = read(project, "commit: v1\ngc: on\nBenchmarkA 1 1 ns/op\nBenchmarkB 1 2 ns/op\n"
                             "gc: off\nBenchmarkA 1 3 ns/op\ncommit: v2\nBenchmarkB 1 4 ns/op\n")
    assert wall_times(imported) == {"BenchmarkA/gc=on": [1e-9], "BenchmarkA/gc=off": [3e-9],
                                    "BenchmarkB": [2e-9, 4e-9]}
    assert imported.commits == ["v1", "v2"]


def test_bencher(project):
    imported = read(project, {
        "a": {"Latency": {"value": 2000, "lower_value": 9, "upper_value": 1},
              "throughput": {"value": 5}, "Total Bytes": {"value": 0}, "gone": {"value": None}},
        "b": [{"parameters": {"n": 1}, "measures": {"build-time": {"value": 87}}}]})
    assert imported.facts("a", "latency") == ([2e-6], "s", "lower")
    assert imported.facts("a", "throughput") == ([5], "ops/s", "higher")
    assert imported.samples["a", "Total Bytes"] == [0] and imported.samples["a", "gone"] == [None]
    assert imported.facts('b {"n":1.0}', "build-time") == ([87], "s", "lower")


def test_custom_json(project):
    content = [{"name": "a", "unit": "ms", "value": "12", "range": "± 3"},
               {"name": "a", "unit": "kB", "value": 2}, {"name": "b", "unit": "pts", "value": 3}]
    imported = read(project, content)
    assert imported.samples == {("a", "value"): [0.012], ("a", "bytes"): [2000],
                                ("b", "value"): [3]}
    assert "lower is assumed" in imported.err
    assert read(project, content, "--better", "higher").facts("b", "value")[2] == "higher"


def entry(commit, tool, *benches, date=1700000000000):
    return {"commit": {"id": commit, "message": f"On {commit}\n\nWhy.",
                       "author": {"email": "someone@example.invalid"}},
            "date": date, "tool": tool,
            "benches": [{"name": name, "value": value, "unit": unit}
                        for name, value, unit in benches]}


def data_js(**suites):
    return "window.BENCHMARK_DATA = " + json.dumps({"lastUpdate": 1, "entries": suites}, indent=2)


def test_data_js(project):
    imported = read(project, data_js(
        js=[entry("f1", "benchmarkjs", ("fib", 5, "ops/sec")),
            entry("a2", "benchmarkjs", ("fib", 6, "ops/sec")),
            entry("a2", "benchmarkjs", ("fib", 6, "ops/sec"), date=1700000060000)],
        custom=[entry("f1", "customBiggerIsBetter", ("uptime", 990, "us")),
                entry("a2", "customBiggerIsBetter", ("uptime", 1.25, "ms"))],
        cpp=[entry("a2", "googlecpp", *((f"sort{suffix}", value, "ns/iter") for suffix, value in [
            ("", 1), ("", 3), ("_mean", 2), ("_median", 2), ("_stddev", 1), ("_cv", 0.5)]))],
        go=[entry("a2", "go", ("BenchmarkA", 4, "ns/op\t  16 B/op"),
                  ("BenchmarkA - ns/op", 4, "ns/op"), ("BenchmarkA - B/op", 16, "B/op"))]) + ";\n")
    assert imported.samples == {
        ("fib", "value"): [5, 6, 6], ("uptime", "value"): [0.00099, 0.00125],
        ("sort", "value"): [1e-9, 3e-9], ("BenchmarkA", "value"): [4e-9],
        ("BenchmarkA", "bytes"): [16]}
    assert [imported.facts(name, "value")[2] for name in ("fib", "uptime", "sort")] == [
        "higher", "higher", "lower"]
    first = imported.runs[0]
    assert (first["suite"], first["commit"], first["subject"], first["started"]) == (
        "js", "f1", "On f1", "2023-11-14T22:13:20Z")
    assert len(imported.runs) == 7 and "example.invalid" not in json.dumps(imported.runs)


@pytest.mark.parametrize("saved", [
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.encode("utf-16"),
    lambda text: "[build] done\nBenchmark 1: sleep 1\n" + text,
], ids=["bom and crlf", "utf-16", "after other output"])
def test_json_as_people_save_it(project, saved):
    content = saved(json.dumps({"results": [hyperfine()]}, indent=1))
    assert read(project, content).metric("sleep 1", "wall_time")["samples"] == [1, 2]


@pytest.mark.parametrize("content, flags, message", [
    ("", [], "it is empty"),
    ("hello\n", [], "no results in a format that benchreg reads"),
    ({"other": 1}, [], "no results in a format that benchreg reads"),
    (b"PK\x03\x04\0", [], "save the sheet as CSV"),
    (b"SQLite format 3\0", [], "benchreg merge"),
    (b"a\0b\0", [], "binary or UTF-16"),
    ('{"results": [\n{"command": "a", ', [], "line 2 is not JSON"),
    ('{"results": [{"command": "a\\u0000", "times": [1]}]}', [], "so remove it"),
    ('{"results": []}\n{"results": []}', [], "one document"),
    ('{"a":' * 3000, [], "nested so deeply"),
    ({"results": []}, [], "read as hyperfine: it holds no results"),
    ({"results": [hyperfine(times=[[1]])]}, [], "result 1: each time should be a number"),
    (google(row("a", unit="furlongs")), [], "time_unit should be"),
    ({"a": {"m": {"value": 1}, "n": {}}}, [], "n of a: it should be as"),
    ([{"name": "a", "unit": "ms", "value": "1,5"}], [], "plain number"),
    (data_js(s=[entry("c1", "cargo", ("a", 1, "us")), entry("c2", "cargo", ("a", 1, "ticks"))]),
     [], "entry 2 of 's': benchmark 1: value of a is in 'ticks' here"),
    ("BenchmarkA 9 1 ns/op\nBenchmarkB 9 2", [], "cut short"),
    ("BenchmarkA 9 1 ns/op\nBenchmarkB 9 2 ns/op 3\nPASS\n", [], "line 2 should be"),
    ("goos: linux\ngoarch: arm\nPASS\n", ["--from", "go"], "holds no results"),
    ("BenchmarkA 9 1 ns/op\n", ["--from", "hyperfine"], "not in the format hyperfine"),
    ("BenchmarkA 9 1 ns/op\n", ["--from", "csv"], "it has no header"),
    ("BenchmarkA 9 1 ns/op\n", ["--from", "excel"], "--from must be one of"),
    ("BenchmarkA 9 1 ns/op\nBenchmarkB 9 1 ns/op\n", ["--name", "x"], "a file with one benchmark"),
], ids=lambda value: str(value)[:24])
def test_refusals(project, content, flags, message):
    assert message in refusal(project, content, *flags)
