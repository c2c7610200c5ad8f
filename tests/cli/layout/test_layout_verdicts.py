"""Verdicts over code layouts. The program's luck is made up, so no machine's quirks are needed."""

import json

import pytest

from support.documents import exported
from support.suites import UNTIMED, caveats_in

# It spins for a CPU time that depends on where `hot` lies in its cache line.
PROGRAM = r"""
    #include <stdint.h>
    #include <stdio.h>
    #include <time.h>
    void spare(void) { __asm__(".skip %(spare)d"); }
    __attribute__((noinline)) void hot(long microseconds) {
        while (clock() < microseconds)
            for (volatile int i = 0; i < 30000; i++) {}
    }
    int main(void) {
        long cost = %(work)d + ((uintptr_t)hot / 16 %% 4 == 0 ? 80 : 0);
        hot(cost * %(microseconds)d);
        printf("cost %%ld at %%d\n", cost, (int)((uintptr_t)hot / 16 %% 4));
        return %(status)s;
    }
    """
BUILD = "cc -O1 -fno-toplevel-reorder -falign-functions=16 -o app app.c"
COST = {"cost": {"regex": r"cost (\d+)"}}


class Shifting:
    """A repository whose commits put `hot` in the slow place, or not."""

    def __init__(self, project, command="./app", **keys):
        self.project = project
        project.write(".gitignore", "app\n")
        project.write("app.c", self.source(16, 1000))
        project.shell(*BUILD.split())
        place = int(project.shell("./app").split()[-1])
        self.slow = 16 + 16 * (-place % 4)
        keys = {"metrics": COST, "thresholds": {**UNTIMED, "cost": "2%"}, **keys}
        project.config({"name": "app", "command": command, **keys}, build=BUILD)

    @staticmethod
    def source(spare, work, status="0", microseconds=20):
        return PROGRAM % {"spare": spare, "work": work, "status": status,
                          "microseconds": microseconds}

    def commit(self, shift, work=1000, **options):
        """With a shift of 0 modulo 4, the binary as built is 8% slower."""
        return self.project.commit({"app.c": self.source(self.slow + 16 * shift, work, **options)})

    def compare(self, *flags, **options):
        return self.project.benchreg_json("compare", "HEAD~1", "HEAD", *flags, **options)


@pytest.mark.slow
def test_a_shift_is_a_regression_only_as_built(project):
    repository = Shifting(project)
    repository.commit(1)
    repository.commit(4)
    before = project.state()
    # The same code runs on both sides, so this may stop before it has seen every alignment.
    assert repository.compare().comparison("cost")["verdict"] == "unchanged"
    cost = repository.compare("--layouts=4", "-r4").comparison("cost")
    assert (cost["change"], cost["layouts"]) == (pytest.approx(0, abs=1e-9), 4)
    cost = repository.compare("--layouts=off", status=1).comparison("cost")
    assert (cost["change"], cost["layouts"]) == (pytest.approx(0.08), 1)
    assert "layout_spread" not in cost and project.state() == before


@pytest.mark.slow
def test_more_work_is_not_hidden_by_a_lucky_binary(project):
    repository = Shifting(project)
    repository.commit(0)
    repository.commit(1, work=1040)
    cost = repository.compare(status=1).comparison("cost")
    assert cost["change"] == pytest.approx(0.04, abs=0.002)
    assert repository.compare("--layouts=off").comparison("cost")["verdict"] == "improvement"


@pytest.mark.slow
def test_the_spread_and_the_luck_are_shown_and_stored(project):
    repository = Shifting(project, mode="tandem")
    repository.commit(1, work=200, microseconds=130)
    repository.commit(4, work=201, microseconds=130)
    outcome = repository.compare("--layouts=8", status=None)
    time = outcome.comparison("cpu_time")
    assert time["layouts"] == 8
    assert time["layout_spread"] == pytest.approx(0.17, abs=0.08)
    assert time["layout_luck"] == pytest.approx(0.29, abs=0.12)
    assert time["change_as_built"] == pytest.approx(0.4, abs=0.15)
    stored = exported(project)[-1]["benchmarks"][0]
    assert all(stored[key] == time[key]
               for key in ("layouts", "layout_spread", "layout_luck", "change_as_built"))
    shown = project.benchreg("compare", "--stored", "-v", "HEAD~1", "HEAD", status=None).out
    assert "unlucky" in shown


