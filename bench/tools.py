"""Runs one comparison with benchreg, or with hyperfine and a t-test."""

import json
import math
import os
import shlex
import subprocess
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TextIO

from scipy.stats import ttest_ind  # type: ignore[import]


@dataclass
class Trial:
    verdict: str
    change: float
    seconds: float
    cpu_change: float
    verdicts: dict[str, str] = field(default_factory=dict)


@dataclass
class Tools:
    benchreg: Path
    folder: Path
    log: TextIO

    def run(self, argv: list[str], statuses: tuple[int, ...] = (0,)) -> tuple[str, float]:
        """Its standard output, and the seconds that it took."""
        began = time.perf_counter()
        done = subprocess.run(argv, cwd=self.folder, capture_output=True, text=True,
                              env={**os.environ, "TMPDIR": str(self.folder)})
        seconds = time.perf_counter() - began
        if done.returncode not in statuses:
            raise SystemExit(f"{shlex.join(argv)} exited with {done.returncode}:\n{done.stderr}")
        return done.stdout, seconds

    def record(self, cell: str, tool: str, trial: Trial, detail: object) -> Trial:
        print(json.dumps({"cell": cell, "tool": tool, **asdict(trial), "detail": detail}),
              file=self.log, flush=True)
        return trial

    def versus(self, cell: str, base: str, head: str, *flags: str) -> Trial:
        out, seconds = self.run([str(self.benchreg), "versus", "--format", "json", *flags, base,
                                 head], statuses=(0, 1))
        document = json.loads(out)
        gated = {row["metric"]: row for row in document["comparisons"] if row["gated"]}
        change = gated["cpu_time"]["change"]
        trial = Trial(document["verdict"], change, seconds, change,
                      {metric: row["verdict"] for metric, row in gated.items()})
        return self.record(cell, "benchreg", trial, document)

    def hyperfine(self, cell: str, base: str, head: str, runs: int, threshold: float) -> Trial:
        """A regression is p < 0.05 by Welch's test, with the means a threshold apart."""
        export = self.folder / "hyperfine.json"
        _, seconds = self.run(["hyperfine", "--warmup=1", f"--runs={runs}", "--style=none",
                               "--output=pipe", f"--export-json={export}", base, head])
        before, after = json.loads(export.read_text())["results"]
        change = after["mean"] / before["mean"] - 1
        sure = ttest_ind(before["times"], after["times"], equal_var=False).pvalue < 0.05
        verdict = "unchanged"
        if sure and abs(change) >= threshold:
            verdict = "regression" if change > 0 else "improvement"
        cpu_change = (after["user"] + after["system"]) / (before["user"] + before["system"]) - 1
        return self.record(cell, "hyperfine", Trial(verdict, change, seconds, cpu_change), runs)

    def hyperfine_for(self, seconds: float, cell: str, base: str, head: str,
                      threshold: float) -> Trial:
        """With as many runs as fit in that time, by one run that is not charged to it."""
        _, run_s = self.run(["sh", "-c", f"{base} >/dev/null"])
        return self.hyperfine(cell, base, head, max(math.ceil(seconds / 2 / run_s) - 1, 2),
                              threshold)
