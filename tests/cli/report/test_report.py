"""`report`: what the page holds, and how it is written. tests/full has it in a browser."""

import os
import pty
import random
import statistics

import pytest

from support.histories import History
from support.pages import HOSTILE, Page
from support.suites import commit_sizes


def report(project, *flags):
    return Page(project.benchreg("report", *flags).out)


@pytest.fixture
def stored(project):
    history = History(60)
    history.add("slower", 1, {30: 1.2})
    history.add("steady", 2)
    history.add("steady", 3, machine="pi", metric="wall_time")
    history.store(project)
    return history


def test_real_runs_are_charted_by_ancestry_with_unmeasured_commits_between(project):
    hashes = commit_sizes(project, 100, 200, 300)
    for commit in (hashes[2], hashes[0]):
        project.git("checkout", "-q", commit)
        project.benchreg("run", "--no-confirm", status=None)
    project.git("checkout", "-q", "main")
    outcome = project.benchreg("report", "-o", "report.html")
    assert not outcome.out and "report.html" in outcome.err
    page = Page(project.path / "report.html")
    assert [(row[0], row[2]) for row in page.data()["commits"]] == [
        (commit, f"size {size}") for commit, size in zip(hashes, (100, 200, 300))]
    assert page.series("bench", "size")["points"] == {0: (100, 100, 100, 2), 2: (300, 300, 300, 2)}


def test_values_of_every_size_keep_four_digits_and_counts_keep_all(project):
    generator = random.Random(7)
    history = History(40)
    kinds = {"tiny": lambda: generator.uniform(1e-9, 2e-9),
             "wide": lambda: 10 ** generator.uniform(-4, 4),
             "signed": lambda: generator.choice([0, generator.uniform(-50, 50)]),
             "huge": lambda: generator.uniform(1e200, 1e201),
             "large": lambda: generator.uniform(1e9, 2e9),
             "zero": lambda: 0,
             "count": lambda: 10 ** 13 + generator.randrange(10 ** 9)}
    samples = {name: {commit: [draw() for _ in range(generator.choice([1, 5, 9]))]
                      for commit in range(40) if name == "zero" or generator.random() < 0.7}
               for name, draw in kinds.items()}
    for name, by_commit in samples.items():
        for commit, values in by_commit.items():
            history.put(name, commit, values, metric="m")
    history.store(project)
    page = report(project)
    for name, by_commit in samples.items():
        points = page.series(name, "m")["points"]
        assert points.keys() == by_commit.keys()
        for commit, values in by_commit.items():
            low, value, high, count = points[commit]
            tolerance = {"count": 0, "large": 5e-10}.get(name, 5e-4)
            assert value == pytest.approx(statistics.median(values), rel=tolerance, abs=0), name
            assert count == len(values) and low <= value <= high
            assert (low < high) == (len(set(values)) > 1) or name == "signed"


def test_the_steps_are_those_of_changes_by_the_same_thresholds(project, stored):
    (listed,) = project.benchreg_json("changes").json["changes"]
    (step,) = report(project).series("slower")["steps"]
    assert stored.hashes[step["at"]] == listed["commit"] and step["alerts"]
    assert step["change"] == pytest.approx(listed["change"], rel=1e-5)
    project.config({"name": "slower", "command": "true"}, name="suite",
                   thresholds={"cpu_time": "30%"})
    (step,) = report(project).series("slower")["steps"]
    assert "alerts" not in step and step["threshold"] == 0.3


@pytest.mark.parametrize("flags, shown", [
    ([], {"slower desk", "steady desk", "steady pi"}),
    (["sl*"], {"slower desk"}),
    (["--filter", "steady", "--suite", "suite"], {"steady desk", "steady pi"}),
    (["--machine", "pi"], {"steady pi"}),
    (["--metric", "wall*"], {"steady pi"}),
])
def test_flags_choose_the_series(project, stored, flags, shown):
    assert {f"{series['benchmark']} {series['machine']}"
            for series in report(project, *flags).data()["series"]} == shown


def test_failures_are_kept_and_a_benchmark_that_never_worked_is_named(project):
    history = History(9)
    history.add("flaky", 1)
    history.fail("flaky", [2, 3, 6])
    history.fail("flaky", [7], status="timeout")
    history.fail("hopeless", range(9))
    history.store(project)
    page = report(project)
    assert page.series("flaky")["failures"] == [[2, 3, "failed"], [6, 6, "failed"],
                                                [7, 7, "timeout"]]
    assert list(page.series("flaky")["points"]) == [0, 1, 4, 5, 8]
    assert page.data()["uncharted"] == ["suite / hopeless on desk"]
    assert not report(project, "flaky").data()["uncharted"]


def test_a_limit_crops_the_charts_but_steps_are_found_in_everything(project, stored):
    page = report(project, "--limit", 30)
    assert [row[0] for row in page.data()["commits"]] == stored.hashes[30:]
    series = page.series("slower")
    assert list(series["points"]) == list(range(30))
    assert [(step["good"], step["at"]) for step in series["steps"]] == [(stored.hashes[29], 0)]
    assert not report(project, "--limit", 20).series("slower")["steps"]


