"""What a cached build and a stored run must share with this one, to stand in for a fresh one."""

import json

import pytest

from support.exact import needs
from support.suites import Tally, caveats_in, commit_size, sized, sizes_in, untimed


def run(project, *flags, **options):
    return project.benchreg_json("run", *flags, **options)


def head_of(outcome):
    return outcome.json["runs"][-1]


def changes(project):
    return [step for step in project.benchreg_json("changes").json["changes"] if step["alerts"]]


@pytest.mark.parametrize("build", ["sh outer.sh", "head -c $((SIZE + 0)) /dev/zero > product"])
def test_a_build_is_not_reused_under_another_variable(project, build):
    project.config(sized("product"), build=build)
    project.commit({"outer.sh": "sh inner.sh", "inner.sh": "head -c $SIZE /dev/zero > product"})
    for size in 100, 200:
        project.commit()
        outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", env={"SIZE": str(size)})
        assert sizes_in(outcome) == (size, size)


@pytest.mark.parametrize("named, builds", [("", 2), ("$GITHUB_RUN_ID", 4)])
def test_a_build_is_reused_by_another_shell_or_job(project, named, builds):
    tally = Tally(project)
    project.config(untimed(), build=f"{tally.command} {named}")
    project.commit()
    names = ("GITHUB_RUN_ID CI_JOB_ID BUILD_NUMBER SLURM_JOB_ID SSH_AUTH_SOCK TMUX_PANE SHLVL "
             "OLDPWD TILIX_ID CODEBUILD_BUILD_ID")
    for job in "12":
        project.benchreg("compare", "HEAD", "HEAD", env=dict.fromkeys(names.split(), job))
    assert len(tally.path.read_text().splitlines()) == builds


@pytest.mark.slow
@pytest.mark.parametrize("name", ["CFLAGS", "SCALE", "wrapper"])
def test_another_toolchain_neither_makes_a_regression_nor_hides_one(project, name):
    tool = project.outside / "tool"
    project.config(sized("product"), build=f"sh build.sh; {tool}")
    project.commit({".gitignore": "product", "build.sh": "sh inner.sh", "inner.sh": ": $SCALE"})
    for scale, size, status in (1, 100, 0), (2, 100, 0), (1, 200, 1):
        factor = scale if name == "wrapper" else f"${name}"
        tool.write_text(f"#!/bin/sh\nhead -c $(({factor} * $(wc -c < data))) /dev/zero > product")
        tool.chmod(0o755)
        commit = commit_size(project, size)
        outcome = run(project, status=status, env={name: str(scale)})
    assert sizes_in(outcome) == (100, 200) and "toolchain" in caveats_in(outcome)
    assert [step["commit"] for step in changes(project)] == [commit]
    assert "another toolchain" in project.benchreg("history").out


def test_a_toolchain_travels_and_holds_no_secret(project):
    project.config(untimed(), build="cc --version; : $DEPLOY_TOKEN $MIRROR")
    project.commit()
    measured = head_of(run(project, env={
        "CFLAGS": "-O1", "DEPLOY_TOKEN": "hunter2", "MIRROR": "swordfish",
        "LDFLAGS": "-Wl,hunter2", "CPPFLAGS": "-DAPI_KEY=sesame"}))
    assert measured["toolchain"]["$CFLAGS"] == "-O1" and "$MIRROR" in measured["toolchain"]
    assert project.shell("cc", "--version").startswith(measured["toolchain"]["cc"].split(" #")[0])
    for secret in b"hunter2", b"swordfish", b"sesame":
        assert secret not in project.database.read_bytes()
    project.benchreg("export", "-o", "all.json")
    project.benchreg("merge", "--db", "new.db", "all.json")
    assert project.benchreg_json("history", "--db", "new.db").json["runs"] == [measured]


