"""`-o FILE.html` for compare, versus, run and stat."""

import pytest

from bench.suspects import LANGUAGES
from support.flames import frames_in
from support.pages import HOSTILE, Page
from support.suites import commit_size, commit_sizes, sized, untimed

C = LANGUAGES["C"]
BRIEFLY = ("--event", "cpu-clock", "--explain-budget", "1ms")


def compare(project, *flags, status=1):
    outcome = project.benchreg("compare", "HEAD~1", "HEAD", "-o", "page.html", *flags,
                               status=status)
    return Page(project.path / "page.html"), outcome


@pytest.mark.slow
def test_a_regression_gets_both_distributions_and_a_flame_graph_unasked(project):
    for name, source in (("old", C.source(60_000)), ("new", C.source(60_000, guilty=7, factor=60))):
        project.shell(*C.build(project.path, name, source))
    project.benchreg("versus", "./old", "./new", "-r", 8, "-o", "page.html", status=1)
    page = Page(project.path / "page.html")
    assert "regression: command" in page.text and "step7" in page.text
    assert page.count("div", "base") == page.count("div", "head") >= page.count("div", "rounds") > 0
    assert "median of 8" in page.text and "No flame graph" not in page.text
    graphs = page.data("graphs-0")
    assert max(frames_in(graphs["diff"]), key=lambda frame: frame.redness).name == "step7"
    assert frames_in(graphs["base"]) and frames_in(graphs["head"])
    assert not list(project.path.glob("*.svg"))


def test_an_improvement_is_profiled_too_and_graphs_are_saved_if_asked(project):
    commit_sizes(project, 200, 100)
    page, _ = compare(project, *BRIEFLY, "--graphs", "graphs", status=0)
    assert page.data("graphs-0")["diff"] == (project.path / "graphs/bench.diff.svg").read_text()


def test_the_page_says_why_a_graph_is_missing(project):
    project.config(sized(name="grows"), sized("benchreg.yaml", name="same"),
                   untimed("test $(wc -c <data) = 100 || { echo 'a < b' >&2; false; }", "breaks"))
    commit_size(project, 100)
    commit_size(project, 200)
    page, outcome = compare(project, "--explain=never", status=3)
    assert "profiling" not in outcome.err and page.text.count("No flame graph") == 3
    for reason in ("not two sides", "--explain=never", "--explain=always"):
        assert reason in page.text
    assert "a &#60; b" in (project.path / "page.html").read_text()
    assert "as they measure" in compare(project, "--stored", status=3)[0].text


def test_an_accepted_regression_shows_its_reason(project):
    commit_sizes(project, 100, 200)
    page, _ = compare(project, "--accept", f"bench {HOSTILE[0]}", *BRIEFLY, status=0)
    assert f"accepted: {HOSTILE[0]}" in page.text and not page.count("img")


@pytest.mark.parametrize("flags, message", [
    (["--sampler", "vtune"], "no sampler"),
    (["--explain=never", "--freq", 9], "add --explain"),
    (["--stored", "--explain"], "runs nothing"),
])
def test_profiling_flags_are_still_checked(project, flags, message):
    commit_sizes(project, 100, 200)
    assert message in project.benchreg("compare", "HEAD~1", "--format", "html", *flags,
                                       status=2).err


def test_names_stay_text(project):
    project.config(*(sized(name=name) for name in HOSTILE))
    commit_size(project, 100)
    commit_size(project, 200, message=HOSTILE[1])
    page, _ = compare(project, "--explain=never", "--machine", HOSTILE[0])
    assert all(page.text.count(name) >= 2 for name in HOSTILE)
    assert (page.count("img"), page.count("script")) == (0, 2)


def test_run_shows_the_sides_that_confirmed_it_or_the_level_of_history(project):
    commit_sizes(project, 100)
    first = Page(project.benchreg("run", "--format", "html").out)
    assert "new: there is no baseline" in first.text and not first.count("div", "base")
    commit_size(project, 200)
    page = Page(project.benchreg("run", "--format", "html", status=1).out)
    assert "regression: bench size +100" in page.text and "only with --explain" in page.text
    assert "base 100 B" in page.text and "head 200 B" in page.text


@pytest.mark.slow
def test_a_large_suite_draws_the_worst_and_says_so(project):
    project.config(*(untimed(name=f"b{number}") for number in range(101)), sized(name="last"),
                   mode="interleaved")
    commit_size(project, 100)
    commit_size(project, 200)
    page, _ = compare(project, "--explain=never", "-r", 1, status=None)
    assert page.count("h2") == 100 and "Only the 100 worst" in page.text
    assert page.text.index("last") < page.text.index("b0") and "b100" in page.text


def test_stat_and_history_have_pages_too(project):
    page = Page(project.benchreg("stat", "-r", 6, "--format", "html", "--", "true").out)
    assert "cpu_time" in page.text and "median of 6" in page.text
    commit_sizes(project, 100)
    project.benchreg("run")
    source = project.benchreg("history", "--format", "html").out
    assert "benchreg report" in Page(source).text and "size 100" in source
