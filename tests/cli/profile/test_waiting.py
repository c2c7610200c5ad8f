"""The sampler of waits. Each wait is far longer than load can hide."""

import fcntl
import functools
import os
import subprocess
import time

import pytest

from support import ROOT
from support.project import wait_until
from support.sampling import callers, caveats, sample
from support.sandbox import denying

SOURCE = ROOT / "tests/programs/waits.c"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("waits")
    for level in ("-O0", "-O2"):
        subprocess.run(["cc", level, "-g", "-D_GNU_SOURCE", "-pthread", SOURCE, "-o",
                        folder / level], check=True)
    return folder


def two_times_in_three(test):
    """The sampler sees nothing while a loaded machine keeps it off the CPU, and one such stall can
    spoil a run. So a failure stands unless both of two more runs pass."""
    @functools.wraps(test)
    def judged(*arguments, **fixtures):
        try:
            test(*arguments, **fixtures)
        except (AssertionError, LookupError):
            test(*arguments, **fixtures)
            test(*arguments, **fixtures)
    return judged


def install(project, programs, level="-O2"):
    project.write("waits", (programs / level).read_bytes(), executable=True)


def waits_of(document):
    return {row["function"]: row for row in document["functions"] if row["self"]}


def assert_blames(document, function, call, least_s=0.1):
    row = document["functions"][0]
    assert row["function"] == function and call in row["waits_in"], document
    assert row["self"] > least_s and row["self_share"] > 0.8, document


@pytest.mark.parametrize("case", ["sleep", "thread-sleeps", "child-sleeps", "polled-child-sleeps",
                                  "holder-sleeps"])
@two_times_in_three
def test_the_sleeper_is_blamed_and_not_those_who_wait_for_it_or_idle(project, programs, case):
    install(project, programs)
    seen = sample(project, "wait", "--", "./waits", "pool", case).json
    assert_blames(seen, "naps", "usleep")


@pytest.mark.parametrize("case", ["spin", "thread-spins", "child-spins"])
@two_times_in_three
def test_work_is_no_waiting_even_when_a_neighbour_takes_the_cpu(project, programs, case):
    install(project, programs)
    pinned = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
    with subprocess.Popen([*pinned, "sh", "-c", "while :; do :; done"]) as neighbour:
        try:
            seen = sample(project, "wait", "--", *pinned, "./waits", "pool", case).json
        finally:
            neighbour.kill()
    assert not [row for row in waits_of(seen).values()
                if row["self"] > 0.03 and "page fault" not in row["waits_in"]], seen


@two_times_in_three
def test_a_lock_whose_holder_runs_is_contention(project, programs):
    install(project, programs)
    seen = sample(project, "wait", "-r3", "--", "./waits", "contend").json
    assert "pthread_mutex_lock" in waits_of(seen)["contends"]["waits_in"]
    assert seen["functions"][0]["function"] == "contends"


@pytest.mark.parametrize("case", ["read", "flock"])
@two_times_in_three
def test_a_wait_for_the_outside_is_named(project, programs, case):
    install(project, programs)
    project.shell("rm", "-f", "fifo", "ready")
    os.mkfifo(project.path / "fifo")
    with open(project.path / "fifo", "r+b", buffering=0) as fifo:
        fcntl.flock(fifo, fcntl.LOCK_EX)
        process = project.start("profile", "--sampler=wait", "--format=json", "--", "./waits",
                                "pool", case)
        wait_until((project.path / "ready").exists)
        time.sleep(0.4)
        fifo.write(b"x")
    assert_blames(project.finish(process).json, {"read": "reads", "flock": "locks"}[case], case)


def test_the_disk_is_named(project, programs):
    install(project, programs)
    seen = waits_of(sample(project, "wait", "--", "./waits", "fsync").json)
    if all("page fault" in row["waits_in"] for row in seen.values()):
        pytest.skip("fsync does not block on this file system")
    assert "fsync" in seen["syncs"]["waits_in"]


@pytest.mark.parametrize("script", ["true; sleep 0.2; true", "x=$(sleep 0.2; echo)",
                                    "(sleep 0.2; echo) | cat", "sleep 0.2 & wait"])
