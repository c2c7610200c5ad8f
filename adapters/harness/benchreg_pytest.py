"""The pytest plugin by which benchreg drives pytest-benchmark.

With BENCHREG_LIST it lists the benchmarks. With BENCHREG_TEST it runs one, for BENCHREG_COUNT
iterations. With BENCHREG_SERVE it stays, and runs each that is asked for in a fork of itself.
"""

from __future__ import annotations

import gc
import importlib
import math
import os
import sys
import time
from dataclasses import dataclass
from typing import Any, Callable, Iterator, NoReturn

import pytest
from _pytest.runner import runtestprotocol

WARM_UP_SHARE = 16

# pytest-benchmark asks git about the commit as it is loaded. That takes time, and would make every
# benchmark read a file that differs between revisions.
pytest.register_assert_rewrite("pytest_benchmark")  # or pytest warns that it came too late
vars(importlib.import_module("pytest_benchmark.utils")).update(
    get_tag=lambda *_: "benchreg", get_project_name=lambda: "benchreg")


def queued_s() -> float:
    try:
        with open("/proc/thread-self/schedstat") as file:
            return int(file.read().split()[1]) / 1e9
    except OSError:
        return math.nan


@dataclass
class Timing:
    count: int = 0
    executed: int = 0
    cpu_s: float = 0
    wall_s: float = 0
    queue_s: float = 0
    fixture: Any = None

    def loop(self, count: int, target: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        result = None
        queue, wall, cpu = queued_s(), time.perf_counter(), time.process_time()
        for _ in range(count):
            result = target(*args, **kwargs)
        self.cpu_s += time.process_time() - cpu
        self.wall_s += time.perf_counter() - wall
        self.queue_s += queued_s() - queue
        self.executed += count
        return result

    def measure(self, fixture: Any, iterate: Callable[[int], Any]) -> Any:
        self.fixture = fixture
        tracer, collects = sys.gettrace(), gc.isenabled()
        sys.settrace(None)
        if fixture._disable_gc:
            gc.disable()
        try:
            # The interpreter specialises code as it runs, and a fork has pages to copy.
            iterate(self.count // WARM_UP_SHARE + 1)
            self.cpu_s = self.wall_s = self.queue_s = 0
            return iterate(self.count)
        finally:
            sys.settrace(tracer)
            if collects:
                gc.enable()


timing = Timing()


def run_plain(fixture: Any, target: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return timing.measure(fixture, lambda count: timing.loop(count, target, args, kwargs))


def run_pedantic(fixture: Any, target: Callable[..., Any], args: Any = (), kwargs: Any = None,
                 setup: Any = None, teardown: Any = None, rounds: int = 1, warmup_rounds: int = 0,
                 iterations: int = 1) -> Any:
    def iterate(count: int) -> Any:
        if not setup and not teardown:
            return timing.loop(count, target, args, kwargs or {})
        result = None
        for _ in range(count):
            its_args, its_kwargs = (setup and setup()) or (args, kwargs or {})
            result = timing.loop(1, target, its_args, its_kwargs)
            if teardown:
                teardown(*its_args, **its_kwargs)
        return result

    if not setup and rounds * iterations == 1:  # it may work only once
        timing.fixture, timing.count = fixture, 1
        result = iterate(1)
        timing.executed = 0
        return result
    return timing.measure(fixture, iterate)


def with_stats(run: Callable[..., Any]) -> Callable[..., Any]:
    def method(fixture: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = run(fixture, *args, **kwargs)
        fixture._make_stats(1).update(timing.wall_s / timing.count)  # a test may read them
        return result

    return method


def pytest_configure() -> None:
    fixture_class = importlib.import_module("pytest_benchmark.fixture").BenchmarkFixture
    fixture_class._raw = with_stats(run_plain)
    fixture_class._raw_pedantic = with_stats(run_pedantic)


@pytest.hookimpl(hookwrapper=True)  # type: ignore[misc]
def pytest_cmdline_main(config: Any) -> Iterator[None]:
    # Projects often keep benchmarks out of their usual runs by `addopts`.
    vars(config.option).update(
        benchmark_skip=False, benchmark_disable=False, benchmark_compare=[], numprocesses=0,
        dist="no", benchmark_storage="file://" + os.path.dirname(__file__))
    yield


def leave(status: int) -> NoReturn:
    """Without pytest-benchmark's report, which takes a second to describe the machine."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def run_test(session: Any, test: str, report_path: str, count: str) -> NoReturn:
    timing.count = int(count)
    reports = [report for item in session.items if item.nodeid == test
               for report in runtestprotocol(item, log=False)]
    failures = [report.longreprtext for report in reports if report.failed]
    if failures or not reports:
        print(*failures or [f"there is no test {test}"], sep="\n", file=sys.stderr)
        leave(1)
    with open(report_path, "w", encoding="utf-8") as file:
        if not timing.fixture or any(report.skipped for report in reports):
            print("skipped", file=file)
        else:
            print(timing.count, timing.executed, timing.cpu_s, timing.wall_s, timing.queue_s,
                  file=file)
            for name, value in timing.fixture.extra_info.items():
                if type(value) in (int, float) and math.isfinite(value):
                    print(value, *str(name).split(), file=file)
    leave(0)


def forks_would_do() -> bool:
    """A fork has none of its parent's threads, nor would it load a library in another layout."""
    with open("/proc/self/maps") as maps:
        own_code = any(line.split()[1][2] == "x" and f" {os.getcwd()}/" in line for line in maps)
    return not own_code and len(os.listdir("/proc/self/task")) == 1


def serve(session: Any, path: str) -> NoReturn:
    if not forks_would_do():
        leave(0)
    os.mkfifo(path)
    os.mkfifo(path + ".done")
    with open("/proc/self/statm") as statm, open(path + ".size", "w") as size:
        print(int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE"), file=size)
    if os.fork():
        leave(0)
    while True:
        with open(path, "rb") as requests:
            client, *request = map(os.fsdecode, requests.read().split(b"\0")[:-1])
        os.sched_setaffinity(0, os.sched_getaffinity(int(client)))
        worker = os.fork()
        if not worker:
            sys.stderr = open(path + ".log", "w")
            run_test(session, *request)
        status = os.waitpid(worker, 0)[1]
        with open(path + ".done", "w") as done:
            print(os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status),
                  file=done)


@pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
def pytest_runtestloop(session: Any) -> None:
    if session.testsfailed:  # pytest says what it could not collect
        return
    if "BENCHREG_LIST" in os.environ:
        with open(os.environ["BENCHREG_LIST"], "wb") as file:
            for item in session.items:
                if "benchmark" in getattr(item, "fixturenames", ()):
                    file.write(os.fsencode(item.nodeid) + b"\0")
        leave(0)
    if "BENCHREG_SERVE" in os.environ:
        serve(session, os.environ["BENCHREG_SERVE"])
    run_test(session, *(os.environ[f"BENCHREG_{name}"] for name in ("TEST", "REPORT", "COUNT")))
