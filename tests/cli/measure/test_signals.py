"""Being stopped: finished work is kept, and nothing is left behind."""

import os
import signal

import pytest

from support.project import is_alive, wait_until
from support.suites import Tally, commit_size, sized, sizes_in, untimed

ORDERLY = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


class Hang:
    """A command that hangs, with a grandchild, until it is killed."""

    def __init__(self, project):
        self.project, self.file = project, project.outside / "pids"
        self.command = f"sleep 999 & echo $$ $! >> {self.file}; wait"

    def start(self, *arguments, **options):
        # The signal may have come to us ignored, as under nohup.
        options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
        self.process = self.project.start(*arguments, "--format", "json", **options)
        self.await_starts(1)
        return self

    def await_starts(self, count):
        wait_until(lambda: self.file.exists() and self.file.read_text().count("\n") >= count)

    def survivors(self):
        return [pid for pid in self.file.read_text().split() if is_alive(pid)]

    def stop(self, number):
        self.process.send_signal(number)
        outcome = self.project.finish(self.process, (128 + number, -number))
        assert not self.survivors()
        assert not list(self.project.tmp.iterdir())
        return outcome


def stored(project):
    return project.sql("SELECT DISTINCT name, status, partial FROM benchmarks"
                       " JOIN runs ON runs.id = run")


@pytest.mark.parametrize("number", ORDERLY, ids=lambda number: number.name)
def test_run_keeps_what_is_finished_and_cleans_up(project, number):
    hang, cleanup, never = Hang(project), Tally(project), Tally(project, "never")
    project.config(untimed(name="done"), untimed(hang.command, cleanup=cleanup.command),
                   untimed(never.command, name="never"))
    outcome = hang.start("run").stop(number)
    assert outcome.json["runs"][-1]["partial"]
    assert outcome.benchmark()["name"] == "done"
    assert stored(project) == [("done", "ok", 1)]
    assert (cleanup.count, never.count) == (1, 0)


def test_the_run_that_was_cut_is_not_a_sample(project):
    hang = Hang(project)
    project.config(untimed(f"echo >> log; [ $(wc -l < log) -le 3 ] || {{ {hang.command}; }}",
                           runs=9))
    assert len(hang.start("run").stop(signal.SIGINT).metric("wall_time")["samples"]) == 3


def test_compare_keeps_what_is_finished_and_ends_both_sides(project, receiver):
    hang = Hang(project)
    project.config(sized(name="done"), untimed(hang.command, mode="tandem"))
    commit_size(project, 100)
    project.write("data", "x" * 150)
    before = project.state()
    hang.start("compare", "HEAD", "--webhook", receiver.url)
    assert sizes_in(hang.stop(signal.SIGTERM)) == (100, 150)
    assert stored(project) == [("done", "ok", 1)]
    assert project.state() == before
    assert [(tree / "data").stat().st_size for tree in project.checkouts()] == [100]
    assert not receiver.requests


def test_an_interrupted_build_leaves_no_checkout_and_no_result(project):
    hang = Hang(project)
    project.config(untimed(), build=hang.command)
    project.commit()
    hang.start("compare", "HEAD", "HEAD").stop(signal.SIGINT)
    assert not list((project.cache / "benchreg/builds").iterdir())
    assert project.sql("SELECT * FROM runs") == []


def test_a_terminals_ctrl_c_reaches_the_whole_group_and_fails_no_benchmark(project):
    hang = Hang(project)
    project.config(untimed(name="done"), untimed(hang.command))
    hang.start("run", start_new_session=True)
    os.killpg(hang.process.pid, signal.SIGINT)
    project.finish(hang.process, (130, -signal.SIGINT))
    assert not hang.survivors()
    assert stored(project) == [("done", "ok", 1)]


def test_a_second_signal_ends_a_cleanup_that_hangs(project):
    hang = Hang(project)
    project.config(untimed(name="done"), untimed(hang.command, cleanup=hang.command))
    hang.start("run").process.send_signal(signal.SIGINT)
    hang.await_starts(2)
    hang.stop(signal.SIGINT)
    assert stored(project) == [("done", "ok", 1)]


def test_nohup_is_respected(project):
    hang = Hang(project)
    project.config(untimed(hang.command))
    hang.start("run", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    hang.process.send_signal(signal.SIGHUP)
    hang.stop(signal.SIGTERM)


def test_even_sigkill_leaves_no_child_and_keeps_what_was_saved(project):
    hang = Hang(project)
    project.config(untimed(name="done"), untimed(hang.command))
    hang.start("run").process.kill()
    project.finish(hang.process, -signal.SIGKILL)
    wait_until(lambda: not hang.survivors())
    assert stored(project) == [("done", "ok", 1)]


def test_the_half_built_checkout_of_a_killed_benchreg_is_removed_by_the_next(project):
    hang = Hang(project)
    project.config(untimed(), build=f"touch half; {hang.command}")
    project.commit()
    hang.start("compare", "HEAD", "HEAD").process.kill()
    project.finish(hang.process, -signal.SIGKILL)
    (abandoned,) = project.checkouts()
    project.config(untimed())
    project.benchreg("compare", "HEAD", "HEAD")
    assert not abandoned.parent.exists()


def test_a_closed_output_loses_no_stored_result(project):
    project.config(untimed())
    reader, writer = os.pipe()
    os.close(reader)
    project.benchreg("run", stdout=writer, status=(2, -signal.SIGPIPE, 128 + signal.SIGPIPE))
    os.close(writer)
    assert stored(project) == [("bench", "ok", 0)]
