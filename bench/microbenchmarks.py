"""`harness`, beside each harness's own way to compare two revisions."""

import json
import random
import re
import shutil
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bench.lab import PEER_EVERY, Lab, Line
from bench.load import bursty_load
from bench.microbenchmark_suites import (CRITERION, GO, GOOGLE, NAMES, PYTEST, REPEATS, SUITES,
                                         Suite)
from bench.tools import Tools, Trial

COMPARE_PY = Path("/usr/share/benchmark/compare.py")
PEER_RUNS = 10
SIDES = ("base", "head")


def criterion_crates(tools: Tools) -> Path:
    folder = tools.folder / "crates"
    if not folder.exists():
        folder.mkdir()
        (folder / "lib.rs").touch()
        (folder / "Cargo.toml").write_text('[package]\nname = "c"\nversion = "0.1.0"\n[lib]\n'
                                           'path = "lib.rs"\n[dependencies]\ncriterion = "*"\n')
        tools.run(["env", "-C", str(folder), "RUSTC=/usr/bin/rustc", "/usr/bin/cargo", "build",
                   "--release", "--offline", "--config", "source.crates-io.replace-with='debian'",
                   "--config", "source.debian.directory='/usr/share/cargo/registry'"])
    return folder / "target/release/deps"


class Change:
    """A repository whose last commit adds work to one benchmark."""

    def __init__(self, tools: Tools, suite: Suite, names: list[str], slower: str, extra: int):
        self.tools, self.suite, self.names, self.slower = tools, suite, names, slower
        self.folder = tools.folder / "micro"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.env = {"CRATES": str(criterion_crates(tools))} if suite is CRITERION else {}
        config = {"env": self.env, **({"build": suite.build} if suite.build else {}),
                  "benchmarks": [{"name": "m", "harness": suite.harness, "command": suite.command}]}
        self.sources = {side: {**suite.files, suite.file: suite.text(
            {name: REPEATS + extra * (side == "head" and name == slower) for name in names})}
            for side in SIDES}
        git = ["git", "-C", str(self.folder / "git"), "-c", "user.name=bench", "-c",
               "user.email=b@example.invalid"]
        for side in SIDES:
            self.write("git", {**self.sources[side], "benchreg.yaml": json.dumps(config)})
            for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", side]):
                tools.run(git + step)

    def write(self, folder: str, files: dict[str, str]) -> None:
        (self.folder / folder).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (self.folder / folder / name).write_text(text)

    def shell(self, folder: str, script: str, statuses: tuple[int, ...] = (0,)) -> str:
        variables = [f"{name}={value}" for name, value in self.env.items()]
        return self.tools.run(["env", "-C", str(self.folder / folder), *variables, "sh", "-c",
                               script], statuses)[0]

    def named_in(self, text: str) -> set[str]:
        return {name for name in self.names if re.search(rf"{name}(?!\d)", text)}

    def compare(self, cell: str, *flags: str) -> tuple[Trial, set[str], dict[str, Any]]:
        """The time is the whole command's. Also gives the benchmarks that it calls slower."""
        out, seconds = self.tools.run(
            ["env", "-C", str(self.folder / "git"),
             f"XDG_CACHE_HOME={self.folder}/cache", f"GOCACHE={self.tools.folder}/go-cache",
             str(self.tools.benchreg), "compare", "HEAD~1", "HEAD", "--format=json", *flags],
            statuses=(0, 1))
        document = json.loads(out)
        rows = document["comparisons"]
        flagged = self.named_in(" ".join(row["benchmark"] for row in rows
                                         if row["gated"] and row["verdict"] == "regression"))
        (row,) = (row for row in rows
                  if row["primary"] and self.slower in self.named_in(row["benchmark"]))
        trial = Trial(row["verdict"], row["change"], seconds, row["change"])
        return self.tools.record(cell, "benchreg", trial, document), flagged, document

    def peer(self, seconds: float, threshold: float) -> set[str]:
        """What the harness's own comparison calls slower, after measuring for about as long."""
        for side in SIDES:
            self.write(side, self.sources[side])
            self.shell(side, self.suite.build or "true")
        return PEERS[self.suite.harness][1](self, seconds / len(SIDES) / len(self.names), threshold)


def benchstat(change: Change, each_s: float, threshold: float) -> set[str]:
    for _ in range(PEER_RUNS):
        for side in SIDES:
            change.shell(side, f"./suite.test -test.bench . -test.benchtime "
                               f"{each_s / PEER_RUNS / 1.5:.4f}s >>../{side}.txt")
    table = change.shell(".", "benchstat base.txt head.txt").split("\n\n")[0]
    return change.named_in(" ".join(
        line for line in table.splitlines()
        if (found := re.search(r"\+([\d.]+)% +\(p=", line)) and float(found[1]) >= 100 * threshold))


