"""The microbenchmark harnesses' own results. The files are also the fuzzer's seeds."""

import json
import re

import pytest
from pytest import approx

from support import ROOT
from support.importing import read, read_file, refusal, save
from support.pages import Page

SEEDS = ROOT / "tests/fuzz/seeds/results"
FAILED = "failed"


def times(*nanoseconds):
    return {"wall_time": [value / 1e9 for value in nanoseconds]}


# Each file's format, and what it holds.
FILES = {
    "libtest": ("libtest", {
        "bench::sum": {**times(1234567.5), "throughput": [830e6]}, "noisy": times(12),
        "breaks": FAILED, "cycles/a b": {"cycles": [77]}, "crashes": FAILED}),
    "libtest-json": ("libtest", {"sum": {**times(12.5), "throughput": [8e6]}, "breaks": FAILED,
                                 "crashes": FAILED}),
    "criterion": ("criterion", {
        "short": times(0.5), "a long name with time: in it": {**times(2500), "throughput": [3e6]},
        "bytes": {**times(2e9), "throughput": [1536]}, "counted": {"cycles": [20]},
        "panics": FAILED}),
    "criterion-json": ("criterion", {"g/a": {**times(10, 20), "throughput": [4e8, 2e8]}}),
    "pytest": ("pytest-benchmark", {
        "t.py::test_all[1]": {"wall_time": [1, 2, 4]}, "t.py::test_saved": {"cpu_time": [3]}}),
    "pytest-table": ("pytest-benchmark", {"test_é[a b]": times(2500), "test_b": times(1234500)}),
    "jmh": ("jmh", {
        "p.C.a/n=1/s=x y": {"throughput": [1000, 2000, 3000], **times(500),
                            "wall_time:gc.alloc.rate.norm": [24], "wall_time:gc.count": [9],
                            "sample_time": [1.5e-6, 4e-6]}}),
    "jmh-table": ("jmh", {
        "p.C.breaks": FAILED, "C.b": {"single_shot_time": [0.002]},
        "C.a/n=1/s=x y": {"throughput": [1234500], "throughput:gc.alloc.rate": [None]}}),
    "dotnet": ("benchmarkdotnet", {
        "N.T.A(n: 1)": {**times(1, 2), "allocated_bytes": [24], "gen0_collections": [0.25],
                        "gen1_collections": [0], "gen2_collections": [0]},
        "N.T.Old(n=2)": times(5), "N.T.Throws": FAILED}),
    "catch2": ("catch2", {
        "sort/small/one": times(1500), "sort/small/a long name that has to be wrapped here": {
            "wall_time": [90]}, "sort/small/prints": times(7), "sort/small/throws": FAILED,
        "plain/prints": times(4e6), "plain/quick": times(3e6), "plain": FAILED}),
    "catch2-xml": ("catch2", {"sort/small/a < \"b\"": times(1.5e6), "sort/throws": FAILED,
                              "sort": FAILED, "cut/short": FAILED}),
    "vitest": ("vitest", {"a.js > g > mean": times(2e6), "a.js > g > kept": times(1e6, 3e6),
                          "a.js > g > throws": FAILED}),
    "vitest-5": ("vitest", {"a.js > g > t > one": times(1e6, 3e6), "a.js > throws": FAILED,
                            "a.js > g > t > one #2": times(4e6), "broken.js": FAILED}),
    "benchmarkjs": ("benchmarkjs", {"2 x 2": {"throughput": [1234567]},
                                    "slow": {"throughput": [0.25]}, "never": FAILED}),
    "go-json": ("go", {"a.BenchmarkSum-2": {**times(5, 6), "B/op": [8, 8]},
                       "b.BenchmarkSum-2": times(7), "b.BenchmarkPanics": FAILED}),
}


def content(name):
    return (SEEDS / name).read_text()


def found(imported):
    return {name: FAILED if benchmark["status"] != "ok" else
            {metric: about.get("samples", [None]) for metric, about in benchmark["metrics"].items()}
            for name, benchmark in imported.benchmarks.items()}


def closely(expected):
    return {name: metrics if metrics == FAILED else
            {metric: approx(samples, rel=1e-12, abs=0) for metric, samples in metrics.items()}
            for name, metrics in expected.items()}


@pytest.mark.parametrize("name", FILES)
def test_each_form_is_told_by_its_content_and_read_by_its_name(project, name):
    known_as, expected = FILES[name]
    imported = read_file(project, SEEDS / name)
    assert found(imported) == closely(expected)
    assert "left out;" not in imported.err and "cannot be read" not in imported.err
    for benchmark in imported.benchmarks.values():
        for metric, about in benchmark["metrics"].items():
            better = "higher" if metric == "throughput" else "lower"
            assert "samples" not in about or about["better"] == better
    saved = "\ufeff" + content(name).replace("\n", "\r\n")
    assert found(read(project, saved, "--from", known_as)) == closely(expected)


@pytest.mark.parametrize("name", ["libtest", "criterion", "pytest-table", "jmh-table", "catch2",
                                  "benchmarkjs"])
