"""Other projects' real files, which are not ours to commit. They are looked for in the folder that
$BENCHREG_SAMPLES names, else in ../shared/samples beside the checkout."""

import json
import os
import re
from pathlib import Path

import pytest
from pytest import approx

from support import ROOT
from support.importing import read_file

SAMPLES = Path(os.environ.get("BENCHREG_SAMPLES", ROOT.parent / "shared/samples"))
pytestmark = pytest.mark.skipif(
    not SAMPLES.is_dir(), reason=f"there are no sample files in {SAMPLES}; set BENCHREG_SAMPLES")

FIBER = "github.com/gofiber/fiber/v3/middleware/"
CRC = "hash/crc32.BenchmarkCRC32/poly=Koopman/size=32kB/align=1-8"
TWO_SUM = "./target/release/two_sum 300 "
CUSTOM = "My Custom Smaller Is Better Benchmark - "

# A file's number of benchmarks, and some of its values as they read in it.
EXPECTED = {
    "bmf-dhat.json": (1, {("bench_play_game", "Final Bytes"): [0],
                          ("bench_play_game", "Total Bytes"): [662]}),
    "bmf-latency.json": (3, {("tests::benchmark_a", "latency"): [3247e-9]}),
    "bmf-mixed.json": (3, {("31aba8a9-977a-47d1-9fb6-e6b94b428471", "latency"): [3247e-9],
                           ("benchmark-b", "latency"): [3443e-9]}),
    "gab-custom-smaller.json": (2, {(CUSTOM + "CPU Load", "value"): [50],
                                    (CUSTOM + "Memory Used", "value"): [100e6]}),
    "gab-custom-smaller2.json": (4, {("No instrumentation", "value"): [90.9439e-9],
                                     ("Binary file", "value"): [3886.75e-9]}),
    "gbench-2019.json": (2, {("fib_10", "wall_time"): [214.98980114547953e-9],
                             ("fib_20", "cpu_time"): [27364.903204272359e-9]}),
    "gbench-test1-run1.json": (14, {("BM_DifferentTimeUnit", "wall_time"): [1],
                                    ("BM_NotBadTimeUnit", "cpu_time"): [0.5],
                                    ("BM_100xFaster", "wall_time"): [1e-5]}),
    "gbench-test1-run2.json": (14, {("BM_DifferentTimeUnit", "wall_time"): [1e-9],
                                    ("BM_10PercentCPUToTime", "cpu_time"): [90e-9]}),
    "gbench-test3-run0.json": (4, {("BM_One", "cpu_time"): [100e-9],
                                   ("BM_Two", "wall_time"): [9e-9, 8e-9],
                                   ("short", "cpu_time"): [80e-9, 77e-9],
                                   ("medium", "cpu_time"): [80e-9, 82e-9]}),
    "go-bent-build.txt": (34, {("BenchmarkMinio", "build-real-sec/op"): [51.87],
                               ("BenchmarkMinio", "build-user-sec/op"): [145.4]}),
    "go-fiber-duplicates.txt": (4, {
        (FIBER + "cache.BenchmarkAppendMsgitem-4", "wall_time"): [55.76e-9],
        (FIBER + "csrf.BenchmarkAppendMsgitem-4", "wall_time"): [0.3733e-9],
        (FIBER + "csrf.BenchmarkAppendMsgitem-4", "throughput"): [2678.46e6]}),
    "go-fiber-names.txt": (6, {
        ('Benchmark_Ctx_Accepts/run-[]string{"json",_"xml"}-4', "wall_time"): [307.1e-9],
        ("Benchmark_Utils_GetOffer/mime_extension#02-4", "B/op"): [48]}),
    "go-units.txt": (4, {("BenchmarkSize/note=before", "text-bytes"): [100],
                         ("BenchmarkSize/note=after", "text-bytes"): [105],
                         ("BenchmarkNonExact/note=before", "text-bytes"): [100, 101, 101]}),
    "go-zero.txt": (12, {("BenchmarkImperceptible/note=after", "b-bytes"): [171717171717],
                         ("BenchmarkNonZeroOverZero/note=before", "y"): [0],
                         ("BenchmarkNonZeroOverZero/note=after", "y"): [100]}),
    "perf-text-en-topdown.txt": (3, {(TWO_SUM + "l", "task-clock"): [60.24387],
                                     (TWO_SUM + "l", "instructions"): [374205673499],
                                     (TWO_SUM + "m", "topdown-be-bound"): [158818830452],
                                     (TWO_SUM + "s", "cpu-migrations"): [0],
                                     (TWO_SUM + "s", "wall_time"): [8.557783540],
                                     (TWO_SUM + "s", "sys_time"): [0.001599]}),
}

