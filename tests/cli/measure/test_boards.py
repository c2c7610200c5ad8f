"""Throttling, heat and `tune`, on a board made of files."""

import os
import signal
from pathlib import Path

import pytest

from support.board import CPU, Board
from support.project import is_alive, wait_until
from support.suites import Tally, caveats_in, commit_size, commit_sizes, sized, sizes_in, untimed

UNTUNED, TUNED = ["ondemand", "powersave", "1"], ["performance", "performance", "0"]


@pytest.fixture
def board(project):
    return Board(project)


def counted(project, *then, **suite):
    """Each sample of `turn` is the number of the run that gave it."""
    tally = Tally(project)
    command = "; ".join([tally.command, f"n=$(wc -l < {tally.path})", "echo turn $n", *then])
    project.config(untimed(command, runs=3, metrics={"turn": {"regex": r"turn (\d+)"}}), **suite)
    return project.benchreg_json("run")


@pytest.mark.parametrize("file, value, cause", [
    ("bin/flags", "0x50005", "under-voltage, throttled"),
    ("bin/flags", "0x2", "frequency capped"),
    ("bin/flags", "0x80008", "soft temperature limit"),
    ("bin/celsius", "80.5", "too hot, 80.5 C, 1500 MHz"),
    ("sys/class/thermal/thermal_zone1/temp", "84000", "too hot, 84.0 C"),
    ("sys/class/hwmon/hwmon1/in0_lcrit_alarm", "1", "under-voltage"),
])
def test_a_run_that_stays_tainted_is_repeated_and_then_kept_with_its_cause(project, board, file,
                                                                           value, cause):
    board.put(file, value)
    outcome = counted(project, cool_down="off")
    assert outcome.metric("turn")["samples"] == [4, 5, 6]
    assert cause in caveats_in(outcome)["throttled"]
    assert cause in project.sql("SELECT message FROM caveats WHERE kind = 'throttled'")[0][0]


def test_a_sticky_bit_from_before_taints_nothing(project, board):
    board.put("bin/flags", "0x50000")
    outcome = counted(project)
    assert outcome.metric("turn")["samples"] == [1, 2, 3]
    assert "throttled" not in caveats_in(outcome)


def test_a_sticky_bit_that_is_set_during_a_run_drops_that_run_alone(project, board):
    outcome = counted(project, f"[ $n != 2 ] || {board.setting('bin/flags', '0x10000')}")
    assert outcome.metric("turn")["samples"] == [1, 3, 4]
    assert len(outcome.metric("cpu_time")["samples"]) == 3
    assert "repeating a round: under-voltage" in outcome.err
    assert "throttled" not in caveats_in(outcome)


def test_a_clock_that_the_kernel_lowers_taints_a_run_on_any_watched_machine(project):
    board = Board(project, model="Another board")
    lower = [board.setting(f"{CPU}/cpufreq/policy{n}/scaling_max_freq", 600000) for n in (0, 1)]
    assert "lowered the clock" in caveats_in(counted(project, *lower,
                                                     max_temperature=90))["throttled"]


@pytest.mark.parametrize("model, suite", [("Another board", {}),
                                          ("Raspberry Pi 5", {"max_temperature": "off"})])
def test_a_machine_that_is_not_watched_may_be_hot(project, model, suite):
    Board(project, model).put("sys/class/thermal/thermal_zone0/temp", "95000")
    assert counted(project, **suite).metric("turn")["samples"] == [1, 2, 3]


@pytest.mark.slow
def test_a_hot_board_is_left_to_cool_before_it_is_measured(project, board):
    board.put("bin/celsius", "90")
    board.put("bin/cooling", "echo $(($(cat celsius) - 6)) > celsius")
    outcome = counted(project, f"[ $(cat {board.root}/bin/celsius) -le 75 ]")
    assert "for the board to cool" in outcome.err
    assert outcome.metric("turn")["samples"] == [1, 2, 3]


def test_the_wait_has_a_limit(project, board):
    board.put("bin/celsius", "78")
    outcome = counted(project, cool_down="100ms")
    assert outcome.err.count("for the board to cool") == 1
    assert "throttled" not in caveats_in(outcome)


@pytest.mark.parametrize("mode", ["tandem", "interleaved"])
def test_both_sides_lose_the_same_round(project, board, mode):
    tally = Tally(project)
    dip = f"[ $(wc -l < {tally.path}) -lt 3 ] || {board.setting('bin/flags', '0x40000')}"
    outcome = project.benchreg_json("versus", "-r", 3, "--warmup", 0, "--mode", mode,
                                    *[f"{tally.command}; {dip}"] * 2, status=(0, 1))
    assert outcome.err.count("repeating a round") == 1
    for side in (0, 1):
        for metric in ("cpu_time", "wall_time"):
            assert len(outcome.metric(metric, run=side)["samples"]) == 3


