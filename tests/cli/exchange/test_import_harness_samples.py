"""Harnesses' output from other projects, which is not ours to commit. It is looked for in
harness-output, beside the folder of test_import_samples.py."""

import os
from pathlib import Path

import pytest
from pytest import approx

from support import ROOT
from support.importing import read_file

SAMPLES = Path(os.environ.get("BENCHREG_SAMPLES", ROOT.parent / "shared/samples"))
FOLDER = SAMPLES.parent / "harness-output"
pytestmark = pytest.mark.skipif(
    not FOLDER.is_dir(), reason=f"there are no sample files in {FOLDER}; set BENCHREG_SAMPLES")

# A file's numbers of benchmarks and of failed ones, and a benchmark's first metric as written.
EXPECTED = {
    "benchmarkjs-four.txt": (4, 0, {"fib(10)": [1431759], "benchmark with x 2 many things": [50]}),
    "catch2-four.txt": (4, 0, {"Fibonacci/Fibonacci 20": [41.731e-6]}),
    "catch2-long-names.txt": (6, 0, {
        "Even More Fibonacci/With a long name/Fibonacci 10 with a long name": [344e-9],
        "Unit_assignment/Construction/Fibonacci 10": [344e-9]}),
    "criterion-changes.txt": (4, 0, {"Adapter::Magic (JSON)": [3.4632e-6],
                                     "Adapter::Rust": [14.884e-6]}),
    "criterion-failed.txt": (4, 0, {"tracing_rolling_file": [27.365e-6]}),
    "criterion-many.txt": (5, 0, {"file": [323.9e-12], "benchmark: name with spaces": [20.93e-9]}),
    "dotnet-memory.json": (2, 0, {"BenchmarkDotNet.Samples.Memory.AllocEmptyList": [
        76.35858058929443e-9, 77.41812467575073e-9, 78.70677709579468e-9]}),
    "dotnet-two.json": (2, 0, {
        "BenchmarkDotNet.Samples.Intro.IntroJsonExport.Sleep10": [10360382.6953125e-9]}),
    "jmh-six.json": (6, 0, {
        "com.github.guava.caffeine.cache.ComputeBenchmark.compute_spread/computeType=Guava": [
            3.25437844379367E7, 3.2760922672422048E7, 3.282524718095501E7]}),
    "jmh-throughput.json": (1, 0, {
        "org.openjdk.jmh.samples.JMHSample_01_HelloWorld.wellHelloThere": [
            3.376842765688582E9, 3.37651988895058E9, 3.375353964729294E9]}),
    "libtest-failed.txt": (3, 1, {"tests::benchmark_c": [3215e-9]}),
    "libtest-fractions.txt": (4, 0, {"bleu::benchmark::bench_batch_bleu": [13967756.3e-9]}),
    "libtest-many.txt": (6, 0, {"tests::one_digit": [1e-6], "tests::three_digit": [333]}),
    "libtest-two-targets.txt": (2, 0, {"tests::other_benchmark": [3161e-9]}),
    "pytest-four.json": (4, 0, {
        "bench.py::test_fib_1": [1.437600000020467e-7],
        "bench.py::test_sleep_2": [2.005173128, 2.005128499, 2.005124843, 2.002743888,
                                   2.001044877]}),
    "vitest-four.json": (4, 0, {"sort.bench.ts > sorting > reverse": [0.01]}),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_public_file(project, name):
    if not (FOLDER / name).exists():
        pytest.skip(f"{FOLDER} has no {name}")
    count, failed, values = EXPECTED[name]
    benchmarks = read_file(project, FOLDER / name).benchmarks
    assert len(benchmarks) == count
    assert sum(b["status"] != "ok" for b in benchmarks.values()) == failed
    for benchmark, samples in values.items():
        first, *_ = benchmarks[benchmark]["metrics"].values()
        assert first["samples"] == approx(samples, rel=1e-12, abs=0)