def test_thinning_is_announced_and_keeps_steps_extremes_and_the_newest(project):
    history = History(900)
    for metric in ("cpu_time", "user_time"):
        history.add("long", 1, {300: 1.2}, metric=metric)
    history.put("long", 111, [5])
    history.put("long", 555, [0.1])
    history.add("short", 1, commits=range(850, 900))
    history.store(project)
    whole = project.benchreg("report")
    assert "thinned" not in whole.err + project.benchreg("report", "--max-points", 0).err
    outcome = project.benchreg("report", "-q", "--max-points", 500)
    assert "2 of 3 series were thinned" in outcome.err
    page = Page(outcome.out)
    series, before = page.series("long"), Page(whole.out).series("long")
    assert series["measured"] == before["count"] == 900 and series["steps"] == before["steps"]
    assert page.series("long", "user_time")["count"] < series["count"] < 400
    assert {0, 111, 555, *range(290, 311), *range(800, 900)} <= series["points"].keys()
    assert series["points"].items() <= before["points"].items()
    assert page.series("short")["count"] == 50


GITHUB = "https://github.com/team/repo/commit/{commit}"


@pytest.mark.slow
def test_links_follow_the_remote_and_never_hold_its_credentials(project):
    commit_sizes(project, 1)
    project.benchreg("run")
    project.git("remote", "add", "origin", "placeholder")
    for remote, expected in {
        "https://github.com/team/repo": GITHUB,
        "https://x-access-token:hunter2@github.com/team/repo.git/": GITHUB,
        "https://me@example.org:hunter2@github.com/team/repo.git?token=hunter2": GITHUB,
        "hunter2@github.com:team/repo.git": GITHUB,
        "ssh://hunter2@ssh.github.com:443/team/repo.git": GITHUB,
        "http://git.lan:3000/a/b/c.git": "http://git.lan:3000/a/b/c/commit/{commit}",
        "git@bitbucket.org:team/repo.git": "https://bitbucket.org/team/repo/commits/{commit}",
        "git@ssh.dev.azure.com:v3/a/b/c": "https://dev.azure.com/a/b/_git/c/commit/{commit}",
        "https://me:hunter2/x@github.com/team/repo": None,
        "git@work:team/repo.git": None,
        "/srv/git/repo.git": None,
        "../a.b:c": None,
        "file:///srv/repo.git": None,
    }.items():
        project.git("remote", "set-url", "origin", remote)
        outcome = project.benchreg("report", "-v")
        assert Page(outcome.out).data()["commitUrl"] == expected, remote
        assert "hunter2" not in outcome.out + outcome.err
        assert ("not linked" in outcome.err) == (expected is None)


@pytest.mark.parametrize("typed, expected", [
    ("https://me:secret@example.org/c?id={commit}", "https://example.org/c?id={commit}"),
    ("https://github.com/team/repo", GITHUB),
    ("none", None),
])
def test_a_flag_names_the_links(project, stored, typed, expected):
    assert report(project, "--commit-url", typed).data()["commitUrl"] == expected


def test_names_cannot_leave_their_place_and_nothing_is_loaded(project):
    history = History(len(HOSTILE), suite=HOSTILE[1])
    history.subjects = HOSTILE
    for name in HOSTILE:
        history.add(name, 1, metric=name, machine=name, unit=name)
    history.store(project)
    source = project.benchreg("report", "--title", "</title>" + HOSTILE[0]).out
    page = Page(source)
    assert {series["benchmark"] for series in page.data()["series"]} == set(HOSTILE)
    assert "</title>" + HOSTILE[0] in page.text and not page.count("img")
    assert not any(name in source for name in HOSTILE[:3])
    assert [value[:5] for _, attributes in page.tags for name, value in attributes.items()
            if name in ("src", "href")] == ["data:"]
    assert "@license" in source and "sourceMappingURL" not in source


def test_a_page_is_replaced_whole_or_not_at_all(project, stored):
    page = project.write("site/index.htm", "old")
    page.chmod(0o604)
    outcome = project.benchreg("report", "-o", page, status=2,
                               wrapper=("sh", "-c", 'trap "" XFSZ; ulimit -f 100; exec "$@"', "-"))
    assert "cannot write" in outcome.err and page.read_text() == "old"
    (project.path / "link.html").symlink_to(page)
    project.benchreg("report", "-o", "link.html")
    assert page.read_text() == project.benchreg("report", "--format", "html").out
    assert os.listdir(page.parent) == [page.name] and page.stat().st_mode & 0o777 == 0o604


@pytest.mark.parametrize("flags, message", [
    (["-o", "report.json"], "only HTML"),
    (["--format", "text"], "only HTML"),
    (["-o", ".benchreg/history.db"], "is a database"),
    (["-o", "no/folder.html"], "cannot write"),
    (["-o", "/dev/full"], "No space"),
    (["--db", "none.db"], "no history"),
    (["-c", "none.yaml"], "none.yaml"),
    (["--limit", "-1"], "whole number"),
    (["--commit-url", "javascript:alert({commit})"], "--commit-url takes"),
    (["slowr"], "slower"),
])
def test_mistakes_are_named(project, stored, flags, message):
    assert message in project.benchreg("report", *flags, status=2).err


def test_a_terminal_is_not_flooded(project, stored):
    ours, its = pty.openpty()
    with open(ours), open(its, "w") as terminal:
        assert "-o report.html" in project.benchreg("report", stdout=terminal, status=2).err
