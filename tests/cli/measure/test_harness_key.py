"""`harness`, where no real harness is needed. tests/full/test_harnesses.py has the rest."""

import pytest

from support.suites import UNTIMED

HARNESSES = ("go", "google-benchmark", "criterion", "pytest-benchmark")


@pytest.mark.parametrize("keys, named", [
    ({"command": "cd x && go test"}, "'cwd'"),
    ({"command": "go test -bench=A|B"}, "quote"),
    ({"results": "go"}, "'results'"),
    ({"expect_exit": 1}, "'expect_exit'"),
    ({"name": "other"}, "rename other/x"),
])
def test_what_cannot_go_with_it_is_refused(project, keys, named):
    project.config({"name": "m", "command": "go test", "harness": "go", **keys},
                   {"name": "other/x", "command": "true"})
    assert named in project.benchreg("check", status=2).err


@pytest.mark.parametrize("harness", HARNESSES)
@pytest.mark.parametrize("command", ["echo hello", "./absent"])
def test_a_command_that_is_not_the_harness_fails(project, harness, command):
    project.config({"name": "m", "command": command, "harness": harness})
    benchmark = project.benchreg_json("run", status=3).benchmark("m")
    assert benchmark["status"] == "failed" and command in benchmark["reason"]
    assert not list(project.tmp.iterdir())


def test_explain_cannot_tell_where_the_command_picks_its_work(project):
    project.config({"name": "m", "command": "cat out", "results": "go", "runs": 10,
                    "thresholds": {**UNTIMED, "BenchmarkX": "5%"}})
    for nanoseconds in (100, 200):
        project.commit({"out": f"BenchmarkX 100 {nanoseconds} ns/op\n"})
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain", status=1)
    row = outcome.comparison("BenchmarkX wall_time")
    assert "cannot tell" in row["explanation"]["note"] and not row["culprits"]
