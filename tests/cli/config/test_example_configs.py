"""Every file in configs/ runs, with real compilers."""

import shutil

import pytest

from support import BENCHREG, ROOT
from support.board import Board
from support.sandbox import denying
from support.suites import UNTIMED, caveats_in

needs_d = pytest.mark.skipif(not (shutil.which("dmd") or shutil.which("ldmd2")),
                             reason="there is no D compiler; ci/bootstrap test installs one")

# A small compiler, from lines of numbers to an object file that holds them in WIDTH bytes each.
COMPILER = r"""
#include <stdio.h>
int main(int argc, char **argv)
{
    FILE *object = fopen(argv[3], "w");
    long long number;
    for (int i = 4; i < argc; i++)
        for (FILE *source = fopen(argv[i], "r"); fscanf(source, "%lld", &number) == 1;)
            fwrite(&number, WIDTH, 1, object);
    return fclose(object);
}
"""


def run_example(project, name):
    """Runs it in a clean repository, which it must leave clean."""
    project.commit()
    outcome = project.benchreg_json("run", ROOT / "configs" / name, "-r", 2, "--warmup", 0)
    assert project.git("status", "--porcelain") == ""
    return outcome


def test_each_example_has_a_test():
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    for config in (ROOT / "configs").glob("*.yaml"):
        assert f"def test_{config.stem.replace('-', '_')}(" in tests


@pytest.mark.slow
@needs_d
def test_dmd(project):
    outcome = run_example(project, "dmd.yaml")
    debug, release = (outcome.metric("object_size", name)["mean"] for name in ("debug", "release"))
    assert debug > release > 10000
    assert outcome.metric("cpu_time", "front-end")["mean"] > 0


def test_dmd_says_when_there_is_no_compiler(project):
    outcome = project.benchreg("run", ROOT / "configs/dmd.yaml", "--filter", "debug", status=3,
                               env={"PATH": str(project.outside)})
    assert "There is no dmd or ldmd2" in outcome.err


@pytest.mark.slow
def test_compiler_checkout(project):
    """A commit that grows only the workload is no regression. One in the compiler is."""
    shutil.copy(ROOT / "configs/compiler-checkout.yaml", project.path / "benchreg.yaml")
    project.commit({"Makefile": "compiler: compiler.c\n", "workload/a": "1\n" * 100,
                    "compiler.c": COMPILER.replace("WIDTH", "4"), ".gitignore": "compiler\n"})
    project.commit({"workload/a": "1\n" * 150, "workload/b": "2\n" * 50})
    project.commit({"compiler.c": COMPILER.replace("WIDTH", "8")})
    untimed = [f"--threshold={metric}=off" for metric in UNTIMED]
    for head, status, sizes in (("HEAD~1", 0, (800, 800)), ("HEAD", 1, (800, 1600))):
        size = project.benchreg_json("compare", "HEAD~2", head, "-r", 2, *untimed,
                                     status=status).comparison("object_size")
        assert (size["base"], size["head"]) == sizes


@pytest.mark.slow
def test_cc(project):
    shutil.copytree(ROOT / "core", project.path / "core")
    outcome = run_example(project, "cc.yaml")
    assert outcome.metric("object_size", "compile-O0")["mean"] > 1000
    assert outcome.metric("object_size", "compile-O2")["mean"] > 1000


@pytest.mark.slow
def test_variants(project):
    shutil.copytree(ROOT / "configs", project.path / "configs")
    project.commit()
    outcome = project.benchreg_json("compare", "-c", "configs/variants.yaml", "--variants=O2,O0",
                                    "-r", 2, "--warmup", 0, status=(0, 1))
    sizes = []
    for level in "-O2", "-O0":
        project.shell("cc", level, "-c", "configs/programs/primes.c", "-o", "primes.o")
        sizes.append((project.path / "primes.o").stat().st_size)
    size = outcome.comparison("object_size")
    assert [size["base"], size["head"]] == sizes and sizes[0] != sizes[1]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("wrk"), reason="there is no wrk")
def test_wrk(project):
    shutil.copytree(ROOT / "configs/programs", project.path / "configs/programs")
    project.commit({".gitignore": "build/\n"})
    outcome = project.benchreg_json("run", ROOT / "configs/wrk.yaml", "-r", 1, "--warmup", 0)
    cpu, rate, median, tail = (outcome.metric(name)["mean"] for name in (
        "service_cpu_time", "throughput", "latency_p50", "latency_p99"))
    assert 0 < cpu * rate < 1.1 and 0 < median <= tail


@pytest.mark.slow
def test_benchreg(project):
    project.write(".gitignore", "build/\n")
    project.write("Makefile", f"all:\n\tmkdir -p build && cp '{BENCHREG}' build/\n")
    outcome = run_example(project, "benchreg.yaml")
    assert outcome.metric("binary_size", "start-up")["mean"] == BENCHREG.stat().st_size
    assert [b["status"] for b in outcome.json["runs"][-1]["benchmarks"]] == ["ok"] * 3


@pytest.mark.slow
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
