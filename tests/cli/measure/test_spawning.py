"""A child's life: what it is given, how it ends, and that nothing outlives it."""

import os
import pty
import signal
import sys
import termios

import pytest

from support.project import is_alive, wait_until
from support.suites import Tally, caveats_in, sized, untimed

MIB = 1 << 20


def run(project, *benchmarks, suite=None, **options):
    project.config(*benchmarks, **(suite or {}))
    return project.benchreg_json("run", **options)


def printed(project, command, **keys):
    """What a shell command prints when it is a benchmark."""
    options = keys.pop("options", {})
    run(project, untimed(f"({command}) > {project.outside}/printed", **keys), **options)
    return (project.outside / "printed").read_text()


def assert_all_dead(pid_file):
    pids = pid_file.read_text().split()
    assert pids and not [pid for pid in pids if is_alive(pid)]


def test_hooks_and_runs_happen_in_order_and_as_often_as_asked(project):
    step = "echo {} >> log".format
    outcome = run(project, untimed(step("run"), setup=step("setup"), prepare=step("prepare"),
                                   cleanup=step("cleanup"), warmup=1, runs=2))
    assert (project.path / "log").read_text().split() == [
        "setup", *["prepare", "run"] * 3, "cleanup"]
    assert len(outcome.metric("wall_time")["samples"]) == 2


