"""Each revision is built and run by the `build` and `env` that it has committed."""

import pytest

from support.suites import caveats_in, commit_size, sized, sizes_in, untimed

MAKE = "head -c $N /dev/zero > product"


def by_build(project, size, **keys):
    project.config(sized("product"), build=MAKE.replace("$N", str(size)), **keys)


def by_env(project, size):
    project.config(sized("product"), build=MAKE, env={"N": size})


def by_own_env(project, size):
    project.config(sized("product", MAKE, env={"N": size}))


def commit_all(project, configure, *sizes):
    project.write(".gitignore", "product\n")
    return [(configure(project, size), project.commit())[1] for size in sizes]


def compare(project, *arguments, **options):
    return project.benchreg_json("compare", *(arguments or ("HEAD~1", "HEAD")), **options)


def steps(project):
    return [(step["commit"], step["before"], step["after"])
            for step in project.benchreg_json("changes", "--metric", "size").json["changes"]]


@pytest.mark.slow
@pytest.mark.parametrize("configure", [by_build, by_env, by_own_env])
def test_a_regression_in_the_config_is_found_by_every_command(project, configure):
    commits = commit_all(project, configure, 100, 100, 200, 200)
    project.benchreg("backfill", "HEAD")
    assert steps(project) == [(commits[2], 100, 200)]
    assert project.benchreg_json("backfill", "HEAD").json["runs"] == []
    assert sizes_in(compare(project, "HEAD~3", "HEAD", status=1)) == (100, 200)
    assert sizes_in(compare(project, "HEAD~3", "HEAD~2")) == (100, 100)
    assert project.benchreg_json("bisect", "HEAD~3", "HEAD").json["culprit"] == commits[2]
    commit_all(project, configure, 300)
    outcome = project.benchreg_json("run", status=1)
    assert sizes_in(outcome) == (200, 300) and "redefined" in caveats_in(outcome)


@pytest.mark.slow
def test_watch_finds_it_too(project):
    commits = commit_all(project, by_build, 100, 200)
    project.clone()
    assert commits[1][:10] in project.benchreg("watch", "--once", status=1).out


@pytest.mark.slow
def test_going_back_to_an_older_definition_is_held_against_the_latest(project):
    for size, status in (200, 0), (100, 0), (200, 1):
        commit_all(project, by_build, size)
        outcome = project.benchreg_json("run", status=status)
    assert sizes_in(outcome) == (100, 200)


@pytest.mark.slow
def test_an_uncommitted_edit_hides_no_difference(project):
    commit_all(project, by_build, 100, 200, 200)
    by_build(project, 300)
    assert sizes_in(compare(project, "HEAD", status=1)) == (200, 300)
    assert sizes_in(compare(project, "HEAD~2", "HEAD", status=1)) == (100, 200)
    assert sizes_in(compare(project)) == (300, 300)


@pytest.mark.parametrize("old", [None, "benchmarks: ["], ids=["absent", "unreadable"])
def test_a_base_with_no_config_is_built_as_the_head_is(project, old):
    project.commit({"benchreg.yaml": old} if old else {})
    commit_all(project, by_build, 200, 300)
    assert sizes_in(compare(project, "HEAD~2", "HEAD~1")) == (200, 200)


def test_a_config_is_followed_through_a_move(project):
    commit_all(project, by_build, 100)
    project.git("mv", "benchreg.yaml", "moved.yaml")
    project.commit()
    by_build(project, 200, file="moved.yaml")
    project.commit()
    assert sizes_in(compare(project, "HEAD~2", "HEAD", "-c", "moved.yaml", status=1)) == (100, 200)


def test_a_config_from_outside_serves_every_side_unless_it_is_a_copy(project):
    commit_all(project, by_build, 100, 200)
    by_build(project, 200, file=project.outside / "benchreg.yaml")
    arguments = ("HEAD~1", "HEAD", "-c", project.outside / "benchreg.yaml")
    assert sizes_in(compare(project, *arguments)) == (200, 200)
    assert compare(project, *arguments, "--origin", "benchreg.yaml", status=1)


def test_the_workload_is_the_same_on_both_sides(project):
    project.write(".gitignore", "product\n")
    project.config(sized("product", MAKE.replace("$N", "100")))
    project.commit()
    project.config(sized("product", MAKE), env={"N": 200})
    project.commit()
    assert sizes_in(compare(project)) == (200, 200)


def test_an_old_config_gives_nothing_but_its_recipe(project):
    seen = project.outside / "seen"
    project.config(sized(), build=f"echo $PRIVATE >> {seen}", notify=[{"url_env": "UNSET"}])
    commit_size(project, 100)
    project.config(sized(), inherit_env=False)
    commit_size(project, 100)
    assert "UNSET" not in compare(project, env={"PRIVATE": "words"}).err
    assert seen.read_text() == "\n"


@pytest.mark.slow
@pytest.mark.parametrize("keys, suite", [
    ({"name": "renamed"}, {}), ({"name": "renamed", "command": "true again"}, {}),
    ({"setup": "true"}, {}), ({}, {"name": "another suite"})], ids=str)
def test_run_builds_the_ancestor_of_a_renamed_or_redefined_benchmark(project, keys, suite):
    project.config(sized())
    commit_size(project, 100)
    project.benchreg("run")
    project.config(sized(**keys), **suite)
    head = commit_size(project, 200)
    assert project.benchreg_json("run", "--no-confirm", "--strict", status=4)
    assert sizes_in(project.benchreg_json("run", status=1), keys.get("name")) == (100, 200)
    assert steps(project) == [(head, 100, 200)]


@pytest.mark.slow
def test_changes_keeps_a_timed_step_that_came_with_a_new_name_or_build(project):
    def commit(cost, name, build):
        project.config(untimed("read c < cost; echo $((c * 999999999 + $$))", name, runs=8,
                               metrics={"score": {"regex": r"(\d+)"}}), build=build)
        made = project.commit({"cost": f"{cost}\n"})
        project.benchreg("run", status=int(cost > 1))
        return made

    commits = [commit(1, "a", "true"), commit(2, "a", ":"), commit(4, "b", ":")]
    found = project.benchreg_json("changes", "--metric", "score").json["changes"]
    assert [(step["commit"], round(step["change"]), step["alerts"]) for step in found] == [
        (commits[1], 1, True), (commits[2], 1, True)]
