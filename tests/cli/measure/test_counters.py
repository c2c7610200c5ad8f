"""Counters on whatever this machine has. tests/arm has the hardware ones."""

import csv
import errno
import re
import shutil
import subprocess

import pytest

from support.counting import counts, need
from support.sandbox import denying

BLOCKED = denying("perf_event_open")


def rows(text, separator=","):
    return list(csv.reader(text.splitlines(), delimiter=separator))


def test_a_counter_follows_children_and_agrees_with_rusage(project):
    need("page-faults")
    seen = project.benchreg_json("stat", "-e", "page-faults", "--",
                                 "sh", "-c", "for i in $(seq 20); do /bin/true; done")
    counted, reported = seen.metric("page-faults")["mean"], seen.metric("page_faults")["mean"]
    assert counted > 20 * 20
    assert counted == pytest.approx(reported, rel=0.3)


@pytest.mark.parametrize("events, advice", [
    ("instrctions", "'instructions'"),
    ("cycles:x", ":u"),
    ("{cycles,instructions", "braces"),
    ("cpu/event=0x3c", "both slashes"),
])
def test_a_wrong_event_is_refused_before_anything_runs(project, events, advice):
    seen = project.benchreg("stat", "-e", events, "--", "touch", "ran", status=2)
    assert advice in seen.err
    assert not (project.path / "ran").exists()


@pytest.mark.parametrize("number, advice", [
    (errno.EPERM, "--cap-add PERFMON"),
    (errno.EACCES, "perf_event_paranoid"),
    (errno.ENOSYS, "CONFIG_PERF_EVENTS"),
    (errno.ENOENT, "no perf_event_open"),
    (errno.EMFILE, "ulimit -n"),
])
def test_each_refusal_gets_advice_and_a_visible_fallback(project, number, advice):
    seen = project.benchreg_json("stat", "--", "true",
                                 wrapper=denying("perf_event_open", error=number))
    assert advice in seen.err
    assert seen.metric("page-faults")["meter"] == "rusage"
    assert seen.metric("page-faults")["mean"] > 0
    assert seen.metric("instructions")["status"] == "unsupported"
    assert "samples" not in seen.metric("instructions")


def test_a_gated_counter_that_has_gone_is_reported(project):
    need("minor-faults")
    project.config({"name": "b", "command": "true"}, runs=3, events=["minor-faults"],
                   thresholds={"minor-faults": "50%", "cpu_time": "off", "wall_time": "off",
                               "max_rss": "off"})
    project.commit()
    project.benchreg("run")
    project.commit()
    seen = project.benchreg_json("run", wrapper=BLOCKED, status=2)
    assert seen.json["verdict"] == "inconclusive"
    assert "gone" in seen.comparison("minor-faults")["note"]


def test_columns_hold_the_count_its_time_and_a_rate(project):
    seen = project.benchreg("stat", "-x,", "-e", "task-clock,page-faults", "--", "true")
    clock, faults = rows(seen.out)
    assert clock[1:3] == ["msec", "task-clock"] and clock[4::2] == ["100.00", "CPUs utilized"]
    assert float(clock[0]) == pytest.approx(int(clock[3]) / 1e6, abs=0.01)
    assert int(faults[0]) > 0 and faults[6].endswith("/sec")


def test_elapsed_time_is_an_event_as_in_perf(project):
    seen = project.benchreg("stat", "-x,", "-e", "duration_time", "--", "sleep", "0.1")
    ((nanoseconds, unit, name, *_),) = rows(seen.out)
    assert int(nanoseconds) >= 1e8 and (unit, name) == ("ns", "duration_time")


def shape(columns):
    """Leaves all but the size of the numbers, and what depends on the user's rights."""
    bare = re.sub(r":u|[KMG](?=/sec)", "", columns)
    return re.sub(r"\d+(\.\d+)?", lambda number: "N" + "d" * len(number[1] or ""), bare)


@pytest.mark.parametrize("flags", [("-r", "1"), ("-r", "3"), ("-I", "60000")])
def test_columns_have_the_shape_of_perfs_own(project, flags):
    need("page-faults")
    arguments = ("stat", "-x;", *flags, "-e", "task-clock,page-faults", "--", "sleep", "0.1")
    perf = shutil.which("perf") and subprocess.run(["perf", *arguments], capture_output=True,
                                                   text=True, env=project.env, timeout=300)
    if not perf or perf.returncode or "CPUs utilized" not in perf.stderr:
        pytest.skip("there is no working perf with the classic columns to compare with")
    assert shape(project.benchreg(*arguments).out) == shape(perf.stderr)


def test_a_separator_may_be_a_spelt_out_tab_but_not_empty(project):
    seen = project.benchreg("stat", "-x", r"\t", "-e", "task-clock,r1234", "--", "true")
    assert [len(row) for row in rows(seen.out, "\t")] == [7, 7]
    assert "empty" in project.benchreg("stat", "-x", "", "--", "true", status=2).err


def test_columns_and_another_format_are_refused(project):
    assert "--format" in project.benchreg_json("stat", "-x,", "--", "true", status=2).err


def test_a_failed_command_gives_no_columns(project):
    seen = project.benchreg("stat", "-x,", "--", "false", status=3)
    assert seen.out == "" and "status 1" in seen.err


@pytest.mark.parametrize("flag", ["--topdown", "--topdown=2"])
def test_topdown_without_counters_says_why(project, flag):
    seen = project.benchreg("stat", flag, "--", "true", wrapper=BLOCKED)
    assert "No top-down analysis: perf_event_open is blocked." in seen.out
    assert "bound" not in seen.out


def test_topdown_is_a_config_key_whose_nodes_take_thresholds(project):
    if counts("cycles"):
        pytest.skip("this machine has a PMU")
    project.config({"name": "b", "command": "true"}, runs=2, topdown=1,
                   thresholds={"topdown.backend_bound": "10%"})
    project.commit()
    seen = project.benchreg_json("run")
    assert seen.metric("topdown.backend_bound")["status"] == "unsupported"
    assert "Top-down analysis needs hardware counters" in seen.err


@pytest.mark.parametrize("level", ["7", "deep", "-1"])
def test_a_level_that_no_model_has_is_refused(project, level):
    assert "--topdown" in project.benchreg("stat", f"--topdown={level}", "--", "true", status=2).err
