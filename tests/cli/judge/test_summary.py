"""The geometric mean over a suite."""

import csv
import io
import json
import math
import re
import xml.etree.ElementTree as ElementTree

import pytest
from pytest import approx

from support.receiver import Receiver
from support.suites import sized, untimed

NAMES = [f"part-{number}" for number in range(8)]
# Each head reads 4% more, give or take 6 points: too little to be sure of in one benchmark.
SWINGS = [0, 60, -60, 30, -30, 45, -45, 15, -15, 0]


def commit_sizes(project, *revisions, benchmarks=None):
    project.config(*(benchmarks or [sized(name, name=name) for name in revisions[-1]]))
    return [project.commit({name: "x" * size for name, size in sizes.items()})
            for sizes in revisions]


def means(document, metric):
    return [mean for mean in document["summary"] if mean["metric"] == metric]


def commit_creep(project, message="slower", better="lower", between=lambda: None, **suite):
    sign = 1 if better == "lower" else -1
    counts = project.outside / "counts"
    counts.mkdir()
    project.write("next.sh", f'count={counts}/$1.$(cat side); echo >> $count\n'
                             'echo "score $(sed -n $(($(wc -l < $count) % 10 + 1))p values)"\n')
    score = {"score": {"regex": r"score (\d+)", "better": better}}
    project.config(*(untimed(f"sh next.sh {name}", name, runs=10, mode="interleaved", metrics=score)
                     for name in NAMES), **suite)
    project.commit({"side": "base", "values": "1000\n" * 10})
    between()
    project.commit({"side": "head", "values": "".join(f"{1000 + sign * 40 + swing}\n"
                                                      for swing in SWINGS)}, message=message)


def compare(project, *arguments, **options):
    return project.benchreg_json("compare", "HEAD~1", "HEAD", *arguments, **options).json


def test_it_is_over_the_benchmarks_that_both_sides_have_a_ratio_for(project):
    benchmarks = [sized(name, name=name) for name in ("a", "b", "zero")]
    commit_sizes(project, {"a": 100, "b": 1000, "zero": 0},
                 {"a": 50, "b": 1010, "zero": 0, "new": 9},
                 benchmarks=[*benchmarks, sized("new", "test -e new", name="new"),
                             sized("a", "test ! -e new", name="broken")])
    (mean,) = means(compare(project, status=3), "size")
    assert (mean["benchmarks"], mean["side"], mean["verdict"]) == (2, "HEAD", "improvement")
    assert [mean["change"], *mean["interval"]] == approx([math.sqrt(0.5 * 1.01) - 1] * 3)


def test_people_are_told_what_it_leaves_out(project):
    commit_sizes(project, {"a": 100, "b": 1000, "zero": 0}, {"a": 50, "b": 1010, "zero": 0})
    words = " ".join(project.benchreg("compare", "HEAD~1", "HEAD").out.split())
    assert "over 2 benchmarks, improvement; it leaves out zero " in words


def test_an_open_verdict_is_summed_up_by_its_interval_and_not_its_estimate(project):
    commit_creep(project)
    last = project.benchreg("compare", "HEAD~1", "HEAD", "--filter", NAMES[0]).out.splitlines()[-1]
    assert re.fullmatch(r"inconclusive: part-0 score \(\S+% to \S+%\)", last)


def test_each_head_has_its_own(project):
    commit_sizes(project, {"a": 100, "b": 100}, {"a": 100, "b": 81}, {"a": 100, "b": 121})
    document = project.benchreg_json("compare", "HEAD~2", "HEAD~1", "HEAD", status=1).json
    assert [(mean["side"], mean["change"]) for mean in means(document, "size")] == [
        ("HEAD~1", approx(-0.1)), ("HEAD", approx(0.1))]


def test_benchmarks_within_their_own_thresholds_or_not_gated_raise_no_alarm(project):
    def gated(name, threshold):
        benchmark = sized(name, name=name)
        return {**benchmark, "thresholds": {**benchmark["thresholds"], "size": threshold}}

    commit_sizes(project, {"a": 100, "b": 100, "c": 100}, {"a": 149, "b": 100, "c": 900},
                 benchmarks=[gated("a", "50%"), gated("b", "1%"), gated("c", "off")])
    (mean,) = means(compare(project), "size")
    assert (mean["benchmarks"], mean["verdict"]) == (2, "unchanged")
    assert mean["threshold"] == approx(math.sqrt(1.5 * 1.01) - 1)


def test_an_accepted_regression_does_not_come_back_through_the_mean(project):
    commit_sizes(project, {"a": 100, "b": 100, "c": 100}, {"a": 800, "b": 100, "c": 100})
    document = compare(project, "--accept", "a it does more")
    (mean,) = means(document, "size")
    assert (mean["change"], mean["accepted"], mean["decides"]) == (approx(1), "it does more", False)
    assert compare(project, "--accept", "(geomean) not enough", status=1)["verdict"] == "regression"


def test_people_see_no_mean_of_one_benchmark(project):
    commit_sizes(project, {"a": 100}, {"a": 150})
    (mean,) = means(compare(project, status=1), "size")
    assert (mean["benchmarks"], mean["change"], mean["decides"]) == (1, approx(0.5), False)
    for name in ("text", "junit"):
        assert "geom" not in project.benchreg("compare", "HEAD~1", "HEAD", "--stored", "--format",
                                              name, status=1).out


