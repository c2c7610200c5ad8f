"""Three commands in shared rounds, and what it costs to keep revisions apart."""

import json
import math
import shutil
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.lab import Lab, Line
from bench.tools import Trial

ROOT = Path(__file__).parent.parent
SANDBOX = ROOT / "tests/support/sandbox.py"
CONFIG = """
build: make -j2 CFLAGS='-O2 -D_GNU_SOURCE -I.' $(ls core/*/*.c | sed 's/c$/o/')
mode: tandem
runs: 10
benchmarks:
  - name: compile
    command: cc -O2 -D_GNU_SOURCE -I. -c core/run/run.c -o "$TMPDIR/run.o"
"""


def many_sides(lab: Lab) -> Iterator[Line]:
    changed = {"regression": 0.02, "improvement": -0.02}
    yield from heads_called_right(lab, "three", changed, lab.trials)
    yield from heads_called_right(lab, "four", {"unchanged": 0, **changed},
                                  math.ceil(lab.trials / 2))


def heads_called_right(lab: Lab, count: str, truths: dict[str, float],
                       repeats: int) -> Iterator[Line]:
    gzip = lab.workloads[0]
    base = gzip.command_with(0, "a")
    heads = {verdict: gzip.command_with(round(extra * gzip.units_in_a_run), verdict[0])
             for verdict, extra in truths.items()}
    trials: dict[str, list[Trial]] = {verdict: [] for verdict in truths}
    for _ in range(repeats):
        out, seconds = lab.tools.run([str(lab.tools.benchreg), "versus", "--format=json", base,
                                      *heads.values()], statuses=(0, 1))
        rows = {row["side"]: row for row in json.loads(out)["comparisons"]
                if row["metric"] == "cpu_time"}
        for verdict, command in heads.items():
            row = rows[command]
            trial = Trial(row["verdict"], row["change"], seconds, row["change"])
            trials[verdict].append(lab.tools.record(f"{count} sides", "benchreg", trial, row))
    for verdict, its in trials.items():
        right = sum(trial.verdict == verdict and trial.seconds <= 30 for trial in its)
        times = [trial.seconds for trial in its]
        yield Line(f"{truths[verdict]:+.1%} as one of {count} sides: gzip, idle",
                   f"`{verdict}` 19 in 20, within 30 s",
                   f"{right} of {len(its)}, in {statistics.median(times):.1f} s, as "
                   f"{statistics.fmean(trial.change for trial in its):+.2%}; slowest "
                   f"{max(times):.1f} s", "", right >= 0.95 * len(its))


def tracing(lab: Lab) -> Iterator[Line]:
    """The same comparison, builds included, with seccomp allowed and forbidden."""
    project = lab.tools.folder / "traced"
    shutil.copytree(ROOT / "core", project / "core")
    (project / "benchreg.yaml").write_text(CONFIG)
    git = ["git", "-C", str(project), "-c", "user.name=bench", "-c", "user.email=b@example.invalid"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "base"],
                 ["commit", "-qm", "head", "--allow-empty"]):
        lab.tools.run(git + step)

    def seconds(forbidden: str) -> float:
        return lab.tools.run([sys.executable, str(SANDBOX), forbidden, "1",
                              "env", "-C", str(project), f"XDG_CACHE_HOME={lab.tools.folder}/cache",
                              str(lab.tools.benchreg), "compare", "--rebuild", "HEAD~1", "HEAD"],
                             statuses=(0, 1))[1]

    pairs = [(seconds("acct"), seconds("seccomp")) for _ in range(math.ceil(lab.trials / 2))]
    ratio = statistics.median(traced / plain for traced, plain in pairs)
    traced_s, plain_s = (statistics.median(times) for times in zip(*pairs))
    yield Line("`compare` of a C project, builds included", "1.05 times the same, untraced",
               f"{traced_s:.1f} s ({ratio:.3f} times)", f"{plain_s:.1f} s", ratio < 1.05)
