"""`bisect`, on exact sizes. tests/unit/judge/test_bisection.c has the noise."""

import pytest

from support.lines import BROKEN, CRASHES, HANGS, Line
from support.suites import sized, untimed


def bisect(line, *flags, **options):
    return line.project.benchreg_json("bisect", line.hashes[0], line.hashes[-1], *flags,
                                      **options).json


def line_of(project, *commits, **options):
    line = Line(project, **options)
    line.add(*commits)
    return line


@pytest.mark.slow
def test_the_culprit_is_found_past_broken_commits_and_confirmed_against_its_parent(project):
    commits = [100] * 21 + [103] * 12
    commits[16] = commits[24] = BROKEN
    line = line_of(project, *commits)
    before = project.state()
    found = bisect(line)
    assert (found["outcome"], found["culprit"]) == ("culprit", line.hashes[21])
    assert (found["benchmark"], found["metric"], found["subject"]) == ("bench", "size", "commit 21")
    assert found["change"] == pytest.approx(0.03)
    last = found["steps"][-1]
    assert (last["step"], last["base"], last["head"]) == ("confirm", *line.hashes[20:22])
    assert [run["commit"] for run in found["confirmation"]["runs"]] == line.hashes[20:22]
    assert line.hashes[16] in [step["skipped"] for step in found["steps"]]
    assert len(line.built) == len(set(line.built)) <= 11
    assert project.state() == before
    assert line.stored() == [0, 32, 20, 21]


@pytest.mark.slow
def test_what_was_measured_is_stored_though_the_answer_cannot_be_written(project):
    line = line_of(project, 100, 100, 110, 110)
    outcome = project.benchreg("bisect", "main~3", "main", "-o", "/dev/full", status=2)
    assert "No space" in outcome.err and line.stored() == [0, 3, 1, 2]


@pytest.mark.slow
def test_a_real_slowdown_is_followed_by_its_cpu_time(project):
    spin = "i=0; read n < turns; while [ $i -lt $n ]; do i=$((i+1)); done"
    project.config({"name": "spin", "command": spin}, thresholds={"cpu_time": "50%",
                                                                  "wall_time": "off"})
    hashes = [project.commit({"turns": f"{turns}\n"}) for turns in (2000, 2000, 20000, 20000)]
    found = project.benchreg_json("bisect", hashes[0], hashes[-1]).json
    assert (found["culprit"], found["metric"]) == (hashes[2], "cpu_time")
    assert found["interval"][0] < found["change"] < found["interval"][1]


@pytest.mark.parametrize("commits", [[100, 100, 100], [100, 150, 101]])
def test_no_real_difference_is_said_and_nothing_is_searched(project, commits):
    line = line_of(project, *commits)
    found = bisect(line)
    assert (found["outcome"], found["culprit"], found["suspects"]) == ("no-difference", None, [])
    assert sorted(line.built) == [0, 2]
    assert "no real difference" in project.benchreg("bisect", "main~2", "main").out


@pytest.mark.slow
def test_an_improvement_is_followed_only_when_asked(project):
    line = line_of(project, 100, 100, 50, 50)
    assert "--improvement" in project.benchreg("bisect", "main~3", "main").out
    found = bisect(line, "--improvement")
    assert (found["culprit"], found["change"]) == (line.hashes[2], pytest.approx(-0.5))


@pytest.mark.slow
def test_commits_that_do_not_build_can_hide_the_culprit_in_a_range(project):
    line = line_of(project, 100, 100, BROKEN, CRASHES, 110, 110)
    found = bisect(line)
    assert (found["outcome"], found["culprit"]) == ("hidden", None)
    assert (found["after"], found["suspects"]) == (line.hashes[1], line.hashes[2:5])
    text = project.benchreg("bisect", "main~5", "main").out
    assert f"one of the 3 commits of {line.hashes[1][:10]}..{line.hashes[4][:10]}" in text
    assert all(commit in text for commit in line.hashes[2:5]) and "the build step" in text


@pytest.mark.slow
def test_when_the_bad_side_hangs_a_timeout_means_bad(project):
    commits = [100] * 35 + [HANGS] * 30
    commits[32] = BROKEN
    line = line_of(project, *commits, timeout="1s")
    found = bisect(line)
    assert found["culprit"] == line.hashes[35]
    assert "timed out" in found["reason"]
    assert len(line.built) <= 10


def test_when_the_bad_side_crashes_a_crash_means_bad(project):
    line = line_of(project, 100, 100, 100, CRASHES, CRASHES, CRASHES)
    assert bisect(line)["culprit"] == line.hashes[3]


@pytest.mark.slow
def test_a_crash_on_the_way_to_a_slowdown_is_only_skipped(project):
    line = line_of(project, 100, 100, 100, 100, CRASHES, 100, 100, 120, 120)
    assert bisect(line)["culprit"] == line.hashes[7]


