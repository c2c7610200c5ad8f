"""Machines with less to offer: no PMU, a Pi 5's CPU, and 32 bits."""

import re

import pytest
from guest import Guest, benchreg, emulator, instructions, tool

from support.project import Outcome

TURNS = 1_000_000
STAT = "benchreg stat --format json -r 1"


def boot(folder, steps, **options):
    guest = Guest(folder)
    guest.add_loop("loop", TURNS)
    return guest.run(steps, **options)


def test_with_the_pmu_off_software_events_still_count(tmp_path):
    (outcome,) = boot(tmp_path, {"stat": f"{STAT} -- loop"}, cpu="cortex-a53,pmu=off").values()
    assert outcome.status == 0
    assert outcome.metric("task-clock")["meter"] == "perf"
    assert outcome.metric("instructions")["reason"] == "this machine exposes no PMU"
    assert "PMU" not in outcome.err, "no hardware event was asked for"


def test_a_cpu_that_libpfm_does_not_know_counts_by_generic_and_sysfs_names(tmp_path):
    seen = boot(tmp_path, {"names": f"{STAT} -e instructions:u,inst_retired:u -- loop",
                           "topdown": f"{STAT} --topdown -- loop"}, cpu="cortex-a76")
    for name in ("instructions:u", "inst_retired:u"):
        assert seen["names"].metric(name)["samples"] == [instructions(TURNS)]
    # The model is found and its events open, but QEMU counts no stalls.
    assert seen["topdown"].metric("topdown.backend_stalls")["status"] == "not_counted"


@pytest.mark.parametrize("architecture", ["armel", "armhf"])
def test_a_32_bit_database_opens_on_this_machine(project, architecture):
    def emulated(*arguments):
        out = project.shell(*emulator(architecture), benchreg(architecture), *arguments)
        return Outcome(0, out, "")

    large = 2**40 + 1
    project.config({"name": "echo", "command": f"echo n={large}", "runs": 3,
                    "metrics": {"n": {"regex": "n=([0-9]+)"}}})
    commit = project.commit()
    measured = emulated("run", "--format", "json")
    assert measured.metric("n")["samples"] == [large] * 3
    assert measured.metric("instructions")["reason"] == "this system has no perf_event_open"
    assert commit[:7] in emulated("history").out

    (stored,) = project.benchreg_json("history").json["runs"]
    assert stored["id"] == measured.json["runs"][-1]["id"]
    assert stored["benchmarks"][0]["metrics"]["n"]["samples"] == [large] * 3
    assert project.sql("PRAGMA integrity_check") == [("ok",)]


def test_the_armel_build_needs_nothing_past_armv6():
    for name in ("benchreg", "launcher.bin", "timer_preload.so", "heap_preload.so"):
        program = benchreg("armel").with_name(name)
        (version,) = re.findall(r"Tag_CPU_arch: v(\d+)", tool("armel", "readelf", "-A", program))
        assert int(version) <= 6
