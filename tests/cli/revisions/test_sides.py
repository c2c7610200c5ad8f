"""More than two sides: their roles, their ranking, and every way of showing and storing them."""

import csv
import io
import json
import random
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import pytest

from support import ROOT
from support.documents import benchmark, exported, merge_runs, metric, run, write_document
from support.pages import HOSTILE, Page
from support.shards import NAMES, commit_suite
from support.stand_in_slurm import StandInSlurm
from support.suites import commit_sizes, sized
from support.verdicts import hook

SIDES = ["HEAD~3", "HEAD~2", "HEAD~1", "HEAD"]
ROLES = list(zip(["base", "head", "head", "head"], SIDES))
RANKING = [("HEAD~1", 1, False), ("HEAD~3", 2, False), ("HEAD", 2, True), ("HEAD~2", 4, False)]
VERDICTS = {"HEAD~2": "regression", "HEAD~1": "improvement", "HEAD": "unchanged"}


def roles(runs):
    return [(each["role"], each["side"]) for each in runs]


def ranks(document, name="bench"):
    (ranking,) = [each for each in document["rankings"] if each["benchmark"] == name]
    return [(side["side"], side["rank"], side["tied"]) for side in ranking["sides"]]


def verdicts(document, name="bench"):
    return {row["side"]: row["verdict"] for row in document["comparisons"]
            if row["gated"] and row["benchmark"] == name}


@pytest.fixture
def four(project):
    commit_sizes(project, 100, 150, 50, 100)
    return project.benchreg_json("compare", *SIDES, status=1).json


def test_sides_are_named_ranked_and_stored(project, four):
    assert roles(four["runs"]) == roles(exported(project)) == ROLES
    assert verdicts(four) == VERDICTS and ranks(four) == RANKING
    assert [(side["value"], side["change"]) for side in four["rankings"][0]["sides"]] == [
        (50, 0), (100, 1), (100, 1), (150, 2)]
    for name, command in (("all.json", "merge"), ("all.csv", "import")):
        project.benchreg("export", "-o", project.outside / name)
        project.benchreg(command, "--db", project.outside / f"{name}.db", project.outside / name)
        assert roles(exported(project, "--db", project.outside / f"{name}.db")) == ROLES
    assert project.benchreg("export", "--format", "bencher").json["bench"]["size"]["value"] == 100


def test_stored_sides_are_judged_again_in_any_order(project, four):
    before = exported(project)
    again = project.benchreg_json("compare", "--stored", *SIDES, status=1).json
    assert verdicts(again) == VERDICTS and ranks(again) == RANKING
    heads = project.benchreg_json("compare", "--stored", "HEAD~2", "HEAD~1", "HEAD~3")
    assert roles(heads.json["runs"]) == [("base", "HEAD~2"), ("head", "HEAD~1"), ("head", "HEAD~3")]
    assert all(row["mode"] != "history" for row in heads.json["comparisons"])
    (project.outside / "heads.json").write_text(heads.out)
    project.benchreg("merge", project.outside / "heads.json")
    assert roles(exported(project)) == roles(before)


@pytest.mark.slow
def test_runs_of_their_own_are_ranked_by_exact_values(project):
    for commit in commit_sizes(project, 100, 150, 50, 100):
        project.git("checkout", "-q", commit)
        project.benchreg("run", "--no-confirm", status=None)
    document = project.benchreg_json("compare", "--stored", *SIDES, status=1).json
    assert verdicts(document) == VERDICTS and ranks(document) == RANKING
    assert not document["rankings"][0]["paired"]
    assert roles(exported(project)) == [("single", None)] * 4


@pytest.mark.slow
def test_every_format_names_the_sides(project, four):
    def written(form):
        return project.benchreg("compare", "--stored", *SIDES, "--format", form, status=1).out

    rows = [row for row in csv.DictReader(io.StringIO(written("csv"))) if row["gated"] == "true"]
    assert {row["side"]: (row["rank"], row["base_rank"]) for row in rows} == {
        "HEAD~2": ("4", "2"), "HEAD~1": ("1", "2"), "HEAD": ("2", "2")}
    cases = {case.get("classname"): case[0].tag
             for case in ElementTree.fromstring(written("junit")).iter("testcase")}
    assert [cases[f"bench [{side}]"] for side in SIDES[1:]] == ["failure", *["system-out"] * 2]
    markdown = written("markdown").replace("\\", "")
    for text in (written("text"), markdown, Page(written("html")).text):
        assert "regression: bench [HEAD~2] size +50" in text
        ranking = text[text.index("Ranking, best first"):]
        assert ranking.index("HEAD~1") < ranking.index("HEAD~3") < ranking.index(
            "cannot be told") < ranking.index("HEAD~2")
    assert "Ranking" not in project.benchreg("compare", "--stored", "HEAD~3", "HEAD").out


def test_a_side_that_fails_comes_last(project):
    commit_sizes(project, 100, 1, 50)
    project.config(sized(command="test $(wc -c < data) != 1"))
    document = project.benchreg_json("compare", *SIDES[1:], status=3).json
    assert [(side["side"], side["status"], side["rank"], side["value"])
            for side in document["rankings"][0]["sides"]] == [
        ("HEAD", "ok", 1, 50), ("HEAD~2", "ok", 2, 100), ("HEAD~1", "failed", None, None)]


