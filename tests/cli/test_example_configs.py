"""Every file in configs/ runs, with real compilers."""

import shutil

import pytest

from support import BENCHREG, ROOT
from support.board import Board
from support.sandbox import denying
from support.suites import caveats_in

needs_d = pytest.mark.skipif(not (shutil.which("dmd") or shutil.which("ldmd2")),
                             reason="there is no D compiler; ci/bootstrap test installs one")

# Stands in for dmd's build script: the "compiler" that it builds hands over to the host's.
BUILD_D = r"""
import core.stdc.stdio, core.stdc.stdlib;
void main(string[] args)
{
    assert(args[2] == "dmd");
    system("mkdir -p generated/linux/release/64");
    auto file = fopen("generated/linux/release/64/dmd", "w");
    fprintf(file, "#!/bin/sh\nshift 2\nexec %s \"$@\"\n", (args[1]["HOST_DMD=".length .. $]
                                                          ~ "\0").ptr);
    fclose(file);
    system("chmod +x generated/linux/release/64/dmd");
}
"""


def run_example(project, name):
    """Runs it in a clean repository, which it must leave clean."""
    project.commit()
    outcome = project.benchreg_json("run", ROOT / "configs" / name, "-r", 2, "--warmup", 0)
    assert project.git("status", "--porcelain") == ""
    return outcome


def test_each_example_has_a_test():
    tests = "".join(path.read_text() for path in (ROOT / "tests").glob("*/test_*.py"))
    for config in (ROOT / "configs").glob("*.yaml"):
        assert f"def test_{config.stem.replace('-', '_')}(" in tests


@needs_d
def test_dmd(project):
    outcome = run_example(project, "dmd.yaml")
    debug, release = (outcome.metric("object_size", name)["mean"] for name in ("debug", "release"))
    assert debug > release > 10000
    assert outcome.metric("cpu_time", "front-end")["mean"] > 0


def test_dmd_says_when_there_is_no_compiler(project):
    outcome = project.benchreg("run", ROOT / "configs/dmd.yaml", "--filter", "debug", status=3,
                               env={"PATH": str(project.outside)})
    assert "There is no dmd or ldmd2" in outcome.out


@needs_d
def test_dmd_checkout(project):
    project.write(".gitignore", "generated/\n")
    project.write("compiler/src/build.d", BUILD_D)
    for module in ("demangle", "time"):
        project.write(f"druntime/src/core/{module}.d", f"int {module}_answer() {{ return 42; }}\n")
    outcome = run_example(project, "dmd-checkout.yaml")
    assert outcome.metric("object_size", "release")["mean"] > 0
    assert outcome.metric("compiler_size", "front-end")["mean"] > 0


def test_cc(project):
    shutil.copytree(ROOT / "core", project.path / "core")
    outcome = run_example(project, "cc.yaml")
    assert outcome.metric("object_size", "compile-O0")["mean"] > 1000
    assert outcome.metric("object_size", "compile-O2")["mean"] > 1000


def test_benchreg(project):
    project.write(".gitignore", "build/\n")
    project.write("Makefile", f"all:\n\tmkdir -p build && cp '{BENCHREG}' build/\n")
    outcome = run_example(project, "benchreg.yaml")
    assert outcome.metric("binary_size", "start-up")["mean"] == BENCHREG.stat().st_size
    assert [b["status"] for b in outcome.json["runs"][-1]["benchmarks"]] == ["ok"] * 3


def test_pi(project):
    """On a board that forbids perf_event_open, it is profiled by the timer."""
    board = Board(project)
    shutil.copytree(ROOT / "configs/programs", project.path / "configs/programs")
    project.write(".gitignore", "build/\n")
    outcome = run_example(project, "pi.yaml")
    assert "not-tuned" not in caveats_in(outcome, "sieve") and board.speed[0] == "ondemand"
    profile = project.benchreg("profile", "-c", ROOT / "configs/pi.yaml", "division", "-r", 1,
                               wrapper=denying("perf_event_open"))
    assert "timer" in profile.err and "is_prime" in profile.out