def compare_py(change: Change, each_s: float, threshold: float) -> set[str]:
    for side in SIDES:
        change.shell(side, f"./suite --benchmark_repetitions={PEER_RUNS} --benchmark_min_time="
                           f"{each_s / PEER_RUNS / 1.5:.4f} --benchmark_out=../{side}.json")
    change.shell(".", f"{sys.executable} {COMPARE_PY} -d diff.json benchmarks base.json head.json")
    rows = {row["name"]: row for row in json.loads((change.folder / "diff.json").read_text())}
    return change.named_in(" ".join(
        name for name, row in rows.items() if row["utest"] and row["utest"]["cpu_pvalue"] < 0.05
        and rows[f"{name}_median"]["measurements"][0]["cpu"] >= threshold))


def criterion_baselines(change: Change, each_s: float, threshold: float) -> set[str]:
    """It takes whole seconds only, so it gets at least one to warm up and one to measure."""
    command = (f"CRITERION_HOME={change.folder}/baselines ./suite --bench --noplot --color never "
               f"--warm-up-time 1 --measurement-time {max(round(each_s) - 1, 1)} "
               f"--noise-threshold {threshold}")
    change.shell("base", f"{command} --save-baseline base")
    reports = change.shell("head", f"{command} --baseline base").split(": Analyzing")
    return change.named_in(" ".join(report.split("time:")[0] for report in reports
                                    if "Performance has regressed" in report))


def pytest_compare(change: Change, each_s: float, threshold: float) -> set[str]:
    command = (f"{change.suite.command} --benchmark-storage=../saved "
               f"--benchmark-max-time={each_s:.3f}")
    change.shell("base", f"{command} --benchmark-autosave")
    out = change.shell("head", f"{command} --benchmark-compare --benchmark-compare-fail="
                               f"median:{100 * threshold:.0f}% 2>&1", (0, 1, 4))
    return change.named_in(" ".join(line for line in out.splitlines() if "has failed" in line))


PEERS: dict[str, tuple[str, Callable[[Change, float, float], set[str]], bool]] = {
    GO.harness: ("benchstat", benchstat, bool(shutil.which("benchstat"))),
    GOOGLE.harness: ("compare.py", compare_py, COMPARE_PY.exists()),
    CRITERION.harness: ("criterion's baselines", criterion_baselines, True),
    PYTEST.harness: ("`--benchmark-compare-fail`", pytest_compare, True),
}


def peer_tally(suite: Suite, right: list[bool]) -> str:
    name, _, installed = PEERS[suite.harness]
    return f"{name}: {sum(right)} of {len(right)}" if installed else f"{name} is not installed"


def one_of_twenty(lab: Lab, suites: tuple[Suite, ...] = SUITES) -> Iterator[Line]:
    draw = random.Random(3)
    alarms = chances = 0
    for suite in suites:
        for loaded in (False, True):
            cell = f"+3% in one of 20: {suite.harness}, {'loaded' if loaded else 'idle'}"
            trials, right, peers = [], 0, []
            for number in range(lab.trials):
                change = Change(lab.tools, suite, NAMES, draw.choice(NAMES), 3)
                with bursty_load(loaded):
                    trial, flagged, _ = change.compare(cell)
                    if number % PEER_EVERY == 0 and PEERS[suite.harness][2]:
                        peers.append(change.peer(trial.seconds, 0.01) == {change.slower})
                trials.append(trial)
                right += flagged == {change.slower} and trial.seconds <= 60
                alarms += bool(flagged - {change.slower})
                chances += 1
            times = [trial.seconds for trial in trials]
            yield Line(cell, "it alone, 19 in 20, within 60 s",
                       f"{right} of {len(trials)}, in {statistics.median(times):.1f} s, as "
                       f"{statistics.fmean(trial.change for trial in trials):+.2%}; slowest "
                       f"{max(times):.1f} s", peer_tally(suite, peers), right >= 0.95 * len(trials))
    yield Line("Suites with a false alarm among the other 19", "at most 1 in 100",
               f"{alarms} of {chances}", "", alarms <= max(chances / 100, 1))


def one_percent(lab: Lab, suites: tuple[Suite, ...] = (GO, GOOGLE, CRITERION)) -> Iterator[Line]:
    draw = random.Random(1)
    for suite in suites:
        for loaded in (False, True):
            cell = f"+1% in one: {suite.harness}, {'loaded' if loaded else 'idle'}"
            times, right, peers = [], 0, []
            for number in range(lab.trials):
                name = draw.choice(NAMES)
                change = Change(lab.tools, suite, [name], name, 1)
                with bursty_load(loaded):
                    trial, _, document = change.compare(cell, "--threshold=0.5%", "--budget=2s")
                    if number % PEER_EVERY == 0 and PEERS[suite.harness][2]:
                        peers.append(change.peer(2, 0.005) == {name})
                times.append(document["runs"][-1]["benchmarks"][0]["seconds"])
                right += trial.verdict == "regression" and round(times[-1], 1) <= 2
            yield Line(cell, "9 in 10, at a threshold of 0.5%, in 2 s of measuring",
                       f"{right} of {len(times)}, in {statistics.median(times):.1f} s",
                       peer_tally(suite, peers), right >= 0.9 * len(times))