# task-clock in ms, page-faults, duration_time in ns, and in the text the elapsed seconds.
PERF = {
    "de_CH-r2.csv": (11.37, 5059, 20029734), "de_CH-r2.json": (10.656954, 5060, 24903003),
    "de_CH-r2.txt": (10.68, 5059, 30046023, 0.029852),
    "de_DE-r2.csv": (10.92, 5057, 29506588), "de_DE-r2.json": (10.670094, 5058, 27253228),
    "de_DE-r2.txt": (12.67, 5057, 43860157, 0.043029),
    "en_IN-r2.csv": (10.92, 5057, 28308842), "en_IN-r2.json": (10.658959, 5060, 26904238),
    "en_IN-r2.txt": (10.38, 5057, 20407428, 0.01758),
    "en_US-r2.csv": (10.66, 5060, 21450633), "en_US-r2.json": (10.693771, 5057, 22992142),
    "en_US-r2.txt": (10.73, 5060, 22680448, 0.02088),
    "fr_FR-r2.csv": (10.84, 5060, 21721978), "fr_FR-r2.json": (10.873979, 5058, 21579466),
    "fr_FR-r2.txt": (10.93, 5059, 23999385, 0.02160),
}
HYPERFINE = ["hyperfine-one.json", "hyperfine-two.json", "hyperfine-1brc.json"]
CRCS = ["go-crc-old.txt", "go-crc-new.txt"]


def closely(values):
    return approx(values, rel=1e-13, abs=0)


def test_every_sample_has_expected_values():
    assert {path.name for path in SAMPLES.rglob("*") if path.is_file()} == {
        "SOURCES.md", *EXPECTED, *HYPERFINE, *CRCS, *(f"perf61-{name}" for name in PERF)}


@pytest.mark.parametrize("name", EXPECTED)
def test_values(project, name):
    count, values = EXPECTED[name]
    imported = read_file(project, SAMPLES / name)
    assert len(imported.benchmarks) == count
    for key, samples in values.items():
        assert imported.samples[key] == closely(samples), key


@pytest.mark.parametrize("name", PERF)
def test_perf_in_each_locale(project, name):
    clock_ms, faults, duration_ns, *elapsed = PERF[name]
    imported = read_file(project, SAMPLES / f"perf-stat/perf61-{name}")
    assert {metric: samples for (_, metric), samples in imported.samples.items()} == {
        "task-clock": closely([clock_ms / 1e3]), "page-faults": [faults], "cycles": [None],
        "duration_time": closely([duration_ns / 1e9]),
        **({"wall_time": elapsed} if elapsed else {})}


@pytest.mark.parametrize("name", HYPERFINE)
def test_hyperfine(project, name):
    results = json.loads((SAMPLES / name).read_text())["results"]
    imported = read_file(project, SAMPLES / name)
    assert list(imported.benchmarks) == [result["command"] for result in results]
    for result in results:
        assert imported.samples[result["command"], "wall_time"] == result["times"]
        assert imported.samples[result["command"], "user_time"] == [result["user"]]


@pytest.mark.parametrize("name", CRCS)
def test_go_repetitions(project, name):
    lines = re.findall(r"^(\S+)\s+\d+\s+(\S+) ns/op\s+(\S+) MB/s", (SAMPLES / name).read_text(),
                       re.MULTILINE)
    imported = read_file(project, SAMPLES / name)
    assert len(imported.benchmarks) == 36 and len(imported.samples[CRC, "wall_time"]) == 10
    assert imported.metric(CRC, "throughput")["better"] == "higher"
    for (benchmark, metric), samples in imported.samples.items():
        assert samples == closely([float(ns) / 1e9 if metric == "wall_time" else float(mb) * 1e6
                                   for own, ns, mb in lines if "hash/crc32." + own == benchmark])


def test_all_are_stored_once(project):
    paths = [path for path in SAMPLES.rglob("*") if path.is_file() and path.suffix != ".md"]
    for outcome in ("1 run added", "1 run was stored already"):
        assert project.benchreg("import", "--commit", "v1", *paths).out.count(outcome) == len(paths)
