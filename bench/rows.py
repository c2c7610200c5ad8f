"""The rows of the table in docs/benchmarks.md."""

import math
import statistics
from collections.abc import Callable, Iterator

from bench.bisecting import bisect_rate
from bench.cluster import sizing, two_nodes
from bench.exact_culprits import explain_instructions, explain_sizes
from bench.explain import explain_languages, explain_rates
from bench.explain_waits import explain_waits
from bench.heap import heap_agreement, heap_cost, heap_culprits
from bench.importing import large_import
from bench.lab import Cell, Lab, Line
from bench.layouts import bisect_shifted, harmless, more_work, stride, time_taken
from bench.load import bursty_load
from bench.microbenchmarks import one_of_twenty, one_percent
from bench.report import report_opening
from bench.sampling import sampling_agreement, sampling_cost, sampling_to_svg
from bench.scale import scale
from bench.scripts import script_rates
from bench.services import service_cpu, service_memory, service_no_change, service_tail
from bench.sides import many_sides, tracing
from bench.steps import steps
from bench.tools import Trial
from bench.waiting import (global_lock, overhead, parallel, slow_command, suite_of_ten,
                           unchanged_soon)
from bench.workloads import compile_spinner


def count(trials: list[Trial], verdict: str) -> int:
    return sum(trial.verdict == verdict for trial in trials)


def tally(trials: list[Trial], verdict: str) -> str:
    return f"{count(trials, verdict)} of {len(trials)}"


def median_time(trials: list[Trial]) -> str:
    return f"{statistics.median(trial.seconds for trial in trials):.1f} s"


def root_mean_square(errors: list[float]) -> float:
    return math.sqrt(statistics.fmean(error * error for error in errors))


def caught(cell: Cell, share: float, target: str) -> Line:
    estimate = statistics.fmean(trial.change for trial in cell.ours)
    return Line(f"{cell.truth:+.1%}: {cell.name}", target,
                f"{tally(cell.ours, 'regression')}, in {median_time(cell.ours)}, as "
                f"{estimate:+.2%}", tally(cell.peer, "regression"),
                count(cell.ours, "regression") >= share * len(cell.ours))


def error(name: str, cells: list[Cell]) -> Line:
    ours = root_mean_square([trial.change - cell.truth for cell in cells for trial in cell.ours])
    peer = root_mean_square([trial.change - cell.truth for cell in cells for trial in cell.peer])
    peer_cpu = root_mean_square([trial.cpu_change - cell.truth
                                 for cell in cells for trial in cell.peer])
    return Line(f"Error of the estimate: {name}", "a tenth of hyperfine's", f"{ours:.2%}",
                f"{peer:.2%} (by its CPU times, {peer_cpu:.2%})", ours <= peer / 10)


def two_percent(lab: Lab) -> Iterator[Line]:
    cells = []
    for cell in lab.cells(0.02):
        cells.append(cell)
        yield caught(cell, 0.95, "`regression` 19 in 20")
    yield error("+2%", cells)


def no_change(lab: Lab) -> Iterator[Line]:
    cells = []
    for cell in lab.cells(0):
        cells.append(cell)
        yield Line(f"No change: {cell.name}", "" if cell.loaded else "`unchanged` 8 in 10",
                   f"{tally(cell.ours, 'unchanged')}, in {median_time(cell.ours)}", "",
                   None if cell.loaded else count(cell.ours, "unchanged") >= 0.8 * lab.trials)
    ours = [trial for cell in cells for trial in cell.ours]
    peer = [trial for cell in cells for trial in cell.peer]
    yield Line("No change: false alarms", "at most 1 `regression` in 120",
               tally(ours, "regression"), tally(peer, "regression"),
               count(ours, "regression") <= math.ceil(len(ours) / 120))
    for loaded in (False, True):
        yield error(f"no change, {'loaded' if loaded else 'idle'}",
                    [cell for cell in cells if cell.loaded == loaded])


def half_percent(lab: Lab) -> Iterator[Line]:
    cell = lab.cell(lab.workloads[0], False, 0.005, math.ceil(lab.trials / 2), "30s", 0.0025)
    yield caught(cell, 0.9, "9 in 10, at a threshold of 0.25%")


def twenty_percent(lab: Lab) -> Iterator[Line]:
    cell = lab.cell(lab.workloads[0], False, 0.2, lab.trials, "30s")
    slowest = max(trial.seconds for trial in cell.ours)
    line = caught(cell, 1, "settled in under 5 s")
    yield Line(line.name, line.target, f"{line.ours}; slowest {slowest:.1f} s", line.peer,
               bool(line.met) and slowest < 5)


def wall_time(lab: Lab) -> Iterator[Line]:
    spin = compile_spinner(lab.tools)
    run_s = statistics.median(lab.tools.run([spin, "1", "0"])[1] for _ in range(5))
    pairs = {"Sleep of 10%": (f"{spin} 1 000000", f"{spin} 1 {round(run_s * 1e5):06}"),
             "Two threads made serial": (f"{spin} 2 0", f"{spin} 1 0")}
    for name, pair in pairs.items():
        for loaded in (False, True):
            label = f"{name}, {'loaded' if loaded else 'idle'}"
            with bursty_load(loaded):
                trials = [lab.tools.versus(label, *pair, "--budget=20s")
                          for _ in range(math.ceil(lab.trials / 4))]
            flagged = sum(trial.verdicts["wall_time"] == "regression" for trial in trials)
            yield Line(label, "flagged by `wall_time`",
                       f"{flagged} of {len(trials)}, in {median_time(trials)}", "",
                       flagged == len(trials))


ROWS: dict[str, Callable[[Lab], Iterator[Line]]] = {
    "overhead": overhead,
    "twenty-percent": twenty_percent,
    "wall-time": wall_time,
    "half-percent": half_percent,
    "two-percent": two_percent,
    "no-change": no_change,
    "parallel": parallel,
    "global-lock": global_lock,
    "unchanged-soon": unchanged_soon,
    "suite-of-ten": suite_of_ten,
    "slow-command": slow_command,
    "layout-harmless": harmless,
    "layout-more-work": more_work,
    "layout-time": time_taken,
    "layout-stride": stride,
    "layout-bisect": bisect_shifted,
    "service-cpu": service_cpu,
    "service-memory": service_memory,
    "service-tail": service_tail,
    "service-no-change": service_no_change,
    "harness-suite": one_of_twenty,
    "harness-one-percent": one_percent,
    "many-sides": many_sides,
    "tracing": tracing,
    "steps": steps,
    "bisect": bisect_rate,
    "large-import": large_import,
    "explain": explain_rates,
    "explain-waits": explain_waits,
    "explain-languages": explain_languages,
    "explain-instructions": explain_instructions,
    "explain-sizes": explain_sizes,
    "explain-python": script_rates("Python"),
    "explain-node": script_rates("Node"),
    "explain-java": script_rates("Java"),
    "heap-culprits": heap_culprits,
    "heap-agreement": heap_agreement,
    "heap-cost": heap_cost,
    "sampling-agreement": sampling_agreement,
    "sampling-cost": sampling_cost,
    "sampling-to-svg": sampling_to_svg,
    "scale": scale,
    "report": report_opening,
    "two-nodes": two_nodes,
    "sizing": sizing,
}