@pytest.mark.parametrize("keys, said", [
    ({"command": "false"}, "status 1"),
    ({"command": "true", "expect_exit": 2}, "status 0"),
    ({"command": "seq 5000; echo last words >&2; exit 7"}, "| last words"),
    ({"command": "kill -SEGV $$"}, "signal 11"),
    ({"command": "no-such-program"}, "'no-such-program' was not found"),
    ({"command": "./benchreg.yaml"}, "Permission denied"),
    ({"command": "./script"}, "#!"),
    ({"command": "./windows"}, "CRLF"),
    ({"command": "./orphaned"}, "interpreter"),
    ({"command": "./missing", "expect_exit": 127}, "not found"),
    ({"cwd": "nowhere"}, "nowhere"),
    ({"stdin": "nothing"}, "nothing"),
    ({"stdin": "fifo"}, "save it to a file"),
    ({"setup": "seq 41 42; false"}, "| 42"),
    ({"prepare": "seq 41 42; false"}, "| 42"),
    ({"command": "mkdir once"}, "exists"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_failure_is_explained_and_the_others_go_on(project, keys, said):
    project.write("script", "exit 0\n", executable=True)
    project.write("windows", b"#!/bin/sh\r\nexit 0\r\n", executable=True)
    project.write("orphaned", "#!/no/such/shell\n", executable=True)
    os.mkfifo(project.path / "fifo")
    tally = Tally(project)
    bad = {**untimed(name="bad", cleanup=tally.command), **keys}
    outcome = run(project, bad, untimed(name="good"), status=3)
    assert said in outcome.err and len(outcome.err) < 5000
    assert (outcome.benchmark("bad")["status"], outcome.benchmark("bad")["metrics"]) == (
        "failed", {})
    assert outcome.benchmark("good")["status"] == "ok"
    assert tally.count == ("cwd" not in keys)


def test_an_expected_status_passes(project):
    assert run(project, untimed("exit 7", expect_exit=7)).benchmark()["status"] == "ok"


def test_a_failed_cleanup_keeps_the_numbers(project):
    assert "cleanup-failed" in caveats_in(run(project, untimed(cleanup="false")))


@pytest.mark.slow
@pytest.mark.parametrize("command", [
    "sleep 999 & echo $! > pids; wait",
    "trap '' TERM; sleep 999 & echo $$ $! > pids; wait",
    "setsid sleep 999 & echo $! > pids; wait",
    "echo $$ > pids; kill -STOP $$",
    "echo $$ > pids; exec yes",
], ids=["grandchild", "deaf", "own session", "stopped", "flood"])
def test_a_timeout_ends_the_whole_tree(project, command):
    outcome = run(project, untimed(command, name="slow", timeout="1s"), untimed(name="next"),
                  status=3)
    assert outcome.benchmark("slow")["status"] == "timeout"
    assert outcome.benchmark("next")["status"] == "ok"
    assert_all_dead(project.path / "pids")


@pytest.mark.slow
def test_a_build_times_out_too(project):
    suite = {"build": "sleep 999 & echo $! > pids; wait", "build_timeout": "1s"}
    assert run(project, untimed(), suite=suite, status=3).benchmark()["status"] == "timeout"
    assert_all_dead(project.path / "pids")


@pytest.mark.parametrize("command", ["sleep 999 &", "setsid sleep 999 > /dev/null 2>&1 &"])
def test_work_left_in_the_background_is_ended_and_reported(project, command):
    outcome = run(project, untimed(f"{command} echo $! >> pids"))
    assert "/bin/sh" in caveats_in(outcome)["survivors"]
    assert_all_dead(project.path / "pids")


def test_a_server_from_setup_lasts_for_its_benchmark(project):
    outcome = run(project, untimed("kill -0 $(cat pids)", setup="sleep 999 & echo $! > pids"))
    assert "survivors" not in caveats_in(outcome)
    assert_all_dead(project.path / "pids")


def test_a_command_that_signals_its_group_harms_only_itself(project):
    outcome = run(project, untimed("kill -TERM 0", name="rude"), untimed(name="next"), status=3)
    assert outcome.benchmark("next")["status"] == "ok"


def test_a_launcher_that_is_killed_is_an_error_and_leaves_no_child(project):
    outcome = run(project, untimed("sleep 999 & echo $! > pid; kill -KILL $PPID; wait"), status=2)
    assert "launcher" in outcome.err
    wait_until(lambda: not is_alive(int((project.path / "pid").read_text())))


@pytest.mark.slow
def test_running_out_of_descriptors_is_an_error_and_never_a_hang(project):
    project.config(sized(runs=1, meter="rusage"))
    project.commit({"data": "x"})
    for limit in range(12, 64):
        outcome = project.benchreg("compare", "HEAD", "HEAD", status=(0, 2),
                                   wrapper=("prlimit", f"--nofile={limit}"))
        if outcome.status == 0:
            break
        assert "Too many open files" in outcome.err
    assert limit > 12 and "unchanged" in outcome.out


def test_output_goes_to_a_drained_pipe_unless_null_is_chosen(project):
    flood = "head -c 5000000 /dev/zero"
    outcome = run(project, untimed(f"test -p /dev/stdout && {flood} && {flood} >&2", name="pipe"),
                  untimed("test -c /dev/stdout", name="null", output="null"))
    assert [outcome.benchmark(name)["sink"] for name in ("pipe", "null")] == ["pipe", "null"]


@pytest.mark.slow
@pytest.mark.parametrize("between, pattern, reason", [
    (f"echo {'a' * 60}! x; echo a 7", r"^(?:\w+)+ (\d+)", "gave up"),
    ("yes | head -c 5000000", r"a (\d+)", "the last 1 MiB")], ids=["limit", "long"])
def test_output_that_cannot_all_be_searched_gives_no_number(project, between, pattern, reason):
    project.config(untimed(f"echo a 5; {between}", metrics={"n": {"regex": pattern}}))
    outcome = project.benchreg_json("run", status=2)
    assert outcome.metric("n")["status"] == "missing" and reason in outcome.metric("n")["reason"]


def test_peak_memory_is_each_runs_own(project):
    hog = untimed([sys.executable, "-c", "b'x' * (100 << 20)"], name="hog", runs=1)
    outcome = run(project, hog, untimed(name="tiny"))
    assert outcome.metric("max_rss", "hog")["min"] > 100 * MIB
    assert outcome.metric("max_rss", "tiny")["max"] < 4 * MIB


def test_a_list_is_an_argv_and_meets_no_shell(project):
    words = ["a b", "$HOME", "*", "", "'", "{x}", "é\n"]
    run(project, untimed(["sh", "-c", 'printf "%s\\0" "$@" > words', "sh", *words]))
    assert (project.path / "words").read_text().split("\0")[:-1] == words


def test_every_run_reads_its_input_from_the_start_and_never_ours(project):
    project.write("inner/input", "12345")
    outcome = run(project, sized("copy", "cat > copy", name="given", cwd="inner", stdin="input"),
                  sized("copy", "cat > copy", name="none"),
                  stdin=os.open(project.path / "inner/input", os.O_RDONLY))
    assert outcome.metric("size", "given")["samples"] == [5, 5]
    assert outcome.metric("size", "none")["samples"] == [0, 0]


@pytest.mark.parametrize("inherit, expected", [(True, "outer own"), (False, " own")])
def test_the_environment(project, inherit, expected):
    assert printed(project, 'printf "$A $B"', env={"B": "own"}, inherit_env=inherit,
                   options={"env": {"A": "outer", "B": "outer"}}) == expected


def test_a_child_starts_with_no_stray_descriptor_or_signal_setting(project):
    def ignore_signals():
        for number in (signal.SIGCHLD, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)

    project.config(untimed(["cp", "--no-preserve=mode", "/proc/self/status", "status"]),
                   untimed("exec ls /proc/self/fd > descriptors", name="descriptors"))
    project.benchreg("run", preexec_fn=ignore_signals)
    status = dict(line.split(":", 1) for line in (project.path / "status").open())
    assert int(status["SigBlk"], 16) == int(status["SigIgn"], 16) & 0x7FFFFFFF == 0
    assert (project.path / "descriptors").read_text().split() == ["0", "1", "2", "3"]


def test_it_works_when_started_with_standard_input_and_error_closed(project):
    project.config(untimed("cat && echo noise >&2"))
    outcome = project.benchreg_json("run", wrapper=("sh", "-c", 'exec "$@" <&- 2>&-', "sh"))
    assert outcome.benchmark()["status"] == "ok"


def test_a_child_cannot_leave_the_terminal_without_echo(project):
    project.config(untimed("set +e; stty -echo < /dev/tty; stty -echo; stty -echo <&2; true"))
    master, terminal = pty.openpty()
    project.benchreg("run", "-q", wrapper=("setsid", "--ctty", "--wait"), stdin=terminal,
                     stderr=terminal)
    assert termios.tcgetattr(terminal)[3] & termios.ECHO
    os.close(master)
    os.close(terminal)


def test_temporary_files_are_removed(project):
    assert printed(project, 'touch "$TMPDIR/litter"; echo $TMPDIR').startswith(str(project.tmp))
    assert not list(project.tmp.iterdir())


def test_runs_that_skip_their_work_are_pointed_out(project):
    command = "if rm done; then echo work $((100 + $$ % 2)); else touch done; echo work 9000; fi"
    outcome = run(project, untimed(command, runs=20, metrics={"work": {"regex": r"work (\d+)"}}))
    assert any(caveat.startswith("two-clusters: work") and "prepare" in caveat
               for caveat in outcome.benchmark()["caveats"])
