"""`harness`, with the real Go, Google Benchmark, criterion and pytest-benchmark.

No test asserts a speed: a verdict is asked for only of counts, or of a tenfold change."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.exact import needs

DEBIAN_CRATES = Path("/usr/share/cargo/registry")
LENIENT = {"cpu_time": "150%", "wall_time": "off"}


def having(present, package):
    return pytest.mark.skipif(not present, reason=f"there is no {package}; ci/bootstrap test-full "
                                                  "installs it")


def verdicts(outcome, metric="cpu_time"):
    return {row["benchmark"]: row["verdict"] for row in outcome.json["comparisons"]
            if row["metric"] == metric}


def commit_both(project, file, source):
    """In the head the work is ten times as much, and so is all that is not to be timed."""
    for scale, name in ((1, "Old"), (10, "New")):
        project.commit({file: source.replace("SCALE", str(scale)).replace("ONLY", name)})


def compare(project, *flags, status=3, **options):
    return project.benchreg_json("compare", "HEAD~1", "HEAD", *flags, status=status, **options)


def assert_about_tenfold(outcome, name):
    assert 4 < outcome.comparison("cpu_time", name)["change"] + 1 < 25


def assert_about_equal(outcome, name):
    assert 0.4 < outcome.comparison("cpu_time", name)["change"] + 1 < 2.5


def assert_explained_for_an_iteration(row, function):
    culprit = row["culprits"][0]
    assert culprit["function"].startswith(function) and row["explanation"]["per"] == "iteration"
    assert 0.25 < culprit["delta"] / (row["head"] - row["base"]) < 4


GO = """
package codec

import ("runtime"; "testing")

var sink uint64
var kept []byte

//go:noinline
func spin(n int) { for i := 0; i < n; i++ { sink = sink*6364136223846793005 + 1 } }

func BenchmarkWork(b *testing.B) {
    b.Run("a b/[x]+(1)", func(b *testing.B) {
        for i := 0; i < b.N; i++ { spin(2000 * SCALE); kept = make([]byte, 64) }
        b.ReportMetric(7, "wins")
    })
    b.Run("broken", func(b *testing.B) { if SCALE > 1 { b.Fatal("no") } })
}
func BenchmarkPanics(b *testing.B) { if SCALE > 1 { panic("no") }; b.Skip() }
func BenchmarkSetUp(b *testing.B) {
    spin(200000 * SCALE)
    b.ResetTimer()
    for i := 0; i < b.N; i++ { spin(2000) }
}
func BenchmarkPaused(b *testing.B) {
    for i := 0; i < b.N; i++ { b.StopTimer(); spin(200000 * SCALE); b.StartTimer(); spin(200000) }
}
func BenchmarkAllocates(b *testing.B) { for i := 0; i < b.N; i++ { kept = make([]byte, 4096) } }
func BenchmarkThreads(b *testing.B) {
    b.RunParallel(func(pb *testing.PB) { for pb.Next() { spin(2000) } })
    b.ReportMetric(float64(runtime.GOMAXPROCS(0)), "procs")
}
func BenchmarkSkipped(b *testing.B) { b.Skip() }
func BenchmarkONLY(b *testing.B) { for i := 0; i < b.N; i++ { spin(2000) } }
"""


@pytest.fixture(scope="session")
def go_cache(tmp_path_factory):
    return str(tmp_path_factory.mktemp("go-cache"))


def go_has_layouts(project):
    return "-randlayout" in project.shell("sh", "-c", "go tool link 2>&1 || true")


@needs("go")
def test_go(project, go_cache):
    project.write("go.mod", "module example.invalid/m\ngo 1.19\n")
    project.config({"name": "m", "command": "go test -bench='.*' ./...", "harness": "go"},
                   runs=5, thresholds=LENIENT)
    commit_both(project, "codec/codec_test.go", GO)
    outcome = compare(project, env={"GOCACHE": go_cache, "GOMAXPROCS": "2"})
    work = "m/BenchmarkWork/a_b/[x]+(1)"
    found = verdicts(outcome)
    assert set(found) == {work, *(f"m/Benchmark{name}" for name in
                                  ("Work/broken", "SetUp", "Paused", "Allocates",
                                   "Threads", "Panics", "Old", "New"))}
    assert [found[f"m/Benchmark{name}"] for name in ("Work/broken", "Panics", "Old", "New")] == [
        "failed", "failed", "removed", "new"]
    assert_about_tenfold(outcome, work)
    assert_about_equal(outcome, "m/BenchmarkSetUp")
    assert_about_equal(outcome, "m/BenchmarkPaused")
    assert outcome.comparison("cpu_time", "m/BenchmarkAllocates")["mode"] == "tandem"
    assert outcome.metric("procs", "m/BenchmarkThreads")["median"] == 2
    assert [outcome.metric(name, work)["median"] for name in ("allocs/op", "wins")] == [1, 7]
    if go_has_layouts(project):
        assert outcome.comparison("cpu_time", work)["layouts"] == 5
    else:
        assert "-randlayout" in str(outcome.benchmark(work)["caveats"])
    explained = compare(project, "--filter", "*Work/a*", "--explain", status=1,
                        env={"GOCACHE": go_cache})
    assert_explained_for_an_iteration(explained.comparison("cpu_time"), "example.invalid/m/codec")


GO_SET_UP = """
package codec