def test_names_stay_text(project):
    commands = [f"true '{name}'" for name in HOSTILE[:2]] + ["true '|*a*@here'\n: '\x1b[2J'"]

    def written(form):
        return project.benchreg("versus", *commands, "-r", 1, "--explain=never", "--format", form,
                                status=None).out

    document = written("json")
    assert [each["side"] for each in json.loads(document)["runs"]] == commands
    page = Page(written("html"))
    assert commands[1] in page.text and not page.count("img")
    assert not any("alert" in script for script in page.blocks.values())
    markdown = written("markdown")
    assert "|*a*" not in markdown and "<script>" not in markdown
    assert "\x1b" not in markdown + written("text")
    ElementTree.fromstring(written("junit"))
    (project.outside / "result.json").write_text(document)
    hook(project, url="http://127.0.0.1:1/", format="slack")
    message = project.benchreg("notify", "--dry-run", project.outside / "result.json").out
    assert "best first" in message and "<script>" not in message and "@here" not in message


@pytest.mark.slow
def test_each_head_is_announced_once(project, receiver):
    commit_sizes(project, 100, 150, 100, 100, notify=[{"url": receiver.url}])
    for _ in range(2):
        project.benchreg("compare", "HEAD~3", "HEAD~2", "HEAD", status=1)
    project.benchreg("compare", "HEAD~3", "HEAD~2", status=1)
    (request,) = receiver.requests
    assert ranks(json.loads(request.body)["data"])[-1] == ("HEAD~2", 3, False)


def timed_sitting(project, commits, levels, better="lower"):
    """Shared noise dwarfs the differences, so only pairing can see them."""
    generator = random.Random(1)
    noise = [generator.uniform(1, 2) for _ in range(40)]
    merge_runs(project, *(
        run(f"side{i}", commit, benchmark(stop="fixed", metrics={"cpu_time": metric(
            *(level * each * generator.gauss(1, 0.003) for each in noise), better=better)}),
            sitting="one", role="head" if i else "base", side=str(i))
        for i, (commit, level) in enumerate(zip(commits, levels))))


@pytest.mark.parametrize("better, order", [("lower", [1, 2, 2, 4]), ("higher", [4, 2, 2, 1])])
def test_two_heads_are_told_apart_by_their_shared_rounds(project, better, order):
    timed_sitting(project, [project.commit() for _ in SIDES], [0.97, 1, 1, 1.02], better)
    document = project.benchreg_json("compare", "--stored", *SIDES, status=None).json
    found = {side: rank for side, rank, _ in ranks(document)}
    assert [found[side] for side in SIDES] == order


def test_any_two_sides_confirm_a_step(project):
    commits = [project.commit() for _ in range(12)]
    merge_runs(project, *(run(commit, commit, benchmark(cpu_time=(1.48, 1.5, 1.52)))
                          for commit in commits[:-1]))
    # The pair that spans the step is not next to each other, and the base is not in it.
    timed_sitting(project, ["f" * 40, commits[-2], "e" * 40, commits[-1]], [1, 1, 1, 1.5])
    (step,) = project.benchreg_json("changes", status=None).json["changes"]
    assert step["confirmed"] and step["change"] == pytest.approx(0.5, abs=0.01)


def test_runs_from_before_roles_get_theirs_in_any_order(project):
    pairs = [run(f"{sitting}{order}", "c" * 40, sitting=sitting, order=order)
             for order, sitting in enumerate("xyxy", 1)]
    for each in reversed([*pairs, run("alone", "c" * 40, order=5)]):
        merge_runs(project, each)
    expected = ["base", "base", "head", "head", "single"]
    assert [each["role"] for each in exported(project)] == expected
    old = project.outside / "old.db"
    with closing(sqlite3.connect(old)) as connection:
        connection.executescript((ROOT / "tests/histories/format-4.sql").read_text())
        connection.executescript("UPDATE runs SET sitting = 'pair' WHERE id != 2")
    assert [each["role"] for each in exported(project, "--db", old)] == ["base", "single", "head"]


def test_a_result_whose_head_has_no_base_is_refused(project):
    path = write_document(project, "result.json", run("a", "c" * 40, role="head"), kind="compare")
    assert "lacks the runs" in project.benchreg("notify", "--dry-run", path, status=2).err


@pytest.mark.slow
def test_shards_of_several_heads_give_one_verdict(project):
    commit_suite(project)
    project.commit({"b": "x" * 10})
    sides = SIDES[1:]
    whole = project.benchreg_json("compare", *sides, "--db", project.outside / "db", status=1).json
    files = [project.outside / f"{i}.json" for i in range(3)]
    for file, shard, order in zip(files, "122", (sides, sides, ["HEAD~2", "HEAD", "HEAD~1"])):
        project.benchreg("compare", *order, "--shard", f"{shard}/2", "-o", file, status=None)
    merged = project.benchreg_json("merge", *files[:2], status=1).json
    assert "one job's shards" in project.benchreg("merge", files[0], files[2], status=2).err
    assert "b [HEAD~1]" in project.benchreg("merge", *files[:2], status=1).out
    stored = project.benchreg_json("compare", "--stored", *sides, status=1).json
    StandInSlurm(project)
    submitted = project.benchreg_json("submit", "compare", *sides, "--shards", 2, status=1).json
    assert ranks(whole, "b") == [("HEAD", 1, False), ("HEAD~2", 2, False), ("HEAD~1", 3, False)]
    for document in (merged, stored, submitted):
        for name in NAMES:
            assert verdicts(document, name) == verdicts(whole, name)
            assert ranks(document, name) == ranks(whole, name)
