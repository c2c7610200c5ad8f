"""One benchreg measures at a time."""

import signal

import pytest

from support import BENCHREG
from support.project import wait_until
from support.suites import untimed


@pytest.fixture
def first(project):
    """A benchreg that measures until the file `busy` is removed."""
    busy = project.outside / "busy"
    process = project.start("stat", f"touch {busy}; while [ -e {busy} ]; do sleep 0.02; done")
    process.busy = busy
    wait_until(busy.exists)
    yield process
    busy.unlink(missing_ok=True)
    project.finish(process, status=None)


def start_and_see_it_wait(project, first, *arguments):
    second = project.start(*arguments)
    for line in second.stderr:
        if f"waiting for another benchreg (process {first.pid})".encode() in line:
            return second
    pytest.fail("it did not wait")


@pytest.mark.parametrize("step", ["command", "build", "profile"])
def test_the_second_waits_and_says_so(project, first, step):
    alone = f"test ! -e {first.busy}"
    project.config(untimed(alone), **({"build": alone} if step == "build" else {}))
    words = ("profile", "--sampler=timer", "-r1", "bench") if step == "profile" else ("run",)
    second = start_and_see_it_wait(project, first, *words)
    first.busy.unlink()
    project.finish(second)


def test_a_killed_holder_leaves_no_lock(project, first):
    second = start_and_see_it_wait(project, first, "stat", "true")
    first.kill()
    project.finish(second)


def test_a_wait_can_be_interrupted(project, first):
    second = start_and_see_it_wait(project, first, "stat", "true")
    second.send_signal(signal.SIGINT)
    project.finish(second, status=130)


def test_measuring_at_once_can_be_asked_for(project, first):
    project.benchreg("stat", "test", "-e", first.busy, env={"BENCHREG_LOCK": "none"})


def test_a_benchreg_that_is_measured_or_run_by_a_build_does_not_wait(project):
    inner = f"{BENCHREG} stat true"
    project.config(untimed(inner, timeout="60s"), build=inner, build_timeout="60s")
    project.benchreg("run")


def test_a_lock_that_cannot_be_had_warns(project):
    outcome = project.benchreg("stat", "true", env={"BENCHREG_LOCK": "/nonexistent/lock"})
    assert "nothing keeps another benchreg" in outcome.err


def test_any_user_can_take_the_lock_that_another_made(project):
    project.benchreg("stat", "true", umask=0o077)
    assert (project.path.parent / "lock").stat().st_mode & 0o777 == 0o666
