"""Parallel programs, which share their noise in time slices; and files that are no collision."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from support import ROOT
from support.project import is_alive, wait_until

several_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2,
                                  reason="with one CPU a command cannot tell that it is pinned")


@pytest.fixture(scope="module")
def threads(tmp_path_factory):
    program = tmp_path_factory.mktemp("threads") / "threads"
    subprocess.run(["cc", "-O1", "-pthread", "-o", program, ROOT / "tests/programs/threads.c"],
                   check=True)
    return program


def versus(project, base, head, *flags, status=(0, 1)):
    return project.benchreg_json("versus", *flags, base, head, status=status)


def assert_sliced(outcome):
    assert outcome.benchmark()["method"].startswith("tandem, in time slices"), outcome
    for metric in ("cpu_time", "wall_time"):
        assert outcome.metric(metric)["mode"] == "tandem"
        assert outcome.metric(metric)["solo"]["samples"]


def assert_fell_back(outcome, why):
    assert outcome.comparison("cpu_time")["mode"] == "interleaved"
    assert outcome.metric("wall_time")["mode"] == "solo"
    assert [run["benchmarks"][0]["status"] for run in outcome.json["runs"]] == ["ok", "ok"]
    assert why in outcome.benchmark()["method"] and why in outcome.err


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[:2]
    except (FileNotFoundError, ProcessLookupError):
        return "X", "0"


def test_a_parallel_program_runs_in_slices_on_all_cpus(project, threads):
    command = f"{threads} work 15; grep Cpus_allowed_list /proc/self/status >>{{}}"
    assert_sliced(versus(project, command.format("a"), command.format("b"), "-r", "2"))
    assert len(set((project.path / "a").read_text().splitlines())) == 1


def test_a_side_does_not_pay_for_the_other_sides_slices(project, threads):
    """Each prints the time that passed for it, which takes in the other's slices."""
    outcome = versus(project, f"{threads} work 25 >>a", f"{threads} work 25 >>b", "-r", "2",
                     "--mode", "sliced", "--warmup", "0")
    assert_sliced(outcome)
    passed = sum(float(line) for side in "ab"
                 for line in (project.path / side).read_text().split()[1::2])
    own = sum(sum(outcome.metric("wall_time", run=run)["samples"]) for run in (0, 1))
    assert own < passed


@pytest.mark.slow
def test_sleep_passes_in_a_sides_own_time(project, threads):
    outcome = versus(project, f"{threads} work 60", f"{threads} sleep 150", "-r", "2",
                     "--mode", "sliced", "--warmup", "0")
    assert min(outcome.metric("wall_time")["samples"]) >= 0.14


@pytest.mark.parametrize("behaviour, why", [("fragile 20", "each stopped in turn"),
                                            ("restless 10", "spins or works to a deadline"),
                                            ("leave 30", "process group")])
def test_what_slices_would_change_takes_turns(project, threads, behaviour, why):
    command = f"{threads} {behaviour}"
    assert_fell_back(versus(project, command, command, "-r", "2"), why)


@pytest.mark.slow
def test_one_outlier_in_slices_is_not_taken_for_spinning(project, threads):
    """The third run is the first in slices."""
    command = f"echo >>{{0}}; exec {threads} work $(($(wc -l <{{0}}) == 3 ? 40 : 10))"
    assert_sliced(versus(project, command.format("a"), command.format("b"), "-r", "3"))


def with_uneven_head(project, threads, behaviour):
    """The head's work varies from run to run. Each run logs its CPUs."""
    log = "grep Cpus_allowed_list /proc/self/status >>{0}; n=$(wc -l <{0}); "
    return versus(project, log.format("a") + f"{threads} {behaviour} 10",
                  log.format("b") + f"{threads} {behaviour} $((9 + n % 3))", "--budget", "100s",
                  "--threshold", "cpu_time=90%", "--threshold", "wall_time=off")


def cpu_lists(project):
    return [line.split()[1] for line in (project.path / "b").read_text().splitlines()]


@pytest.mark.slow
@several_cpus
def test_noisy_slices_give_wall_time_and_one_cpu_gives_cpu_time(project, threads):
    outcome = with_uneven_head(project, threads, "work")
    assert_sliced(outcome)
    assert "rounds on one CPU" in outcome.benchmark()["method"]
    pinned = sum(cpus.isdigit() for cpus in cpu_lists(project))
    for run in (0, 1):
        assert len(outcome.metric("cpu_time", run=run)["samples"]) == pinned
        assert len(outcome.metric("wall_time", run=run)["samples"]) >= 4
    assert outcome.comparison("cpu_time")["verdict"] == "unchanged"


@pytest.mark.slow
@several_cpus
@pytest.mark.parametrize("behaviour", ["pool", "needy"])
def test_a_program_that_differs_on_one_cpu_stays_in_slices(project, threads, behaviour):
    outcome = with_uneven_head(project, threads, behaviour)
    assert_sliced(outcome)
    assert "one CPU" not in outcome.benchmark()["method"]
    assert sum(cpus.isdigit() for cpus in cpu_lists(project)) == 1
    assert (len(outcome.metric("cpu_time")["samples"])
            == len(outcome.metric("wall_time")["samples"]))