def test_runs_with_no_recorded_toolchain_carry_on(project):
    project.config(sized())
    commit_size(project, 100)
    run(project)
    project.sql("UPDATE runs SET toolchain = NULL")
    for table in "benchmarks", "points":
        project.sql(f"UPDATE {table} SET series = NULL")
    commit_size(project, 150)
    assert run(project, status=1, env={"CFLAGS": "-O1"}).comparison("size")["mode"] == "history"
    assert len(changes(project)) == 1


@pytest.mark.slow
@needs("valgrind")
def test_a_count_that_the_environment_moved_is_no_regression(project):
    project.config({"name": "bench", "command": ["env", "true"]}, meter="cachegrind", warmup=0)
    for extra in 0, 0, 300:
        project.commit()
        outcome = run(project, env={f"EXTRA{n}": "abc" for n in range(extra)})
    assert outcome.json["verdict"] == "unchanged" and len(outcome.json["runs"]) == 3
    assert not changes(project)


@pytest.mark.parametrize("step", ["build", "prepare"])
def test_a_size_that_the_checkouts_path_moved_is_no_regression(project, step):
    database = ("--db", project.outside / "history.db")
    project.config(sized("product"), **{step: "pwd > product"})
    project.commit()
    run(project, *database)
    project.commit()
    project.clone(name="a-much-longer-name-than-before")
    assert run(project, *database).json["verdict"] == "unchanged"


@pytest.mark.parametrize("keys, suite", [
    ({}, {"build": "cat src/* > product"}), ({"command": "cat src/* > product"}, {})], ids=str)
def test_a_run_that_measured_an_untracked_file_is_no_baseline(project, keys, suite):
    project.config(sized("product", **keys), **suite)
    project.commit({"src/a": "x" * 100})
    stray = project.write("src/experiment", "x" * 500)
    assert "src/experiment" in head_of(run(project))["dirty_reason"]
    stray.unlink()
    project.git("clean", "-fq")
    project.commit({"src/a": "x" * 300})
    assert sizes_in(run(project, status=1)) == (100, 300)


def test_what_merely_lies_about_leaves_a_run_clean(project):
    project.commit({"data": "x" * 100})
    project.config(sized("product", "ls; cat product"),
                   build="test product -nt data || cp data product")
    project.write("notes.txt", "to do")
    for _ in range(2):
        project.benchreg("run", "-o", "result.json")
        assert not json.loads((project.path / "result.json").read_text())["runs"][-1]["dirty"]


def test_under_make_its_products_are_harmless_but_a_stray_source_is_not(project):
    project.config(untimed("./program"), build="make")
    project.commit({"Makefile": "program: $(wildcard *.c)\n\tcc -o $@ $^\n",
                    "main.c": "int main(void) { return 0; }"})
    for dirty in False, True:
        project.shell("make")
        assert head_of(run(project))["dirty"] == dirty
        project.write("stray.c", "int stray;")


def test_a_move_that_is_undone_during_the_build_is_seen(project):
    project.config(sized(), build="git checkout -q HEAD~1; git checkout -q main")
    commit_size(project, 100)
    commit_size(project, 200)
    assert "moved" in head_of(run(project))["dirty_reason"]


@pytest.mark.slow
def test_a_history_forms_even_if_every_run_uses_an_untracked_file(project):
    project.config(sized(command="cat local || true"))
    for size, status in (100, 0), (100, 0), (200, 1), (200, 0):
        commit_size(project, size)
        project.write("local", "")
        assert head_of(run(project, status=status))["dirty"]
        (project.path / "local").unlink()
    assert len(changes(project)) == 1


@pytest.mark.parametrize("meanwhile", [
    "git checkout -q HEAD~1", "git checkout -q HEAD~1; git checkout -q main", ": > data"])
def test_a_checkout_that_changed_meanwhile_is_judged_by_building_its_commit(project, meanwhile):
    once = project.outside / "once"
    project.config(sized(setup=f"if rm {once}; then {meanwhile}; fi"))
    commit_size(project, 100)
    run(project)
    commit_size(project, 200)
    once.touch()
    outcome = run(project, status=1)
    assert head_of(outcome)["dirty"] and sizes_in(outcome) == (100, 200)
