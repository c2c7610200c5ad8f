"""What the real pytest-benchmark and Go write, imported."""

import importlib.util
import json
import sys

import pytest
from pytest import approx

from support.exact import needs
from support.importing import read, read_file


@pytest.mark.skipif(not importlib.util.find_spec("pytest_benchmark"),
                    reason="there is no pytest-benchmark; ci/bootstrap test-full installs it")
def test_pytest_benchmarks_json_and_table_agree(project):
    project.write("test_a.py", """
        import pytest

        @pytest.mark.parametrize("size", [10, 10000])
        def test_sum(benchmark, size):
            benchmark.pedantic(sum, (range(size),), rounds=5)
        """)
    table = project.shell(sys.executable, "-m", "pytest", "--color=yes", "--benchmark-json=a.json")
    saved, printed = read_file(project, "a.json"), read(project, table + "\n")
    benchmarks = json.loads((project.path / "a.json").read_text())["benchmarks"]
    assert len(benchmarks) == len(saved.benchmarks) == len(printed.benchmarks) == 2
    for benchmark in benchmarks:
        stats = benchmark["stats"]
        assert saved.samples[benchmark["fullname"], "wall_time"] == stats["data"]
        assert (printed.samples[benchmark["name"], "wall_time"]
                == approx([stats["median"]], abs=1e-7))


@needs("go")
def test_go_test_json(project):
    project.write("go.mod", "module m\n")
    project.write("a_test.go", """
        package m

        import "testing"

        func BenchmarkQuiet(b *testing.B) { b.ReportMetric(7, "wins") }
        func BenchmarkPanics(b *testing.B) { panic("no") }
        """)
    imported = read(project, project.shell(
        "sh", "-c", "go test -json -vet off -bench . -benchtime 3x -cpu 1 -count 2 || true"))
    assert imported.samples["m.BenchmarkQuiet", "wins"] == [7, 7]
    assert imported.benchmarks["m.BenchmarkPanics"]["status"] == "failed"
