"""`changes` and `accept`, on imported and on measured histories."""

import csv
import io
import random

import pytest

from support.documents import benchmark, merge_runs, run
from support.suites import UNTIMED, commit_size, commit_sizes, sized, untimed


def levels(*stretches, noise=0.005):
    """From pairs of a length and a level."""
    rng = random.Random(1)
    return [level * (1 + rng.gauss(0, noise)) for length, level in stretches for _ in range(length)]


def import_series(project, *flags, commits=None, **series):
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["commit", "benchmark", "metric", "unit", "value"])
    writer.writerows((commits[place] if commits else f"rev{place:03}", name, "time", "s", value)
                     for name, values in series.items() for place, value in enumerate(values))
    project.benchreg("import", project.write("../outside/in.csv", out.getvalue().encode()), *flags)


def changes(project, *flags):
    return project.benchreg_json("changes", *flags).json["changes"]


@pytest.fixture
def stepped(project):
    import_series(project, slower=levels((20, 1), (20, 1.1)), faster=levels((10, 1), (30, 0.8)),
                  steady=levels((40, 1)))
    return project


def test_each_step_has_its_size_interval_and_commit(stepped):
    faster, slower = changes(stepped)
    assert (faster["commit"], faster["verdict"]) == ("rev010", "improvement")
    assert (slower["good"], slower["commit"], slower["bad"]) == ("rev019", "rev020", "rev020")
    assert slower["interval"][0] < 0.1 < slower["interval"][1] < 0.11
    assert slower["verdict"] == "regression" and slower["alerts"] and not slower["provisional"]


@pytest.mark.parametrize("before, after", [(3, 5), (2, 20)])
def test_a_young_history_shows_a_large_step_or_is_too_short_to_tell(project, before, after):
    """One commit has too few samples to have a spread."""
    rows = ["commit,benchmark,metric,unit,value"]
    for commit in range(before + after):
        samples = levels((1 if commit == 4 else 5, 7e6 if commit < before else 24.5e6), noise=0.002)
        rows += [f"c{commit:02},unpack,max_rss,bytes,{value:.0f}" for value in samples]
    rows += [f"c{commit:02},young,max_rss,bytes,7000000" for commit in range(2)]
    project.benchreg("import", project.write("../outside/in.csv", "\n".join(rows)))
    found = project.benchreg_json("changes").json
    (step,) = found["changes"]
    assert (step["commit"], step["alerts"], found["too_short"]) == (f"c{before:02}", True, 1)
    assert step["change"] == pytest.approx(2.5, rel=0.01)


def test_every_format_has_the_step(stepped):
    text = stepped.benchreg("changes").out
    assert text.index("slower") < text.index("faster") and "steady" not in text
    assert text.endswith("1 regression, 1 improvement in 3 series\n")
    stepped.benchreg("changes", "-o", "steps.md")
    assert (stepped.path / "steps.md").read_text().startswith("### 1 regression")
    rows = list(csv.DictReader(io.StringIO(stepped.benchreg("changes", "--format", "csv").out)))
    assert [(row["commit"], round(float(row["change"]), 1), row["alerts"]) for row in rows] == [
        ("rev010", -0.2, "true"), ("rev020", 0.1, "true")]


@pytest.mark.parametrize("command", [["changes"], ["report", "-o", "page.html"]])
def test_default_thresholds_are_not_taken_in_silence(stepped, command):
    for name in "ab":
        stepped.write(f"configs/{name}.yaml", "benchmarks: [{name: slower, command: x}]")
    assert "thresholds apply, because there are several" in stepped.benchreg(*command).err


def test_a_threshold_decides_what_alerts_and_not_what_is_listed(stepped):
    assert [step["alerts"] for step in changes(stepped, "--threshold", "15%")] == [True, False]
    assert [step["gated"] for step in changes(stepped, "--threshold", "time=off")] == [False] * 2
    assert [step["benchmark"] for step in changes(stepped, "slo*")] == ["slower"]


@pytest.mark.parametrize("arguments, message", [
    (["changes", "slowr"], "slower"),
    (["changes", "--format", "junit"], "formats here"),
    (["changes", "--threshold", "much"], "--threshold"),
    (["changes", "--head", "main"], "needs a git repository"),
    (["changes", "--db", "none.db"], "there is no history"),
    (["accept"], "name the commit"),
    (["accept", "rev020"], "--reason"),
    (["accept", "rev020", "-m", " "], "--reason"),
    (["accept", "rev02", "-m", "why"], "too short"),
    (["accept", "rev999", "-m", "why"], "no commit"),
    (["accept", "rev020", "faster", "slowr", "-m", "why"], "slower"),
    (["accept", "rev020", "--metric", "t*", "-m", "why"], "whole name"),
    (["accept", "rev020", "--undo"], "nothing like that"),
    (["accept", "rev020", "--list"], "--list takes no"),
])
def test_a_mistake_is_named_and_changes_nothing(stepped, arguments, message):
    assert message in stepped.benchreg(*arguments, status=2).err
    assert stepped.benchreg("accept", "--list").out == "nothing is accepted\n"


