"""What every row is given, and what it yields."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from bench.load import bursty_load
from bench.tools import Tools, Trial
from bench.workloads import DCompiler, Gzip, PythonScript, Workload

# hyperfine takes as long again, so in the long rows it follows one trial in this many.
PEER_EVERY = 5


@dataclass
class Line:
    name: str
    target: str
    ours: str
    peer: str = ""
    met: bool | None = None


@dataclass
class Cell:
    name: str
    loaded: bool
    truth: float
    ours: list[Trial] = field(default_factory=list)
    peer: list[Trial] = field(default_factory=list)


@dataclass
class Lab:
    tools: Tools
    trials: int

    @cached_property
    def workloads(self) -> list[Workload]:
        return [Gzip(self.tools), DCompiler(self.tools), PythonScript(self.tools)]

    def cell(self, workload: Workload, loaded: bool, extra: float, trials: int, budget: str,
             threshold: float = 0.01) -> Cell:
        base, head = workload.pair(extra)
        cell = Cell(f"{workload.name}, {'loaded' if loaded else 'idle'}", loaded, extra)
        label = f"{extra:+.1%} {cell.name}"
        with bursty_load(loaded):
            for index in range(trials):
                trial = self.tools.versus(label, base, head, f"--budget={budget}",
                                          f"--threshold={100 * threshold}%")
                cell.ours.append(trial)
                if index % PEER_EVERY == 0:
                    cell.peer.append(
                        self.tools.hyperfine_for(trial.seconds, label, base, head, threshold))
        return cell

    def cells(self, extra: float) -> Iterator[Cell]:
        for workload in self.workloads:
            for loaded in (False, True):
                yield self.cell(workload, loaded, extra, self.trials, "20s")