@pytest.mark.parametrize("commits, role", [
    ([BROKEN, 100, 120], "good"), ([100, 100, BROKEN], "bad"), ([CRASHES, 100, 120], "good"),
    ([CRASHES, 100, CRASHES], "good"),
])
def test_ends_that_cannot_be_compared_are_a_failure(project, commits, role):
    found = bisect(line_of(project, *commits), status=3)
    assert (found["outcome"], found["culprit"]) == ("failed", None)
    assert f"at the {role} commit" in found["reason"]


@pytest.mark.slow
def test_what_changed_most_is_followed_unless_something_else_is_named(project):
    line = Line(project, untimed(name="other", runs=1, metrics={
        "small": {"file_size": "small"}, "large": {"file_size": "large"}}))
    line.add(*({"data": 100 + 10 * (i >= 1), "small": 100 + 20 * (i >= 2),
                "large": 100 + 30 * (i >= 3)} for i in range(5)))
    for flags, culprit, metric in [((), 3, "large"), (("--metric", "small"), 2, "small"),
                                   (("--filter", "bench"), 1, "size")]:
        found = bisect(line, *flags)
        assert (found["culprit"], found["metric"]) == (line.hashes[culprit], metric)
    assert "large, " in project.benchreg("bisect", "main~4", "main", "--metric=huge", status=2).err


@pytest.mark.slow
def test_a_metric_may_be_better_when_higher_or_start_from_zero(project):
    rate = {"rate": {"file_size": "rate", "better": "higher"}}
    line = Line(project, untimed(name="other", runs=1, metrics=rate))
    line.add(*({"data": 7 * (i >= 1), "rate": 100 - 10 * (i >= 3)} for i in range(5)))
    assert bisect(line, "--filter=other")["culprit"] == line.hashes[3]
    found = bisect(line, "--filter=bench")
    assert (found["culprit"], found["change"], found["delta"]) == (line.hashes[1], None, 7)


@pytest.mark.slow
def test_a_second_step_is_owned_up_to_and_creep_has_no_culprit(project):
    line = line_of(project, 1000, 1100, 1100, 1100, 1400, 1400, 1410, 1420, 1430, 1440, 1450)
    found = project.benchreg_json("bisect", line.hashes[0], line.hashes[5]).json
    assert (found["culprit"], found["rest"]) == (line.hashes[4], pytest.approx(0.1, abs=0.005))
    found = project.benchreg_json("bisect", line.hashes[5], line.hashes[10]).json
    assert (found["outcome"], found["culprit"]) == ("spread", None)


@pytest.mark.slow
def test_the_search_goes_into_a_merged_branch(project):
    line = line_of(project, 100, 100, 100)
    side = line.add(100, 120, 120, branch="side", parent=line.hashes[1])
    (merge,) = line.add(120, parent=line.hashes[2], merge=side[-1])
    line.add(120)
    found = bisect(line)
    assert (found["culprit"], found["merge"]) == (side[1], merge)
    found = bisect(line, "--first-parent")
    assert (found["culprit"], found["merge"]) == (merge, None)
    assert project.benchreg_json("bisect", side[0], "main").json["culprit"] == side[1]


def test_a_merge_that_is_slow_though_its_branch_is_not_stays_the_culprit(project):
    line = line_of(project, 100, 100)
    (side,) = line.add(100, branch="side", parent=line.hashes[0])
    (merge,) = line.add(120, parent=line.hashes[1], merge=side)
    assert bisect(line)["culprit"] == merge


def test_a_good_commit_on_another_branch_gives_way_to_the_merge_base(project):
    line = line_of(project, 100, 100, 120)
    line.add(100, branch="release", parent=line.hashes[0])
    outcome = project.benchreg_json("bisect", "release", "main")
    assert outcome.json["culprit"] == line.hashes[2] and "merge base" in outcome.err


def test_text_and_markdown_keep_a_subject_as_text(project):
    project.config(sized(runs=1))
    project.commit({"data": "x" * 100})
    culprit = project.commit({"data": "x" * 150}, message="<b>|\x1b[31m")
    text = project.benchreg("bisect", "HEAD~1", "HEAD").out
    assert text.splitlines()[-1] == f"culprit: {culprit[:10]}: bench size +50.0%"
    assert culprit in text and "\x1b" not in text
    project.benchreg("bisect", "HEAD~1", "HEAD", "-o", project.outside / "found.md")
    markdown = (project.outside / "found.md").read_text()
    assert markdown.startswith("### culprit") and "<b>" not in markdown


def test_only_a_webhook_on_the_command_line_hears_of_the_culprit(project, receiver):
    line = line_of(project, 100, 120, notify=[{"url": receiver.url + "-team"}])
    bisect(line, "--webhook", receiver.url)
    (request,) = receiver.requests
    assert request.json["culprit"] == line.hashes[1] and not request.path.endswith("-team")


@pytest.mark.parametrize("words, advice", [
    (["main", "main"], "the same commit"),
    (["main", "main~1"], "name the older first"),
    (["nothing", "main"], "'nothing' is not a commit"),
    (["main~1", "main", "--format=csv"], "text, markdown and json"),
])
def test_mistakes_are_refused_before_any_build(project, words, advice):
    line = line_of(project, 100, 120)
    assert advice in project.benchreg("bisect", *words, status=2).err
    assert not line.built