def test_a_coloured_log_with_times_reads_the_same(project, name):
    coloured = re.sub(r"\b\d[\d.,]*", "\033[1;32m\\g<0>\033(B\033[m", content(name))
    log = "".join(f"2026-01-02T03:04:05.1234567Z {line}\n" for line in coloured.splitlines())
    assert found(read(project, log)) == closely(FILES[name][1])


def test_one_name_in_two_targets_is_two_results(project):
    imported = read(project, "test a ... bench: 1 ns/iter (+/- 0)\n" * 2)
    assert list(imported.benchmarks) == ["a", "a #2"]


def test_criterions_saved_samples_are_named_by_their_path(project):
    path = save(project, {"iters": [2, 4], "times": [10, 40]}, "criterion/g/a/new/sample.json")
    assert found(read_file(project, path)) == closely({"g/a": times(5, 10)})


def test_a_commit_message_does_not_make_a_history_a_log(project):
    entries = [{"commit": {"id": name, "message": content(name)}, "benches": [
        {"name": "a", "value": 1, "unit": "s"}]} for name in FILES]
    history = json.dumps({"lastUpdate": 1, "entries": {"s": entries}}, indent=1)
    assert list(read(project, history).benchmarks) == ["a"]


@pytest.mark.parametrize("text, message", [
    ("test a ... bench: 1 ns/iter (+/- 0)\ntest b ... bench: 1,2", "line 2 should be"),
    (content("go-json")[:200], "cut short"),
    (content("jmh-table")[:-3], "cut short"),
    ('{"reason":"benchmark-complete","id":"a","unit":"ns","measured_values":[1]}', "iterations"),
    ([{"benchmark": "a", "mode": "other", "primaryMetric": {}}], "thrpt, avgt"),
    ('"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit"\n', "-rf json"),
    ("BenchmarkDotNet v0.14.0, Debian\n| Method | Mean |\n", "--exporters json"),
    ("  name  hz  min  max  mean  p75  p99  p995  p999  rme  samples\n", "--outputJson"),
], ids=lambda value: str(value)[:24])
def test_refusals(project, text, message):
    assert message in refusal(project, text)


@pytest.mark.parametrize("text, warning", [
    ("a  time:   [1 ns 2 ns 3 ns]\nb  time:   [1 ns 2", "line 2"),
    ("a  time:   [1 ns 2 ns 3 ns]\nerror: bench failed\n", "may be missing"),
    ("running 2 tests\ntest a ... bench: 1 ns/iter (+/- 0)\n", "may be missing"),
    ("a x 1 ops/sec ±1% (5 runs sampled)\nb\xa0x\xa01\xa0ops/sec", "line 2"),
    ("a x 1 ops/sec ±1% (5 runs sampled)\nb x 1.234,5 ops/sec ±1% (5 runs sampled)", "line 2"),
])
def test_what_may_be_a_lost_result_is_a_warning(project, text, warning):
    imported = read(project, text)
    assert list(imported.benchmarks) == ["a"] and warning in imported.err


def test_under_results_a_slower_jmh_fails_and_its_allocation_rate_is_not_gated(project):
    project.config({"name": "j", "command": "cat out", "results": "jmh"}, warmup=0)
    for score in (100, 80):
        project.commit({"out": json.dumps([{
            "benchmark": "a", "mode": "thrpt",
            "primaryMetric": {"score": score, "scoreUnit": "ops/s"},
            "secondaryMetrics": {"gc.alloc.rate": {"score": score, "scoreUnit": "MB/sec"}}}])})
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", status=1)
    assert outcome.comparison("a throughput")["verdict"] == "regression"
    assert not outcome.comparison("a throughput:gc.alloc.rate")["gated"]


@pytest.mark.parametrize("text", [
    "1500000000,,user_time,1,100.00,,\n",
    '{"counter-value" : "1500000000.000000", "unit" : "", "event" : "user_time"}\n',
    " Performance counter stats for 'a':\n\n 1,500,000,000      user_time\n\n"
    " 2.0 seconds time elapsed\n"])
def test_perfs_own_times_are_nanoseconds_without_a_unit(project, text):
    imported = read(project, text)
    assert imported.facts(*imported.benchmarks, "user_time") == ([1.5], "s", "lower")


def import_history(project, suite, url=None, **top):
    entry = {"commit": {"id": "c1", "url": url}, "benches": [{"name": "a", "value": 1}]}
    project.benchreg("import", save(project, {"lastUpdate": 1, "entries": {suite: [entry]}, **top}))


def link(project, *flags):
    return Page(project.benchreg("report", *flags).out).data()["commitUrl"]


def test_commit_links_come_with_a_data_js(project):
    import_history(project, "unsafe", repoUrl="javascript:alert({commit})")
    assert link(project) is None
    import_history(project, "one", repoUrl="https://me:hunter2@example.org/a/b")
    assert link(project) == "https://example.org/a/b/commit/{commit}"
    assert "hunter2" not in str(project.sql("SELECT * FROM settings"))
    assert link(project, "--commit-url", "none") is None
    import_history(project, "other", url="https://example.org/c/d/commit/c1")
    assert link(project) is None
    assert link(project, "--suite", "other") == "https://example.org/c/d/commit/{commit}"
