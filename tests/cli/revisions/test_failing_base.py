"""A base that fails is tried again, and then replaced by its nearest ancestor that works."""

import pytest

from support.suites import Tally, caveats_in, commit_size, sized, sizes_in

STAGES = ["build", "setup", "prepare", "command"]


def configure(project, stage, script, *more):
    if stage == "build":
        project.config(sized(), *more, build=script)
    else:
        project.config(sized(**{stage: script}), *more)


def compare(project, *flags, **options):
    return project.benchreg_json("compare", "HEAD~1", "HEAD", *flags, **options)


def commit(project, size, broken=False):
    return project.commit({"data": "x" * size, "state": "broken" if broken else "sound"})


@pytest.mark.parametrize("stage", STAGES)
def test_a_base_that_fails_once_is_tried_again(project, stage):
    configure(project, stage, f"grep -q sound state || ! mkdir {project.outside}/once")
    base = commit(project, 100, broken=True)
    commit(project, 200)
    outcome = compare(project, status=1)
    assert sizes_in(outcome) == (100, 200) and outcome.json["runs"][0]["commit"] == base
    assert not {"base-failed", "base-replaced"} & set(caveats_in(outcome))
    assert project.sql("SELECT status FROM benchmarks") == [("ok",), ("ok",)]


@pytest.mark.slow
@pytest.mark.parametrize("stage", STAGES)
def test_the_nearest_ancestor_that_works_stands_in(project, stage):
    configure(project, stage, "grep -q sound state")
    commit(project, 50)
    sound = commit(project, 100)
    commit(project, 200, broken=True)
    base = commit(project, 200, broken=True)
    commit(project, 200)
    outcome = compare(project, status=1)
    assert sizes_in(outcome) == (100, 200) and outcome.json["runs"][0]["commit"] == sound
    assert all(each[:10] in caveats_in(outcome)["base-replaced"] for each in (sound, base))


@pytest.mark.slow
def test_only_the_benchmark_that_fails_gets_another_base(project):
    configure(project, "command", "grep -q sound state", sized(name="steady"))
    commit(project, 100)
    base = commit(project, 200, broken=True)
    commit(project, 200)
    outcome = compare(project, status=1)
    assert (sizes_in(outcome, "bench"), sizes_in(outcome, "steady")) == ((100, 200), (200, 200))
    assert outcome.json["runs"][0]["commit"] == base
    assert set(caveats_in(outcome, "bench")) & {"base-failed", "base-replaced"} == {"base-replaced"}
    for shard, status in (1, 1), (2, 0):
        project.benchreg("compare", "HEAD~1", "HEAD", "--shard", f"{shard}/2", "-o",
                         project.outside / f"{shard}.json", status=status)
    project.benchreg("merge", *project.outside.glob("*.json"), status=1)


def test_a_waiver_in_the_commits_passed_over_still_holds(project):
    configure(project, "build", "grep -q sound state")
    commit(project, 100)
    project.commit({"data": "x" * 200, "state": "broken"}, "Grow\n\nBenchreg-Accept: * needed")
    commit(project, 200)
    assert compare(project).comparison("size")["accepted"] == "needed"


@pytest.mark.slow
def test_the_search_has_a_limit_and_then_the_head_is_new(project):
    tally = Tally(project)
    configure(project, "build", f"{tally.command}; grep -q sound state")
    commit(project, 100)
    for _ in range(6):
        commit(project, 100, broken=True)
    commit(project, 200)
    outcome = compare(project)
    assert outcome.comparison("size")["verdict"] == "new" and "base-failed" in caveats_in(outcome)
    assert tally.count == 1 + 2 + 5


@pytest.mark.parametrize("committed, caveat", [(True, "added"), (False, "base-failed")])
def test_no_ancestor_is_built_for_a_script_that_it_lacks(project, committed, caveat):
    tally = Tally(project)
    file = "benchreg.yaml" if committed else project.outside / "suite.yaml"
    project.config(sized(name="old"), build=tally.command, file=file)
    for _ in range(3):
        commit_size(project, 100)
    project.config(sized(name="old"), sized(command="sh added.sh"), build=tally.command, file=file)
    project.commit({"added.sh": "true"})
    outcome = compare(project, "-c", file, *["--strict"] * committed)
    assert set(caveats_in(outcome, "bench")) & {"added", "base-failed"} == {caveat}
    assert tally.count == 2


def test_nor_for_one_that_is_not_committed_yet(project):
    tally = Tally(project)
    project.config(sized(command="sh added.sh"), build=tally.command)
    for _ in range(3):
        commit_size(project, 100)
    project.write("added.sh", "true")
    assert "base-failed" in caveats_in(project.benchreg_json("compare", "HEAD"))
    assert tally.count == 2


@pytest.mark.slow
def test_confirming_tries_again_too(project):
    flaky = project.outside / "flaky"
    project.config(sized(), build=f"grep -q sound state || ! rm {flaky}")
    commit(project, 100, broken=True)
    project.benchreg("run")
    flaky.touch()
    project.config(sized(name="renamed"), build="true")
    commit(project, 200)
    assert sizes_in(project.benchreg_json("run", status=1), "renamed") == (100, 200)
    assert not flaky.exists()


@pytest.mark.slow
@pytest.mark.parametrize("size, status", [(200, 1), (50, 2)])
def test_a_refusal_is_not_tried_again_and_never_becomes_a_pass(project, size, status):
    tally = Tally(project)
    configure(project, "build", f"{tally.command}; install data {project.outside}/installed")
    commit(project, 100)
    project.benchreg("run")
    commit(project, size)
    assert "installed" in project.benchreg("run", status=status).err
    for command in ("compare", "HEAD~1", "HEAD"), ("bisect", "HEAD~1", "HEAD"), ("backfill", "@"):
        before = tally.count
        project.benchreg(*command, "--db", project.outside / "other.db", status=2)
        assert tally.count <= before + 2  # the head writes the same bytes, and then the base
    project.clone()
    project.benchreg("watch", status=2)
    assert (project.outside / "installed").stat().st_size == size


@pytest.mark.slow
def test_the_action_fetches_the_ancestors_that_may_stand_in(site):
    site.project.config(sized(), build="test ! -e broken")
    site.commit(100)
    site.project.commit({"broken": ""})
    site.push()
    site.propose(120)
    site.project.git("rm", "-q", "broken")
    site.project.commit()
    job = site.job(site.pull_request(), status=1, checkout={"fetch-depth": 2})
    assert job.annotations("error") == ["regression: bench size +20.0%"]