@two_times_in_three
def test_a_script_blames_its_sleep(project, script):
    assert_blames(sample(project, "wait", "--", "sh", "-c", script).json, "sleep", "nanosleep")


@two_times_in_three
def test_a_python_function_is_named(project):
    project.write("naps.py", "import time\ndef nap():\n    time.sleep(0.3)\nnap()\n")
    seen = sample(project, "wait", "--", "/usr/bin/python3", "-S", "naps.py").json
    assert "nanosleep" in waits_of(seen)["nap"]["waits_in"]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@two_times_in_three
def test_stacks_are_whole_without_the_frame_pointer_or_the_frame(project, programs, level):
    install(project, programs, level)
    folded = sample(project, "wait", "--", "./waits", "dirty", "locals", "tail", form="folded").out
    for function in ("polls_with_locals", "naps_by_tail_call"):
        path = callers(folded, function)
        assert (path[0], path[-1]) == ("_start", "main"), folded


@two_times_in_three
def test_the_line_that_waits_is_shown(project, programs):
    install(project, programs)
    seen = sample(project, "wait", "--annotate", "naps", "--", "./waits", "sleep", form="text")
    assert "sink = usleep(LONG_US);" in seen.out


@pytest.mark.slow
def test_explain_names_an_added_sleep_for_a_user_without_perf_events(guest, programs):
    install(guest, programs)
    outcome = guest.benchreg_json("versus", "--explain", "--mode=interleaved", "-r5", "--warmup=0",
                                  "--threshold=cpu_time=off", "--threshold=max_rss=off",
                                  "./waits", "./waits thread-sleeps",
                                  wrapper=denying("perf_event_open"), status=1)
    wall = outcome.comparison("wall_time")
    assert wall["explanation"]["sampler"] == "wait"
    # However alike the rounds are, the noise is at least that of so many samples.
    culprit, samples = wall["culprits"][0], wall["explanation"]["samples"]
    assert culprit["noise"] >= culprit["head"] / samples ** 0.5
    assert wall["culprits"][0]["function"] == "naps" and "usleep" in wall["culprits"][0]["waits_in"]


@pytest.mark.slow
def test_a_hidden_program_says_what_would_permit_a_look(guest, programs):
    install(guest, programs)
    assert "ptrace_scope" in sample(guest, "wait", "--", "./waits", "hide", "sleep", status=2).err
    partly = sample(guest, "wait", "--", "sh", "-c", "sleep 0.1; ./waits hide sleep; true").json
    assert "the waits of waits are missing" in caveats(partly)


def test_a_kernel_that_lists_no_children_gives_no_empty_profile(project):
    hiding = ("unshare", "-rm", "sh", "-c", 'mount -t tmpfs none /proc/$$/task && exec "$@"', "sh")
    if subprocess.run([*hiding, "true"]).returncode:
        pytest.skip("there are no mount namespaces here")
    refusal = sample(project, "wait", "--", "sleep", "0.1", wrapper=hiding, status=2,
                     env={"ASAN_OPTIONS": "detect_leaks=0"})  # which reads that folder too
    assert "CONFIG_PROC_CHILDREN" in refusal.err


@pytest.mark.slow
def test_a_server_is_blamed_for_its_sleep_and_not_for_awaiting_requests(project):
    project.write("server.c", """
        #include <arpa/inet.h>
        #include <stdlib.h>
        #include <unistd.h>
        __attribute__((noinline)) int serve(int fd) { return usleep(200000) + close(fd); }
        int main(int argc, char **argv) {
            struct sockaddr_in at = {AF_INET, htons(atoi(argv[1])), {htonl(INADDR_LOOPBACK)}};
            int fd = socket(AF_INET, SOCK_STREAM, 0);
            if (bind(fd, (void *)&at, sizeof at) || listen(fd, 4)) return 1;
            for (;;) serve(accept(fd, 0, 0));
        }""")
    project.shell("cc", "server.c", "-o", "server")
    project.config({"name": "get", "service": {"command": "./server $PORT"}, "warmup": 0,
                    "command": ["bash", "-c", "sleep 0.4; cat < /dev/tcp/127.0.0.1/$0", "$PORT"]})
    assert_blames(sample(project, "wait", "get").json, "serve", "usleep")
