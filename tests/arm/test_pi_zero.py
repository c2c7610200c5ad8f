"""Counting and sampling on a Pi Zero's kernel, in one boot, since that is slow."""

import pytest
from guest import as_nobody, paranoid
from profiled import FOLDED, HEAP, JSON, TO_HEAVY, below_main, guest_with_programs

from support.sampling import callers, caveats

STAT = "benchreg stat --format json -r 1 -- loop"


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    guest = guest_with_programs(tmp_path_factory.mktemp("guest"), "armel")
    guest.add_loop("loop", 1_000_000)
    outcomes = guest.run({"root": STAT,
                          "versus": "benchreg versus --format json -r 2 loop loop",
                          "default": f"{JSON} -F 200 -- shapes plain 10",
                          "perf": f"{FOLDED} -F 200 -- shapes plain 20",
                          "timer": f"{FOLDED} --sampler timer -- shapes family 20",
                          "heap": HEAP,
                          "nobody": f"{paranoid(2)}; " + as_nobody(STAT)})
    assert all(outcome.status == 0 for step, outcome in outcomes.items()
               if step != "versus"), outcomes
    return outcomes


def test_it_says_what_its_pmu_cannot_do(seen):
    assert seen["versus"].comparison("cpu_time")["mode"] == "tandem"
    for step in ("root", "nobody"):
        assert seen[step].metric("task-clock")["samples"][0] > 0
    assert "cannot tell user code from the kernel" in seen["nobody"].metric("cycles")["reason"]
    # QEMU's ARM1176 has the PMU's registers, but no counters behind them.
    assert "impossible counts" in seen["root"].metric("branches")["reason"]


def test_it_samples_the_clock(seen):
    default = seen["default"].json
    assert default["event"] == "cpu-clock" and "in place of cycles" in caveats(default)
    for step in ("perf", "timer"):
        path = callers(seen[step].out, "heavy")
        assert (path[0], path[-3:]) == ("_start", TO_HEAVY)


def test_it_counts_the_heap(seen):
    assert below_main(seen["heap"]) == {"outer;inner": 2000, "outer": 40}
