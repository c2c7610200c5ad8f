"""Top-down analysis and event names through the installed perf, with its real tables and formulas.

A made-up PMU in a private /sys stands for a Broadwell's. It has the software PMU's type and keeps
every field out of `config`, so that each event counts the CPU clock: the figures mean nothing.
"""

import platform
import shutil
import subprocess

import pytest

DEVICES = "/sys/bus/event_source/devices"
FIELDS = {"event": "config1:0-7", "umask": "config1:8-15", "edge": "config1:18",
          "any": "config1:21", "inv": "config1:23", "cmask": "config1:24-31",
          "offcore_rsp": "config2:0-63"}
MOUNT = (f'mount --bind "$0/devices" {DEVICES} && mount --bind "$0/cpuinfo" /proc/cpuinfo && '
         'exec "$@"')


@pytest.fixture
def broadwell(project):
    if platform.machine() != "x86_64" or not shutil.which("perf"):
        pytest.skip("it needs perf's tables for x86-64")
    cpu = project.outside / "devices/cpu"
    (cpu / "format").mkdir(parents=True)
    (cpu / "events").mkdir()
    (cpu / "type").write_text("1\n")
    for field, bits in FIELDS.items():
        (cpu / "format" / field).write_text(f"{bits}\n")
    (project.outside / "cpuinfo").write_text(
        "processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 61\n")
    wrapper = ("unshare", "--mount", "sh", "-c", MOUNT, project.outside)
    if subprocess.run([*wrapper, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot make a mount namespace")
    project.env["PERF_CPUID"] = "GenuineIntel-6-3D-4"
    return wrapper


def test_a_cpu_without_a_model_gets_five_levels(project, broadwell):
    seen = project.benchreg_json("stat", "-r1", "--topdown=5", "--", "sh", "-c", "echo >> runs",
                                 wrapper=broadwell)
    counted = {name for name, metric in seen.benchmark()["metrics"].items()
               if name.startswith("topdown.") and metric["status"] == "ok"}
    assert {name.count(".") for name in counted} == {1, 2, 3, 4, 5}, seen
    assert "topdown.frontend_bound.latency.dsb_switches" in counted
    assert len((project.path / "runs").read_text()) == 6


def test_the_tree_shows_perfs_nodes_under_their_parents(project, broadwell):
    lines = project.benchreg("stat", "-v", "-r1", "--topdown=3", "--", "true",
                             wrapper=broadwell).out.splitlines()
    parent, child, uncle = (next(i for i, line in enumerate(lines) if label in line)
                            for label in ("fetch latency", "dsb_switches", "fetch bandwidth"))
    assert parent < child < uncle


def test_a_name_that_only_perf_knows_is_counted(project, broadwell):
    name = "offcore_response.demand_data_rd.l3_hit.snoop_hitm"
    seen = project.benchreg_json("stat", "-r1", "-e", name, "--", "true", wrapper=broadwell)
    assert seen.metric(name)["status"] == "ok"