@pytest.mark.slow
@pytest.mark.parametrize("runs, flags, expected", [
    (12, ["--layouts=4"], 4), (3, [], 3), (1, [], 1), (3, ["--layouts=1"], 1)])
def test_how_many_layouts(project, runs, flags, expected):
    repository = Shifting(project, runs=runs)
    repository.commit(1, work=10)
    repository.commit(1, work=11)
    assert repository.compare(*flags, status=None).comparison("cost")["layouts"] == expected


@pytest.mark.slow
@pytest.mark.parametrize("keys, problem", [
    ({}, None), ({"prepare": "strip -o lean app"}, "app is read as well as run"),
    ({"command": "strip -o lean app"}, "app is read, and sizes")])
def test_sizes_are_those_of_the_users_build(project, keys, problem):
    metrics = {"size": {"file_size": "lean" if keys else "app"}}
    repository = Shifting(project, metrics=metrics, runs=4, thresholds=UNTIMED, **keys)
    repository.commit(1, work=10)
    repository.commit(1, work=11)
    outcome = repository.compare()
    as_built = repository.compare("--layouts=off")
    assert outcome.metric("size")["samples"] == as_built.metric("size")["samples"]
    assert outcome.comparison("cpu_time")["layouts"] == (1 if problem else 4)
    assert (problem or "none") in caveats_in(outcome).get("one-layout", "none")


@pytest.mark.slow
def test_a_program_that_breaks_when_relinked_is_measured_as_built(project):
    repository = Shifting(project, runs=5)
    repository.commit(1, work=100, status="cost != 100")
    repository.commit(1, work=200, status="cost != 200")
    outcome = repository.compare(status=1)
    cost = outcome.comparison("cost")
    assert (cost["verdict"], cost["layouts"], cost["evidence"]) == ("regression", 1, 5)
    assert outcome.metric("cost")["samples"] == [200] * 5 and "one-layout" in caveats_in(outcome)


@pytest.mark.slow
def test_a_program_that_fails_now_and_then_is_not_excused(project):
    repository = Shifting(project, runs=5, mode="interleaved", command="sh check")
    project.write("check", "./app")
    repository.commit(1, work=10)
    project.write("check", "./app && echo >> $TMPDIR/runs && [ $(wc -l < $TMPDIR/runs) != 4 ]")
    repository.commit(1, work=11)
    assert repository.compare(status=3).json["verdict"] == "failed"


def test_versus_says_that_it_cannot_relink(project):
    Shifting(project)
    project.shell("cp", "app", "other")
    for head, warned in (("./other", True), ("./app again", False)):
        outcome = project.benchreg_json("versus", "-r2", "./app", head, status=None)
        assert ("one-layout" in caveats_in(outcome)) == warned


@pytest.mark.slow
def test_bisect_passes_over_the_commits_that_only_shift(project):
    repository = Shifting(project, mode="interleaved", thresholds={**UNTIMED, "cost": "5%"})
    hashes = [repository.commit(shift, work=work) for shift, work in
              ((1, 100), (4, 100), (5, 120), (8, 120), (9, 120))]
    assert project.benchreg_json("bisect", hashes[0], "HEAD").json["culprit"] == hashes[2]


@pytest.mark.slow
def test_explain_names_a_function_in_every_layout(project):
    repository = Shifting(project, thresholds={"cost": "off"})
    repository.commit(1)
    repository.commit(2, work=2000)
    time = repository.compare("--explain", status=1).comparison("cpu_time")
    assert time["layouts"] > 1 and time["culprits"][0]["function"] == "hot"


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "watch"])
def test_a_step_that_is_layout_is_labelled_and_notifies_no_one(project, receiver, command):
    repository = Shifting(project, mode="tandem", runs=8)
    config = json.loads((project.path / "benchreg.yaml").read_text())
    project.write("benchreg.yaml", json.dumps({**config, "notify": [{"url": receiver.url}]}))
    for number in range(12):
        repository.commit(1 if number < 6 else 4, work=300)
        if command == "run":
            project.benchreg("run")
    if command == "watch":
        project.benchreg("watch", "--once", "--remote", project.path, "--branch", "main")
    (step,) = project.benchreg_json("changes", "--metric", "cost").json["changes"]
    assert (step["layout"], step["refuted"], step["alerts"]) == (True, True, False)
    assert "code layout" in project.benchreg("changes", "--metric", "cost").out
    assert not receiver.requests
