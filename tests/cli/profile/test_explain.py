"""`--explain`, on changes far too large for load to hide. `make bench` tries the small ones."""

import json

import pytest

from bench.suspects import LANGUAGES
from support.flames import frames_in
from support.project import wait_until
from support.sandbox import denying
from support.suites import UNTIMED, Tally, commit_size, sized

C = LANGUAGES["C"]
BASE = C.source(60_000)
HEAD = C.source(60_000, guilty=7, factor=60)
TIME = ("--event", "cpu-clock")
QUICK = ("--threshold", "wall_time=off", "--threshold", "max_rss=off")


def build(project, **sources):
    for name, source in sources.items():
        project.shell(*C.build(project.path, name, source))


def names_in(comparison):
    return [culprit["function"] for culprit in comparison["culprits"]]


def commit_growth(project, *benchmarks):
    """A regression in size, which no noise can hide."""
    project.config(*benchmarks)
    commit_size(project, 100)
    commit_size(project, 200)


@pytest.mark.slow
def test_compare_names_the_function_in_each_format_and_saves_the_graphs(project, receiver):
    idle = Tally(project)
    project.config({"name": "a/b c", "command": "./work"},
                   {"name": "idle", "command": idle.command, "runs": 2, "warmup": 0,
                    "thresholds": UNTIMED},
                   build="cc -O2 -o work work.c", rename=["step=stage"],
                   notify=[{"url": receiver.url}, {"url": receiver.url, "format": "discord"}])
    project.commit({"work.c": BASE})
    project.commit({"work.c": HEAD})
    project.benchreg("compare", "HEAD~1", "HEAD", "--explain", *QUICK, "-o", "report.md", status=1)
    report = (project.path / "report.md").read_text()
    assert "| stage7 | main |" in report.split("### What changed in a/b c")[1].splitlines()[4]
    assert "What changed in idle" not in report and idle.count == 4

    document, chat = (request.json for request in receiver.requests)
    (cpu,) = [each for each in document["data"]["comparisons"]
              if (each["benchmark"], each["metric"]) == ("a/b c", "cpu_time")]
    assert names_in(cpu)[0] == "stage7" and cpu["culprits"][0]["change"] > 0.5
    assert "chiefly in `stage7`" in chat["embeds"][0]["description"]

    graphs = cpu["explanation"]["graphs"]
    assert graphs == [f"report.a_b_c.{kind}.svg" for kind in ("diff", "base", "head")]
    diff, base, head = (frames_in((project.path / path).read_text()) for path in graphs)
    assert max(diff, key=lambda frame: frame.redness).name == "stage7"
    before, after = (sum(frame.width for frame in side if frame.name == "stage7")
                     for side in (base, head))
    assert after > before


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["tandem", "interleaved"])
def test_versus_explains_with_the_timer_where_perf_is_forbidden(project, mode):
    build(project, old=BASE, new=HEAD)
    outcome = project.benchreg_json("versus", "--explain", *QUICK, "--mode", mode, "./old", "./new",
                                    wrapper=denying("perf_event_open"), status=1)
    cpu = outcome.comparison("cpu_time")
    assert names_in(cpu)[0] == "step7"
    assert (cpu["explanation"]["sampler"], cpu["explanation"]["tandem"]) == ("timer",
                                                                             mode == "tandem")
    assert not list(project.path.glob("*.svg")) and not list(project.tmp.iterdir())


@pytest.mark.slow
def test_profiled_runs_are_not_among_the_samples(project):
    tally = Tally(project)
    commit_growth(project, sized(command=tally.command, mode="interleaved"))
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain", *TIME,
                                    "--explain-budget", "1ms", status=1)
    assert len(outcome.metric("cpu_time")["samples"]) == 2
    assert outcome.comparison("size")["explanation"]["rounds"] == 5
    assert tally.count == 2 * (2 + 5)


@pytest.mark.slow
def test_added_sleep_is_blamed_on_the_sleep_and_on_no_work(project):
    outcome = project.benchreg("versus", "--explain", "--threshold", "off",
                               "--threshold", "instructions=off", "--threshold", "max_rss=off",
                               "sleep 0.001", "sleep 0.15", status=1)
    assert "wait, off-cpu" in outcome.out and "waits in" in outcome.out
    assert "nanosleep" in outcome.out and "cpu-clock" not in outcome.out