import ("fmt"; "testing")

var sink uint64

//go:noinline
func changed(n int) { for i := 0; i < n; i++ { if SCALE > 1 { spin(i / 999) }; sink++ } }

//go:noinline
func spin(n int) { for i := 0; i < n; i++ { sink = sink*77 + 3 } }

func BenchmarkLoop(b *testing.B) { for i := 0; i < b.N; i++ { changed(1); spin(20000000) } }
func BenchmarkSetUp(b *testing.B) { changed(1000); for i := 0; i < b.N; i++ { spin(1000) } }
func BenchmarkCase(b *testing.B) {
    for n := 1; n <= 2; n++ {
        changed(n)
        b.Run(fmt.Sprint(n), func(b *testing.B) { for i := 0; i < b.N; i++ { spin(1000) } })
    }
}
"""


@needs("go")
def test_with_one_layout_code_that_differs_counts_only_in_the_loop(project, go_cache):
    project.write("go.mod", "module example.invalid/m\ngo 1.19\n")
    project.config({"name": "m", "command": "go test -bench=.", "harness": "go"}, runs=2,
                   thresholds=LENIENT)
    commit_both(project, "codec_test.go", GO_SET_UP)
    outcome = compare(project, status=0, env={"GOCACHE": go_cache})
    found = {name: outcome.benchmark(f"m/Benchmark{name}")["same"]
             for name in ("Loop", "SetUp", "Case/1", "Case/2")}
    briefly = "no" if go_has_layouts(project) else "unknown"
    assert found == {"Loop": "no", "SetUp": briefly, "Case/1": briefly, "Case/2": briefly}


GOOGLE = """
#include <benchmark/benchmark.h>

static volatile unsigned long sink;
__attribute__((noinline)) void spin(long n) { while (n--) sink = sink * 3 + 1; }
__attribute__((noinline)) void grown(long n) { while (n--) sink = sink * 5 + 1; }

static void work(benchmark::State &state)
{
    for (auto _ : state) grown(2000 * SCALE);
    state.counters["wins"] = 7;
    state.SetItemsProcessed(state.iterations());
}
BENCHMARK(work)->Name("work<a b>[+]")->Arg(1);

static void set_up(benchmark::State &state)
{
    spin(20000 * SCALE);
    for (auto _ : state) spin(2000);
}
BENCHMARK(set_up)->MinTime(30);

static void paused(benchmark::State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        spin(20000 * SCALE);
        state.ResumeTiming();
        spin(20000);
    }
}
BENCHMARK(paused);

static void broken(benchmark::State &state)
{
    volatile int scale = SCALE; // so that both sides hold the same text
    if (scale > 1) state.SkipWithError("no");
    for (auto _ : state) spin(2000);
}
BENCHMARK(broken);