@pytest.mark.slow
@pytest.mark.parametrize("command", [("run",), ("compare", "HEAD~1", "HEAD")])
@pytest.mark.parametrize("runs", [2, "adaptive"])
def test_a_tainted_run_is_never_a_regression(project, board, command, runs):
    project.config(sized(runs=runs))
    commit_size(project, 100)
    project.benchreg("run", "-r", 2)
    commit_size(project, 200)
    board.put("bin/flags", "0x50005")
    outcome = project.benchreg_json(*command, "--strict", status=4)
    assert outcome.comparison("size")["verdict"] == "inconclusive"
    project.benchreg("compare", "--stored", "HEAD~1", "HEAD", status=(0, 2))


@pytest.mark.slow
def test_a_tainted_run_is_never_a_baseline(project, board):
    commit_sizes(project, 100)
    project.benchreg("run")
    commit_size(project, 500)
    board.put("bin/flags", "0x4")
    project.benchreg("run", "--no-confirm")
    board.put("bin/flags", "0x40000")
    commit_size(project, 110)
    assert sizes_in(project.benchreg_json("run", status=1)) == (100, 110)


@pytest.mark.parametrize("answer", ["exit 255", "echo 'error=1 error_msg=\"no\"'", "echo"])
def test_a_broken_vcgencmd_is_named_and_the_kernel_is_asked(project, board, answer):
    board.put("bin/vcgencmd", f"#!/bin/sh\n{answer}\n")
    board.put("sys/devices/platform/soc/soc:firmware/get_throttled", "50005\n")
    outcome = counted(project)
    assert "vcgencmd" in outcome.err and "read from the kernel" in outcome.err
    assert "under-voltage" in caveats_in(outcome)["throttled"]
    assert "usermod -aG video" in project.benchreg("doctor").out


@pytest.mark.parametrize("flags, celsius, state, advice", [
    ("0x0", "45", "none since boot", "cpupower"),
    ("0x50005", "45", "now: under-voltage, throttled", "official supply"),
    ("0x50000", "45", "not now, but since boot: under-voltage, throttled", "until a reboot"),
    ("0x80008", "61", "now: soft temperature limit", "temp_soft_limit"),
    ("0x0", "74", "none since boot", "heat sink"),
])
def test_doctor_knows_a_pi(project, board, flags, celsius, state, advice):
    board.put("bin/flags", flags)
    board.put("bin/celsius", celsius)
    outcome = project.benchreg_json("doctor")
    checks = outcome.json["checks"]
    assert checks["board"] == "Raspberry Pi 4 Model B Rev 1.4"
    assert (checks["throttling"], checks["temperature"]) == (state, f"{celsius}.0 C")
    assert advice in outcome.out


def speed_seen_by_a_benchmark(project, board, *flags):
    seen = project.outside / "seen"
    project.config(untimed(f"cat {' '.join(map(str, board.knobs))} > {seen}"))
    outcome = project.benchreg_json("run", *flags)
    return seen.read_text().split(), outcome


def test_tune_is_opt_in_and_lasts_for_the_measuring_alone(project, board):
    plain_speed, plain = speed_seen_by_a_benchmark(project, board)
    tuned_speed, tuned = speed_seen_by_a_benchmark(project, board, "--tune")
    assert (plain_speed, tuned_speed, board.speed) == (UNTUNED, TUNED, UNTUNED)
    assert plain.benchmark()["definition"] != tuned.benchmark()["definition"]


def start_tuned(project, board):
    started = project.outside / "started"
    project.config(untimed(f"touch {started}; sleep 200"), tune=True)
    process = project.start("run", start_new_session=True)
    wait_until(started.exists)
    assert board.speed == TUNED
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_settings_come_back_however_benchreg_ends(project, board, number):
    process = start_tuned(project, board)
    os.killpg(process.pid, number)
    project.finish(process, status=None)
    wait_until(lambda: board.speed == UNTUNED)


@pytest.mark.parametrize("rebooted, expected", [(False, UNTUNED), (True, TUNED)])
def test_if_the_guardian_dies_too_the_next_run_of_that_boot_restores(project, board, rebooted,
                                                                     expected):
    process = start_tuned(project, board)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    guardian = int(children[0])
    os.kill(guardian, signal.SIGKILL)
    wait_until(lambda: not is_alive(guardian))
    process.kill()
    project.finish(process, status=None)
    assert board.speed == TUNED
    if rebooted:
        board.put("proc/sys/kernel/random/boot_id", "two\n")
    speed, outcome = speed_seen_by_a_benchmark(project, board)
    assert speed == expected
    assert ("restored the CPUs' settings" in outcome.err) != rebooted


def test_tune_without_leave_warns_and_goes_on(guest):
    board = Board(guest)
    board.knobs[0].chmod(0o444)
    outcome = speed_seen_by_a_benchmark(guest, board, "--tune")[1]
    assert "Permission denied" in caveats_in(outcome)["not-tuned"] and "warning" in outcome.err
    assert board.speed == UNTUNED