def test_an_accepted_step_stays_listed_until_that_is_undone(stepped):
    assert "accepted: safer" in stepped.benchreg("accept", "rev020", "slower", "-m", "safer").out
    slower = changes(stepped)[1]
    assert (slower["accepted"], slower["alerts"]) == ("safer", False)
    assert "0 regressions, 1 improvement, 1 accepted" in stepped.benchreg("changes").out
    (listed,) = stepped.benchreg_json("accept", "--list").json["acceptances"]
    assert (listed["commit"], listed["benchmark"]) == ("rev020", "slower")
    stepped.benchreg("accept", "rev020", "--undo")
    assert changes(stepped)[1]["alerts"]


def test_accepting_where_there_is_no_step_warns(stepped):
    stepped.benchreg("accept", "rev010", "-m", "why")
    assert "no such step" in stepped.benchreg("accept", "rev030", "-m", "why").err
    assert [step["accepted"] for step in changes(stepped)] == ["why", None]


def test_creep_is_listed_apart_and_can_be_accepted(project):
    import_series(project, bench=levels(*((1, 1 + 0.001 * i) for i in range(100))))
    answer = project.benchreg_json("changes").json
    (creep,) = answer["creep"]
    assert answer["changes"] == [] and creep["alerts"] and 0.07 < creep["change"] < 0.11
    assert f"benchreg accept {creep['bad']}" in project.benchreg("changes").out
    project.benchreg("accept", creep["bad"], "-m", "features")
    assert [it["accepted"] for it in project.benchreg_json("changes").json["creep"]] == ["features"]


def test_names_and_reasons_stay_text(project):
    import_series(project, **{"=a|<b>@here": levels((10, 1), (10, 2))})
    project.benchreg("accept", "rev010", "-m", "=1+1 \x1b[31m\n::error::x")
    assert "\x1b" not in project.benchreg("changes").out
    assert "\n::error" not in project.benchreg("accept", "--list").out
    markdown = project.benchreg("changes", "--format", "markdown").out
    assert "<b>" not in markdown and "a|" not in markdown
    (row,) = csv.DictReader(io.StringIO(project.benchreg("changes", "--format", "csv").out))
    assert row["benchmark"].startswith("'=") and row["accepted"].startswith("'=")


def test_the_range_runs_along_first_parents_and_takes_in_unmeasured_commits(project):
    first, *_ = commit_sizes(project, 100)
    project.benchreg("run")
    project.git("checkout", "-q", "-b", "side")
    side = commit_size(project, 900)
    project.benchreg("run", status=1)
    project.git("checkout", "-q", "main")
    commit_size(project, 150)
    last = project.commit(message="the last")
    project.benchreg("run", status=1)
    (step,) = changes(project, "--metric", "size")
    assert (step["good"], step["bad"], step["suspects"]) == (first, last, 2)
    assert (step["change"], step["subject"], step["provisional"]) == (0.5, "the last", False)
    shown = project.benchreg("changes")
    assert f"benchreg bisect {first[:10]} {last[:10]}" in shown.out
    assert "1 measured commit is left out" in shown.err
    assert [it["commit"] for it in changes(project, "--metric", "size", "--head", "side")] == [side]


def test_the_config_gives_the_thresholds(project):
    project.config({**sized(), "thresholds": {**UNTIMED, "size": "60%"}})
    for size in (100, 150):
        commit_size(project, size)
        project.benchreg("run")
    (step,) = changes(project, "--metric", "size")
    assert (step["threshold"], step["alerts"]) == (0.6, False)
    project.write("benchreg.yaml", "benchmarks: [")
    assert "default thresholds apply" in project.benchreg("changes").err
    project.benchreg("changes", "-c", "benchreg.yaml", status=2)


def test_a_trailer_on_a_merged_branch_accepts_the_step(project):
    before = [project.commit() for _ in range(8)]
    project.git("checkout", "-q", "-b", "side")
    project.commit(message="Check input\n\nBenchreg-Accept: pars* it is safer")
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "merge", "side")
    after = [project.git("rev-parse", "HEAD")] + [project.commit() for _ in range(15)]
    import_series(project, commits=before + after, parse=levels((8, 1), (8, 2), (8, 3)),
                  other=levels((8, 1), (16, 2)))
    assert [(step["benchmark"], step["accepted"]) for step in changes(project)] == [
        ("other", None), ("parse", "it is safer"), ("parse", None)]