@pytest.mark.slow
@several_cpus
def test_probing_layouts_leaves_split_rounds_as_they_were(project):
    """The probes come last. They are on one CPU, and neither add samples nor take any."""
    source = (ROOT / "tests/programs/threads.c").read_text()
    project.write("run", 'grep Cpus_allowed_list /proc/self/status >>"$LOG/$1"\n'
                         'n=$(wc -l <"$LOG/$1")\n'
                         'exec ./threads work $((10 + $2 * (n % 3 - 1)))\n')
    project.write(".gitignore", "threads\n")
    project.config({"name": "t", "command": "sh side", "env": {"LOG": str(project.outside)},
                    "thresholds": {"cpu_time": "90%", "wall_time": "off"}},
                   build="cc -O1 -pthread -o threads threads.c")
    project.commit({"side": "sh run a 0\n", "threads.c": source})
    project.commit({"side": "sh run b 1\n", "threads.c": source.replace("20000", "19000")})
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--budget", "100s")
    assert "rounds on one CPU" in outcome.benchmark()["method"]
    assert outcome.comparison("cpu_time")["layout_spread"] is not None
    log = (project.outside / "b").read_text()
    pinned = [line.split()[1].isdigit() for line in log.splitlines()]
    assert pinned[-1] and len(outcome.metric("cpu_time")["samples"]) < sum(pinned)
    unpinned = sum(len(each["samples"]) for each in (outcome.metric("wall_time"),
                                                     outcome.metric("wall_time")["solo"]))
    assert 0 < pinned.count(False) - unpinned <= 3  # the warm-up, and runs that look for changes


@pytest.mark.slow
def test_explain_profiles_in_slices(project, threads):
    probe = "; grep Cpus_allowed_list /proc/self/status >>"
    outcome = versus(project, f"{threads} work 8{probe}a", f"{threads} work 24{probe}b", "-r", "5",
                     "--mode", "sliced", "--budget", "0.1s", "--explain", status=1)
    cpu = outcome.comparison("cpu_time")
    assert cpu["explanation"]["tandem"] and cpu["culprits"]
    seen = (project.path / "a").read_text().splitlines()
    assert len(seen) > 12 and len(set(seen)) == 1


def test_a_failure_in_slices_that_were_asked_for_says_how_to_take_turns(project, threads):
    command = f"{threads} fragile 20"
    outcome = versus(project, command, command, "-r", "1", "--mode", "sliced", status=3)
    assert "--mode interleaved" in outcome.benchmark()["reason"]


@pytest.mark.parametrize("number, with_launchers", [
    (signal.SIGKILL, False), (signal.SIGKILL, True), (signal.SIGINT, False)])
def test_nothing_is_left_stopped(project, threads, number, with_launchers):
    """The program ignores SIGHUP. Where its launcher is frozen, only the kernel can continue it."""
    command = f"echo $$ >{{0}}; test -e {{0}}.ran && exec {threads} work 20000; touch {{0}}.ran"
    process = project.start("versus", "--mode", "sliced", "--warmup", "0", command.format("a"),
                            command.format("b"))
    pids, launchers = [], []
    try:
        def running_sides():
            pids[:] = [int(word) for side in "ab" if (project.path / side).exists()
                       for word in (project.path / side).read_text().split()]
            return (len(pids) == 2 and all(map(is_alive, pids))
                    and "T" in [state(pid)[0] for pid in pids])
        wait_until(running_sides)
        launchers = [int(state(pid)[1]) for pid in pids] if with_launchers else []
        for launcher in launchers:
            os.kill(launcher, signal.SIGSTOP)
        process.send_signal(number)
        process.wait()
        wait_until(lambda: "T" not in [state(pid)[0] for pid in pids], 20)
    finally:
        process.kill()
        for launcher in launchers:
            os.kill(launcher, signal.SIGCONT)
    wait_until(lambda: not any(map(is_alive, pids)))
    process.communicate()


@pytest.mark.parametrize("name, mode", [
    ("$$", "tandem"),
    ("$(date -u +%Y-%m-%dT%H_%M_%S_%3NZ)-debug-0.log", "tandem"),
    ("run.$(date +%s%N)", "tandem"),
    ("$(date +%Y-%m-%d).log", "interleaved"),
    ("shared", "interleaved"),
])
def test_a_file_that_each_process_makes_for_itself_is_no_collision(project, name, mode):
    command = f'mkdir -p logs; cat logs/* || true; : >"logs/{name}"; sleep 0.05'
    assert versus(project, command, command, "-r", "1").comparison("cpu_time")["mode"] == mode


def test_own_files_excuse_no_other_file_in_their_folder(project):
    command = "mkdir -p logs; ls logs; : >logs/$$; : >logs/latest"
    assert "logs/latest" in versus(project, command, command, "-r", "1").benchmark()["method"]