static void steady(benchmark::State &state) { for (auto _ : state) spin(2000); }
BENCHMARK(steady);
BENCHMARK_MAIN();
"""
GOOGLE_WORK = "m/work<a b>[+]/1"
google = having(Path("/usr/include/benchmark/benchmark.h").exists(), "libbenchmark-dev")


def google_project(project, arguments="", **keys):
    project.config({"name": "m", "command": f"./m {arguments}", "harness": "google-benchmark"},
                   build="g++ -O1 -g m.cc -o m -lbenchmark", layouts=2, **keys)
    project.write(".gitignore", "m\n")
    commit_both(project, "m.cc", GOOGLE)


GOOGLE_SET_UP = """
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <fstream>
#include <sstream>

static volatile unsigned long sink;
__attribute__((noinline)) void changed() { sink = 1; if (SCALE > 1) sink = sink * 12345 + sink; }
__attribute__((noinline)) void spin(long n) { while (n--) sink = sink * 3 + 1; }

static void loop(benchmark::State &state) { for (auto _ : state) { changed(); spin(20000000); } }
BENCHMARK(loop);
static void set_up(benchmark::State &state) { changed(); for (auto _ : state) spin(2000); }
BENCHMARK(set_up);
static void once(benchmark::State &state)
{
    std::stringstream status;
    status << std::ifstream("/proc/self/status").rdbuf();
    if (status.str().find("TracerPid:\\t0") == std::string::npos &&
        open("SEEN", O_CREAT | O_EXCL, 0600) >= 0)
        changed();
    for (auto _ : state) spin(2000);
}
BENCHMARK(once);
BENCHMARK_MAIN();
"""


@google
def test_code_that_was_seen_to_differ_is_never_called_the_same(project):
    """`once` reaches it only in the first run that is watched. The build prevents relinking."""
    project.config({"name": "m", "command": "./m", "harness": "google-benchmark"}, runs=2,
                   build="g++ -O1 m.cc -o m -lbenchmark && echo more >>m", thresholds=LENIENT)
    commit_both(project, "m.cc", GOOGLE_SET_UP.replace("SEEN", str(project.outside / "seen")))
    outcome = compare(project, status=0)
    assert {name: outcome.benchmark(f"m/{name}")["same"] for name in ("loop", "set_up", "once")} \
        == {"loop": "no", "set_up": "unknown", "once": "unknown"}


@google
def test_google_benchmark(project):
    google_project(project, runs=3, thresholds={**LENIENT, "work*": "5000%"})
    outcome = compare(project)
    assert verdicts(outcome)["m/broken"] == "failed"
    assert_about_tenfold(outcome, GOOGLE_WORK)
    assert_about_equal(outcome, "m/set_up/min_time:30.000")
    assert_about_equal(outcome, "m/paused")
    assert outcome.comparison("cpu_time", GOOGLE_WORK)["threshold"] == 50
    assert outcome.comparison("cpu_time", "m/paused")["threshold"] == 1.5
    assert outcome.benchmark(GOOGLE_WORK)["same"] == "no"
    assert outcome.benchmark("m/steady")["same"] == "code"
    rate, seconds = (outcome.metric(name, GOOGLE_WORK)["median"]
                     for name in ("items_per_second", "cpu_time"))
    assert 0.3 < rate * seconds < 3
    assert outcome.metric("wins", GOOGLE_WORK)["median"] == 7

    explained = compare(project, "--filter", "*work*", "--threshold", "50%", "-r", 10, "--explain",
                        status=1)
    assert list(verdicts(explained)) == [GOOGLE_WORK]
    assert_explained_for_an_iteration(explained.comparison("cpu_time"), "grown")
    profile = project.benchreg_json("profile", GOOGLE_WORK).json
    assert profile["functions"][0]["function"].startswith("grown")
    assert "m/paused" in project.benchreg("profile", "m", status=2).err
    assert "m/paused" in compare(project, "--filter", "m/typo", status=2).err

    parts = [project.outside / f"{index}.json" for index in (1, 2)]
    for index, part in enumerate(parts, 1):
        compare(project, "--shard", f"{index}/2", "-r", 1, "-o", part, status=None)
    merged = project.benchreg_json("merge", *parts, status=3).json["comparisons"]
    assert sorted(row["benchmark"] for row in merged if row["metric"] == "cpu_time") == sorted(
        verdicts(outcome))


@google
@needs("valgrind")
def test_counts_of_one_iteration_in_history(project):
    google_project(project, "--benchmark_filter='work|set_up'", meter="cachegrind", warmup=0)
    project.git("checkout", "-q", "HEAD~1")
    project.benchreg("run")
    project.git("checkout", "-q", "main")
    outcome = project.benchreg_json("run", "--no-confirm", "--accept", "m/work* meant")
    assert verdicts(outcome, "instructions") == {GOOGLE_WORK: "regression",
                                                 "m/set_up/min_time:30.000": "unchanged"}
    assert outcome.comparison("instructions", GOOGLE_WORK)["change"] == pytest.approx(9, rel=0.01)


@google
@needs("valgrind")
def test_instructions_are_explained_for_one_iteration_without_its_set_up(project):
    project.config({"name": "m", "command": "./m", "harness": "google-benchmark"}, warmup=0,
                   meter="cachegrind", build="g++ -O1 m.cc -o m -lbenchmark")
    commit_both(project, "m.cc", GOOGLE.replace("for (auto _ : state) grown",
                                                "spin(20000 * SCALE); for (auto _ : state) grown"))
    row = compare(project, "--filter", "*work*", "--explain", status=1).comparison("instructions")
    (culprit,) = row["culprits"]
    assert culprit["function"] == "grown"
    assert culprit["delta"] == pytest.approx(row["head"] - row["base"], rel=1e-3)


@google
def test_bisect_and_watch(project):
    google_project(project, "--benchmark_filter=work", runs=10,
                   thresholds={"cpu_time": "100%", "wall_time": "off"})
    culprit = project.git("rev-parse", "HEAD")
    found = project.benchreg_json("bisect", "HEAD~1", "HEAD").json
    assert (found["benchmark"], found["culprit"]) == (GOOGLE_WORK, culprit)
    project.clone()
    watched = project.benchreg("watch", "--once", status=1)
    assert culprit[:10] in watched.out and GOOGLE_WORK in watched.out
    assert "measuring" not in project.benchreg("watch", "--once", "-v").err


CRITERION = """
use criterion::*;

