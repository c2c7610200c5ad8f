import csv
import io
import re
import shutil
import statistics
import subprocess
import sys

import pytest
from scipy import stats

TOUCH_MEMORY = [sys.executable, "-S", "-c", "b'x' * (60 << 20)"]


def test_runs_the_command_exactly_as_often_as_asked(project):
    project.benchreg("stat", "--", "sh", "-c", "echo >>once")
    project.benchreg("stat", "-r", "4", "--warmup", "2", "sh", "-c", "echo >>six")
    assert (project.path / "once").read_text() == "\n"
    assert (project.path / "six").read_text() == "\n" * 6


def test_leaves_nothing_behind(project):
    project.benchreg("stat", "true")
    assert not [*project.path.iterdir(), *project.tmp.iterdir(), *project.cache.iterdir()]


def test_arguments_reach_the_command_untouched(project):
    words = ["a b", "$HOME", "*", "", "-r", "--format", "é\n"]
    project.benchreg("stat", "sh", "-c", 'printf "%s|" "$@" >seen', "sh", *words)
    assert (project.path / "seen").read_text() == "|".join(words) + "|"


def test_one_word_is_a_command_line_unless_it_is_a_program(project):
    project.benchreg("stat", "echo one >first")
    project.write("my script", "#!/bin/sh\necho two >second\n", executable=True)
    project.benchreg("stat", "./my script")
    assert (project.path / "first").exists() and (project.path / "second").exists()


def test_summaries_match_an_independent_implementation(project):
    metrics = project.benchreg_json("stat", "-r", "12", "ls", "/").benchmark()["metrics"]
    measured = {name: metric for name, metric in metrics.items() if metric["status"] == "ok"}
    assert {"wall_time", "cpu_time", "user_time", "sys_time", "max_rss", "page_faults",
            "context_switches"} <= set(measured)
    for metric in measured.values():
        samples = metric["samples"]
        assert len(samples) == 12
        assert metric["mean"] == pytest.approx(statistics.mean(samples), rel=1e-12)
        assert metric["stddev"] == pytest.approx(statistics.stdev(samples), rel=1e-9)
        assert metric["median"] == pytest.approx(statistics.median(samples), rel=1e-12)
        assert (metric["min"], metric["max"]) == (min(samples), max(samples))
        radius = stats.t.ppf(0.975, 11) * stats.sem(samples)
        assert metric["interval"][1] - metric["mean"] == pytest.approx(radius, rel=1e-6)


def test_one_run_has_no_deviation_rather_than_a_zero_one(project):
    wall = project.benchreg_json("stat", "true").metric("wall_time")
    assert wall["stddev"] is None and wall["interval"] is None


def test_every_default_event_has_samples_or_a_reason(project):
    metrics = project.benchreg_json("stat", "true").benchmark()["metrics"]
    for event in ("task-clock", "context-switches", "cpu-migrations", "page-faults", "cycles",
                  "instructions", "branches", "branch-misses"):
        metric = metrics[event]
        assert ("samples" in metric) == (metric["status"] == "ok") == ("reason" not in metric)


def test_page_faults_agree_with_perf(project):
    if not shutil.which("perf"):
        pytest.skip("perf is not installed")
    peer = subprocess.run(["perf", "stat", "-x,", "-r", "1", "-e", "page-faults", *TOUCH_MEMORY],
                          env=project.env, capture_output=True, text=True)
    count = re.search(r"^(\d+),,page-faults", peer.stderr, re.MULTILINE)
    if not count:
        pytest.skip("perf cannot count here")
    ours = project.benchreg_json("stat", *TOUCH_MEMORY)
    for name in ("page-faults", "page_faults"):
        assert ours.metric(name)["mean"] == pytest.approx(int(count[1]), rel=0.02)


@pytest.mark.parametrize("command", [["true"], TOUCH_MEMORY], ids=["tiny", "large"])
def test_peak_memory_agrees_with_gnu_time(project, command):
    project.shell("/usr/bin/time", "-f", "%M", "-o", "peak", *command)
    peak = int((project.path / "peak").read_text()) * 1024
    ours = project.benchreg_json("stat", "-r", "3", *command).metric("max_rss")
    assert ours["median"] == pytest.approx(peak, abs=1 << 20)


def test_text_reads_like_perf(project):
    text = project.benchreg("stat", "-r", "3", *TOUCH_MEMORY).out
    assert "(3 runs):" in text
    assert re.search(r"msec task-clock\S* +# +[\d.]+ CPUs utilized +\( \+- +[\d.]+% \)", text)
    assert re.search(r"\d\d,\d\d\d,\d\d\d bytes peak memory", text)
    assert re.search(r"[\d.]+ seconds time elapsed", text)


def test_csv_has_a_row_for_each_sample(project):
    out = project.benchreg("stat", "-r", "3", "--format", "csv", "true").out
    rows = [row for row in csv.DictReader(io.StringIO(out)) if row["metric"] == "wall_time"]
    assert len(rows) == 3 and all(float(row["value"]) > 0 for row in rows)


@pytest.mark.parametrize("command, cause", [
    (["sh", "-c", "echo last words >&2; exit 1"], "last words"),
    (["sh", "-c", "kill -SEGV $$"], "Segmentation fault"),
    (["no-such-program"], "no-such-program"),
])
def test_a_failing_command_exits_3_and_has_no_numbers(project, command, cause):
    outcome = project.benchreg_json("stat", "--", *command, status=3)
    assert outcome.json["verdict"] == "failed"
    assert cause in outcome.benchmark()["reason"] and cause in outcome.err
    assert outcome.benchmark()["metrics"] == {}


def test_hooks_and_input_can_be_given_as_flags(project):
    project.write("input", "line\n")
    project.benchreg("stat", "-r", "2", "--setup", "echo s >>log", "--prepare", "echo p >>log",
                     "--cleanup", "echo c >>log", "--stdin", "input", "--expect-exit", "5",
                     "cat >>log; exit 5")
    assert (project.path / "log").read_text().split() == ["s", "p", "line", "p", "line", "c"]


def test_output_is_shown_on_request_and_never_among_the_results(project):
    outcome = project.benchreg_json("stat", "--show-output", "expr", "6000", "+", "543")
    assert "6543" in outcome.err and outcome.json


def test_pinning_and_fixed_layout(project):
    probe = "grep Cpus_allowed_list /proc/self/status >cpus; grep stack /proc/self/maps >>stacks"
    outcome = project.benchreg_json("stat", "-r", "3", "--cpu", "0", "--no-aslr", probe)
    caveats = " ".join(outcome.benchmark()["caveats"])
    assert "not-pinned" in caveats or (project.path / "cpus").read_text().split()[1] == "0"
    layouts = set((project.path / "stacks").read_text().splitlines())
    assert "random-layout" in caveats or len(layouts) == 1


def test_a_cpu_that_is_refused_is_a_caveat(project):
    outcome = project.benchreg_json("stat", "--cpu", "1000", "true")
    assert "not-pinned" in " ".join(outcome.benchmark()["caveats"])
    assert outcome.metric("wall_time")["samples"]
