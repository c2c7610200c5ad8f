"""A program's own counts as metrics: the meters calls, llvm and ghc share all of this."""

import pytest

from support.exact import column, compile_source, run_example
from support.suites import Tally, caveats_in

PROGRAM = """
    #include <stdlib.h>
    void steady(void) {}
    void moving(void) {}
    int main(int argc, char **argv) {
        for (int i = 0; i < 9999; i++) steady();
        for (int i = atoi(argv[1]); i > 0; i--) moving();
    }"""
BUILD = "cc -finstrument-functions program.c -o program"


def commit_calls(project, *counts, **keys):
    project.write("program.c", PROGRAM)
    project.write(".gitignore", "program\n")
    project.config({"name": "bench", "command": "./program $(cat count)", "meter": "calls", **keys},
                   build=BUILD)
    for count in counts:
        project.commit({"count": count})


def test_compare_gates_on_calls_and_names_the_function(project):
    commit_calls(project, 10000, 10200)
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain", status=1)
    calls = outcome.comparison("calls")
    assert (calls["base"], calls["head"], calls["gated"]) == (20000, 20200, True)
    assert [culprit["function"] for culprit in calls["culprits"]] == ["moving"]
    assert list(outcome.benchmark()["metrics"]) == ["calls"]
    assert outcome.metric("calls")["samples"] == [20200] * 3


@pytest.mark.slow
def test_the_threshold_is_half_a_percent_unless_set(project):
    commit_calls(project, 10000, 10080)
    assert project.benchreg_json("compare", "HEAD~1", "HEAD").json["verdict"] == "unchanged"
    for threshold in ("0.1%", "calls=0.1%"):
        project.benchreg("compare", "HEAD~1", "HEAD", "--threshold", threshold, status=1)


@pytest.mark.slow
def test_run_judges_counts_against_history(project):
    commit_calls(project, 100)
    project.benchreg("run")
    project.commit({"count": 500})
    calls = project.benchreg_json("run", status=1).comparison("calls")
    assert (calls["base"], calls["head"]) == (10100, 10500)


def test_one_functions_calls_are_a_metric(project):
    commit_calls(project, 10, 11, metrics={"moves": {"calls": "mov*"}, "gone": {"calls": "old"}})
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", status=1)
    assert outcome.comparison("calls")["verdict"] == "unchanged"
    assert (outcome.comparison("moves")["base"], outcome.comparison("moves")["head"]) == (10, 11)
    assert outcome.metric("gone")["status"] == "missing"


def test_counts_that_vary_are_not_taken_as_exact(project):
    compile_source(project, "program.c", PROGRAM, "cc", "-finstrument-functions")
    sides = [Tally(project, name) for name in ("base", "head")]
    base, head = (f"{tally.command}; ./program $(( ($(wc -l < {tally.path}) + {shift}) % 2 * 999 ))"
                  for shift, tally in enumerate(sides))
    outcome = project.benchreg_json("versus", "--meter", "calls", "--warmup", 0, "--budget", "0.3s",
                                    base, head)
    assert set(outcome.metric("calls")["samples"]) == {10000, 10999}
    assert outcome.json["verdict"] == "inconclusive"


def test_a_build_that_counts_nothing_has_no_zero(project):
    outcome = project.benchreg_json("versus", "--meter", "calls", "true", "true", status=2)
    assert outcome.metric("calls")["status"] == "missing"
    assert "-finstrument-functions" in outcome.metric("calls")["reason"]


def test_a_metric_of_calls_needs_such_a_meter(project):
    commit_calls(project, 1, meter="rusage", runs=1, metrics={"moves": {"calls": "moving"}})
    assert "needs the meter" in caveats_in(project.benchreg_json("run"))["not-measured"]


def test_a_metric_may_not_take_a_name_of_the_meters(project):
    commit_calls(project, 1, metrics={"calls": {"calls": "moving"}})
    assert "another name" in project.benchreg("run", status=2).err


def test_c_hooks(project):
    outcome = run_example(project, "c-hooks.yaml")
    assert outcome.metric("calls", "sieve")["mean"] == 2262 + 2
    divisions = outcome.metric("divisions", "division")["mean"]
    assert column(project.benchreg_json("profile", "division").json)["divides"] == divisions > 0
