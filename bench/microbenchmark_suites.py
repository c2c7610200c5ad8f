"""The same suite for each harness: four kinds of work, each in five sizes.

An iteration does its work as many times as the benchmark's own function says, so that a commit can
add a known part to one of them."""

import sys
from dataclasses import dataclass, field

KINDS = ("hash", "scan", "sort", "lookup")
SIZES = (16, 32, 64, 128, 256)
NAMES = [f"{kind}_{size}" for kind in KINDS for size in SIZES]
REPEATS = 100


@dataclass
class Suite:
    harness: str
    command: str
    file: str
    source: str
    row: str
    build: str = ""
    files: dict[str, str] = field(default_factory=dict)

    def text(self, repeats: dict[str, int]) -> str:
        rows = (self.row.format(name=name, kind=name.split("_")[0], size=name.split("_")[1],
                                repeats=count) for name, count in repeats.items())
        return self.source.replace("ROWS", "\n".join(rows))


GO = Suite("go", "./suite.test", "suite_test.go", """package suite

import ("bytes"; "hash/fnv"; gosort "sort"; "testing")

var sink int
var table = map[byte]int{}

func hash(data []byte) int { h := fnv.New64a(); h.Write(data); return int(h.Sum64()) }
func scan(data []byte) int { return bytes.IndexFunc(data, func(r rune) bool { return r == 0 }) }
func sort(data []byte) int {
    var room [256]byte
    own := room[:copy(room[:], data)]
    gosort.Slice(own, func(a, b int) bool { return own[a] < own[b] })
    return int(own[0])
}
func lookup(data []byte) (sum int) { for _, each := range data { sum += table[each] }; return }

//go:noinline
func run(b *testing.B, work func([]byte) int, size, repeats int) {
    data := make([]byte, size)
    for i := range data { data[i] = byte(i*i*31%127 + 1); table[data[i]] = i }
    b.ResetTimer()
    for i := 0; i < b.N*repeats; i++ { sink += work(data) }
}

ROWS
""", "func Benchmark_{name}(b *testing.B) {{ run(b, {kind}, {size}, {repeats}) }}",
           "go test -c -o suite.test", {"go.mod": "module example.invalid/suite\n"})

GOOGLE = Suite("google-benchmark", "./suite", "suite.cc", """#include <algorithm>
#include <benchmark/benchmark.h>
#include <map>
#include <string>

static std::map<char, int> table;

static size_t hash(const std::string &data) { return std::hash<std::string>()(data); }
static size_t scan(const std::string &data) { return data.find_first_of("\\x80\\x81"); }
static size_t sort(const std::string &data)
{
    std::string own = data;
    std::sort(own.begin(), own.end());
    return own[0];
}
static size_t lookup(const std::string &data)
{
    size_t sum = 0;
    for (char each : data) sum += table[each];
    return sum;
}

__attribute__((noipa))
static void run(benchmark::State &state, size_t (*work)(const std::string &), int size, int repeats)
{
    std::string data;
    for (int i = 0; i < size; i++) data += char(i * i * 31 % 127 + 1), table[data.back()] = i;
    for (auto _ : state)
        for (int i = 0; i < repeats; i++) benchmark::DoNotOptimize(work(data));
}

ROWS
BENCHMARK_MAIN();
""", "BENCHMARK_CAPTURE(run, {name}, {kind}, {size}, {repeats});",
               "g++ -O2 -c suite.cc && g++ suite.o -o suite -lbenchmark")

CRITERION = Suite("criterion", "./suite", "suite.rs", """use criterion::*;
use std::collections::{hash_map::DefaultHasher, BTreeMap};
use std::hash::Hasher;

type Table = BTreeMap<u8, usize>;

fn hash(data: &[u8], _: &Table) -> usize {
    let mut hasher = DefaultHasher::new();
    hasher.write(data);
    hasher.finish() as usize
}
fn scan(data: &[u8], _: &Table) -> usize { data.iter().position(|&b| b == 0).unwrap_or(0) }
fn sort(data: &[u8], _: &Table) -> usize {
    let mut own = data.to_vec();
    own.sort_unstable();
    own[0] as usize
}
fn lookup(data: &[u8], table: &Table) -> usize { data.iter().map(|each| table[each]).sum() }

#[inline(never)]
fn run(b: &mut Bencher, work: fn(&[u8], &Table) -> usize, size: usize, repeats: u32) {
    let data: Vec<u8> = (0..size).map(|i| (i * i * 31 % 127 + 1) as u8).collect();
    let table: Table = data.iter().cloned().zip(0..).collect();
    b.iter(|| for _ in 0..repeats { black_box(work(black_box(&data), &table)); })
}

fn all(c: &mut Criterion) {
ROWS
}
criterion_group!(benches, all);
criterion_main!(benches);
""", '''#[inline(never)]
fn {name}(b: &mut Bencher) {{ run(b, {kind}, {size}, black_box({repeats})) }}
c.bench_function("{name}", black_box({name} as fn(&mut Bencher)));''',
                  '/usr/bin/rustc --edition 2018 -O -L "$CRATES" '
                  '--extern criterion="$(ls "$CRATES"/libcriterion-*.rlib)" suite.rs')

PYTEST = Suite("pytest-benchmark", f"{sys.executable} -m pytest", "test_suite.py", """import pytest


def hash(data, table):
    value = 0
    for each in data:
        value = (value * 31 + each) & 0xFFFF
    return value


def scan(data, table):
    return sum(each == 0 for each in data)


def sort(data, table):
    return sorted(data, key=abs)


def lookup(data, table):
    return [table[each] for each in data]


@pytest.mark.parametrize("work, size, repeats", [
ROWS
])
def test_suite(benchmark, work, size, repeats):
    data = [i * i * 31 % 127 + 1 for i in range(size)]
    table = dict(zip(data, range(size)))

    def iteration():
        for _ in range(repeats):
            work(data, table)

    benchmark(iteration)
""", 'pytest.param({kind}, {size}, {repeats}, id="{name}"),')

SUITES = (GO, GOOGLE, CRITERION, PYTEST)
