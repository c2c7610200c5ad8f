"""What was not judged does not pass."""

import pytest

from support.suites import UNTIMED, caveats_in, commit_size, commit_sizes, sized, untimed

ENDS = ("HEAD~1", "HEAD")


def lose_the_file(project):
    project.git("rm", "-q", "data")
    return project.commit()


@pytest.mark.slow
def test_a_lost_metric_fails_in_every_way_of_judging(project):
    commit_sizes(project, 100)
    project.benchreg("run")
    lose_the_file(project)
    for command in [("run", "--no-confirm"), ("run",), ("compare", "--stored", *ENDS),
                    ("compare", *ENDS), ("compare", "--stored", *ENDS)]:
        lost = project.benchreg_json(*command, status=3).comparison("size")
        assert (lost["verdict"], lost["base"], lost["head"]) == ("failed", 100, None)
    project.benchreg("compare", *ENDS, "--shard", "1/1", "-o", project.outside / "1.json", status=3)
    assert "failed: bench size" in project.benchreg("merge", project.outside / "1.json",
                                                    status=3).out
    project.benchreg("compare", *ENDS, "--threshold", "size=off")


def test_bisect_finds_where_a_metric_was_lost(project):
    good, *_ = commit_sizes(project, 100, 100, 100)
    culprit = lose_the_file(project)
    project.commit()
    found = project.benchreg("bisect", good, project.commit())
    assert culprit[:10] in found.out.strip().splitlines()[-1]


def test_an_inner_result_that_is_gone_fails_until_the_config_lets_it_go(project):
    benchmark = {"name": "micro", "command": "cat out", "results": "go", "runs": 6}
    project.config(benchmark)
    project.commit({"out": "BenchmarkA 1 5 ns/op\nBenchmarkB 1 5 ns/op\n"})
    project.benchreg("run")
    project.commit({"out": "BenchmarkA 1 5 ns/op\n"})
    for command in [("run",), ("compare", *ENDS)]:
        outcome = project.benchreg_json(*command, status=3)
        assert outcome.comparison("BenchmarkB wall_time")["verdict"] == "failed"
    project.config({**benchmark, "thresholds": {"BenchmarkB": "off"}})
    project.benchreg("compare", *ENDS)


def uncountable(project, make):
    """Gates an event that few machines have."""
    event = "stalled-cycles-backend"
    if project.benchreg_json("stat", "-e", event, "--", "true").metric(event)["status"] == "ok":
        pytest.skip(f"this machine counts {event}")
    project.config(make(events=[event], thresholds={**UNTIMED, event: "1%"}))
    commit_size(project, 1)
    commit_size(project, 1)
    return event


@pytest.mark.slow
def test_a_named_gate_that_cannot_be_counted_is_open_in_every_format(project):
    event = uncountable(project, sized)
    project.benchreg("run", "--strict", status=4)
    for name in ("text", "markdown", "json", "csv", "junit", "html"):
        out = project.benchreg("compare", *ENDS, "--strict", "--format", name, status=4).out
        assert event in out and "inconclusive" in out


def test_with_no_usable_gate_it_is_an_error(project):
    event = uncountable(project, untimed)
    for command in [("run",), ("compare", *ENDS)]:
        assert event in project.benchreg(*command, status=2).err


@pytest.mark.parametrize("metric", ["instructions", "mallocs"])
def test_a_threshold_needs_a_meter_that_can_give_its_metric(project, metric):
    project.config(untimed(meter="rusage", metrics={"mallocs": {"calls": "malloc"}},
                           thresholds={metric: "1%"}))
    assert "nothing measures it" in project.benchreg("check", status=2).err


def test_a_head_that_leaves_its_work_behind_is_not_cleared(project):
    project.config(sized(command="sh work"))
    project.commit({"data": "xx", "work": "true"})
    project.benchreg("run")
    project.commit({"data": "x", "work": "sleep 60 &"})
    for command in [("run", "--no-confirm"), ("compare", *ENDS)]:
        project.benchreg(*command, "--strict", status=4)


@pytest.mark.slow
def test_strict_passes_what_had_no_past_but_not_a_base_that_failed(project):
    project.config(sized(command="grep -q x data"))
    project.commit({"data": "y"})
    project.benchreg("run", status=3)
    project.commit({"data": "x"})
    for command in [("run",), ("compare", *ENDS)]:
        assert project.benchreg_json(*command, "--strict", status=4).json["verdict"] == "new"
    project.benchreg("compare", *ENDS)
    project.benchreg("run", "--strict", "--db", project.outside / "first.db")


@pytest.mark.slow
@pytest.mark.parametrize("scarce", ["--total-budget", "--budget"])
def test_a_large_change_is_settled_past_the_budget(project, scarce):
    project.config(*(untimed("cat cost", f"b{i}", runs="adaptive", mode="interleaved",
                             metrics={"n": {"regex": r"(\d+)"}}) for i in range(6)))
    project.commit({"cost": 100})
    project.benchreg("run", "-r", 1)
    project.commit({"cost": 200})
    for command in [("run",), ("compare", *ENDS)]:
        outcome = project.benchreg_json(*command, scarce, "1ms", status=1)
        for name in (f"b{i}" for i in range(6)):
            row = outcome.comparison("n", name)
            assert (row["verdict"], row["mode"]) == ("regression", "interleaved")
            assert "over-budget" in caveats_in(outcome, name)


@pytest.mark.parametrize("meter", ["cachegrind", "calls", "llvm", "ghc"])
def test_a_harness_that_picks_its_iterations_is_not_counted(project, meter):
    project.config({"name": "micro", "command": "true", "results": "go"}, build="touch built")
    assert "results: off" in project.benchreg("run", "--meter", meter, status=2).err
    assert not (project.path / "built").exists()
