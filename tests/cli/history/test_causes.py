"""Explanations are stored, and then say why a step happened."""

import json

import pytest

from support import counted

WHY = "leaf +100 (called by the changed walk)"


@pytest.fixture
def commits(project):
    counted.configure(project)
    return counted.commit_steps(project, 100, 100, 200, 200)


def steps_in(project, *flags):
    steps = project.benchreg_json("changes", "--metric", "calls", *flags).json["changes"]
    return [(step["commit"], [(cause["function"], cause["delta"], cause["against"])
                              for cause in step["causes"]])
            for step in steps]


@pytest.mark.slow
def test_a_comparison_explains_its_step_in_every_view_and_after_a_merge(project, commits):
    project.benchreg("compare", commits[1], commits[2], status=1)
    assert steps_in(project) == [(commits[2], [])]
    project.benchreg("compare", commits[1], commits[2], "--explain", status=1)
    project.benchreg("compare", commits[0], commits[3], "--explain", status=1)
    narrowest = [(commits[2], [("leaf", 100, commits[1])])]
    assert steps_in(project) == narrowest
    assert WHY in project.benchreg("changes").out
    assert WHY in project.benchreg("changes", "--format", "csv").out
    project.benchreg("report", "-o", "report.html")
    assert WHY in (project.path / "report.html").read_text()

    whole = project.benchreg("export").json
    project.write("whole.json", json.dumps(whole))
    bare = project.benchreg("export").json
    for run in bare["runs"]:
        run["benchmarks"][0].pop("causes", None)
    project.write("bare.json", json.dumps(bare))
    for index, order in enumerate((("bare.json", "whole.json"), ("whole.json", "bare.json"))):
        project.benchreg("merge", "--db", f"{index}.db", *order)
        assert steps_in(project, "--db", f"{index}.db") == narrowest
        assert project.benchreg("export", "--db", f"{index}.db").json == whole


@pytest.mark.slow
def test_a_comparison_across_two_steps_explains_neither(project):
    counted.configure(project)
    commits = counted.commit_steps(project, 100, 200, 400)
    project.benchreg("compare", commits[0], commits[1], status=1)
    project.benchreg("compare", commits[0], commits[2], "--explain", status=1)
    assert steps_in(project) == [(commits[1], []), (commits[2], [])]


@pytest.mark.slow
def test_run_explains_what_it_confirms(project, receiver):
    counted.configure(project, notify=[{"url": receiver.url, "format": "discord"}])
    (base,) = counted.commit_steps(project, 100)
    project.benchreg("run", "--explain")
    (head,) = counted.commit_steps(project, 200)
    outcome = project.benchreg_json("run", "--explain", status=1)
    assert outcome.comparison("calls")["culprits"][0]["function"] == "leaf"
    assert steps_in(project) == [(head, [("leaf", 100, base)])]
    (message,) = (request.json["embeds"][0]["description"] for request in receiver.requests)
    assert "chiefly in `leaf`" in message and "called by the changed `walk`" in message


@pytest.mark.slow
def test_bisect_explains_its_culprit(project, commits):
    out = project.benchreg("bisect", commits[0], commits[3], "--explain").out
    assert f"leaf is called by walk, which the diff changes, at work.c:{counted.LOOP_LINE}" in out
    assert steps_in(project) == [(commits[2], [("leaf", 100, commits[1])])]


@pytest.mark.slow
def test_watch_explains_what_it_announces(project, commits, receiver):
    project.git("clone", "-q", "--bare", ".", project.outside / "remote.git")
    project.benchreg("watch", "--once", "--explain", "--remote", project.outside / "remote.git",
                     "--branch", project.git("branch", "--show-current"), "--webhook", receiver.url,
                     status=1)
    (notice,) = (request.json for request in receiver.requests)
    assert notice["culprit"] == commits[2]
    assert notice["data"]["comparisons"][0]["culprits"][0]["function"] == "leaf"
    assert steps_in(project) == [(commits[2], [("leaf", 100, commits[1])])]