def test_a_profile_with_no_samples_clears_no_function(project):
    outcome = project.benchreg("versus", "--explain=always", "--freq", 1, "-r", 2, *QUICK,
                               "--explain-budget", "0.3s", "true", "true", status=(0, 1))
    assert "too few samples to tell" in outcome.out and "look at waiting" not in outcome.out


def test_a_signal_while_profiling_keeps_the_verdict(project):
    tally = Tally(project)
    commit_growth(project, sized(command=f"{tally.command}; [ $(wc -l < {tally.path}) -le 4 ] || "
                                         "sleep 999", mode="interleaved"))
    process = project.start("compare", "HEAD~1", "HEAD", "--explain", *TIME, "--format", "json")
    wait_until(lambda: tally.count > 4)
    process.terminate()
    size = project.finish(process, 143).comparison("size")
    assert (size["verdict"], size["explanation"]["status"]) == ("regression", "failed")
    assert not list(project.tmp.iterdir())


@pytest.mark.slow
def test_without_a_regression_nothing_is_profiled_unless_asked(project):
    project.config(sized())
    commit_size(project, 100)
    outcome = project.benchreg_json("compare", "HEAD", "--explain", "--graphs", "graphs")
    assert "culprits" not in outcome.out and "nothing regressed" in outcome.err
    assert not list((project.path / "graphs").iterdir())
    outcome = project.benchreg_json("compare", "HEAD", "--explain=always", "--freq", 50,
                                    "--explain-budget", "1ms")
    assert outcome.comparison("cpu_time")["culprits"] == []


@pytest.mark.slow
def test_graphs_of_like_named_benchmarks_stay_apart_and_inside_their_folder(project):
    commit_growth(project, sized(name="../x"), sized(name="..:x"))
    project.benchreg("compare", "HEAD~1", "HEAD", "--explain", *TIME, "--explain-budget", "1ms",
                     "--graphs", "new/folder", status=1)
    pictures = list(project.path.parent.rglob("*.svg"))
    assert len(pictures) == 6 and {path.parent.name for path in pictures} == {"folder"}


def test_a_sampler_that_fails_spoils_no_verdict(project):
    commit_growth(project, sized())
    outcome = project.benchreg("compare", "HEAD~1", "HEAD", "--explain", "--sampler", "llvm", "-o",
                               "result.json", status=1)
    document = json.loads((project.path / "result.json").read_text())
    (size,) = [each for each in document["comparisons"] if each["metric"] == "size"]
    assert (size["verdict"], size["culprits"]) == ("regression", [])
    assert (size["explanation"]["status"], size["explanation"]["base"]) == ("failed", None)
    assert "could not be profiled" in outcome.err and not list(project.path.glob("*.svg"))


def test_a_command_that_fails_only_when_profiled_spoils_no_verdict(project):
    tally = Tally(project)
    commit_growth(project, sized(command=f"{tally.command}; test $(wc -l < {tally.path}) -le 6",
                                 mode="interleaved"))
    outcome = project.benchreg("compare", "HEAD~1", "HEAD", "--explain", *TIME, status=1)
    assert "it could not be profiled" in outcome.out and "exited with status 1" in outcome.out


@pytest.mark.parametrize("flags, advice", [
    (["--explain", "--stored"], "runs nothing"),
    (["--explain=often"], "regressed or always"),
    (["--explain", "--explain-budget", "0"], "duration"),
    (["--explain", "--sampler", "vtune"], "no sampler"),
    (["--explain", "--graphs", "data"], "--graphs"),
    (["--explain", "--rename", "("], "REGEX=TEXT"),
    (["--graphs", "graphs"], "add --explain"),
    (["--event", "cycles"], "--events"),
])
def test_mistakes_are_refused_before_anything_is_measured(project, flags, advice):
    tally = Tally(project)
    commit_growth(project, sized(command=tally.command))
    assert advice in project.benchreg("compare", "HEAD~1", "HEAD", *flags, status=2).err
    assert tally.count == 0