#[inline(never)]
fn spin(n: u64) { let mut x = 1u64; for _ in 0..n { x = black_box(x.wrapping_mul(3)); } }

fn all(c: &mut Criterion) {
    let mut group = c.benchmark_group("a b");
    group.measurement_time(std::time::Duration::from_secs(60));
    group.bench_function("[x]+(1)", |b| b.iter(|| spin(2000 * SCALE)));
    group.finish();
    c.bench_function("batched", |b| {
        b.iter_batched(|| spin(20000 * SCALE), |_| spin(20000), BatchSize::PerIteration)
    });
    c.bench_function("clock", |b| b.iter(|| { spin(2000 * SCALE); std::time::Instant::now() }));
    c.bench_function("broken", |b| b.iter(|| assert!(SCALE == 1)));
    c.bench_function("unlisted", |b| b.iter(|| spin(1)));
}
criterion_group!(benches, all);
criterion_main!(benches);
"""
MANIFEST = """
[package]
name = "m"
version = "0.1.0"
edition = "2018"
[[bench]]
name = "m"
harness = false
[profile.bench]
opt-level = 0
"""


def criterion_library():
    """Debian ships only its source. It is built once a machine, and cargo keeps that current."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "benchreg-tools/criterion"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "Cargo.toml").write_text(
        '[package]\nname = "c"\nversion = "0.1.0"\n[lib]\npath = "lib.rs"\n'
        '[dependencies]\ncriterion = "*"\n[profile.dev]\ndebug = false\n[workspace]\n')
    (folder / "lib.rs").touch()
    (folder / "Cargo.lock").unlink(missing_ok=True)
    log = subprocess.check_output(
        ["/usr/bin/cargo", "build", "-q", "--offline", "--message-format=json", "--config",
         "source.crates-io.replace-with='debian'", "--config",
         f"source.debian.directory='{DEBIAN_CRATES}'"], cwd=folder, text=True,
        env={"PATH": "/usr/bin:/bin", "HOME": str(folder)})
    (library,) = re.findall(r'"([^"]*/libcriterion-\w+\.rlib)"', log)
    return Path(library)


