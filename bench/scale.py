"""What a long history costs: 1,000 and 10,000 commits of 100 benchmarks, with every metric."""

import json
import random
import shutil
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench.lab import Lab, Line
from bench.tools import Tools

SIZES = (1_000, 10_000)
BENCHMARKS = 100
STEP = 1.2  # each benchmark goes up or down by this factor once in STEP_EVERY commits
STEP_EVERY = 800
VARIANTS = 100  # noisy copies of one real run, at each of the two levels
MOST_MEGABYTES = 200
MOST_GROWTH = 12
LAST_BENCHMARK = f"({BENCHMARKS} of {BENCHMARKS})"

# Merging a million benchmarks would take minutes, so benchreg stores only the variants, and these
# statements deal its rows out to the commits, in the order in which daily use would add them.
DEAL = """
INSERT INTO runs (id, uid, sitting, suite, commit_hash, parents, subject, dirty, partial, started,
                  machine, fingerprint, cpu, system, ordinal)
SELECT number, hash, hash, suite, hash, parent, 'Change ' || number, 0, 0,
       strftime('%Y-%m-%dT%H:%M:%SZ', 1500000000 + 3600 * number, 'unixepoch'),
       machine, fingerprint, cpu, system, number
FROM commits CROSS JOIN variants.runs WHERE id = 1;

INSERT INTO benchmarks (id, run, name, command, definition, sink, status, stop, seconds, position)
SELECT picks.id, picks.run, name, command, definition, sink, status, stop, seconds, position
FROM picks CROSS JOIN variants.benchmarks AS variant ON variant.id = picks.variant;

INSERT INTO metrics (benchmark, position, name, unit, meter, scope, mode, higher_is_better, exact,
                     status, reason, uncounted_share, samples)
SELECT picks.id, position, name, unit, meter, scope, mode, higher_is_better, exact, status, reason,
       uncounted_share, samples
FROM picks CROSS JOIN variants.metrics ON benchmark = picks.variant;

INSERT INTO points (track, run, benchmark, definition, status, packed)
SELECT track, picks.run, picks.id, definition, status, packed
FROM picks CROSS JOIN variants.points ON benchmark = picks.variant;
"""


def make_repository(tools: Tools, commits: int) -> list[str]:
    tools.run(["git", "init", "-q", "-b", "main"])
    stream = "".join(f"commit refs/heads/main\ncommitter bench <bench@example.invalid> "
                     f"{1500000000 + 3600 * number} +0000\ndata <<END\nChange {number}\nEND\n"
                     for number in range(1, commits + 1))
    subprocess.run(["git", "fast-import", "--quiet"], cwd=tools.folder, input=stream, text=True,
                   check=True)
    benchmarks = [{"name": f"bench-{number}", "command": "true"} for number in range(BENCHMARKS)]
    (tools.folder / "benchreg.yaml").write_text(json.dumps({"benchmarks": benchmarks}))
    return tools.run(["git", "rev-list", "--reverse", "main"])[0].split()


def variant_of(run: dict[str, Any], number: int, rng: random.Random) -> dict[str, Any]:
    def vary(metric: dict[str, Any]) -> dict[str, Any]:
        level = (STEP if number >= VARIANTS else 1) * rng.gauss(1, 0.02)
        digits = 9 if metric["unit"] == "s" else 0
        return {**metric, "samples": [round(sample * level, digits)
                                      for sample in metric.get("samples", [])]}

    return {**run, "id": f"variant-{number}", "benchmarks": [
        {**benchmark, "caveats": [],
         "metrics": {name: vary(metric) for name, metric in benchmark["metrics"].items()}}
        for benchmark in run["benchmarks"]]}


def store_variants(tools: Tools, database: Path, rng: random.Random) -> None:
    out, _ = tools.run([str(tools.benchreg), "run", "-r", "10", "--db=real.db", "--format=json"])
    (run,) = json.loads(out)["runs"]
    runs = [variant_of(run, number, rng) for number in range(2 * VARIANTS)]
    (tools.folder / "variants.json").write_text(json.dumps({"schema": 1, "runs": runs}))
    tools.run([str(tools.benchreg), "merge", f"--db={database}", "variants.json"])


