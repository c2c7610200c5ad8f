"""Parallel programs, how long a verdict takes, and the cost of a tiny run."""

import json
import math
import statistics
from collections.abc import Iterator
from functools import cached_property

from bench.lab import PEER_EVERY, Lab, Line
from bench.load import bursty_load
from bench.tools import Tools, Trial
from bench.workloads import HERE, Gzip, Workload

LOADS = {"idle": False, "loaded": True}


class Sorting(Workload):
    """A unit is one more batch for two threads to sort."""

    name = "sorting on two threads"
    batches = 1500

    @property
    def units_in_a_run(self) -> float:
        return self.batches

    @cached_property
    def program(self) -> str:
        self.tools.run(["cc", "-O2", "-pthread", "-o", "parallel", str(HERE / "parallel.c")])
        return "./parallel"

    def command_with(self, units: int, side: str) -> str:
        return f"{self.program} {self.batches + units:06} 0"


class Xz(Gzip):
    name = "xz -T2"
    size = 2_000_000
    compressor = "xz -T2 -1 --block-size=64KiB"

    def command_with(self, units: int, side: str) -> str:
        return super().command_with(units, side).replace("gzip", self.compressor)


class Zstd(Xz):
    name = "zstd -T2"
    size = 6_000_000
    compressor = "zstd -T2 -9 -B524288 --zstd=wlog=19,hlog=17,clog=16"


def tally(trials: list[Trial], verdict: str) -> str:
    return f"{sum(trial.verdict == verdict for trial in trials)} of {len(trials)}"


def share(trials: list[Trial], verdict: str, within_s: float = math.inf) -> float:
    return statistics.fmean(trial.verdict == verdict and trial.seconds <= within_s
                            for trial in trials)


def median_s(trials: list[Trial]) -> float:
    return statistics.median(trial.seconds for trial in trials)


def one_run_s(tools: Tools, command: str) -> float:
    return statistics.median(tools.run(["sh", "-c", f"{command} >/dev/null"])[1] for _ in range(5))


def parallel(lab: Lab) -> Iterator[Line]:
    ours: list[Trial] = []
    peer: list[Trial] = []
    for workload in (Sorting(lab.tools), Xz(lab.tools), Zstd(lab.tools)):
        for loaded in LOADS.values():
            cell = lab.cell(workload, loaded, 0.03, lab.trials, "14s")
            estimate = statistics.fmean(trial.change for trial in cell.ours)
            yield Line(f"+3%: {cell.name}", "`regression` 19 in 20, within 15 s",
                       f"{tally(cell.ours, 'regression')}, in {median_s(cell.ours):.1f} s, as "
                       f"{estimate:+.2%}", tally(cell.peer, "regression"),
                       share(cell.ours, "regression", 15) >= 0.95)
            cell = lab.cell(workload, loaded, 0, math.ceil(lab.trials / 2), "14s")
            ours, peer = ours + cell.ours, peer + cell.peer
            yield Line(f"No change: {cell.name}", "`unchanged` 8 in 10",
                       f"{tally(cell.ours, 'unchanged')}, in {median_s(cell.ours):.1f} s",
                       f"no sure change in {tally(cell.peer, 'unchanged')}",
                       share(cell.ours, "unchanged") >= 0.8)
    yield Line("No change, in parallel: false alarms", "at most 1 `regression` in 100",
               tally(ours, "regression"), tally(peer, "regression"),
               sum(trial.verdict == "regression" for trial in ours) <= math.ceil(len(ours) / 100))


def global_lock(lab: Lab) -> Iterator[Line]:
    base = Sorting(lab.tools).command_with(0, "a")
    pair = base, base[:-1] + "1"
    for load, loaded in LOADS.items():
        label = f"A new global lock, {load}"
        with bursty_load(loaded):
            trials = [lab.tools.versus(label, *pair, "--budget=14s")
                      for _ in range(math.ceil(lab.trials / 4))]
            peer = [lab.tools.hyperfine_for(median_s(trials), label, *pair, 0.05)]
        flagged = sum(trial.verdicts["wall_time"] == "regression" for trial in trials)
        yield Line(label, "" if loaded else "flagged by `wall_time`",
                   f"{flagged} of {len(trials)}, in {median_s(trials):.1f} s",
                   tally(peer, "regression"), None if loaded else flagged == len(trials))


def unchanged_soon(lab: Lab) -> Iterator[Line]:
    gzip = lab.workloads[0]
    for load, loaded in LOADS.items():
        with bursty_load(loaded):
            run_s = one_run_s(lab.tools, gzip.pair(0)[0])
        cell = lab.cell(gzip, loaded, 0, lab.trials, "30s")
        times = median_s(cell.ours) / run_s
        yield Line(f"Time to `unchanged`: gzip, {load}", "30 times one run",
                   f"{times:.0f} times {run_s:.2f} s; {tally(cell.ours, 'unchanged')}",
                   f"no sure change in {tally(cell.peer, 'unchanged')}",
                   times <= 30 and share(cell.ours, "unchanged") >= 0.8)


