"""`sizes`: files that are measured once a build, and are benchmarks to every command."""

import pytest

from support.suites import Tally, caveats_in, sized, sizes_in, untimed

BUILD = "mkdir -p out; head -c $(($(cat n) + ${MORE:-0})) /dev/zero > out/app"
COMPARE = ("compare", "HEAD~1", "HEAD")


def commit(project, *sizes, benchmarks=(), **suite):
    project.config(*benchmarks, **{"build": BUILD, "sizes": ["out/app"], **suite})
    return [project.commit({"n": size, "fixed": "abc", ".gitignore": "out/\n"}) for size in sizes]


def verdicts(outcome):
    return {row["benchmark"]: row["verdict"] for row in outcome.json["comparisons"]
            if row["metric"] == "size"}


def test_a_config_needs_nothing_else(project):
    project.write("benchreg.yaml", "sizes: [my file]\n")
    project.commit({"my file": "x" * 1000})
    project.commit({"my file": "x" * 1100})
    assert "my file" in project.benchreg("check").out
    outcome = project.benchreg_json(*COMPARE, status=1)
    (row,) = outcome.json["comparisons"]
    assert (row["benchmark"], row["metric"], row["base"], row["head"], row["threshold"]) == (
        "my file", "size", 1000, 1100, 0.02)
    assert list(outcome.benchmark()["metrics"]) == ["size"]
    assert outcome.metric("size")["samples"] == [1100] and outcome.metric("size")["exact"]
    for name in ("text", "markdown", "csv", "junit", "html"):
        assert "my file" in project.benchreg(*COMPARE, "--format", name, status=1).out


def test_it_is_measured_once_as_built_whatever_the_benchmarks_do(project):
    tally = Tally(project)
    commit(project, 100, 100, benchmarks=[untimed("echo more >> out/app")], prepare=tally.command,
           metrics={"other": {"file_size": "fixed"}})
    outcome = project.benchreg_json(*COMPARE, "-r", 3)
    assert sizes_in(outcome, "out/app") == (100, 100) and tally.count == 2 * 3
    assert [metric["samples"] for metric in outcome.benchmark("out/app")["metrics"].values()] == [
        [100]]
    assert sizes_in(project.benchreg_json(*COMPARE), "out/app") == (100, 100)


@pytest.mark.slow
def test_thresholds_filters_and_acceptances(project):
    commit(project, 1000, 1100)
    for suite, flags, status in [
        ({"thresholds": {"size": "20%", "cpu_time": "1%"}}, [], 0),
        ({"thresholds": "20%"}, [], 0),
        ({"thresholds": {"cpu_time": "20%"}}, ["--meter", "calls"], 1),
        ({"thresholds": {"size": "20%"}}, ["--threshold", "size=5%"], 1),
        ({"thresholds": {"size": "5%"}, "sizes": {"out/app": "20%", "fixed": None}}, [], 0),
        ({"thresholds": "20%", "sizes": {"out/app": "5%"}}, [], 1),
        ({"sizes": ["out/app", "fixed"]}, ["--filter", "fix*"], 0),
        ({}, ["--accept", "out/* a new table"], 0),
    ]:
        commit(project, **suite)
        project.benchreg(*COMPARE, *flags, status=status)


def test_what_is_no_file_fails(project):
    paths = ["out/gone", "out", "out/*"]
    commit(project, 100, 100, sizes=[*paths, "fixed"])
    for command in (["run"], COMPARE):
        outcome = project.benchreg_json(*command, status=3)
        assert outcome.metric("size", "fixed")["samples"] == [3]
        for path in paths:
            row = outcome.comparison("size", path)
            assert (row["verdict"], row["head"]) == ("failed", None)
            assert path in outcome.benchmark(path)["reason"]


def test_a_file_that_the_base_lacks_is_new_and_one_that_it_only_did_not_list_is_judged(project):
    commit(project, 100, sizes=["fixed"])
    project.write("added", "x")
    commit(project, 200, sizes=["fixed", "added", "out/app"])
    outcome = project.benchreg_json(*COMPARE, status=1)
    assert verdicts(outcome) == {"fixed": "unchanged", "added": "new", "out/app": "regression"}
    assert list(caveats_in(outcome, "added")) == ["added"]


@pytest.mark.slow
def test_history_bisect_and_watch(project):
    commits = commit(project, 100, 100, 150, 150)
    for position, status in ((1, 0), (2, 1)):
        project.git("checkout", "-q", commits[position])
        outcome = project.benchreg_json("run", status=status)
    assert sizes_in(outcome) == (100, 150) and not outcome.json["runs"][-1]["dirty"]
    project.git("checkout", "-q", "main")
    found = project.benchreg_json("bisect", commits[0], "main").json
    assert (found["culprit"], found["benchmark"]) == (commits[2], "out/app")
    project.clone()
    assert commits[2][:10] in project.benchreg("watch", "--once", status=1).out
    (step,) = project.benchreg_json("changes").json["changes"]
    assert (step["commit"], step["before"], step["after"]) == (commits[2], 100, 150)


def test_each_variant_has_its_own(project):
    commit(project, 100, variants={"lean": {}, "fat": {"env": {"MORE": 50}}})
    assert sizes_in(project.benchreg_json("compare", "--variants", status=1)) == (100, 150)
    assert project.benchreg_json("run", "--variant", "fat").metric("size")["samples"] == [150]


def test_each_file_is_in_one_shard(project):
    commit(project, 100, 200, benchmarks=[sized("fixed")], sizes=["out/app", "fixed"])
    parts = [project.outside / f"{index}.json" for index in (1, 2)]
    for index, part in enumerate(parts, 1):
        project.benchreg(*COMPARE, "--shard", f"{index}/2", "-o", part, status=(0, 1))
    merged = project.benchreg_json("merge", *parts, status=1)
    assert [merged.comparison("size", name)["verdict"]
            for name in ("bench", "fixed", "out/app")] == ["unchanged", "unchanged", "regression"]


@pytest.mark.parametrize("sizes, advice", [
    ("[/usr/bin/env]", "from the revision's root"), ("[../../app]", "from the revision's root"),
    ("[$TMPDIR/app]", "from the revision's root"), ("[[a]]", "from the revision's root"),
    ("['']", "from the revision's root"), ("[a, a]", "list it once"), ("[bench]", "put ./ before"),
    ("{a: 2}", "percent"), ("{a: {size: 1%}}", "percent"),
])
def test_mistakes_are_refused(project, sizes, advice):
    project.write("benchreg.yaml", f"benchmarks: [{{name: bench, command: ls}}]\nsizes: {sizes}\n")
    error = project.benchreg("check", status=2).err
    assert "benchreg.yaml:2:" in error and advice in error