class Dial:
    """A benchmark that reports its commit's `cost` times the machine's slowness."""

    def __init__(self, project):
        self.project, self.slowness = project, project.outside / "slowness"
        self.slowness.write_text("1")
        command = f"echo took $(($(cat cost) * $(cat {self.slowness})))"
        project.config(untimed(command, metrics={"took": {"regex": r"took (\d+)"}}, runs=6))
        for cost in (1000, 1002, 999, 1001, 998, 1000):
            self.run(cost, "--no-confirm")

    def run(self, cost, *flags, status=0):
        self.project.commit({"cost": cost})
        return self.project.benchreg_json("run", *flags, status=status)

    @property
    def step(self):
        (step,) = changes(self.project, "--metric", "took")
        return step


@pytest.mark.slow
def test_a_fresh_step_alerts_once_run_has_confirmed_it(project):
    dial = Dial(project)
    dial.run(1500, "--no-confirm", status=1)
    assert (dial.step["provisional"], dial.step["alerts"]) == (True, False)
    project.benchreg("run", status=1)
    step = dial.step
    assert (step["provisional"], step["confirmed"], step["alerts"]) == (False, True, True)
    assert step["change"] == pytest.approx(0.5)


@pytest.mark.slow
def test_a_step_of_the_machine_is_refuted_by_a_comparison(project):
    dial = Dial(project)
    dial.slowness.write_text("2")
    for _ in range(6):
        dial.run(1000, "--no-confirm", status=None)
    step = dial.step
    assert step["alerts"]
    project.benchreg("compare", step["good"] + "~2", "HEAD")
    assert (dial.step["refuted"], dial.step["alerts"]) == (True, False)


@pytest.mark.parametrize("finding, growth", [("confirmed", 1.5), ("refuted", 1)])
@pytest.mark.parametrize("pruned_apart", [False, True])
def test_pruning_neither_loses_nor_invents_what_a_comparison_showed(project, finding, growth,
                                                                    pruned_apart):
    rng = random.Random(1)

    def side(identity, place, level, **keys):
        samples = [level * (1 + rng.gauss(0, 0.02)) for _ in range(30)]
        return run(identity, f"rev{place:03}", benchmark(cpu_time=samples, stop="fixed"),
                   parents=[f"rev{place - 1:03}"], **keys)

    history = [side(f"alone{place}", place, level)
               for place, level in enumerate(levels((20, 1), (20, 1.5)))]
    pair = [side("base", 19, 1, sitting="both"), side("head", 20, growth, sitting="both")]
    for each in pair:
        each["benchmarks"][0]["metrics"]["cpu_time"]["mode"] = "tandem"
    if pruned_apart:
        merge_runs(project, *pair)
        project.benchreg("prune", "--keep=0")
        merge_runs(project, *history)
        assert not changes(project)[0][finding]
        return
    idle = [side("early", 3, 1, sitting="idle"), side("late", 4, 1, sitting="idle")]
    merge_runs(project, *history, *pair, *idle)
    before = changes(project)
    assert before[0][finding]
    outcome = project.benchreg("prune", "--keep=0")
    assert changes(project) == before and "from 42 runs" in outcome.out


@pytest.mark.slow
def test_run_judges_against_the_level_since_an_accepted_step(project):
    dial = Dial(project)
    dial.run(1004, "--no-confirm")
    project.benchreg("accept", "HEAD", "-m", "why")
    comparison = dial.run(1005, "--no-confirm").comparison("took")
    assert (comparison["base"], comparison["verdict"]) == (1004, "unchanged")


@pytest.mark.slow
def test_a_long_history_is_judged_by_commits_since_its_last_step(project):
    dial = Dial(project)
    for cost in [1000, 1001] * 6 + [1100, 1101] * 4:
        dial.run(cost, "--no-confirm", "-r", "2", status=None)
    comparison = dial.run(1200, "--no-confirm", status=1).comparison("took")
    assert 1100 < comparison["base"] < 1101


def test_a_baseline_is_found_behind_many_unmeasured_commits(project):
    first, = commit_sizes(project, 100)
    project.benchreg("run")
    empty = "commit refs/heads/main\ncommitter test <test@example.invalid> 1 +0000\ndata 0\n"
    stream = project.write("../outside/stream", f"{empty}from {first}\n" + empty * 600)
    project.shell("sh", "-c", f"git fast-import --quiet < {stream}")
    commit_size(project, 150)
    assert project.benchreg_json("run", status=1).comparison("size")["base"] == 100


def test_an_empty_history_is_not_called_free_of_steps(project):
    project.write("empty.db", b"")
    out = project.benchreg("changes", "--db", "empty.db").out
    assert "nothing to search" in out and "no step" not in out