def picks(commits: int, rng: random.Random) -> Iterator[tuple[int, int]]:
    """For each benchmark of each commit, its run and the row of the variant that it copies."""
    for commit in range(commits):
        for benchmark in range(BENCHMARKS):
            level = (commit + benchmark * STEP_EVERY // BENCHMARKS) // STEP_EVERY % 2
            variant = level * VARIANTS + rng.randrange(VARIANTS)
            yield commit + 1, variant * BENCHMARKS + benchmark + 1


def long_history(tools: Tools, commits: int) -> Tools:
    """Tools that run in a repository with such a history. It is made once for all rows."""
    inside = replace(tools, folder=tools.folder / f"history-{commits}")
    if inside.folder.exists():
        return inside
    database = inside.folder / ".benchreg/history.db"
    database.parent.mkdir(parents=True)
    hashes = make_repository(inside, commits)
    rng = random.Random(1)
    variants = tools.folder / "variants.db"
    if not variants.exists():
        store_variants(inside, variants, rng)
    shutil.copy(variants, database)
    with closing(sqlite3.connect(database)) as db:
        db.executescript("""
            PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -100000;
            DELETE FROM points; DELETE FROM metrics; DELETE FROM benchmarks; DELETE FROM runs;
            VACUUM;
            CREATE TEMP TABLE commits (number INTEGER PRIMARY KEY, hash, parent);
            CREATE TEMP TABLE picks (id INTEGER PRIMARY KEY, run, variant INTEGER);""")
        db.execute("ATTACH ? AS variants", (str(variants),))
        db.executemany("INSERT INTO commits VALUES (NULL, ?, ?)", zip(hashes, ["", *hashes]))
        db.executemany("INSERT INTO picks VALUES (NULL, ?, ?)", picks(commits, rng))
        db.executescript(DEAL)
    inside.run(["sync", str(database)])
    return inside


def cost(tools: Tools, arguments: list[str]) -> tuple[float, float]:
    """Its seconds and megabytes. For `run`, the clock starts with the last benchmark."""
    argv = ["/usr/bin/time", "-q", "-f", "%M", "-o", "peak", str(tools.benchreg), *arguments]
    began = time.perf_counter()
    with subprocess.Popen(argv, cwd=tools.folder, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True) as process:
        said = ""
        for line in process.stderr or ():
            said += line
            if LAST_BENCHMARK in line:
                began = time.perf_counter()
    seconds = time.perf_counter() - began
    if process.returncode not in (0, 1) or "no baseline" in said:
        raise SystemExit(f"{arguments[0]} did not use the history:\n{said}")
    if arguments[0] == "run" and LAST_BENCHMARK not in said:
        raise SystemExit(f"run did not say when its last benchmark began:\n{said}")
    return seconds, int((tools.folder / "peak").read_text()) * 1024 / 1e6


def typical_cost(tools: Tools, arguments: list[str], trials: int) -> tuple[float, float]:
    times, peaks = zip(*(cost(tools, arguments) for _ in range(trials)))
    return statistics.median(times), max(peaks)


def scale(lab: Lab) -> Iterator[Line]:
    histories = [long_history(lab.tools, commits) for commits in SIZES]
    quick, slow = min(lab.trials, 7), min(lab.trials, 3)
    cases: list[tuple[str, list[str], float | None, int]] = [
        ("storing and judging a run", ["run", "-v", "-r", "10", "--no-confirm", "-o", "run.txt"],
         0.3, quick),
        ("`history NAME`", ["history", "bench-50"], 0.2, quick),
        ("`changes`", ["changes"], 10, slow),
        ("writing the report", ["report", "-o", "report.html"], None, slow),
        ("`export` of one benchmark", ["export", "bench-50"], None, 1),
    ]
    for name, arguments, limit_s, trials in cases:
        (small_s, _), (large_s, megabytes) = (typical_cost(tools, arguments, trials)
                                              for tools in histories)
        growth = large_s / small_s
        yield Line(f"{SIZES[1]:,} commits of {BENCHMARKS} benchmarks: {name}",
                   f"under {f'{limit_s} s and ' if limit_s else ''}{MOST_MEGABYTES} MB; about "
                   f"tenfold from {SIZES[0]:,}",
                   f"{large_s:.2f} s, {megabytes:.0f} MB; {growth:.1f}-fold", "",
                   (not limit_s or large_s < limit_s) and megabytes < MOST_MEGABYTES
                   and growth < MOST_GROWTH)
    size = (histories[1].folder / ".benchreg/history.db").stat().st_size
    yield Line("That history on disk, with 10 samples a metric", "", f"{size / 1e9:.1f} GB")
