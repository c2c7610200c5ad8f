"""`stat -I`, on software events."""

import signal
from xml.etree import ElementTree

import pytest

from support.counting import need
from support.sandbox import denying

FAULTS = "page-faults:u"
EVENTS = ("-e", f"task-clock,{FAULTS}")
WORK_REST_WORK = ("--", "sh", "-c", "seq 20000 | sort; sleep 1; seq 20000 | sort")
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(autouse=True)
def software_events():
    need("task-clock")


@pytest.mark.slow
def test_intervals_cover_the_run_and_add_up_to_its_total(project):
    seen = project.benchreg_json("stat", "-I", 10, *EVENTS, *WORK_REST_WORK)
    intervals = seen.json["intervals"]
    faults = [interval["metrics"][FAULTS] for interval in intervals]
    assert [sum(count.get("value", 0) for count in faults)] == seen.metric(FAULTS)["samples"]
    assert sum(interval["duration"] for interval in intervals) == pytest.approx(
        intervals[-1]["time"])
    assert {"status": "not_counted", "reason": "the command did not run"} in faults


def test_the_command_runs_once(project):
    project.benchreg("stat", "-I", 50, "--", "sh", "-c", "echo >>runs")
    assert (project.path / "runs").read_text() == "\n"


@pytest.mark.slow
def test_text_has_a_line_an_event_and_then_the_totals(project):
    out = project.benchreg("stat", "-I", 50, *EVENTS, *WORK_REST_WORK).out
    over_time, totals = out.split("Performance counter stats")
    header, *lines = over_time.strip().splitlines()
    assert header.split() == ["#", "time", "counts", "unit", "events"]
    times = [float(line.split()[0]) for line in lines]
    assert times == sorted(times) and times[::2] == times[1::2]
    assert "seconds time elapsed" in totals


def test_lines_come_while_the_command_runs_and_a_signal_keeps_the_plot(project):
    process = project.start("stat", "-I", 20, "-x,", "-o", "plot.svg", *EVENTS, "--", "sleep", 200)
    first = process.stdout.readline().decode().split(",")
    process.send_signal(signal.SIGINT)
    project.finish(process, status=130)
    assert len(first) == 8 and first[2:4] == ["msec", "task-clock"]
    assert "task-clock" in (project.path / "plot.svg").read_text()


def test_a_closed_pipe_ends_the_run(project):
    process = project.start("stat", "-I", 20, "--", "sleep", 1000)
    process.stdout.readline()
    process.stdout.close()
    process.stdout = None
    project.finish(process, status=128 + signal.SIGPIPE)


@pytest.mark.parametrize("flags, start", [(("-x,",), " "), ((), "#")])
def test_a_file_gets_the_intervals_too(project, flags, start):
    seen = project.benchreg("stat", "-I", 50, *flags, "-o", "counts", *EVENTS, "--", "true")
    written = (project.path / "counts").read_text()
    assert written.startswith(start) and "task-clock" in written
    assert seen.out == ""


@pytest.mark.slow
def test_the_plot_is_valid_svg_whatever_the_command_says(project):
    project.benchreg("stat", "-I", 20, "-o", "plot.svg", *EVENTS, *WORK_REST_WORK, "<script>&\x1b")
    image = ElementTree.parse(project.path / "plot.svg").getroot()
    words = [text.text for text in image.iter(SVG + "text")]
    assert "task-clock, in CPUs" in words and f"{FAULTS}, per second" in words
    assert "<script>&" in words[0]
    assert any(float(bar.get("height")) > 0 for bar in image.iter(SVG + "rect") if len(bar))


@pytest.mark.parametrize("command", ["false", "./missing"])
def test_a_command_that_fails_is_reported_with_its_intervals(project, command):
    seen = project.benchreg_json("stat", "-I", 50, *EVENTS, "--", command, status=3)
    assert seen.benchmark()["status"] == "failed"
    assert seen.json["intervals"]


@pytest.mark.parametrize("flags, advice", [
    (("-I", "0"), "milliseconds"),
    (("-I", "soon"), "milliseconds"),
    (("-I", "10", "-r", "3"), "once"),
    (("-I", "10", "--format", "junit"), "json"),
    (("-I", "10", "--meter", "rusage"), "counters"),
    (("-I", "10", "-o", "missing/plot.svg"), "missing"),
    (("-o", "plot.svg"), "-I"),
])
def test_what_cannot_work_is_refused_before_the_command_runs(project, flags, advice):
    assert advice in project.benchreg("stat", *flags, "--", "touch", "ran", status=2).err
    assert not (project.path / "ran").exists()


def test_without_counters_it_says_how_to_get_them(project):
    seen = project.benchreg("stat", "-I", 10, "--", "true", status=2,
                            wrapper=denying("perf_event_open"))
    assert "--cap-add PERFMON" in seen.err
