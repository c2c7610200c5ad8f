"""Benchmarks that report their own results, as micro-benchmark suites do."""

import json

import pytest


def suite(project, results="go", command="cat output", **keys):
    project.config({"name": "micro", "command": command, "results": results, **keys}, warmup=0)


def go(**nanoseconds):
    return "".join(f"Benchmark{name} 9 {value} ns/op\n" for name, value in nanoseconds.items())


def compare(project, base, head, *flags, status=0):
    project.commit({"output": base})
    project.commit({"output": head})
    return project.benchreg_json("compare", "HEAD~1", "HEAD", *flags, status=status)


def verdicts(outcome):
    return {row["metric"]: row["verdict"] if row["gated"] else None
            for row in outcome.json["comparisons"]}


def run(project, status=0, runs=1):
    return project.benchreg_json("run", "-r", runs, status=status)


def test_each_inner_benchmark_gets_its_own_verdict_from_solo_rounds(project):
    suite(project, mode="tandem")
    outcome = compare(project, go(Slower=100, Faster=100, Same=100, Gone=1),
                      go(Slower=110, Faster=90, Same=101, Added=1), status=3)
    assert verdicts(outcome) == {
        "BenchmarkSlower wall_time": "regression", "BenchmarkFaster wall_time": "improvement",
        "BenchmarkSame wall_time": "unchanged", "BenchmarkGone wall_time": "failed",
        "BenchmarkAdded wall_time": "new"}
    assert outcome.comparison("BenchmarkSlower wall_time")["change"] == pytest.approx(0.1)
    assert {metric["mode"] for metric in outcome.benchmark()["metrics"].values()} == {"solo"}


@pytest.mark.slow
def test_the_inner_benchmarks_share_the_allowance_of_false_alarms(project):
    """Ten noisy rounds that all agree are proof for one result, but luck for one of 200."""
    suite(project, command="echo >>$TMPDIR/n; ROUND=$(wc -l <$TMPDIR/n) sh output")
    for others, verdict, status in [(0, "regression", 1), (199, "inconclusive", 0)]:
        base, head = (f"echo BenchmarkA 9 $((100 + {slope} * ROUND)) ns/op\n"
                      f"seq -f 'BenchmarkN%g 9 1 ns/op' {others}\n" for slope in (0, 2))
        outcome = compare(project, base, head, "-r", 10, status=status)
        assert outcome.comparison("BenchmarkA wall_time")["verdict"] == verdict


def test_thresholds_name_a_result_an_inner_benchmark_a_glob_or_a_metric(project):
    suite(project, thresholds={"BenchmarkA wall_time": "5%", "BenchmarkB": "off",
                               "BenchmarkC*": "5%", "wall_time": "20%"})
    outcome = compare(project, go(A=100, B=100, C2=100, D=100), go(A=110, B=110, C2=110, D=110),
                      status=1)
    assert {name.split()[0]: verdict for name, verdict in verdicts(outcome).items()} == {
        "BenchmarkA": "regression", "BenchmarkB": None, "BenchmarkC2": "regression",
        "BenchmarkD": "unchanged"}
    suite(project)
    project.benchreg("compare", "HEAD~1", "HEAD", "--threshold", "15%")


def test_a_result_with_no_known_direction_is_gated_only_once_it_has_one(project):
    base, head = (json.dumps([{"name": "a", "unit": "wins", "value": n}]) for n in (100, 150))
    suite(project, "auto")
    assert verdicts(compare(project, base, head, "-r", 12)) == {"a value": None}
    suite(project, {"better": "higher"})
    assert verdicts(compare(project, base, head)) == {"a value": "improvement"}


def test_run_judges_against_history_and_confirms(project):
    suite(project)
    project.commit({"output": go(A=100, B=100)})
    project.benchreg("run")
    project.commit({"output": go(A=100, B=200)})
    outcome = project.benchreg_json("run", status=1)
    assert verdicts(outcome) == {"BenchmarkA wall_time": "unchanged",
                                 "BenchmarkB wall_time": "regression"}
    assert len(outcome.json["runs"]) == 3


def test_repetitions_in_one_process_are_one_sample(project):
    project.write("output", go(A=1) + go(A=2) + go(A=9))
    suite(project)
    metrics = run(project, runs=2).benchmark()["metrics"]
    assert {name: metric["samples"] for name, metric in metrics.items()} == {
        "BenchmarkA wall_time": [2e-9, 2e-9]}


def test_a_result_that_only_some_runs_have_is_missing(project):
    project.write("output", go(A=1, Early=1))
    project.write("later", go(A=1, Late=1))
    suite(project, command="cat output; cp later output")
    metrics = run(project, runs=3).benchmark()["metrics"]
    assert [metric["status"] for metric in metrics.values()] == ["ok", "missing", "missing"]


@pytest.mark.parametrize("command, results, more", [
    ("cat output >&2; echo chatter", "auto", {}),
    ("cat output; yes chatter | head -n 300000", "go", {"output": "null"}),
    ("cp output $TMPDIR/out", {"file": "$TMPDIR/out"}, {}),
    ("cp -p output out", {"format": "go", "file": "out"}, {}),
])
def test_results_come_from_either_stream_or_from_a_file(project, command, results, more):
    project.write("output", go(A=5))
    suite(project, results, command, **more)
    assert run(project, runs=3).metric("BenchmarkA wall_time")["samples"] == [5e-9] * 3


@pytest.mark.slow
@pytest.mark.parametrize("command, results, reason", [
    ("echo chatter", "go", "read as go test -bench: it holds no results"),
    ("cat output", "hyperfine", "not in the format hyperfine"),
    ("true", {"file": "absent"}, "it left no results in absent"),
    ("true", {"file": "output"}, "the results there are old"),
    ("cat output; echo '--- FAIL: BenchmarkB'", "go", "BenchmarkB failed"),
    ("seq -f 'BenchmarkN%g 1 1 ns/op' 2001", "go", "limit of 2000 results"),
    ("head -c 17000000 /dev/zero", "go", "limit of 16 MiB"),
])
def test_a_run_without_good_results_fails(project, command, results, reason):
    project.write("output", go(A=5))
    suite(project, results, command)
    assert reason in run(project, status=3).err


def test_the_key_is_checked_inherited_and_can_be_turned_off(project):
    for results, message in [("goo", "did you mean 'go'"), ({"fil": "x"}, "did you mean 'file'")]:
        suite(project, results)
        assert message in project.benchreg("check", status=2).err
    project.write("output", go(A=5))
    project.config({"name": "inner", "command": "cat output"},
                   {"name": "outer", "command": "true", "results": "off"}, results="go")
    outcome = run(project)
    assert list(outcome.benchmark("inner")["metrics"]) == ["BenchmarkA wall_time"]
    assert "cpu_time" in outcome.benchmark("outer")["metrics"]


def test_the_most_results_that_a_run_may_report_can_be_exchanged(project):
    suite(project, command="seq -f 'BenchmarkN%g 1 1 ns/op' 2000")
    document = project.write("result.json", run(project).out)
    copy = ("--db", project.outside / "copy.db")
    project.benchreg("merge", document, *copy)
    assert len(project.benchreg("export", *copy).benchmark()["metrics"]) == 2000