def suite_of_ten(lab: Lab) -> Iterator[Line]:
    """Ten serial programs, of which the commit gives one 10% more work."""
    project = lab.tools.folder / "ten"
    project.mkdir()
    source = ("int main(void) {{ volatile unsigned state = {0}; for (unsigned i = 0; i < {1}; i++)"
              " state = state * 1664525 + i; return 0; }}\n")
    names = [f"p{number}" for number in range(10)]
    for number, name in enumerate(names):
        (project / f"{name}.c").write_text(source.format(number, 200_000_000))
    (project / ".gitignore").write_text("p?\n")
    (project / "benchreg.yaml").write_text(json.dumps({
        "build": f"make CFLAGS='-O1 -g' {' '.join(names)}",
        "benchmarks": [{"name": name, "command": f"./{name}"} for name in names]}))
    git = ["git", "-C", str(project), "-c", "user.name=bench", "-c", "user.email=b@example.invalid"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "base"]):
        lab.tools.run(git + step)
    lab.tools.run(["cc", "-O1", "-o", "ten-base", "ten/p0.c"])
    (project / "p0.c").write_text(source.format(0, 220_000_000))
    lab.tools.run(git + ["commit", "-qam", "head"])
    lab.tools.run(["cc", "-O1", "-o", "ten-head", "ten/p0.c"])

    def compare(label: str) -> Trial:
        out, seconds = lab.tools.run(
            ["env", "-C", str(project), f"XDG_CACHE_HOME={lab.tools.folder}/cache",
             str(lab.tools.benchreg), "compare", "--rebuild", "--format=json", "HEAD~1", "HEAD"],
            statuses=(0, 1))
        rows = [row for row in json.loads(out)["comparisons"] if row["metric"] == "cpu_time"]
        right = [row["verdict"] for row in rows] == ["regression"] + 9 * ["unchanged"]
        trial = Trial("right" if right else "wrong", rows[0]["change"], seconds, rows[0]["change"])
        return lab.tools.record(label, "benchreg", trial, rows)

    for load, loaded in LOADS.items():
        label = f"Ten programs, one of them touched, builds included, {load}"
        with bursty_load(loaded):
            run_s = one_run_s(lab.tools, "./ten-base")
            trials = [compare(label) for _ in range(math.ceil(lab.trials / 4))]
            peer = [lab.tools.hyperfine_for(median_s(trials) / len(names), label, "./ten-base",
                                            "./ten-head" if name == "p0" else "./ten-base", 0.01)
                    for name in names]
        times = median_s(trials) / run_s
        yield Line(label, "100 times one run",
                   f"{times:.0f} times {run_s:.2f} s; all ten right in {tally(trials, 'right')}",
                   f"the one: {peer[0].verdict}; others unchanged: {tally(peer[1:], 'unchanged')}",
                   times <= 100 and share(trials, "right") == 1)


def slow_command(lab: Lab) -> Iterator[Line]:
    """gzip reads its file as many times as take 20 s under that load."""
    command = lab.workloads[0].pair(0)[0]
    for load, loaded in LOADS.items():
        label = f"+10% in a 20 s command, {load}"
        with bursty_load(loaded):
            tenth = max(round(2 / one_run_s(lab.tools, command)), 1)
            pair = [f"gzip -c{' a.txt' * tenth * tenths}" for tenths in (10, 11)]
            trials = [lab.tools.versus(label, *pair) for _ in range(math.ceil(lab.trials / 7))]
            peer = [lab.tools.hyperfine(label, pair[0], pair[1], 2, 0.01)
                    for _ in trials[::PEER_EVERY]]
        yield Line(label, "settled within 2 minutes",
                   f"{tally(trials, 'regression')}, in {median_s(trials):.0f} s; slowest "
                   f"{max(trial.seconds for trial in trials):.0f} s",
                   f"{tally(peer, 'regression')}, in {median_s(peer):.0f} s",
                   share(trials, "regression", 120) == 1)


def overhead(lab: Lab) -> Iterator[Line]:
    ours = [str(lab.tools.benchreg), "stat", "-r", "500", "--", "true"]
    peers = {"hyperfine -N": (["hyperfine", "-N", "--runs=500", "--style=none", "true"], 1.0),
             "perf stat": (["perf", "stat", "-r", "500", "--", "true"], 0.6)}
    for name, (argv, limit) in peers.items():
        for load, loaded in LOADS.items():
            with bursty_load(loaded):
                pairs = [(lab.tools.run(ours)[1], lab.tools.run(argv)[1])
                         for _ in range(lab.trials)]
            our_s, peer_s = (statistics.median(times) for times in zip(*pairs))
            yield Line(f"`stat -r 500 -- true`, {load}", f"{limit} times `{name}`",
                       f"{our_s * 1000:.0f} ms ({our_s / peer_s:.2f} times)",
                       f"{peer_s * 1000:.0f} ms", our_s <= limit * peer_s)
    lab.tools.run(["/usr/bin/time", "-f", "%M", "-o", "peak", *ours])
    megabytes = int((lab.tools.folder / "peak").read_text()) * 1024 / 1e6
    yield Line("Peak memory for that", "under 20 MB", f"{megabytes:.1f} MB", "", megabytes < 20)
