"""Builds that come from another host, and the cache's size."""

import os

import pytest

from support.suites import Tally, sized, sizes_in, untimed


def build_elsewhere(project, commit, size):
    (project.outside / commit).write_text("x" * size)


def prebuilt(project, before="true", **suite):
    project.write(".gitignore", "program\n")
    project.config(sized("program"), **suite,
                   prebuilt=f"{before}; cp {project.outside}/$BENCHREG_COMMIT program")


def test_each_side_gets_the_build_of_its_own_commit(project):
    prebuilt(project)
    build_elsewhere(project, project.commit(), 100)
    project.benchreg("run")
    build_elsewhere(project, project.commit(), 150)
    for command in (("run",), ("compare", "HEAD~1", "HEAD")):
        assert sizes_in(project.benchreg_json(*command, status=1)) == (100, 150)


@pytest.mark.slow
def test_a_fetched_build_is_reused_only_with_the_same_variables(project):
    tally = Tally(project)
    build_elsewhere(project, project.commit(), 100)
    for own, named, fetches in ("a", "a", 2), ("a", "a", 2), ("b", "a", 4), ("b", "b", 6):
        prebuilt(project, f"{tally.command}; : $NAMED", env={"OWN": own})
        project.benchreg("compare", "HEAD", "HEAD", env={"NAMED": named})
        assert tally.count == fetches


@pytest.mark.slow
def test_a_build_that_is_late_is_waited_for(project):
    tally = Tally(project)
    prebuilt(project, f"{tally.command}; [ $(wc -l < {tally.path}) = 3 ] || exit",
             prebuilt_wait="5m")
    build_elsewhere(project, project.commit(), 100)
    assert project.benchreg_json("run").metric("size")["mean"] == 100


def test_a_build_that_never_comes_fails_the_commit(project):
    prebuilt(project, prebuilt_wait="100ms")
    project.commit()
    assert "the prebuilt step" in project.benchreg("run", status=3).err


@pytest.mark.parametrize("command", [("run",), ("compare", "HEAD"), ("profile", "bench")])
def test_a_commits_build_does_not_stand_in_for_uncommitted_changes(project, command):
    prebuilt(project)
    build_elsewhere(project, project.commit({"source": "a"}), 100)
    project.write("source", "b")
    assert "commit or stash" in project.benchreg(*command, status=2).err


def test_build_and_prebuilt_are_not_both_taken(project):
    prebuilt(project, build="make")
    assert "keep one" in project.benchreg("check", status=2).err


@pytest.mark.slow
@pytest.mark.parametrize("cap, kept", [("1 GB", 3), ("25mb", 2), ("12MiB", 1), (0, 0)])
def test_the_cache_keeps_the_latest_builds_that_fit(project, cap, kept):
    project.config(untimed(), build="head -c 10000000 /dev/urandom > product", cache_size=cap)
    for number in range(3):
        project.commit({"number": number})
    project.benchreg("compare", "HEAD~2", "HEAD~1")
    project.benchreg("compare", "HEAD~1", "HEAD")
    numbers = {int((tree / "number").read_text()) for tree in project.checkouts()}
    assert len(numbers) == kept and (0 in numbers) == (kept == 3)


@pytest.mark.parametrize("cap", ["10", "1,5GB", "-1GB", "lots", "1 GB each"])
def test_a_size_that_is_unclear_is_refused(project, cap):
    project.config(untimed(), cache_size=cap)
    assert "a size such as 500MB" in project.benchreg("check", status=2).err


def test_a_clock_that_went_back_does_not_evict_the_newest_build(project):
    project.config(untimed(), build="head -c 1000000 /dev/urandom > product", cache_size="1.9MB")
    project.commit({"number": 0})
    project.benchreg("compare", "HEAD", "HEAD")
    for manifest in project.cache.glob("benchreg/builds/*/manifest"):
        os.utime(manifest, (4e9, 4e9))
    project.commit({"number": 1})
    project.benchreg("compare", "HEAD", "HEAD")
    assert [(tree / "number").read_text() for tree in project.checkouts()] == ["1"]
