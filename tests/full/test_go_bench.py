"""Go's real benchmarks, imported and run."""

import shutil

import pytest

from support import ROOT
from support.importing import read

pytestmark = pytest.mark.skipif(not shutil.which("go"),
                                reason="there is no Go; ci/bootstrap test-full installs it")

UNRULY = """
package unruly

import ("fmt"; "testing")

func BenchmarkQuiet(b *testing.B) { b.ReportMetric(7, "wins") }
func BenchmarkChatty(b *testing.B) { fmt.Println("seed:", b.N); b.ReportMetric(8, "wins") }
func BenchmarkSkipped(b *testing.B) { b.Skip("not here") }
func BenchmarkFailsAtOnce(b *testing.B) { b.Fatal("no") }
func BenchmarkFailsLater(b *testing.B) { if b.N > 1 { b.Fatal("no") } }
"""


def test_go_bench(project):
    shutil.copytree(ROOT / "configs/programs", project.path / "configs/programs")
    outcome = project.benchreg_json("run", ROOT / "configs/go-bench.yaml", "-r", 2)
    allocations = [outcome.metric("allocs/op", f"join/Benchmark{name}")["median"]
                   for name in ("Builder", "Concatenate")]
    assert 1 <= allocations[0] < 20 < allocations[1]
    assert len(outcome.metric("cpu_time", "join/BenchmarkBuilder")["samples"]) == 2


def test_what_go_prints_of_logs_skips_and_failures(project):
    project.write("unruly_test.go", UNRULY)
    project.shell("go", "test", "-c", "-o", "unruly", "unruly_test.go")
    for verbose in ("", "-test.v"):
        output = project.shell("sh", "-c", f"./unruly -test.bench . -test.benchtime 3x "
                                           f"-test.cpu 1 -test.count 2 {verbose} || true")
        imported = read(project, output + "\n")
        assert {name: benchmark["metrics"].get("wins", {}).get("samples", benchmark["status"])
                for name, benchmark in imported.benchmarks.items()} == {
            "BenchmarkQuiet": [7, 7], "BenchmarkChatty": [8, 8], "BenchmarkFailsAtOnce": "failed",
            "BenchmarkFailsLater": "failed"}, output
