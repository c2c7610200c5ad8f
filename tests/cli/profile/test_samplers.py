"""What the perf and timer samplers have in common, and then what is perf's alone."""

import errno
import os
import platform
import re
import signal
from pathlib import Path

import pytest

from support.counting import counts, need
from support.project import is_alive, wait_until
from support.sampling import BOTH, build_shapes, callers, caveats, cost, is_whole, sample
from support.sandbox import denying

pytestmark = pytest.mark.skipif(platform.machine() not in ("x86_64", "aarch64"),
                                reason="tests/arm has the tests for 32-bit ARM")


@pytest.fixture
def project(project):
    build_shapes(project)
    return project


def folded(project, sampler, shape, *flags):
    return sample(project, sampler, *flags, "--", "./shapes", shape, 60, form="folded").out


@pytest.mark.slow
@BOTH
def test_cost_is_cpu_time_and_runs_add_up(project, sampler):
    seen = sample(project, sampler, "--event", "cpu-clock", "-r", 2, "--", "./shapes", "plain").json
    assert (seen["source"], seen["unit"]) == (sampler, "s")
    assert 0.35 < cost(seen, "heavy", "shapes") < 1.2
    assert cost(seen, "heavy") > cost(seen, "light") > 0
    assert cost(seen, "middle", column="self") < 0.05


@BOTH
def test_perf_script_has_the_samples_in_order_of_time(project, sampler):
    out = sample(project, sampler, "--", "./shapes", "plain", form="perf-script").out
    times = [float(time) for time in re.findall(r"^shapes +\d+/\d+ ([\d.]+):", out, re.M)]
    assert len(set(times)) > 10 and times == sorted(times)


@BOTH
def test_stacks_are_whole_without_frame_pointers(project, sampler):
    path = callers(folded(project, sampler, "plain"), "heavy")
    assert (path[0], path[-3:]) == ("_start", ["main", "plain", "middle"])