def test_run_has_one_against_history(project):
    commit_sizes(project, {"a": 100, "b": 100})
    assert project.benchreg_json("run").json["summary"] == []
    project.commit({"b": "x" * 81})
    (mean,) = means(project.benchreg_json("run").json, "size")
    assert (mean["change"], mean["benchmarks"], mean["mode"]) == (approx(-0.1), 2, "history")


def test_inner_results_count_as_benchmarks(project):
    project.config(untimed("cat results", results="go", runs=5, thresholds={}))
    for times in ((100, 100), (100, 81)):
        project.commit({"results": "BenchmarkA 1 %d ns/op\nBenchmarkB 1 %d ns/op\n" % times})
    (mean,) = [mean for mean in compare(project)["summary"] if mean["gated"]]
    assert (mean["metric"], mean["benchmarks"], mean["change"]) == ("wall_time", 2, approx(-0.1))


@pytest.mark.slow
@pytest.mark.parametrize("better", ["lower", "higher"])
def test_a_sure_mean_is_a_regression_though_no_benchmark_is_sure(project, better):
    commit_creep(project, better=better)
    document = compare(project, status=1)
    assert {row["verdict"] for row in document["comparisons"] if row["gated"]} == {"inconclusive"}
    (mean,) = means(document, "score")
    assert (document["verdict"], mean["verdict"], mean["decides"]) == ("regression",) * 2 + (True,)
    assert min(map(abs, mean["interval"])) > mean["threshold"]


@pytest.mark.slow
def test_every_format_shows_it_and_it_can_be_accepted(project):
    commit_creep(project)
    (mean,) = means(compare(project, status=1), "score")

    def shown(name, *arguments, status=1):
        return project.benchreg("compare", "HEAD~1", "HEAD", "--stored", "--format", name,
                                *arguments, status=status).out

    for name in ("text", "markdown", "html"):
        assert "over 8 benchmarks, regression" in shown(name)
    rows = list(csv.DictReader(io.StringIO(shown("csv"))))
    assert {row["benchmark"] for row in rows} == set(NAMES)
    assert {(float(row["summary_change"]), row["summary_benchmarks"], row["summary_verdict"])
            for row in rows if row["metric"] == "score"} == {(mean["change"], "8", "regression")}
    cases = ElementTree.fromstring(shown("junit")).iter("testcase")
    assert [case.get("classname") for case in cases
            if case.find("failure") is not None] == ["(geomean)"]
    for glob, status in {"(geomean)": 0, "(geomean):score": 0, "part-*": 0, "part-1": 1}.items():
        document = json.loads(shown("json", "--accept", f"{glob} why", status=status))
        (mean,) = means(document, "score")
        assert mean.get("accepted") == (None if status else "why")


@pytest.mark.slow
def test_webhooks_hear_of_it_once_and_a_saved_result_keeps_it(project):
    commit_creep(project, notify=[{"url_env": "HOOK", "format": "slack"}])
    with Receiver() as receiver:
        env = {"HOOK": receiver.url}
        project.benchreg("compare", "HEAD~1", "HEAD", "-o", project.outside / "result.json",
                         status=1, env=env)
        project.benchreg("compare", "HEAD~1", "HEAD", "--stored", status=1, env=env)
        (request,) = receiver.requests
        assert b"over 8 benchmarks, regression" in request.body
        project.benchreg("notify", "--again", project.outside / "result.json", env=env)
        assert receiver.requests[1].json == request.json
    project.benchreg("merge", "--db", project.outside / "other.db", project.outside / "result.json")
    runs = project.benchreg_json("export", "--db", project.outside / "other.db").json["runs"]
    assert {benchmark["name"] for run in runs for benchmark in run["benchmarks"]} == set(NAMES)


@pytest.mark.slow
@pytest.mark.parametrize("trailer, status", [("", 1), ("Benchreg-Accept: (geomean) safer", 0)])
def test_shards_have_one_mean_when_they_are_merged(project, trailer, status):
    commit_creep(project, message=f"slower\n\n{trailer}")
    paths = [project.outside / f"{index}.json" for index in (1, 2)]
    for index, path in enumerate(paths, 1):
        project.benchreg("compare", "HEAD~1", "HEAD", "--shard", f"{index}/2", "-o", path)
        assert json.loads(path.read_text())["summary"] == []
    merged = means(project.benchreg_json("merge", *paths, status=status).json, "score")
    assert [mean["benchmarks"] for mean in merged] == [8]
    assert merged == means(compare(project, "--stored", status=status), "score")


@pytest.mark.slow
def test_the_action_fails_on_it_and_says_so_in_the_comment(site):
    commit_creep(site.project, between=lambda: (site.push(), site.switch("topic", "main")))
    job = site.job(site.pull_request(), status=1)
    assert job.outputs["verdict"] == "regression"
    (error,) = job.annotations("error")
    assert error.startswith("regression: (geomean) score +3.9")
    assert "over 8 benchmarks, regression" in site.comment.split("<details>")[0]