@needs("cargo")
@having(any(DEBIAN_CRATES.glob("criterion-0*")), "librust-criterion-dev")
def test_criterion(project):
    library = criterion_library()
    project.write("Cargo.toml", MANIFEST)
    project.write("src/lib.rs", "")
    commit_both(project, "benches/m.rs", CRITERION)
    config = yaml.safe_load(project.benchreg("init", "-o", "-").out)
    (suite,) = config.pop("benchmarks")
    project.config({**suite, "command": suite["command"] + " '^[abc]'"}, **config, runs=3,
                   thresholds=LENIENT, layouts="off")
    outcome = compare(project, env={
        "RUSTFLAGS": f"-L {library.parent} --extern criterion={library}",
        "CARGO_NET_OFFLINE": "true"})
    assert set(verdicts(outcome)) == {"m/a b/[x]+(1)", "m/batched", "m/clock", "m/broken"}
    assert verdicts(outcome)["m/broken"] == "failed"
    assert_about_tenfold(outcome, "m/a b/[x]+(1)")
    assert_about_tenfold(outcome, "m/clock")
    assert_about_equal(outcome, "m/batched")


PYTEST = """
import pytest

def spin(n):
    for _ in range(n):
        pass
    return n

@pytest.fixture
def slow():
    return spin(100000 * SCALE)

@pytest.mark.parametrize("size", [2000], ids=["a b/'c'"])
def test_work(benchmark, size):
    benchmark.extra_info["wins"] = 7
    assert benchmark(spin, size * SCALE) == size * SCALE

def test_set_up(benchmark, slow):
    benchmark.pedantic(spin, setup=lambda: ((spin(20000 * SCALE) and 20000,), {}), rounds=5)

def test_broken(benchmark):
    assert benchmark(spin, 2000 * SCALE) == 2000

def test_skipped(benchmark):
    pytest.skip()

def test_left_out(benchmark):
    benchmark(spin, 1)

def test_no_benchmark():
    assert False
"""


@having(importlib.util.find_spec("pytest_benchmark"), "python3-pytest-benchmark")
@pytest.mark.parametrize("forks", [True, False])
def test_pytest_benchmark(project, forks):
    project.write("pytest.ini", "[pytest]\naddopts = --benchmark-skip\nfilterwarnings = error\n")
    keys = {"runs": 3} if forks else {"runs": 1, "setup": "true", "warmup": 0}
    chosen = "not left_out" if forks else "work"
    project.config({"name": "m", "command": f"{sys.executable} -m pytest benches/ -k '{chosen}'",
                    "harness": "pytest-benchmark", **keys}, thresholds=LENIENT)
    commit_both(project, "benches/test_m.py", PYTEST)
    outcome = compare(project, status=3 if forks else 0)
    work = "m/test_work[a b/'c']"
    assert_about_tenfold(outcome, work)
    assert outcome.metric("wins", work)["median"] == 7
    if forks:
        assert set(verdicts(outcome)) == {work, "m/test_set_up", "m/test_broken"}
        assert verdicts(outcome)["m/test_broken"] == "failed"
        assert "assert 20000 == 2000" in outcome.err
        assert_about_equal(outcome, "m/test_set_up")
    assert not list(project.tmp.iterdir())


@having(importlib.util.find_spec("pytest_benchmark"), "python3-pytest-benchmark")
def test_a_pytest_benchmark_that_hangs_leaves_the_others_measured(project):
    project.write("test_m.py", """
        import time
        def test_a_hangs(benchmark): benchmark(time.sleep, 600)
        def test_b_works(benchmark): benchmark(sum, range(999))
        """)
    project.config({"name": "m", "command": f"{sys.executable} -m pytest",
                    "harness": "pytest-benchmark"}, runs=1, timeout="8s")
    outcome = project.benchreg_json("run", status=3)
    benchmarks = outcome.json["runs"][0]["benchmarks"]
    assert [each["status"] == "ok" for each in benchmarks] == [False, True]
