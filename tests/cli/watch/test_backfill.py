"""`backfill`: its order, resuming, and commits that fail."""

import signal

import pytest

from support.lines import BROKEN, CRASHES, Line
from support.project import wait_until
from support.suites import sized, untimed


@pytest.mark.slow
def test_the_ends_come_first_and_then_ever_finer_gaps(project):
    line = Line(project)
    line.add(*range(100, 110))
    before = project.state()
    document = project.benchreg_json("backfill", "main~9..main").json
    assert line.stored() == [9, 1, 5, 7, 3, 8, 6, 4, 2]
    assert [(run["commit"], run["benchmarks"][0]["metrics"]["size"]["samples"])
            for run in document["runs"]] == [(line.hashes[i], [100 + i]) for i in range(1, 10)]
    assert project.state() == before

    assert "0 of 9 commits stored now, 9 before" in project.benchreg("backfill", "main~9..").out
    assert len(line.ran) == 9


def test_its_runs_are_a_baseline_for_run(project):
    project.config(sized())
    for size in (100, 100, 120):
        project.commit({"data": "x" * size})
    project.benchreg("backfill", "HEAD~1")
    assert project.benchreg_json("run", status=1).comparison("size")["base"] == 100


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_it_resumes_and_stores_no_half_of_a_commit(project, ending):
    gate, reached = project.outside / "gate", project.outside / "reached"
    wait = f"if [ $(cat number) = 2 ] && [ ! -e {gate} ]; then touch {reached}; sleep 600; fi"
    line = Line(project, untimed(wait, name="second", runs=1))
    line.add(*[100] * 5)
    process = project.start("backfill", "main")
    wait_until(reached.exists)
    process.send_signal(ending)
    project.finish(process, status=(-ending, 128 + ending))
    assert line.stored() == [4, 0]
    gate.touch()
    project.benchreg("backfill", "main")
    assert line.stored() == [4, 0, 2, 3, 1]
    assert project.sql("SELECT count(*) FROM benchmarks WHERE status = 'ok'") == [(10,)]


@pytest.mark.slow
def test_a_commit_that_fails_is_tried_once_unless_asked_again(project):
    line = Line(project)
    line.add(100, BROKEN, CRASHES, 100)
    out = project.benchreg("backfill", "main", status=3).out
    assert f"{line.hashes[1][:10]}: the build step" in out
    assert "2 failed" in project.benchreg("backfill", "main").out
    assert sorted(line.built) == [0, 1, 2, 3] and sorted(line.ran) == [0, 2, 3]
    project.benchreg("backfill", "main", "--retry", status=3)
    assert line.built.count(1) == line.ran.count(2) == 2 and line.ran.count(3) == 1


def test_a_commit_that_cannot_be_checked_out_fails_alone(project):
    project.config(sized())
    project.git("init", "-q", "-b", "main")
    project.commit({"data": "x"})
    project.git("config", "-f", ".gitmodules", "submodule.gone.path", "gone")
    project.git("config", "-f", ".gitmodules", "submodule.gone.url", project.outside / "no")
    project.git("add", ".gitmodules")
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},gone")
    project.git("commit", "-q", "-m", "lost submodule")
    project.commit()
    assert "cannot get the submodule" in project.benchreg("backfill", "HEAD", status=3).out
    assert project.sql("SELECT status, count(*) FROM benchmarks GROUP BY 1") == [("failed", 1),
                                                                                 ("ok", 2)]


def test_a_build_that_runs_out_of_disk_is_not_held_against_its_commit(project):
    full = project.outside / "full"
    line = Line(project, build=f"if [ -e {full} ]; then cat number > /dev/full; fi")
    line.add(100)
    full.touch()
    assert "the disk seems to be full" in project.benchreg("backfill", "main", status=2).err
    full.unlink()
    project.benchreg("backfill", "main")
    assert project.sql("SELECT status FROM benchmarks") == [("ok",)]


@pytest.mark.slow
def test_only_what_a_commit_lacks_is_measured(project):
    line = Line(project, untimed(name="second"))
    line.add(100, 100, 100)
    project.benchreg("backfill", "main", "--filter=bench", "--limit=2")
    runs = project.benchreg_json("backfill", "main").json["runs"]
    assert [[each["name"] for each in run["benchmarks"]] for run in runs] == [
        ["bench", "second"], ["second"], ["second"]]
    assert len(project.benchreg_json("backfill", "main", "--machine=other").json["runs"]) == 3
    project.config(untimed("true changed", name="second"))
    assert len(project.benchreg_json("backfill", "main").json["runs"]) == 3


def test_shards_share_out_the_suite_even_in_one_database(project):
    line = Line(project, untimed(name="second"))
    line.add(100, 100)
    seen = [(run["commit"], each["name"]) for shard in (1, 2, 3)
            for run in project.benchreg_json("backfill", "main", f"--shard={shard}/3").json["runs"]
            for each in run["benchmarks"]]
    assert sorted(seen) == sorted((commit, name) for commit in line.hashes
                                  for name in ("bench", "second"))


def test_merged_branches_are_left_out(project):
    line = Line(project)
    line.add(100, 100)
    (side,) = line.add(100, branch="side", parent=line.hashes[0])
    line.add(100, parent=line.hashes[1], merge=side)
    project.benchreg("backfill", "main")
    assert sorted(line.stored()) == [0, 1, 3]


@pytest.mark.parametrize("words, advice", [
    (["main..main~1"], "the older comes first"),
    (["main~1...main"], "two dots"),
    (["nothing..main"], "'nothing' is not a commit"),
    (["--", "--all"], "not a commit"),
    (["main", "--limit=many"], "--limit takes a whole number"),
])
def test_mistakes_are_refused_before_any_build(project, words, advice):
    line = Line(project)
    line.add(100, 100)
    assert advice in project.benchreg("backfill", *words, status=2).err
    assert not line.built