@BOTH
def test_code_with_frame_pointers_and_no_tables_is_unwound(project, sampler):
    build_shapes(project, "-O0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
    path = callers(folded(project, sampler, "plain"), "heavy")
    assert (path[0], path[-3:]) == ("_start", ["main", "plain", "middle"])


def test_debug_frame_serves_where_there_is_no_eh_frame(project):
    build_shapes(project, "-g", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
    assert callers(folded(project, "timer", "handler"), "light")[0] == "_start"


@BOTH
def test_stacks_go_on_past_a_signal_handler(project, sampler):
    path = callers(folded(project, sampler, "handler"), "light")
    assert is_whole(path) and "handler" in path and path[-1] == "in_handler"


@BOTH
def test_a_stack_deeper_than_the_copy_is_marked(project, sampler):
    path = callers(folded(project, sampler, "deep"), "light")
    assert is_whole(path) and path.count("descend") == 41
    seen = sample(project, sampler, "--", "./shapes", "too-deep", 200).json
    assert "could not be followed" in caveats(seen)
    assert cost(seen, "[incomplete]") >= cost(seen, "light") * 0.99 > 0


@BOTH
def test_max_stack_keeps_the_innermost_frames(project, sampler):
    assert callers(folded(project, sampler, "deep", "--max-stack", 3), "light") == ["descend"] * 2


@BOTH
def test_threads_are_sampled_under_their_own_names(project, sampler):
    text = folded(project, sampler, "threads")
    assert is_whole(callers(text, "in_thread")) and is_whole(callers(text, "in_c11_thread"))
    assert "run_posix_thread" not in callers(text, "in_thread")
    threads = sample(project, sampler, "--", "./shapes", "threads").json["threads"]
    assert {thread["command"] for thread in threads} == {"shapes", "worker"}


@pytest.mark.slow
@BOTH
def test_time_in_threads_too_brief_for_a_sample_is_a_caveat(project, sampler):
    project.write("brief.c", """
        #include <pthread.h>
        #include <time.h>
        static void *spin(void *ms) {
            for (struct timespec t = {0}; t.tv_sec * 1000 + t.tv_nsec / 1000000 < (long)ms;) {
                for (volatile int i = 0; i < 99999; i++) {}
                clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
            }
            return 0;
        }
        int main(int argc, char **argv) {
            spin((void *)(argc > 1 ? 600L : 100L));
            for (int i = 0; i < 250 && argc == 1; i++) {
                pthread_t pair[2];
                for (int j = 0; j < 2; j++) pthread_create(&pair[j], 0, spin, (void *)1L);
                for (int j = 0; j < 2; j++) pthread_join(pair[j], 0);
            }
        }""")
    project.shell("cc", "-pthread", "brief.c", "-o", "brief")
    flags = ("--event", "cpu-clock", "--freq", 50, "--", "./brief")
    assert "CPU time is missing" in caveats(sample(project, sampler, *flags).json)
    assert "CPU time is missing" not in caveats(sample(project, sampler, *flags, "alone").json)


@BOTH
def test_a_thread_may_outlive_the_main_one(project, sampler):
    assert is_whole(callers(folded(project, sampler, "leaderless"), "in_thread"))


@BOTH
def test_a_run_that_never_starts_adds_nothing(project, sampler):
    seen = sample(project, sampler, "--event", "cpu-clock", "-r", 2, "--prepare", "mkdir once",
                  "--", "./shapes", "plain", status=3).json
    assert 0 < cost(seen, "heavy") < 0.5


@pytest.mark.slow
@BOTH
def test_children_are_sampled_through_fork_and_exec(project, sampler):
    seen = sample(project, sampler, "--", "sh", "-c", "./shapes family 100; true").json
    assert cost(seen, "heavy") > 0
    assert cost(seen, "family") > cost(seen, "in_child") > 0


@BOTH
def test_a_killed_program_leaves_its_profile(project, sampler):
    seen = sample(project, sampler, "--", "./shapes", "killed", 200, status=3).json
    assert cost(seen, "light") > 0


@pytest.mark.slow
@BOTH
def test_libraries_that_come_and_go_keep_their_names(project, sampler):
    for name in ("first.so", "second.so"):
        build_shapes(project, "-shared", "-fPIC", output=name)
    seen = sample(project, sampler, "--", "./shapes", "plugins").json
    assert cost(seen, "light", "first.so") > 0 and cost(seen, "light", "second.so") > 0


@BOTH
def test_stacks_lead_out_of_the_vdso(project, sampler):
    seen = sample(project, sampler, "--", "./shapes", "clock", 200).json
    assert cost(seen, "read_clock") > seen["total"] / 2


@BOTH
def test_a_lower_frequency_takes_fewer_samples(project, sampler):
    seen = sample(project, sampler, "--event", "cpu-clock", "-F", 20, "--", "./shapes", "plain")
    assert 2 <= seen.json["samples"] <= 30


@pytest.mark.slow
@BOTH
def test_lost_samples_are_counted(project, sampler):
    """benchreg is stopped for the whole of the work, so its buffers overflow."""
    if sampler == "perf":
        need("task-clock")
    elif len(os.sched_getaffinity(0)) > 4:
        pytest.skip("the timer's mailbox grows with the CPUs, and would take long to fill")
    work = "while [ ! -e go ]; do sleep 0.01; done; exec awk 'BEGIN { while (1) n++ }'"
    process = project.start("profile", "--sampler", sampler, "--format", "json", "--", "sh", "-c",
                            f"echo $$ >pid.new; mv pid.new pid; {work}")
    try:
        wait_until((project.path / "pid").exists)
        child = int((project.path / "pid").read_text())
        process.send_signal(signal.SIGSTOP)
        project.write("go", "")
        wait_until(lambda: int(Path(f"/proc/{child}/stat").read_text().split()[13]) > 150)
        os.kill(child, signal.SIGKILL)
        wait_until(lambda: not is_alive(child))
    finally:
        process.send_signal(signal.SIGCONT)
    outcome = project.finish(process, status=3)
    if sampler == "timer" or int(platform.release().split(".")[0]) >= 6:
        assert outcome.json["lost_samples"] > 0


def test_frame_pointers_give_callers(project):
    build_shapes(project, "-O0")
    path = callers(folded(project, "perf", "plain", "--call-graph", "fp"), "heavy")
    assert path[-3:] == ["main", "plain", "middle"]


@pytest.mark.parametrize("linking", ["-static", "-no-pie"])
def test_perf_names_the_functions_of_a_program_at_a_fixed_address(project, linking):
    build_shapes(project, linking)
    assert callers(folded(project, "perf", "handler"), "light")[0] == "_start"


def test_another_event_is_counted_where_it_happens(project):
    seen = sample(project, "perf", "--event", "page-faults", "--", "./shapes", "pages").json
    assert seen["unit"] == "count" and seen["event"].startswith("page-faults")
    assert cost(seen, "touch_pages") > seen["total"] / 2


@pytest.mark.slow
def test_the_kernels_time_stands_under_the_code_that_asked_for_it(project):
    seen = sample(project, "perf", "--event", "cpu-clock", "-r", 3, "--", "./shapes", "pages").json
    if seen["event"].endswith(":u"):
        pytest.skip("this user may not sample the kernel")
    assert cost(seen, "touch_pages") > cost(seen, "touch_pages", column="self")
    assert cost(seen, "[kernel]") > 0
    user = sample(project, "perf", "--event", "cpu-clock:u", "--", "./shapes", "plain", 20).json
    assert cost(user, "[kernel]") == 0


def test_without_a_pmu_cycles_become_the_clock_and_other_events_are_refused(project):
    if counts("cycles"):
        pytest.skip("this machine has a PMU; tests/arm has one that lacks it")
    seen = sample(project, "perf", "--event", "cycles", "--", "./shapes", "plain", 20).json
    assert seen["event"].startswith("cpu-clock") and "in place of cycles" in caveats(seen)
    refused = sample(project, "perf", "--event", "branch-misses", "--", "true", status=2)
    assert "cannot sample branch-misses" in refused.err


@pytest.mark.parametrize("event, message", [("cycels", "cycles"),
                                            ("cpu-clock,page-faults", "samples one event")])
def test_a_wrong_event_is_refused(project, event, message):
    assert message in sample(project, "perf", "--event", event, "--", "true", status=2).err


def sample_without_memlock(guest):
    """It has only the kernel's allowance, which all of a user's processes share, tests too."""
    return sample(guest, "auto", "--", "./shapes", "plain", form="folded", status=(0, 2),
                  wrapper=("prlimit", "--memlock=0"))


def test_a_user_with_no_lockable_memory_of_their_own_gets_whole_stacks(guest):
    build_shapes(guest)
    tries = []
    wait_until(lambda: tries.append(sample_without_memlock(guest))
               or "lockable memory" not in tries[-1].err, seconds=200)
    assert callers(tries[-1].out, "heavy")[0] == "_start"


def test_the_timer_stands_in_where_the_users_lockable_memory_is_taken(guest):
    build_shapes(guest)
    if ("with the perf sampler" not in sample(guest, "auto", "--", "true").err
            or Path("/proc/sys/kernel/perf_event_paranoid").read_text() == "-1\n"):
        pytest.skip("this user cannot sample with perf, or has no limit on its buffers")
    held = guest.path / "held"

    def falls_back_beside_a_holder():
        held.unlink(missing_ok=True)
        holder = guest.start("profile", "--sampler=perf", "--", "touch held; exec sleep 600",
                             env={"BENCHREG_LOCK": str(guest.outside / "lock")})
        try:
            wait_until(held.exists)
            outcome = sample_without_memlock(guest)
        finally:
            holder.terminate()
            guest.finish(holder, status=None)
        return outcome.status == 0 and "lockable memory" in outcome.err and "heavy" in outcome.out

    wait_until(falls_back_beside_a_holder)


@pytest.mark.parametrize("error, cause", [(errno.EPERM, "seccomp"), (errno.ENOSYS, "ENOSYS")])
def test_the_timer_stands_in_where_perf_is_forbidden(project, error, cause):
    blocked = denying("perf_event_open", error=error)
    outcome = sample(project, "auto", "--", "./shapes", "plain", 40, wrapper=blocked)
    assert outcome.json["source"] == "timer" and cause in outcome.err
    assert cause in project.benchreg("profile", "--sampler", "perf", "--", "true", status=2,
                                     wrapper=blocked).err
